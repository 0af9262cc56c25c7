//! What is particular to Vulkan devices. `scripts/test-vulkan` runs these, and the other targets on such a device.

mod devices;
mod kernels;
mod refusals;

use cudarun::{DeviceKind, Gpu, Result};

/// The device that `CUDARUN_DEVICE` names if that is one of Vulkan's, or else the first.
fn open() -> Result<Gpu> {
    let is_named = std::env::var("CUDARUN_DEVICE").is_ok_and(|it| it.starts_with("vulkan"));
    let gpu = if is_named { Gpu::auto() } else { Gpu::vulkan(0) }?;
    assert_eq!(gpu.kind(), DeviceKind::Vulkan);
    Ok(gpu)
}
