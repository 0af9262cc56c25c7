//! An array whose rows are padded, so that each is aligned.

use std::fmt;

use super::{Buffer, MOST_ELEMENTS, ShapedView, ShapedViewMut, Slice};
use crate::backend::ALLOCATION_ALIGN;
use crate::error::{Error, Result};

/// An array with `D` axes in which each row starts at a multiple of 256 bytes, from
/// [`Stream::pitched`](crate::Stream::pitched). A warp then reads any row in whole lines of the cache.
pub struct PitchedBuffer<T, const D: usize> {
    buffer: Buffer<T>,
    shape: [usize; D],
    strides: [usize; D],
}

impl<T, const D: usize> PitchedBuffer<T, D> {
    /// `allocate` is asked for so many elements.
    pub(crate) fn new(
        shape: [usize; D],
        allocate: impl FnOnce(usize) -> Result<Buffer<T>>,
    ) -> Result<Self> {
        const { assert!(D > 1, "a pitched array has at least two axes") };
        // The fewest elements that fill a whole number of the alignment.
        let step =
            ALLOCATION_ALIGN >> size_of::<T>().trailing_zeros().min(ALLOCATION_ALIGN.ilog2());
        let mut padded = shape;
        padded[D - 1] = shape[D - 1].checked_next_multiple_of(step).unwrap_or(usize::MAX);
        if padded.iter().fold(1, |count, &size| size.max(1).saturating_mul(count)) > MOST_ELEMENTS {
            return Err(Error::out_of_memory(format!(
                "shape {shape:?} is larger than any device holds; check how it was computed"
            )));
        }
        let buffer = allocate(padded.iter().product())?;
        Ok(Self { strides: buffer.shaped(padded).strides(), buffer, shape })
    }

    /// The size of each axis, outermost first.
    pub fn shape(&self) -> [usize; D] {
        self.shape
    }

    /// The number of elements from the start of one row to the next.
    pub fn pitch(&self) -> usize {
        self.strides[D - 2]
    }

    /// What a launcher takes for a [`Shaped`](crate::device::Shaped).
    pub fn view(&self) -> ShapedView<'_, T, D> {
        self.buffer.strided(self.shape, self.strides)
    }

    /// What a launcher takes for a [`ShapedMut`](crate::device::ShapedMut).
    pub fn view_mut(&mut self) -> ShapedViewMut<'_, T, D> {
        self.buffer.strided_mut(self.shape, self.strides)
    }

    /// All the rows with their padding, for a kernel or a library that takes a slice and a pitch.
    pub fn padded(&self) -> &Slice<T> {
        &self.buffer
    }

    /// Like [`padded`](Self::padded), for writing.
    pub fn padded_mut(&mut self) -> &mut Slice<T> {
        &mut self.buffer
    }
}

impl<T, const D: usize> fmt::Debug for PitchedBuffer<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
