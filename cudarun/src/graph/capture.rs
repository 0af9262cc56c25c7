//! A capture in progress.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use super::contents::{Contents, Step};
use crate::backend::{CaptureId, Word};
use crate::error::{Error, Result};
use crate::lock;
use crate::memory::{Allocation, Heap};
use crate::ordering::faults::WorkId;
use crate::ordering::{Access, Claim, Command, Device, Queue, Work};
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
    /// How many steps are being recorded. One may run a user's code, so none holds the lock.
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
        let State { contents, .. } =
            std::mem::replace(&mut *quiet.unwrap_or_else(PoisonError::into_inner), ended);
        let id = self.queue.call(|backend, stream| backend.end_capture(stream));
        *lock(&device.captures) -= 1;
        Ok((Capture { id: id?, device: device.clone() }, contents))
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

    /// A temporary of `bytes` that has been dropped again. Steps run in order, so its own are over.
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
        state.open_steps += 1;
        drop(state);
        let _open = OpenStep(self);

        let launch = command.launch().map(|param| {
            let id = WorkId::captured(claims);
            param.set(id.0);
            id
        });
        let outcome = self.queue.call(work);
        let mut state = lock(&self.state);
        // Work of several calls may fail with some of them recorded, but then it replaces nothing.
        let uses = claims.iter().map(|claim| claim.replacing(claim.replaces && outcome.is_ok()));
        state.contents.flow.push(launch, uses);
        outcome.map(|()| state.contents.steps.push(Step::new(command, claims)))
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
