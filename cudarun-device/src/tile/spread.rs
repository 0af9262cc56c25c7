//! Which thread holds which element of a tile.
//!
//! It is the order of a tensor core's sums. A warp has *bands* of 16 rows, and in each the same run of columns. That
//! is cut into *groups* of 8, and in each of those a lane has two neighbours in one row and two more 8 rows down.

use crate::intrinsics::{self, block_size, thread_idx};

pub fn threads() -> u32 {
    block_size(0) * block_size(1) * block_size(2)
}

/// This thread's number in its block.
pub fn rank() -> u32 {
    let y = if block_size(1) > 1 { thread_idx(1) } else { 0 };
    let z = if block_size(2) > 1 { thread_idx(2) } else { 0 };
    (z * block_size(1) + y) * block_size(0) + thread_idx(0)
}

pub fn lane() -> u32 {
    rank() % 32
}

pub fn warp() -> u32 {
    rank() / 32
}

/// All of its fields are constants.
#[derive(Clone, Copy)]
pub struct Spread {
    /// Among how many warps the rows are divided, and the columns. Any further warps hold copies.
    pub down: u32,
    pub across: u32,
    pub bands: u32,
    /// How many columns a warp has.
    pub width: u32,
}

impl Spread {
    pub fn of<const R: usize, const C: usize>() -> Self {
        let (down, across) = intrinsics::warp_grid::<R, C>();
        Self { down, across, bands: R as u32 / 16 / down, width: C as u32 / across }
    }

    /// How many elements a thread has in one band.
    pub fn band_len(self) -> u32 {
        self.width / 2
    }

    /// A warp's first row and column.
    pub fn corner(self, warp: u32) -> (u32, u32) {
        (warp % self.down * 16, warp / self.down % self.across * self.width)
    }

    /// How far a band is below the first.
    pub fn band_offset(self, band: u32) -> u32 {
        band * self.down * 16
    }

    /// The row and the column of this thread's first element.
    pub fn first(self) -> (u32, u32) {
        let (row, column) = self.corner(warp());
        (row + lane() / 4, column + lane() % 4 * 2)
    }

    /// How far an element is from the first.
    pub fn place(self, index: u32) -> (u32, u32) {
        let (band, inside) = (index / self.band_len(), index % self.band_len());
        (self.band_offset(band) + inside / 2 % 2 * 8, inside / 4 * 8 + inside % 2)
    }

    /// Which of the thread's rows an element is in.
    pub fn row_of(self, index: u32) -> u32 {
        index / self.band_len() * 2 + index / 2 % 2
    }

    /// How far one of those rows is from the first.
    pub fn row_offset(self, row: u32) -> u32 {
        self.band_offset(row / 2) + row % 2 * 8
    }

    /// The index of the `nth` element in one of those rows.
    pub fn in_row(self, row: u32, nth: u32) -> u32 {
        row / 2 * self.band_len() + nth / 2 * 4 + row % 2 * 2 + nth % 2
    }

    /// Whether this warp's elements are not copies of an earlier warp's.
    pub fn is_original(self) -> bool {
        self.down * self.across * 32 == threads() || warp() < self.down * self.across
    }
}
