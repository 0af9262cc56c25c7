//! Stream capture and graphs. The emulator has one kind of object for both.

use super::{Emulator, to_error};
use crate::backend::{CaptureId, GraphId, Graphs, NodeId, StreamId};
use crate::error::Result;

impl Graphs for Emulator {
    fn begin_capture(&self, stream: StreamId) -> Result<()> {
        self.0.begin_capture(stream.0);
        Ok(())
    }

    fn capture_tail(&self, stream: StreamId) -> Result<Option<Vec<NodeId>>> {
        Ok(Some(vec![NodeId(self.0.end_step(stream.0))]))
    }

    fn set_capture_tail(&self, stream: StreamId, nodes: &[NodeId]) -> Result<()> {
        self.0.place_step(stream.0, nodes.iter().map(|node| node.0).collect());
        Ok(())
    }

    fn end_capture(&self, stream: StreamId) -> Result<CaptureId> {
        Ok(CaptureId(self.0.end_capture(stream.0)))
    }

    fn destroy_capture(&self, capture: CaptureId) -> Result<()> {
        self.0.destroy_graph(capture.0);
        Ok(())
    }

    fn instantiate(&self, capture: CaptureId) -> Result<GraphId> {
        Ok(GraphId(self.0.clone_graph(capture.0)))
    }

    fn update_graph(&self, graph: GraphId, capture: CaptureId) -> Result<bool> {
        Ok(self.0.update_graph(graph.0, capture.0))
    }

    fn launch_graph(&self, stream: StreamId, graph: GraphId) -> Result<()> {
        self.0.launch_graph(stream.0, graph.0).map_err(to_error)
    }

    fn destroy_graph(&self, graph: GraphId) -> Result<()> {
        self.0.destroy_graph(graph.0);
        Ok(())
    }
}
