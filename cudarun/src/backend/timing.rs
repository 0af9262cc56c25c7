//! Events that time one piece of work.

use super::{EventId, StreamId};
use crate::error::Result;

/// Which end of a piece of work an event is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Start,
    End,
}

/// The events are timed ones, and each start is followed by an end on the same stream.
pub(crate) trait Timing {
    fn timestamp(&self, event: EventId, stream: StreamId, side: Side) -> Result<()>;
    /// For a capturing stream. Each replay sets the event again.
    fn capture_timestamp(&self, event: EventId, stream: StreamId, side: Side) -> Result<()>;
}
