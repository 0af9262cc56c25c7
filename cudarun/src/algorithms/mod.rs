//! Sorts, sums and scans of whole buffers.

#[allow(dead_code)]
mod checks;
#[allow(dead_code)]
mod scratch;

mod sort;

#[doc(hidden)]
pub use sort::Columns;
pub use sort::{
    Index, SortKey, SortOptions, argsort, segmented_sort, segmented_sort_pairs, sort,
    sort_descending, sort_key, sort_pairs, sort_pairs_descending, top_k,
};
