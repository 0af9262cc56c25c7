//! Puts events around a queue's work.

use std::sync::Arc;

use smallvec::SmallVec;

use super::track::{Counted, Track};
use super::{GraphStep, Label, SharedLog, is_on, listeners};
use crate::backend::{EventKind, Side};
use crate::error::Result;
use crate::lock;
use crate::ordering::{Claim, Command, Queue, RawEvent, Work};

type Events = [Arc<RawEvent>; 2];

/// Counts work in each log. With `events`, its times can be read later.
fn count(logs: &[SharedLog], label: Label<'_>, events: Option<Events>) -> Option<Counted> {
    let rows: SmallVec<_> = logs.iter().map(|log| (log.clone(), lock(log).count(label))).collect();
    Some(Counted { rows, detail: label.detail, events: events? })
}

impl Queue {
    /// Like [`Queue::call`], for `submit`. Replays and other code's work are timed where they are queued.
    #[cold]
    pub(in crate::ordering) fn call_timed(
        &self,
        command: Command<'_>,
        claims: &[Claim<'_>],
        work: Work<'_>,
    ) -> Result<()> {
        let is_own = matches!(command, Command::Kernel { .. } | Command::Verb(_));
        let Some((logs, track)) = is_own.then(|| listeners(self)).flatten() else {
            return self.call(work);
        };
        let _turn = lock(&track.turn);
        self.between_events((&logs, &track), Label::of(command, claims), &mut || {
            self.call(work).map(|()| Vec::new())
        })
    }

    /// Runs `work`, which queues on this queue. It may block or call cudarun, so no lock is held.
    #[inline]
    pub fn timed<T>(&self, label: Label<'_>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (mut work, mut value) = (Some(work), None);
        self.time_unlocked(label, &mut || {
            value = work.take().map(|work| work()).transpose()?;
            Ok(Vec::new())
        })?;
        Ok(value.expect("the work has run once"))
    }

    /// Not generic, so that there is one copy of it.
    fn time_unlocked(
        &self,
        label: Label<'_>,
        work: &mut dyn FnMut() -> Result<Vec<Counted>>,
    ) -> Result<()> {
        match is_on().then(|| listeners(self)).flatten() {
            Some((logs, track)) => self.between_events((&logs, &track), label, work),
            None => work().map(drop),
        }
    }

    /// Runs `launch`, which queues a replay of `steps`.
    #[cold]
    pub fn timed_replay(
        &self,
        steps: &mut dyn Iterator<Item = &GraphStep>,
        launch: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let Some((logs, track)) = listeners(self) else { return launch() };
        let (_turn, steps) = (lock(&track.turn), steps.collect::<Vec<_>>());
        if let Some([start, _]) = steps.iter().find_map(|step| step.events.as_ref()) {
            track.read_or_lose_steps(start);
        }
        self.between_events((&logs, &track), Label::REPLAY, &mut || {
            launch()?;
            Ok(steps.iter().filter_map(|it| count(&logs, it.label(), it.events.clone())).collect())
        })
    }

    /// `work` gives its steps, if it has any. Work that fails is not counted.
    fn between_events(
        &self,
        (logs, track): (&[SharedLog], &Track),
        label: Label<'_>,
        work: &mut dyn FnMut() -> Result<Vec<Counted>>,
    ) -> Result<()> {
        let (events, steps) = (track.start(self).ok(), work()?);
        if let Some(counted) = count(logs, label, events) {
            track.end(self, counted, steps);
        }
        Ok(())
    }

    /// Has this capturing queue record `work`. If it `is_timed`, each replay sets two events around it.
    pub fn capture_timed(&self, is_timed: bool, work: Work<'_>) -> (Result<()>, Option<Events>) {
        let event = |side| -> Result<_> {
            let event = RawEvent::new(&self.device, EventKind::Timed)?;
            self.call(|backend, stream| backend.capture_timestamp(event.id, stream, side))?;
            Ok(Arc::new(event))
        };
        let start = is_timed.then(|| event(Side::Start).ok()).flatten();
        let outcome = self.call(work);
        // The graph has a node for the start, so it needs that event even if there is no end.
        let events = start.map(|start| [start.clone(), event(Side::End).unwrap_or(start)]);
        (outcome, events)
    }
}
