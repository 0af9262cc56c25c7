//! The latest accesses to each word, against which a new one is checked.

use super::conflict::View;
use super::{HappensBefore, ShadowWord};
use crate::lanes::{Lanes, WARP, low_bits};
use crate::memory::Offsets;
use crate::row::Row;

const PAGE_WORDS: usize = 4096;

/// One launch's accesses to a region.
pub(crate) struct ShadowMemory {
    words: usize,
    pages: Vec<Page>,
    /// Whether the launch has written any of it.
    pub is_written: bool,
}

/// It starts with no shadow words, and deepens when one of its words needs more.
#[derive(Default)]
struct Page {
    depth: usize,
    shadows: Vec<u64>,
}

/// The accesses of some lanes of a warp, each within one word.
pub(crate) struct WarpAccess<'a> {
    /// What they have in common.
    pub shadow: ShadowWord,
    /// Some of the lanes of the offsets, each `skip` bytes on from its own.
    pub lanes: Lanes,
    pub offsets: &'a Offsets,
    pub skip: usize,
    pub size: usize,
    /// Whether a lane stores, and leaves the memory as it was.
    pub is_silent: &'a dyn Fn(usize) -> bool,
}

/// A warp's access, laid out for a quick loop.
struct Pass {
    view: View,
    shadow: ShadowWord,
    /// The number of the word at the origin of the offsets. Each lane's is so many further on.
    first: usize,
    words: Row,
    /// The bits of each lane's shadow word that are its own.
    own_bits: Row,
}

impl Pass {
    #[inline(always)]
    fn word_and_shadow(&self, lane: usize) -> (usize, ShadowWord) {
        (
            self.first + self.words.0[lane] as usize,
            ShadowWord(self.shadow.0 | self.own_bits.0[lane] as u64),
        )
    }

    /// Records `lanes` while they are in page number `index` and raise no doubt. Returns the rest.
    #[inline(never)]
    fn run<const DEPTH: usize>(
        &self,
        shadows: &mut [u64],
        index: usize,
        mut lanes: Lanes,
    ) -> Lanes {
        let (words, start, view) =
            (shadows.as_chunks_mut::<DEPTH>().0, index * PAGE_WORDS, self.view);
        while lanes.0 != 0 {
            let (word, new) = self.word_and_shadow(lanes.0.trailing_zeros() as usize % WARP);
            let at = word.wrapping_sub(start);
            if at >= words.len() || !view.admit_plainly(&mut words[at], new) {
                break;
            }
            lanes.0 &= lanes.0 - 1;
        }
        lanes
    }
}

impl ShadowMemory {
    pub fn new(bytes: usize) -> Self {
        Self { words: bytes.div_ceil(4), pages: Vec::new(), is_written: false }
    }

    pub fn clear(&mut self) {
        self.pages.iter_mut().for_each(|page| page.shadows.fill(0));
    }

    pub fn footprint(&self) -> usize {
        self.pages.iter().map(|page| page.shadows.len() * 8).sum()
    }

    /// Records `new`, or returns the access that it races with. A store `is_silent` if it leaves the
    /// memory as it was.
    pub fn record(
        &mut self,
        word: usize,
        new: ShadowWord,
        is_silent: &dyn Fn() -> bool,
        happens_before: &mut HappensBefore<'_>,
    ) -> Result<(), ShadowWord> {
        let view = View::new(new.access_kind(), happens_before);
        self.record_in(&view, word, new, &|_| is_silent(), happens_before)
    }

    #[inline]
    fn record_in(
        &mut self,
        view: &View,
        word: usize,
        new: ShadowWord,
        is_silent: &dyn Fn(usize) -> bool,
        happens_before: &mut HappensBefore<'_>,
    ) -> Result<(), ShadowWord> {
        let (index, at) = (word / PAGE_WORDS, word % PAGE_WORDS);
        let shadows = match self.pages.get_mut(index) {
            Some(Page { depth, shadows }) => &mut shadows[at * *depth..][..*depth],
            None => &mut [],
        };
        if !view.admit(shadows, new, is_silent, happens_before)? {
            self.deepen(index, at, new);
        }
        Ok(())
    }

    /// Records each lane in turn. It stops at one that races, and returns it with the other access.
    pub fn record_warp(
        &mut self,
        &WarpAccess { shadow, mut lanes, offsets, skip, size, is_silent }: &WarpAccess<'_>,
        happens_before: &mut HappensBefore<'_>,
    ) -> Result<(), (usize, ShadowWord)> {
        let (view, bytes) =
            (View::new(shadow.access_kind(), happens_before), low_bits(size as u32) as u32);
        if offsets.are_uniform() {
            lanes = view.telling_lanes(self.accesses((offsets.first + skip) / 4), shadow, lanes);
        }
        let (first, mut scratch) = (offsets.origin() / 4 + skip / 4, None);
        let mut pass = Pass { view, shadow, first, words: Row::ZERO, own_bits: Row::ZERO };
        let row = offsets.words(&mut scratch);
        each_lane!(|lane| pass.words.0[lane] = row.0[lane] / 4);
        if size == 4 {
            each_lane!(|lane| pass.own_bits.0[lane] = ShadowWord::own_bits(lane, bytes));
        } else {
            each_lane!(|lane| {
                pass.own_bits.0[lane] =
                    ShadowWord::own_bits(lane, bytes << ((row.0[lane] | skip as u32) % 4))
            });
        }
        while let Some(lane) = lanes.lowest() {
            let index = pass.word_and_shadow(lane).0 / PAGE_WORDS;
            lanes = match self.pages.get_mut(index) {
                Some(Page { depth: 1, shadows }) => pass.run::<1>(shadows, index, lanes),
                Some(Page { depth: 2, shadows }) => pass.run::<2>(shadows, index, lanes),
                Some(Page { depth: 4, shadows }) => pass.run::<4>(shadows, index, lanes),
                _ => lanes,
            };
            // Where the order is intricate, most lanes would raise a doubt.
            let doubtful = if view.is_intricate && lanes.has(lane) {
                lanes
            } else {
                lanes & Lanes::only(lane)
            };
            for lane in doubtful {
                let (word, new) = pass.word_and_shadow(lane);
                let outcome = self.record_in(&view, word, new, is_silent, happens_before);
                outcome.map_err(|other| (lane, other))?;
            }
            lanes -= doubtful;
        }
        Ok(())
    }

    /// A write that is remembered to any of these bytes, which lie in one word or are whole words.
    pub fn write_to(&self, offset: usize, bytes: usize) -> Option<ShadowWord> {
        let mask = (low_bits(bytes.min(4) as u32) << (offset % 4)) as u8;
        (offset / 4..(offset + bytes).div_ceil(4)).find_map(|word| {
            let Page { depth, shadows } = self.pages.get(word / PAGE_WORDS)?;
            let mut shadows =
                shadows[word % PAGE_WORDS * depth..][..*depth].iter().copied().map(ShadowWord);
            shadows.find(|old| old.bytes() & mask != 0 && !old.access_kind().is_read())
        })
    }

    /// All that is remembered of a word.
    #[inline]
    pub fn accesses(&self, word: usize) -> impl Iterator<Item = ShadowWord> {
        let page = self.pages.get(word / PAGE_WORDS);
        let shadows =
            page.map(|page| &page.shadows[word % PAGE_WORDS * page.depth..][..page.depth]);
        shadows.unwrap_or_default().iter().filter(|&&bits| bits != 0).map(|&bits| ShadowWord(bits))
    }

    pub fn forget(&mut self, word: usize) {
        if let Some(Page { depth, shadows }) = self.pages.get_mut(word / PAGE_WORDS) {
            shadows[word % PAGE_WORDS * *depth..][..*depth].fill(0);
        }
    }

    #[cold]
    fn deepen(&mut self, index: usize, at: usize, new: ShadowWord) {
        if self.pages.len() <= index {
            self.pages.resize_with(index + 1, Page::default);
        }
        let page = &mut self.pages[index];
        let (old, depth) = (page.depth, (page.depth * 2).max(1));
        let mut shadows = vec![0; (self.words - index * PAGE_WORDS).min(PAGE_WORDS) * depth];
        for (from, to) in page.shadows.chunks(old.max(1)).zip(shadows.chunks_mut(depth)) {
            to[..old].copy_from_slice(from);
        }
        shadows[at * depth + old] = new.0;
        *page = Page { depth, shadows };
    }
}
