//! Memory that both the host and a device can reach.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use super::Address;
use crate::data::padding::zero_padding;
use crate::data::{HostSink, HostSource};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostKind {
    Pinned,
    /// The caller's own memory, pinned where it lies.
    Registered,
    Managed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mapping {
    pub kind: HostKind,
    pub address: Address,
    /// Where the host finds it, with its provenance exposed. The emulator's has no such place, and is
    /// reached only through the calls below.
    pub host: Option<usize>,
}

/// The reads and writes here are the host's own, so they wait for nothing. As given, they are for mappings that have
/// a place on the host.
pub(crate) trait HostMemory {
    fn allocate_pinned(&self, bytes: usize) -> Result<Mapping>;
    /// Pinned zeros that are never freed, and that an emulated device does not count as its memory.
    fn allocate_board(&self, bytes: usize) -> Result<Mapping> {
        let mapping = self.allocate_pinned(bytes)?;
        // SAFETY: these are the new mapping's bytes, which nothing else has seen.
        unsafe { place(&mapping, 0).cast::<u8>().write_bytes(0, bytes) };
        Ok(mapping)
    }

    /// The caller keeps the memory in place until it is unmapped.
    fn register(&self, host: usize, bytes: usize) -> Result<Mapping>;
    /// It is no longer in use. This may wait for the whole device.
    fn unmap(&self, mapping: &Mapping) -> Result<()>;

    /// No work may be writing these bytes.
    fn read_mapped(&self, from: &Mapping, offset: usize, mut to: HostSink<'_>) -> Result<()> {
        let (from, bytes) = (place(from, offset).cast::<u8>(), to.size());
        // SAFETY: the caller passes a range of a live mapping that nothing is writing, and the sink
        // borrows its own bytes exclusively.
        unsafe { from.copy_to_nonoverlapping(to.as_mut_ptr().cast(), bytes) };
        Ok(())
    }

    /// No work may be using these bytes.
    fn write_mapped(&self, from: HostSource<'_>, to: &Mapping, offset: usize) -> Result<()> {
        let to = place(to, offset).cast::<u8>();
        // SAFETY: the caller passes a range of a live mapping that nothing is using.
        unsafe { copy_for_the_bus(from, to) };
        Ok(())
    }

    /// An acquiring load of an aligned word, which a kernel may be writing.
    fn load_mapped(&self, from: &Mapping, offset: usize) -> Result<u32> {
        // SAFETY: it is an aligned word of a live mapping.
        Ok(unsafe { AtomicU32::from_ptr(place(from, offset).cast()) }.load(Ordering::Acquire))
    }

    /// A releasing store of an aligned word.
    fn store_mapped(&self, word: u32, to: &Mapping, offset: usize) -> Result<()> {
        // SAFETY: it is an aligned word of a live mapping.
        unsafe { AtomicU32::from_ptr(place(to, offset).cast()) }.store(word, Ordering::Release);
        Ok(())
    }
}

/// For a mapping that has a place on the host.
pub(super) fn place(mapping: &Mapping, offset: usize) -> *mut c_void {
    ptr::with_exposed_provenance_mut(mapping.host.unwrap_or_default() + offset)
}

/// Only the device is going to read `to`, so where it can this writes past the caches. That spares
/// fetching each line first.
///
/// # Safety
///
/// `to` has room for `from`, and nothing else is using it.
unsafe fn copy_for_the_bus(source: HostSource<'_>, to: *mut u8) {
    let (from, bytes) = (source.as_ptr().cast::<u8>(), source.size());
    #[cfg(target_arch = "x86_64")]
    if !source.layout().has_padding && bytes >= 4096 {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_sfence, _mm_stream_si128};

        let start = to.addr().wrapping_neg() % 64;
        let end = start + (bytes - start) / 64 * 64;
        // SAFETY: the three parts make up the range, whose bytes are all initialised. The middle one is
        // aligned, and the fence ends its stores before anyone is told of them.
        return unsafe {
            to.copy_from_nonoverlapping(from, start);
            for line in (start..end).step_by(64) {
                for at in [line, line + 16, line + 32, line + 48] {
                    _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
                }
            }
            _mm_sfence();
            to.add(end).copy_from_nonoverlapping(from.add(end), bytes - end);
        };
    }
    // SAFETY: the caller's promise. The copy is untyped, so padding does no harm.
    unsafe {
        to.copy_from_nonoverlapping(from, bytes);
        zero_padding(source.layout(), to, bytes);
    }
}
