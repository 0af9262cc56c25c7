//! Stream capture and graphs.

use std::ptr::{null, null_mut};

use super::api::*;
use super::status::Status;
use crate::backend::{CaptureId, GraphId, Graphs, NodeId, StreamId};
use crate::error::Result;

impl super::PrimaryContext {
    pub fn upload_graph(&self, stream: StreamId, graph: GraphId) -> Result<()> {
        enter!(self, cuGraphUpload(GraphExec(graph.0), Stream(stream.0)))
    }
}

impl Graphs for super::PrimaryContext {
    // The other modes forbid allocation meanwhile, and the global one forbids it on every thread.
    fn begin_capture(&self, stream: StreamId) -> Result<()> {
        enter!(self, cuStreamBeginCapture_v2(Stream(stream.0), CU_STREAM_CAPTURE_MODE_RELAXED))
    }

    fn capture_tail(&self, stream: StreamId) -> Result<Option<Vec<NodeId>>> {
        let (stream, mut state, mut nodes, mut count) = (Stream(stream.0), 0, null(), 0);
        let status = queue!(
            self,
            try_call!(cuStreamGetCaptureInfo_v2(
                stream,
                &mut state,
                null_mut(),
                null_mut(),
                &mut nodes,
                &mut count
            ))
        )?;
        let is_whole = self.answer("cuStreamGetCaptureInfo", status, Status::LOSSY_QUERY)?;
        // SAFETY: the list has `count` nodes until the next call on the stream, and the caller lets none come.
        let node = |index| NodeId(unsafe { nodes.add(index).read() }.0);
        Ok(is_whole.then(|| (0..count).map(node).collect()))
    }

    fn set_capture_tail(&self, stream: StreamId, nodes: &[NodeId]) -> Result<()> {
        let mut nodes: Vec<_> = nodes.iter().map(|node| GraphNode(node.0)).collect();
        let (count, flags) = (nodes.len(), CU_STREAM_SET_CAPTURE_DEPENDENCIES);
        let list = if count == 0 { null_mut() } else { nodes.as_mut_ptr() };
        queue!(self, cuStreamUpdateCaptureDependencies(Stream(stream.0), list, count, flags))
    }

    fn end_capture(&self, stream: StreamId) -> Result<CaptureId> {
        let mut graph = Graph::default();
        enter!(self, cuStreamEndCapture(Stream(stream.0), &mut graph))?;
        Ok(CaptureId(graph.0))
    }

    fn destroy_capture(&self, capture: CaptureId) -> Result<()> {
        enter!(self, cuGraphDestroy(Graph(capture.0)))
    }

    fn instantiate(&self, capture: CaptureId) -> Result<GraphId> {
        let mut exec = GraphExec::default();
        enter!(self, cuGraphInstantiateWithFlags(&mut exec, Graph(capture.0), 0))?;
        Ok(GraphId(exec.0))
    }

    fn update_graph(&self, graph: GraphId, capture: CaptureId) -> Result<bool> {
        let (exec, graph) = (GraphExec(graph.0), Graph(capture.0));
        let (mut node, mut reason) = (GraphNode::default(), 0);
        let status =
            enter!(self, try_call!(cuGraphExecUpdate(exec, graph, &mut node, &mut reason)))?;
        self.answer("cuGraphExecUpdate", status, Status::GRAPH_EXEC_UPDATE_FAILURE)
    }

    fn launch_graph(&self, stream: StreamId, graph: GraphId) -> Result<()> {
        queue!(self, cuGraphLaunch(GraphExec(graph.0), Stream(stream.0)))
    }

    fn destroy_graph(&self, graph: GraphId) -> Result<()> {
        enter!(self, cuGraphExecDestroy(GraphExec(graph.0)))
    }
}
