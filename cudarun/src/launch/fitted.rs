//! Chooses a grid from the arrays that a kernel's `each` and `tiles` go through.

use cudarun_ptx::fitting::{Cover, Work, common_rank};

use super::shape::cover;
use super::{Launch, Request};
use crate::backend::Shape;
use crate::module::Spec;
use crate::ordering::Limits;
use crate::stream::Stream;

/// Every device takes this many along x, even after they are rounded up to whole clusters.
pub(super) const MOST_BLOCKS: u32 = 1 << 30;
/// A GPU has room for so many spare threads that they cost nothing.
const FREE_THREADS: u128 = 1 << 16;
/// So many blocks fill any GPU several times over.
const BUSY_BLOCKS: u64 = 1 << 12;
/// The most elements of a thread, where the grid does not have the array's axes.
const TURNS: u64 = 8;
const WARP: u64 = 32;

impl Stream {
    /// A launch whose grid is chosen from the arrays that the kernel goes through with
    /// [`grid::each`](crate::device::grid::each) or `tiles`.
    ///
    /// It usually has a thread for each element, or a block for each tile, of the largest such argument. It always has
    /// at least one block, so the rest of the kernel runs even if that argument is empty. A
    /// [`cooperative`](Launch::cooperative) one has no more blocks than the device holds at once, and nor has one
    /// whose blocks load their next tile while they store the last.
    ///
    /// A kernel that has neither gets as many blocks as the device holds if it has a
    /// [`grid::sync`](crate::device::grid::sync), and otherwise refuses it with an [`InvalidLaunch`](crate::ErrorKind::InvalidLaunch).
    #[inline]
    pub fn fitted(&self) -> Launch<'_> {
        Launch::new(self, Request::Fitted)
    }
}

/// The threads or blocks that an array has work for along x, y and z. `size` reads a parameter.
#[inline]
fn extent(&Cover { first, rank, work }: &Cover, size: &impl Fn(u16) -> u64) -> [u64; 3] {
    let mut sizes = (first..first + u16::from(rank)).rev().map(size);
    let (x, y) = (sizes.next().unwrap_or(1), sizes.next().unwrap_or(1));
    let z = sizes.fold(1, u64::saturating_mul);
    match work {
        Work::Items { element_bytes, item_bytes } if element_bytes == item_bytes => [x, y, z],
        Work::Items { element_bytes, item_bytes } => {
            [x.saturating_mul(element_bytes.into()).div_ceil(item_bytes.into()), y, z]
        }
        Work::Tiles { rows, columns } if rank == 1 => {
            [x.div_ceil(u64::from(rows) * u64::from(columns)), 1, 1]
        }
        Work::Tiles { rows, columns } => [x.div_ceil(columns.into()), y.div_ceil(rows.into()), z],
    }
}

#[inline]
fn product([x, y, z]: [u64; 3]) -> u64 {
    x.saturating_mul(y).saturating_mul(z)
}

/// A block of at most `budget` threads. Narrow rows are taken whole, so that a warp's elements are neighbours in memory.
#[inline]
fn block_for([width, height, depth]: [u64; 3], budget: u64, limits: &Limits) -> [u64; 3] {
    let x = if width < 2 * WARP { width } else { WARP }.min(budget);
    let y = height.min(budget / x);
    let z = depth.min(budget / (x * y)).min(limits.block[2].into());
    // A wide array with few rows leaves room along x.
    let wider = (budget / (y * z)).min(width.next_multiple_of(WARP)) / WARP * WARP;
    [if width < 2 * WARP { x } else { x.max(wider) }, y, z]
}

/// `least` is a shape of one block or cluster. The result has as many threads in a block, and at most `most` blocks.
#[inline]
pub(super) fn fit(
    spec: &Spec<'_>,
    least: Shape,
    (limits, most): (&Limits, u64),
    size: impl Fn(u16) -> u64,
) -> Shape {
    let (block, cluster) = (least.block.map(u64::from), least.mode.cluster);
    let (mut blocks, mut items, mut largest) = (1, 0, [1; 3]);
    for array in spec.covers {
        let extent = extent(array, &size);
        let count = product(extent);
        if count == 0 {
            continue;
        }
        let each = if matches!(array.work, Work::Items { .. }) { product(block) } else { 1 };
        (blocks, items) = (count.div_ceil(each).max(blocks), count.max(items));
        largest = std::array::from_fn(|axis| largest[axis].max(extent[axis]));
    }
    let shape = |grid: [u64; 3], block: [u64; 3]| Shape {
        grid: grid.map(|side| side as u32),
        block: block.map(|side| side as u32),
        ..least
    };
    // Where the grid has the array's own axes, a thread finds its element with no division.
    if let Some(rank @ 2..) = common_rank(spec.covers, spec.block.exact) {
        let block =
            if spec.block.exact.is_some() { block } else { block_for(largest, block[0], limits) };
        let mut grid = cover(largest, block, cluster);
        if rank == 2 && grid[1] > limits.grid[1].into() {
            // The rows go on along z.
            let layers = grid[1].div_ceil(1 << limits.grid[1].ilog2());
            grid = cover([grid[0], grid[1].div_ceil(layers), layers], [1; 3], cluster);
        }
        let threads = u128::from(product(grid)) * u128::from(product(block));
        if (0..3).all(|axis| grid[axis] <= limits.grid[axis].into())
            && product(grid) <= most
            && threads <= 3 * u128::from(items) + FREE_THREADS
        {
            return shape(grid, block);
        }
    }
    // A thread that must first work out its number does better with several elements.
    if spec.covers.iter().all(|array| matches!(array.work, Work::Items { .. }))
        && spec.covers.iter().any(|array| array.rank > 1)
    {
        blocks = blocks.min(BUSY_BLOCKS.max(blocks / TURNS));
    }
    // Only a kernel with a grid barrier comes here with no array.
    let blocks = if spec.covers.is_empty() { most } else { blocks };
    let [_, y, z] = least.grid.map(u64::from);
    shape(cover([blocks.min(most).div_ceil(y * z), 1, 1], [1; 3], cluster), block)
}
