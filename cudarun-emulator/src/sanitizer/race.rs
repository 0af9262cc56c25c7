//! The latest accesses to each word, against which a new one is checked.

use super::{AccessKind, HappensBefore, ShadowWord};
use crate::lanes::{Lanes, low_bits};

const PAGE_WORDS: usize = 4096;

/// The most shadow words that a word keeps: one for each byte, if four threads write one each. It bounds
/// the history at eight times the memory.
const MAX_DEPTH: usize = 4;

/// How many alike, unordered accesses a word keeps. With two, one is always another thread's.
const ALIKE_KEPT: usize = 2;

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
    #[inline(always)]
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
        match check(shadows, new, is_silent, happens_before)? {
            Some(slot) => shadows[slot] = new.0,
            None => self.deepen(index, at, new),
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

/// Drops the shadow words that `new` stands in for, and returns the slot for it, if there is one.
#[inline(always)]
fn check(
    shadows: &mut [u64],
    new: ShadowWord,
    is_silent: &dyn Fn() -> bool,
    happens_before: &mut HappensBefore<'_>,
) -> Result<Option<usize>, ShadowWord> {
    let (lane, access_kind) = (new.thread() % 32, new.access_kind());
    let (mut empty, mut alike, mut last_alike) = (None, 0, 0);
    for slot in 0..shadows.len() {
        let old = ShadowWord(shadows[slot]);
        if old.bytes() & new.bytes() == 0 {
            if old.0 == 0 && empty.is_none() {
                empty = Some(slot);
            }
        } else if happens_before.follows(lane, old) {
            if old.bytes() & !new.bytes() == 0
                && (access_kind == AccessKind::Write || access_kind == old.access_kind())
            {
                shadows[slot] = 0;
                empty = empty.or(Some(slot));
            }
        } else if access_kind.conflicts_with(old.access_kind(), || {
            happens_before.layout.block(old) == happens_before.block
        }) && !excuse(shadows, old, new, is_silent, happens_before)
        {
            return Err(old);
        } else if old.access_kind() == access_kind && old.bytes() == new.bytes() {
            (alike, last_alike) = (alike + 1, slot);
        }
    }
    Ok(match empty {
        _ if alike >= ALIKE_KEPT => Some(last_alike),
        None if shadows.len() == MAX_DEPTH => Some(least_telling(shadows)),
        empty => empty,
    })
}

/// Threads that write the same value do not race, and each may then read it back.
#[inline(never)]
fn excuse(
    shadows: &[u64],
    old: ShadowWord,
    new: ShadowWord,
    is_silent: &dyn Fn() -> bool,
    happens_before: &mut HappensBefore<'_>,
) -> bool {
    let lane = new.thread() % 32;
    if is_silent() {
        happens_before.warp_order.agreeing |= Lanes::only(lane);
        return true;
    }
    // Two writes of the same bytes are both kept only if they agreed.
    let is_twin = |other: &ShadowWord| {
        *other != old && other.access_kind() == AccessKind::Write && other.bytes() == old.bytes()
    };
    let mut twins = shadows.iter().map(|&bits| ShadowWord(bits)).filter(is_twin);
    (new.access_kind(), old.access_kind()) == (AccessKind::Read, AccessKind::Write)
        && twins.any(|twin| {
            happens_before.warp_order.agreeing.has(lane) || happens_before.follows(lane, twin)
        })
}

/// A write conflicts with more than a read does, so reads give way first.
fn least_telling(shadows: &[u64]) -> usize {
    shadows
        .iter()
        .rposition(|&bits| ShadowWord(bits).access_kind() != AccessKind::Write)
        .unwrap_or(MAX_DEPTH - 1)
}
