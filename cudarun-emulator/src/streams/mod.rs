//! Streams that put their work off, and then run it in the worst order that is allowed.
//!
//! Nothing runs until the host waits. Then the work that was queued last runs first, unless a stream
//! or an event holds it back, so a consumer with no wait runs before its producer. Other host threads'
//! work runs only when it is needed, so tests that share a device each see an order that repeats.

mod schedule;
mod work;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::ThreadId;
use std::time::Instant;

pub(super) use work::{Command, Work};

use super::limits::QUEUED_WORK;
use super::memory::Heap;
use crate::error::{Error, ErrorKind, Result};
use crate::graphs::Step;
use crate::{Handle, lock};

/// The streams and events of one machine.
pub struct Streams {
    heap: Arc<Heap>,
    state: Mutex<State>,
    /// Signalled when a piece of work ends.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    streams: BTreeMap<Handle, Stream>,
    /// Each event's latest record.
    events: HashMap<Handle, Option<Arc<EventRecord>>>,
    /// Numbers the streams, events and work, in the order that they were made.
    count: usize,
}

#[derive(Default)]
struct Stream {
    queue: VecDeque<Queued>,
    /// Whether some thread is running work that it took from the queue.
    is_busy: bool,
    is_destroyed: bool,
    /// Once set, only the work that keeps accounts still runs.
    failure: Option<Error>,
    /// While it is capturing there is at least one, and its work goes to the last.
    capture: Vec<Step>,
    /// The records that are reached when its next work starts.
    starts: Vec<Arc<EventRecord>>,
}

struct Queued {
    number: usize,
    by: ThreadId,
    item: Item,
}

enum Item {
    Work(Work),
    Record(Arc<EventRecord>),
    Start(Arc<EventRecord>),
    Wait(Arc<EventRecord>),
}

/// A point in a stream.
struct EventRecord {
    stream: usize,
    /// When it was reached, and the failure before it, if any.
    reached: OnceLock<(Instant, Option<Error>)>,
}

impl EventRecord {
    fn outcome(&self) -> Option<Result<Instant>> {
        self.reached.get().map(|(time, failure)| failure.clone().map_or(Ok(*time), Err))
    }
}

impl State {
    fn next_number(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn push(&mut self, stream: usize, item: Item) {
        let queued = Queued { number: self.next_number(), by: std::thread::current().id(), item };
        self.streams.entry(stream).or_default().queue.push_back(queued);
    }

    fn mark(&mut self, stream: usize) -> Arc<EventRecord> {
        let mark = Arc::new(EventRecord { stream, reached: OnceLock::new() });
        self.push(stream, Item::Record(mark.clone()));
        mark
    }

    fn queue(&mut self, stream: usize, command: Command) {
        let (event, item): (_, fn(_) -> Item) = match command {
            Command::Work(work) => return self.push(stream, Item::Work(work)),
            Command::Record(event) => (event, Item::Record),
            Command::Start(event) => (event, Item::Start),
        };
        let mark = Arc::new(EventRecord { stream, reached: OnceLock::new() });
        self.push(stream, item(mark.clone()));
        self.events.insert(event, Some(mark));
    }

    fn latest_record(&self, event: Handle) -> Option<Arc<EventRecord>> {
        self.events.get(&event).cloned().flatten()
    }
}

impl Streams {
    pub(crate) fn new(heap: Arc<Heap>) -> Self {
        Self { heap, state: Mutex::default(), changed: Condvar::new() }
    }

    /// Changes the state, and then does whatever takes no time.
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = lock(&self.state);
        let result = change(&mut state);
        state.settle(&self.heap);
        result
    }

    /// A new stream.
    pub fn create_stream(&self) -> Handle {
        self.change(|state| {
            let id = state.next_number();
            state.streams.insert(id, Stream::default());
            id
        })
    }

    /// Work already queued still runs.
    pub fn destroy_stream(&self, stream: Handle) {
        self.change(|state| state.streams.entry(stream).or_default().is_destroyed = true);
    }

    /// A new event.
    pub fn create_event(&self) -> Handle {
        lock(&self.state).next_number()
    }

    /// Waits already queued still hold.
    pub fn destroy_event(&self, event: Handle) {
        lock(&self.state).events.remove(&event);
    }

    /// Sets the event to the end of the stream's work so far.
    pub fn record(&self, event: Handle, stream: Handle) {
        self.change(|state| state.queue(stream, Command::Record(event)));
    }

    /// Sets the event to the end of the last work, or to the start of the next, which may be put off for long.
    /// A capture records this.
    pub fn timestamp(&self, event: Handle, stream: Handle, is_start: bool) -> Result<()> {
        let command = if is_start { Command::Start(event) } else { Command::Record(event) };
        self.submit_all(stream, std::iter::once(command))
    }

    /// Holds the stream's later work until the event's latest record is reached.
    pub fn wait(&self, stream: Handle, event: Handle) {
        self.change(|state| {
            state.latest_record(event).map(|mark| state.push(stream, Item::Wait(mark)))
        });
    }

    /// Queues a change to the accounts, which even a failed stream makes. It never runs a kernel.
    pub(crate) fn submit_always(&self, stream: Handle, work: Work) {
        self.change(|state| state.push(stream, Item::Work(work)));
    }

    pub(crate) fn with_capture<T>(
        &self,
        stream: Handle,
        change: impl FnOnce(&mut Vec<Step>) -> T,
    ) -> T {
        change(&mut lock(&self.state).streams.entry(stream).or_default().capture)
    }

    pub(crate) fn submit(&self, stream: Handle, work: Work) -> Result<()> {
        self.submit_all(stream, std::iter::once(Command::Work(work)))
    }

    /// Queues work, unless the stream has failed. As on a GPU, a full queue makes the host wait.
    pub(crate) fn submit_all(
        &self,
        stream: Handle,
        commands: impl Iterator<Item = Command>,
    ) -> Result<()> {
        let is_full = self.change(|state| {
            let Stream { failure, capture, .. } = state.streams.entry(stream).or_default();
            if let Some(failure) = failure {
                return Err(failure.clone().context("the stream failed earlier"));
            }
            match capture.last_mut() {
                Some(step) => step.commands.extend(commands),
                None => commands.for_each(|command| state.queue(stream, command)),
            }
            Ok(state.streams.values().map(|stream| stream.queue.len()).sum::<usize>() > QUEUED_WORK)
        })?;
        if is_full {
            self.sync_all();
        }
        Ok(())
    }

    /// Runs the stream's work so far.
    pub fn sync(&self, stream: Handle) -> Result<()> {
        self.reach(&self.change(|state| state.mark(stream))).map(drop)
    }

    /// Runs every stream's work. A failure stays with its own stream, whose owner has yet to
    /// hear of it.
    fn sync_all(&self) {
        let marks: Vec<_> = self.change(|state| {
            let ids: Vec<usize> = state.streams.keys().copied().collect();
            ids.into_iter().map(|id| state.mark(id)).collect()
        });
        marks.iter().for_each(|mark| _ = self.reach(mark));
    }

    /// When the event was reached. One that was never recorded counts as reached now.
    pub fn sync_event(&self, event: Handle) -> Result<Instant> {
        let mark = lock(&self.state).latest_record(event);
        mark.map_or_else(|| Ok(Instant::now()), |mark| self.reach(&mark))
    }

    /// Answers for the moment of the call, and then runs one piece of work, so that polling ends.
    pub fn is_done(&self, stream: Handle) -> Result<bool> {
        let mut state = lock(&self.state);
        let Stream { queue, is_busy, failure, .. } = state.streams.entry(stream).or_default();
        if queue.is_empty() && !*is_busy {
            return failure.clone().map_or(Ok(true), Err);
        }
        drop(self.advance(state, stream));
        Ok(false)
    }

    /// Like [`is_done`](Self::is_done), for an event.
    pub fn is_event_done(&self, event: Handle) -> Result<bool> {
        let state = lock(&self.state);
        let Some(mark) = state.latest_record(event) else { return Ok(true) };
        if let Some(outcome) = mark.outcome() {
            return outcome.map(|_| true);
        }
        drop(self.advance(state, mark.stream));
        Ok(false)
    }

    fn reach(&self, mark: &EventRecord) -> Result<Instant> {
        let mut state = lock(&self.state);
        loop {
            if let Some(outcome) = mark.outcome() {
                return outcome;
            }
            state = match self.advance(state, mark.stream) {
                (state, true) => state,
                (state, false) => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    /// Runs one piece of work for a host that waits on `awaited`, and says whether there was any.
    /// The lock is let go meanwhile, so that other threads can queue and run theirs.
    fn advance<'s>(
        &'s self,
        mut state: MutexGuard<'s, State>,
        awaited: usize,
    ) -> (MutexGuard<'s, State>, bool) {
        let Some((stream, work)) = state.take_work(awaited) else { return (state, false) };
        drop(state);
        let mut running = Running { streams: self, stream, outcome: None };
        running.outcome = Some(work.run(&self.heap));
        drop((work, running));
        (lock(&self.state), true)
    }
}

/// Hands a stream back even if its work unwinds, so that no other thread waits for ever.
struct Running<'s> {
    streams: &'s Streams,
    stream: usize,
    outcome: Option<Result<()>>,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let unwound =
            || Err(Error::new(ErrorKind::Other, "the emulator panicked while it ran this stream"));
        let failure = self.outcome.take().unwrap_or_else(unwound).err();
        self.streams.change(|state| {
            let stream = state.streams.entry(self.stream).or_default();
            (stream.is_busy, stream.failure) = (false, failure);
        });
        self.streams.changed.notify_all();
    }
}
