//! A tile in registers.

use super::element::{Element, Factor, bytes_of, format};
use super::layout::{self, Layout};
use super::product::{self, Left, Right};
use super::registers::{Registers, Room};
use super::spread::Spread;
use super::{Rows, Shared, enter};
use crate::intrinsics::{self, cast, generate, pick, repeat};

/// `R` rows of `C` values, which are spread over the registers of a whole block. Both sizes are multiples of 16.
///
/// Each thread runs a closure on its own elements, in no set order. In a block with more threads than the tile has
/// use for, it runs several times for one element.
pub struct Tile<T, const R: usize, const C: usize>(pub(super) Registers<T, R, C>);

impl<T, const R: usize, const C: usize> Clone for Tile<T, R, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const R: usize, const C: usize> Copy for Tile<T, R, C> {}

impl<T: Copy, const R: usize, const C: usize> Tile<T, R, C> {
    /// A tile with `value` everywhere. If that differs between threads, each element gets one of theirs.
    #[track_caller]
    pub fn splat(value: T) -> Self {
        enter("Tile::splat");
        Self(generate(|_| value))
    }

    /// A tile with `element([row, column])` at each place.
    #[track_caller]
    pub fn from_fn(mut element: impl FnMut([usize; 2]) -> T) -> Self {
        Tile::<(), R, C>::splat(()).map_indexed(|at, ()| element(at))
    }

    /// Applies `f` to each element.
    #[track_caller]
    pub fn map<U: Copy>(self, mut f: impl FnMut(T) -> U) -> Tile<U, R, C> {
        enter("Tile::map");
        Tile(generate(|index| f(pick(self.0, index))))
    }

    /// Applies `f` to each element's `[row, column]` in the tile, and its value.
    ///
    /// At an array's edge that includes the elements past it, so look things up with `get`.
    #[track_caller]
    pub fn map_indexed<U: Copy>(self, mut f: impl FnMut([usize; 2], T) -> U) -> Tile<U, R, C> {
        enter("Tile::map_indexed");
        let spread = Spread::of::<R, C>();
        let (row, column) = spread.first();
        let (row, column) = (row as usize, column as usize);
        Tile(generate(|index| {
            let (down, right) = spread.place(index);
            f([row + down as usize, column + right as usize], pick(self.0, index))
        }))
    }

    /// Calls `f` just once for each element, with its `[row, column]` in the tile.
    #[track_caller]
    pub fn for_each(self, mut f: impl FnMut([usize; 2], T)) {
        let is_original = Spread::of::<R, C>().is_original();
        self.map_indexed(|at, value| {
            if is_original {
                f(at, value)
            }
        });
    }

    /// Applies `f` to the two elements at each place.
    #[track_caller]
    pub fn zip<U: Copy, V: Copy>(
        self,
        other: Tile<U, R, C>,
        mut f: impl FnMut(T, U) -> V,
    ) -> Tile<V, R, C> {
        enter("Tile::zip");
        Tile(generate(|index| f(pick(self.0, index), pick(other.0, index))))
    }

    /// Applies `f` to each element and the value for its row.
    #[track_caller]
    pub fn zip_rows<U: Copy, V: Copy>(
        self,
        rows: Rows<U, R>,
        mut f: impl FnMut(T, U) -> V,
    ) -> Tile<V, R, C> {
        enter("Tile::zip_rows");
        let spread = Spread::of::<R, C>();
        Tile(generate(|index| f(pick(self.0, index), pick(rows.0, spread.row_of(index)))))
    }

    /// Combines each row's elements. Their order and grouping are not set, but are the same on every run.
    ///
    /// The zeros that a window has past an array's edge count too, so replace them first for a maximum.
    #[track_caller]
    pub fn reduce_rows(self, combine: impl FnMut(T, T) -> T) -> Rows<T, R> {
        enter("Tile::reduce_rows");
        Rows::reduce(Spread::of::<R, C>(), |index| pick(self.0, index), combine)
    }
}

impl<T: Element, const R: usize, const C: usize> Tile<T, R, C> {
    /// Converts each element, as `as` does. A float of under 32 bits is rounded from an `f32`.
    #[track_caller]
    pub fn cast<U: Element>(self) -> Tile<U, R, C> {
        self.map(T::convert::<U>)
    }

    /// A copy in shared memory, which can be transposed or be the right side of a product.
    #[track_caller]
    pub fn share(self) -> Shared<T, R, C> {
        enter("Tile::share");
        let (spread, size) = (Spread::of::<R, C>(), bytes_of::<T>());
        let start = layout::reserve((R * C) as u32 * size);
        let (to, (row, column)) = (Layout::of::<T, R, C>(start), spread.first());
        let is_original = spread.is_original();
        repeat(spread.bands * spread.band_len() / 2, |pair| {
            let (down, right) = spread.place(2 * pair);
            let place = ((row, column * size), (down, right * size));
            to.store(place, 2, is_original, |nth| pick(self.0, 2 * pair + nth));
        });
        Shared::published(start)
    }

    /// Adds the matrix product of `a`, with `R` rows and `K` columns, and `b`, with `K` rows and `C` columns.
    ///
    /// `a` is a `Tile` or a `&Shared`, and `b` is a `&Shared`. A `Shared` may be [transposed](Shared::transposed).
    /// A tensor core adds floats in its own order and precision. `f32` factors are not given to one: their products
    /// are added by `mul_add`, in the order of `K`.
    #[track_caller]
    pub fn add_product<E: Factor<Sum = T>, const K: usize>(
        &mut self,
        a: impl Left<E, R, K>,
        b: impl Right<E, K, C>,
    ) {
        enter("Tile::add_product");
        product::add::<E, R, K, C>(self.sums(), a, b, E::FORMAT);
    }

    fn sums(&mut self) -> Room<T> {
        Room(cast::<Registers<T, R, C>, T>(intrinsics::address_of(&mut self.0)))
    }
}

impl<const R: usize, const C: usize> Tile<f32, R, C> {
    /// As [`add_product`](Self::add_product), but a tensor core may take the factors, and keep only the first 11 bits of each.
    #[track_caller]
    pub fn add_product_tf32<const K: usize>(
        &mut self,
        a: impl Left<f32, R, K>,
        b: impl Right<f32, K, C>,
    ) {
        enter("Tile::add_product_tf32");
        product::add::<f32, R, K, C>(self.sums(), a, b, format::TF32);
    }
}
