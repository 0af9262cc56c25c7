//! From optimised IR to SPIR-V for Vulkan. [`cudarun_ptx::spirv`] says what a shader needs from its launch.

mod assembler;
mod collectives;
mod control;
mod floats;
mod fragments;
mod integer_rows;
mod integers;
mod launch;
mod loops;
mod memory;
mod products;
mod reports;
mod rows;
mod scratch;
mod subgroups;
mod value;
mod variants;
mod writer;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) use collectives::arrange;
use cudarun_ptx::Target;
use cudarun_ptx::spirv::Traits;
use cudarun_ptx::tiles::Form;
use variants::Tiles;

use super::backend::Options;
use super::ir::intrinsic::spirv::Spirv;
use super::ir::{Architecture, Function, Kind, Op, Storage};
use super::passes;

/// An owned [`cudarun_ptx::spirv::Shader`].
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub words: Vec<u32>,
    pub tables: Vec<u8>,
    pub traits: Traits,
}

/// What a shader may assume of its device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Profile {
    /// Subgroups of 32, barriers that wait for no thread that has ended, atomics on floats, and shared memory that can
    /// be seen as several types.
    Native,
    /// Only what every device that we open has.
    Portable,
}

/// The passes that pick instructions which only PTX has. A driver's compiler picks its own.
const FOR_PTX: [&str; 4] = ["pairing", "byte_permutes", "carry_chains", "constant_bank"];

/// The shaders of a function that is ready for [`passes::finish`], best first, or why it has none. The reason follows
/// "it cannot run on Vulkan, because". A form of tiles that is of no use there gives `None`.
pub(super) fn shaders(
    function: &Function,
    options: &Options,
    tiles: Tiles,
) -> Option<Result<Vec<Module>, String>> {
    if tiles.is_some_and(|(form, _)| !variants::is_worthwhile(function, form)) {
        return None;
    }
    // A fault here must not cost a program its kernels for CUDA.
    let outcome = catch_unwind(AssertUnwindSafe(|| finish(function.clone(), options, tiles)));
    Some(outcome.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(our_fault(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")))
    }))
}

fn our_fault(what: &str) -> String {
    format!(
        "cudarun's compiler failed on it, through a fault of its own that is worth reporting: {what}"
    )
}

fn finish(mut function: Function, options: &Options, tiles: Tiles) -> Result<Vec<Module>, String> {
    let mut options = options.clone();
    options.without.extend(FOR_PTX.map(String::from));
    let oldest = Architecture::new(Target::numbered(70));
    passes::finish(&mut function, &options, &oldest).map_err(|why| our_fault(&why))?;
    passes::stop_in_step(&mut function, &options).map_err(|why| our_fault(&why))?;
    check(&function)?;
    // Only TMA and `wgmma` need tiles to be aligned more, and a device has little memory to pad them with.
    for object in function.objects.iter_mut().filter(|_| tiles.is_some()) {
        if object.storage == Storage::DynamicShared {
            object.align = 16;
        }
    }
    if tiles.is_some_and(|(form, _)| form == Form::Mma) {
        fragments::run(&mut function);
    }
    Ok(variants::all(&function, tiles))
}

/// Refuses what only NVIDIA's own driver can run.
fn check(function: &Function) -> Result<(), String> {
    let mut reason = None;
    function.body.walk(&mut |node| {
        let row = match &node.kind {
            Kind::Asm(_) => return reason = Some("it uses `ptx!`".to_owned()),
            Kind::Call(call) => call.intrinsic.row(),
            Kind::Let(_, Op::Intrinsic(intrinsic, _)) => intrinsic.row(),
            _ => return,
        };
        match row.spirv {
            Spirv::Lacking(what) => reason = Some(format!("it uses {what}")),
            Spirv::OnlyPtx => reason = Some(format!("it uses NVIDIA's instruction `{}`", row.name)),
            _ => {}
        }
    });
    reason.map_or(Ok(()), Err)
}
