//! A capture in progress.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use super::contents::{Contents, Step};
use crate::backend::{CaptureId, NodeId, Word};
use crate::error::{Error, Result};
use crate::lock;
use crate::memory::{Allocation, Heap};
use crate::ordering::faults::{WorkId, use_gate};
use crate::ordering::{Access, Claim, Command, Device, Queue, Work, timeline};
use crate::stream::{Recorder, Stream};

pub(super) struct ActiveCapture {
    /// The private stream that captures.
    queue: Arc<Queue>,
    state: Mutex<State>,
    step_ended: Condvar,
}

#[derive(Default)]
struct State {
    contents: Contents,
    /// The buffers that were made during the capture.
    temporaries: Vec<Weak<Allocation>>,
    /// The backend's nodes that end each step but the last. It has none for one that only a barrier follows.
    tails: Vec<Vec<NodeId>>,
    /// Why some step may lack its edges, which spoils the capture.
    failure: Option<Error>,
    /// How many steps of other CUDA code are being recorded. One may run a user's code, so none holds the lock.
    open_steps: usize,
    has_ended: bool,
}

/// A finished capture.
pub(super) struct Capture {
    pub id: CaptureId,
    device: Arc<Device>,
}

impl Drop for Capture {
    fn drop(&mut self) {
        let _ = self.device.call(|backend| backend.destroy_capture(self.id));
    }
}

/// Ends the capture even if the closure unwinds.
struct Running<'a>(&'a ActiveCapture);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.0.end();
    }
}

/// Keeps the capture from ending.
struct OpenStep<'a>(&'a ActiveCapture);

impl Drop for OpenStep<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).open_steps -= 1;
        self.0.step_ended.notify_all();
    }
}

impl ActiveCapture {
    /// Records what `work` queues on `stream`, or on the stream that it is given. It starts from `contents`.
    pub fn capture(
        stream: &Stream,
        contents: Contents,
        work: impl FnOnce(&Stream) -> Result<()>,
    ) -> Result<(Capture, Contents)> {
        stream.forbid_in_capture("start another capture")?;
        let device = &stream.context().device;
        let queue = Queue::new(device, stream.priority())?;
        let mut captures = lock(&device.captures);
        queue.call(|backend, stream| backend.begin_capture(stream))?;
        *captures += 1;
        drop(captures);

        let state = Mutex::new(State { contents, ..State::default() });
        let capture = Arc::new(Self { queue, state, step_ended: Condvar::new() });
        let _running = Running(&capture);
        stream.record_with(capture.clone(), work)?;
        capture.end()
    }

    fn end(&self) -> Result<(Capture, Contents)> {
        let (device, mut state) = (&self.queue.device, self.state()?);
        state.has_ended = true;
        let quiet = self.step_ended.wait_while(state, |state| state.open_steps > 0);
        let ended = State { has_ended: true, ..State::default() };
        let State { contents, failure, .. } =
            std::mem::replace(&mut *quiet.unwrap_or_else(PoisonError::into_inner), ended);
        let id = self.queue.call(|backend, stream| backend.end_capture(stream));
        *lock(&device.captures) -= 1;
        let capture = Capture { id: id?, device: device.clone() };
        failure.map_or(Ok((capture, contents)), Err)
    }

    /// Adds a step, and has the stream's next work follow only what that step needs. It returns the step's place.
    fn place(
        &self,
        state: &mut State,
        command: Command<'_>,
        claims: &[Claim<'_>],
    ) -> Result<usize> {
        let State {
            contents: Contents { steps, branches, .. }, tails, failure, open_steps, ..
        } = state;
        let is_confined = match command {
            Command::Kernel { about, .. } => about.is_confined(),
            _ => matches!(command, Command::Verb(_)),
        };
        // An open step may queue more at any moment, so the stream's order is left as it is.
        let mut is_barrier = !is_confined || branches.is_in_order || *open_steps > 0;
        let index = steps.len();
        if index > 0 && is_barrier && branches.ends_in_barrier() {
            tails.push(Vec::new());
        } else if index > 0 {
            let tail = self.queue.call(|backend, stream| backend.capture_tail(stream))?;
            is_barrier |= tail.is_none();
            tails.push(tail.unwrap_or_default());
        }
        steps.push(Step::new(command, claims));
        let lane = if is_barrier { branches.add_barrier() } else { branches.add(claims) };
        if let Command::Kernel { report: Some(report), .. } = command {
            use_gate(report, lane);
        }
        if branches.parents(index) != index.checked_sub(1).as_slice() {
            let ends = branches.parents(index).iter().flat_map(|&parent| &tails[parent]);
            let mut nodes = Vec::new();
            // A step that queued nothing ends where its parents do. The driver takes each node once.
            for &node in ends {
                if !nodes.contains(&node) {
                    nodes.push(node);
                }
            }
            let set = self.queue.call(|backend, stream| backend.set_capture_tail(stream, &nodes));
            set.inspect_err(|error| *failure = Some(error.clone()))?;
        }
        Ok(index)
    }

    fn state(&self) -> Result<MutexGuard<'_, State>> {
        self.queue.device.ready()?;
        Some(lock(&self.state)).filter(|state| !state.has_ended).ok_or_else(|| {
            Error::invalid(
                "this stream was only for a capture, which has ended; use the stream that \
                 `capture` was called on",
            )
        })
    }

    /// A temporary of `bytes` that has been dropped again. Its next user waits for its last, as for any buffer.
    fn spare_temporary(&self, bytes: usize) -> Result<Option<Arc<Allocation>>> {
        let state = self.state()?;
        let dropped = state.temporaries.iter().filter(|it| it.strong_count() == 1);
        Ok(dropped.filter_map(Weak::upgrade).find(|spare| spare.bytes == bytes))
    }

    fn new_temporary(&self, stream: &Stream, bytes: usize) -> Result<Arc<Allocation>> {
        let memory = Heap::allocate(stream.context(), stream.queue(), bytes)?;
        // The buffer may leave the closure, and be read before any replay has set it up.
        stream.queue().submit(
            Command::Verb("zero"),
            &mut [fresh(&memory)],
            |backend, stream| backend.set(stream, memory.address, Word::U8(0), bytes),
        )?;
        let mut state = self.state()?;
        state.contents.keep(&fresh(&memory));
        state.temporaries.push(Arc::downgrade(&memory));
        Ok(memory)
    }
}

fn fresh(temporary: &Arc<Allocation>) -> Claim<'_> {
    Claim::new("a temporary", Some(temporary), Access::Write).replacing(true)
}

impl Recorder for ActiveCapture {
    fn record(&self, command: Command<'_>, claims: &[Claim<'_>], work: Work<'_>) -> Result<()> {
        claims.iter().try_for_each(|claim| command.check_reach(&self.queue, claim))?;
        let mut state = self.state()?;
        claims.iter().for_each(|claim| state.contents.keep(claim));
        state.contents.notes.iter_mut().for_each(|notes| notes.add(command, claims));
        let index = self.place(&mut state, command, claims)?;
        let launch = command.launch().map(|param| {
            let id = WorkId::captured(claims);
            param.set(id.0);
            id
        });
        let is_timed = timeline::is_on() && state.contents.notes.is_none();
        let call = || self.queue.capture_timed(is_timed, work);
        let end = |Contents { steps, flow, .. }: &mut Contents,
                   (outcome, events): (Result<()>, _)| {
            // Work of several calls may fail with some of them recorded, but then it replaces nothing.
            // Nor does it if the buffer may have grown by the time of a replay.
            let uses = claims.iter().map(|claim| {
                let can_grow = claim.tracker().is_some_and(|it| it.can_grow);
                claim.replacing(claim.replaces && outcome.is_ok() && !can_grow)
            });
            flow.push(launch, uses);
            (steps[index].has_failed, steps[index].profiled.events) = (outcome.is_err(), events);
            outcome
        };
        if !matches!(command, Command::Foreign(_)) {
            return end(&mut state.contents, call());
        }
        state.open_steps += 1;
        drop(state);
        let (_open, called) = (OpenStep(self), call());
        end(&mut lock(&self.state).contents, called)
    }

    #[cfg(feature = "nccl")]
    fn is_trial(&self) -> bool {
        lock(&self.state).contents.notes.is_some()
    }

    fn temporary(&self, stream: &Stream, bytes: usize) -> Result<Arc<Allocation>> {
        let spare = self.spare_temporary(bytes)?;
        let memory = spare.map_or_else(|| self.new_temporary(stream, bytes), Ok)?;
        // It inherits no panic from the last replay, or from the last temporary in its place.
        self.state()?.contents.flow.push(None, [fresh(&memory)].into_iter());
        Ok(memory)
    }

    fn check_beside(&self, command: Command<'_>, claims: &[Claim<'_>]) -> Result<()> {
        let state = self.state()?;
        let is_written = |it: &&Claim<'_>| it.access == Access::Write && it.tracker().is_some();
        if let Some(claim) =
            claims.iter().find(is_written).filter(|_| state.contents.notes.is_some())
        {
            return Err(Error::invalid(format!(
                "`{}` would be written on another stream than the trial's, and that could not be undone; \
                 queue the work on the stream that the closure is given",
                claim.name
            )));
        }
        let Some(claim) = claims.iter().find(|it| state.contents.writes(it)) else { return Ok(()) };
        Err(command.refuse(format!(
            "`{}` is written by the capture that is under way, and this work is on another stream, \
             where it would run first; queue it on the capture's stream, or after a replay",
            claim.name
        )))
    }
}
