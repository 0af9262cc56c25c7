//! What the kernels are made of. [`operation!`](super::operation) names these in other crates, and they are no part
//! of the API.
//!
//! A block takes a *tile*, which is a run of neighbouring items. Which values are joined with which depends only on the
//! lengths, so a sum of floats has the same bits on every run and every device.

// The loops' counters become constants, which keeps the arrays in registers.
#![allow(missing_docs, clippy::needless_range_loop)]

mod look_back;
mod reduce;
mod scan;
mod segments;
mod tile;

pub use look_back::looking_back;
pub use reduce::reducing;
pub use segments::segmenting;
pub use tile::tiling;

pub use super::operation::Kernels;

#[crate::kernels(uses(tiling, reducing, scan::scanning, segmenting))]
pub mod operation_parts {
    pub use {reducing::*, scanning::*, segmenting::*, tiling::*};

    /// Tells a closure its parameters' types.
    pub fn apply<T>(a: T, b: T, join: impl Fn(T, T) -> T) -> T {
        join(a, b)
    }
}
