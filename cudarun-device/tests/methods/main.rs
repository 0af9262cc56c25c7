//! Each method of the kernels' `core` and `half` against the real one: its result, the calls that it makes
//! of a closure, and the message of its panic.

// The point is to make these calls, even where another would be neater.
#![allow(clippy::unnecessary_lazy_evaluations, clippy::reversed_empty_ranges)]

#[path = "../common/mod.rs"]
mod common;

use std::cell::RefCell;
use std::fmt::Debug;

use common::{Random, outcome, seeds};

/// Compares two expressions. The values before them go in the message.
macro_rules! same {
    ($($input:ident)*: $ours:expr, $real:expr) => {
        $crate::compare(stringify!($real), &($(&$input,)*), &|| format!("{:?}", $ours), &|| format!("{:?}", $real))
    };
}

/// Compares methods of `$ty` that have one receiver and one list of arguments.
macro_rules! methods {
    ($ty:ty, $this:ident $args:tt: $($name:ident)*) => { $(methods!(@ $ty, $name, $this $args);)* };
    (@ $ty:ty, $name:ident, $this:ident ($($arg:expr),*)) => {
        $crate::compare(
            concat!(stringify!($ty), "::", stringify!($name), stringify!(($this $(, $arg)*))),
            &$this,
            &|| format!("{:?}", cudarun_device::corelib::Methods::<$ty>::$name($this $(, $arg)*)),
            &|| format!("{:?}", <$ty>::$name($this $(, $arg)*)),
        )
    };
}

mod comparisons;
mod floats;
mod halves;
mod integers;
mod options;
mod ranges;
mod slices;
mod wide;

thread_local!(static CALLS: RefCell<Vec<String>> = RefCell::default());

/// Records that a closure was called with `value`.
fn seen<T: Debug>(value: T) -> T {
    CALLS.with_borrow_mut(|calls| calls.push(format!("{value:?}")));
    value
}

#[track_caller]
fn compare(what: &str, inputs: &dyn Debug, ours: &dyn Fn() -> String, real: &dyn Fn() -> String) {
    let [ours, real] = [ours, real].map(|run| (outcome(run), CALLS.take()));
    assert_eq!(ours, real, "{what} of {inputs:?}");
}

/// Words that are at the edges of every width, or random and of a random width.
fn words() -> Vec<u64> {
    let powers = [0, 7, 8, 15, 16, 31, 32, 63].map(|bit| 1u64 << bit);
    let edges = powers.into_iter().flat_map(|power| [power - 1, power, power.wrapping_neg()]);
    let random = seeds(0..12).map(|seed| {
        let mut random = Random(seed);
        (random.bits() as i64 >> random.below(64)) as u64
    });
    edges.chain([2, 3, 10, !1, !9]).chain(random).collect()
}

/// The same, and more that are at the edges of 128 bits or fill them.
fn wide_words() -> Vec<u128> {
    let powers = [64, 127].map(|bit| 1u128 << bit);
    let edges = powers.into_iter().flat_map(|power| [power - 1, power, power.wrapping_neg()]);
    let words = words();
    let joined = words.windows(2).map(|pair| u128::from(pair[0]) << 64 | u128::from(pair[1]));
    edges.chain(words.iter().map(|&word| word as i64 as u128)).chain(joined).collect()
}

/// Each value with the first 32, which are the edges, and with the one after it.
fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    let edges = values.iter().flat_map(|&a| values.iter().take(32).map(move |&b| (a, b)));
    edges.chain(values.windows(2).map(|pair| (pair[0], pair[1])))
}
