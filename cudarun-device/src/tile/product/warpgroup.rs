//! A product by `wgmma`, for which four warps have the tensor cores read shared memory, and go on meanwhile.

use super::{Operand, Product};
use crate::intrinsics::{self, repeat};
use crate::tile::element::{Convert, Factor, format};
use crate::tile::registers::Room;

/// The most columns of one instruction.
const MAX_WIDTH: u32 = 256;

pub(super) fn suits<E: Factor>(product: Product<E>) -> bool {
    let Product { spread, left, right, .. } = product;
    // Only 16 bits can be transposed, and then a warp's lines must be whole panels.
    let fits = |side: Operand, lines: u32| match side.is_along_depth {
        true => side.layout.span >= 32,
        false => side.size == 2 && (lines * 2).is_multiple_of(side.layout.span),
    };
    intrinsics::has_warpgroup_products()
        && spread.down.is_multiple_of(4)
        && spread.width <= MAX_WIDTH
        && (!product.is_left_stored || fits(left, 64))
        && fits(right, spread.width)
}

/// How far into its tile a side's element is, with no swizzle, which the hardware adds.
fn distance(side: Operand, line: u32, depth: u32) -> u32 {
    let ((row, byte), _) = side.place((line, depth), (0, 0));
    side.layout.distance(row, byte)
}

/// The low word of a descriptor: the start, and the distance between panels, both in units of 16 bytes.
fn low_word(side: Operand, line: u32) -> u32 {
    let layout = side.layout;
    let start = intrinsics::shared_address(intrinsics::tile_memory(0)) % (1 << 18) / 16;
    let panels = if side.is_along_depth { 1 } else { layout.rows * layout.span / 16 };
    start + distance(side, line, 0) / 16 + (panels << 16) + layout.start / 16
}

/// The high word: the distance between groups of 8 rows, and the swizzle. With it comes whether to transpose.
fn high_word(side: Operand) -> (u32, bool) {
    let span = side.layout.span;
    let swizzle = match span {
        128 => 1,
        64 => 2,
        _ => 3,
    };
    ((span / 2) | (swizzle << 30), !side.is_along_depth)
}

/// Starts adding to a band's sums, from `column` on. They are at `to`.
fn start<E: Factor>(product: Product<E>, to: Room<E::Sum>, band: u32, (column, width): (u32, u32)) {
    let Product { spread, left, right, is_left_stored, .. } = product;
    let (first_row, first_column) = spread.corner(intrinsics::warp_number() & !3);
    let (a, b, len) = (low_word(left, first_row), low_word(right, first_column), 32 / right.size);
    intrinsics::warpgroup_product(
        (to.0, width / 2),
        product.format,
        product.depth / len,
        (if is_left_stored { high_word(left) } else { (0, false) }, high_word(right)),
        |nth| match is_left_stored {
            true => a + distance(left, spread.band_offset(band), nth * len) / 16,
            false => product.held_word(band, nth / 4, nth % 4),
        },
        |step| b + distance(right, column, step * len) / 16,
    );
}

pub(super) fn add<E: Factor>(product: Product<E>) {
    let Product { sums, spread, format, .. } = product;
    if format != format::E4M3 && format != format::E5M2 {
        repeat(spread.bands, |band| {
            start(product, sums.skip(band * spread.band_len()), band, (0, spread.width))
        });
        return intrinsics::run_hook(spread.bands);
    }
    // With these the hardware cuts its sums to 14 bits, so each product starts from zero, and is added in full.
    let parts = if spread.width > MAX_WIDTH / 2 { 2 } else { 1 };
    let (zero, one, width) = (E::Sum::of_i32(0), E::Sum::of_i32(1), spread.width / parts);
    repeat(spread.bands * parts, |part| {
        let (to, own) = (sums.skip(part * width / 2), Room::from_fn(width / 2, |_| zero));
        start(product, own, part / parts, (part % parts * width, width));
        if part == 0 {
            intrinsics::run_hook(1);
        }
        repeat(width / 2, |nth| to.set(nth, E::multiply_add(own.get(nth), one, to.get(nth))));
    });
}
