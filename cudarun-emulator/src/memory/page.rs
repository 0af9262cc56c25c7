//! A page of memory, and which of its bytes have been written.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};

use super::Sharing;
use crate::lanes::low_bits;

pub(super) const PAGE_BYTES: usize = 64 << 10;

/// The marks of a word with no byte written.
pub(super) const UNWRITTEN: u8 = 0xF;

/// Its methods take offsets in the whole region.
pub(super) struct Page {
    pub words: Box<[AtomicU32]>,
    /// For each word, a bit for each byte that holds no value. Empty if the checks are off.
    pub unwritten: Box<[AtomicU8]>,
    /// Whether any of those bits has ever been set since the page was last written as a whole.
    pub has_gaps: AtomicBool,
}

impl Page {
    /// [`Page::unwritten`], unless it is known to be all zeros.
    #[inline(always)]
    pub fn marks(&self) -> Option<&[AtomicU8]> {
        if self.has_gaps.load(Relaxed) { Some(&self.unwritten) } else { None }
    }

    #[inline(always)]
    fn note(&self, marks: u8) {
        if marks != 0 && !self.unwritten.is_empty() {
            self.has_gaps.store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> (u64, u8) {
        let is_marked = index < self.unwritten.len();
        let marks = if is_marked { self.unwritten[index].load(Relaxed) } else { 0 };
        (self.words[index].load(Relaxed).into(), marks)
    }

    #[inline(always)]
    fn set(&self, index: usize, word: u32, marks: u8) {
        self.words[index].store(word, Relaxed);
        if index < self.unwritten.len() {
            self.unwritten[index].store(marks, Relaxed);
        }
    }

    #[inline(always)]
    pub fn load(&self, offset: usize, size: usize) -> (u64, u8) {
        let index = offset % PAGE_BYTES / 4;
        let (word, marks) = self.get(index);
        match size {
            4 => (word, marks),
            8 => {
                let upper = self.get(index + 1);
                (word | upper.0 << 32, marks | upper.1 << 4)
            }
            _ => {
                let (byte, size) = (offset % 4, size as u32);
                (word >> (byte * 8) & low_bits(size * 8), marks >> byte & low_bits(size) as u8)
            }
        }
    }

    #[inline(always)]
    pub fn store(
        &self,
        offset: usize,
        size: usize,
        (value, unwritten): (u64, u8),
        sharing: Sharing,
    ) {
        self.note(unwritten);
        if size < 4 {
            return self.store_part(offset, size, (value as u32, unwritten), sharing);
        }
        let index = offset % PAGE_BYTES / 4;
        self.set(index, value as u32, unwritten & UNWRITTEN);
        if size == 8 {
            self.set(index + 1, (value >> 32) as u32, unwritten >> 4);
        }
    }

    /// Flips only the bits that differ, since another core may be storing the word's other bytes.
    fn store_part(
        &self,
        offset: usize,
        size: usize,
        (value, unwritten): (u32, u8),
        sharing: Sharing,
    ) {
        let (index, byte) = (offset % PAGE_BYTES / 4, offset % 4);
        let word = &self.words[index];
        let old = word.load(Relaxed);
        let flips = (old ^ value << (byte * 8)) & (low_bits(size as u32 * 8) as u32) << (byte * 8);
        match sharing {
            Sharing::PrivateMemory => word.store(old ^ flips, Relaxed),
            Sharing::Shared => _ = word.fetch_xor(flips, Relaxed),
        }
        if let Some(marks) = self.unwritten.get(index) {
            let flips =
                (marks.load(Relaxed) ^ unwritten << byte) & (low_bits(size as u32) as u8) << byte;
            if flips != 0 {
                marks.fetch_xor(flips, Relaxed);
            }
        }
    }

    /// Sets whole words.
    pub fn fill(&self, offset: usize, bytes: usize, word: u32, marks: u8) {
        self.words[offset % PAGE_BYTES / 4..][..bytes / 4]
            .iter()
            .for_each(|to| to.store(word, Relaxed));
        self.mark(offset, bytes, marks);
    }

    pub fn mark(&self, offset: usize, bytes: usize, marks: u8) {
        if bytes / 4 == self.unwritten.len() {
            self.has_gaps.store(false, Relaxed);
        }
        self.note(marks);
        let first = offset % PAGE_BYTES / 4;
        for to in self.unwritten.get(first..first + bytes / 4).unwrap_or_default() {
            to.store(marks, Relaxed);
        }
    }
}
