//! What can be asked about a kernel or a variable on a device.

use super::Gpu;
use crate::backend::Resources;
use crate::data::DeviceCopy;
use crate::error::Result;
use crate::launch::{Launch, Occupancy, Plan};
use crate::module::{Kernel, Symbol, Variable};

impl Kernel {
    /// Its registers and memory on `gpu`.
    ///
    /// For a kernel with [two forms](Kernel::general_launches), the registers and local memory are the faster
    /// one's. The largest block and the shared memory allow for both, so a launch that is sized by them always fits.
    #[doc(alias = "cuFuncGetAttribute")]
    pub fn resources(&self, gpu: &Gpu) -> Result<Resources> {
        let mut resources = self.loaded(gpu.modules())?.resources;
        if let Some((_, general)) = self.fallback {
            let other = general.resources(gpu)?;
            resources.max_block_threads = other.max_block_threads.min(resources.max_block_threads);
            resources.static_shared_bytes =
                other.static_shared_bytes.max(resources.static_shared_bytes);
        }
        Ok(resources)
    }

    /// How well `launch`'s blocks would fill its device. Nothing runs.
    ///
    /// For a kernel with [two forms](Kernel::general_launches) it is the lower of the two, so a cooperative launch
    /// that is sized by it fits whatever its arguments.
    #[doc(alias = "cuOccupancyMaxActiveBlocksPerMultiprocessor")]
    pub fn occupancy(&self, launch: Launch<'_>) -> Result<Occupancy> {
        let plan = Plan::new(self, &launch)?;
        let general = plan.as_ref().zip(self.fallback).map(|(plan, it)| plan.for_kernel(it.1));
        let own = Plan::occupancy(plan)?;
        let Some(general) = general.transpose()? else { return Ok(own) };
        let other = Plan::occupancy(Some(general))?;
        Ok(std::cmp::min_by_key(own, other, |it| it.blocks_per_multiprocessor))
    }
}

impl<T: DeviceCopy> Symbol<T> {
    /// The variable on `gpu`. Each device has its own, which all its streams share.
    #[doc(alias = "cuModuleGetGlobal")]
    pub fn on(&self, gpu: &Gpu) -> Result<Variable<T>> {
        self.find(gpu.context(), gpu.modules())
    }
}
