//! Indices of 32 or 64 bits, and moving elements of any size by them.

use super::super::scratch::unwritten;
use crate::error::Result;
use crate::{Buffer, DeviceCopy, Slice, Stream, View};

/// A buffer of indices or offsets, with their type left out.
#[derive(Clone)]
pub(super) struct Indices<'a> {
    words: View<'a, u32>,
    is_wide: bool,
}

impl<'a> Indices<'a> {
    /// Each has `size` bytes.
    pub fn new<T: DeviceCopy>(indices: &'a Slice<T>, size: usize) -> Result<Self> {
        Ok(Self { words: indices.cast()?, is_wide: size == 8 })
    }

    pub fn len(&self) -> usize {
        self.words.len() >> u32::from(self.is_wide)
    }

    pub fn args(&self) -> moving::NumbersArgs<'_> {
        moving::NumbersArgs { words: &self.words, is_wide: self.is_wide }
    }

    /// Takes a part of the row at each index, from rows of `stride` bytes.
    pub fn gather(
        &self,
        stream: &Stream,
        rows: &Slice<u8>,
        stride: usize,
        part: std::ops::Range<usize>,
    ) -> Result<Buffer<u8>> {
        let mut gathered = unwritten(stream, self.len() * part.len())?;
        let (launch, shape) = (stream.fitted(), [stride, part.start, part.len()]);
        if (rows.address() as usize | stride | part.start | part.len()).is_multiple_of(4) {
            let (rows, shape) = (rows.cast::<u32>()?, shape.map(|bytes| bytes / 4));
            moving::gather(launch, &rows, shape, self.args(), &mut gathered.cast_mut()?)?;
        } else {
            moving::gather(launch, rows, shape, self.args(), &mut gathered)?;
        }
        Ok(gathered)
    }
}

/// The bytes that it takes to index `len` elements.
pub(super) fn index_size(len: usize) -> usize {
    if len <= 1 << 32 { 4 } else { 8 }
}

/// The numbers below `len`, in `size` bytes each.
pub(super) fn counting(stream: &Stream, len: usize, size: usize) -> Result<Buffer<u8>> {
    let mut indices = unwritten(stream, len * size)?;
    moving::count_up(stream.fitted(), &mut indices.cast_mut()?, size == 8)?;
    Ok(indices)
}

#[crate::kernels(uses(super::super::parts::segmenting))]
pub(super) mod moving {
    /// Each is one word, or two with the low one first.
    pub struct Numbers<'a> {
        pub words: &'a [u32],
        pub is_wide: bool,
    }

    impl Numbers<'_> {
        pub fn len(&self) -> usize {
            self.words.len() >> self.is_wide as u32
        }

        pub fn at(&self, index: usize) -> usize {
            segmenting::offset(self.words, self.is_wide, index)
        }
    }

    #[kernel]
    pub fn count_up(words: &mut [u32], is_wide: bool) {
        for (index, word) in grid::each(words) {
            *word = if is_wide { (index / 2) >> (index % 2 * 32) } else { index } as u32;
        }
    }

    #[kernel(T = [u8, u32])]
    pub fn gather<T: Copy>(
        rows: &[T],
        [stride, first, width]: [usize; 3],
        indices: Numbers,
        gathered: &mut [T],
    ) {
        for (index, element) in grid::each(gathered) {
            *element = rows[indices.at(index / width) * stride + first + index % width];
        }
    }
}
