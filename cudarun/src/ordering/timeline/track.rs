//! One stream's work whose times are still to be read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::{Clock, Detail, SharedLog};
use crate::backend::{EventKind, Side};
use crate::error::Result;
use crate::lock;
use crate::ordering::{Queue, RawEvent};

/// How much work comes between two questions to the device.
const SPANS_PER_LOOK: usize = 32;
/// With more, the host waits. The driver's own queue is about as long.
const MOST_PENDING: usize = 1024;

/// Work that has been counted.
pub(super) struct Counted {
    /// Each log that has it, and its row there.
    pub rows: SmallVec<[(SharedLog, u32); 1]>,
    pub detail: Detail,
    pub events: [Arc<RawEvent>; 2],
}

/// A piece of work, and for a replay its steps.
struct Pending(Counted, Vec<Counted>);

pub(super) struct Track {
    clock: Arc<Clock>,
    stream: u64,
    /// Keeps another thread's work from between a start and its end.
    pub turn: Mutex<()>,
    /// In the order of their ends.
    pending: Mutex<VecDeque<Pending>>,
    spare: Mutex<Vec<Arc<RawEvent>>>,
}

impl Track {
    pub fn new(clock: Arc<Clock>, stream: u64) -> Self {
        let (turn, pending, spare) = Default::default();
        Self { clock, stream, turn, pending, spare }
    }

    /// Records the start of work on `queue`, and gives that event with one for the end.
    pub fn start(&self, queue: &Queue) -> Result<[Arc<RawEvent>; 2]> {
        self.clock.set()?;
        self.make_room();
        let take = || match lock(&self.spare).pop() {
            Some(spare) => Ok(spare),
            None => RawEvent::new(&queue.device, EventKind::Timed).map(Arc::new),
        };
        let events = [take()?, take()?];
        queue.call(|backend, stream| backend.timestamp(events[0].id, stream, Side::Start))?;
        Ok(events)
    }

    /// Records the end of `work`.
    pub fn end(&self, queue: &Queue, work: Counted, steps: Vec<Counted>) {
        let (mut pending, end) = (lock(&self.pending), work.events[1].id);
        if queue.call(|backend, stream| backend.timestamp(end, stream, Side::End)).is_ok() {
            pending.push_back(Pending(work, steps));
        }
    }

    fn make_room(&self) {
        let pending = lock(&self.pending);
        let (count, look) = (pending.len(), pending.get(SPANS_PER_LOOK));
        let awaited = look.filter(|_| count >= MOST_PENDING).map(|it| it.0.events[1].clone());
        drop(pending);
        if awaited.is_some() || count.is_multiple_of(SPANS_PER_LOOK) {
            self.collect_after(awaited);
        }
    }

    /// For when a graph, of which `event` is a step's start, is about to set its events again.
    pub fn read_or_lose_steps(&self, event: &Arc<RawEvent>) {
        self.collect();
        let is_own =
            |it: &&mut Pending| it.1.first().is_some_and(|it| Arc::ptr_eq(&it.events[0], event));
        if let Some(Pending(_, steps)) = lock(&self.pending).iter_mut().rfind(is_own) {
            *steps = Vec::new();
        }
    }

    /// Reads the times of the work that has ended. Work on a stream that has failed has none.
    pub fn collect(&self) {
        self.collect_after(None);
    }

    /// It first waits for the work with this `end`.
    fn collect_after(&self, end: Option<Arc<RawEvent>>) {
        let (end, mut pending) = (end.filter(|end| end.sync().is_ok()), lock(&self.pending));
        let place =
            end.and_then(|end| pending.iter().position(|it| Arc::ptr_eq(&it.0.events[1], &end)));
        let mut known = 0..place.map_or(0, |place| place + 1);
        while let Some(Pending(first, _)) = pending.front() {
            let has_failed =
                match known.next().map_or_else(|| first.events[1].is_done(), |_| Ok(true)) {
                    Ok(false) => return,
                    is_done => is_done.is_err(),
                };
            let Some(Pending(work, steps)) = pending.pop_front().filter(|_| !has_failed) else {
                continue;
            };
            self.log(&work, true);
            steps.iter().for_each(|step| self.log(step, false));
            let unshared = work.events.into_iter().filter(|event| Arc::strong_count(event) == 1);
            lock(&self.spare).extend(unshared);
        }
    }

    fn log(&self, work: &Counted, is_final: bool) {
        let Some(times) = self.clock.read(&work.events, is_final) else { return };
        for (log, row) in &work.rows {
            lock(log).time((*row, work.detail), (&self.clock.device, self.stream), times);
        }
    }

    pub fn wait_for_all(&self) {
        // A forked child may take no lock.
        if self.clock.device.ready().is_ok() {
            let last = lock(&self.pending).back().map(|it| it.0.events[1].clone());
            self.collect_after(last);
        }
    }

    pub fn is_idle(&self) -> bool {
        self.pending.try_lock().is_ok_and(|pending| pending.is_empty())
    }
}
