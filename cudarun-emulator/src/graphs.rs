//! Graphs: steps of work, each of which comes after some others.
//!
//! A launch runs the steps one at a time, in an order that the edges allow. The first puts the earliest steps as late as
//! it can, and each later one draws another order, so that a missing edge changes a result.

use std::collections::BinaryHeap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::streams::Command;
use crate::{Emulator, Handle, Result, lock};

/// Commands that run in order.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// Earlier steps, by their places in the graph.
    after: Vec<usize>,
    pub commands: Vec<Command>,
}

pub(crate) struct Graph {
    steps: Vec<Step>,
    launches: AtomicU64,
}

impl Graph {
    fn new(steps: Vec<Step>) -> Self {
        Self { steps, launches: AtomicU64::new(0) }
    }

    fn is_like(&self, other: &Self) -> bool {
        let kind = |command: &Command| match command {
            Command::Work(work) => Some(discriminant(work)),
            Command::Record(_) | Command::Start(_) => None,
        };
        let is_like = |(ours, theirs): (&Step, &Step)| {
            ours.after == theirs.after
                && ours.commands.iter().map(kind).eq(theirs.commands.iter().map(kind))
        };
        self.steps.len() == other.steps.len() && self.steps.iter().zip(&other.steps).all(is_like)
    }

    /// The steps of the next launch, last first.
    fn next_order(&self) -> Vec<&Step> {
        let launch = self.launches.fetch_add(1, Ordering::Relaxed);
        let ranked = |place: usize| {
            let mut hasher = DefaultHasher::new();
            (launch, place).hash(&mut hasher);
            (if launch == 0 { !(place as u64) } else { hasher.finish() }, place)
        };
        let mut followers = vec![0; self.steps.len()];
        self.steps.iter().flat_map(|step| &step.after).for_each(|&place| followers[place] += 1);
        let mut ready: BinaryHeap<_> =
            (0..self.steps.len()).filter(|&place| followers[place] == 0).map(ranked).collect();
        let mut order = Vec::new();
        while let Some((_, place)) = ready.pop() {
            order.push(&self.steps[place]);
            for &before in &self.steps[place].after {
                followers[before] -= 1;
                ready.extend((followers[before] == 0).then(|| ranked(before)));
            }
        }
        order
    }
}

impl Emulator {
    /// Until the capture ends, the stream records its work and runs none.
    pub fn begin_capture(&self, stream: Handle) {
        self.streams.with_capture(stream, |capture| *capture = vec![Step::default()]);
    }

    /// Ends the step that a capturing stream is recording, and gives its number. The next comes after it.
    pub fn end_step(&self, stream: Handle) -> usize {
        self.streams.with_capture(stream, |steps| {
            let ended = steps.len() - 1;
            steps.push(Step { after: vec![ended], commands: Vec::new() });
            ended
        })
    }

    /// Has the step that [`end_step`](Self::end_step) has just started come after only these.
    pub fn place_step(&self, stream: Handle, after: Vec<usize>) {
        self.streams.with_capture(stream, |steps| steps.last_mut().map(|open| open.after = after));
    }

    /// Gives a graph of what the stream recorded.
    pub fn end_capture(&self, stream: Handle) -> Handle {
        let steps = self.streams.with_capture(stream, std::mem::take);
        lock(&self.graphs).add(Graph::new(steps))
    }

    /// Gives a new graph with the same work.
    pub fn clone_graph(&self, graph: Handle) -> Handle {
        let mut graphs = lock(&self.graphs);
        let steps = graphs.items[&graph].steps.clone();
        graphs.add(Graph::new(steps))
    }

    /// Gives `graph` the work of `source`, or returns false if their steps differ in kind or in their edges.
    pub fn update_graph(&self, graph: Handle, source: Handle) -> bool {
        let mut graphs = lock(&self.graphs);
        let new = graphs.items[&source].clone();
        let is_alike = graphs.items[&graph].is_like(&new);
        if is_alike {
            graphs.items.insert(graph, new);
        }
        is_alike
    }

    /// Queues all of a graph's work.
    pub fn launch_graph(&self, stream: Handle, graph: Handle) -> Result<()> {
        let graph = lock(&self.graphs).items[&graph].clone();
        let steps = graph.next_order().into_iter().rev();
        self.streams.submit_all(stream, steps.flat_map(|step| &step.commands).cloned())
    }

    /// Launches already queued still run.
    pub fn destroy_graph(&self, graph: Handle) {
        lock(&self.graphs).items.remove(&graph);
    }
}
