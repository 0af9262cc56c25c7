//! Matrix products: their two sides, and the choice of instructions.
//!
//! A side's *depth* is the axis that the product sums over, and its *lines* are the other axis: the rows of the
//! left side, or the columns of the right.

mod plain;
mod turning;
mod warp;
mod warpgroup;

use super::element::{Factor, bytes_of, format};
use super::layout::Layout;
use super::registers::Room;
use super::spread::Spread;
use super::{Shared, Tile, Transposed};
use crate::intrinsics::{self, pick};

/// A side in shared memory.
#[derive(Clone, Copy)]
pub struct Stored {
    layout: Layout,
    reserved: u32,
    is_transposed: bool,
}

/// Where a side is. Only this crate can name it.
pub enum Source<E> {
    Shared(Stored),
    /// Each warp has all of its rows' elements.
    Registers(Room<E>),
}

/// Only this crate can name it.
pub trait Side<E, const R: usize, const C: usize> {
    /// It is in registers only if it already is, and `format` can use that.
    #[doc(hidden)]
    fn source(&self, format: u32) -> Source<E>;
}

/// The left side of a product, with `R` rows and `K` columns: a [`Tile`], a [`Shared`] or a [`Transposed`], or a
/// reference to one.
#[cfg_attr(
    not(kernel),
    diagnostic::on_unimplemented(
        message = "`{Self}` is not a left side of this product",
        note = "it takes a `Tile`, a `&Shared` or a transposed one, with as many rows as the sum, and as many columns as the right side has rows",
        note = "both sides have one type of element, so `cast` one; a window needs `share()` or `load()`"
    )
)]
pub trait Left<E, const R: usize, const K: usize>: Side<E, R, K> {}

/// The right side of a product, with `K` rows and `C` columns: a [`Shared`] or a [`Transposed`], or a reference to one.
#[cfg_attr(
    not(kernel),
    diagnostic::on_unimplemented(
        message = "`{Self}` is not a right side of this product",
        note = "it takes a `&Shared` with as many columns as the sum, and as many rows as the left side has columns",
        note = "`transposed()` swaps its rows and columns, and a `Tile` or a window needs `share()`"
    )
)]
pub trait Right<E, const K: usize, const C: usize>: Side<E, K, C> {}

impl<E: Factor, const R: usize, const C: usize> Side<E, R, C> for Shared<E, R, C> {
    fn source(&self, _: u32) -> Source<E> {
        Source::Shared(stored(self, false))
    }
}

impl<E: Factor, const R: usize, const C: usize> Side<E, R, C> for Transposed<'_, E, R, C> {
    fn source(&self, _: u32) -> Source<E> {
        Source::Shared(stored(self.0, true))
    }
}

impl<E: Factor, const R: usize, const C: usize> Side<E, R, C> for Tile<E, R, C> {
    fn source(&self, format: u32) -> Source<E> {
        intrinsics::keep_rows_whole();
        let (tile, spread) = (*self, Spread::of::<R, C>());
        // Only for 16 bits does a tensor core want its left side where it leaves its sums.
        if spread.across == 1 && (bytes_of::<E>() == 2 || is_plain(format)) {
            Source::Registers(Room::from_fn(spread.bands * spread.band_len(), |index| {
                pick(tile.0, index)
            }))
        } else {
            Source::Shared(stored(&tile.share(), false))
        }
    }
}

impl<E, const R: usize, const C: usize, S: Side<E, R, C>> Side<E, R, C> for &S {
    fn source(&self, format: u32) -> Source<E> {
        S::source(*self, format)
    }
}

impl<E: Factor, const R: usize, const K: usize> Left<E, R, K> for Tile<E, R, K> {}
impl<E: Factor, const R: usize, const K: usize> Left<E, R, K> for Shared<E, R, K> {}
impl<E: Factor, const R: usize, const K: usize> Left<E, R, K> for Transposed<'_, E, R, K> {}
impl<E, const R: usize, const K: usize, S: Left<E, R, K>> Left<E, R, K> for &S {}
impl<E: Factor, const K: usize, const C: usize> Right<E, K, C> for Shared<E, K, C> {}
impl<E: Factor, const K: usize, const C: usize> Right<E, K, C> for Transposed<'_, E, K, C> {}
impl<E, const K: usize, const C: usize, S: Right<E, K, C>> Right<E, K, C> for &S {}

fn stored<E: Factor, const R: usize, const C: usize>(
    tile: &Shared<E, R, C>,
    is_transposed: bool,
) -> Stored {
    Stored { layout: tile.common_layout(), reserved: tile.reserved, is_transposed }
}

fn is_plain(format: u32) -> bool {
    format == format::F32 || !intrinsics::has_warp_products()
}

/// A side in shared memory, by its lines and its depth.
#[derive(Clone, Copy)]
struct Operand {
    layout: Layout,
    /// Whether neighbours in memory are neighbours in depth. Else they are in neighbouring lines.
    is_along_depth: bool,
    /// An element's bytes.
    size: u32,
}

impl Operand {
    /// The place of an element, plus constant distances that are multiples of 8.
    fn place(self, (line, depth): (u32, u32), (lines, deeper): (u32, u32)) -> super::layout::Place {
        match self.is_along_depth {
            true => ((line, depth * self.size), (lines, deeper * self.size)),
            false => ((depth, line * self.size), (deeper, lines * self.size)),
        }
    }
}

/// All of its fields are constants, but for the addresses.
struct Product<E: Factor> {
    sums: Room<E::Sum>,
    spread: Spread,
    depth: u32,
    format: u32,
    /// The left side is the first of these if `is_left_stored`, and else the second.
    left: Operand,
    held: Room<E>,
    is_left_stored: bool,
    right: Operand,
}

impl<E: Factor> Clone for Product<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Factor> Copy for Product<E> {}

impl<E: Factor> Product<E> {
    /// One of the four words of a left side in registers, for a band and a step of 16 in depth.
    fn held_word(self, band: u32, step: u32, word: u32) -> u32 {
        intrinsics::word_of(self.held.0, (band * self.depth / 16 + step) * 4 + word)
    }
}

pub fn add<E: Factor, const R: usize, const K: usize, const C: usize>(
    sums: Room<E::Sum>,
    a: impl Side<E, R, K>,
    b: impl Side<E, K, C>,
    format: u32,
) {
    let Source::Shared(b) = b.source(format) else { return };
    let (a, held, is_left_stored) = match a.source(format) {
        Source::Shared(a) => (a, Room::<E>::new(0), true),
        Source::Registers(held) => (b, held, false),
    };
    let size = bytes_of::<E>();
    let product = Product::<E> {
        sums,
        spread: Spread::of::<R, C>(),
        depth: K as u32,
        format,
        left: Operand { layout: a.layout, is_along_depth: !a.is_transposed, size },
        held,
        is_left_stored,
        right: Operand { layout: b.layout, is_along_depth: b.is_transposed, size },
    };
    if is_plain(format) {
        plain::add(product);
    } else if warpgroup::suits(product) {
        warpgroup::add(product);
    } else if turning::suits(product, (R as u32, C as u32)) {
        turning::add(product, (R as u32, C as u32));
    } else {
        warp::add(product);
    }
    intrinsics::use_tile(a.reserved, false);
    intrinsics::use_tile(b.reserved, false);
}
