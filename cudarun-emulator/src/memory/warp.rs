//! A whole warp's loads and stores.

use std::sync::atomic::Ordering::Relaxed;

use super::page::{PAGE_BYTES, Page};
use super::{Offsets, Region};
use crate::lanes::{Lanes, WARP, low_bits};
use crate::row::Row;

/// Runs `$body` with each lane and its item of `$items`, which has one for each word of their shared page.
macro_rules! each_word {
    ($offsets:ident + $skip:ident, $items:expr, |$lane:ident, $item:ident| $body:expr) => {{
        let (items, affine) = (&$items[$skip / 4..], $offsets.affine());
        match (&$offsets.row, $offsets.lanes == Lanes::ALL) {
            (Some(row), true) => each_lane!(|$lane| {
                let $item = &items[row.0[$lane] as usize % PAGE_BYTES / 4];
                $body
            }),
            (Some(row), false) => {
                for $lane in $offsets.lanes {
                    let $item = &items[row.0[$lane] as usize % PAGE_BYTES / 4];
                    $body
                }
            }
            (None, true) => each_lane!(|$lane| {
                let $item = &items[affine.at($lane) as usize % PAGE_BYTES / 4];
                $body
            }),
            (None, false) => {
                for $lane in $offsets.lanes {
                    let $item = &items[affine.at($lane) as usize % PAGE_BYTES / 4];
                    $body
                }
            }
        }
    }};
}

impl Page {
    /// Loads the word that each lane is in, and tells whether any has a byte with no value.
    #[inline(never)]
    fn gather(&self, offsets: &Offsets, skip: usize, words: &mut Row) -> bool {
        each_word!(offsets + skip, self.words, |lane, word| words.0[lane] = word.load(Relaxed));
        let mut unwritten = 0;
        if let Some(marks) = self.marks() {
            each_word!(offsets + skip, marks, |_lane, marks| unwritten |= marks.load(Relaxed));
        }
        unwritten != 0
    }

    #[inline(never)]
    fn scatter(&self, offsets: &Offsets, skip: usize, words: &Row) {
        each_word!(offsets + skip, self.words, |lane, word| word.store(words.0[lane], Relaxed));
        if let Some(marks) = self.marks() {
            each_word!(offsets + skip, marks, |_lane, marks| marks.store(0, Relaxed));
        }
    }

    /// [`Page::gather`] of every `STEP`th word from `offset` on. `None` if those leave the page.
    #[inline(never)]
    fn gather_run<const STEP: usize>(&self, offset: usize, words: &mut Row) -> Option<bool> {
        let first = offset % PAGE_BYTES / 4;
        let (run, mut unwritten) = (self.words.get(first..first + (WARP - 1) * STEP + 1)?, 0);
        each_lane!(|lane| words.0[lane] = run[lane * STEP].load(Relaxed));
        if let Some(marks) = self.marks() {
            let marks = &marks[first..][..run.len()];
            each_lane!(|lane| unwritten |= marks[lane * STEP].load(Relaxed));
        }
        Some(unwritten != 0)
    }

    #[inline(never)]
    fn scatter_run<const STEP: usize>(&self, offset: usize, words: &Row) -> Option<()> {
        let first = offset % PAGE_BYTES / 4;
        let run = self.words.get(first..first + (WARP - 1) * STEP + 1)?;
        each_lane!(|lane| run[lane * STEP].store(words.0[lane], Relaxed));
        if let Some(marks) = self.marks() {
            let marks = &marks[first..][..run.len()];
            each_lane!(|lane| marks[lane * STEP].store(0, Relaxed));
        }
        Some(())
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
    fn has_one_page(&self, offsets: &Offsets) -> bool {
        self.slots.len() == 1 || offsets.share_a_page()
    }

    /// Loads `size` bytes for each lane, and returns those that found bytes with no value.
    #[inline(always)]
    pub fn gather(
        &self,
        offsets: &Offsets,
        skip: usize,
        size: usize,
        [low, high]: [&mut Row; 2],
    ) -> Lanes {
        let mut may_be_spoiled = self.gather_words(offsets, skip & !3, low);
        match size {
            4 => {}
            8 => may_be_spoiled |= self.gather_words(offsets, skip + 4, high),
            _ => keep_parts(offsets, skip, size, low),
        }
        if may_be_spoiled { self.spoiled(offsets, skip, size) } else { Lanes::NONE }
    }

    #[inline(always)]
    fn gather_words(&self, offsets: &Offsets, skip: usize, words: &mut Row) -> bool {
        let (page, first) =
            (self.page(offsets.first), (offsets.affine().base as usize).wrapping_add(skip));
        // It does no harm to load for lanes that are not running, while they are in the page.
        let is_run = offsets.row.is_none() && first ^ offsets.first < PAGE_BYTES;
        let run = match if is_run { offsets.stride } else { 0 } {
            4 => page.gather_run::<1>(first, words),
            8 => page.gather_run::<2>(first, words),
            16 => page.gather_run::<4>(first, words),
            _ => None,
        };
        match run {
            Some(may_be_spoiled) => may_be_spoiled,
            None if self.has_one_page(offsets) => page.gather(offsets, skip, words),
            None => self.gather_apart(offsets, skip, words),
        }
    }

    #[inline(never)]
    fn gather_apart(&self, offsets: &Offsets, skip: usize, words: &mut Row) -> bool {
        let (origin, mut scratch, mut any_unwritten) = (offsets.origin() + skip, None, 0);
        let row = offsets.words(&mut scratch);
        for lane in offsets.lanes {
            let offset = origin + row.0[lane] as usize;
            let (page, index) = (self.page(offset), offset % PAGE_BYTES / 4);
            words.0[lane] = page.words[index].load(Relaxed);
            if let (true, Some(marks)) = (self.is_checked, page.marks()) {
                any_unwritten |= marks[index].load(Relaxed);
            }
        }
        any_unwritten != 0
    }

    /// Adds each lane's term to its word in turn, and gives what each found. It does nothing, and returns false,
    /// unless the words share a page and all have values.
    pub fn add_words(&self, offsets: &Offsets, terms: &Row, found: &mut Row) -> bool {
        let (page, skip, mut unwritten) = (self.page(offsets.first), 0, 0);
        if !self.has_one_page(offsets) {
            return false;
        }
        if let Some(marks) = page.marks() {
            each_word!(offsets + skip, marks, |_lane, marks| unwritten |= marks.load(Relaxed));
        }
        if unwritten == 0 {
            each_word!(offsets + skip, page.words, |lane, word| {
                found.0[lane] = word.load(Relaxed);
                word.store(found.0[lane].wrapping_add(terms.0[lane]), Relaxed);
            });
        }
        unwritten == 0
    }

    #[cold]
    fn spoiled(&self, offsets: &Offsets, skip: usize, size: usize) -> Lanes {
        Lanes::matching(|lane| {
            offsets.lanes.has(lane) && self.unwritten(offsets.at(lane) + skip, size) != 0
        })
    }

    /// Stores a whole value for each lane, from the lowest on.
    #[inline(always)]
    pub fn scatter(&self, offsets: &Offsets, skip: usize, size: usize, [low, high]: [&Row; 2]) {
        if size < 4 {
            return self.scatter_apart(offsets, skip, size, low);
        }
        self.scatter_words(offsets, skip, low);
        if size == 8 {
            self.scatter_words(offsets, skip + 4, high);
        }
    }

    #[inline(always)]
    fn scatter_words(&self, offsets: &Offsets, skip: usize, words: &Row) {
        let (page, first) = (self.page(offsets.first), offsets.first + skip);
        let run = match offsets.warp_stride() {
            4 => page.scatter_run::<1>(first, words),
            8 => page.scatter_run::<2>(first, words),
            16 => page.scatter_run::<4>(first, words),
            _ => None,
        };
        match run {
            Some(()) => {}
            None if self.has_one_page(offsets) => page.scatter(offsets, skip, words),
            None => self.scatter_apart(offsets, skip, 4, words),
        }
    }

    #[inline(never)]
    fn scatter_apart(&self, offsets: &Offsets, skip: usize, size: usize, values: &Row) {
        let (first, origin, mut scratch) = (offsets.first, offsets.origin() + skip, None);
        if size < 4
            && offsets.warp_stride() == size as isize
            && first.is_multiple_of(4)
            && offsets.share_a_page()
        {
            return self.page(first).pack(first, size, values);
        }
        let row = offsets.words(&mut scratch);
        for lane in offsets.lanes {
            self.store(origin + row.0[lane] as usize, size, values.0[lane].into(), 0);
        }
    }
}

/// Cuts each lane's element of one or two bytes out of the word that it is in.
#[inline(never)]
fn keep_parts(offsets: &Offsets, skip: usize, size: usize, words: &mut Row) {
    let (mut scratch, mask) = (None, low_bits(size as u32 * 8) as u32);
    let row = offsets.words(&mut scratch);
    // Two choices between fixed shifts vectorise better than a shift that varies.
    each_lane!(|lane| {
        let (word, offset) = (words.0[lane], row.0[lane] | skip as u32);
        let half = if offset & 2 != 0 { word >> 16 } else { word };
        words.0[lane] = mask & if offset & 1 != 0 { half >> 8 } else { half };
    });
}
