//! A shader's pipelines, each made when a launch first needs it.

mod fences;
mod reconvergence;

use std::sync::{Arc, Mutex};

use ash::vk;
use cudarun_ptx::spirv::{Shader, Traits, constant, quirk};

use super::Vulkan;
use super::buffer::Buffer;
use super::device::Device;
use super::floats::Floats;
use super::kernel::{WARP, words};
use crate::backend::{Address, Shaders};
use crate::error::{ErrorKind, Result};
use crate::lock;

/// What a pipeline has fixed of a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Size {
    pub block: [u32; 3],
    pub invocations: u32,
    pub shared_room: u32,
}

/// They live as long as the device is open.
pub(super) struct Pipelines {
    device: Arc<Device>,
    pub shader: &'static Shader<'static>,
    made: Mutex<Vec<(Size, vk::Pipeline)>>,
    /// Whoever makes a pipeline holds this, so that launches of the others go on.
    tables: Mutex<Option<Buffer>>,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>, shader: &'static Shader<'static>) -> Self {
        Self { device: device.clone(), shader, made: Mutex::default(), tables: Mutex::default() }
    }

    fn find(&self, size: Size) -> Option<vk::Pipeline> {
        lock(&self.made).iter().rfind(|made| made.0 == size).map(|made| made.1)
    }

    #[inline]
    pub fn get(&self, vulkan: &Vulkan, size: Size, handed: &[u64]) -> Result<vk::Pipeline> {
        self.find(size).map_or_else(|| self.add(vulkan, size, handed), Ok)
    }

    #[cold]
    fn add(&self, vulkan: &Vulkan, size: Size, handed: &[u64]) -> Result<vk::Pipeline> {
        self.device.ready()?;
        let mut tables = lock(&self.tables);
        if let Some(pipeline) = self.find(size) {
            return Ok(pipeline);
        }
        if tables.is_none() && !self.shader.tables.is_empty() {
            *tables = Some(vulkan.constant_buffer(self.shader.tables)?);
        }
        let address = tables.as_ref().map_or(0, |it| it.address);
        let make = |floats: &Floats| self.make(vulkan, floats, size, address, handed);
        let compiled = make(&vulkan.floats).or_else(|error| match error.kind() {
            // NVIDIA's compiler fails on a few shaders that ask for exact division, and takes them with our own.
            ErrorKind::Driver => {
                make(&Floats::of(&self.device, &vulkan.queues[0], quirk::LOOSE_DIV_F32)?)
            }
            _ => Err(error),
        });
        let pipeline = compiled.map_err(|error| match error.kind() {
            ErrorKind::Driver => {
                error.context_as(ErrorKind::InvalidModule, "the Vulkan driver cannot compile it")
            }
            _ => error,
        })?;
        lock(&self.made).push((size, pipeline));
        vulkan.finish_compiling(pipeline).map(|()| pipeline)
    }

    fn make(
        &self,
        vulkan: &Vulkan,
        floats: &Floats,
        size: Size,
        tables: Address,
        handed: &[u64],
    ) -> Result<vk::Pipeline> {
        let mut constants = Constants::default();
        let quirks = floats.quirks | if vulkan.cuts_loops() { quirk::CUTS_LOOPS } else { 0 };
        constants.add(constant::INVOCATIONS, [size.invocations.to_ne_bytes()]);
        constants.add(constant::BLOCK, size.block.map(u32::to_ne_bytes));
        constants.add(constant::SHARED_ROOM, [size.shared_room.to_ne_bytes()]);
        constants.add(constant::QUIRKS, [quirks.to_ne_bytes()]);
        constants.add(constant::TABLES, [tables.to_ne_bytes()]);
        constants.add(constant::MATRIX_ORDERS, [vulkan.matrices.orders().to_ne_bytes()]);
        constants.add(constant::HANDED, handed.iter().map(|word| word.to_ne_bytes()));

        let mut words = floats.adapt(&words(self.shader))?;
        if self.shader.traits.has_native_warps && reconvergence::is_offered(&self.device.physical) {
            words = reconvergence::requested(&words);
        }
        if fences::are_barriers(&self.device.physical) {
            words = fences::removed(&words);
        }
        compile(&self.device, &words, &constants, &self.shader.traits)
    }
}

pub(super) fn compile(
    device: &Device,
    words: &[u32],
    constants: &Constants,
    traits: &Traits,
) -> Result<vk::Pipeline> {
    // SAFETY: our compiler wrote it, and the device has all that it declares.
    let module = unsafe {
        device.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)
    };
    let module = device.check("vkCreateShaderModule", module)?;
    let constants =
        vk::SpecializationInfo::default().map_entries(&constants.entries).data(&constants.bytes);
    let mut warps = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
        .required_subgroup_size(WARP);
    let mut stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::COMPUTE)
        .module(module)
        .name(c"main")
        .specialization_info(&constants);
    if traits.has_native_warps {
        stage = stage
            .flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS)
            .push_next(&mut warps);
    }
    let mut info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(device.layout);
    if traits.scratch_offset.is_some() {
        info = info.flags(vk::PipelineCreateFlags::DISPATCH_BASE);
    }
    // SAFETY: the size is within the device's limits. A pipeline does not need its module once it is made.
    let made = unsafe {
        let made = device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        device.raw.destroy_shader_module(module, None);
        made
    };
    Ok(device.check("vkCreateComputePipelines", made.map_err(|(_, status)| status))?[0])
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        self.device.clean_up(|device| {
            for &(_, pipeline) in lock(&self.made).iter() {
                // SAFETY: the queues have dropped, so no work uses it.
                unsafe { device.destroy_pipeline(pipeline, None) };
            }
        });
    }
}

#[derive(Default)]
pub(super) struct Constants {
    entries: Vec<vk::SpecializationMapEntry>,
    bytes: Vec<u8>,
}

impl Constants {
    /// Adds values with the numbers from `first` on.
    fn add<const SIZE: usize>(&mut self, first: u32, values: impl IntoIterator<Item = [u8; SIZE]>) {
        for (constant_id, value) in (first..).zip(values) {
            let offset = self.bytes.len().next_multiple_of(SIZE);
            self.entries.push(vk::SpecializationMapEntry {
                constant_id,
                offset: offset as u32,
                size: SIZE,
            });
            self.bytes.resize(offset, 0);
            self.bytes.extend(value);
        }
    }
}

impl Vulkan {
    /// The host writes it in place, since a copy would have to wait for a queue.
    fn constant_buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = Buffer::near_device(&self.device, bytes.len())?;
        // SAFETY: it is new.
        unsafe { buffer.write(0, bytes) };
        Ok(buffer)
    }
}
