//! Writing commands into a command buffer.

use std::sync::Arc;

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::command::{Command, Kept, Step};
use super::device::Device;
use super::queries::Query;
use crate::error::Result;

/// A command buffer, and what its commands use. Its owner has its pool alone, and frees it with that.
pub(super) struct Recorder {
    pub raw: vk::CommandBuffer,
    bound: vk::Pipeline,
    /// Whether any command since the last barrier touches memory.
    is_busy: bool,
    queries: Vec<Arc<Query>>,
    kept: Vec<Kept>,
}

impl Recorder {
    pub fn new(
        device: &Device,
        pool: vk::CommandPool,
        level: vk::CommandBufferLevel,
    ) -> Result<Self> {
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(pool)
            .level(level)
            .command_buffer_count(1);
        // SAFETY: the caller has the pool alone.
        let made = unsafe { device.raw.allocate_command_buffers(&info) };
        let raw = device.check("vkAllocateCommandBuffers", made)?[0];
        Ok(Self {
            raw,
            bound: vk::Pipeline::null(),
            is_busy: false,
            queries: Vec::new(),
            kept: Vec::new(),
        })
    }

    /// It is new, or has been cleared.
    pub fn begin(&mut self, device: &Device, usage: vk::CommandBufferUsageFlags) -> Result<()> {
        let inherited = vk::CommandBufferInheritanceInfo::default();
        let info = vk::CommandBufferBeginInfo::default().flags(usage).inheritance_info(&inherited);
        // SAFETY: the device is not running it, and a pool whose buffers are used again lets them be reset.
        device.check("vkBeginCommandBuffer", unsafe {
            device.raw.begin_command_buffer(self.raw, &info)
        })
    }

    /// Its work is done.
    pub fn clear(&mut self) {
        (self.bound, self.is_busy) = (vk::Pipeline::null(), false);
        self.queries.clear();
        self.kept.clear();
    }

    /// Has the commands that follow wait for those so far, and see what they wrote.
    pub fn barrier(&mut self, device: &Device) {
        if self.is_busy {
            self.barrier_for(device, Stage::empty(), Access::empty());
        }
    }

    fn barrier_for(&mut self, device: &Device, other_stage: Stage, other_access: Access) {
        let stages = Stage::COMPUTE_SHADER | Stage::TRANSFER;
        let (reads, writes) = (
            Access::SHADER_READ | Access::TRANSFER_READ,
            Access::SHADER_WRITE | Access::TRANSFER_WRITE,
        );
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(writes)
            .dst_access_mask(reads | writes | other_access)];
        // SAFETY: it is recording.
        unsafe {
            device.raw.cmd_pipeline_barrier(
                self.raw,
                stages,
                stages | other_stage,
                Default::default(),
                &memory,
                &[],
                &[],
            );
        }
        self.is_busy = false;
    }

    pub fn add(&mut self, device: &Device, step: &Step) {
        step.commands.iter().for_each(|command| self.write(device, command));
        for kept in &step.kept {
            if !self.kept.last().is_some_and(|last| Arc::ptr_eq(last, kept)) {
                self.kept.push(kept.clone());
            }
        }
    }

    fn write(&mut self, device: &Device, command: &Command) {
        let (calls, raw) = (&device.raw, self.raw);
        // SAFETY: it is recording. Each command was made from live objects and checked ranges, and those objects
        // are kept by its step, by the device or by the layer above.
        unsafe {
            match *command {
                Command::Copy { from, to, ref regions } => {
                    calls.cmd_copy_buffer(raw, from, to, regions)
                }
                Command::Fill { to, bytes, word } => {
                    calls.cmd_fill_buffer(raw, to.buffer, to.offset, bytes as u64, word)
                }
                Command::Dispatch { pipeline, ref pushed, base, groups: [x, y, z] } => {
                    if std::mem::replace(&mut self.bound, pipeline) != pipeline {
                        calls.cmd_bind_pipeline(raw, vk::PipelineBindPoint::COMPUTE, pipeline);
                    }
                    calls.cmd_push_constants(
                        raw,
                        device.layout,
                        vk::ShaderStageFlags::COMPUTE,
                        0,
                        pushed,
                    );
                    match base {
                        [0, 0] => calls.cmd_dispatch(raw, x, y, z),
                        _ => calls.cmd_dispatch_base(raw, 0, base[0], base[1], x, y, z),
                    }
                }
                Command::Replay(recording) => {
                    calls.cmd_execute_commands(raw, &[recording]);
                    self.bound = vk::Pipeline::null();
                }
                Command::Timestamp(ref query) => {
                    calls.cmd_reset_query_pool(raw, query.pool(), query.index, 1);
                    calls.cmd_write_timestamp(
                        raw,
                        Stage::BOTTOM_OF_PIPE,
                        query.pool(),
                        query.index,
                    );
                    return self.queries.push(query.clone());
                }
                Command::Barrier => return self.barrier(device),
            }
        }
        self.is_busy = true;
    }

    /// Ends it with a barrier, for the host and for the queue's later work.
    pub fn end(&mut self, device: &Device) -> Result<()> {
        // Times are fetched last, so that this is in none of them. Two replays of a graph write the same queries.
        self.queries.sort_by_key(Arc::as_ptr);
        self.queries.dedup_by(|a, b| Arc::ptr_eq(a, b));
        for query in &self.queries {
            let (to, flags) =
                (query.result(), vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
            // SAFETY: it is recording, and has written that query.
            unsafe {
                device.raw.cmd_copy_query_pool_results(
                    self.raw,
                    query.pool(),
                    query.index,
                    1,
                    to.buffer,
                    to.offset,
                    8,
                    flags,
                );
            }
        }
        self.barrier_for(device, Stage::HOST, Access::HOST_READ | Access::HOST_WRITE);
        // SAFETY: it is recording.
        device.check("vkEndCommandBuffer", unsafe { device.raw.end_command_buffer(self.raw) })
    }
}

/// A command pool, which frees its buffers as it drops. None of them is running by then.
pub(super) struct Pool {
    device: Arc<Device>,
    pub raw: vk::CommandPool,
}

impl Pool {
    pub fn new(device: &Arc<Device>, flags: vk::CommandPoolCreateFlags) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(flags)
            .queue_family_index(device.physical.family.index);
        // SAFETY: the device has queues of that family.
        let raw = device
            .check("vkCreateCommandPool", unsafe { device.raw.create_command_pool(&info, None) })?;
        Ok(Self { device: device.clone(), raw })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: none of its buffers is running.
        self.device.clean_up(|device| unsafe { device.destroy_command_pool(self.raw, None) });
    }
}
