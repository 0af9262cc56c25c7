use cudarun::prelude::*;
use cudarun::{Attribute, DeviceKind, Kernel, Result};

use crate::twins::square;

#[test]
fn a_device_describes_itself() -> Result<()> {
    let gpu = Gpu::auto()?;
    let memory = gpu.memory()?;
    assert!(!gpu.name().is_empty() && 0 < memory.free && memory.free <= memory.total);
    let oldest = if gpu.kind() == DeviceKind::Vulkan { (1, 2) } else { (11, 4) };
    assert!(gpu.driver_version() >= oldest);
    assert_eq!(gpu.attribute("warp_size".parse()?)?, 32);
    assert_eq!(
        gpu.attribute(Attribute::COMPUTE_CAPABILITY_MAJOR)? as u32,
        gpu.compute_capability().0
    );
    Ok(())
}

#[test]
fn a_device_opened_twice_is_one_device() -> Result<()> {
    let (first, second) = (Gpu::auto()?, Gpu::auto()?);
    let mut y = second.zeros(1)?;
    square(second.over(1), &first.filled(1, 4.0)?, &mut y)?;
    assert_eq!(y.to_vec()?, [16.0]);
    Ok(())
}

#[test]
fn every_linked_kernel_is_listed_and_loads() -> Result<()> {
    let byte = Kernel::all().find(|kernel| kernel.name() == "fill<u8>").unwrap();
    assert_eq!(
        (byte.symbol(), byte.module_path(), byte.source_path()),
        ("fill_byte", "cudarun_tests::plain", "kernels/plain.ptx")
    );
    assert_eq!(Kernel::all().filter(|kernel| kernel.name().starts_with("scale_by<")).count(), 4);
    Gpu::auto()?.preload()
}

// It fails to compile if they are not.
const _: fn() = || {
    fn shareable<T: Send + Sync>() {}
    shareable::<(
        Gpu,
        Stream,
        cudarun::Event,
        Buffer<u8>,
        cudarun::ViewMut<'_, u8>,
        Launch<'_>,
        cudarun::Error,
        cudarun::Graph,
        cudarun::HostBuffer<u8>,
        cudarun::HostMut<'_, u8>,
        cudarun::Done,
        cudarun::Download<u8>,
    )>();
};
