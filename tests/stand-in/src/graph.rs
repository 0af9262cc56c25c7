use crate::exports;
use crate::state::{CAPTURE_MODE, INVALID_HANDLE, INVALID_VALUE, RELAXED, State};

const NOT_CAPTURING: u32 = 401;
const CAPTURE_INVALIDATED: u32 = 901;
const UPDATE_FAILURE: u32 = 910;

impl State {
    fn add_graph(&mut self, nodes: usize) -> usize {
        self.graphs_made += 1;
        self.live_graphs.insert(self.graphs_made, nodes);
        self.graphs_made
    }

    fn nodes(&self, graph: usize) -> Result<usize, u32> {
        self.live_graphs.get(&graph).copied().ok_or(INVALID_HANDLE)
    }
}

/// It comes with most calls, so it is left out of the log and never fails.
#[unsafe(no_mangle)]
pub extern "C" fn cuThreadExchangeStreamCaptureMode(mode: &mut i32) -> u32 {
    *mode = CAPTURE_MODE.replace(*mode);
    0
}

exports! {
    in_context fn cuStreamBeginCapture_v2(state, stream: usize, mode: i32) {
        state.note_stream(stream)?;
        state.note(if mode == RELAXED { "relaxed" } else { "strict" });
        state.capturing_streams.insert(stream, 0);
        if mode != RELAXED {
            state.strict_capture = Some((stream, false));
        }
    }
    // A capture's nodes are numbered from 1.
    in_context fn cuStreamGetCaptureInfo_v2(
        state, stream: usize, status: *mut i32, id: *mut u64, graph: *mut usize, nodes: *mut *const usize, count: *mut usize
    ) {
        let made = *state.capturing_streams.get(&stream).ok_or(NOT_CAPTURING)?;
        let tail = state.capture_tails.entry(stream).or_default();
        if tail.1 != made {
            *tail = (vec![made], made);
        }
        (*status, *nodes, *count) = (1, tail.0.as_ptr(), tail.0.len());
    }
    in_context fn cuStreamUpdateCaptureDependencies(state, stream: usize, nodes: *const usize, count: usize, flags: u32) {
        let made = *state.capturing_streams.get(&stream).ok_or(NOT_CAPTURING)?;
        let nodes: Vec<_> = (0..count).map(|index| *nodes.add(index)).collect();
        let is_wrong = |at: usize| !(1..=made).contains(&nodes[at]) || nodes[..at].contains(&nodes[at]);
        if flags != 1 || (0..count).any(is_wrong) {
            return Err(INVALID_VALUE);
        }
        state.note(format_args!("{nodes:?}"));
        state.capture_tails.insert(stream, (nodes, made));
    }
    in_context fn cuEventRecordWithFlags(state, event: usize, stream: usize, flags: u32) {
        if flags != 1 || !state.live_events.contains_key(&event) || state.queue_or_capture(stream)? {
            return Err(INVALID_VALUE);
        }
    }
    in_context fn cuStreamEndCapture(state, stream: usize, graph: *mut usize) {
        let nodes = state.capturing_streams.remove(&stream).ok_or(NOT_CAPTURING)?;
        if let Some((_, true)) = state.strict_capture.take_if(|it| it.0 == stream) {
            return Err(CAPTURE_INVALIDATED);
        }
        *graph = state.add_graph(nodes);
    }
    in_context fn cuGraphInstantiateWithFlags(state, exec: *mut usize, graph: usize, flags: u64) {
        let nodes = state.nodes(graph)?;
        *exec = state.add_graph(nodes);
    }
    in_context fn cuGraphExecUpdate(state, exec: usize, graph: usize, node: *mut usize, reason: *mut i32) {
        if state.nodes(exec)? != state.nodes(graph)? {
            return Err(UPDATE_FAILURE);
        }
    }
    in_context fn cuGraphLaunch(state, exec: usize, stream: usize) {
        state.clock += state.nodes(exec)?;
        state.queue_on(stream)?;
    }
    in_context fn cuGraphUpload(state, exec: usize, stream: usize) {
        state.nodes(exec)?;
        state.queue_on(stream)?;
    }
    in_context fn cuGraphDestroy(state, graph: usize) { state.live_graphs.remove(&graph).ok_or(INVALID_HANDLE)?; }
    in_context fn cuGraphExecDestroy(state, exec: usize) { state.live_graphs.remove(&exec).ok_or(INVALID_HANDLE)?; }
}
