//! An open device, which each object made from it keeps alive, and the errors of its calls.

use std::sync::OnceLock;

use ash::prelude::VkResult;
use ash::vk;
use cudarun_ptx::spirv::header;

use super::exit::Call;
use super::heaps::Heaps;
use super::physical::Physical;
use crate::backend::driver;
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Device {
    pub raw: ash::Device,
    pub physical: Physical,
    pub heaps: Heaps,
    /// That of every pipeline: push constants, and no descriptors.
    pub layout: vk::PipelineLayout,
    lost: OnceLock<Error>,
}

impl Device {
    pub fn new(physical: Physical) -> Result<Self> {
        let family = physical.family;
        let is_urgent = |queue| family.has_urgent_queue() && queue + 1 == family.queues;
        let priorities: Vec<_> =
            (0..family.queues).map(|it| if is_urgent(it) { 1.0 } else { 0.0 }).collect();
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family.index)
            .queue_priorities(&priorities)];
        let extensions: Vec<_> = physical.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features = physical.features.wanted();
        let mut chain = features.chain(&physical.extensions);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut chain);
        // SAFETY: it asks only for what the device has said that it has.
        let raw = unsafe { physical.instance.raw.create_device(physical.raw, &info, None) }
            .map_err(|status| failure("vkCreateDevice", status))?;
        let (heaps, layout) = (Heaps::of(&physical), vk::PipelineLayout::null());
        let mut device = Self { raw, physical, heaps, layout, lost: OnceLock::new() };

        let pushed = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(header::PUSHED as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&pushed);
        // SAFETY: every device has that many bytes of push constants.
        let layout = unsafe { device.raw.create_pipeline_layout(&info, None) };
        device.layout = device.check("vkCreatePipelineLayout", layout)?;
        Ok(device)
    }

    /// Fails if the device can no longer be used.
    #[inline]
    pub fn ready(&self) -> Result<()> {
        driver::check_not_forked()?;
        self.lost.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    #[inline]
    pub fn check<T>(&self, call: &str, outcome: VkResult<T>) -> Result<T> {
        outcome.map_err(|status| match status {
            vk::Result::ERROR_DEVICE_LOST => self.lose(failure(call, status)),
            _ => failure(call, status),
        })
    }

    /// For a call whose failure drops work that has been accepted, so that no later result could be trusted.
    #[inline]
    pub fn insist(&self, outcome: Result<()>) -> Result<()> {
        outcome.map_err(|error| {
            self.lose(
                error.context_as(ErrorKind::DeviceFault, "the Vulkan device has lost queued work"),
            )
        })
    }

    #[cold]
    fn lose(&self, error: Error) -> Error {
        self.lost.get_or_init(|| error).clone()
    }

    /// Runs a destructor's calls, unless an exit has overtaken it, or this is a forked child, which has none of the driver's threads.
    pub fn clean_up(&self, destroy: impl FnOnce(&ash::Device)) {
        if let Ok(_call) = driver::check_not_forked().and_then(|()| Call::begin()) {
            destroy(&self.raw);
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: all its other objects held it, so they are gone.
        self.clean_up(|device| unsafe {
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_device(None);
        });
    }
}

#[cold]
pub(super) fn failure(call: &str, status: vk::Result) -> Error {
    let (kind, meaning) = match status {
        vk::Result::ERROR_DEVICE_LOST => (
            ErrorKind::DeviceFault,
            "the Vulkan device was lost. A kernel crashed it or ran for longer than the system allows, \
             or its driver was reset; start the program again",
        ),
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
            (ErrorKind::OutOfMemory, "the device is out of memory")
        }
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_MEMORY_MAP_FAILED => {
            (ErrorKind::OutOfMemory, "the host is out of memory")
        }
        vk::Result::ERROR_TOO_MANY_OBJECTS => {
            (ErrorKind::OutOfMemory, "the driver has too many objects")
        }
        _ => {
            return Error::new(
                ErrorKind::Driver,
                format!("{call} failed with VK_{status:?}: {status}"),
            );
        }
    };
    Error::new(kind, format!("{call} failed with VK_{status:?}: {meaning}"))
}
