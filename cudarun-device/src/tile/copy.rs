//! Copies a window into shared memory: by all of the block's threads, or by TMA.

#![allow(unsafe_code)]

use super::Window;
use super::element::{Element, bytes_of};
use super::layout::{Layout, Place};
use super::registers::Room;
use super::spread::{rank, threads};
use super::window::coordinate;
use crate::intrinsics::{self, cast, repeat};

/// A tile's runs of 16 bytes, which the block's threads take in turn.
#[derive(Clone, Copy)]
pub struct Chunks {
    rows: u32,
    in_row: u32,
}

impl Chunks {
    pub fn of<T, const R: usize, const C: usize>() -> Self {
        // It refuses sizes that are not multiples of 16.
        intrinsics::warp_grid::<R, C>();
        Self { rows: R as u32, in_row: C as u32 * bytes_of::<T>() / 16 }
    }

    pub fn count(self) -> u32 {
        self.rows * self.in_row
    }

    pub fn rounds(self) -> u32 {
        self.count().div_ceil(threads())
    }

    /// A chunk's row, and its first byte there.
    pub fn place(self, chunk: u32) -> (u32, u32) {
        (chunk / self.in_row, chunk % self.in_row * 16)
    }

    /// Calls `f` with each round in which this thread has a chunk, and that chunk's place.
    pub fn each(self, mut f: impl FnMut(u32, Place)) {
        let is_regular = threads().is_multiple_of(8 * self.in_row);
        let own = self.place(rank());
        repeat(self.rounds(), |round| {
            let before = round * threads();
            if before + threads() <= self.count() || rank() < self.count() - before {
                match is_regular {
                    true => f(round, (own, (before / self.in_row, 0))),
                    false => f(round, (self.place(before + rank()), (0, 0))),
                }
            }
        });
    }
}

/// The most rows that TMA copies at once.
const MAX_BOX_ROWS: u32 = 256;

/// A way to copy a window. Each is told whether to do anything, so that `cp.async` needs no branch.
#[derive(Clone, Copy)]
pub enum Copier {
    /// This thread's chunks, if the window consists of whole, aligned ones. With `cp.async` they have only been started.
    Chunks(bool),
    /// This thread's elements, if it does not.
    Elements(bool),
    /// One thread has TMA start all of it, and tell this mbarrier of its bytes.
    Map(*mut u64),
}

impl<T: Element, const R: usize, const C: usize> Window<'_, T, R, C> {
    pub(super) fn copy(self, to: Layout, copier: Copier) {
        let is_whole = self.area.has_whole_runs(16 / bytes_of::<T>());
        match copier {
            Copier::Chunks(is_due) => self.copy_chunks(to, is_due & is_whole),
            Copier::Elements(is_due) => {
                self.area.require_same();
                self.copy_elements(to, is_due & !is_whole);
            }
            Copier::Map(barrier) => self.copy_by_map(to, barrier),
        }
    }

    fn copy_chunks(self, to: Layout, is_due: bool) {
        let (area, size) = (self.area, bytes_of::<T>());
        Chunks::of::<T, R, C>().each(|_, place| {
            let ((row, byte), (down, _)) = place;
            let (first, distance) = ((row, byte / size), (down, 0));
            let (from, is_inside) =
                (cast::<T, u32>(area.address(first, distance)), area.has(first, distance));
            if intrinsics::has_warp_products() {
                // SAFETY: a chunk that is due is aligned, and is in the array if its first element is.
                unsafe { intrinsics::copy_async(to.address(place), from, !is_inside, is_due) };
            } else {
                // SAFETY: the same.
                let words = Room(unsafe { intrinsics::load_run(from, 4, is_due & is_inside) });
                to.store(place, 4, is_due, |word| words.get(word));
            }
        });
    }

    fn copy_elements(self, to: Layout, is_due: bool) {
        let (area, chunks, size) = (self.area, Chunks::of::<T, R, C>(), bytes_of::<T>());
        if is_due {
            intrinsics::cold();
            let mut chunk = rank();
            intrinsics::keep_loop();
            while chunk < chunks.count() {
                let (row, byte) = chunks.place(chunk);
                let element = |nth| area.read((row, byte / size), (0, nth), 1).get(0);
                to.store(((row, byte), (0, 0)), 16 / size, true, element);
                chunk += threads();
            }
        }
    }

    fn copy_by_map(self, to: Layout, barrier: *mut u64) {
        let (origin, size) = (self.origin, bytes_of::<T>());
        let rows = match R as u32 {
            all if all <= MAX_BOX_ROWS => all,
            all if all.is_multiple_of(MAX_BOX_ROWS) => MAX_BOX_ROWS,
            all => all & all.wrapping_neg(),
        };
        let map = intrinsics::tensor_map(origin.array, origin.column, rows, to.span);
        let (column, (row, second, third, fourth)) = (coordinate(origin.column), origin.outer);
        repeat(C as u32 * size / to.span, |panel| {
            repeat(R as u32 / rows, |part| {
                let (down, byte) = (part * rows, panel * to.span);
                let at = (column + byte / size, row + down, second, third, fourth);
                intrinsics::copy_tensor(to.address(((0, 0), (down, byte))), barrier, map, at);
            });
        });
    }
}
