//! The GPUs that the emulator can pose as.

use crate::limits::RESERVED_SHARED_BYTES;

/// What differs between GPUs.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    /// Its compute capability.
    pub capability: (u32, u32),
    /// How many multiprocessors it has.
    pub multiprocessors: u32,
    /// The blocks that one multiprocessor holds at once.
    pub resident_blocks: u32,
    /// The threads that one multiprocessor holds at once.
    pub resident_threads: u32,
    /// A block's static and dynamic shared memory together.
    pub shared_bytes: u32,
    /// The shared memory that CUDA keeps for itself in each block.
    pub reserved_bytes: u32,
    /// Whether it runs PTX for every target, and not only what such a GPU would.
    pub runs_any_target: bool,
}

impl Model {
    /// One GPU of each compute capability, from the oldest on.
    pub const ALL: [Self; 8] = [
        Self::new((7, 0), 80, [32, 2048], 96),   // V100
        Self::new((7, 5), 40, [16, 1024], 64),   // T4
        Self::new((8, 0), 108, [32, 2048], 163), // A100
        Self::new((8, 6), 82, [16, 1536], 99),   // RTX 3090
        Self::new((8, 9), 128, [24, 1536], 99),  // RTX 4090
        Self::H100,
        Self::new((10, 0), 148, [32, 2048], 227), // B200
        Self::new((12, 0), 170, [24, 1536], 99),  // RTX 5090
    ];

    /// What the emulator is unless it is told otherwise.
    pub const DEFAULT: Self = Self { runs_any_target: true, ..Self::H100 };

    const H100: Self = Self::new((9, 0), 132, [32, 2048], 227);

    const fn new(
        capability: (u32, u32),
        multiprocessors: u32,
        [resident_blocks, resident_threads]: [u32; 2],
        shared_kib: u32,
    ) -> Self {
        Self {
            capability,
            multiprocessors,
            resident_blocks,
            resident_threads,
            shared_bytes: shared_kib << 10,
            reserved_bytes: if capability.0 >= 8 { RESERVED_SHARED_BYTES as u32 } else { 0 },
            runs_any_target: false,
        }
    }

    /// Whether it can group blocks into clusters.
    pub fn has_clusters(&self) -> bool {
        self.capability >= (9, 0)
    }

    /// How many blocks fit in a multiprocessor, if each has these threads and this shared memory.
    pub fn blocks_that_fit(&self, threads: u32, shared_bytes: u32) -> u32 {
        let each = shared_bytes.saturating_add(self.reserved_bytes).max(1);
        let by_threads = self.resident_threads / threads.next_multiple_of(32);
        ((self.shared_bytes + self.reserved_bytes) / each).min(by_threads).min(self.resident_blocks)
    }
}
