//! Times each piece of work between two events, while a profile is being taken.
//!
//! Work is counted as it is queued, and its times are read later, when its events have been reached. Nothing that goes
//! wrong here fails the work, which then only has no time.

mod clock;
mod host;
mod label;
mod log;
mod timed;
mod track;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::Instant;

use clock::Clock;
pub(crate) use host::HostRange;
pub use label::Kind;
pub(crate) use label::{Detail, GraphStep, Label};
pub(crate) use log::{Log, Note, Row, SharedLog, Span};
use track::Track;

use super::Queue;
use crate::lock;

/// Nanoseconds since the process first asked for the time.
pub(crate) type Time = u64;

/// With fewer tracks than this, the idle ones are kept.
const FEW_TRACKS: usize = 64;

static IS_ON: AtomicBool = AtomicBool::new(false);
static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct State {
    logs: Vec<SharedLog>,
    /// By their queues' serials.
    tracks: HashMap<u64, Arc<Track>>,
    /// How many there were after the idle ones were last let go.
    busy_tracks: usize,
    clocks: Vec<Weak<Clock>>,
}

#[inline]
pub(crate) fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

fn now() -> Time {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    ORIGIN.elapsed().as_nanos() as Time
}

/// Starts a log of all the work that is queued from now on.
pub(crate) fn start(keeps_trace: bool) -> SharedLog {
    let log = Arc::new(Mutex::new(Log::new(now(), keeps_trace)));
    let mut state = lock(&STATE);
    state.logs.push(log.clone());
    IS_ON.store(true, Ordering::Relaxed);
    log
}

/// Adds no more work to `log`, and gives what waits for the times of the work that it has.
pub(crate) fn stop(log: &SharedLog) -> impl FnOnce() + Send + use<> {
    let mut state = lock(&STATE);
    state.logs.retain(|other| !Arc::ptr_eq(other, log));
    let tracks: Vec<_> = state.tracks.values().cloned().collect();
    if state.logs.is_empty() {
        IS_ON.store(false, Ordering::Relaxed);
        *state = State::default();
    }
    move || tracks.iter().for_each(|track| track.wait_for_all())
}

/// The logs that are being kept, and the queue's track. `None` if there is no log.
fn listeners(queue: &Queue) -> Option<(Vec<SharedLog>, Arc<Track>)> {
    queue.device.ready().ok()?;
    let mut state = lock(&STATE);
    let State { logs, tracks, busy_tracks, clocks } = &mut *state;
    if logs.is_empty() {
        return None;
    }
    let track = tracks.entry(queue.serial).or_insert_with(|| {
        clocks.retain(|clock| clock.strong_count() > 0);
        let mut known = clocks.iter().filter_map(Weak::upgrade);
        let clock = known.find(|clock| Arc::ptr_eq(&clock.device, &queue.device));
        let clock = clock.unwrap_or_else(|| {
            let clock = Arc::new(Clock::new(&queue.device));
            clocks.push(Arc::downgrade(&clock));
            clock
        });
        Arc::new(Track::new(clock, queue.serial))
    });
    let found = (logs.clone(), track.clone());
    if tracks.len() > FEW_TRACKS.max(2 * *busy_tracks) {
        *busy_tracks = tracks.len();
        let all: Vec<_> = tracks.values().cloned().collect();
        drop(state);
        forget_idle(all);
    }
    Some(found)
}

/// Keeps a program that makes streams without end from gathering their events.
fn forget_idle(tracks: Vec<Arc<Track>>) {
    // The emulator runs work when it is asked about it, so this holds no lock that all threads need.
    tracks.into_iter().for_each(|track| track.collect());
    let mut state = lock(&STATE);
    state.tracks.retain(|_, track| Arc::strong_count(track) > 1 || !track.is_idle());
    state.busy_tracks = state.tracks.len();
}
