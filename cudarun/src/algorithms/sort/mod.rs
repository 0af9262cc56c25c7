//! Stable sorts. A short input or segment is merged within one block, and a long one is sorted by radix.

// The kernels' counters become constants, which keeps their arrays in registers.
#![allow(clippy::needless_range_loop)]

mod histogram;
mod indices;
mod key;
mod merge;
mod numbers;
mod onesweep;
mod options;
mod order;
mod records;
mod segments;
mod tiles;
mod top_k;

use std::any::type_name;

pub use key::{Columns, SortKey, sort_key};
pub use options::SortOptions;
pub use top_k::top_k;

use super::Count;
use crate::error::{Error, Result};
use crate::{DeviceCopy, Slice, Stream};

/// Puts `keys` in ascending order. Floats compare as by `total_cmp`.
///
/// ```
/// # let gpu = cudarun::Gpu::auto()?;
/// let mut keys = gpu.upload(&[2.5f32, -1.0, 0.0])?;
/// cudarun::algorithms::sort(&gpu, &mut keys)?;
/// assert_eq!(keys.to_vec()?, [-1.0, 0.0, 2.5]);
/// # cudarun::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if there is no room for a second copy of the keys. They are then unchanged.
pub fn sort<K: SortKey>(stream: &Stream, keys: &mut Slice<K>) -> Result<()> {
    SortOptions::new().sort(stream, keys)
}

/// Like [`sort`], with the greatest key first.
pub fn sort_descending<K: SortKey>(stream: &Stream, keys: &mut Slice<K>) -> Result<()> {
    SortOptions::new().descending().sort(stream, keys)
}

/// Like [`sort`], and moves each value with its key. Pairs with equal keys keep their order.
///
/// ```
/// # let gpu = cudarun::Gpu::auto()?;
/// let (mut keys, mut values) = (gpu.upload(&[7u32, 3, 7])?, gpu.upload(&[0.1, 0.2, 0.3])?);
/// cudarun::algorithms::sort_pairs(&gpu, &mut keys, &mut values)?;
/// assert_eq!(values.to_vec()?, [0.2, 0.1, 0.3]);
/// # cudarun::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// As for [`sort`], and [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the lengths differ.
pub fn sort_pairs<K: SortKey, V: DeviceCopy>(
    stream: &Stream,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    SortOptions::new().sort_pairs(stream, keys, values)
}

/// Like [`sort_pairs`], with the greatest key first. Pairs with equal keys still keep their order.
pub fn sort_pairs_descending<K: SortKey, V: DeviceCopy>(
    stream: &Stream,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    SortOptions::new().descending().sort_pairs(stream, keys, values)
}

/// Writes the index of the least key, then that of the next, and so on. Of equal keys, the first comes first.
///
/// # Errors
///
/// As for [`sort_pairs`], and [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if an `I` cannot hold every index.
pub fn argsort<K: SortKey, I: Count>(
    stream: &Stream,
    keys: &Slice<K>,
    indices: &mut Slice<I>,
) -> Result<()> {
    SortOptions::new().argsort(stream, keys, indices)
}

/// Sorts each segment `offsets[i]..offsets[i + 1]` of `keys` by itself. Keys that are in none stay where they are.
///
/// ```
/// # let gpu = cudarun::Gpu::auto()?;
/// let mut keys = gpu.upload(&[9, 8, 7, 2, 1])?;
/// cudarun::algorithms::segmented_sort(&gpu, &mut keys, &gpu.upload(&[0u32, 3, 5])?)?;
/// assert_eq!(keys.to_vec()?, [7, 8, 9, 1, 2]);
/// # cudarun::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// As for [`sort`]. The device checks the offsets. If one is less than the one before it, or past the end of `keys`,
/// nothing is sorted. The next read gives a [`KernelPanic`](crate::ErrorKind::KernelPanic), and so does the stream's next
/// wait. After that the keys can be read as they were.
pub fn segmented_sort<K: SortKey, I: Count>(
    stream: &Stream,
    keys: &mut Slice<K>,
    offsets: &Slice<I>,
) -> Result<()> {
    SortOptions::new().segmented_sort(stream, keys, offsets)
}

/// Like [`segmented_sort`], and moves each value with its key. Pairs with equal keys keep their order.
pub fn segmented_sort_pairs<K: SortKey, V: DeviceCopy, I: Count>(
    stream: &Stream,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
    offsets: &Slice<I>,
) -> Result<()> {
    SortOptions::new().segmented_sort_pairs(stream, keys, values, offsets)
}

fn require_indexable<I: Count>(algorithm: &str, len: usize) -> Result<()> {
    if len.saturating_sub(1) <= I::MOST {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`{algorithm}` cannot give the indices of {len} elements as `{}`; use `usize`",
        type_name::<I>()
    )))
}
