//! Copies between the host and a device.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::parallel::{ParallelCopy, SMALLEST_COPY};
use super::staging::Write;
use crate::data::{DeviceCopy, HostSink, HostSource};
use crate::error::{Error, Result};
use crate::memory::heap::Origin;
use crate::memory::{Allocation, Context, Slice};
use crate::ordering::capturing::forbid_in_capture;
use crate::ordering::{Queue, Transfer};

/// Up to this size a read lands in pinned memory first. The driver would do the same, but then only a
/// second wait could tell that it had. Above it the driver's own copy is the faster, until threads pay.
const LARGEST_BOUNCE: usize = 256 << 10;

impl<T: DeviceCopy> Slice<T> {
    /// Waits for earlier writes to the buffer, and returns the elements.
    ///
    /// # Errors
    ///
    /// [`KernelPanic`](crate::ErrorKind::KernelPanic) if the contents depend on a kernel that panicked.
    /// A kernel that writes no buffer is waited for too, if its stream has used this one, and its panic is returned once.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        collect(self.len(), |to| self.download(to))
    }

    /// Waits for earlier writes to the buffer, and copies the elements into `host`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the lengths differ, and otherwise as [`Slice::to_vec`], after
    /// which `host` holds unspecified values.
    #[doc(alias = "cuMemcpyDtoH")]
    pub fn read(&self, host: &mut [T]) -> Result<()> {
        check_lengths(self.len(), host.len())?;
        self.download(HostSink::new(host))
    }

    /// Copies `host` into the buffer, after all earlier work on it. It may wait for that work.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the lengths differ.
    #[doc(alias = "cuMemcpyHtoD")]
    pub fn write(&mut self, host: &[T]) -> Result<()> {
        check_lengths(host.len(), self.len())?;
        let Some(Allocation { context, tracker, .. }) = self.memory() else { return Ok(()) };
        let (from, to, claim) = (HostSource::new(host), self.address(), self.overwrite("self"));
        context.device.ready()?;
        forbid_in_capture("copy from ordinary host memory")?;
        if from.size() < SMALLEST_COPY
            && let Some(queue) = tracker.preferred_queue()
            && context
                .upload_staging
                .send(&context.heap, &Write { queue: &queue, from, to, claim })?
        {
            return Ok(());
        }
        self.write_now(host)
    }

    /// Takes the buffer's contents as they are, so that no earlier kernel's panic is returned by reading it, or by
    /// reading what is computed from it afterwards. It does not wait, and covers the work that is still queued.
    ///
    /// It is for a buffer that outlives a failed request, such as a server's cache, once you know that the part
    /// which that request wrote will not be used. On a view it covers the whole buffer.
    ///
    /// ```
    /// use cudarun::prelude::*;
    ///
    /// #[kernel(block = 1)]
    /// fn remember(key: usize, value: u32, cache: &mut [u32]) {
    ///     cache[key] = value;
    /// }
    ///
    /// # fn main() -> cudarun::Result<()> {
    /// let gpu = Gpu::auto()?;
    /// let mut cache = gpu.zeros(2)?;
    /// remember(gpu.over(1), 1, 10, &mut cache)?;
    /// remember(gpu.over(1), 7, 20, &mut cache)?;
    /// assert!(cache.to_vec().is_err());
    /// cache.accept_contents()?;
    /// assert_eq!(cache.to_vec()?, [0, 10]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) in a capture.
    #[doc(alias = "clear_poison", alias = "clear_panic")]
    pub fn accept_contents(&self) -> Result<()> {
        self.region().allocation.as_ref().map_or(Ok(()), |it| it.tracker.accept())
    }

    /// Waits until the copy is done. The lengths are equal.
    pub(crate) fn write_now(&self, host: &[T]) -> Result<()> {
        let Some(Allocation { context, tracker, .. }) = self.memory() else { return Ok(()) };
        let (from, to) = (HostSource::new(host), self.address());
        let is_whole = self.overwrite("self").replaces;
        let transfer = if is_whole { Transfer::Replace } else { Transfer::Write };
        tracker.transfer(&context.idle_queues, transfer, |queue| match self.parallel(context) {
            Some(parallel) => queue.sync().and_then(|_| parallel.upload(from, to)),
            None => queue.call(|backend, stream| backend.upload(stream, from, to)),
        })
    }

    /// The elements of a block from `Heap::stage`, whose copy the caller has waited for.
    pub(crate) fn staged_to_vec(&self) -> Result<Vec<T>> {
        collect(self.len(), |to| match self.region().allocation.as_deref() {
            Some(Allocation { origin: Origin::Staging(block), tracker, .. }) => {
                tracker.resolve()?;
                let offset = (self.address() - block.address) as usize;
                tracker.device.call(|backend| backend.read_mapped(block, offset, to))
            }
            // It has no bytes.
            _ => Ok(()),
        })
    }

    fn download(&self, to: HostSink<'_>) -> Result<()> {
        let Some(Allocation { context, tracker, .. }) = self.memory() else { return Ok(()) };
        // The emulator's reports name the memory that the host reads.
        let may_bounce = self.size() <= LARGEST_BOUNCE && !context.device.is_emulated();
        tracker.transfer(&context.idle_queues, Transfer::Read, |queue| {
            match self.parallel(context) {
                Some(parallel) => queue.sync().and_then(|_| parallel.download(self.address(), to)),
                None if may_bounce => self.bounce(context, queue, to),
                None => queue.call(|backend, stream| backend.download(stream, self.address(), to)),
            }
        })
    }

    fn bounce(&self, context: &Context, queue: &Arc<Queue>, to: HostSink<'_>) -> Result<()> {
        context.heap.with_pinned(queue, LARGEST_BOUNCE, |block| {
            queue.call(|backend, stream| {
                backend.copy(stream, self.address(), block.address, to.size())?;
                backend.sync_stream(stream)?;
                backend.read_mapped(block, 0, to)
            })
        })
    }

    fn parallel<'a>(&self, context: &'a Context) -> Option<ParallelCopy<'a>> {
        ParallelCopy::plan(context, self.size(), size_of::<T>())
    }

    /// `None` if there is nothing to copy.
    pub(crate) fn memory(&self) -> Option<&Allocation> {
        self.region().allocation.as_deref().filter(|_| self.size() > 0)
    }
}

/// A `Vec` of `len` elements, all of which `download` stores unless it fails.
fn collect<T: DeviceCopy>(
    len: usize,
    download: impl FnOnce(HostSink<'_>) -> Result<()>,
) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| no_host_room::<T>(len))?;
    let mut room = HostSink::uninit(&mut values.spare_capacity_mut()[..len]);
    ask_for_huge_pages(&mut room);
    download(room)?;
    // SAFETY: the download stored every byte, and any bytes make a valid `T`.
    unsafe { values.set_len(len) };
    Ok(values)
}

pub(super) fn no_host_room<T>(len: usize) -> Error {
    let (name, cure) = (std::any::type_name::<T>(), "read it in parts, with `slice`");
    Error::out_of_memory(format!("the host has no room for [{name}; {len}]; {cure}"))
}

/// Most of a copy into new memory is page faults, and huge pages need 512 times fewer.
fn ask_for_huge_pages(room: &mut HostSink<'_>) {
    #[cfg(target_os = "linux")]
    {
        use std::ffi::{c_int, c_void};

        const HUGE_PAGE: usize = 2 << 20;
        const MADV_HUGEPAGE: c_int = 14;
        unsafe extern "C" {
            fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
        }
        let start = room.as_mut_ptr();
        let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
        let bytes = room.size().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the pages are all the sink's, and the advice changes none of their contents.
            unsafe { madvise(start.byte_add(skipped), bytes, MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = room;
}

pub(crate) fn check_lengths(from: usize, to: usize) -> Result<()> {
    if from == to {
        return Ok(());
    }
    let message = format!(
        "cannot copy {from} elements into {to}: the lengths must be equal, so slice the longer side"
    );
    Err(Error::invalid(message))
}
