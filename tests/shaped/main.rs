//! Arrays with a shape, `grid::each` and fitted launches, on whatever device `Gpu::auto` opens.

mod each;
mod fitted;
mod indexing;
mod speed;
mod views;

use std::panic::{AssertUnwindSafe, catch_unwind};

use cudarun::prelude::*;

/// 0, 1, 2 and so on, so that an element tells where it came from.
fn counting(gpu: &Gpu, len: usize) -> Buffer<u32> {
    gpu.upload(&(0..len as u32).collect::<Vec<_>>()).unwrap()
}

#[track_caller]
fn assert_panics<T>(work: impl FnOnce() -> T, phrase: &str) {
    let Err(payload) = catch_unwind(AssertUnwindSafe(work)) else { panic!("it did not panic") };
    let message = payload.downcast_ref::<String>().map(String::as_str);
    let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap();
    assert!(message.contains(phrase), "{phrase:?} is not in: {message}");
}

#[kernel(D = [1, 2, 3, 4])]
fn copy<const D: usize>(x: Shaped<u32, D>, y: ShapedMut<u32, D>) {
    for (index, out) in grid::each(y) {
        *out = x[index];
    }
}
