//! Captures, and the command buffers that replay them.
//!
//! A command buffer has no edges, only barriers. So the steps go in by *level*, the length of the longest path that
//! leads to each, and those of one level run side by side.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::Vulkan;
use super::command::{Command, Kind, Step};
use super::events::Event;
use super::queries::Query;
use super::recorder::{Pool, Recorder};
use crate::backend::{CaptureId, GraphId, Graphs, NodeId, StreamId};
use crate::error::{Error, Result};
use crate::lock;

#[derive(Default)]
pub(super) struct Capture {
    /// Each step with its level.
    steps: Vec<(usize, Step)>,
    /// The steps that the next one follows.
    tail: Vec<NodeId>,
    /// Each replay sets these.
    pub events: Vec<(Arc<Event>, Arc<Query>)>,
}

impl Capture {
    pub fn add(&mut self, step: Step) {
        let level = self.tail.iter().map(|parent| self.steps[parent.0].0 + 1).max().unwrap_or(0);
        self.tail = vec![NodeId(self.steps.len())];
        self.steps.push((level, step));
    }

    fn kinds(&self) -> Vec<Kind> {
        self.steps.iter().map(|(_, step)| step.kind).collect()
    }
}

/// An update puts another recording in its place. A queued replay keeps what it needs of its own.
pub(super) struct Graph(Mutex<Recording>);

struct Recording {
    replay: Step,
    kinds: Vec<Kind>,
    events: Vec<(Arc<Event>, Arc<Query>)>,
}

impl Vulkan {
    pub(super) fn with_capture<T>(
        &self,
        stream: StreamId,
        work: impl FnOnce(&mut Capture) -> T,
    ) -> Result<T> {
        lock(&self.streams.get(stream.0).capture).as_mut().map(work).ok_or_else(not_capturing)
    }

    fn prepare(&self, capture: &Capture) -> Result<Recording> {
        self.device.ready()?;
        let (mut replay, steps) = (Step::new(Kind::Replay), capture.steps.iter().map(|it| &it.1));
        replay.is_cooperative = steps.clone().any(|step| step.is_cooperative);
        if capture.events.is_empty() {
            let (pool, recorder) = self.write_by_level(capture, replay.is_cooperative)?;
            replay.commands.push(Command::Replay(recorder.raw));
            replay.kept.push(Arc::new((pool, recorder)));
        } else {
            // Timed steps run one at a time. Each replay writes them anew, as some validation layers
            // abort on a command buffer with queries that is queued twice.
            for step in steps {
                replay.commands.extend(step.commands.iter().cloned().chain([Command::Barrier]));
                replay.kept.extend(step.kept.iter().cloned());
            }
        }
        Ok(Recording { replay, kinds: capture.kinds(), events: capture.events.clone() })
    }

    fn write_by_level(&self, capture: &Capture, is_in_order: bool) -> Result<(Pool, Recorder)> {
        let level = |index: &usize| if is_in_order { *index } else { capture.steps[*index].0 };
        let mut order: Vec<_> = (0..capture.steps.len()).collect();
        order.sort_by_key(level);

        let device = &self.device;
        let pool = Pool::new(device, vk::CommandPoolCreateFlags::empty())?;
        let mut recorder = Recorder::new(device, pool.raw, vk::CommandBufferLevel::SECONDARY)?;
        recorder.begin(device, vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)?;
        for side_by_side in order.chunk_by(|a, b| level(a) == level(b)) {
            recorder.barrier(device);
            side_by_side.iter().for_each(|&index| recorder.add(device, &capture.steps[index].1));
        }
        recorder.end(device).map(|()| (pool, recorder))
    }
}

fn not_capturing() -> Error {
    Error::invalid("the stream is not capturing")
}

impl Graphs for Vulkan {
    fn begin_capture(&self, stream: StreamId) -> Result<()> {
        *lock(&self.streams.get(stream.0).capture) = Some(Capture::default());
        Ok(())
    }

    fn capture_tail(&self, stream: StreamId) -> Result<Option<Vec<NodeId>>> {
        self.with_capture(stream, |capture| Some(capture.tail.clone()))
    }

    fn set_capture_tail(&self, stream: StreamId, nodes: &[NodeId]) -> Result<()> {
        self.with_capture(stream, |capture| capture.tail = nodes.to_vec())
    }

    fn end_capture(&self, stream: StreamId) -> Result<CaptureId> {
        let capture = lock(&self.streams.get(stream.0).capture).take();
        Ok(CaptureId(self.captures.add(capture.ok_or_else(not_capturing)?)))
    }

    fn destroy_capture(&self, capture: CaptureId) -> Result<()> {
        self.captures.remove(capture.0);
        Ok(())
    }

    fn instantiate(&self, capture: CaptureId) -> Result<GraphId> {
        let recording = self.prepare(&self.captures.get(capture.0))?;
        Ok(GraphId(self.graphs.add(Graph(Mutex::new(recording)))))
    }

    fn update_graph(&self, graph: GraphId, capture: CaptureId) -> Result<bool> {
        let (graph, capture) = (self.graphs.get(graph.0), self.captures.get(capture.0));
        let mut recording = lock(&graph.0);
        let is_alike = recording.kinds == capture.kinds();
        if is_alike {
            *recording = self.prepare(&capture)?;
        }
        Ok(is_alike)
    }

    fn launch_graph(&self, stream: StreamId, graph: GraphId) -> Result<()> {
        let graph = self.graphs.get(graph.0);
        let recording = lock(&graph.0);
        let point = self.run(&self.streams.get(stream.0), &recording.replay)?;
        recording.events.iter().for_each(|(event, query)| event.set(point, Some(query.clone())));
        Ok(())
    }

    fn destroy_graph(&self, graph: GraphId) -> Result<()> {
        self.graphs.remove(graph.0);
        Ok(())
    }
}
