//! Turns a request into an exact shape that the device and the kernel allow.

use super::{Axes, Launch, NO_SIZE, Request};
use crate::backend::{Mode, Resources, Shape};
use crate::module::{BlockRule, LoadedKernel, Spec};
use crate::ordering::Limits;

/// Why a shape is refused.
type Refusal = String;

/// Formats out of line, which keeps the path that every launch takes short.
macro_rules! refusal {
    ($($message:tt)*) => { unlikely(move || format!($($message)*)) };
}

#[cold]
#[inline(never)]
fn unlikely(message: impl FnOnce() -> Refusal) -> Refusal {
    message()
}

const AXES: [char; 3] = ['x', 'y', 'z'];
const WARP: u64 = 32;

/// A request along x alone, of at least one thread.
#[derive(Clone, Copy)]
pub(super) enum Row {
    Over(u32),
    Grid { blocks: u32, threads: u32 },
}

impl Request {
    #[inline]
    pub(super) fn as_row(&self) -> Option<Row> {
        let along_x =
            |&[x, y, z]: &Axes| u32::try_from(x).ok().filter(|&x| x > 0 && y == 1 && z == 1);
        Some(match self {
            Self::Over { threads, .. } => Row::Over(along_x(threads)?),
            Self::Grid { blocks, threads } => {
                Row::Grid { blocks: along_x(blocks)?, threads: along_x(threads)? }
            }
            Self::Fitted => return None,
        })
    }
}

/// What [`resolve`] would give, in a few instructions, if the row is well inside every limit.
#[inline]
pub(super) fn plain_row(row: Row, loaded: &LoadedKernel) -> Option<Shape> {
    let (blocks, threads) = match row {
        Row::Over(threads) => (threads.div_ceil(loaded.block_threads), loaded.block_threads),
        Row::Grid { blocks, threads } => (blocks, threads),
    };
    // Every device that CUDA 11 supports takes `i32::MAX` blocks along x.
    let fits = threads <= loaded.resources.max_block_threads
        && u64::from(blocks) * u64::from(threads) <= i32::MAX as u64;
    (fits && loaded.takes_any_shape).then_some(Shape {
        grid: [blocks, 1, 1],
        block: [threads, 1, 1],
        shared_bytes: 0,
        mode: Mode::PLAIN,
    })
}

/// Whether any thread would run.
pub(super) fn has_threads(request: &Request) -> Result<bool, Refusal> {
    let all = match request {
        Request::Over { threads, .. } => [threads, threads],
        Request::Grid { blocks, threads } => [blocks, threads],
        Request::Fitted => return Ok(true),
    };
    if let Some(&[x, y, z]) = all.into_iter().find(|[x, y, z]| x | y | z < 0) {
        return Err(refusal!("the size ({x}, {y}, {z}) is negative; check how it was computed"));
    }
    Ok(all.iter().all(|axes| !axes.contains(&0)))
}

/// `launch` has threads.
pub(super) fn resolve(
    launch: &Launch<'_>,
    spec: &Spec<'_>,
    loaded: &LoadedKernel,
    limits: &Limits,
) -> Result<Shape, Refusal> {
    let (unsigned, shared_bytes) =
        (|axes: Axes| axes.map(|extent| extent as u64), launch.shared_bytes);
    let cluster = choose_cluster(launch.mode.cluster, spec.block.cluster)?;
    let (grid, block) = match launch.request {
        Request::Grid { blocks, threads } => (unsigned(blocks), unsigned(threads)),
        Request::Over { threads, rank } => {
            let threads = unsigned(threads);
            let block = choose_block(threads, &spec.block, loaded.block_threads.into(), limits);
            check_rank(rank, block, cluster)?;
            (cover(threads, block, cluster), block)
        }
        Request::Fitted if spec.covers.is_empty() && !spec.syncs_grid => {
            return Err(refusal!(
                "`fitted` takes its grid from a Rust kernel's `grid::each` or `tiles`, and this \
                 kernel has neither; launch it with `over` or `grid`"
            ));
        }
        // The least that it can be. It grows once the arguments are known.
        Request::Fitted => {
            let block = choose_block([1; 3], &spec.block, loaded.block_threads.into(), limits);
            (cover([1; 3], block, cluster), block)
        }
    };
    let shape = Shape {
        block: within(block, limits.block, "block", "threads")?,
        grid: within(grid, limits.grid, "grid", "blocks")?,
        shared_bytes: check_shared(shared_bytes, &loaded.resources, limits)?,
        mode: Mode { is_cooperative: launch.mode.is_cooperative || spec.syncs_grid, ..launch.mode },
    };
    check_against_kernel(&shape, spec, &loaded.resources)?;
    Ok(shape)
}

#[inline]
fn choose_cluster(
    asked: Option<[u32; 3]>,
    built: Option<[u32; 3]>,
) -> Result<Option<[u32; 3]>, Refusal> {
    match (asked, built) {
        (Some(asked), _) if asked.contains(&0) => {
            Err(refusal!("the cluster is empty or negative; check how it was computed"))
        }
        (Some(asked), Some(built)) if asked != built => Err(refusal!(
            "the cluster is {asked:?}, and the kernel was built for {built:?}; leave `cluster` out"
        )),
        _ => Ok(asked.or(built)),
    }
}

#[inline]
fn choose_block(threads: [u64; 3], rule: &BlockRule, budget: u64, limits: &Limits) -> [u64; 3] {
    if let Some(exact) = rule.exact {
        return exact.map(u64::from);
    }
    if rule.required != [0; 3] {
        let mut block = rule.required.map(|extent| u64::from(extent.max(1)));
        if rule.required[0] == 0 {
            block[0] = (budget / (block[1] * block[2])).max(1);
        }
        return block;
    }
    if threads[1] == 1 && threads[2] == 1 {
        return [budget, 1, 1];
    }
    spread(threads, budget, limits)
}

/// Threads along an axis that the caller left out would all get the same indices along the others.
#[inline]
fn check_rank(rank: u8, block: [u64; 3], cluster: Option<[u32; 3]>) -> Result<(), Refusal> {
    let cluster = cluster.map_or([1; 3], |it| it.map(u64::from));
    for (what, size) in [("block", block), ("cluster", cluster)] {
        if let Some(axis) = (rank.into()..3).rfind(|&axis| size[axis] > 1) {
            let sizes = ["width", "height", "depth"];
            return Err(refusal!(
                "its {what} is {size:?}, and `over` has no size along {}, so each index would run \
                 several times; write `over(({}))`, or use `grid`",
                AXES[axis],
                sizes[..=axis].join(", ")
            ));
        }
    }
    Ok(())
}

/// Shares a block's threads out over the axes: a warp along x where there is room, since that is
/// what coalesces, and enough along y and z to keep the grid within its far lower limits there.
fn spread([width, height, depth]: [u64; 3], budget: u64, limits: &Limits) -> [u64; 3] {
    let budget = 1 << budget.ilog2();
    let at_most = |wanted: u64, room: u64| wanted.min(room).max(1).next_power_of_two();
    let least = |extent: u64, axis: usize| extent.div_ceil(limits.grid[axis].into());
    let room = budget / at_most(width, WARP.min(budget));
    let max_z = budget.min(limits.block[2].into());
    let z = at_most(depth, (room / at_most(height, room)).min(max_z))
        .max(at_most(least(depth, 2), max_z));
    let y = at_most(height, room / z).max(at_most(least(height, 1), budget / z));
    [budget / (y * z), y, z]
}

#[inline]
pub(super) fn cover(threads: [u64; 3], block: [u64; 3], cluster: Option<[u32; 3]>) -> [u64; 3] {
    let along = |axis: usize| {
        let blocks =
            if threads[axis] <= block[axis] { 1 } else { threads[axis].div_ceil(block[axis]) };
        let whole =
            cluster.and_then(|cluster| blocks.checked_next_multiple_of(cluster[axis].into()));
        whole.unwrap_or(blocks)
    };
    [along(0), along(1), along(2)]
}

#[inline]
fn within(size: [u64; 3], limit: [u32; 3], whole: &str, parts: &str) -> Result<[u32; 3], Refusal> {
    for axis in 0..3 {
        if size[axis] > limit[axis].into() {
            return Err(refusal!(
                "the {whole} has {} {parts} along {}, and this device allows {}; use fewer, and let \
                 each thread do more",
                size[axis],
                AXES[axis],
                limit[axis]
            ));
        }
    }
    Ok([size[0] as u32, size[1] as u32, size[2] as u32])
}

#[inline]
pub(super) fn check_shared(
    bytes: usize,
    resources: &Resources,
    limits: &Limits,
) -> Result<u32, Refusal> {
    let (fixed, limit) = (resources.static_shared_bytes, limits.max_shared_bytes);
    if bytes == NO_SIZE {
        return Err(refusal!("`shared_bytes` is negative or vast; check how it was computed"));
    }
    if bytes > limit.saturating_sub(fixed) as usize {
        return Err(refusal!(
            "a block needs {bytes} bytes of dynamic and {fixed} of static shared memory, and this \
             device allows {limit} in all; use smaller tiles"
        ));
    }
    Ok(bytes as u32)
}

#[inline]
pub(super) fn check_against_kernel(
    shape: &Shape,
    spec: &Spec<'_>,
    resources: &Resources,
) -> Result<(), Refusal> {
    let product = |[x, y, z]: [u32; 3]| u128::from(u64::from(x) * u64::from(y)) * u128::from(z);
    let Shape { grid, block, .. } = *shape;
    if let Some(exact) = spec.block.exact.filter(|&exact| exact != block) {
        return Err(refusal!(
            "the block is {block:?}, and the kernel was built for {exact:?}; launch \
             with that, or use `over`"
        ));
    }
    let (threads, most) = (product(block), resources.max_block_threads);
    if threads > most.into() {
        return Err(refusal!(
            "the block has {threads} threads, and this kernel can have at most \
             {most}; use a smaller block"
        ));
    }
    if let Some(cluster) = shape.mode.cluster.or(spec.block.cluster)
        && (0..3).any(|axis| !grid[axis].is_multiple_of(cluster[axis]))
    {
        return Err(refusal!(
            "the grid {grid:?} is no multiple of the kernel's cluster, {cluster:?}; round it up"
        ));
    }
    let total = threads * product(grid);
    if total > i32::MAX as u128 && !spec.allows_large_grid {
        return Err(refusal!(
            "it has {total} threads, and an `int` index overflows past {}; if the kernel counts in \
             64 bits, mark its declaration `#[large_grid]`",
            i32::MAX
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits {
        grid: [i32::MAX as u32, 65535, 65535],
        block: [1024, 1024, 64],
        usual_shared_bytes: 0,
        max_shared_bytes: 0,
        param_bytes: 0,
    };

    #[test]
    fn blocks_follow_the_shape_of_the_work() {
        for (threads, block) in [
            ([1920, 1080, 1], [32, 8, 1]),
            ([1000, 2, 1], [128, 2, 1]),
            ([3, 1000, 1], [4, 64, 1]),
            ([64, 64, 64], [32, 8, 1]),
            ([1, 1, 1000], [4, 1, 64]),
            ([1024, 1 << 20, 1], [8, 32, 1]),
            ([64, 64, 100_000], [32, 4, 2]),
        ] {
            assert_eq!(spread(threads, 256, &LIMITS), block, "{threads:?}");
        }
    }

    #[test]
    fn a_spread_block_is_never_empty_or_over_budget() {
        let sizes = [1, 2, 3, 33, 70_000, 1 << 40, u64::MAX];
        for budget in [1, 24, 96, 256, 1024] {
            for threads in sizes
                .iter()
                .flat_map(|&x| sizes.iter().flat_map(move |&y| sizes.map(|z| [x, y, z])))
            {
                let block = spread(threads, budget, &LIMITS);
                assert!(
                    (1..=budget).contains(&block.iter().product()) && block[2] <= 64,
                    "{threads:?}"
                );
            }
        }
    }
}
