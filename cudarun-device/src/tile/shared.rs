//! A tile in shared memory.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Index;

use super::copy::Chunks;
use super::element::{Element, bytes_of};
use super::layout::{self, Layout};
use super::registers::Room;
use super::spread::{Spread, rank, threads};
use super::{Tile, enter};
use crate::intrinsics::{self, cast, generate, repeat};

/// `R` rows of `C` numbers in shared memory, laid out as the tensor cores want them. It cannot be changed.
///
/// Its memory is reused after its last use. One that is made in a loop cannot be kept for the next round.
pub struct Shared<T, const R: usize, const C: usize> {
    start: u32,
    /// The reservation that it lies in.
    pub(super) reserved: u32,
    element: PhantomData<T>,
}

/// A [`Shared`] of `C` rows and `R` columns, seen as `R` rows and `C` columns. Nothing is copied.
pub struct Transposed<'a, T, const R: usize, const C: usize>(pub(super) &'a Shared<T, C, R>);

impl<T, const R: usize, const C: usize> Clone for Transposed<'_, T, R, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const R: usize, const C: usize> Copy for Transposed<'_, T, R, C> {}

/// The most chunks that a thread keeps in registers while an earlier product ends.
const MAX_EARLY_CHUNKS: u32 = 8;

impl<T: Element, const R: usize, const C: usize> Shared<T, R, C> {
    pub(super) fn at(start: u32, reserved: u32) -> Self {
        Self { start, reserved, element: PhantomData }
    }

    /// What the block has just written into a reservation of its own.
    pub(super) fn published(start: u32) -> Self {
        layout::publish();
        intrinsics::use_tile(start, false);
        Self::at(start, start)
    }

    /// For a call in which all of the block reads the same tile.
    pub(super) fn common_layout(&self) -> Layout {
        intrinsics::require_same(self.start);
        Layout::of::<T, R, C>(self.start)
    }

    /// A tile with `element([row, column])` at each place. This is how quantised weights get in.
    ///
    /// `element` runs once for each place, in one of the block's threads. A thread takes 16 bytes of neighbours in a
    /// row at a time, so what those have in common is loaded once.
    #[track_caller]
    pub fn from_fn(mut element: impl FnMut([usize; 2]) -> T) -> Self {
        enter("Shared::from_fn");
        let (size, chunks) = (bytes_of::<T>(), Chunks::of::<T, R, C>());
        let (len, bytes) = (16 / size, (R * C) as u32 * size);
        let mut compute = |row: usize, byte: u32| {
            let column = (byte / 16) as usize * len as usize;
            let values = Room::from_fn(len, |nth| element([row, column + nth as usize]));
            Room::from_fn(4, |word| intrinsics::word_of(values.0, word))
        };
        if chunks.rounds() > MAX_EARLY_CHUNKS {
            let (start, mut chunk) = (layout::reserve(bytes), rank());
            intrinsics::keep_loop();
            while chunk < chunks.count() {
                let (row, byte) = chunks.place(chunk);
                let words = compute(row as usize, byte);
                let to = Layout::of::<T, R, C>(start);
                to.store(((row, byte), (0, 0)), 4, true, |word| words.get(word));
                chunk += threads();
            }
            return Self::published(start);
        }
        let all = Room::from_fn(4 * chunks.rounds(), |_| 0u32);
        chunks.each(|round, ((row, byte), (down, _))| {
            let words = compute(row as usize + down as usize, byte);
            repeat(4, |word| all.set(4 * round + word, words.get(word)));
        });
        let start = layout::reserve(bytes);
        chunks.each(|round, place| {
            Layout::of::<T, R, C>(start).store(place, 4, true, |word| all.get(4 * round + word));
        });
        Self::published(start)
    }

    /// The same tile with its rows as columns, for either side of a product.
    pub fn transposed(&self) -> Transposed<'_, T, C, R> {
        Transposed(self)
    }

    /// A copy in registers.
    #[track_caller]
    pub fn load(&self) -> Tile<T, R, C> {
        enter("Shared::load");
        let (from, spread, size) = (self.common_layout(), Spread::of::<R, C>(), bytes_of::<T>());
        let (row, column) = spread.first();
        let values = Room::<T>::new(spread.bands * spread.band_len());
        repeat(spread.bands * spread.band_len() / 2, |pair| {
            let (down, right) = spread.place(2 * pair);
            let both = from.load::<T>(((row, column * size), (down, right * size)), 2);
            repeat(2, |nth| values.set(2 * pair + nth, both.get(nth)));
        });
        intrinsics::use_tile(self.reserved, false);
        Tile(generate(|index| values.get(index)))
    }
}

impl<T: Element, const R: usize, const C: usize> Transposed<'_, T, R, C> {
    /// A copy in registers.
    #[track_caller]
    pub fn load(self) -> Tile<T, R, C> {
        enter("Transposed::load");
        let (from, spread, size) = (self.0.common_layout(), Spread::of::<R, C>(), bytes_of::<T>());
        let (row, column) = spread.first();
        let values = generate(|index| {
            let (down, right) = spread.place(index);
            let place = ((column + right % 2, row * size), (right - right % 2, down * size));
            from.load::<T>(place, 1).get(0)
        });
        intrinsics::use_tile(self.0.reserved, false);
        Tile(values)
    }
}

/// Any thread may read any element, by itself.
impl<T: Element, const R: usize, const C: usize> Index<[usize; 2]> for Shared<T, R, C> {
    type Output = T;

    #[track_caller]
    fn index(&self, [row, column]: [usize; 2]) -> &T {
        intrinsics::check_axes([row, column], [R, C]);
        intrinsics::use_tile(self.reserved, true);
        let place = ((row as u32, column as u32 * bytes_of::<T>()), (0, 0));
        let at = Layout::of::<T, R, C>(self.start).address(place);
        // SAFETY: the place is in the tile, which is not written again, and whose memory is no longer reused.
        unsafe { intrinsics::reference(cast::<u8, T>(at)) }
    }
}
