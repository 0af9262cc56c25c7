//! Where a tile's elements lie in shared memory, and who may touch them when.
//!
//! The columns are cut into *panels* of up to 128 bytes, which lie one after another. In a panel, each row's chunks
//! of 16 bytes are permuted, so that the chunks of a column fall into different banks. TMA and `wgmma` call this a swizzle.

#![allow(unsafe_code)]

use super::element::bytes_of;
use super::registers::Room;
use crate::intrinsics::{self, cast, offset};

/// A place in a tile: a row and a byte in it, and then a constant distance from those. Its rows are a multiple of 8.
pub type Place = ((u32, u32), (u32, u32));

/// No place is checked: each comes from the same sizes as the tile did.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Its offset in the memory for tiles.
    pub start: u32,
    pub rows: u32,
    /// The bytes in a panel's row.
    pub span: u32,
}

/// The widest panel that divides a row of so many bytes.
pub fn span_of(bytes: u32) -> u32 {
    let lowest = bytes & bytes.wrapping_neg();
    if lowest < 128 { lowest } else { 128 }
}

impl Layout {
    pub fn of<T, const R: usize, const C: usize>(start: u32) -> Self {
        // It refuses sizes that are not multiples of 16.
        intrinsics::warp_grid::<R, C>();
        Self { start, rows: R as u32, span: span_of(C as u32 * bytes_of::<T>()) }
    }

    /// How far into the tile a place would be with no swizzle.
    pub fn distance(self, row: u32, byte: u32) -> u32 {
        (byte / self.span * self.rows + row) * self.span + byte % self.span
    }

    /// What is constant goes into the instruction, so few places need registers of their own.
    pub fn address(self, ((row, byte), (rows, bytes)): Place) -> *mut u8 {
        let plain = self.distance(row, byte + bytes % self.span);
        let swizzled = plain ^ ((row * self.span) >> 3 & (self.span - 16));
        let rest = self.distance(rows, bytes - bytes % self.span);
        offset(intrinsics::tile_memory(self.start + swizzled), rest as usize)
    }

    /// `count` neighbours, which are aligned to their whole size.
    pub fn load<T>(self, place: Place, count: u32) -> Room<T> {
        // SAFETY: see the type.
        Room(unsafe { intrinsics::load_run(cast::<u8, T>(self.address(place)), count, true) })
    }

    pub fn store<T>(self, place: Place, count: u32, guard: bool, element: impl FnMut(u32) -> T) {
        // SAFETY: see the type.
        unsafe { intrinsics::store_run(cast::<u8, T>(self.address(place)), count, guard, element) }
    }
}

/// Memory that the block may write. It waits for all who still use what was there before.
pub fn reserve(bytes: u32) -> u32 {
    let start = intrinsics::reserve_tile(bytes);
    finish_products();
    intrinsics::barrier();
    start
}

/// The same for what only ordinary instructions will read, and so needs no [`publish`].
pub fn reserve_scratch(bytes: u32) -> u32 {
    *intrinsics::kernel_flag() = true;
    reserve(bytes)
}

/// After this and a barrier, TMA may overwrite such memory. The fence is slow, so it is left out if there was none.
pub fn retire_scratch() {
    if *intrinsics::kernel_flag() {
        *intrinsics::kernel_flag() = false;
        intrinsics::proxy_fence();
    }
}

pub fn finish_products() {
    if intrinsics::has_warpgroup_products() {
        intrinsics::wait_for_products(0);
    }
}

/// Lets all of the block read what each thread has written, by any instruction.
pub fn publish() {
    if intrinsics::has_warpgroup_products() {
        intrinsics::proxy_fence();
    }
    intrinsics::barrier();
}
