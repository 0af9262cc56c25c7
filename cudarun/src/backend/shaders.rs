//! Kernels as SPIR-V, which only a Vulkan device runs.

use cudarun_ptx::spirv::Shader;

use super::{FunctionId, ModuleId};
use crate::error::Result;

pub(crate) trait Shaders {
    /// Loads one kernel, which [`Backend::function`](super::Backend::function) then gives under any name. `shaders` has the
    /// best first, and `handed` has its constants from outside. It is `Unsupported` if the device can run none of them.
    fn load_shaders(&self, shaders: &'static [Shader<'static>], handed: &[u64])
    -> Result<ModuleId>;
    /// The most dynamic shared memory that a block of a kernel's best shader can have on the chip.
    fn shared_room(&self, function: FunctionId) -> u32;
    /// Whether the device has [`CUTS_LOOPS`](cudarun_ptx::spirv::quirk::CUTS_LOOPS).
    fn cuts_loops(&self) -> bool;
    /// How many blocks, of any size, it is safe to have wait for each other.
    fn concurrent_blocks(&self) -> u32;
}
