//! What a device says of itself before it is opened.

use std::ffi::CStr;

use ash::{amd, ext, khr, nv, vk};

use super::device::failure;
use super::features::{EXTENSIONS, Features, Support};
use super::instance::{Instance, VERSION};
use crate::env;
use crate::error::Result;

/// Each costs time and memory when the device opens.
const MOST_QUEUES: u32 = 5;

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

/// The family of queues that we use.
#[derive(Clone, Copy, Default)]
pub(super) struct Family {
    pub index: u32,
    pub queues: u32,
    pub timestamp_bits: u32,
}

impl Family {
    /// Whether its last queue is kept for streams with a priority.
    pub fn has_urgent_queue(self) -> bool {
        self.queues > 2
    }
}

/// The properties that need Vulkan 1.2. Those of an extension that the device lacks are zeros.
#[derive(Default)]
pub(super) struct Properties {
    pub v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub size_control: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    pub maintenance4: vk::PhysicalDeviceMaintenance4Properties<'static>,
    pub host_memory: vk::PhysicalDeviceExternalMemoryHostPropertiesEXT<'static>,
    pub nvidia: vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV<'static>,
    pub amd: vk::PhysicalDeviceShaderCoreProperties2AMD<'static>,
}

pub(super) struct Physical {
    pub instance: &'static Instance,
    pub raw: vk::PhysicalDevice,
    pub description: Description,
    pub kind: vk::PhysicalDeviceType,
    pub limits: vk::PhysicalDeviceLimits,
    pub properties: Properties,
    pub features: Features,
    /// Those of [`EXTENSIONS`] that it has.
    pub extensions: Vec<&'static CStr>,
    pub support: Vec<Support>,
    pub family: Family,
    /// Whether a pipeline can ask for full subgroups of 32.
    pub has_warps: bool,
    /// Whether a barrier does not wait for the invocations that have ended.
    pub lets_invocations_end: bool,
}

impl Physical {
    pub fn all(instance: &'static Instance) -> Result<Vec<Self>> {
        // SAFETY: the instance is live.
        let found = match unsafe { instance.raw.enumerate_physical_devices() } {
            // That is how the loader says that none of its drivers has a device.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            found => found.map_err(|status| failure("vkEnumeratePhysicalDevices", status))?,
        };
        let mut all =
            found.into_iter().map(|raw| Self::new(instance, raw)).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|it| {
            let Description { is_gpu, lacks_baseline, .. } = &it.description;
            (!is_gpu, !lacks_baseline.is_empty(), it.kind != vk::PhysicalDeviceType::DISCRETE_GPU)
        });
        Ok(all)
    }

    fn new(instance: &'static Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the device is this instance's.
        let basic = unsafe { instance.raw.get_physical_device_properties(raw) };
        let extensions = extensions(instance, raw)?;
        let (mut properties, mut features) = (Properties::default(), Features::default());
        let mut lacks_baseline = vec!["Vulkan 1.2"];
        if basic.api_version >= VERSION {
            let mut chain = features.chain(&extensions);
            // SAFETY: the device knows each structure of both chains.
            unsafe {
                instance.raw.get_physical_device_features2(raw, &mut chain);
                instance
                    .raw
                    .get_physical_device_properties2(raw, &mut properties.chain(&extensions));
            }
            features.core = chain.features;
            lacks_baseline = features.lacks_of_baseline();
        }
        let family = family(instance, raw);
        lacks_baseline.extend(family.is_none().then_some("a queue for compute"));

        let Properties { v11, v12, size_control: sizes, .. } = &properties;
        let compute = vk::ShaderStageFlags::COMPUTE;
        let has_subgroups = v11.subgroup_supported_stages.contains(compute);
        let support = features.support(if has_subgroups {
            v11.subgroup_supported_operations
        } else {
            Default::default()
        });
        let may_assume = !env::has_portable_shaders()?;
        let has_warps = may_assume
            && features.size_control.subgroup_size_control
                & features.size_control.compute_full_subgroups
                != 0
            && sizes.required_subgroup_size_stages.contains(compute)
            && (sizes.min_subgroup_size..=sizes.max_subgroup_size).contains(&32);
        let mut lacks_optional: Vec<_> =
            support.iter().filter(|it| !it.is_there).map(|it| it.name).collect();
        lacks_optional.retain(|name| !lacks_baseline.contains(name));
        lacks_optional.dedup();
        lacks_optional.extend((!has_warps).then_some("subgroups of 32"));

        let driver =
            [v12.driver_name_as_c_str(), v12.driver_info_as_c_str()].map(|it| text(it.ok()));
        let description = Description {
            name: text(basic.device_name_as_c_str().ok()),
            driver: driver.join(" ").trim().to_owned(),
            version: (
                vk::api_version_major(basic.api_version),
                vk::api_version_minor(basic.api_version),
            ),
            is_gpu: basic.device_type != vk::PhysicalDeviceType::CPU,
            vendor: basic.vendor_id,
            uuid: v11.device_uuid,
            lacks_baseline,
            lacks_optional,
        };
        Ok(Self {
            instance,
            raw,
            description,
            kind: basic.device_type,
            limits: basic.limits,
            lets_invocations_end: may_assume && v12.driver_id == vk::DriverId::NVIDIA_PROPRIETARY,
            properties,
            features,
            extensions,
            support,
            family: family.unwrap_or_default(),
            has_warps,
        })
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }

    /// Whether it is Mesa's software driver.
    pub fn is_lavapipe(&self) -> bool {
        self.properties.v12.driver_id == vk::DriverId::MESA_LLVMPIPE
    }
}

impl Properties {
    fn chain(&mut self, extensions: &[&CStr]) -> vk::PhysicalDeviceProperties2<'_> {
        let mut chain = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut self.v11)
            .push_next(&mut self.v12);
        let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceProperties2); 5] = [
            (ext::subgroup_size_control::NAME, &mut self.size_control),
            (khr::maintenance4::NAME, &mut self.maintenance4),
            (ext::external_memory_host::NAME, &mut self.host_memory),
            (nv::shader_sm_builtins::NAME, &mut self.nvidia),
            (amd::shader_core_properties2::NAME, &mut self.amd),
        ];
        for (_, structure) in optional.into_iter().filter(|it| extensions.contains(&it.0)) {
            chain = chain.push_next(structure);
        }
        chain
    }
}

fn text(text: Option<&CStr>) -> String {
    text.unwrap_or_default().to_string_lossy().into_owned()
}

fn extensions(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Vec<&'static CStr>> {
    // SAFETY: the device is this instance's.
    let offered = unsafe { instance.raw.enumerate_device_extension_properties(raw) }
        .map_err(|status| failure("vkEnumerateDeviceExtensionProperties", status))?;
    let newest = instance.layer_version.map_or(u32::MAX, vk::api_version_patch);
    let is_offered = |name| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
    Ok(EXTENSIONS.iter().filter(|it| it.1 <= newest && is_offered(it.0)).map(|it| it.0).collect())
}

/// A family with no graphics runs beside the desktop's work, and does not hold that up.
fn family(instance: &Instance, raw: vk::PhysicalDevice) -> Option<Family> {
    // SAFETY: the device is this instance's.
    let families = unsafe { instance.raw.get_physical_device_queue_family_properties(raw) };
    let usable =
        (0..).zip(families).filter(|(_, it)| it.queue_flags.contains(vk::QueueFlags::COMPUTE));
    let (index, best) = usable.min_by_key(|(_, it)| {
        (
            it.timestamp_valid_bits == 0,
            it.queue_count < 2,
            it.queue_flags.contains(vk::QueueFlags::GRAPHICS),
        )
    })?;
    Some(Family {
        index,
        queues: best.queue_count.min(MOST_QUEUES),
        timestamp_bits: best.timestamp_valid_bits,
    })
}
