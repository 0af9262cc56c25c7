//! This thread's warp: the 32 threads of its block that run together, as lanes 0 to 31.
//!
//! Apart from `lane` and `part`, every lane that has not returned must make the same call, and waits in it for the
//! others. A shuffle takes its number modulo 32, and gives a lane its own value if the one that it asks has
//! returned or does not exist. [`part`] gives the same functions for fewer lanes.
//!
//! Shuffles, reductions and scans take any `Copy` value of up to 64 numbers that has no reference in it: a tuple, an
//! array, an `Option` or a struct of your own. From a lane that has panicked they get a value with any numbers in it.

use super::part::whole;
pub use super::part::{Part, part};
use super::{AtomicInt, Number};
use crate::intrinsics::{self, require_device};

/// How many lanes a whole warp has.
pub const SIZE: u32 = 32;

/// This thread's lane.
#[track_caller]
pub fn lane() -> u32 {
    require_device("warp::lane");
    intrinsics::lane()
}

/// Waits for its lanes, which then see each other's earlier writes.
#[doc(alias = "__syncwarp")]
#[track_caller]
pub fn sync() {
    require_device("warp::sync");
    intrinsics::warp_barrier();
}

/// A bit for each lane that passes true.
#[doc(alias = "__ballot_sync")]
#[track_caller]
pub fn ballot(vote: bool) -> u32 {
    require_device("warp::ballot");
    intrinsics::ballot(vote)
}

/// A bit for each lane that passes the same value as this one.
#[doc(alias = "__match_any_sync")]
#[track_caller]
pub fn match_any<T: AtomicInt>(value: T) -> u32 {
    require_device("warp::match_any");
    intrinsics::match_any(value)
}

/// The value of another lane.
#[doc(alias = "__shfl_sync")]
#[track_caller]
pub fn shuffle<T: Copy>(value: T, lane: u32) -> T {
    require_device("warp::shuffle");
    whole().shuffle(value, lane)
}

/// The value of the lane `distance` before this one, or its own if there is none.
#[doc(alias = "__shfl_up_sync")]
#[track_caller]
pub fn shuffle_up<T: Copy>(value: T, distance: u32) -> T {
    require_device("warp::shuffle_up");
    whole().shuffle_up(value, distance)
}

/// The value of the lane `distance` after this one, or its own if there is none.
#[doc(alias = "__shfl_down_sync")]
#[track_caller]
pub fn shuffle_down<T: Copy>(value: T, distance: u32) -> T {
    require_device("warp::shuffle_down");
    whole().shuffle_down(value, distance)
}

/// The value of the lane whose number is this one's xor `mask`.
#[doc(alias = "__shfl_xor_sync")]
#[track_caller]
pub fn shuffle_xor<T: Copy>(value: T, mask: u32) -> T {
    require_device("warp::shuffle_xor");
    whole().shuffle_xor(value, mask)
}

/// Whether any lane passes true.
#[doc(alias = "__any_sync")]
#[track_caller]
pub fn any(vote: bool) -> bool {
    require_device("warp::any");
    ballot(vote) != 0
}

/// Whether every lane passes true.
#[doc(alias = "__all_sync")]
#[track_caller]
pub fn all(vote: bool) -> bool {
    require_device("warp::all");
    ballot(!vote) == 0
}

/// Whether newer GPUs reduce its type in one instruction.
fn is_word<T: Number>(value: T) -> bool {
    intrinsics::is_integer(value) & (intrinsics::size_of::<T>() == 4)
}

/// The sum of the lanes' values, for each of them.
#[doc(alias = "__reduce_add_sync")]
#[track_caller]
pub fn sum<T: Number>(value: T) -> T {
    require_device("warp::sum");
    if is_word(value) && intrinsics::has_sm(80) {
        return intrinsics::warp_sum(value);
    }
    reduce(value, |a, b| a + b)
}

/// The least of the lanes' values, for each of them.
#[doc(alias = "__reduce_min_sync")]
#[track_caller]
pub fn min<T: Number>(value: T) -> T {
    require_device("warp::min");
    if is_word(value) && intrinsics::has_sm(80) {
        return intrinsics::warp_min(value);
    }
    reduce(value, T::number_min)
}

/// The greatest of the lanes' values, for each of them.
#[doc(alias = "__reduce_max_sync")]
#[track_caller]
pub fn max<T: Number>(value: T) -> T {
    require_device("warp::max");
    if is_word(value) && intrinsics::has_sm(80) {
        return intrinsics::warp_max(value);
    }
    reduce(value, T::number_max)
}

/// Joins the lanes' values, for each of them. `join` must be associative and commutative.
///
/// ```
/// # use cudarun_device::device::warp;
/// /// The greatest value, and the first lane that has it.
/// fn argmax(value: f32) -> (f32, u32) {
///     warp::reduce((value, warp::lane()), |a, b| if (b.0, a.1) > (a.0, b.1) { b } else { a })
/// }
/// ```
#[track_caller]
pub fn reduce<T: Copy>(value: T, join: impl Fn(T, T) -> T) -> T {
    require_device("warp::reduce");
    whole().reduce(value, join)
}

/// Joins the values of the lanes up to and including this one. `join` must be associative.
#[track_caller]
pub fn scan<T: Copy>(value: T, join: impl Fn(T, T) -> T) -> T {
    require_device("warp::scan");
    whole().scan(value, join)
}

/// The sum of the values of the lanes before this one.
#[track_caller]
pub fn prefix_sum<T: Number>(value: T) -> T {
    require_device("warp::prefix_sum");
    whole().prefix_sum(value)
}
