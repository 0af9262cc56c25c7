/// What runs a device's kernels, from [`Gpu::kind`](crate::Gpu::kind).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// NVIDIA's driver, which runs every kind of kernel.
    Cuda,
    /// A Vulkan driver, which runs kernels written in Rust. It needs the feature `vulkan`.
    Vulkan,
    /// cudarun's emulator.
    Emulator,
}
