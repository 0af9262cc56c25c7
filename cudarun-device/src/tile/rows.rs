//! A value for each row of a tile.

use super::registers::{Registers, Room};
use super::spread::{Spread, lane, warp};
use super::{enter, layout};
use crate::device::warp::{shuffle, shuffle_xor};
use crate::intrinsics::{self, cast, generate, pick, repeat};

/// One value for each row of a tile with `R` rows, such as their maxima.
///
/// Each thread that has elements of a row keeps its value, so a closure runs several times for one row.
pub struct Rows<T, const R: usize>(pub(super) Registers<T, R, 0>);

impl<T, const R: usize> Clone for Rows<T, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const R: usize> Copy for Rows<T, R> {}

/// How many running totals a thread keeps for a row, so that one need not wait for the last.
const CHAINS: u32 = 4;

impl<T: Copy, const R: usize> Rows<T, R> {
    /// `value` for each row.
    #[track_caller]
    pub fn splat(value: T) -> Self {
        enter("Rows::splat");
        Self(generate(|_| value))
    }

    /// `value(row)` for each row.
    #[track_caller]
    pub fn from_fn(mut value: impl FnMut(usize) -> T) -> Self {
        Rows::<(), R>::splat(()).map_indexed(|row, ()| value(row))
    }

    /// Applies `f` to each value.
    #[track_caller]
    pub fn map<U: Copy>(self, mut f: impl FnMut(T) -> U) -> Rows<U, R> {
        enter("Rows::map");
        Rows(generate(|row| f(pick(self.0, row))))
    }

    /// Applies `f` to each row's number in the tile, and its value.
    #[track_caller]
    pub fn map_indexed<U: Copy>(self, mut f: impl FnMut(usize, T) -> U) -> Rows<U, R> {
        enter("Rows::map_indexed");
        let spread = Spread::of::<R, 16>();
        let first = spread.first().0 as usize;
        Rows(generate(|row| f(first + spread.row_offset(row) as usize, pick(self.0, row))))
    }

    /// Calls `f` just once for each row, with its number in the tile. This is how the values get into a slice.
    #[track_caller]
    pub fn for_each(self, mut f: impl FnMut(usize, T)) {
        let is_first = Spread::of::<R, 16>().is_original() & lane().is_multiple_of(4);
        self.map_indexed(|row, value| {
            if is_first {
                f(row, value)
            }
        });
    }

    /// Applies `f` to the two values for each row.
    #[track_caller]
    pub fn zip<U: Copy, V: Copy>(
        self,
        other: Rows<U, R>,
        mut f: impl FnMut(T, U) -> V,
    ) -> Rows<V, R> {
        enter("Rows::zip");
        Rows(generate(|row| f(pick(self.0, row), pick(other.0, row))))
    }

    pub(super) fn reduce(
        spread: Spread,
        element: impl Fn(u32) -> T,
        mut combine: impl FnMut(T, T) -> T,
    ) -> Self {
        let in_warp = generate::<T, R, 0>(|row| {
            let chains = Room::from_fn(CHAINS, |nth| element(spread.in_row(row, nth)));
            repeat(spread.width / 4 - CHAINS, |nth| {
                let next = element(spread.in_row(row, nth + CHAINS));
                chains.set(nth % CHAINS, combine(chains.get(nth % CHAINS), next));
            });
            let first = combine(chains.get(0), chains.get(1));
            let second = combine(chains.get(2), chains.get(3));
            let own = combine(first, second);
            let pair = combine(own, shuffle_xor(own, 1));
            let all = combine(pair, shuffle_xor(pair, 2));
            // Neighbours combine in opposite orders, and would break a tie between an index and another differently.
            if intrinsics::published_size::<T>() > 4 { shuffle(all, lane() & 28) } else { all }
        });
        if spread.across == 1 {
            return Self(in_warp);
        }
        // `publish` has room for 32 values, so each band of each warp is given that.
        let bytes = 32 * intrinsics::published_size::<T>();
        let start = layout::reserve_scratch(spread.bands * spread.down * spread.across * bytes);
        let memory = |row: u32, warp: u32| {
            let at = start + (warp * spread.bands + row / 2) * bytes;
            (cast::<u8, T>(intrinsics::tile_memory(at)), (lane() / 4 + row % 2 * 8) as usize)
        };
        if spread.is_original() & lane().is_multiple_of(4) {
            repeat(2 * spread.bands, |row| {
                let (totals, index) = memory(row, warp());
                intrinsics::publish(totals, index, pick(in_warp, row));
            });
        }
        intrinsics::barrier();
        let whole = generate(|row| {
            let part = |nth: u32| {
                let (totals, index) = memory(row, nth * spread.down + warp() % spread.down);
                intrinsics::fetch(totals, index)
            };
            let mut total = part(0);
            repeat(spread.across - 1, |nth| total = combine(total, part(nth + 1)));
            total
        });
        intrinsics::use_tile(start, false);
        Self(whole)
    }
}
