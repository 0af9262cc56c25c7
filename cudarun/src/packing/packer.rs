//! Writes the parts of a launch's grouped arguments where the kernel reads them, and claims their buffers.
//!
//! The compiler lists a [`Slot`] for each part. Generated code hands over the parts in that order.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem;

use smallvec::{SmallVec, smallvec};

use super::temporary;
use crate::data::Layout;
use crate::error::{Error, Result};
use crate::launch::{Launch, ShapedArg, SliceArg};
use crate::memory::{Buffer, Slice};
use crate::module::Kernel;
use crate::ordering::{Access, Claim};

type Claims<'a> = SmallVec<[Claim<'a>; 8]>;
type Words = SmallVec<[u64; 32]>;

/// Where a part goes. `at` counts bytes.
pub enum Slot {
    Value {
        at: usize,
        layout: &'static Layout,
    },
    /// It takes so many `words`: the address, and then the length, or the sizes and the strides. With a `len`, it
    /// must have just that many elements.
    Buffer {
        name: &'static str,
        at: usize,
        words: usize,
        element: &'static Layout,
        len: Option<u64>,
        is_written: bool,
    },
    /// The address and the length of a table, whose entries have this `size`. The next `count` slots are an entry's.
    Table {
        at: usize,
        size: usize,
        count: usize,
    },
    /// An enum's tag. `starts` counts the slots between this and each variant's first, and then all of them.
    Tag {
        at: usize,
        size: usize,
        tags: &'static [u64],
        starts: &'static [usize],
    },
}

pub struct Packer<'a> {
    kernel: &'static Kernel,
    slots: &'static [Slot],
    next: usize,
    /// The arguments, or the table that is being filled. The parts of an absent variant, and all padding, stay zero.
    words: Words,
    /// The byte of `words` that the slots count from.
    base: usize,
    claims: Claims<'a>,
    /// The tables that are still on the host, each with the word for its address.
    waiting: Vec<(usize, Words)>,
    tables: Vec<Buffer<u64>>,
    error: Option<Error>,
}

#[cold]
fn out_of_step() -> ! {
    unreachable!("a launcher takes an argument apart otherwise than its kernel")
}

fn access(is_written: bool) -> Access {
    if is_written { Access::Write } else { Access::Read }
}

impl<'a> Packer<'a> {
    /// `slots` has a list for each of the `instances`, of which `kernel` is one. All lie within so many `bytes`.
    ///
    /// # Safety
    ///
    /// Each part that it is given has the type that its slot was made for, and each buffer that is written is
    /// borrowed exclusively.
    #[inline]
    pub unsafe fn new<const N: usize>(
        kernel: &'static Kernel,
        instances: &'static [Kernel; N],
        slots: &'static [&'static [Slot]; N],
        bytes: usize,
    ) -> Self {
        let instance = instances.iter().position(|it| std::ptr::eq(it, kernel));
        Self {
            kernel,
            slots: slots[instance.unwrap_or_else(|| out_of_step())],
            next: 0,
            words: smallvec![0; bytes.div_ceil(8)],
            base: 0,
            claims: SmallVec::new(),
            waiting: Vec::new(),
            tables: Vec::new(),
            error: None,
        }
    }

    #[inline]
    fn slot(&mut self) -> &'static Slot {
        self.next += 1;
        &self.slots[self.next - 1]
    }

    #[inline]
    fn bytes(&mut self) -> &mut [u8] {
        let (start, len) = (self.words.as_mut_ptr().cast(), self.words.len() * 8);
        // SAFETY: they are the same initialised bytes, and any bytes are a `u64`.
        let all = unsafe { std::slice::from_raw_parts_mut(start, len) };
        &mut all[self.base..]
    }

    #[inline]
    pub fn value<T>(&mut self, value: &T) {
        let &Slot::Value { at, layout } = self.slot() else { out_of_step() };
        if layout.size != size_of::<T>() {
            out_of_step();
        }
        let (from, to) =
            (std::ptr::from_ref(value).cast::<u8>(), &mut self.bytes()[at..][..size_of::<T>()]);
        let mut copy = |run: std::ops::Range<usize>| {
            // SAFETY: the layout is `T`'s, so the run lies in the value and has no padding.
            let bytes = unsafe { std::slice::from_raw_parts(from.add(run.start), run.len()) };
            to[run].copy_from_slice(bytes);
        };
        if layout.has_padding { layout.each_run(0, &mut copy) } else { copy(0..size_of::<T>()) }
    }

    #[inline]
    pub fn slice<T>(&mut self, slice: &'a Slice<T>) {
        let &Slot::Buffer { name, at, words, element, len, is_written } = self.slot() else {
            out_of_step()
        };
        if element.size != size_of::<T>() {
            out_of_step();
        }
        if let Some(len) = len.filter(|&len| len != slice.len() as u64) {
            self.wrong_length(name, slice.len(), len);
        }
        let both = [slice.address(), slice.len() as u64];
        self.words[(self.base + at) / 8..][..words].copy_from_slice(&both[..words]);
        self.claims.push(slice.claim(name, access(is_written)));
    }

    #[cold]
    fn wrong_length(&mut self, name: &str, len: usize, wanted: u64) {
        let cure = if len as u64 > wanted {
            "pass a part of it, such as"
        } else {
            "pass a buffer of that length, or"
        };
        self.error.get_or_insert(self.kernel.spec.refuse(format!(
            "`{name}` has {len} elements, and the kernel takes exactly {wanted}; {cure} a view of `..{wanted}`"
        )));
    }

    #[inline]
    pub fn shaped(&mut self, view: &'a (impl SliceArg + ShapedArg)) {
        let &Slot::Buffer { name, at, words, is_written, .. } = self.slot() else { out_of_step() };
        let words = &mut self.words[(self.base + at) / 8..][..words];
        words[0] = view.address();
        for (index, word) in words[1..].iter_mut().enumerate() {
            *word = view.word(index) as u64;
        }
        let mut claim = view.claim(name);
        claim.access = access(is_written);
        self.claims.push(claim);
    }

    /// `pack` hands over the parts of one entry, which has no table of its own.
    pub fn table<T>(&mut self, entries: &'a [T], pack: impl Fn(&'a T, &mut Self)) {
        let &Slot::Table { at, size, count } = self.slot() else { out_of_step() };
        self.words[at / 8 + 1] = entries.len() as u64;
        let table = smallvec![0; size.saturating_mul(entries.len()).div_ceil(8)];
        let (arguments, first) = (mem::replace(&mut self.words, table), self.next);
        for (index, entry) in entries.iter().enumerate() {
            (self.base, self.next) = (index * size, first);
            pack(entry, self);
        }
        (self.base, self.next) = (0, first + count);
        self.waiting.push((at / 8, mem::replace(&mut self.words, arguments)));
    }

    /// Goes to the slots of one variant of an enum. The result is for [`Packer::resume`], after its fields.
    #[inline]
    pub fn variant(&mut self, index: usize) -> usize {
        let &Slot::Tag { at, size, tags, starts } = self.slot() else { out_of_step() };
        self.bytes()[at..][..size].copy_from_slice(&tags[index].to_le_bytes()[..size]);
        let end = self.next + starts[tags.len()];
        self.next += starts[index];
        end
    }

    #[inline]
    pub fn resume(&mut self, end: usize) {
        self.next = end;
    }

    /// It comes after the last part.
    #[inline]
    pub fn finish(&mut self, launch: &Launch<'_>) -> Result<()> {
        if self.next != self.slots.len() {
            out_of_step();
        }
        match self.error.take() {
            Some(error) => Err(error),
            None if self.waiting.is_empty() => Ok(()),
            None => self.send_tables(launch),
        }
    }

    fn send_tables(&mut self, launch: &Launch<'_>) -> Result<()> {
        for (word, entries) in self.waiting.drain(..) {
            let table = temporary(launch.stream(), &entries)?;
            self.words[word] = Slice::address(&table);
            self.tables.push(table);
        }
        Ok(())
    }

    /// Where the driver reads the parameter that starts `at` this byte.
    #[inline]
    pub fn piece(&self, at: usize) -> *const c_void {
        self.words[at / 8..].as_ptr().cast()
    }

    /// Its claims, and the launch's `others`.
    #[inline]
    pub fn claims<'b>(&'b self, others: &[Claim<'b>]) -> Claims<'b> {
        let mut claims = Claims::from_slice(&self.claims);
        claims.extend(
            self.tables.iter().map(|it| Slice::claim(it, "a slice from the host", Access::Read)),
        );
        claims.extend_from_slice(others);
        claims
    }
}

/// Each is borrowed once, so that what is claimed is what is passed.
pub fn borrow_all<T>(buffers: &[impl AsRef<Slice<T>>]) -> Vec<&Slice<T>> {
    buffers.iter().map(AsRef::as_ref).collect()
}

pub fn borrow_all_mut<T>(buffers: &mut [impl AsMut<Slice<T>>]) -> Vec<&mut Slice<T>> {
    buffers.iter_mut().map(AsMut::as_mut).collect()
}
