//! Turns a device's events into the host's times.

use std::sync::{Arc, Mutex};

use super::{Time, now};
use crate::backend::{Backend, EventKind};
use crate::error::Result;
use crate::lock;
use crate::ordering::{Device, RawEvent};

/// The driver gives the time between two events as an `f32`, which is good to 60 ns within a second.
const FARTHEST: Time = 1_000_000_000;

/// An event that has been reached, and when.
struct Anchor(Arc<RawEvent>, Time);

pub(super) struct Clock {
    pub device: Arc<Device>,
    anchor: Mutex<Option<Anchor>>,
}

impl Anchor {
    /// One on a stream of its own, which is reached at once.
    fn new(device: &Arc<Device>) -> Result<Self> {
        let event = RawEvent::new(device, EventKind::Timed)?;
        let time = device.call(|backend| {
            let stream = backend.create_stream(0)?;
            let reached = backend.record_event(event.id, stream).and_then(|()| event.sync());
            let time = now();
            backend.destroy_stream(stream).and(reached).map(|()| time)
        })?;
        Ok(Self(Arc::new(event), time))
    }

    fn time_of(&self, backend: &dyn Backend, event: &RawEvent) -> Result<Time> {
        let Self(anchor, time) = self;
        Ok(match backend.elapsed(anchor.id, event.id)?.as_nanos() as Time {
            0 => time.saturating_sub(backend.elapsed(event.id, anchor.id)?.as_nanos() as Time),
            later => time + later,
        })
    }
}

impl Clock {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), anchor: Mutex::default() }
    }

    /// It comes before any work is timed.
    pub fn set(&self) -> Result<()> {
        let mut anchor = lock(&self.anchor);
        if anchor.is_none() {
            *anchor = Some(Anchor::new(&self.device)?);
        }
        Ok(())
    }

    /// When two events were reached. If the first `is_final`, it will not be set again while the clock has it.
    pub fn read(&self, [start, end]: &[Arc<RawEvent>; 2], is_final: bool) -> Option<[Time; 2]> {
        let mut anchor = lock(&self.anchor);
        let anchor = anchor.as_mut()?;
        let read = |backend: &dyn Backend| {
            let first = anchor.time_of(backend, start)?;
            if first.abs_diff(anchor.1) <= FARTHEST {
                return Ok([first, anchor.time_of(backend, end)?.max(first)]);
            }
            if is_final && first > anchor.1 {
                *anchor = Anchor(start.clone(), first);
            }
            Ok([first, first + backend.elapsed(start.id, end.id)?.as_nanos() as Time])
        };
        self.device.call(read).ok()
    }
}
