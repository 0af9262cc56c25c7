//! Streams, which share the device's queues.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Vulkan;
use super::command::Step;
use super::events::Event;
use super::graphs::Capture;
use crate::backend::StreamId;
use crate::error::Result;
use crate::lock;

/// How long a wait for a GPU keeps its core before it sleeps. Waking takes longer than a short kernel does.
const SPIN: Duration = Duration::from_millis(2);

/// The end of a batch. The default one has always been reached.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub queue: usize,
    pub value: u64,
}

pub(super) struct Stream {
    queue: usize,
    /// The batch that has its last work.
    last: AtomicU64,
    pub capture: Mutex<Option<Capture>>,
    /// The start of timed work that has no step yet, and when that was queued.
    pub started: Mutex<Option<(Arc<Event>, Instant)>>,
}

impl Stream {
    pub fn end(&self) -> Point {
        Point { queue: self.queue, value: self.last.load(Ordering::Acquire) }
    }

    fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Vulkan {
    /// It gets the queue with the fewest streams.
    pub(super) fn add_stream(&self, priority: u32) -> StreamId {
        let mut loads = lock(&self.loads);
        let usual = loads.len() - usize::from(self.device.physical.family.has_urgent_queue());
        let queue = match priority {
            1.. if usual < loads.len() => usual,
            _ => (0..usual).min_by_key(|&queue| loads[queue]).unwrap_or(0),
        };
        loads[queue] += 1;
        StreamId(self.streams.add(Stream {
            queue,
            last: AtomicU64::new(0),
            capture: Mutex::default(),
            started: Mutex::default(),
        }))
    }

    pub(super) fn remove_stream(&self, stream: StreamId) {
        let queue = self.streams.remove(stream.0).queue;
        lock(&self.loads)[queue] -= 1;
    }

    /// Queues a step, or captures it.
    pub(super) fn enqueue(&self, stream: StreamId, step: Step) -> Result<()> {
        let stream = self.streams.get(stream.0);
        if let Some(capture) = &mut *lock(&stream.capture) {
            capture.add(step);
            return Ok(());
        }
        self.restart_if_late(&stream)?;
        self.run(&stream, &step).map(drop)
    }

    pub(super) fn run(&self, stream: &Stream, step: &Step) -> Result<Point> {
        let mut last_cooperative = step.is_cooperative.then(|| lock(&self.last_cooperative));
        if let Some(last) = &last_cooperative {
            self.follow(stream, **last)?;
        }
        let point = self.advance(stream, self.queues[stream.queue].push(stream.key(), step)?);
        if let Some(last) = &mut last_cooperative {
            **last = point;
        }
        Ok(point)
    }

    /// Holds the stream's later work until `point`.
    pub(super) fn follow(&self, stream: &Stream, point: Point) -> Result<()> {
        let (own, other) = (&self.queues[stream.queue], &self.queues[point.queue]);
        if point.queue == stream.queue {
            self.advance(stream, point.value);
        } else if !other.is_known_done(point.value) {
            self.advance(stream, own.follow(stream.key(), other, point.value)?);
        }
        Ok(())
    }

    fn advance(&self, stream: &Stream, value: u64) -> Point {
        stream.last.fetch_max(value, Ordering::AcqRel);
        if !self.queues[stream.queue].is_submitted(value) {
            self.flusher.remind();
        }
        Point { queue: stream.queue, value }
    }

    pub(super) fn is_reached(&self, point: Point) -> Result<bool> {
        self.queues[point.queue].is_done(point.value)
    }

    pub(super) fn wait(&self, point: Point) -> Result<()> {
        // A software driver needs the core for itself.
        if self.device.physical.description.is_gpu {
            let start = Instant::now();
            while !self.is_reached(point)? && start.elapsed() < SPIN {
                std::hint::spin_loop();
            }
        }
        self.sleep_until(point)
    }

    pub(super) fn sleep_until(&self, point: Point) -> Result<()> {
        self.queues[point.queue].wait(point.value, Duration::MAX)
    }
}
