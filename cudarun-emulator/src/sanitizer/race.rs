//! The latest accesses to each word, against which a new one is checked.

use super::conflict::View;
use super::{HappensBefore, ShadowWord};
use crate::lanes::{Lanes, low_bits};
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

struct Pass<'p> {
    access: &'p WarpAccess<'p>,
    view: View,
    /// The words of the offsets.
    row: &'p Row,
    origin: usize,
}

impl Pass<'_> {
    #[inline(always)]
    fn word_and_shadow(&self, lane: usize) -> (usize, ShadowWord) {
        let WarpAccess { shadow, size, .. } = self.access;
        let offset = self.origin + self.row.0[lane] as usize;
        (offset / 4, shadow.in_lane(lane).of(((1 << size) - 1) << (offset % 4)))
    }

    /// Takes lanes from `rest` while they are in page number `index`. Tells whether it stopped at one whose
    /// word has no room.
    #[inline(never)]
    fn run<const DEPTH: usize>(
        &self,
        page: &mut Page,
        index: usize,
        rest: &mut Lanes,
        happens_before: &mut HappensBefore<'_>,
    ) -> Result<bool, (usize, ShadowWord)> {
        let (words, first) = (page.shadows.as_chunks_mut::<DEPTH>().0, index * PAGE_WORDS);
        for lane in *rest {
            let (word, new) = self.word_and_shadow(lane);
            let is_full = match words.get_mut(word.wrapping_sub(first)) {
                Some(shadows) => {
                    match self.view.admit(shadows, new, self.access.is_silent, happens_before) {
                        Ok(true) => continue,
                        Ok(false) => true,
                        Err(other) => return Err((lane, other)),
                    }
                }
                None => false,
            };
            *rest -= Lanes::first(lane);
            return Ok(is_full);
        }
        *rest = Lanes::NONE;
        Ok(false)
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
        let (index, at) = (word / PAGE_WORDS, word % PAGE_WORDS);
        let shadows = match self.pages.get_mut(index) {
            Some(Page { depth, shadows }) => &mut shadows[at * *depth..][..*depth],
            None => &mut [],
        };
        let view = View::new(new.access_kind(), happens_before);
        if !view.admit(shadows, new, &|_| is_silent(), happens_before)? {
            self.deepen(index, at, new);
        }
        Ok(())
    }

    /// Records each lane in turn. It stops at one that races, and returns it with the other access.
    pub fn record_warp(
        &mut self,
        access: &WarpAccess<'_>,
        happens_before: &mut HappensBefore<'_>,
    ) -> Result<(), (usize, ShadowWord)> {
        let (offsets, view) =
            (access.offsets, View::new(access.shadow.access_kind(), happens_before));
        let (mut lanes, mut scratch) = (access.lanes, None);
        if offsets.are_uniform() {
            lanes = view.telling_lanes(
                self.accesses((offsets.first + access.skip) / 4),
                access.shadow,
                lanes,
            );
        }
        let pass = Pass {
            access,
            view,
            row: offsets.words(&mut scratch),
            origin: offsets.origin() + access.skip,
        };
        while let Some(lane) = lanes.lowest() {
            let index = pass.word_and_shadow(lane).0 / PAGE_WORDS;
            let is_full = match self.pages.get_mut(index) {
                Some(page) if page.depth == 1 => {
                    pass.run::<1>(page, index, &mut lanes, happens_before)?
                }
                Some(page) if page.depth == 2 => {
                    pass.run::<2>(page, index, &mut lanes, happens_before)?
                }
                Some(page) if page.depth == 4 => {
                    pass.run::<4>(page, index, &mut lanes, happens_before)?
                }
                _ => true,
            };
            if let (true, Some(lane)) = (is_full, lanes.lowest()) {
                let (word, new) = pass.word_and_shadow(lane);
                self.deepen(index, word % PAGE_WORDS, new);
                lanes -= Lanes::only(lane);
            }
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
