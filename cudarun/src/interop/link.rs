//! A stream of ours that takes turns with another library's. The safe adapters are built on it.
//!
//! Our work never goes on their streams. Their safe code may start a capture there at any moment, and its graph
//! would keep none of our memory alive.

use std::ffi::c_void;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::memory::checked_address;
use super::witness::Witness;
use super::{Use, finally};
use crate::backend::{Address, EventKind, StreamId};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::Loan;
use crate::ordering::{Claim, RawEvent};
use crate::{DeviceCopy, DevicePtr, Gpu, lock};

const LOST: &str = "was lent to another library, whose work on it could not be waited for, so it \
                    can never be used or freed; make a new buffer";

/// Another library's slice.
#[derive(Debug)]
pub struct Foreign {
    range: (Address, usize),
    len: usize,
}

impl Foreign {
    /// Fails for a pointer that is null or misaligned.
    pub fn new<T: DeviceCopy>(pointer: DevicePtr<T>, len: usize) -> Result<Self> {
        Ok(Self { range: (checked_address(pointer, len)?, len * size_of::<T>()), len })
    }
}

/// Each turn costs an event on the way in and one on the way out. The host does not wait.
pub struct Link {
    gpu: Gpu,
    event: Mutex<RawEvent>,
    witness: Arc<Witness>,
}

impl Link {
    /// It takes `gpu`'s own stream.
    pub fn new(gpu: Gpu) -> Result<Self> {
        let event = Mutex::new(RawEvent::new(&gpu.context().device, EventKind::Plain)?);
        Ok(Self { event, witness: Witness::new(gpu.queue()), gpu })
    }

    /// The device, with that stream.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Waits for our stream, and returns a panic that no call has returned yet.
    pub fn sync(&self) -> Result<()> {
        self.gpu.forbid_in_capture("wait")?;
        self.gpu.sync().and(self.witness.hear())
    }

    /// Gives `work` a loan of each of `memory`. Their uses, on whatever stream, come after the work that is on
    /// `streams` now and before what is queued there next. So does all that `work` queues on our stream.
    ///
    /// # Safety
    ///
    /// - `streams` are of this device's primary context, and live until this returns.
    /// - `memory` is initialised, and stays valid until they have done that work. Any other work on it is
    ///   ordered with one of them.
    /// - `work` writes only loans that overlap no other, and that may hold any bits.
    pub unsafe fn borrow<R>(
        &self,
        streams: &[*mut c_void],
        memory: &[Foreign],
        work: impl FnOnce(&mut [Loan]) -> Result<R>,
    ) -> Result<R> {
        self.begin("borrow another library's memory")?;
        streams.iter().try_for_each(|&theirs| self.order(theirs, Turn::Ours))?;
        let (context, queue) = (self.gpu.context(), self.gpu.queue());
        let loan = |it: &Foreign| Loan::new(context, queue, it.range, it.len);
        let mut loans: SmallVec<[_; 4]> = memory.iter().map(loan).collect();

        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut loans)));

        // No step is left out because an earlier one has failed.
        let watched = self.witness.watch(loans.iter().map(Loan::claim));
        let ended = loans.iter().map(|loan| loan.end(queue)).fold(watched, Result::and);
        let led = streams.iter().map(|&theirs| self.order(theirs, Turn::Theirs));
        let led = led.fold(Ok(()), Result::and).inspect_err(|_| _ = queue.sync());
        let value = outcome.unwrap_or_else(|panic| resume_unwind(panic)).inspect_err(|error| {
            // A read inside `work` has returned it, so the next call need not.
            if error.kind() == ErrorKind::KernelPanic {
                _ = self.witness.hear();
            }
        })?;
        ended.and(led).map(|()| value)
    }

    /// Orders what `work` queues on `stream` like a launch that takes `uses`.
    ///
    /// # Safety
    ///
    /// `stream` is of this device's primary context, and lives until this returns.
    pub unsafe fn lend<R>(
        &self,
        stream: *mut c_void,
        uses: &[Use<'_>],
        work: impl FnOnce() -> R,
    ) -> Result<R> {
        self.begin("lend memory to another library")?;
        let claims = || uses.iter().map(|it| it.claim);
        self.witness.watch(claims())?;
        self.gpu.lend("lend", &mut claims().collect::<SmallVec<[_; 4]>>(), |_| {
            self.order(stream, Turn::Theirs)?;
            let take_back =
                || self.order(stream, Turn::Ours).inspect_err(|_| claims().for_each(give_up));
            finally(|| Ok(work()), take_back)
        })
    }

    fn begin(&self, action: &str) -> Result<()> {
        self.gpu.forbid_in_capture(action)?;
        self.witness.hear().map_err(|error| match error.kind() {
            ErrorKind::KernelPanic => error.context("the results of an earlier call are wrong"),
            _ => error,
        })
    }

    /// Holds the later work of the stream whose turn it is, until the other has done what it has now.
    fn order(&self, theirs: *mut c_void, turn: Turn) -> Result<()> {
        let primary = self.gpu.context().device.primary("another library's stream")?;
        let theirs = StreamId(theirs as usize);
        let check = || match primary.is_capturing(theirs)? {
            false => Ok(()),
            true => Err(Error::invalid(
                "the other library is capturing a graph on its stream, and that graph would not keep \
                 the memory alive; make this call outside the capture",
            )),
        };
        self.gpu.queue().call(|backend, ours| {
            let (first, second) = if turn == Turn::Ours { (theirs, ours) } else { (ours, theirs) };
            let event = lock(&self.event);
            check()?;
            backend.record_event(event.id, first)?;
            if turn == Turn::Ours {
                // If another thread has just begun a capture, the wait would draw our stream into it.
                check()?;
            }
            backend.wait_event(second, event.id)
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Ours,
    Theirs,
}

/// For memory that the other library may use at any later time.
fn give_up(claim: Claim<'_>) {
    if let Some(memory) = claim.retain() {
        memory.tracker().close(LOST);
        std::mem::forget(memory);
    }
}

/// Nobody can ask for a panic any more, so it is printed.
impl Drop for Link {
    fn drop(&mut self) {
        fn print(outcome: Result<()>) {
            if let Some(panic) = outcome.err().filter(|it| it.kind() == ErrorKind::KernelPanic) {
                eprintln!("cudarun: no call has returned this error: {panic}");
            }
        }
        if !self.gpu.context().device.ledger.is_used() {
            return;
        }
        let (is_done, witness) = (self.gpu.is_done(), self.witness.clone());
        print(witness.hear());
        if let Ok(false) = is_done {
            _ = self.gpu.on_done(move |outcome| print(outcome.and(witness.hear())));
        }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (*self.gpu).fmt(f)
    }
}
