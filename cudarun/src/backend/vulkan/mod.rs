//! The backend for Vulkan, which is loaded at run time.

use super::Backend;
use crate::error::{Error, ErrorKind, Result};

/// A device, whether or not it can be opened.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The newest Vulkan version that it supports, as major and minor.
    pub version: (u32, u32),
    /// False for a driver that runs on the CPU.
    pub is_gpu: bool,
    /// Its maker's PCI id.
    pub vendor: u32,
    pub uuid: [u8; 16],
    /// What it lacks of the baseline. It can be opened only if this is empty.
    pub lacks_baseline: Vec<&'static str>,
    /// What it lacks that only some kernels need.
    pub lacks_optional: Vec<&'static str>,
}

/// All devices, with real GPUs first. It is `NoDriver` if Vulkan is not installed.
pub(crate) fn devices() -> Result<Vec<Description>> {
    Ok(Vec::new())
}

/// Opens the device with this index in [`devices`]. Each call makes a machine of its own.
pub(crate) fn open(number: usize) -> Result<Box<dyn Backend>> {
    Err(Error::new(ErrorKind::NoDevice, format!("there is no Vulkan device {number}")))
}
