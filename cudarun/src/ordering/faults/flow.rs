//! How data moves through a graph's steps, so that a replay's panic reaches only what depends on its launch.

use std::collections::HashSet;
use std::sync::Arc;

use super::lineage::Use;
use super::{Taint, WorkId};
use crate::error::Result;
use crate::lock;
use crate::ordering::{Access, Claim, Command, Epoch, Queue, Work};

#[derive(Default)]
pub(crate) struct Flow {
    steps: Vec<Step>,
    /// Whether any step can panic or print.
    pub reports: bool,
    /// Whether it can matter which of several replays in a row panicked. It does not if a panic in any of them would
    /// reach the same buffers: if no step replaces one, or writes one that an earlier step passes on to another.
    has_feedback: bool,
    /// The addresses of the taints that the steps so far pass on.
    passed_on: HashSet<usize>,
}

struct Step {
    launch: Option<WorkId>,
    /// Each claim's taint and access, and whether it replaces.
    uses: Vec<(Arc<Taint>, Access, bool)>,
}

/// A graph's last replay.
#[derive(Clone, Copy)]
pub(crate) struct LastReplay {
    round: u32,
    epoch: Epoch,
    work: Option<WorkId>,
}

impl Flow {
    pub fn push<'a>(&mut self, launch: Option<WorkId>, claims: impl Iterator<Item = Claim<'a>>) {
        if super::IS_ENABLED {
            let of = |it: Claim<'_>| {
                Some((it.tracker()?.taint_or_new().clone(), it.access, it.replaces))
            };
            let step = Step { launch, uses: claims.filter_map(of).collect() };
            self.note_feedback(&step);
            self.steps.push(step);
            self.reports |= launch.is_some();
        }
    }

    /// For work that is undone. A wait still returns its panics, and no buffer depends on them.
    pub fn forget_uses(&mut self) {
        self.steps.iter_mut().for_each(|step| step.uses.clear());
    }

    fn note_feedback(&mut self, Step { uses, .. }: &Step) {
        let address = |taint: &Arc<Taint>| Arc::as_ptr(taint).addr();
        let outputs = uses.iter().filter(|it| it.1 == Access::Write);
        self.has_feedback |=
            outputs.clone().any(|it| it.2 || self.passed_on.contains(&address(&it.0)));
        let is_passed_on = |own: &usize| outputs.clone().any(|it| address(&it.0) != *own);
        self.passed_on.extend(uses.iter().map(|it| address(&it.0)).filter(is_passed_on));
    }

    pub(super) fn steps(
        &self,
        is_whole: bool,
    ) -> impl Iterator<Item = (Option<WorkId>, impl Iterator<Item = Use<'_>> + Clone)> {
        self.steps.iter().map(move |Step { launch, uses }| {
            let uses = uses.iter().map(move |(taint, access, replaces)| Use {
                taint,
                access: *access,
                replaces: *replaces && is_whole,
            });
            (*launch, uses)
        })
    }
}

impl Queue {
    /// Queues a replay, whose `work` uses all of `claims`.
    pub fn replay(
        self: &Arc<Self>,
        flow: &Flow,
        last: &mut Option<LastReplay>,
        claims: &mut [Claim<'_>],
        work: Work<'_>,
    ) -> Result<()> {
        let Some(channel) = self.channel().filter(|_| flow.reports) else {
            return self.submit(Command::Replay { flow, round: 0 }, claims, work);
        };
        self.device.ready()?;
        // It is held until the replay is queued, so that no other thread's round comes between.
        let mut round = lock(&channel.round);
        if let Some(last) = last.filter(|last| last.round == *round)
            && self.could_confuse(flow, last)?
        {
            channel.next_round(self, &mut round)?;
            self.device.ledger.open().end_round(self.serial);
        }
        let queued = self.submit(Command::Replay { flow, round: *round }, claims, work);
        let epoch = self.epoch();
        *last = Some(LastReplay { round: *round, epoch, work: self.tracer.last_in(epoch) });
        queued
    }

    /// Whether the next replay needs a round of its own, which costs a driver call.
    fn could_confuse(&self, flow: &Flow, last: LastReplay) -> Result<bool> {
        if self.has_done(last.epoch) {
            self.retire()?;
        } else if flow.has_feedback
            || last.work.is_none()
            || self.tracer.last_in(self.epoch()) != last.work
        {
            // Work in between may have changed the inputs, or kept the results.
            return Ok(true);
        }
        Ok(self.device.ledger.open().has_failed_replay(self.serial))
    }
}
