//! A product by `mma.sync`, for which each warp loads its factors into registers.

use super::{Operand, Product};
use crate::intrinsics::{self, repeat};
use crate::tile::element::{Factor, format};
use crate::tile::registers::Room;
use crate::tile::spread::{lane, warp};

/// This lane's words of 16 lines and 32 bytes of depth: one from each quarter of 8 lines and 16 bytes.
type Fragment = (u32, u32, u32, u32);

/// How a side is read.
#[derive(Clone, Copy)]
struct Reader {
    side: Operand,
    /// The warp's first.
    line: u32,
    /// A left side's quarters go along the lines first, and a right side's along the depth.
    is_left: bool,
}

impl Reader {
    /// A quarter's distance in lines and in depth. With `is_short` there are only 16 bytes, which are read twice.
    fn quarter(self, quarter: u32, is_short: bool) -> (u32, u32) {
        let (line, depth) =
            if self.is_left { (quarter % 2, quarter / 2) } else { (quarter / 2, quarter % 2) };
        (line * 8, if is_short { 0 } else { depth * 16 / self.side.size })
    }

    fn read<E: Factor>(self, distance: (u32, u32), is_short: bool) -> Fragment {
        let side = self.side;
        if side.is_along_depth || side.size == 2 {
            let ((line, depth), row) = (self.quarter(lane() / 8, is_short), lane() % 8);
            let at = match side.is_along_depth {
                true => (self.line + line + row, depth),
                false => (self.line + line, depth + row),
            };
            return intrinsics::load_matrices(
                side.layout.address(side.place(at, distance)),
                !side.is_along_depth,
            );
        }
        // `ldmatrix` transposes only 16 bits.
        let word = |quarter: u32| {
            let ((line, depth), len) = (self.quarter(quarter, is_short), 4 / side.size);
            let values = Room::from_fn(len, |nth| {
                let at = (self.line + lane() / 4, lane() % 4 * len + nth + depth % 8);
                let distance = (distance.0 + line, distance.1 + depth - depth % 8);
                side.layout.load::<E>(side.place(at, distance), 1).get(0)
            });
            intrinsics::word_of(values.0, 0)
        };
        (word(0), word(1), word(2), word(3))
    }
}

/// The four 8-bit floats of a word, as two words of `f16`, which holds them exactly.
fn widened(word: u32, format: u32) -> (u32, u32) {
    let half = |nth: u32| {
        let byte = (word >> (8 * nth)) as u8;
        let bits =
            if format == format::E4M3 { intrinsics::from_e4m3(byte) } else { u16::from(byte) << 8 };
        u32::from(bits) << (nth % 2 * 16)
    };
    (half(0) | half(1), half(2) | half(3))
}

/// Adds to the four sums at `to`. With `is_short`, the second half of the depth is left out.
fn multiply<T>(to: Room<T>, a: Fragment, b: (u32, u32), format: u32, is_short: bool) {
    let add = |a: Fragment, b: (u32, u32), format: u32| {
        let sums =
            intrinsics::warp_product(a, b, (to.get(0), to.get(1), to.get(2), to.get(3)), format);
        to.set(0, sums.0);
        to.set(1, sums.1);
        to.set(2, sums.2);
        to.set(3, sums.3);
    };
    if format != format::E4M3 && format != format::E5M2 {
        return add(a, (b.0, if is_short { 0 } else { b.1 }), format);
    }
    // The depths come in another order than `f16` has them, but in the same one on both sides.
    let add_half = |top: u32, bottom: u32, b: u32| {
        let (top, bottom) = (widened(top, format), widened(bottom, format));
        add((top.0, bottom.0, top.1, bottom.1), widened(b, format), format::F16);
    };
    add_half(a.0, a.1, b.0);
    if !is_short {
        add_half(a.2, a.3, b.1);
    }
}

pub(super) fn add<E: Factor>(product: Product<E>) {
    let Product { sums, spread, format, .. } = product;
    let (row, column) = spread.corner(warp());
    let left = Reader { side: product.left, line: row, is_left: true };
    let right = Reader { side: product.right, line: column, is_left: false };
    let len = 32 / product.right.size;
    repeat(product.depth.div_ceil(len), |step| {
        let (depth, is_short) = (step * len, (step + 1) * len > product.depth);
        let lefts = Room::from_fn(spread.bands, |band| {
            if product.is_left_stored {
                return left.read::<E>((spread.band_offset(band), depth), is_short);
            }
            let word = |word: u32| product.held_word(band, step, word);
            (word(0), word(1), word(2), word(3))
        });
        repeat(spread.width / 16, |pair| {
            let b = right.read::<E>((16 * pair, depth), is_short);
            repeat(spread.bands, |band| {
                let (to, a) = (sums.skip(band * spread.band_len() + 8 * pair), lefts.get(band));
                multiply(to, a, (b.0, b.1), format, is_short);
                multiply(to.skip(4), a, (b.2, b.3), format, is_short);
            });
        });
        if step == 0 {
            intrinsics::run_hook(0);
        }
    });
}
