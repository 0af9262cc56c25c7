//! Sorts, sums and scans of whole buffers.
//!
//! ```
//! use cudarun::{Gpu, algorithms};
//!
//! let gpu = Gpu::auto()?;
//! let (x, mut sums) = (gpu.upload(&[3, 1, 4])?, gpu.zeros(3)?);
//! assert_eq!(algorithms::sum(&gpu, &x)?, 8);
//! algorithms::prefix_sum(&gpu, &x, &mut sums)?;
//! assert_eq!(sums.to_vec()?, [0, 3, 4]);
//! # cudarun::Result::<()>::Ok(())
//! ```
//!
//! Each takes a stream or a `Gpu` first. One that returns a value waits for it, and has a twin whose name ends in
//! `_into`, which leaves the value on the device. All others only queue their work, so they may be captured.
//! [`operation!`] gives the sums and scans to a type or an operation of your own.

mod checks;
mod count;
mod extremes;
#[cfg(all(test, feature = "emulator"))]
mod forms;
mod histogram;
mod macros;
mod offsets;
mod operation;
mod reduction;
mod scratch;
mod select;
mod sort;
mod sums;
mod unique;

#[doc(hidden)]
#[path = "parts/mod.rs"]
pub mod __parts;

use __parts as parts;
pub use count::Count;
pub use extremes::{
    Ordered, argmax, argmax_into, argmin, argmin_into, max, max_into, min, min_into,
};
pub use histogram::{Binned, histogram};
pub use operation::Operation;
pub use select::{select, select_into};
#[doc(hidden)]
pub use sort::Columns;
pub use sort::{
    SortKey, SortOptions, argsort, segmented_sort, segmented_sort_pairs, sort, sort_descending,
    sort_key, sort_pairs, sort_pairs_descending, top_k,
};
pub use sums::{Summable, inclusive_prefix_sum, prefix_sum, segmented_sum, sum, sum_into};
pub use unique::{unique, unique_into};

#[doc(inline)]
pub use crate::__operation as operation;
