//! Events that time one piece of work.

use super::api::*;
use crate::backend::{Backend, EventId, Side, StreamId, Timing};
use crate::error::Result;

impl Timing for super::PrimaryContext {
    fn timestamp(&self, event: EventId, stream: StreamId, _: Side) -> Result<()> {
        self.record_event(event, stream)
    }

    // Without the flag, a capture takes the event for an edge and makes no node of it.
    fn capture_timestamp(&self, event: EventId, stream: StreamId, _: Side) -> Result<()> {
        let (event, stream) = (Event(event.0), Stream(stream.0));
        queue!(self, cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL))
    }
}
