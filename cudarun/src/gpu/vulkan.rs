//! Finding and opening Vulkan devices.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use super::{Gpu, Uuid};
use crate::backend::driver;
use crate::backend::vulkan::{self, Description};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::ordering::DeviceKind;
use crate::stream::{Machine, OpenDevice};

/// NVIDIA's PCI id.
const NVIDIA: u32 = 0x10DE;

/// A device that a Vulkan driver offers, from [`Gpu::vulkan_devices`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VulkanDevice {
    /// What [`Gpu::vulkan`] takes.
    pub number: usize,
    /// The product's name.
    pub name: String,
    /// Its driver's name and version.
    pub driver: String,
    /// The newest version of Vulkan that it supports, as major and minor.
    pub version: (u32, u32),
    /// False for a driver that runs on the CPU.
    pub is_gpu: bool,
    /// Its maker's PCI id, such as `0x1002` for AMD.
    pub vendor: u32,
    /// It is the same in every process.
    pub uuid: Uuid,
    /// What it lacks that cudarun needs. It opens only if this is empty.
    pub lacks_required: Vec<&'static str>,
    /// What it lacks that only some kernels need.
    pub lacks_optional: Vec<&'static str>,
}

impl VulkanDevice {
    fn new((number, it): (usize, Description)) -> Self {
        Self {
            number,
            name: it.name,
            driver: it.driver,
            version: it.version,
            is_gpu: it.is_gpu,
            vendor: it.vendor,
            uuid: Uuid(it.uuid),
            lacks_required: it.lacks_baseline,
            lacks_optional: it.lacks_optional,
        }
    }
}

impl Gpu {
    /// Every Vulkan device, with GPUs before the drivers that run on the CPU. None is opened.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoDriver`] if Vulkan is not installed.
    #[doc(alias = "vkEnumeratePhysicalDevices")]
    pub fn vulkan_devices() -> Result<Vec<VulkanDevice>> {
        Ok(vulkan::devices()?.into_iter().enumerate().map(VulkanDevice::new).collect())
    }

    /// Opens one of [`Gpu::vulkan_devices`], counting from 0. It runs kernels written in Rust.
    ///
    /// ```no_run
    /// let gpu = cudarun::Gpu::vulkan(0)?;
    /// println!("kernels run on {}", gpu.name());
    /// # cudarun::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoDriver`], [`ErrorKind::NoDevice`], or [`ErrorKind::Unsupported`] with what the device lacks.
    #[doc(alias = "vkCreateDevice")]
    pub fn vulkan(number: usize) -> Result<Self> {
        // Kept for good, so that buffers pass between its handles and kernels load once.
        static OPENED: LazyLock<Mutex<HashMap<usize, OpenDevice>>> = LazyLock::new(Mutex::default);

        driver::check_not_forked()?;
        let mut opened = lock(&OPENED);
        let open = match opened.get(&number) {
            Some(open) => open.clone(),
            None => {
                let open =
                    Machine::default().open(vulkan::open(number)?, DeviceKind::Vulkan, number)?;
                opened.entry(number).or_insert(open).clone()
            }
        };
        drop(opened);
        Self::on(open)
    }

    /// What this device is and lacks, if it was opened through Vulkan.
    pub fn vulkan_device(&self) -> Option<VulkanDevice> {
        let device = &self.context().device;
        device.is_vulkan().then(Self::vulkan_devices)?.ok()?.into_iter().nth(device.number)
    }

    /// The GPU that [`Gpu::auto`] takes, if there is one. `absence` is why CUDA's did not open.
    pub(super) fn first_vulkan_gpu(absence: &Error) -> Result<Option<Self>> {
        let devices = match Self::vulkan_devices() {
            Err(error) if matches!(error.kind(), ErrorKind::NoDriver | ErrorKind::NoDevice) => {
                return Ok(None);
            }
            devices => devices?,
        };
        // Vulkan ignores CUDA_VISIBLE_DEVICES, and a GPU that was hidden may be someone else's.
        let is_hidden =
            |it: &VulkanDevice| it.vendor == NVIDIA && absence.kind() == ErrorKind::NoDevice;
        let first =
            devices.iter().find(|it| it.is_gpu && it.lacks_required.is_empty() && !is_hidden(it));
        first.map(|it| Self::vulkan(it.number)).transpose()
    }
}
