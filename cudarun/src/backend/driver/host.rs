//! Pinned, registered and managed memory.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use super::PrimaryContext;
use super::api::*;
use crate::backend::{HostKind, HostMemory, Mapping};
use crate::data::padding::zero_padding;
use crate::data::{HostSink, HostSource};
use crate::error::Result;

/// Every mapping of this backend has a place on the host.
fn place(mapping: &Mapping, offset: usize) -> *mut c_void {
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

impl PrimaryContext {
    /// Finds the device's address for memory that has just been pinned, or else unpins it.
    fn locate(&self, kind: HostKind, host: *mut c_void) -> Result<Mapping> {
        let mut mapping = Mapping { kind, address: 0, host: Some(host.expose_provenance()) };
        let mut ask = || enter!(self, cuMemHostGetDevicePointer_v2(&mut mapping.address, host, 0));
        ask().inspect_err(|_| _ = self.unmap(&mapping))?;
        Ok(mapping)
    }
}

impl HostMemory for PrimaryContext {
    fn allocate_pinned(&self, bytes: usize) -> Result<Mapping> {
        let (mut host, flags) =
            (ptr::null_mut(), CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
        enter!(self, cuMemHostAlloc(&mut host, bytes, flags))?;
        self.locate(HostKind::Pinned, host)
    }

    fn allocate_board(&self, bytes: usize) -> Result<Mapping> {
        let mapping = self.allocate_pinned(bytes)?;
        // SAFETY: these are the new mapping's bytes, which nothing else has seen.
        unsafe { place(&mapping, 0).cast::<u8>().write_bytes(0, bytes) };
        Ok(mapping)
    }

    fn register(&self, host: usize, bytes: usize) -> Result<Mapping> {
        let host = ptr::with_exposed_provenance_mut(host);
        let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
        enter!(self, cuMemHostRegister_v2(host, bytes, flags))?;
        self.locate(HostKind::Registered, host)
    }

    fn unmap(&self, mapping: &Mapping) -> Result<()> {
        match mapping.kind {
            HostKind::Pinned => enter!(self, cuMemFreeHost(place(mapping, 0))),
            HostKind::Registered => enter!(self, cuMemHostUnregister(place(mapping, 0))),
            HostKind::Managed => enter!(self, cuMemFree_v2(mapping.address)),
        }
    }

    fn read_mapped(&self, from: &Mapping, offset: usize, mut to: HostSink<'_>) -> Result<()> {
        let (from, bytes) = (place(from, offset).cast::<u8>(), to.size());
        // SAFETY: the caller passes a range of a live mapping that nothing is writing, and the sink
        // borrows its own bytes exclusively.
        unsafe { from.copy_to_nonoverlapping(to.as_mut_ptr().cast(), bytes) };
        Ok(())
    }

    fn write_mapped(&self, from: HostSource<'_>, to: &Mapping, offset: usize) -> Result<()> {
        let to = place(to, offset).cast::<u8>();
        // SAFETY: the caller passes a range of a live mapping that nothing is using.
        unsafe { copy_for_the_bus(from, to) };
        Ok(())
    }

    fn load_mapped(&self, from: &Mapping, offset: usize) -> Result<u32> {
        // SAFETY: it is an aligned word of a live mapping.
        Ok(unsafe { AtomicU32::from_ptr(place(from, offset).cast()) }.load(Ordering::Acquire))
    }

    fn store_mapped(&self, word: u32, to: &Mapping, offset: usize) -> Result<()> {
        // SAFETY: it is an aligned word of a live mapping.
        unsafe { AtomicU32::from_ptr(place(to, offset).cast()) }.store(word, Ordering::Release);
        Ok(())
    }
}
