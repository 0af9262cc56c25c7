//! Queues one piece of work, in order with all other work on its buffers.

use std::sync::{Arc, MutexGuard};

use smallvec::SmallVec;

use super::faults::Ticket;
use super::tracker::Entry;
use super::{Access, Claim, Command, Epoch, Queue, UsageTracker, timeline};
use crate::backend::{Backend, StreamId};
use crate::error::Result;
use crate::lock;

pub(crate) type Work<'a> = &'a dyn Fn(&dyn Backend, StreamId) -> Result<()>;

/// A tracker, locked for all of one piece of work's uses of it.
struct LockedTracker<'a> {
    tracker: &'a UsageTracker,
    entry: MutexGuard<'a, Entry>,
    access: Access,
}

/// Work on more buffers than this costs a heap allocation, unless its stamps cover it.
type LockedTrackers<'a> = SmallVec<[LockedTracker<'a>; 12]>;

impl Queue {
    /// Runs `work`, which only queues, between the waits that it needs and the record of it.
    #[inline]
    pub fn submit(
        self: &Arc<Self>,
        command: Command<'_>,
        claims: &mut [Claim<'_>],
        work: impl Fn(&dyn Backend, StreamId) -> Result<()>,
    ) -> Result<()> {
        let epoch = self.epoch();
        if !is_covered(claims, epoch) || self.is_per_thread() || timeline::is_on() {
            return self.submit_and_record(command, claims, None, &work);
        }
        // No lock and no atomic write: next to the driver's own stores, each costs about 1% of a launch.
        let may_fail = may_fail(command, claims);
        let repeated = if may_fail { self.tracer.repeated(command, claims, epoch) } else { None };
        let ticket = self.ticket(command, claims, repeated);
        let outcome = self.call(work);
        if self.epoch() != epoch {
            // Another thread closed the epoch meanwhile, perhaps before the work was queued.
            return self.submit_and_record(command, claims, Some(ticket), &|_, _| outcome.clone());
        }
        if !may_fail {
            self.tracer.pass();
        } else if repeated.is_none() {
            self.trace((command, claims), ticket, epoch, outcome.is_ok());
        }
        outcome
    }

    /// Work that has a `ticket` has been queued already.
    fn submit_and_record(
        self: &Arc<Self>,
        command: Command<'_>,
        claims: &mut [Claim<'_>],
        ticket: Option<Ticket>,
        work: Work<'_>,
    ) -> Result<()> {
        self.device.ready()?;
        let mut all = LockedTrackers::default();
        self.lock_and_order(command, claims, &mut all)?;
        self.follow_thread()?;

        let is_timed = timeline::is_on() && ticket.is_none();
        let ticket = ticket.unwrap_or_else(|| self.ticket(command, claims, None));
        let outcome =
            if is_timed { self.call_timed(command, claims, work) } else { self.call(work) };
        let epoch = self.epoch();
        self.mark_used(epoch);
        // Work of several calls may fail with some of them queued, so it is recorded either way.
        all.iter_mut().for_each(|held| held.record(self, epoch));
        if may_fail(command, claims) {
            self.trace((command, claims), ticket, epoch, outcome.is_ok());
        } else {
            self.tracer.pass();
        }
        outcome.and(self.lead_thread())
    }

    fn lock_and_order<'a>(
        self: &Arc<Self>,
        command: Command<'_>,
        claims: &mut [Claim<'a>],
        all: &mut LockedTrackers<'a>,
    ) -> Result<()> {
        // One order for all threads, so that two launches cannot deadlock.
        claims.sort_by_key(|claim| (claim.place(), claim.access));
        for same in claims.chunk_by(|a, b| a.place() == b.place()) {
            let claim = &same[0];
            let Some(tracker) = claim.tracker() else { continue };
            command.check_reach(self, claim)?;
            let entry = lock(&tracker.entry);
            if let Some(refusal) = entry.refusal(claim.name) {
                return Err(command.refuse(refusal));
            }
            entry.history.order(self, claim.access)?;
            // Data from another queue comes after that one's checks, even if no wait is needed.
            if let Some(write) = entry.history.last_write.filter(|it| it.stream != self.serial) {
                self.device.ledger.follow(self, write);
            }
            all.push(LockedTracker { tracker, entry, access: claim.access });
        }
        Ok(())
    }
}

/// Whether the work needs no wait, and recording it would change no history.
#[inline]
fn is_covered(claims: &[Claim<'_>], epoch: Epoch) -> bool {
    claims
        .iter()
        .all(|claim| claim.tracker().is_none_or(|it| it.stamps.covers(claim.access, epoch)))
}

/// Whether the work can panic, or touches something that may depend on a panic.
#[inline]
fn may_fail(command: Command<'_>, claims: &[Claim<'_>]) -> bool {
    let mut taints = claims.iter().filter_map(|claim| claim.tracker()?.taint());
    command.reports() || taints.any(|taint| !taint.is_clean())
}

impl LockedTracker<'_> {
    fn record(&mut self, queue: &Arc<Queue>, epoch: Epoch) {
        self.entry.history.record(queue, self.access, epoch);
        // A stamp would let later work past the checks for guards, for the end of a loan and for peers.
        let UsageTracker { is_guarded, is_borrowed, device, .. } = self.tracker;
        let may_skip = !is_guarded && !is_borrowed && Arc::ptr_eq(device, &queue.device);
        self.tracker.stamps.set(self.access, if may_skip { epoch } else { 0 });
    }
}
