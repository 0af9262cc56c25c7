//! Points in a stream, and the time between them.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::backend::EventKind;
use crate::error::{Error, Result};
use crate::ordering::capturing::forbid_in_capture;
use crate::ordering::{Device, Queue, RawEvent};
use crate::stream::Stream;

/// A point in a stream's work, from [`Stream::event`].
#[doc(alias = "CUevent")]
pub struct Event {
    mark: RawEvent,
    queue: Arc<Queue>,
}

impl Stream {
    /// Marks the end of the work queued so far.
    #[doc(alias = "cuEventRecord")]
    pub fn event(&self) -> Result<Event> {
        self.forbid_in_capture("record an event")?;
        self.queue().follow_thread()?;
        Ok(Event {
            mark: RawEvent::after(self.queue(), EventKind::Timed)?,
            queue: self.queue().clone(),
        })
    }

    /// Holds this stream's later work until `event` is reached. The host does not wait. The event may be
    /// another GPU's.
    ///
    /// Buffers are ordered without this. It is for what cudarun cannot see, such as a module's variables.
    #[doc(alias = "cuStreamWaitEvent")]
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.forbid_in_capture("wait for an event")?;
        if !self.context().device.is_in_same_machine(&event.mark.device) {
            return Err(event.foreign(&self.context().device));
        }
        self.queue().call(|backend, stream| backend.wait_event(stream, event.mark.id))?;
        self.context().device.ledger.follow(self.queue(), event.queue.at(event.mark.covers));
        self.queue().lead_thread()
    }

    /// Runs `work`, waits for what it queued on this stream, and returns how long that took on the
    /// GPU's clock.
    ///
    /// The time includes any gap in which the GPU waited for the host, so load the kernels first,
    /// with [`Gpu::preload`](crate::Gpu::preload) or one launch.
    pub fn time(&self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Duration> {
        let start = self.event()?;
        work(self)?;
        self.event()?.since(&start)
    }
}

impl Event {
    /// Waits until the event is reached.
    #[doc(alias = "cuEventSynchronize")]
    pub fn sync(&self) -> Result<()> {
        forbid_in_capture("wait")?;
        self.queue.finish(self.queue.reach(&self.mark)?).map(drop)
    }

    /// Whether the event has been reached. It does not wait.
    #[doc(alias = "cuEventQuery")]
    pub fn is_done(&self) -> Result<bool> {
        let is_done = self.mark.is_done()?;
        if is_done {
            self.queue.finish(self.mark.covers)?;
        }
        Ok(is_done)
    }

    /// Waits for both events, and returns the time from `earlier` to this one on the GPU's clock.
    /// It is zero if this one came first.
    #[doc(alias = "cuEventElapsedTime")]
    pub fn since(&self, earlier: &Event) -> Result<Duration> {
        if !Arc::ptr_eq(&self.mark.device, &earlier.mark.device) {
            return Err(earlier.foreign(&self.mark.device));
        }
        self.sync()?;
        earlier.sync()?;
        self.mark.device.call(|backend| backend.elapsed(earlier.mark.id, self.mark.id))
    }

    pub(crate) fn mark(&self) -> &RawEvent {
        &self.mark
    }

    fn foreign(&self, device: &Device) -> Error {
        let message = format!(
            "the event is on {}, and cannot be used on another device, {device}; call its `sync`",
            self.mark.device
        );
        Error::invalid(message)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event in stream {} of {}", self.queue.serial, self.mark.device)
    }
}
