//! Events, and the times between them.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Vulkan;
use super::command::{Command, Kind, Step};
use super::queries::Query;
use super::queue::HOLD;
use super::streams::{Point, Stream};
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
    pub(super) fn record(&self, event: &Event, stream: &Stream) -> Result<()> {
        if event.kind == EventKind::Timed {
            // It may start a time or end one, and work that was held on either side of it would lengthen that.
            let point = self.stamp(event, stream, Side::End)?;
            return self.queues[point.queue].release();
        }
        let point = stream.end();
        event.set(point, None);
        self.queues[point.queue].end_batch(point.value)
    }

    /// A launch that came long after its start has been making a pipeline, which is no part of its time.
    pub(super) fn restart_if_late(&self, stream: &Stream) -> Result<()> {
        let late = lock(&stream.started).take().filter(|(_, since)| since.elapsed() > HOLD);
        late.map_or(Ok(()), |(event, _)| self.stamp(&event, stream, Side::Start).map(drop))
    }

    fn stamp(&self, event: &Event, stream: &Stream, side: Side) -> Result<Point> {
        let (step, query) = self.timestamp_step(side)?;
        self.run(stream, &step).inspect(|&point| event.set(point, Some(query)))
    }

    fn timestamp_step(&self, side: Side) -> Result<(Step, Arc<Query>)> {
        let query = self.queries.take(&self.device)?;
        Ok((Step::of(Kind::Timestamp(side), Command::Timestamp(query.clone())), query))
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
    fn timestamp(&self, event: EventId, stream: StreamId, side: Side) -> Result<()> {
        let (event, stream) = (self.events.get(event.0), self.streams.get(stream.0));
        self.stamp(&event, &stream, side)?;
        *lock(&stream.started) = (side == Side::Start).then(|| (event, Instant::now()));
        Ok(())
    }

    fn capture_timestamp(&self, event: EventId, stream: StreamId, side: Side) -> Result<()> {
        let (step, query) = self.timestamp_step(side)?;
        self.with_capture(stream, |capture| {
            capture.add(step);
            capture.events.push((self.events.get(event.0), query));
        })
    }
}
