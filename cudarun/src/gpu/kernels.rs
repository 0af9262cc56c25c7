//! What can be asked about a kernel or a variable on a device.

use super::Gpu;
use crate::backend::{FunctionAttribute, Resources};
use crate::data::DeviceCopy;
use crate::error::{ErrorKind, Result};
use crate::launch::{Launch, Occupancy, Plan, tiles};
use crate::module::{Kernel, Symbol, Variable};

impl Kernel {
    /// Its registers and memory on `gpu`.
    ///
    /// For a kernel with [two forms](Kernel::general_launches), the registers and local memory are the faster
    /// one's. The largest block and the shared memory allow for both, so a launch that is sized by them always fits.
    /// For a kernel with [tiles](crate::tile) they are those of the fastest form that `gpu` runs.
    #[doc(alias = "cuFuncGetAttribute")]
    pub fn resources(&self, gpu: &Gpu) -> Result<Resources> {
        if !self.tile_forms.is_empty() {
            return tiles::fastest(self, &gpu.over(1))?.form.kernel.resources(gpu);
        }
        let mut resources = self.loaded(gpu.modules())?.resources;
        if let Some((_, general)) = self.fallback {
            let other = general.resources(gpu)?;
            resources.max_block_threads = other.max_block_threads.min(resources.max_block_threads);
            resources.static_shared_bytes =
                other.static_shared_bytes.max(resources.static_shared_bytes);
        }
        Ok(resources)
    }

    /// One of its properties on `gpu`. For a kernel with several forms it is the fastest one's.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] if the driver is too old to know it. The emulator knows those of [`Resources`].
    #[doc(alias = "cuFuncGetAttribute")]
    pub fn attribute(&self, gpu: &Gpu, attribute: FunctionAttribute) -> Result<i32> {
        if !self.tile_forms.is_empty() {
            return tiles::fastest(self, &gpu.over(1))?.form.kernel.attribute(gpu, attribute);
        }
        self.loaded(gpu.modules())?.attribute(attribute)
    }

    /// Sets one of the three attributes that are hints, for its later launches on `gpu`'s device. The emulator ignores it.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidArgument`] for any other attribute, or a value that it cannot have.
    #[doc(alias = "cuFuncSetAttribute", alias = "cuFuncSetCacheConfig")]
    pub fn set_attribute(&self, gpu: &Gpu, attribute: FunctionAttribute, value: i32) -> Result<()> {
        let set = |form: &Self| form.set_attribute(gpu, attribute, value);
        if self.tile_forms.is_empty() {
            self.loaded(gpu.modules())?.set_attribute(attribute, value)?;
            return self.fallback.map_or(Ok(()), |(_, general)| set(general));
        }
        set(&tiles::fastest(self, &gpu.over(1))?.form.kernel)?;
        tiles::without_maps(self, &gpu.over(1))?.map_or(Ok(()), |other| set(&other.form.kernel))
    }

    /// How well `launch`'s blocks would fill its device. Nothing runs.
    ///
    /// For a kernel with [two forms](Kernel::general_launches) it is the lower of the two, so a cooperative launch
    /// that is sized by it fits whatever its arguments. For a kernel with [tiles](crate::tile) it is likewise the
    /// lowest of the forms that arguments can select, each with the shared memory that it would get.
    #[doc(alias = "cuOccupancyMaxActiveBlocksPerMultiprocessor")]
    pub fn occupancy(&self, launch: Launch<'_>) -> Result<Occupancy> {
        if self.needs_tile_form(&launch) {
            let fastest = tiles::fastest(self, &launch)?;
            let own = fastest.form.kernel.occupancy(fastest.launch)?;
            let Some(other) = tiles::without_maps(self, &launch)? else { return Ok(own) };
            return Ok(lower(own, other.form.kernel.occupancy(other.launch)?));
        }
        let plan = Plan::new(self, &launch)?;
        let general = plan.as_ref().zip(self.fallback).map(|(plan, it)| plan.for_kernel(it.1));
        let own = Plan::occupancy(plan)?;
        let Some(general) = general.transpose()? else { return Ok(own) };
        Ok(lower(own, Plan::occupancy(Some(general))?))
    }

    /// Loads each form that a launch on `gpu` may need, but none that is for another kind of GPU.
    pub(super) fn preload(&self, gpu: &Gpu) -> Result<()> {
        if self.tile_forms.is_empty() {
            let is_vulkan = gpu.context().device.is_vulkan();
            let own = match self.load(gpu.modules()) {
                Err(error) if is_vulkan && error.kind() == ErrorKind::Unsupported => Ok(()),
                loaded => loaded.map(drop),
            };
            return own.and(self.fallback.map_or(Ok(()), |(_, general)| general.preload(gpu)));
        }
        match tiles::fastest(self, &gpu.over(1)) {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(()),
            fastest => fastest.and_then(|_| tiles::without_maps(self, &gpu.over(1))).map(drop),
        }
    }
}

fn lower(one: Occupancy, other: Occupancy) -> Occupancy {
    std::cmp::min_by_key(one, other, |it| it.blocks_per_multiprocessor)
}

impl<T: DeviceCopy> Symbol<T> {
    /// The variable on `gpu`. Each device has its own, which all its streams share.
    #[doc(alias = "cuModuleGetGlobal")]
    pub fn on(&self, gpu: &Gpu) -> Result<Variable<T>> {
        self.find(gpu.context(), gpu.modules())
    }
}
