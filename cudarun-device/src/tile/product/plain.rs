//! A product by ordinary arithmetic. Each sum takes its terms in the order of their depth.

use super::{Operand, Product};
use crate::device::warp::shuffle;
use crate::intrinsics::{self, repeat};
use crate::tile::element::Factor;
use crate::tile::registers::Room;
use crate::tile::spread::lane;

/// `len` neighbours in depth, from a line plus a constant distance.
fn read<E: Factor>(side: Operand, (line, lines): (u32, u32), depth: u32, len: u32) -> Room<E::Sum> {
    if side.is_along_depth {
        let run = side.layout.load::<E>(side.place((line, depth), (lines, 0)), len);
        return Room::from_fn(len, |nth| E::convert(run.get(nth)));
    }
    Room::from_fn(len, |nth| {
        E::convert(side.layout.load::<E>(side.place((line, depth + nth), (lines, 0)), 1).get(0))
    })
}

pub(super) fn add<E: Factor>(product: Product<E>) {
    let Product { sums, spread, left, right, .. } = product;
    let (row, column) = spread.first();
    let len = if product.is_left_stored && left.size != 2 { 4 } else { 2 };
    let mut next = 0;
    intrinsics::keep_loop();
    while next < product.depth {
        let depth = next;
        let factors = Room::<E::Sum>::new(2 * spread.bands * len);
        repeat(2 * spread.bands, |own| {
            let run = match product.is_left_stored {
                true => read::<E>(left, (row, spread.row_offset(own)), depth, len),
                false => {
                    let first = own / 2 * product.depth / 2 + own % 2 * 2 + depth / 8 * 4;
                    let holder = (lane() & 28) | (depth / 2 % 4);
                    Room::from_fn(2, |nth| {
                        E::convert(shuffle(product.held.get(first + nth), holder))
                    })
                }
            };
            repeat(len, |nth| factors.set(own * len + nth, run.get(nth)));
        });
        repeat(spread.width / 4, |line| {
            let others = read::<E>(right, (column + line % 2, line / 2 * 8), depth, len);
            repeat(2 * spread.bands, |own| {
                let index = spread.in_row(own, line);
                repeat(len, |nth| {
                    let (a, b) = (factors.get(own * len + nth), others.get(nth));
                    sums.set(index, E::multiply_add(a, b, sums.get(index)));
                });
            });
        });
        next += len;
    }
}
