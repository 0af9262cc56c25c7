//! A Vulkan device in CUDA's terms. An attribute that has no meaning for it is 0.

use ash::{ext, vk};

use super::kernel::{Kernel, WARP, fixed_bytes};
use super::physical::Physical;
use crate::backend::Attribute as A;

/// Vulkan does not tell these, so they are those of a usual GPU. They only steer sizes.
const USUAL_MULTIPROCESSORS: u32 = 16;
const USUAL_RESIDENT_THREADS: u32 = 2048;
const USUAL_RESIDENT_BLOCKS: u32 = 16;

impl Physical {
    /// A workgroup has one axis.
    pub fn max_block_threads(&self) -> u32 {
        let limits = &self.limits;
        limits
            .max_compute_work_group_invocations
            .min(limits.max_compute_work_group_size[0])
            .min(1024)
    }

    fn multiprocessors(&self) -> u32 {
        let stated = self
            .properties
            .nvidia
            .shader_sm_count
            .max(self.properties.amd.active_compute_unit_count);
        match stated {
            0 if self.description.is_gpu => USUAL_MULTIPROCESSORS,
            0 => std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
            _ => stated,
        }
    }

    /// Vulkan promises nothing here. But any workgroup fits one of NVIDIA's multiprocessors, or a pair of AMD's compute
    /// units, and neither leaves one idle while a workgroup waits.
    pub fn concurrent_blocks(&self) -> u32 {
        let (nvidia, amd) = (&self.properties.nvidia, &self.properties.amd);
        nvidia.shader_sm_count.max(amd.active_compute_unit_count / 2).max(1)
    }

    fn resident_threads(&self) -> u32 {
        match self.properties.nvidia.shader_warps_per_sm {
            0 => USUAL_RESIDENT_THREADS,
            warps => warps * WARP,
        }
    }

    /// A GPU's multiprocessor has more than a workgroup may take.
    fn resident_shared_bytes(&self) -> u32 {
        self.limits.max_compute_shared_memory_size.max(if self.description.is_gpu {
            64 << 10
        } else {
            0
        })
    }

    /// An estimate, which knows nothing of registers.
    pub fn resident_blocks(&self, kernel: &Kernel, threads: u32, shared_bytes: u32) -> u32 {
        let Some((chosen, _)) = kernel.choose(self, [threads, 1, 1], shared_bytes) else {
            return 0;
        };
        let traits = &chosen.shader.traits;
        let own = if traits.has_dynamic_shared { shared_bytes } else { 0 };
        let bytes = fixed_bytes(traits) + u64::from(own);
        let by_memory = u64::from(self.resident_shared_bytes()) / bytes.max(1);
        let by_threads = self.resident_threads() / threads.max(1).next_multiple_of(WARP);
        by_threads.min(by_memory as u32).clamp(1, USUAL_RESIDENT_BLOCKS)
    }

    pub fn attribute(&self, attribute: A) -> i32 {
        let groups = self.limits.max_compute_work_group_count;
        let value = match attribute {
            A::MAX_THREADS_PER_BLOCK | A::MAX_BLOCK_DIM_X | A::MAX_BLOCK_DIM_Y => {
                self.max_block_threads()
            }
            A::MAX_BLOCK_DIM_Z => 64,
            A::MAX_GRID_DIM_X | A::MAX_PITCH => u32::MAX,
            A::MAX_GRID_DIM_Y => groups[1].min(65535),
            A::MAX_GRID_DIM_Z => groups[2].min(65535),
            A::WARP_SIZE => WARP,
            A::MAX_SHARED_MEMORY_PER_BLOCK => self.limits.max_compute_shared_memory_size,
            A::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => super::slots::MOST_BYTES,
            A::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => self.resident_shared_bytes(),
            A::MULTIPROCESSOR_COUNT => self.multiprocessors(),
            A::MAX_THREADS_PER_MULTIPROCESSOR => self.resident_threads(),
            A::MAX_BLOCKS_PER_MULTIPROCESSOR => USUAL_RESIDENT_BLOCKS,
            A::INTEGRATED => (self.kind != vk::PhysicalDeviceType::DISCRETE_GPU).into(),
            A::CONCURRENT_KERNELS => (self.family.queues > 1).into(),
            A::STREAM_PRIORITIES_SUPPORTED => self.family.has_urgent_queue().into(),
            A::HOST_REGISTER_SUPPORTED => self.has(ext::external_memory_host::NAME).into(),
            A::CAN_MAP_HOST_MEMORY | A::COOPERATIVE_LAUNCH => 1,
            _ => 0,
        };
        value.try_into().unwrap_or(i32::MAX)
    }
}
