//! A part of an array in global memory, of a tile's size.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::copy::Copier;
use super::element::{Element, bytes_of};
use super::layout::{self, Layout};
use super::registers::Room;
use super::spread::Spread;
use super::{Shared, Tile, enter};
use crate::device::Shaped;
use crate::intrinsics::{self, generate, offset, repeat};

/// `R` rows and `C` columns of an array, from [`Shaped::window`]. It says where to read, and holds no elements.
pub struct Window<'a, T, const R: usize, const C: usize> {
    pub(super) area: Area<T>,
    pub(super) origin: Origin<T>,
    borrow: PhantomData<&'a T>,
}

/// The elements of a tile that lie in an array. All within `rows` and `columns` are that array's.
pub struct Area<T> {
    pub corner: *mut T,
    pub stride: usize,
    pub rows: u32,
    pub columns: u32,
    /// Whether it is in global memory, with each row at a multiple of 16 bytes.
    pub is_aligned: bool,
}

/// The same, as TMA is told it.
pub struct Origin<T> {
    pub array: (*mut T, u32, usize, usize, usize),
    pub column: usize,
    /// The coordinates, from the last axis but one outwards.
    pub outer: (u32, u32, u32, u32),
}

macro_rules! copy {
    ($([$($param:tt)*] $ty:ty;)*) => {$(
        impl<$($param)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($param)*> Copy for $ty {}
    )*};
}

copy! {
    [T] Area<T>;
    [T] Origin<T>;
    [T, const R: usize, const C: usize] Window<'_, T, R, C>;
}

/// No array that TMA reads has a longer axis.
const MAX_EXTENT: usize = 1 << 30;

pub fn coordinate(index: usize) -> u32 {
    index.min(MAX_EXTENT) as u32
}

impl<T: Element, const D: usize> Shaped<'_, T, D> {
    /// `R` by `C` elements of the last two axes, from `corner` on. Those past an edge read as zero, on any axis.
    ///
    /// All of the block's threads must give the same corner. Copies are fastest where each row of the window starts
    /// at a multiple of 16 bytes.
    #[track_caller]
    pub fn window<'a, const R: usize, const C: usize>(
        self,
        corner: [usize; D],
    ) -> Window<'a, T, R, C>
    where
        Self: 'a,
    {
        enter("Shaped::window");
        let area = Area::of::<R, C, D>(self.start, self.shape, self.strides, corner);
        let axis = |back: usize| if back < D { coordinate(corner[D - 1 - back]) } else { 0 };
        let (height, width) = (self.shape[D - 2], self.shape[D - 1]);
        let origin = Origin {
            array: (self.start, D as u32, height, width, self.strides[D - 2]),
            column: corner[D - 1],
            outer: (axis(1), axis(2), axis(3), axis(4)),
        };
        Window { area, origin, borrow: PhantomData }
    }
}

impl<T: Element> Area<T> {
    pub fn of<const R: usize, const C: usize, const D: usize>(
        start: *mut T,
        shape: [usize; D],
        strides: [usize; D],
        corner: [usize; D],
    ) -> Self {
        intrinsics::refuse_unless(
            D >= 2,
            "a tile lies in the last two axes of an array, and this one has fewer\nhelp: give it the shape `[1, len]`, or look its elements up in `map_indexed`",
        );
        let (mut is_inside, mut steps) = (true, corner[D - 1] as u32);
        repeat(D as u32, |axis| {
            let axis = axis as usize;
            intrinsics::require_same(corner[axis]);
            if axis + 1 < D {
                steps |= strides[axis] as u32;
            }
            if axis + 2 < D {
                is_inside &= corner[axis] < shape[axis];
            }
        });
        let left =
            |axis: usize, most: usize| shape[axis].saturating_sub(corner[axis]).min(most) as u32;
        let low_bits = intrinsics::global_address_bits(start) | steps.wrapping_mul(bytes_of::<T>());
        Self {
            corner: offset(start, intrinsics::position(corner, strides)),
            stride: strides[D - 2],
            rows: if is_inside { left(D - 2, R) } else { 0 },
            columns: left(D - 1, C),
            is_aligned: low_bits.is_multiple_of(16),
        }
    }

    /// Each thread takes its part of one area, so all must have the same.
    pub fn require_same(self) {
        intrinsics::require_same(self.corner);
        intrinsics::require_same(self.stride);
        intrinsics::require_same(self.rows);
        intrinsics::require_same(self.columns);
    }

    /// The address of an element, plus a constant distance.
    pub fn address(self, (row, column): (u32, u32), (down, right): (u32, u32)) -> *mut T {
        let first = offset(self.corner, row as usize * self.stride + column as usize);
        offset(offset(first, down as usize * self.stride), right as usize)
    }

    /// Whether an element, plus a constant distance, is in the array.
    pub fn has(self, (row, column): (u32, u32), (down, right): (u32, u32)) -> bool {
        let (rows, columns) = (self.rows as i32 - row as i32, self.columns as i32 - column as i32);
        ((down as i32) < rows) & ((right as i32) < columns)
    }

    /// Whether each aligned run of so many elements is all in the array or all past its edge.
    pub fn has_whole_runs(self, len: u32) -> bool {
        self.is_aligned & self.columns.is_multiple_of(len)
    }

    /// `len` neighbours, or zeros. More than one takes [`Self::has_whole_runs`].
    pub fn read(self, first: (u32, u32), distance: (u32, u32), len: u32) -> Room<T> {
        let (from, is_inside) = (self.address(first, distance), self.has(first, distance));
        // SAFETY: the run is in the array if its first element is, and is aligned.
        Room(unsafe { intrinsics::load_run(from, len, is_inside) })
    }

    pub fn load<const R: usize, const C: usize>(self) -> Tile<T, R, C> {
        self.require_same();
        let spread = Spread::of::<R, C>();
        let (first, count) = (spread.first(), spread.bands * spread.band_len());
        let values = Room::<T>::new(count);
        let read = |len: u32| {
            repeat(count / len, |run| {
                let read = self.read(first, spread.place(run * len), len);
                repeat(len, |nth| values.set(run * len + nth, read.get(nth)));
            });
        };
        if self.has_whole_runs(2) {
            read(2);
        } else {
            intrinsics::cold();
            read(1);
        }
        Tile(generate(|index| values.get(index)))
    }
}

impl<T: Element, const R: usize, const C: usize> Window<'_, T, R, C> {
    /// Reads it into registers.
    #[track_caller]
    pub fn load(self) -> Tile<T, R, C> {
        enter("Window::load");
        self.area.load::<R, C>()
    }

    /// Copies it into shared memory, and waits for that. In a loop, [`pipeline`](super::pipeline) is faster.
    #[track_caller]
    pub fn share(self) -> Shared<T, R, C> {
        enter("Window::share");
        let start = layout::reserve((R * C) as u32 * bytes_of::<T>());
        self.copy(Layout::of::<T, R, C>(start), Copier::Chunks(true));
        self.copy(Layout::of::<T, R, C>(start), Copier::Elements(true));
        if intrinsics::has_warp_products() {
            intrinsics::commit_copies();
            intrinsics::wait_for_copies(0);
        }
        Shared::published(start)
    }
}
