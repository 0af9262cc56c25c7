//! Which work a capture takes.

use std::cell::RefCell;
use std::sync::Arc;

use super::Stream;
use crate::error::Result;
use crate::memory::Allocation;
use crate::ordering::capturing::IS_CAPTURING;
use crate::ordering::{Claim, Command, Work};

/// A stream sees its capture through this, so a program that captures nothing links none of it.
pub(crate) trait Recorder: Send + Sync {
    fn record(&self, command: Command<'_>, claims: &[Claim<'_>], work: Work<'_>) -> Result<()>;

    /// Whether it is the tuner's, which replays it as often as it sees fit.
    #[cfg(feature = "nccl")]
    fn is_trial(&self) -> bool;

    /// Memory for a buffer that is made during the capture.
    fn temporary(&self, stream: &Stream, bytes: usize) -> Result<Arc<Allocation>>;

    /// Fails for work on another stream that would run before recorded work which it follows in the program.
    fn check_beside(&self, command: Command<'_>, claims: &[Claim<'_>]) -> Result<()>;
}

thread_local! {
    /// While `IS_CAPTURING`, the stream that the closure was given.
    static RECORDING: RefCell<Option<Stream>> = const { RefCell::new(None) };
}

/// Ends the thread's part in a capture, even if the closure unwinds.
struct InClosure;

impl Drop for InClosure {
    fn drop(&mut self) {
        IS_CAPTURING.set(false);
        RECORDING.take();
    }
}

impl Stream {
    /// Gives `work` a stream whose work goes to `recorder`. So does what this thread queues on `self` meanwhile.
    pub(crate) fn record_with(
        &self,
        recorder: Arc<dyn Recorder>,
        work: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let (recording, _inside) = (Self { capture: Some(recorder), ..self.clone() }, InClosure);
        RECORDING.set(Some(recording.clone()));
        IS_CAPTURING.set(true);
        work(&recording)
    }

    #[inline]
    pub(super) fn is_near_capture(&self) -> bool {
        self.capture.is_some() || IS_CAPTURING.get()
    }

    /// The capture that this thread's work on this stream goes to.
    #[inline]
    pub(crate) fn active_capture(&self) -> Option<Arc<dyn Recorder>> {
        if !self.is_near_capture() {
            return None;
        }
        self.nearest_capture().and_then(|(capture, takes_work)| takes_work.then_some(capture))
    }

    /// This stream's capture or else this thread's, and whether it takes this stream's work.
    #[cold]
    fn nearest_capture(&self) -> Option<(Arc<dyn Recorder>, bool)> {
        self.capture.clone().map(|own| (own, true)).or_else(|| {
            RECORDING.with_borrow(|recording| {
                let Self { capture, queue, .. } = recording.as_ref()?;
                Some((capture.clone()?, Arc::ptr_eq(queue, &self.queue)))
            })
        })
    }

    #[cold]
    pub(super) fn submit_near_capture(
        &self,
        command: Command<'_>,
        claims: &mut [Claim<'_>],
        work: Work<'_>,
    ) -> Result<()> {
        match self.nearest_capture() {
            Some((capture, true)) => return capture.record(command, claims, work),
            Some((capture, false)) => capture.check_beside(command, claims)?,
            None => {}
        }
        self.queue.submit(command, claims, work)
    }
}
