//! Tracks the work that uses one resource, an allocation or a module, so that conflicting uses keep
//! their order.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::capturing::forbid_in_capture;
use super::faults::{self, Taint};
use super::timeline::{Detail, Kind, Label};
use super::{Access, AccessHistory, Device, Epoch, IdleQueues, Queue};
use crate::error::{Error, Result};
use crate::lock;

pub(crate) struct UsageTracker {
    pub device: Arc<Device>,
    /// Whether the host can take guards on it.
    pub is_guarded: bool,
    /// Whether it will be closed while a graph on another thread may still have it.
    pub is_borrowed: bool,
    /// Whether what is all of it now may be only a part later.
    pub can_grow: bool,
    /// Whether no other device can reach it, even with peer access.
    pub is_private: bool,
    pub(super) entry: Mutex<Entry>,
    pub(super) stamps: EpochStamps,
    /// Made when a panic could first reach it.
    taint: OnceLock<Arc<Taint>>,
}

#[derive(Default)]
pub(super) struct Entry {
    pub history: AccessHistory,
    pub guards: usize,
    /// Why no work may use it any more.
    closed: Option<&'static str>,
}

impl Entry {
    /// Why work on the device may not use the memory that it calls `name`.
    #[inline]
    pub fn refusal(&self, name: &str) -> Option<String> {
        (self.guards > 0 || self.closed.is_some()).then(|| self.explain(name))
    }

    #[cold]
    fn explain(&self, name: &str) -> String {
        match self.closed {
            Some(why) => format!("`{name}` {why}"),
            None => format!(
                "the host has a guard on `{name}`, from `host` or `host_mut`; drop the guard before \
                 the device uses the memory"
            ),
        }
    }
}

/// What a copy by the host does to the memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    Read,
    Write,
    Replace,
}

impl UsageTracker {
    pub fn new(device: &Arc<Device>, history: AccessHistory) -> Self {
        let entry = Mutex::new(Entry { history, ..Entry::default() });
        let (stamps, taint) = Default::default();
        Self {
            device: device.clone(),
            is_guarded: false,
            is_borrowed: false,
            can_grow: false,
            is_private: false,
            entry,
            stamps,
            taint,
        }
    }

    #[inline]
    pub(super) fn taint(&self) -> Option<&Arc<Taint>> {
        if faults::IS_ENABLED { self.taint.get() } else { None }
    }

    #[inline]
    pub(super) fn taint_or_new(&self) -> &Arc<Taint> {
        self.taint.get_or_init(Arc::default)
    }

    #[inline]
    fn clear_taint(&self) {
        self.taint().inspect(|taint| taint.clear());
    }

    /// Has its contents depend on none of the work so far.
    pub fn accept(&self) -> Result<()> {
        self.device.ready()?;
        forbid_in_capture("accept a buffer's contents")?;
        let entry = lock(&self.entry);
        // Later work must not pass for a repeat of what is forgiven.
        entry.history.pending(Access::Write).for_each(|(queue, _)| _ = queue.close_epoch());
        self.clear_taint();
        Ok(())
    }

    /// Refuses all later work, with its name and then `why`. Gives the work so far.
    pub fn close(&self, why: &'static str) -> AccessHistory {
        let mut entry = lock(&self.entry);
        entry.closed = Some(why);
        self.stamps.set(Access::Write, 0);
        entry.history.clone()
    }

    /// Has the host wait for all the work on it so far.
    pub fn wait_for_all(&self) -> Result<()> {
        self.device.ready()?;
        let history = lock(&self.entry).history.clone();
        history.wait(Access::Write)
    }

    /// For when its owner drops.
    pub fn take_history(&self) -> AccessHistory {
        std::mem::take(&mut lock(&self.entry).history)
    }

    /// For when its memory passes to a new buffer, which keeps only the history.
    #[inline]
    pub fn recycle(&mut self) -> &AccessHistory {
        self.clear_taint();
        &self.entry.get_mut().unwrap_or_else(PoisonError::into_inner).history
    }

    /// A queue of its device on which a write would wait for nothing that it need not.
    pub fn preferred_queue(&self) -> Option<Arc<Queue>> {
        let history = &lock(&self.entry).history;
        let busy = history.pending(Access::Write).next().map(|(queue, _)| queue);
        let queue = busy.or(history.any_queue().filter(|queue| queue.seems_idle()))?;
        (Arc::ptr_eq(&queue.device, &self.device) && !self.is_guarded).then(|| queue.clone())
    }

    /// Runs a host copy that is over when it returns, and so needs no place in the history. `copy`
    /// must wait for the queue's earlier work.
    pub fn transfer(
        &self,
        idle: &IdleQueues,
        transfer: Transfer,
        copy: impl FnOnce(&Arc<Queue>) -> Result<()>,
    ) -> Result<()> {
        let mut copy = Some(copy);
        self.order_transfer(idle, transfer, &mut |queue| copy.take().map_or(Ok(()), |it| it(queue)))
    }

    /// Not generic, so that there is one copy of it.
    fn order_transfer(
        &self,
        idle: &IdleQueues,
        transfer: Transfer,
        copy: &mut dyn FnMut(&Arc<Queue>) -> Result<()>,
    ) -> Result<()> {
        self.device.ready()?;
        forbid_in_capture("copy to or from ordinary host memory")?;
        let access = if transfer == Transfer::Read { Access::Read } else { Access::Write };
        let entry = lock(&self.entry);
        if let Some(refusal) = entry.refusal("self") {
            return Err(Error::invalid(refusal));
        }
        // Joining a stream that it must wait for anyway takes no event.
        let is_here = |queue: &&Arc<Queue>| Arc::ptr_eq(&queue.device, &self.device);
        let busy = entry.history.pending(access).map(|(queue, _)| queue).find(is_here).cloned();
        let is_lent = busy.is_none();
        let queue = busy.map_or_else(|| idle.lend(), Ok)?;
        entry.history.order(&queue, access)?;
        let streams = entry.history.streams();
        // Other threads may queue reads while we wait.
        drop(entry);

        let name = if transfer == Transfer::Read { "read" } else { "write" };
        let label = Label::new(Kind::Memory, name, Detail::None);
        let copied = queue.drain(|| queue.timed(label, || copy(&queue))).map(drop);
        if is_lent && copied.is_ok() {
            idle.take_back(&queue);
        }
        match (transfer, &copied) {
            (Transfer::Read, Ok(())) => self.judge(&streams),
            // The emulator may object to bytes that a panic kept from being written.
            (Transfer::Read, Err(_)) if self.taint().is_some() && queue.sync().is_ok() => {
                self.judge(&streams).and(copied)
            }
            (Transfer::Replace, Ok(())) => {
                self.clear_taint();
                copied
            }
            _ => copied,
        }
    }

    /// Keeps new work off the memory until [`UsageTracker::remove_guard`], and then waits for the work that
    /// the host's access must follow. It returns whether this is the only guard.
    pub fn add_guard(&self, access: Access) -> Result<bool> {
        self.device.ready()?;
        forbid_in_capture("wait for host memory")?;
        let mut entry = lock(&self.entry);
        entry.guards += 1;
        let (is_only, history) = (entry.guards == 1, entry.history.clone());
        drop(entry);
        let settled = history.wait(access).and_then(|()| self.judge(&history.streams()));
        settled.map(|()| is_only).inspect_err(|_| self.remove_guard())
    }

    pub fn remove_guard(&self) {
        // A forked child may take no lock.
        if self.device.ready().is_ok() {
            lock(&self.entry).guards -= 1;
        }
    }

    /// For a future that has waited for the last write, and for all before it on that queue: the panic that it
    /// should return.
    pub fn resolve(&self) -> Result<()> {
        let streams = lock(&self.entry).history.streams();
        self.verdict(&streams)
    }

    /// The same for a reader that may block. A kernel that only checks is no writer, so it is waited for here.
    fn judge(&self, streams: &[u64]) -> Result<()> {
        let checking = self.device.ledger.checking(streams);
        checking.iter().try_for_each(|queue| queue.sync().map(drop))?;
        self.verdict(streams)
    }

    fn verdict(&self, streams: &[u64]) -> Result<()> {
        let ledger = &self.device.ledger;
        if !ledger.is_used() {
            return Ok(());
        }
        ledger.print_all(&self.device);
        ledger.judge(&self.device, self.taint().map(Arc::as_ref), streams)
    }
}

/// The last epochs in which the history recorded a write, and any use.
///
/// While such an epoch is still open, the same access on its queue needs no wait and would record
/// nothing new: a conflicting access from anywhere else has to close it first.
#[derive(Default)]
pub(super) struct EpochStamps([AtomicU64; 2]);

impl EpochStamps {
    #[inline]
    pub fn covers(&self, access: Access, epoch: Epoch) -> bool {
        self.0[access as usize].load(Ordering::Acquire) == epoch
    }

    pub fn set(&self, access: Access, epoch: Epoch) {
        self.0[access as usize].store(epoch, Ordering::Release);
        self.0[Access::Read as usize].store(epoch, Ordering::Release);
    }
}
