//! Events, in and out.

use std::ffi::c_void;

use crate::backend::EventId;
use crate::error::{Error, Result};
use crate::{Event, Stream};

impl Event {
    /// The `CUevent`, which is valid while this lives. Other code may wait for it, query it and time it, but must not
    /// record or destroy it.
    #[doc(alias = "CUevent")]
    pub fn raw_event(&self) -> Result<*mut c_void> {
        self.mark().device.primary("a raw event")?;
        Ok(self.mark().id.0 as *mut c_void)
    }
}

impl Stream {
    /// Like [`Stream::wait`], for the latest record of another library's event.
    ///
    /// # Safety
    ///
    /// `event` is null or a `CUevent` that is valid until this returns, and was not recorded in a capture.
    pub unsafe fn wait_raw_event(&self, event: *mut c_void) -> Result<()> {
        self.wait_for_id(self.foreign_event(event)?)
    }

    /// Records another library's event at the end of the work queued so far.
    ///
    /// # Safety
    ///
    /// `event` is null or a `CUevent` that is valid until this returns, and is not one of cudarun's.
    pub unsafe fn record_raw_event(&self, event: *mut c_void) -> Result<()> {
        self.record_id(self.foreign_event(event)?)
    }

    fn foreign_event(&self, event: *mut c_void) -> Result<EventId> {
        self.context().device.primary("another library's event")?;
        match event as usize {
            0 => Err(Error::invalid("the event is null; have the other code record it first")),
            id => Ok(EventId(id)),
        }
    }

    /// For an event that tells nothing about our own queues.
    pub(crate) fn wait_for_id(&self, event: EventId) -> Result<()> {
        self.forbid_in_capture("wait for an event")?;
        self.queue().call(|backend, stream| backend.wait_event(stream, event))?;
        self.queue().lead_thread()
    }

    pub(crate) fn record_id(&self, event: EventId) -> Result<()> {
        self.forbid_in_capture("record an event")?;
        self.queue().follow_thread()?;
        self.queue().call(|backend, stream| backend.record_event(event, stream))
    }
}
