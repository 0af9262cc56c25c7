//! Which release of Rust has built the compiler, and so builds the user's crate.
//!
//! The library hides a member from the releases that lack it, where a user's trait may have its name.

// Only an old release calls the stand-ins.
#![allow(dead_code, unstable_name_collisions, clippy::incompatible_msrv)]

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{self, Relaxed};

/// What a stand-in gives.
struct Missing;

/// Has a method for each release, named after one that became stable in it. rustc prefers a stable one to these.
trait StandIns: Sized {
    fn flatten(self) -> Missing {
        Missing
    }

    fn checked_sub_signed(self, _: i8) -> Missing {
        Missing
    }

    fn strict_neg(self) -> Missing {
        Missing
    }

    fn div_ceil(self, _: Self) -> Missing {
        Missing
    }

    #[allow(clippy::wrong_self_convention, reason = "it stands in for the method of `core`")]
    fn as_array<const N: usize>(self) -> Missing {
        Missing
    }

    fn array_windows<const N: usize>(self) -> Missing {
        Missing
    }

    fn update(self, _: Ordering, _: Ordering, _: fn(u8) -> u8) -> Missing {
        Missing
    }
}

impl StandIns for Result<Result<u8, ()>, ()> {}
impl StandIns for u8 {}
impl StandIns for std::num::NonZeroU8 {}
impl StandIns for &[u8] {}
impl StandIns for &AtomicU8 {}

/// Whether the release is older than one such as `1.91`.
pub fn is_before(release: &str) -> bool {
    let (one, bytes) = (std::num::NonZeroU8::MIN, &[0u8][..]);
    let size = match release {
        "1.89" => size_of_val(&Ok::<Result<u8, ()>, ()>(Ok(0)).flatten()),
        "1.90" => size_of_val(&0u8.checked_sub_signed(0)),
        "1.91" => size_of_val(&0u8.strict_neg()),
        "1.92" => size_of_val(&one.div_ceil(one)),
        "1.93" => size_of_val(&bytes.as_array::<1>()),
        "1.94" => size_of_val(&bytes.array_windows::<1>()),
        "1.95" => size_of_val(&AtomicU8::new(0).update(Relaxed, Relaxed, |it| it)),
        _ => 0,
    };
    size == size_of::<Missing>()
}
