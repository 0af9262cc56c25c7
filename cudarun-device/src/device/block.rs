//! This thread's block.
//!
//! Apart from `idx` and `dim`, every thread of the block that has not returned must make the same call,
//! and waits in it for the others. Threads are in order of x, then y, then z. Reductions and scans take
//! the same values as those of a [`warp`].

use super::part::{Part, XOR, whole};
use super::{Dim3, Number, atomic, thread, warp};
use crate::intrinsics::{self, block_dim, block_idx, require_device};

/// A block has at most 1,024 threads.
const MAX_WARPS: usize = 32;
/// So many numbers take two loads, and are joined sooner one by one than by shuffles.
const FEW_NUMBERS: u32 = 8;

/// Its position in the grid.
#[doc(alias = "blockIdx")]
#[track_caller]
pub fn idx() -> Dim3 {
    require_device("block::idx");
    Dim3 { x: block_idx(0), y: block_idx(1), z: block_idx(2) }
}

/// Its size in threads.
#[doc(alias = "blockDim")]
#[track_caller]
pub fn dim() -> Dim3 {
    require_device("block::dim");
    Dim3 { x: block_dim(0), y: block_dim(1), z: block_dim(2) }
}

/// Waits for its threads, which then see each other's earlier writes.
#[doc(alias = "__syncthreads")]
#[track_caller]
pub fn sync() {
    require_device("block::sync");
    intrinsics::barrier();
}

/// How many threads pass true.
#[track_caller]
pub fn count(vote: bool) -> u32 {
    require_device("block::count");
    intrinsics::barrier_count(vote)
}

/// Whether any thread passes true.
#[track_caller]
pub fn any(vote: bool) -> bool {
    require_device("block::any");
    count(vote) != 0
}

/// Whether every thread passes true.
#[track_caller]
pub fn all(vote: bool) -> bool {
    require_device("block::all");
    count(!vote) == 0
}

/// The first thread's value, for each of them. If that thread has returned, it has any numbers in it.
///
/// The compiler knows that all get the same, so the result may steer a tile call.
#[track_caller]
pub fn broadcast<T: Copy>(value: T) -> T {
    require_device("block::broadcast");
    let place = intrinsics::zeroed(free_totals());
    if rank() == 0 {
        intrinsics::publish(place, 0, value);
    }
    sync();
    intrinsics::fetch(place, 0)
}

/// The sum of the threads' values, for each of them.
#[track_caller]
pub fn sum<T: Number>(value: T) -> T {
    require_device("block::sum");
    all_warps(warp::sum(value), FEW_NUMBERS, |a, b| a + b)
}

/// The least of the threads' values, for each of them.
#[track_caller]
pub fn min<T: Number>(value: T) -> T {
    require_device("block::min");
    all_warps(warp::min(value), FEW_NUMBERS, T::number_min)
}

/// The greatest of the threads' values, for each of them.
#[track_caller]
pub fn max<T: Number>(value: T) -> T {
    require_device("block::max");
    all_warps(warp::max(value), FEW_NUMBERS, T::number_max)
}

/// Joins the threads' values, for each of them. `join` must be associative and commutative.
#[track_caller]
pub fn reduce<T: Copy>(value: T, join: impl Fn(T, T) -> T) -> T {
    require_device("block::reduce");
    all_warps(warp::reduce(value, &join), 2, &join)
}

/// Joins the values of the threads up to and including this one. `join` must be associative.
#[track_caller]
pub fn scan<T: Copy>(value: T, join: impl Fn(T, T) -> T) -> T {
    require_device("block::scan");
    let own = warp::scan(value, &join);
    let (totals, is_whole) = gather(own);
    match earlier_warps(totals, is_whole, warp_number(), &join) {
        Some(earlier) => join(earlier, own),
        None => own,
    }
}

/// The sum of the values of the threads before this one.
#[track_caller]
pub fn prefix_sum<T: Number>(value: T) -> T {
    require_device("block::prefix_sum");
    let own = warp::scan(value, |a, b| a + b);
    let within = whole().before(own, value);
    let (totals, is_whole) = gather(own);
    match earlier_warps(totals, is_whole, warp_number(), |a, b| a + b) {
        Some(earlier) => earlier + within,
        None => within,
    }
}

fn threads() -> u32 {
    dim().x * dim().y * dim().z
}

fn rank() -> u32 {
    (thread::idx().z * dim().y + thread::idx().y) * dim().x + thread::idx().x
}

fn warp_number() -> u32 {
    rank() / warp::SIZE
}

/// Joins each warp's `own` total. Up to `few` of them are joined one by one, and more as a tree if they make one.
fn all_warps<T: Copy>(own: T, few: u32, join: impl Fn(T, T) -> T) -> T {
    let ((totals, is_whole), warps) = (gather(own), threads().div_ceil(warp::SIZE));
    // The result may steer a tile call only if all threads plainly compute it from the same loads.
    let has_tiles = intrinsics::has_tiles();
    if has_tiles | !(is_whole & (warps > few) & (threads() & (threads() - 1) == 0)) {
        let otherwise = || if has_tiles { intrinsics::fetch(totals, 0) } else { own };
        return earlier_warps(totals, is_whole, warps, join).unwrap_or_else(otherwise);
    }
    let mut all = intrinsics::fetch(totals, (warp::lane() & (warps - 1)) as usize);
    for round in 0..5 {
        if 1 << round < warps {
            all = join(all, Part::<32>::exchange(all, 1 << round, u32::MAX, XOR));
        }
    }
    all
}

/// Room for a value from each warp.
fn free_totals<T>() -> *mut T {
    let (totals, was_used) = intrinsics::totals();
    if was_used {
        // Others may still be reading what the call before left.
        sync();
    }
    totals
}

/// Shows the block what the last live lane of each warp holds, and tells whether no thread has returned.
fn gather<T: Copy>(value: T) -> (*mut T, bool) {
    let totals = free_totals();
    if is_last() {
        intrinsics::publish(totals, warp_number() as usize, value);
    }
    (totals, count(true) == threads())
}

fn is_last() -> bool {
    warp::ballot(true) >> warp::lane() == 1
}

/// Joins the totals of the warps below `end`.
fn earlier_warps<T: Copy>(
    totals: *mut T,
    is_whole: bool,
    end: u32,
    join: impl Fn(T, T) -> T,
) -> Option<T> {
    if is_whole & (threads() <= 8 * warp::SIZE) {
        // Every warp reads all the totals, which takes a load or two if the block's size is known.
        let mut all = intrinsics::fetch(totals, 0);
        for warp in 1..threads().div_ceil(warp::SIZE) {
            let total = intrinsics::fetch(totals, warp as usize);
            if warp < end {
                all = join(all, total);
            }
        }
        return (end > 0).then_some(all);
    } else if is_whole {
        // The limit changes no value. It shows the optimiser how short the loop is.
        let warps = 0..(end as usize).min(MAX_WARPS);
        return warps.map(|warp| intrinsics::fetch(totals, warp)).reduce(join);
    }
    // Some warps may have returned, so those that have not say so.
    let (live, is_last) = (intrinsics::scratch::<u32>(), is_last());
    if is_last {
        atomic::swap(live, 0);
    }
    sync();
    if is_last {
        atomic::or(live, 1 << warp_number());
    }
    sync();
    let (mut left, mut all) = (*live & !(u64::MAX << end) as u32, None);
    while left != 0 {
        let total = intrinsics::fetch(totals, left.trailing_zeros() as usize);
        (left, all) = (left & (left - 1), Some(all.map_or(total, |all| join(all, total))));
    }
    all
}
