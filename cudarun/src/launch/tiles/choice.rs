//! The fastest form that a launch can run.

use std::sync::LazyLock;

use cudarun_ptx::tiles::{Form, MEMORY_ALIGNMENT, TensorMap};

use super::stages;
use crate::env;
use crate::error::{Error, ErrorKind, Result};
use crate::launch::{Launch, shape};
use crate::module::{Kernel, LoadedKernel, TileForm};

pub(crate) struct Choice<'a> {
    pub form: &'static TileForm,
    /// With the shared memory that the form gets.
    pub launch: Launch<'a>,
}

fn fastest_allowed() -> Result<Form> {
    static CHOSEN: LazyLock<Result<Form>> = LazyLock::new(|| {
        let Some(name) = env::tiles() else { return Ok(Form::Wgmma) };
        match &*name.to_ascii_lowercase() {
            "plain" => Ok(Form::Plain),
            "mma" => Ok(Form::Mma),
            "wgmma" => Ok(Form::Wgmma),
            _ => Err(env::refuse("CUDARUN_TILES", &name, "`plain`, `mma` or `wgmma`")),
        }
    });
    CHOSEN.clone()
}

/// The form that `launch` runs if every array can have a map.
pub(crate) fn fastest<'a>(kernel: &Kernel, launch: &Launch<'a>) -> Result<Choice<'a>> {
    best(kernel, launch, &mut |_| Ok(true))
}

/// The form that it runs otherwise, if it has one that fits.
pub(crate) fn without_maps<'a>(kernel: &Kernel, launch: &Launch<'a>) -> Result<Option<Choice<'a>>> {
    match best(kernel, launch, &mut |_| Ok(false)) {
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
        choice => choice.map(Some),
    }
}

/// `can_map` tells whether the arguments allow a form's maps. It is asked before that form is loaded.
pub(super) fn best<'a>(
    kernel: &Kernel,
    launch: &Launch<'a>,
    can_map: &mut dyn FnMut(&[TensorMap]) -> Result<bool>,
) -> Result<Choice<'a>> {
    let (modules, device) = (launch.stream.modules(), &launch.stream.context().device);
    let fastest = fastest_allowed()?.min(launch.tile_form);
    // The dynamic and static bytes of the form that comes nearest to fitting.
    let mut smallest: Option<(u32, u32)> = None;
    let forms = &kernel.tile_forms[usize::from(!kernel.tile_forms[0].is_built_for(device))..];
    for (index, form) in forms.iter().enumerate().rev() {
        let is_slowest = index == 0;
        if !is_slowest && (form.form > fastest || !form.runs_on(device))
            || !form.maps.is_empty() && !can_map(form.maps)?
        {
            continue;
        }
        // The slowest one's refusal is the launch's.
        let loaded = if is_slowest {
            form.kernel.loaded(modules).map(Some)
        } else {
            form.if_accepted(modules)
        };
        let Some(loaded) = loaded? else { continue };
        let fixed = loaded.resources.static_shared_bytes.next_multiple_of(MEMORY_ALIGNMENT);
        if let Some(launch) = with_memory(form, loaded, fixed, launch)? {
            return Ok(Choice { form, launch });
        }
        if smallest.is_none_or(|it| form.memory.least + fixed < it.0 + it.1) {
            smallest = Some((form.memory.least, fixed));
        }
    }
    Err(none_fits(kernel, launch, smallest))
}

/// The launch with the dynamic shared memory that `form` gets after `fixed` static bytes, or `None` if it does not fit.
fn with_memory<'a>(
    form: &TileForm,
    loaded: &LoadedKernel,
    fixed: u32,
    launch: &Launch<'a>,
) -> Result<Option<Launch<'a>>> {
    let (device, spec) = (&launch.stream.context().device, &form.kernel.spec);
    let mut room = device.limits.max_shared_bytes.saturating_sub(fixed);
    if launch.shared_bytes != 0 {
        let asked = shape::check_shared(launch.shared_bytes, &loaded.resources, &device.limits);
        room = room.min(asked.map_err(|reason| spec.refuse(reason))?);
    }
    if room < form.memory.least {
        return Ok(None);
    }
    let threads = spec.block.exact.map_or(loaded.block_threads, |block| block.iter().product());
    #[cfg(feature = "vulkan")]
    if device.is_vulkan() {
        let bytes = stages::on_vulkan(device, loaded.id, form.memory, room)?;
        return Ok(Some(launch.shared_bytes(bytes)));
    }
    let shares = || stages::Shares::query(device, loaded.id, threads, fixed);
    let (bytes, resident) = match loaded.tile_shares.get() {
        _ if launch.shared_bytes != 0 => {
            let bytes = stages::filling(form.memory, room);
            (bytes, if form.memory.is_persistent { shares()?.resident_blocks(bytes) } else { 0 })
        }
        Some(&known) => known,
        None => {
            let shares = shares()?;
            let bytes = stages::usual_bytes(form.memory, shares);
            *loaded.tile_shares.get_or_init(|| (bytes, shares.resident_blocks(bytes)))
        }
    };
    let most_blocks = if form.memory.is_persistent { resident } else { launch.most_blocks };
    Ok(Some(Launch { most_blocks, ..launch.shared_bytes(bytes) }))
}

#[cold]
fn none_fits(kernel: &Kernel, launch: &Launch<'_>, smallest: Option<(u32, u32)>) -> Error {
    let device = &launch.stream.context().device;
    let limit = device.limits.max_shared_bytes;
    let reason = match smallest {
        Some((least, fixed)) if least + fixed <= limit => {
            return kernel.spec.refuse(format!(
                "its tiles need {least} bytes of shared memory, and `shared_bytes` allows them {}; \
                 raise that, or leave it out",
                launch.shared_bytes
            ));
        }
        Some((least, fixed)) => format!(
            "its tiles need {least} bytes of shared memory beside {fixed} of static, and {device} gives \
             a block {limit} in all; use smaller tiles, or fewer windows in a pipeline"
        ),
        None => "its `arch` leaves only a form that needs a tensor map of each array, which these \
                 cannot have; align their starts and strides to 16 bytes, or leave `arch` out"
            .into(),
    };
    Error::new(ErrorKind::Unsupported, format!("cannot launch `{}`: {reason}", kernel.name()))
}
