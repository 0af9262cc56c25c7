//! Devices.

#[cfg(feature = "emulator")]
mod emulated;
mod identity;
mod kernels;
mod memory;
mod open;
mod peer;
mod pointers;
mod settings;
#[cfg(feature = "vulkan")]
mod vulkan;

#[cfg(feature = "emulator")]
pub use emulated::EmulatorOptions;
pub use identity::{PciAddress, Uuid};
pub use open::{Gpu, MemoryInfo};
pub use pointers::PointerInfo;
#[cfg(feature = "vulkan")]
pub use vulkan::VulkanDevice;
