//! How much shared memory a block's tiles get, and so how far its pipeline's loads run ahead.

use cudarun_ptx::tiles::Memory;

use crate::backend::{Attribute, FunctionId};
use crate::error::Result;
use crate::ordering::Device;

/// With fewer, a pipeline waits for its loads, and that costs more than another block wins.
const ENOUGH_STAGES: u32 = 3;
/// No GPU hands out shared memory in larger units.
const UNIT: u32 = 256;

/// How one kernel's blocks can share a multiprocessor.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    /// As many as its registers and threads allow.
    most_blocks: u32,
    multiprocessors: u32,
    multiprocessor_bytes: u32,
    /// What each block takes besides its tiles: its static memory, and the driver's.
    overhead: u32,
    /// The most that a block's tiles may have.
    limit: u32,
}

impl Shares {
    /// `fixed` is the static memory, up to where the tiles start.
    pub fn query(device: &Device, function: FunctionId, threads: u32, fixed: u32) -> Result<Self> {
        device.call(|backend| {
            let get = |attribute| backend.attribute(attribute).map(|value| value as u32);
            Ok(Self {
                most_blocks: backend.resident_blocks(function, threads, 0)?,
                multiprocessors: get(Attribute::MULTIPROCESSOR_COUNT)?,
                multiprocessor_bytes: get(Attribute::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
                overhead: fixed + get(Attribute::RESERVED_SHARED_MEMORY_PER_BLOCK)?,
                limit: device.limits.max_shared_bytes.saturating_sub(fixed),
            })
        })
    }

    /// How many blocks whose tiles take `bytes` the whole device holds at once.
    pub fn resident_blocks(self, bytes: u32) -> u32 {
        let each = (2..=self.most_blocks).rev().find(|&blocks| self.room(blocks) >= bytes);
        each.unwrap_or(1) * self.multiprocessors
    }

    /// What the tiles of each of so many blocks can have.
    fn room(self, blocks: u32) -> u32 {
        let share = self.multiprocessor_bytes / blocks / UNIT * UNIT;
        share.saturating_sub(self.overhead).min(self.limit)
    }
}

/// The policy: as many blocks as leave each enough stages, or else one, and then as many stages as fit.
pub(super) fn usual_bytes(memory: Memory, shares: Shares) -> u32 {
    let enough = with_stages(memory, ENOUGH_STAGES);
    let mut rooms = (2..=shares.most_blocks).rev().map(|blocks| shares.room(blocks));
    filling(memory, rooms.find(|&room| room >= enough).unwrap_or(shares.limit))
}

/// A shader's loads run one step ahead at most, and that only if the second stage is on the chip too.
#[cfg(feature = "vulkan")]
pub(super) fn on_vulkan(
    device: &Device,
    function: FunctionId,
    memory: Memory,
    room: u32,
) -> Result<u32> {
    device.call(|backend| {
        let on_chip = backend.shaders().map_or(0, |it| it.shared_room(function));
        Ok(filling(memory, room.min(on_chip).min(with_stages(memory, 2))))
    })
}

/// The bytes of as many whole stages as fit in `room`, which is at least `memory.least`.
pub(super) fn filling(memory: Memory, room: u32) -> u32 {
    with_stages(memory, room.saturating_sub(memory.base).checked_div(memory.stage).unwrap_or(0))
}

fn with_stages(memory: Memory, stages: u32) -> u32 {
    (memory.base + stages.min(memory.most_stages) * memory.stage).max(memory.least)
}

#[test]
fn blocks_come_before_stages_until_too_few_are_left() {
    const KIB: u32 = 1024;
    let h100 = |most_blocks| Shares {
        most_blocks,
        multiprocessors: 132,
        multiprocessor_bytes: 228 * KIB,
        overhead: KIB,
        limit: 227 * KIB,
    };
    let stages = |stage: u32, most_stages, most_blocks| {
        let memory =
            Memory { least: KIB + stage, base: KIB, stage, most_stages, is_persistent: false };
        (usual_bytes(memory, h100(most_blocks)) - KIB) / stage
    };
    assert_eq!(stages(48 * KIB, 8, 1), 4);
    assert_eq!(stages(48 * KIB, 8, 2), 4, "two blocks would have two each");
    assert_eq!(stages(32 * KIB, 8, 1), 7);
    assert_eq!(stages(32 * KIB, 8, 4), 3, "two blocks");
    assert_eq!(stages(16 * KIB, 8, 3), 4);
    assert_eq!(stages(16 * KIB, 8, 1), 8);
    assert_eq!(stages(48 * KIB, 2, 2), 2, "it can use no more");
    assert_eq!(stages(200 * KIB, 8, 2), 1);
    assert_eq!([200, 100, 10].map(|size| h100(4).resident_blocks(size * KIB)), [132, 264, 528]);
    let without_pipeline = Memory { least: 5000, ..Memory::default() };
    assert_eq!(usual_bytes(without_pipeline, h100(8)), 5000);
}
