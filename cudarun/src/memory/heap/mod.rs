//! Where a device's memory comes from, and how it goes back without anyone waiting.

mod blocks;
mod cache;
mod options;
mod pinned;
mod pool;
mod release;

use std::any::Any;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

pub(crate) use cache::CacheUser;
pub use options::{Allocator, MemoryOptions};
use options::{Settings, Source};
use pinned::PinnedCache;
use pool::Pool;
pub use pool::PoolStats;
use release::Retired;

use super::Allocation;
use super::reservation::Reservation;
use crate::backend::{ALLOCATION_ALIGN, Address, Mapping};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::memory::Context;
use crate::ordering::{AccessHistory, Device, Queue};

pub(crate) struct Heap {
    device: Arc<Device>,
    /// Dropping takes this lock, so nothing that can wait is done under it.
    pool: Mutex<Pool>,
    /// Held while a segment is added. A thread that then finds the pool at its limit also finds that segment's blocks.
    growing: Mutex<()>,
    pinned: PinnedCache,
    pub(super) copy_threads: AtomicUsize,
    /// Waits for memory that several streams still use, so that none of them waits for another.
    collector: Mutex<Option<Arc<Queue>>>,
    /// What was dropped and cannot be given back in stream order. Freeing it may wait for the whole
    /// device, so that is put off until memory is next asked of the driver.
    retired: Mutex<Vec<(Retired, AccessHistory)>>,
    /// The driver's own frees, which give memory back only when their streams are waited for. A wait for the whole
    /// device would do too, but would spoil any library's capture.
    frees: Mutex<AccessHistory>,
}

/// Where an allocation came from, and so where it goes.
pub(super) enum Origin {
    Pool,
    /// The driver's stream-ordered allocator.
    Ordered,
    Plain,
    Custom(Arc<dyn Allocator>),
    /// `backing` is host memory of our own, which must outlive the mapping.
    Host {
        mapping: Mapping,
        backing: Option<Box<dyn Any + Send + Sync>>,
    },
    /// The cache of pinned blocks.
    Staging(Mapping),
    /// Other code's, which is given back by dropping its owner.
    Foreign(Mutex<Box<dyn Send>>),
    /// Other code's, which keeps it.
    Borrowed,
    /// A range that is mapped as it is needed, and given back by dropping it.
    Reserved(Arc<Reservation>),
    /// It has been given back already.
    Gone,
}

fn is_full(error: &Error) -> bool {
    error.kind() == ErrorKind::OutOfMemory
}

impl Heap {
    pub fn new(device: Arc<Device>) -> Self {
        Self {
            pool: Mutex::new(Pool::new(Settings::usual(&device))),
            growing: Mutex::default(),
            pinned: PinnedCache::default(),
            copy_threads: AtomicUsize::new(options::usual_copy_threads(&device)),
            collector: Mutex::default(),
            retired: Mutex::default(),
            frees: Mutex::default(),
            device,
        }
    }

    /// Memory that may be used on `queue` at once, and on others as its history says.
    #[inline]
    pub fn allocate(
        context: &Arc<Context>,
        queue: &Arc<Queue>,
        bytes: usize,
    ) -> Result<Arc<Allocation>> {
        let spare = lock(&context.heap.pool).take_cached(queue, bytes);
        spare.map_or_else(|| Self::allocate_anew(context, queue, bytes), Ok)
    }

    fn allocate_anew(
        context: &Arc<Context>,
        queue: &Arc<Queue>,
        bytes: usize,
    ) -> Result<Arc<Allocation>> {
        let heap = &context.heap;
        let source = lock(&heap.pool).settings.source.clone();
        let found = match source {
            Source::Pool => heap.carve(queue, bytes).map(|(at, past)| (Origin::Pool, at, past)),
            Source::Driver => heap.with_room(|| heap.ask_driver(queue, bytes)),
            Source::Custom(allocator) => heap.with_room(|| ask_custom(&allocator, bytes)),
        };
        let (origin, address, history) = found.map_err(|error| heap.explain(error, bytes))?;
        Ok(Allocation::new(context, origin, (address, bytes), history))
    }

    fn ask_driver(
        &self,
        queue: &Arc<Queue>,
        bytes: usize,
    ) -> Result<(Origin, Address, AccessHistory)> {
        if !self.device.has_ordered_memory {
            let address = self.device.call(|backend| backend.allocate(bytes))?;
            return Ok((Origin::Plain, address, AccessHistory::default()));
        }
        let address = queue
            .call(|backend, stream| backend.cuda("ordered memory")?.allocate_on(stream, bytes))?;
        Ok((Origin::Ordered, address, AccessHistory::written_on(queue)))
    }

    /// Runs `allocate`, and once more with all that can be freed if memory runs out.
    pub fn with_room<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        self.reclaim()?;
        match allocate() {
            Err(error) if is_full(&error) => self.trim(0).and_then(|()| allocate()),
            outcome => outcome,
        }
    }

    /// Free and total bytes, with what the pool has cached as free.
    pub fn space(&self) -> Result<(usize, usize)> {
        self.reclaim()?;
        let stats = self.stats()?;
        let (free, total) = self.device.call(|backend| backend.memory())?;
        Ok(((free + stats.reserved.saturating_sub(stats.used)).min(total), total))
    }

    pub fn explain(&self, error: Error, bytes: usize) -> Error {
        if !is_full(&error) {
            return error;
        }
        let state = match self.space() {
            Ok((free, total)) => format!(", which has {free} of {total} free"),
            Err(_) => String::new(),
        };
        error.context(format!(
            "cannot allocate {bytes} bytes on {}{state}; drop buffers or work in smaller pieces",
            self.device
        ))
    }
}

#[allow(unsafe_code)]
fn ask_custom(
    allocator: &Arc<dyn Allocator>,
    bytes: usize,
) -> Result<(Origin, Address, AccessHistory)> {
    let memory = allocator.allocate(bytes)?;
    let address = memory.address();
    if !memory.is_null() && address.is_multiple_of(ALLOCATION_ALIGN as u64) {
        return Ok((Origin::Custom(allocator.clone()), address, AccessHistory::default()));
    }
    if !memory.is_null() {
        // SAFETY: it has just come from this allocator, and has not been used.
        unsafe { allocator.free(memory, bytes) };
    }
    let message = format!(
        "the `Allocator` returned {address:#x}; it must return an error or a nonzero multiple of \
         {ALLOCATION_ALIGN}"
    );
    Err(Error::invalid(message))
}
