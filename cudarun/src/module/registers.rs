//! Gives a Rust kernel fewer registers, where that lets more of its threads run at once and spills nothing.
//!
//! The assembler often takes a few more than it needs. Only it can tell, so it is asked a second time.

use cudarun_ptx::marks::FreeRegisters;

use super::load;
use crate::backend::{Attribute, ModuleId, Resources};
use crate::error::Result;
use crate::ordering::Device;

/// With so many registers for each thread, a multiprocessor holds a power of two of warps, which launches tend to
/// fill evenly. At the steps between, kernels lose more than they gain.
const STEPS: [u32; 2] = [32, 64];
/// A kernel that has to give up more loses more by it than it gains.
const MAX_CUT: u32 = 8;

/// `first` is what `text` became. The module that loses stays loaded, since unloading may wait for the whole device.
pub(super) fn trim(device: &Device, text: &str, first: ModuleId) -> Result<ModuleId> {
    let Some(kernel) = FreeRegisters::find(text).filter(|_| device.ordinal().is_some()) else {
        return Ok(first);
    };
    let function = |module| device.call(|backend| backend.function(module, kernel.name));
    let Some(roomy) = function(first)? else { return Ok(first) };
    let before = device.call(|backend| backend.resources(roomy))?;
    let is_near = |step: &u32| (step + 1..=step + MAX_CUT).contains(&before.registers);
    let Some(limit) = STEPS.into_iter().find(is_near) else { return Ok(first) };

    let blocks =
        |function| device.call(|backend| backend.resident_blocks(function, kernel.threads, 0));
    let resident = blocks(roomy)?;
    let room =
        device.call(|backend| backend.attribute(Attribute::MAX_THREADS_PER_MULTIPROCESSOR))?;
    if (resident + 1) * kernel.threads > room as u32 {
        return Ok(first);
    }
    let second = load::texts(device, &[&kernel.limited_to(limit)], None)?;
    let Some(tight) = function(second)? else { return Ok(first) };
    let Resources { local_bytes, .. } = device.call(|backend| backend.resources(tight))?;
    Ok(if local_bytes <= before.local_bytes && blocks(tight)? > resident { second } else { first })
}
