//! Sorts keys and values of any type. What the kernels cannot move themselves is moved by sorted indices.

use std::ops::Range;

use super::indices::{Indices, counting, index_size};
use super::key::{Column, Columns, SortKey};
use super::numbers;
use super::order::Order;
use super::segments::Segments;
use crate::error::{Error, Result};
use crate::{Buffer, Slice, Stream};

/// What a sort knows of its keys.
pub(super) struct Keys {
    pub len: usize,
    /// The bytes of one.
    pub size: usize,
    columns: Columns,
    bits: Option<Range<u32>>,
}

impl Keys {
    pub fn of<K: SortKey>(keys: &Slice<K>, is_descending: bool) -> Self {
        let mut columns = Columns::default();
        K::columns(0, is_descending, &mut columns);
        Self { len: keys.len(), size: size_of::<K>(), columns, bits: None }
    }

    /// Only these bits count.
    pub fn within(self, bits: Range<u32>, name: &str) -> Result<Self> {
        let problem = match self.columns.0[..] {
            [only] if only.class == super::key::Class::Unsigned => {
                if bits.start <= bits.end && bits.end <= only.bits().end {
                    return Ok(Self { bits: Some(bits), ..self });
                }
                format!("give a range within {:?}", only.bits())
            }
            _ => "that takes an unsigned integer of up to 64 bits, so cast the buffer".into(),
        };
        Err(Error::invalid(format!("cannot sort by bits {bits:?} of a `{name}`; {problem}")))
    }

    fn order(&self, column: Column) -> Order {
        column.order(self.bits.clone().unwrap_or(column.bits()))
    }

    /// Their order, if each is one aligned number.
    pub fn as_numbers(&self, keys: &Slice<u8>) -> Option<Order> {
        let [only] = self.columns.0[..] else { return None };
        let is_plain = only.width == self.size && keys.address().is_multiple_of(self.size as u64);
        is_plain.then(|| self.order(only))
    }

    /// Nothing changes until all the scratch memory is there.
    pub fn sort(
        &self,
        stream: &Stream,
        keys: &mut Slice<u8>,
        values: &mut Slice<u8>,
        segments: Option<&Segments>,
    ) -> Result<()> {
        if self.len < 2 {
            return Ok(());
        }
        let (value_size, index_size) = (values.len() / self.len, index_size(self.len));
        let (indices, sorted_keys) = match self.as_numbers(keys) {
            Some(order) if numbers::moves(values, value_size) => {
                return numbers::sort(stream, (keys, self.size), values, order, segments);
            }
            _ => self.sorted_indices(stream, keys, index_size, segments)?,
        };
        let indices = Indices::new(&indices, index_size)?;
        let sorted_keys = match sorted_keys {
            Some(keys) => keys,
            None => indices.gather(stream, keys, self.size, 0..self.size)?,
        };
        let sorted_values = indices.gather(stream, values, value_size, 0..value_size)?;
        stream.copy(&sorted_keys, keys)?;
        stream.copy(&sorted_values, values)
    }

    /// The keys' indices in sorted order, and the sorted keys if those come with them.
    pub fn sorted_indices(
        &self,
        stream: &Stream,
        keys: &Slice<u8>,
        index_size: usize,
        segments: Option<&Segments>,
    ) -> Result<(Buffer<u8>, Option<Buffer<u8>>)> {
        let mut indices = counting(stream, self.len, index_size)?;
        if let Some(order) = self.as_numbers(keys) {
            let mut sorted = stream.duplicate(keys)?;
            numbers::sort(stream, (&mut sorted, self.size), &mut indices, order, segments)?;
            return Ok((indices, Some(sorted)));
        }
        // Each sort is stable, so the last decides first.
        for &column in self.columns.0.iter().rev() {
            let (part, order) = (column.offset..column.offset + column.width, self.order(column));
            let mut part =
                Indices::new(&indices, index_size)?.gather(stream, keys, self.size, part)?;
            numbers::sort(stream, (&mut part, column.width), &mut indices, order, segments)?;
        }
        Ok((indices, None))
    }
}
