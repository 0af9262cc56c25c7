//! The default allocator, which takes large segments from the driver and cuts buffers from them.

use std::sync::Arc;

use super::blocks::{Blocks, Fence, SHARED_SEGMENT_BYTES, SearchScope};
use super::cache::BufferCache;
use super::{Heap, Origin, Settings, is_full};
use crate::backend::{ALLOCATION_ALIGN, Address};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::ordering::{Access, AccessHistory, Queue};

/// The driver maps memory in pages of this size, so a segment may as well fill them.
const PAGE_BYTES: usize = 2 << 20;

/// What a device's pool holds, in bytes, from [`Gpu::pool_stats`](crate::Gpu::pool_stats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// What buffers and graphs hold, each rounded up to 256 bytes.
    pub used: usize,
    /// What the pool has from the driver. All but `used` of it is cached for new buffers.
    pub reserved: usize,
    /// The most that `used` has been.
    pub peak_used: usize,
    /// The most that `reserved` has been.
    pub peak_reserved: usize,
    /// How many of the driver's allocations `reserved` is in.
    pub segments: usize,
}

pub(super) struct Pool {
    pub settings: Settings,
    pub cache: BufferCache,
    blocks: Blocks,
    /// Its `used` includes the cached buffers.
    stats: PoolStats,
}

pub(super) fn rounded(bytes: usize) -> usize {
    bytes.next_multiple_of(ALLOCATION_ALIGN)
}

impl Pool {
    pub fn new(settings: Settings) -> Self {
        let (cache, blocks, stats) = Default::default();
        Self { settings, cache, blocks, stats }
    }

    #[inline]
    pub fn note_peak(&mut self) {
        self.stats.peak_used = self.stats.peak_used.max(self.stats.used - self.cache.bytes);
    }

    fn note_taken(&mut self, bytes: usize) {
        self.stats.used += bytes;
        self.note_peak();
    }
}

impl Heap {
    /// Tries each way to find memory, from the cheapest on.
    pub(super) fn carve(
        &self,
        queue: &Arc<Queue>,
        bytes: usize,
    ) -> Result<(Address, AccessHistory)> {
        let bytes = rounded(bytes);
        if let Some(found) = self.take(queue, bytes, SearchScope::Ready)? {
            return Ok(found);
        }
        self.clear_cache();
        self.reclaim()?;
        self.catch_up(queue);
        if let Some(found) = self.take(queue, bytes, SearchScope::Ready)? {
            return Ok(found);
        }
        let grow_or_take = |scope| match self.grow(bytes) {
            Err(error) if is_full(&error) => self.take(queue, bytes, scope)?.ok_or(error),
            grown => Ok((grown?, AccessHistory::default())),
        };
        match grow_or_take(SearchScope::Busy) {
            Err(error) if is_full(&error) => {
                self.trim(0).and_then(|()| grow_or_take(SearchScope::Any))
            }
            outcome => outcome,
        }
    }

    fn take(
        &self,
        queue: &Arc<Queue>,
        bytes: usize,
        scope: SearchScope,
    ) -> Result<Option<(Address, AccessHistory)>> {
        let mut pool = lock(&self.pool);
        let Some((address, past)) = pool.blocks.take(bytes, queue, scope) else { return Ok(None) };
        pool.note_taken(bytes);
        drop(pool);
        if past.any_queue().is_none() {
            return Ok(Some((address, past)));
        }
        let ordered = past.order(queue, Access::Write);
        ordered.inspect_err(|_| self.release(Origin::Pool, (address, bytes), past))?;
        Ok(Some((address, AccessHistory::written_on(queue))))
    }

    pub(super) fn put_back(&self, (address, bytes): (Address, usize), fence: Option<Fence>) {
        let mut pool = lock(&self.pool);
        pool.blocks.put(address, rounded(bytes), fence);
        pool.stats.used -= rounded(bytes);
    }

    /// Finds out which of the blocks that `asker` cannot use are idle by now.
    fn catch_up(&self, asker: &Arc<Queue>) {
        let queues = lock(&self.pool).blocks.busy_queues();
        for (queue, bytes) in queues.iter().filter(|(queue, _)| !Arc::ptr_eq(queue, asker)) {
            // A stream's failure is for its owner to hear. An event is spent only on much memory.
            if queue.poll().is_ok_and(|is_idle| !is_idle) && *bytes >= SHARED_SEGMENT_BYTES {
                let _ = queue.probe();
            }
        }
        lock(&self.pool).blocks.settle();
    }

    /// Adds a segment, and takes `bytes` from its start.
    fn grow(&self, bytes: usize) -> Result<Address> {
        // Small buffers' segments double, so a small program stays small and a large one asks seldom.
        let usual = lock(&self.pool).stats.reserved.min(SHARED_SEGMENT_BYTES);
        // One holds a whole number of such buffers, so that many of one size waste little.
        let roomy = ((usual / bytes).max(1) * bytes).next_multiple_of(PAGE_BYTES);
        match self.add_segment(roomy, bytes) {
            Err(error) if is_full(&error) && roomy > bytes => self.add_segment(bytes, bytes),
            outcome => outcome,
        }
    }

    fn add_segment(&self, bytes: usize, used: usize) -> Result<Address> {
        let _growing = lock(&self.growing);
        let pool = lock(&self.pool);
        let (Settings { limit, headroom, .. }, reserved) = (&pool.settings, pool.stats.reserved);
        let (limit, headroom) = (*limit, *headroom);
        if bytes > limit.saturating_sub(reserved) {
            let message = format!(
                "the pool has {reserved} bytes and may have {limit}; raise `MemoryOptions::limit` or \
                 CUDARUN_POOL_LIMIT"
            );
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        drop(pool);
        let start = self.allocate_leaving(bytes, headroom)?;
        let mut pool = lock(&self.pool);
        pool.stats.reserved += bytes;
        pool.blocks.add_segment(start, bytes, used);
        pool.stats.peak_reserved = pool.stats.peak_reserved.max(pool.stats.reserved);
        pool.note_taken(used);
        Ok(start)
    }

    fn allocate_leaving(&self, bytes: usize, headroom: usize) -> Result<Address> {
        self.device.call(|backend| {
            if headroom > 0 && bytes > backend.memory()?.0.saturating_sub(headroom) {
                let message = format!(
                    "the pool must leave {headroom} bytes free; lower `MemoryOptions::headroom` or \
                     CUDARUN_POOL_HEADROOM"
                );
                return Err(Error::new(ErrorKind::OutOfMemory, message));
            }
            backend.allocate(bytes)
        })
    }

    pub fn stats(&self) -> Result<PoolStats> {
        self.device.ready()?;
        let pool = lock(&self.pool);
        let (used, segments) = (pool.stats.used - pool.cache.bytes, pool.blocks.segment_count());
        Ok(PoolStats { used, segments, ..pool.stats })
    }

    pub fn trim(&self, keep: usize) -> Result<()> {
        self.device.ready()?;
        self.clear_cache();
        self.reclaim_all()?;
        let mut pool = lock(&self.pool);
        let excess = pool.stats.reserved.saturating_sub(keep);
        let shed = pool.blocks.shed(excess);
        pool.stats.reserved -= shed.iter().map(|((_, bytes), _)| bytes).sum::<usize>();
        drop(pool);
        shed.into_iter().for_each(|(range, past)| self.release(Origin::Plain, range, past));
        self.reclaim_all().and(self.pinned.clear(&self.device))
    }
}
