//! Words that follow one another in a page.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};

use super::Region;
use super::page::PAGE_BYTES;
use crate::lanes::WARP;
use crate::row::Row;

pub(crate) struct Span<'r> {
    words: &'r [AtomicU32],
    /// Their bytes that hold no value. `None` if the page has none.
    marks: Option<&'r [AtomicU8]>,
}

impl Region {
    /// `count` words from `offset` on, unless those leave its page.
    #[inline(always)]
    pub fn span(&self, offset: usize, count: usize) -> Option<Span<'_>> {
        let (page, first) = (self.page(offset), offset % PAGE_BYTES / 4);
        let words = page.words.get(first..first + count)?;
        Some(Span { words, marks: page.marks().map(|marks| &marks[first..][..count]) })
    }
}

impl Span<'_> {
    /// Itself, if all its bytes hold values.
    #[inline(always)]
    pub fn written(self) -> Option<Self> {
        match self.marks {
            Some(marks) if marks.iter().fold(0, |any, marks| any | marks.load(Relaxed)) != 0 => {
                None
            }
            _ => Some(self),
        }
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u32 {
        self.words[index].load(Relaxed)
    }

    /// Loads one element of each lane's vector of `N` words.
    #[inline(always)]
    pub fn read<const N: usize>(&self, element: usize, row: &mut Row) {
        let words = &self.words[element..][..(WARP - 1) * N + 1];
        each_lane!(|lane| row.0[lane] = words[lane * N].load(Relaxed));
    }

    /// Loads an element of one or two bytes for each lane.
    #[inline(always)]
    pub fn unpack<const SIZE: usize>(&self, row: &mut Row) {
        let mut bytes = [0; WARP * 2];
        for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(&self.words[..WARP * SIZE / 4])
        {
            *bytes = word.load(Relaxed).to_le_bytes();
        }
        // If the compiler knew these, it would cut up each word alone and use no vectors.
        let bytes = std::hint::black_box(&bytes);
        each_lane!(|lane| row.0[lane] = match SIZE {
            1 => bytes[lane].into(),
            _ => u16::from_le_bytes([bytes[lane * 2], bytes[lane * 2 + 1]]).into(),
        });
    }

    /// Stores each lane's vector.
    #[inline(always)]
    pub fn write<const N: usize>(&self, elements: [&Row; N]) {
        for (element, row) in elements.iter().enumerate() {
            let words = &self.words[element..][..(WARP - 1) * N + 1];
            each_lane!(|lane| words[lane * N].store(row.0[lane], Relaxed));
        }
        if let Some(marks) = self.marks {
            marks[..WARP * N].iter().for_each(|marks| marks.store(0, Relaxed));
        }
    }
}
