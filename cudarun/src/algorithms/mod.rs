//! Sorts, sums and scans of whole buffers.

mod checks;
mod count;
mod extremes;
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
