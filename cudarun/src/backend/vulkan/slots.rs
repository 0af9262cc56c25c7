//! Launches whose shared memory is in [global memory](cudarun_ptx::spirv::scratch), since the device has too little.

use std::sync::{Arc, Mutex};

use cudarun_ptx::spirv::Traits;

use super::Vulkan;
use super::buffer::Buffer;
use super::command::Step;
use super::heaps::Home;
use crate::backend::{ALLOCATION_ALIGN, Address, Shape};
use crate::error::Result;
use crate::lock;

/// What a block may have in this way. No NVIDIA GPU gives one more.
pub(super) const MOST_BYTES: u32 = 227 << 10;
/// The memory for the blocks that run at once. It keeps the largest GPUs busy.
const BUDGET: usize = 128 << 20;
const SOFTWARE_BUDGET: usize = 4 << 20;

/// All such launches use one buffer, so they take turns. A larger one replaces it, and steps keep the old one.
#[derive(Default)]
pub(super) struct Slots(Mutex<Option<Arc<Buffer>>>);

pub(super) struct Taken {
    /// How many blocks may run at once. It is a power of two.
    pub slots: u32,
    pub address: Address,
    pub stride: u32,
}

impl Vulkan {
    pub(super) fn take_slots(
        &self,
        step: &mut Step,
        traits: &Traits,
        shape: &Shape,
    ) -> Result<Taken> {
        let stride = (traits.scratch_bytes + shape.shared_bytes).max(1) as usize;
        let stride = stride.next_multiple_of(ALLOCATION_ALIGN);
        let blocks: u64 = shape.grid.iter().map(|&side| u64::from(side)).product();
        let count: u32 = match self.device.physical.description.is_gpu {
            _ if shape.mode.is_cooperative => (blocks as u32).next_power_of_two(),
            true => 1 << (BUDGET / stride).ilog2(),
            false => 1 << (SOFTWARE_BUDGET / stride).ilog2(),
        };
        let bytes = blocks.min(count.into()) as usize * stride;
        let mut known = lock(&self.slots.0);
        let buffer = match known.take().filter(|it| it.bytes >= bytes) {
            Some(buffer) => buffer,
            None => Buffer::new(&self.device, Home::Device, bytes.next_power_of_two())
                .map(Arc::new)
                .map_err(|error| error.context("no room for its blocks' shared memory"))?,
        };
        let address = buffer.address;
        step.kept.push(known.insert(buffer).clone());
        step.is_cooperative = true;
        Ok(Taken { slots: count, address, stride: stride as u32 })
    }
}

/// Cuts a grid into boxes of at most `most` blocks with consecutive numbers. Each is its first block and its sizes.
pub(super) fn boxes(grid: [u32; 3], most: u32) -> impl Iterator<Item = [[u32; 3]; 2]> {
    let mut left = most;
    let sizes = grid.map(|side| {
        let size = side.min(left).max(1);
        left /= side;
        size
    });
    let along = move |axis: usize| {
        let starts = (0..grid[axis]).step_by(sizes[axis] as usize);
        starts.map(move |first| (first, sizes[axis].min(grid[axis] - first)))
    };
    along(2).flat_map(move |z| {
        along(1).flat_map(move |y| along(0).map(move |x| [[x.0, y.0, z.0], [x.1, y.1, z.1]]))
    })
}

#[test]
fn boxes_take_the_blocks_in_order() {
    for grid in [[1, 1, 1], [8, 1, 1], [21, 2, 2], [3, 7, 2], [2, 2, 9], [1, 1, 30], [5, 1, 3]] {
        let mut next = 0;
        for [[x, y, z], sizes] in boxes(grid, 8) {
            let last = [x + sizes[0] - 1, y + sizes[1] - 1, z + sizes[2] - 1];
            let number = |[x, y, z]: [u32; 3]| (z * grid[1] + y) * grid[0] + x;
            let count: u32 = sizes.iter().product();
            assert!(count <= 8);
            assert_eq!([number([x, y, z]), number(last)], [next, next + count - 1]);
            next += count;
        }
        assert_eq!(next, grid.iter().product::<u32>());
    }
}
