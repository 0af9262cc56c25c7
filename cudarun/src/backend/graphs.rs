//! Capturing a stream's work, and replaying it.

use super::StreamId;
use crate::error::Result;

/// What a capture recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CaptureId(pub usize);

/// A capture made ready to launch. Only one thread at a time may use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GraphId(pub usize);

/// A piece of a capture's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NodeId(pub usize);

pub(crate) trait Graphs {
    /// Until the capture ends, the stream takes only launches, copies and sets, and runs none.
    fn begin_capture(&self, stream: StreamId) -> Result<()>;
    /// The nodes that a capturing stream's next work would follow. `None` if it would follow only a part of one.
    fn capture_tail(&self, stream: StreamId) -> Result<Option<Vec<NodeId>>>;
    /// Has that work follow these in their place. It comes straight after `capture_tail`.
    fn set_capture_tail(&self, stream: StreamId, nodes: &[NodeId]) -> Result<()>;
    fn end_capture(&self, stream: StreamId) -> Result<CaptureId>;
    fn destroy_capture(&self, capture: CaptureId) -> Result<()>;

    fn instantiate(&self, capture: CaptureId) -> Result<GraphId>;
    /// Gives later launches the capture's arguments, or returns false if the two are too unlike.
    fn update_graph(&self, graph: GraphId, capture: CaptureId) -> Result<bool>;
    fn launch_graph(&self, stream: StreamId, graph: GraphId) -> Result<()>;
    /// Launches already queued still run.
    fn destroy_graph(&self, graph: GraphId) -> Result<()>;
}
