//! Events that time one piece of work. The emulator puts work off, so a start is not the end of what came before.

use super::{Emulator, to_error};
use crate::backend::{EventId, Side, StreamId, Timing};
use crate::error::Result;

impl Timing for Emulator {
    fn timestamp(&self, event: EventId, stream: StreamId, side: Side) -> Result<()> {
        self.0.streams().timestamp(event.0, stream.0, side == Side::Start).map_err(to_error)
    }

    fn capture_timestamp(&self, event: EventId, stream: StreamId, side: Side) -> Result<()> {
        self.timestamp(event, stream, side)
    }
}
