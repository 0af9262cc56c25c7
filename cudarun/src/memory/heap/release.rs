//! Giving memory back.

use std::sync::Arc;

use super::blocks::Fence;
use super::{Heap, Origin};
use crate::backend::{Address, ModuleId};
use crate::data::DevicePtr;
use crate::error::Result;
use crate::lock;
use crate::ordering::{Access, AccessHistory, Queue};

pub(super) enum Retired {
    Memory(Origin, (Address, usize)),
    Module(ModuleId),
}

impl Heap {
    /// Gives memory back once the work in `history` is done. It never waits.
    pub(in crate::memory) fn release(
        &self,
        origin: Origin,
        range: (Address, usize),
        history: AccessHistory,
    ) {
        let is_back = match origin {
            Origin::Pool => self.fence(&history).map(|fence| self.put_back(range, fence)).is_ok(),
            Origin::Ordered => self.free_in_order(range.0, &history).is_ok(),
            Origin::Staging(block) => {
                history.pending(Access::Write).next().is_none() && self.pinned.keep(block, range.1)
            }
            Origin::Borrowed | Origin::Gone => true,
            Origin::Plain
            | Origin::Custom(_)
            | Origin::Host { .. }
            | Origin::Foreign(_)
            | Origin::Reserved(_) => false,
        };
        if !is_back {
            lock(&self.retired).push((Retired::Memory(origin, range), history));
        }
    }

    /// Has a module unloaded some time after the work in `history` is done.
    pub fn retire_module(&self, module: ModuleId, history: AccessHistory) {
        lock(&self.retired).push((Retired::Module(module), history));
    }

    /// One point that comes after all the work in `history`, or `None` if that is done.
    fn fence(&self, history: &AccessHistory) -> Result<Option<Fence>> {
        let mut users = history.pending(Access::Write);
        match (users.next(), users.next()) {
            (None, _) => Ok(None),
            (Some((queue, epoch)), None) => Ok(Some(Fence { queue: queue.clone(), epoch })),
            _ => self.collect(history).map(|queue| Some(Fence { epoch: queue.epoch(), queue })),
        }
    }

    fn free_in_order(&self, address: Address, history: &AccessHistory) -> Result<()> {
        let mut users = history.pending(Access::Write).map(|(queue, _)| queue);
        let queue = match (users.next().or(history.any_queue()), users.next()) {
            (Some(only), None) if Arc::ptr_eq(&only.device, &self.device) => only.clone(),
            _ => self.collect(history)?,
        };
        queue.call(|backend, stream| backend.cuda("ordered memory")?.free_on(stream, address))?;
        lock(&self.frees).record(&queue, Access::Read, queue.epoch());
        Ok(())
    }

    /// The collector, now waiting for the work in `history`.
    fn collect(&self, history: &AccessHistory) -> Result<Arc<Queue>> {
        let collector = match &mut *lock(&self.collector) {
            Some(queue) => queue.clone(),
            none => none.insert(Queue::new(&self.device, 0)?).clone(),
        };
        history.order(&collector, Access::Write).map(|()| collector)
    }

    pub fn drop_collector(&self) {
        lock(&self.collector).take();
    }

    /// Frees what was retired and whose work is done.
    pub fn reclaim(&self) -> Result<()> {
        self.device.ready()?;
        // Other code may wait for the whole device as it frees, which would end a capture.
        let is_capturing = *lock(&self.device.captures) > 0;
        let is_due = |(retired, history): &mut (Retired, AccessHistory)| {
            let is_foreign = matches!(retired, Retired::Memory(Origin::Foreign(_), _));
            !(is_foreign && is_capturing) && history.is_over()
        };
        // Freeing may wait, so it happens outside the lock that dropping takes.
        let idle: Vec<_> = lock(&self.retired).extract_if(.., is_due).collect();
        let freed =
            idle.into_iter().map(|(retired, _)| self.free(retired)).fold(Ok(()), Result::and);
        self.device.drop_dismissed();
        freed
    }

    /// Like [`Heap::reclaim`], and makes headway even if `queue` is never idle.
    pub fn reclaim_behind(&self, queue: &Queue) -> Result<()> {
        if !lock(&self.retired).is_empty() {
            queue.probe()?;
        }
        self.reclaim()
    }

    /// Waits for the work on all that was retired, and frees it.
    pub(super) fn reclaim_all(&self) -> Result<()> {
        let mut histories: Vec<_> = lock(&self.retired).iter().map(|it| it.1.clone()).collect();
        histories.push(std::mem::take(&mut *lock(&self.frees)));
        // A stream's failure is for its owner to hear.
        let busy = histories.iter().flat_map(|history| history.pending(Access::Write));
        busy.for_each(|(queue, _)| _ = queue.sync());
        drop(histories);
        self.reclaim()
    }

    #[allow(unsafe_code)]
    fn free(&self, retired: Retired) -> Result<()> {
        let (origin, range @ (address, bytes)) = match retired {
            Retired::Memory(origin, range) => (origin, range),
            Retired::Module(id) => {
                if !self
                    .device
                    .call_unless_capturing(|backend| backend.cuda("PTX")?.unload_module(id))?
                {
                    self.retire_module(id, AccessHistory::default());
                }
                return Ok(());
            }
        };
        let unmap = |mapping| self.device.call(|backend| backend.unmap(&mapping));
        match origin {
            Origin::Pool => self.put_back(range, None),
            Origin::Ordered | Origin::Plain => self.device.call(|backend| backend.free(address))?,
            // SAFETY: it came from this allocator with this size, and its work is done.
            Origin::Custom(from) => unsafe { from.free(DevicePtr::from_address(address), bytes) },
            // What is still pinned must stay in place.
            Origin::Host { mapping, backing } => {
                unmap(mapping).inspect_err(|_| std::mem::forget(backing))?;
            }
            Origin::Foreign(owner) => drop(owner),
            Origin::Reserved(reservation) => drop(reservation),
            Origin::Staging(block) if !self.pinned.keep(block, bytes) => unmap(block)?,
            Origin::Staging(_) | Origin::Borrowed | Origin::Gone => {}
        }
        Ok(())
    }
}

/// Only an emulated device's is ever dropped. Its peers may live on, as may a user's allocator.
impl Drop for Heap {
    fn drop(&mut self) {
        let _ = self.reclaim();
    }
}
