//! The step that launches a kernel.

use cudarun_ptx::spirv::{Traits, header};
use smallvec::SmallVec;

use super::command::{Command, Kind, Step};
use super::slots::Taken;
use super::{Vulkan, slots};
use crate::backend::{FunctionId, Shape};
use crate::data::{Arguments, HostSource};
use crate::error::{Error, ErrorKind, Result};

const GRID_BARRIER_BYTES: usize = 16;

/// A shader's block of arguments.
struct Block(SmallVec<[u8; 256]>);

impl Block {
    fn new(traits: &Traits, shape: &Shape, arguments: Arguments<'_>) -> Result<Self> {
        let mut block =
            Self(SmallVec::from_elem(0, (traits.block_bytes as usize).max(header::BYTES)));
        block.put(header::GRID_X, &shape.grid[0].to_ne_bytes())?;
        block.put(header::SHARED_BYTES, &shape.shared_bytes.to_ne_bytes())?;
        let (mut values, mut end) = (arguments.iter(), 0usize);
        for value in values.by_ref().take(arguments.param_count()) {
            let offset = end.next_multiple_of(header::alignment(value.size()));
            block.put_value(header::BYTES + offset, value)?;
            // A value of no size has one byte in PTX.
            end = offset + value.size().max(1);
        }
        if let (Some(offset), Some(report)) = (traits.report_offset, values.next()) {
            block.put_value(offset as usize, report)?;
        }
        Ok(block)
    }

    fn put_value(&mut self, offset: usize, value: HostSource<'_>) -> Result<()> {
        if value.size() == 0 { Ok(()) } else { self.put(offset, &value.bytes()) }
    }

    fn put(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let room = self.0.get_mut(offset..offset + bytes.len()).ok_or_else(|| {
            Error::new(ErrorKind::InvalidModule, "its shader has no room for its arguments")
        })?;
        room.copy_from_slice(bytes);
        Ok(())
    }
}

impl Vulkan {
    pub(super) fn launch_step(
        &self,
        function: FunctionId,
        shape: &Shape,
        arguments: Arguments<'_>,
    ) -> Result<Step> {
        let (kernel, physical) = (self.kernels.get(function.0), &self.device.physical);
        let (pipelines, size) =
            kernel.choose(physical, shape.block, shape.shared_bytes).ok_or_else(|| {
                kernel.refuse(physical, shape.block.iter().product(), shape.shared_bytes)
            })?;
        let (pipeline, traits) =
            (pipelines.get(self, size, &kernel.handed)?, &pipelines.shader.traits);
        let (mut step, mut block) =
            (Step::new(Kind::Launch), Block::new(traits, shape, arguments)?);
        step.is_cooperative = shape.mode.is_cooperative;
        if traits.syncs_grid {
            // The device clears it, since a graph runs the same step again.
            let (to, address) = self.stash(&mut step, &[0; GRID_BARRIER_BYTES])?;
            step.commands.extend([
                Command::Fill { to, bytes: GRID_BARRIER_BYTES, word: 0 },
                Command::Barrier,
            ]);
            block.put(block.0.len() - header::GRID_BARRIER, &address.to_ne_bytes())?;
        }
        let widest = physical.limits.max_compute_work_group_count[0];
        if let Some(offset) = traits.scratch_offset {
            let Taken { slots, address, stride } = self.take_slots(&mut step, traits, shape)?;
            let words = [stride, slots - 1, shape.grid[1], shape.grid[2]].map(u32::to_ne_bytes);
            let (offset, words) = (offset as usize, words.as_flattened());
            block.put(offset, &address.to_ne_bytes())?;
            block.put((offset + 8).next_multiple_of(header::alignment(words.len())), words)?;
            let mut pushed = self.push_constants(&mut step, &block)?;
            for [[x, y, z], groups] in slots::boxes(shape.grid, slots.min(widest)) {
                pushed[header::FIRST_BLOCK..][..4].copy_from_slice(&x.to_ne_bytes());
                let dispatch = Command::Dispatch { pipeline, pushed, base: [y, z], groups };
                step.commands.extend([Command::Barrier, dispatch]);
            }
            return Ok(step);
        }
        let mut pushed = self.push_constants(&mut step, &block)?;
        let [width, y, z] = shape.grid;
        for first in (0..width).step_by(widest as usize) {
            pushed[header::FIRST_BLOCK..][..4].copy_from_slice(&first.to_ne_bytes());
            step.commands.push(Command::Dispatch {
                pipeline,
                pushed,
                base: [0; 2],
                groups: [widest.min(width - first), y, z],
            });
        }
        Ok(step)
    }

    fn push_constants(
        &self,
        step: &mut Step,
        Block(block): &Block,
    ) -> Result<[u8; header::PUSHED]> {
        let mut pushed = [0; header::PUSHED];
        if block.len() <= header::PUSHED {
            pushed[..block.len()].copy_from_slice(block);
        } else {
            let (_, address) = self.stash(step, block)?;
            pushed[..header::SPILLED].copy_from_slice(&block[..header::SPILLED]);
            pushed[header::SPILLED..].copy_from_slice(&address.to_ne_bytes());
        }
        Ok(pushed)
    }
}
