//! `wgmma` transposes only 16 bits. So a side of other elements that does not lie along its depth is first copied
//! into shared memory that does.

use super::{Operand, Product, warpgroup};
use crate::intrinsics::{self, repeat};
use crate::tile::element::Factor;
use crate::tile::layout::{self, Layout, span_of};
use crate::tile::registers::Room;
use crate::tile::spread::{lane, rank, threads};

/// The most bytes of a side, in all and for each thread. They are in registers while the last product ends.
const MAX_BYTES: u32 = 32 << 10;
const MAX_THREAD_BYTES: u32 = 256;

/// What a side's copy at `start` looks like.
fn turned(side: Operand, lines: u32, depth: u32, start: u32) -> Operand {
    let layout = Layout { start, rows: lines, span: span_of(depth * side.size) };
    Operand { layout, is_along_depth: true, ..side }
}

pub(super) fn suits<E: Factor>(product: Product<E>, (rows, columns): (u32, u32)) -> bool {
    let Product { left, right, depth, .. } = product;
    let is_small = |side: Operand, lines: u32| {
        let bytes = lines * depth * side.size;
        side.is_along_depth || bytes <= MAX_BYTES && bytes <= MAX_THREAD_BYTES * threads()
    };
    right.size != 2
        && is_small(left, rows)
        && is_small(right, columns)
        && warpgroup::suits(Product {
            left: turned(left, rows, depth, 0),
            right: turned(right, columns, depth, 0),
            ..product
        })
}

/// A thread takes a word of neighbouring lines at a time, for 16 bytes of depth.
fn turn(side: Operand, lines: u32, depth: u32) -> Operand {
    if side.is_along_depth {
        return side;
    }
    let (in_word, len) = (4 / side.size, 16 / side.size);
    let (across, count) = (lines / in_word, lines / in_word * depth / len);
    let rounds = count.div_ceil(threads());
    // Threads with nothing left load the last piece again.
    let piece = |round: u32| {
        let piece = rank() + round * threads();
        let piece = if (round + 1) * threads() > count { piece.min(count - 1) } else { piece };
        (piece % across, piece / across)
    };
    // Lanes start at different lines of their words, so that their stores fall into different banks.
    let skew = lane() / 2 % in_word;
    let words = Room::from_fn(rounds * len, |nth| {
        let ((word, chunk), down) = (piece(nth / len), nth % len);
        let place = ((chunk * len + down % 8, 4 * word), (down - down % 8, 0));
        side.layout.load::<u32>(place, 1).get(0).rotate_right(8 * skew)
    });
    let start = layout::reserve(lines * depth * side.size);
    let to = turned(side, lines, depth, start);
    repeat(rounds * in_word, |nth| {
        let (round, line) = (nth / in_word, nth % in_word);
        let ((word, chunk), is_own) = (piece(round), rank() + round * threads() < count);
        let place = ((word * in_word + (line + skew) % in_word, 16 * chunk), (0, 0));
        to.layout.store(place, 4, is_own, |part| {
            let from = |nth: u32| words.get(round * len + part * in_word + nth);
            let byte = |nth: u32| (from(nth) >> (8 * line) & 255) << (8 * nth);
            if in_word == 1 { from(0) } else { byte(0) | byte(1) | byte(2) | byte(3) }
        });
    });
    layout::publish();
    to
}

pub(super) fn add<E: Factor>(product: Product<E>, (rows, columns): (u32, u32)) {
    let left = turn(product.left, rows, product.depth);
    let right = turn(product.right, columns, product.depth);
    warpgroup::add(Product { left, right, ..product });
    if !product.left.is_along_depth {
        intrinsics::use_tile(left.layout.start, false);
    }
    if !product.right.is_along_depth {
        intrinsics::use_tile(right.layout.start, false);
    }
}
