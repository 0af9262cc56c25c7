//! A whole warp's loads and stores.

use std::sync::atomic::Ordering::Relaxed;

use super::page::{PAGE_BYTES, Page};
use super::{Offsets, Region};
use crate::lanes::{Lanes, WARP, low_bits};
use crate::row::{Row, join, split};

impl Page {
    /// Loads the word that each lane is in, and tells whether any has a byte with no value.
    fn gather(&self, offsets: &Offsets<'_>, words: &mut Row) -> bool {
        each_word!(offsets, &self.words, |lane, word| words.0[lane] = word.load(Relaxed));
        let mut unwritten = 0;
        if !self.unwritten.is_empty() {
            each_word!(offsets, &self.unwritten, |_lane, marks| unwritten |= marks.load(Relaxed));
        }
        unwritten != 0
    }

    fn scatter(&self, offsets: &Offsets<'_>, words: &Row) {
        each_word!(offsets, &self.words, |lane, word| word.store(words.0[lane], Relaxed));
        if !self.unwritten.is_empty() {
            each_word!(offsets, &self.unwritten, |_lane, marks| marks.store(0, Relaxed));
        }
    }

    /// Stores elements of one or two bytes that make up whole words from `offset` on.
    fn pack(&self, offset: usize, size: usize, values: &Row) {
        let (bits, words) = (size as u32 * 8, &self.words[offset % PAGE_BYTES / 4..]);
        for (word, parts) in words.iter().zip(values.0.chunks(4 / size)) {
            let add = |whole: u32, part: &u32| whole << bits | part & low_bits(bits) as u32;
            word.store(parts.iter().rfold(0, add), Relaxed);
        }
        self.mark(offset, size * WARP, 0);
    }
}

impl Region {
    #[inline(always)]
    fn shared_page(&self, offsets: &Offsets<'_>) -> Option<&Page> {
        (self.slots.len() == 1 || offsets.share_a_page()).then(|| self.page(offsets.first()))
    }

    /// Loads `size` bytes for each lane, and returns those that found bytes with no value.
    #[inline]
    pub fn gather(&self, offsets: &Offsets<'_>, size: usize, [low, high]: [&mut Row; 2]) -> Lanes {
        let may_be_spoiled = match self.shared_page(offsets) {
            Some(page) if size == 4 => page.gather(offsets, low),
            Some(page) if size == 8 => {
                page.gather(offsets, low) | page.gather(&offsets.plus(4), high)
            }
            Some(page) => {
                let may_be_spoiled = page.gather(offsets, low);
                keep_parts(offsets, size, low);
                may_be_spoiled
            }
            None => self.gather_apart(offsets, size, low, high),
        };
        if may_be_spoiled { self.spoiled(offsets, size) } else { Lanes::NONE }
    }

    fn gather_apart(
        &self,
        offsets: &Offsets<'_>,
        size: usize,
        low: &mut Row,
        high: &mut Row,
    ) -> bool {
        let (mut scratch, mut any_unwritten) = (None, 0);
        let row = offsets.row(&mut scratch);
        for lane in offsets.lanes {
            let offset = offsets.origin + row.0[lane] as usize;
            let (value, unwritten) = self.page(offset).load(offset, size);
            ([low.0[lane], high.0[lane]], any_unwritten) =
                (split(value), any_unwritten | unwritten);
        }
        any_unwritten != 0
    }

    #[cold]
    fn spoiled(&self, offsets: &Offsets<'_>, size: usize) -> Lanes {
        Lanes::matching(|lane| {
            offsets.lanes.has(lane) && self.unwritten(offsets.at(lane), size) != 0
        })
    }

    /// Stores a whole value for each lane, from the lowest on.
    #[inline]
    pub fn scatter(&self, offsets: &Offsets<'_>, size: usize, [low, high]: [&Row; 2]) {
        match self.shared_page(offsets) {
            Some(page) if size >= 4 => {
                page.scatter(offsets, low);
                if size == 8 {
                    page.scatter(&offsets.plus(4), high);
                }
            }
            Some(page) if offsets.are_contiguous(size) && offsets.first().is_multiple_of(4) => {
                page.pack(offsets.first(), size, low)
            }
            _ => {
                for lane in offsets.lanes {
                    self.store(offsets.at(lane), size, join(low.0[lane], high.0[lane]), 0);
                }
            }
        }
    }
}

/// Cuts each lane's element of one or two bytes out of the word that it is in.
fn keep_parts(offsets: &Offsets<'_>, size: usize, words: &mut Row) {
    let (mut scratch, mask) = (None, low_bits(size as u32 * 8) as u32);
    let (row, origin) = (offsets.row(&mut scratch), offsets.origin as u32);
    // Two choices between fixed shifts vectorise better than a shift that varies.
    each_lane!(|lane| {
        let (word, offset) = (words.0[lane], row.0[lane].wrapping_add(origin));
        let half = if offset & 2 != 0 { word >> 16 } else { word };
        words.0[lane] = mask & if offset & 1 != 0 { half >> 8 } else { half };
    });
}
