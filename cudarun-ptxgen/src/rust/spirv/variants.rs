//! Which shaders a kernel gets: one for each profile, and the same again for a device with too little shared memory.

use cudarun_ptx::spirv::scratch::LEAST_SHARED_BYTES;
use cudarun_ptx::tiles::{Form, Memory};

use super::collectives::{self, Arranged};
use super::launch::Block;
use super::{Module, Profile, scratch, writer};
use crate::rust::ir::intrinsic::spirv::Spirv;
use crate::rust::ir::{Function, Intrinsic, Kind, Storage};
use crate::rust::limits;

/// No Vulkan device is known to give a block more.
const MOST_SHARED_BYTES: u32 = 64 << 10;

/// The form that a function with tiles is in, and what that needs.
pub type Tiles = Option<(Form, Memory)>;

/// Whether shaders in this form would be faster than those in the plain one.
pub fn is_worthwhile(function: &Function, form: Form) -> bool {
    let is_product = |kind: &Kind| matches!(kind, Kind::Call(call) if matches!(call.intrinsic.row().spirv, Spirv::Product(_)));
    match form {
        Form::Plain => true,
        Form::Mma => {
            function.body.has(is_product)
                && !function.body.has(|kind| kind.call_of(Intrinsic::WarpProductTf32).is_some())
        }
        Form::Wgmma => false,
    }
}

/// The best comes first.
pub fn all(function: &Function, tiles: Tiles) -> Vec<Module> {
    let has_products = tiles.is_some_and(|it| it.0 != Form::Plain);
    let is_dynamic =
        limits::declared(function).iter().any(|it| it.1.storage == Storage::DynamicShared);
    let fixed = limits::total(function, &Storage::Shared) as u32;
    let least = fixed + tiles.map_or(0, |it| it.1.least);
    let (mut modules, mut slower) = (Vec::new(), Vec::new());
    for profile in [Profile::Native, Profile::Portable] {
        if has_products && profile == Profile::Portable {
            continue;
        }
        let arranged = collectives::arrange(function.clone(), profile);
        // A product needs its whole subgroup.
        if has_products && !arranged.has_native_warps {
            continue;
        }
        let mut most = least;
        if least <= MOST_SHARED_BYTES {
            let mut module = writer::write(&arranged, profile);
            module.traits.has_dynamic_shared = is_dynamic;
            most += module.traits.static_shared_bytes.saturating_sub(fixed)
                + module.traits.extra_shared_bytes;
            modules.push(module);
        }
        if most > LEAST_SHARED_BYTES || is_dynamic && tiles.is_none() {
            slower.push(with_scratch(arranged, function.objects.len(), profile));
        }
    }
    modules.append(&mut slower);
    modules.dedup();
    modules
}

/// The kernel's `own` objects are the first.
fn with_scratch(mut arranged: Arranged, own: usize, profile: Profile) -> Module {
    let first = arranged.function.params.len() - usize::from(arranged.syncs_grid);
    let scratch_bytes = scratch::run(&mut arranged.function, own);
    // The grid's barrier keeps the last place.
    arranged.function.params[first..].rotate_left(usize::from(arranged.syncs_grid));
    let offset = Block::of(&arranged.function, arranged.syncs_grid).offsets[first];
    let mut module = writer::write(&arranged, profile);
    (module.traits.scratch_offset, module.traits.scratch_bytes) = (Some(offset), scratch_bytes);
    module
}
