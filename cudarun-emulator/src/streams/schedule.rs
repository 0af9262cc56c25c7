//! Which work runs next.

use std::time::Instant;

use super::{Item, State, Stream, Work};
use crate::memory::Heap;

impl State {
    /// Does all that takes no time, as early as it may be done. An early free is the hostile one too.
    pub(super) fn settle(&mut self, heap: &Heap) {
        while self.streams.values_mut().fold(false, |moved, stream| stream.settle(heap) | moved) {}
        self.streams
            .retain(|_, stream| !stream.is_destroyed || stream.is_busy || !stream.queue.is_empty());
    }

    /// Takes the latest work that can run, of what `awaited` needs and what this thread has queued.
    pub(super) fn take_work(&mut self, awaited: usize) -> Option<(usize, Work)> {
        let head = |id| self.streams.get(&id).filter(|stream| !stream.is_busy)?.queue.front();
        // A wait is for an earlier record, so this chain ends.
        let mut needed = awaited;
        while let Some(Item::Wait(mark)) = head(needed).map(|queued| &queued.item) {
            needed = mark.stream;
        }
        let this_thread = std::thread::current().id();
        let runnable = self.streams.keys().filter_map(|&id| {
            let queued = head(id).filter(|queued| matches!(queued.item, Item::Work(_)))?;
            (id == needed || queued.by == this_thread).then_some((queued.number, id))
        });
        let (_, id) = runnable.max()?;
        let stream = self.streams.get_mut(&id)?;
        let Item::Work(work) = stream.queue.pop_front()?.item else { return None };
        stream.is_busy = true;
        stream.reach_starts();
        Some((id, work))
    }
}

impl Stream {
    fn reach_starts(&mut self) {
        for mark in self.starts.drain(..) {
            _ = mark.reached.set((Instant::now(), self.failure.clone()));
        }
    }

    /// Returns whether anything left the queue.
    fn settle(&mut self, heap: &Heap) -> bool {
        let before = self.queue.len();
        while let Some(queued) = self.queue.front().filter(|_| !self.is_busy) {
            match &queued.item {
                Item::Start(mark) => self.starts.push(mark.clone()),
                Item::Record(mark) => {
                    self.starts.push(mark.clone());
                    self.reach_starts();
                }
                Item::Wait(mark) => match mark.outcome() {
                    Some(outcome) => self.failure = self.failure.take().or(outcome.err()),
                    None => break,
                },
                Item::Work(work) if work.is_allocation_or_free() => _ = work.run(heap),
                Item::Work(_) if self.failure.is_some() => {}
                Item::Work(_) => break,
            }
            self.queue.pop_front();
        }
        self.queue.len() < before
    }
}
