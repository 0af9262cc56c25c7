//! The order in which an array's tiles are handed out. Blocks that run at the same time get neighbours in it.

use crate::intrinsics;

/// About how many blocks a GPU runs at once, twice over.
const CROWD: u32 = 256;
/// A patch has about so many rows of elements, which makes what a crowd covers nearly square.
const PATCH_ROWS: u32 = 2048;

/// With fewer tiles than this, all of the arithmetic fits 32 bits.
const FEW: usize = 1 << 24;

/// Finds `index` in a grid that is cut into strips of `height` rows, each of which is counted down and then across.
fn in_strips(index: u32, (rows, columns): (u32, u32), height: u32) -> (u32, u32) {
    let strip = quotient(index, height * columns);
    let (top, inside) = (strip * height, index - strip * height * columns);
    // Only the last strip is lower, so the others may divide by a constant.
    let (height, column) = match rows - top {
        rest if rest < height => (rest, quotient(inside, rest)),
        _ => (height, quotient(inside, height)),
    };
    (top + inside - column * height, column)
}

/// No divisor here is zero, and the compiler sees that this needs no check.
fn quotient(a: u32, b: u32) -> u32 {
    a / b.max(1)
}

/// The same for any sizes, with the remainder.
pub fn divided(a: usize, b: usize) -> (usize, usize) {
    let quotient = a / b.max(1);
    (quotient, a - quotient * b)
}

/// The matrix, the row and the column of the tile at `index`, among matrices of `down` by `across` tiles of `R` rows.
///
/// Tiles that share a row or a column mostly read the same data, so a patch of them finds it in the L2 cache. Later
/// rows come first, in several matrices at once: they take longest under a causal mask, and the launch should end
/// on short work.
pub fn locate<const R: usize>(
    index: usize,
    matrices: usize,
    (down, across): (usize, usize),
) -> (usize, usize, usize) {
    if matrices * down * across >= FEW {
        intrinsics::cold();
        let (rows, column) = divided(index, across);
        let (matrix, row) = divided(rows, down);
        return (matrix, row, column);
    }
    let (index, down, across) = (index as u32, down as u32, across as u32);
    let (matrix, tile) = match matrices as u32 {
        1 => (0, index),
        all => in_strips(index, (all, down * across), quotient(CROWD, down * across).max(1)),
    };
    let (row, column) = in_strips(tile, (down, across), PATCH_ROWS.div_ceil(R as u32));
    (matrix as usize, (down - 1 - row) as usize, column as usize)
}

#[cfg(not(kernel))]
#[test]
fn each_tile_comes_once() {
    for matrices in [1, 2, 7, 64] {
        for (down, across) in [(1, 1), (32, 1), (17, 3), (1, 300), (33, 16)] {
            let count = matrices * down * across;
            let mut all: Vec<_> =
                (0..count).map(|index| locate::<128>(index, matrices, (down, across))).collect();
            all.sort_unstable();
            let plain = (0..count).map(|it| (it / across / down, it / across % down, it % across));
            assert!(all.into_iter().eq(plain), "{matrices} of {down} by {across}");
        }
    }
}
