//! Every form of sort, and the checks of its arguments.

use std::any::type_name;
use std::ops::Range;

use super::super::Count;
use super::super::checks::same_len;
use super::super::scratch::unwritten;
use super::records::Keys;
use super::segments::Segments;
use super::{SortKey, require_indexable};
use crate::error::{Error, Result};
use crate::{DeviceCopy, Slice, Stream};

/// Sorts in descending order, or by some of the keys' bits. Its methods are otherwise the functions of the same names.
///
/// ```
/// # use cudarun::algorithms::SortOptions;
/// # let gpu = cudarun::Gpu::auto()?;
/// let mut keys = gpu.upload(&[0x21u32, 0x13, 0x32, 0x03])?;
/// SortOptions::new().descending().bits(0..4).sort(&gpu, &mut keys)?;
/// assert_eq!(keys.to_vec()?, [0x13, 0x03, 0x32, 0x21]);
/// # cudarun::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SortOptions {
    is_descending: bool,
    bits: Option<Range<u32>>,
}

impl SortOptions {
    /// Ascending, by the whole key.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the greatest key first. Equal keys still keep their order.
    pub fn descending(self) -> Self {
        Self { is_descending: true, ..self }
    }

    /// Compares only these bits of each key, which must be an unsigned integer of up to 64 bits. Bit 0 is the lowest.
    ///
    /// A long sort takes a pass for each 8 bits, so this saves time where the keys are known to be small.
    /// Keys below `n` need `0..n.next_power_of_two().ilog2()`.
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// As [`sort`](super::sort).
    pub fn sort<K: SortKey>(&self, stream: &Stream, keys: &mut Slice<K>) -> Result<()> {
        self.keys(keys)?.sort(stream, &mut keys.cast_mut()?, &mut unwritten(stream, 0)?, None)
    }

    /// As [`sort_pairs`](super::sort_pairs).
    pub fn sort_pairs<K: SortKey, V: DeviceCopy>(
        &self,
        stream: &Stream,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
    ) -> Result<()> {
        same_len("sort_pairs", ("values", values.len()), ("keys", keys.len()))?;
        self.keys(keys)?.sort(stream, &mut keys.cast_mut()?, &mut values.cast_mut()?, None)
    }

    /// As [`argsort`](super::argsort).
    pub fn argsort<K: SortKey, I: Count>(
        &self,
        stream: &Stream,
        keys: &Slice<K>,
        indices: &mut Slice<I>,
    ) -> Result<()> {
        same_len("argsort", ("indices", indices.len()), ("keys", keys.len()))?;
        require_indexable::<I>("argsort", keys.len())?;
        let sorted =
            self.keys(keys)?.sorted_indices(stream, &keys.cast()?, size_of::<I>(), None)?;
        stream.copy(&sorted.0.cast()?, indices)
    }

    /// As [`segmented_sort`](super::segmented_sort).
    pub fn segmented_sort<K: SortKey, I: Count>(
        &self,
        stream: &Stream,
        keys: &mut Slice<K>,
        offsets: &Slice<I>,
    ) -> Result<()> {
        self.in_segments("segmented_sort", stream, keys, &mut unwritten(stream, 0)?, offsets)
    }

    /// As [`segmented_sort_pairs`](super::segmented_sort_pairs).
    pub fn segmented_sort_pairs<K: SortKey, V: DeviceCopy, I: Count>(
        &self,
        stream: &Stream,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
        offsets: &Slice<I>,
    ) -> Result<()> {
        let name = "segmented_sort_pairs";
        same_len(name, ("values", values.len()), ("keys", keys.len()))?;
        self.in_segments(name, stream, keys, &mut values.cast_mut()?, offsets)
    }

    fn in_segments<K: SortKey, I: Count>(
        &self,
        name: &str,
        stream: &Stream,
        keys: &mut Slice<K>,
        values: &mut Slice<u8>,
        offsets: &Slice<I>,
    ) -> Result<()> {
        if offsets.is_empty() {
            return Err(Error::invalid(format!(
                "`{name}` needs one more offset than there are segments, but `offsets` is empty; \
                 for no segments, pass a single 0"
            )));
        }
        let known = self.keys(keys)?;
        let (len, keys) = (keys.len(), &mut keys.cast_mut::<u8>()?);
        let segments = Segments::check(stream, offsets, len, (keys, values))?;
        known.sort(stream, keys, values, Some(&segments))
    }

    fn keys<K: SortKey>(&self, keys: &Slice<K>) -> Result<Keys> {
        let keys = Keys::of(keys, self.is_descending);
        match &self.bits {
            Some(bits) => keys.within(bits.clone(), type_name::<K>()),
            None => Ok(keys),
        }
    }
}
