use std::fmt;
use std::sync::Arc;

use super::directory::{Listing, check_listed, check_support};
use super::handle::{IpcHandle, Shared};
use super::memory::WHAT;
use crate::Stream;
use crate::backend::EventKind;
use crate::error::{Error, Result};
use crate::ordering::RawEvent;
use crate::ordering::capturing::forbid_in_capture;

/// A point in a stream's work that other processes can wait for. Any of them may record it, again and again.
///
/// A wait is for the latest record at the time of the call, and for nothing if there has been none. So record first,
/// and then send the other process a message.
pub struct IpcEvent {
    /// Only the process that made it has one. It is first, so that the handle goes stale before the event goes.
    _listing: Option<Listing>,
    event: RawEvent,
    handle: IpcHandle,
}

impl IpcEvent {
    /// An event on `stream`'s device, which has not been recorded.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) on the emulator, and on a system that cannot share events.
    #[doc(alias = "cuIpcGetEventHandle")]
    pub fn new(stream: &Stream) -> Result<Self> {
        check_support(stream)?;
        let event = RawEvent::new(&stream.context().device, EventKind::Interprocess)?;
        let name = event.device.call_primary(WHAT, |driver| driver.export_event(event.id))?;
        let (listing, handle) = Listing::new(stream.context(), Shared::Event, name)?;
        Ok(Self { _listing: Some(listing), event, handle })
    }

    /// Opens another process's event, on a device as [`IpcBuffer::open`](super::IpcBuffer::open) takes.
    ///
    /// # Errors
    ///
    /// Those of [`IpcBuffer::open`](super::IpcBuffer::open), where a buffer's handle is the wrong kind.
    ///
    /// # Safety
    ///
    /// - The handle's bytes came from cudarun in a process that you trust.
    /// - If that process still has the event, it keeps it until this one has made its last call on it, and the waits and
    ///   records that it queued are done.
    #[doc(alias = "cuIpcOpenEventHandle")]
    pub unsafe fn open(stream: &Stream, handle: &IpcHandle) -> Result<Self> {
        if handle.shared != Shared::Event {
            return Err(Error::invalid("the handle is a buffer's; open it with `IpcBuffer::open`"));
        }
        check_support(stream)?;
        check_listed(stream.context(), handle)?;
        let device = stream.context().device.clone();
        let id = device.call_primary(WHAT, |driver| driver.import_event(handle.name))?;
        Ok(Self {
            _listing: None,
            event: RawEvent { id, device, covers: 0 },
            handle: handle.clone(),
        })
    }

    /// What another process opens it with.
    pub fn handle(&self) -> &IpcHandle {
        &self.handle
    }

    /// Moves the event to the end of the work that `stream` has been given.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) in a capture, or if the stream is another device's.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        let (ours, theirs) = (&self.event.device, &stream.context().device);
        if !Arc::ptr_eq(ours, theirs) {
            return Err(Error::invalid(format!(
                "the event is on {ours}, and cannot be recorded on {theirs}; make or open one there"
            )));
        }
        stream.record_id(self.event.id)
    }

    /// Holds `stream`'s later work until the event is reached. The host does not wait. The stream may be another GPU's.
    pub fn hold(&self, stream: &Stream) -> Result<()> {
        stream.context().device.primary(WHAT)?;
        stream.wait_for_id(self.event.id)
    }

    /// Waits until the event is reached.
    pub fn sync(&self) -> Result<()> {
        forbid_in_capture("wait")?;
        self.event.sync()
    }

    /// Whether the event has been reached. It does not wait.
    pub fn is_done(&self) -> Result<bool> {
        self.event.is_done()
    }
}

impl fmt::Debug for IpcEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IpcEvent on {}", self.event.device)
    }
}
