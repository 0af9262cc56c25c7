//! Work that is recorded once and replayed many times.

mod branches;
mod capture;
mod contents;
mod dot;
mod hazards;
mod trial;

use std::fmt;
use std::sync::Mutex;

use branches::Branches;
use capture::{ActiveCapture, Capture};
use contents::{Contents, Retained};
pub(crate) use trial::Trial;

use crate::backend::GraphId;
use crate::error::Result;
use crate::lock;
use crate::ordering::capturing::forbid_in_capture;
use crate::ordering::faults::LastReplay;
use crate::ordering::timeline;
use crate::stream::Stream;

/// Recorded launches, fills and copies, from [`Stream::capture`]. Replaying them costs the host about
/// as much as one launch.
///
/// It owns the buffers and modules that it uses, so their handles may be dropped.
#[doc(alias = "CUgraphExec")]
pub struct Graph {
    stream: Stream,
    /// The driver lets only one thread at a time use it.
    id: Mutex<GraphId>,
    last_replay: Mutex<Option<LastReplay>>,
    contents: Contents,
}

impl Stream {
    /// Records what `work` queues on the stream that it is given, and runs none of it. What this thread
    /// queues on `self` meanwhile is recorded too.
    ///
    /// Steps that do not depend on each other become parallel branches, and give the results that they would on a
    /// stream. A step whose effects cudarun cannot see, such as an `unsafe` kernel or a library's call, runs alone.
    ///
    /// Scalar arguments are recorded by value, and buffers by identity. A buffer made inside is
    /// allocated once, holds zeros until the first replay, and is set up again by each.
    ///
    /// # Errors
    ///
    /// Whatever `work` returns. Inside it, a wait or a copy of ordinary host memory is an
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument), which harms nothing. So is work on another
    /// stream that uses a buffer which the recorded work writes.
    #[doc(alias = "cuStreamBeginCapture")]
    pub fn capture(&self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        let (capture, contents) = ActiveCapture::capture(self, Contents::default(), work)?;
        Graph::new(self, &capture, contents)
    }

    /// Like [`Stream::capture`], but the graph has no branches: each step starts when the one before has ended. Its
    /// [updates](Graph::update) have none either.
    pub fn capture_in_order(&self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        let empty = Contents { branches: Branches::in_order(), ..Contents::default() };
        let (capture, contents) = ActiveCapture::capture(self, empty, work)?;
        Graph::new(self, &capture, contents)
    }
}

impl Graph {
    fn new(stream: &Stream, capture: &Capture, contents: Contents) -> Result<Self> {
        let id = stream.context().device.call(|backend| backend.instantiate(capture.id))?;
        let (stream, id) = (stream.clone(), Mutex::new(id));
        Ok(Self { stream, id, last_replay: Mutex::default(), contents })
    }

    /// Queues a replay on the stream that it was captured from, ordered like a launch that takes all of
    /// its buffers.
    #[doc(alias = "cuGraphLaunch")]
    pub fn launch(&self) -> Result<()> {
        forbid_in_capture("replay a graph")?;
        let mut claims: Vec<_> = self.contents.kept.values().map(Retained::claim).collect();
        let (queue, flow) = (self.stream.queue(), &self.contents.flow);
        queue.device.ready()?;
        let queued =
            queue.replay(flow, &mut lock(&self.last_replay), &mut claims, &|backend, stream| {
                let launch = || backend.launch_graph(stream, *lock(&self.id));
                if !timeline::is_on() {
                    return launch();
                }
                let steps = self.contents.steps.iter().filter(|step| !step.has_failed);
                queue.timed_replay(&mut steps.map(|step| &step.profiled), &launch)
            });
        queued.map_err(|error| error.context("cannot replay the graph"))
    }

    /// Queues sending the graph to the device, which its first replay would otherwise take time for. Nothing runs.
    #[doc(alias = "cuGraphUpload")]
    pub fn upload(&self) -> Result<()> {
        forbid_in_capture("upload a graph")?;
        self.stream.queue().call(|backend, stream| {
            backend.primary().map_or(Ok(()), |driver| driver.upload_graph(stream, *lock(&self.id)))
        })
    }

    /// Records `work` in place of the graph's own, for the replays that come after.
    ///
    /// If it queues the same kinds of work in the same order, this returns true. Only the arguments are then changed,
    /// which is far cheaper than a new graph, unless a step now depends on one that ran beside it. Otherwise the graph
    /// is built again. After an error it is as it was.
    #[doc(alias = "cuGraphExecUpdate")]
    pub fn update(&mut self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<bool> {
        let empty =
            Contents { branches: self.contents.branches.successor(), ..Contents::default() };
        let (capture, contents) = ActiveCapture::capture(&self.stream, empty, work)?;
        let is_in_place = self.stream.context().device.call(|backend| {
            let mut id = lock(&self.id);
            let is_in_place = backend.update_graph(*id, capture.id)?;
            if !is_in_place {
                let old = std::mem::replace(&mut *id, backend.instantiate(capture.id)?);
                let _ = backend.destroy_graph(old);
            }
            Ok(is_in_place)
        })?;
        let is_alike = is_in_place || contents.differs_only_in_form(&self.contents);
        // The old buffers' histories have the replays that are still queued.
        (self.contents, self.last_replay) = (contents, Mutex::default());
        Ok(is_alike)
    }

    /// The steps, what each waits for, and the buffers that it reads and writes, in Graphviz's DOT language.
    #[doc(alias = "cuGraphDebugDotPrint")]
    pub fn to_dot(&self) -> String {
        self.contents.to_dot()
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // It fails only when the device is gone.
        let _ = self.stream.context().device.call(|backend| backend.destroy_graph(*lock(&self.id)));
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph of {} steps on {:?}", self.contents.steps.len(), self.stream)
    }
}
