//! Where in a region each lane of an access is.

use super::page::PAGE_BYTES;
use crate::lanes::{Lanes, WARP};
use crate::row::{Affine, Row, Words};

/// A lane's offset is `origin` plus its word. If the words are affine, they do not wrap between `lanes`.
#[derive(Clone, Copy)]
pub(crate) struct Offsets<'r> {
    /// A multiple of 4 GiB, plus a few bytes that take no lane into another page.
    pub origin: usize,
    pub words: Words<'r>,
    /// There is at least one. The words of the other lanes mean nothing.
    pub lanes: Lanes,
}

impl Offsets<'_> {
    #[inline(always)]
    pub fn at(&self, lane: usize) -> usize {
        self.origin + self.words.at(lane) as usize
    }

    #[inline(always)]
    pub fn first(&self) -> usize {
        self.at(self.lanes.0.trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn plus(&self, bytes: usize) -> Self {
        Self { origin: self.origin + bytes, ..*self }
    }

    /// Whether the whole warp is at neighbouring elements of `size` bytes.
    #[inline(always)]
    pub fn are_contiguous(&self, size: usize) -> bool {
        matches!(self.words, Words::Affine(Affine { stride, .. }) if stride as usize == size)
            && self.lanes == Lanes::ALL
    }

    #[inline(always)]
    pub(super) fn share_a_page(&self) -> bool {
        let first = self.words.at(self.lanes.0.trailing_zeros() as usize);
        match self.words {
            Words::Dense(row) => {
                (row.differing(first, !(PAGE_BYTES as u32 - 1)) & self.lanes).is_empty()
            }
            words => ((words.at(self.lanes.highest().unwrap_or(0)) ^ first) as usize) < PAGE_BYTES,
        }
    }
}

/// Runs `$body` with each lane and its item of `$items`, which has one for each word of their shared page.
macro_rules! each_word {
    ($offsets:expr, $items:expr, |$lane:ident, $item:ident| $body:expr) => {{
        let (offsets, items): (&Offsets<'_>, &[_]) = ($offsets, $items);
        let (mut scratch, shift) = (None, offsets.origin % PAGE_BYTES);
        if let Some(run) = offsets.run(items) {
            each_lane!(|$lane| {
                let $item = &run[$lane];
                $body
            });
        } else if offsets.lanes == Lanes::ALL {
            let row = offsets.row(&mut scratch);
            each_lane!(|$lane| {
                let $item = &items[(row.0[$lane] as usize % PAGE_BYTES + shift) / 4];
                $body
            });
        } else {
            let row = offsets.row(&mut scratch);
            for $lane in offsets.lanes {
                let $item = &items[(row.0[$lane] as usize % PAGE_BYTES + shift) / 4];
                $body
            }
        }
    }};
}

impl<'r> Offsets<'r> {
    /// The lanes' items, if they are contiguous words.
    #[inline(always)]
    pub(super) fn run<'i, T>(&self, items: &'i [T]) -> Option<&'i [T; WARP]> {
        if self.are_contiguous(4) {
            items[self.first() % PAGE_BYTES / 4..].first_chunk()
        } else {
            None
        }
    }

    /// The words, written out in `scratch` if need be.
    #[inline(always)]
    pub fn row<'s>(&self, scratch: &'s mut Option<Row>) -> &'s Row
    where
        'r: 's,
    {
        match self.words {
            Words::Dense(row) => row,
            words => words.row(scratch.insert(Row::ZERO)),
        }
    }
}
