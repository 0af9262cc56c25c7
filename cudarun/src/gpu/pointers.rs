//! What an address leads to.

use super::Gpu;
use crate::backend::MemoryKind;
use crate::backend::driver::PrimaryContext;
use crate::data::DevicePtr;
use crate::error::Result;

/// The memory around an address, from [`Gpu::pointer_info`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointerInfo {
    /// Where it is.
    pub kind: MemoryKind,
    /// The number of the GPU that it was allocated for, or `None` on the emulator and through Vulkan.
    pub ordinal: Option<usize>,
    /// The start of the whole buffer, or else of the driver's allocation.
    pub start: DevicePtr<u8>,
    /// The size of that.
    pub bytes: usize,
    /// Whether a buffer of cudarun's has it. A launch then orders the pointer as it would that buffer.
    pub is_buffer: bool,
}

impl Gpu {
    /// What `pointer` leads to, on any device of this machine. Any address may be asked about, and one in ordinary
    /// host memory, or in none, gives `None`.
    ///
    /// A dropped buffer's memory may stay in the pool. On a GPU it is then still device memory, but not `is_buffer`.
    ///
    /// ```
    /// # let gpu = cudarun::Gpu::auto()?;
    /// let buffer = gpu.zeros::<f32>(100)?;
    /// let info = gpu.pointer_info(buffer.slice(40..).as_ptr())?.unwrap();
    /// assert_eq!((info.kind, info.bytes), (cudarun::MemoryKind::Device, 400));
    /// # cudarun::Result::<()>::Ok(())
    /// ```
    #[doc(alias = "cuPointerGetAttributes", alias = "cuMemGetAddressRange")]
    pub fn pointer_info<T>(&self, pointer: DevicePtr<T>) -> Result<Option<PointerInfo>> {
        let (context, address) = (self.context(), pointer.address());
        context.device.ready()?;
        let memory = context.pointer_map.find(address);
        if let Some(memory) = memory.filter(|it| address - it.address < it.usable_bytes() as u64) {
            return Ok(Some(PointerInfo {
                kind: memory.kind()?,
                ordinal: memory.context.device.ordinal(),
                start: DevicePtr::from_address(memory.address),
                bytes: memory.usable_bytes(),
                is_buffer: true,
            }));
        }
        let ask = |driver: &PrimaryContext| driver.block_at(address);
        let block = context.device.call(|backend| backend.primary().map_or(Ok(None), ask))?;
        Ok(block.map(|block| PointerInfo {
            kind: block.kind,
            ordinal: Some(block.ordinal),
            start: DevicePtr::from_address(block.start),
            bytes: block.bytes,
            is_buffer: false,
        }))
    }
}
