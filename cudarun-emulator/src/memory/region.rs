//! A run of bytes, as kernels access it.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};

use super::page::{PAGE_BYTES, Page, UNWRITTEN};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    /// Only one core uses it at a time.
    PrivateMemory,
    Shared,
}

/// Its words are atomics, so that cores can share it in safe code, and its pages are made when they
/// are first touched. An access of 1, 2, 4 or 8 bytes must be aligned to its size.
pub(crate) struct Region {
    pub(super) slots: Box<[Slot]>,
    len: usize,
    sharing: Sharing,
    pub(super) is_checked: bool,
}

#[derive(Default)]
pub(super) struct Slot {
    pub page: OnceLock<Page>,
    /// Whether a page that has not been made yet counts as written with zeros.
    pub is_zeroed: AtomicBool,
}

impl Region {
    pub fn new(len: usize, sharing: Sharing, is_checked: bool) -> Self {
        let slots = (0..len.div_ceil(PAGE_BYTES)).map(|_| Slot::default()).collect();
        Self { slots, len, sharing, is_checked }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it knows which of its bytes hold no value.
    #[inline]
    pub fn is_checked(&self) -> bool {
        self.is_checked
    }

    /// The whole words of its first page, if that has been made.
    #[inline]
    pub fn first_words(&self) -> &[AtomicU32] {
        let page = self.slots.first().and_then(|slot| slot.page.get());
        page.map_or(&[], |page| &page.words[..page.words.len().min(self.len / 4)])
    }

    fn pages(&self) -> impl Iterator<Item = &Page> {
        self.slots.iter().filter_map(|slot| slot.page.get())
    }

    /// The host memory that it holds, roughly.
    pub fn footprint(&self) -> usize {
        size_of_val(&*self.slots)
            + self.pages().map(|page| page.words.len() * 4 + page.unwritten.len()).sum::<usize>()
    }

    #[inline(always)]
    pub(super) fn page(&self, offset: usize) -> &Page {
        match self.slots[offset / PAGE_BYTES].page.get() {
            Some(page) => page,
            None => self.make_page(offset / PAGE_BYTES),
        }
    }

    #[cold]
    fn make_page(&self, index: usize) -> &Page {
        let slot = &self.slots[index];
        slot.page.get_or_init(|| {
            let words = (self.len - index * PAGE_BYTES).min(PAGE_BYTES).div_ceil(4);
            let marks = if self.is_checked { words } else { 0 };
            let unwritten = if slot.is_zeroed.load(Relaxed) { 0 } else { UNWRITTEN };
            Page {
                words: (0..words).map(|_| AtomicU32::new(0)).collect(),
                unwritten: (0..marks).map(|_| AtomicU8::new(unwritten)).collect(),
                has_gaps: AtomicBool::new(self.is_checked && unwritten != 0),
            }
        })
    }

    #[inline]
    pub fn load(&self, offset: usize, size: usize) -> u64 {
        self.load_marked(offset, size).0
    }

    /// A bit for each of the bytes that holds no value.
    pub fn unwritten(&self, offset: usize, size: usize) -> u8 {
        self.load_marked(offset, size).1
    }

    /// The value, and its [`Region::unwritten`] bytes.
    #[inline]
    pub fn load_marked(&self, offset: usize, size: usize) -> (u64, u8) {
        self.page(offset).load(offset, size)
    }

    /// Stores `value`, of which the bytes in `unwritten` are copies of bytes that hold no value.
    #[inline]
    pub fn store(&self, offset: usize, size: usize, value: u64, unwritten: u8) {
        self.page(offset).store(offset, size, (value, unwritten), self.sharing);
    }

    /// Replaces a value by what `change` makes of it. Gives the old one, its unwritten bytes, and the new one.
    #[inline(always)]
    pub fn update(
        &self,
        offset: usize,
        size: usize,
        change: impl FnOnce(u64) -> u64,
    ) -> (u64, u8, u64) {
        let page = self.page(offset);
        let (old, unwritten) = page.load(offset, size);
        let new = change(old);
        page.store(offset, size, (new, 0), self.sharing);
        (old, unwritten, new)
    }

    /// Makes every byte unwritten again.
    pub fn forget(&self) {
        self.pages().for_each(|page| page.fill(0, page.words.len() * 4, 0, UNWRITTEN));
    }

    /// Makes whole words, all in one page, unwritten again.
    pub fn forget_words(&self, offset: usize, bytes: usize) {
        self.page(offset).fill(offset, bytes, 0, UNWRITTEN);
    }
}
