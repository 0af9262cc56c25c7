//! Events, and the times between them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Vulkan;
use super::command::{Command, Kind, Step};
use super::queries::Query;
use super::streams::Point;
use crate::backend::{EventId, EventKind, Side, StreamId, Timing};
use crate::error::{Error, Result};
use crate::lock;

pub(super) struct Event {
    pub kind: EventKind,
    /// Its latest record. Each of a timed one has a query of its own, as an earlier one may still be running.
    record: Mutex<(Point, Option<Arc<Query>>)>,
}

impl Event {
    pub fn new(kind: EventKind) -> Self {
        Self { kind, record: Mutex::default() }
    }

    pub fn point(&self) -> Point {
        lock(&self.record).0
    }

    pub fn set(&self, point: Point, query: Option<Arc<Query>>) {
        *lock(&self.record) = (point, query);
    }
}

impl Vulkan {
    /// Sets an event to the end of a stream's work, and leaves that batch open.
    pub(super) fn mark(&self, event: EventId, stream: StreamId) -> Result<Point> {
        let (event, stream) = (self.events.get(event.0), self.streams.get(stream.0));
        let (point, query) = match event.kind {
            EventKind::Timed => {
                let (step, query) = self.timestamp_step()?;
                (self.run(&stream, &step)?, Some(query))
            }
            _ => (stream.end(), None),
        };
        event.set(point, query);
        Ok(point)
    }

    fn timestamp_step(&self) -> Result<(Step, Arc<Query>)> {
        let query = self.queries.take(&self.device)?;
        Ok((Step::of(Kind::Timestamp, Command::Timestamp(query.clone())), query))
    }

    pub(super) fn time_between(&self, start: EventId, end: EventId) -> Result<Duration> {
        let ticks = |event: EventId| {
            let (point, query) = lock(&self.events.get(event.0).record).clone();
            match query {
                Some(query) if self.is_reached(point)? => Ok(query.ticks()),
                _ => Err(Error::invalid("the event has no time yet; record it, and wait for it")),
            }
        };
        // The counter wraps, so the difference is signed, in as many bits as it has.
        let physical = &self.device.physical;
        let difference = ticks(end)?.wrapping_sub(ticks(start)?);
        let unused = 64 - physical.family.timestamp_bits;
        let ticks = ((difference << unused) as i64 >> unused).max(0);
        Ok(Duration::from_nanos(
            (ticks as f64 * f64::from(physical.limits.timestamp_period)) as u64,
        ))
    }
}

impl Timing for Vulkan {
    fn timestamp(&self, event: EventId, stream: StreamId, _: Side) -> Result<()> {
        self.mark(event, stream).map(drop)
    }

    fn capture_timestamp(&self, event: EventId, stream: StreamId, _: Side) -> Result<()> {
        let (step, query) = self.timestamp_step()?;
        self.with_capture(stream, |capture| {
            capture.add(step);
            capture.events.push((self.events.get(event.0), query));
        })
    }
}
