use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};
use std::sync::{LazyLock, Mutex};

use cudarun_ptx::panic_print;

pub const INVALID_VALUE: u32 = 1;
pub const OUT_OF_MEMORY: u32 = 2;
pub const INVALID_CONTEXT: u32 = 201;
pub const INVALID_HANDLE: u32 = 400;
pub const NOT_READY: u32 = 600;
pub const CAPTURE_UNSUPPORTED: u32 = 900;
const UNKNOWN: u32 = 999;

/// The capture mode that forbids nothing. A thread starts in the global one, 0.
pub const RELAXED: i32 = 2;

/// Parts of the names of the calls that a capture in the global mode forbids on every thread.
const UNSAFE_IN_CAPTURE: [&str; 8] =
    ["Alloc", "Free", "Synchronize", "Query", "egister", "cuModule", "cublasCreate", "cuGraphExec"];

/// Device `n`'s primary context is this plus `n`.
pub const FIRST_CONTEXT: usize = 0x100;

thread_local! {
    pub static CURRENT: Cell<usize> = const { Cell::new(0) };
    pub static CAPTURE_MODE: Cell<i32> = const { Cell::new(0) };
}

pub static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct State {
    /// A line for each call.
    pub log: String,
    /// Symbols that are to fail once, and with what.
    pub failures: BTreeMap<String, u32>,
    /// How many more calls are to succeed before one fails.
    pub fuse: Option<usize>,
    /// Streams and events are numbered from 1.
    pub streams_made: usize,
    pub events_made: usize,
    pub live_streams: BTreeSet<usize>,
    /// Each stream's context and priority.
    pub stream_homes: BTreeMap<usize, (usize, i32)>,
    pub blocking_streams: BTreeSet<usize>,
    pub busy_streams: BTreeSet<usize>,
    pub capturing_streams: BTreeMap<usize, usize>,
    /// What a capturing stream's next node follows, and how many nodes it had when that was so.
    pub capture_tails: BTreeMap<usize, (Vec<usize>, usize)>,
    /// The stream that is capturing in the global mode, and whether a forbidden call has spoilt that.
    pub strict_capture: Option<(usize, bool)>,
    /// Each event's stream, if no work has been queued there since it was recorded.
    pub live_events: BTreeMap<usize, Option<usize>>,
    /// It counts the nodes of the graphs that are launched, and each event has its reading.
    pub clock: usize,
    pub event_times: BTreeMap<usize, usize>,
    pub graphs_made: usize,
    /// Captured and instantiated graphs, with their number of nodes.
    pub live_graphs: BTreeMap<usize, usize>,
    pub memory: BTreeMap<u64, Vec<u8>>,
    /// Host memory that the device can reach, at the same address, and its size.
    pub mapped: BTreeMap<u64, usize>,
    /// That of it which is managed.
    pub managed: BTreeSet<u64>,
    /// Reserved ranges, and the size of each piece of memory for them whose handle is still held.
    pub reserved: BTreeMap<u64, crate::virtual_memory::Reserved>,
    pub pieces: BTreeMap<usize, usize>,
    /// Other processes' memory, once for each time that it is open.
    pub imports: Vec<u64>,
    /// The bytes of each array's rows, and the rows of its layers.
    pub arrays: BTreeMap<usize, [usize; 2]>,
    pub array_objects: BTreeSet<u64>,
    pub limits: BTreeMap<i32, usize>,
    /// The extra argument of the last kernel that could panic.
    pub last_report: panic_print::Param,
    /// Frees that a stream has not reached.
    pub freeing: Vec<(usize, u64)>,
    /// What the libraries' handles stand for. Handle `n` is at `n - 1`.
    pub objects: Vec<Option<crate::libraries::Object>>,
    pub modules: Vec<String>,
    /// Each kernel's name, and its parameters' sizes.
    /// Each with its parameters' sizes, and its registers.
    pub functions: Vec<(String, Vec<usize>, usize)>,
}

impl State {
    /// Adds to the log's line for this call.
    pub fn note(&mut self, detail: impl Display) {
        write!(self.log, " {detail}").unwrap();
    }

    /// For a call that cannot be captured.
    pub fn note_stream(&mut self, stream: usize) -> Result<(), u32> {
        self.note(format_args!("s{stream}"));
        match stream == 0 || self.live_streams.contains(&stream) {
            true if self.capturing_streams.contains_key(&stream) => Err(CAPTURE_UNSUPPORTED),
            true => Ok(()),
            false => Err(INVALID_HANDLE),
        }
    }

    pub fn queue_on(&mut self, stream: usize) -> Result<(), u32> {
        self.busy_streams.insert(stream);
        self.live_events.values_mut().for_each(|end| _ = end.take_if(|it| *it == stream));
        self.note_stream(stream)
    }

    /// Returns whether the work is to be done now, which it is not in a capture.
    pub fn queue_or_capture(&mut self, stream: usize) -> Result<bool, u32> {
        let Some(nodes) = self.capturing_streams.get_mut(&stream) else {
            return self.queue_on(stream).map(|()| true);
        };
        *nodes += 1;
        self.note(format_args!("s{stream} (captured)"));
        Ok(false)
    }

    fn spoils_a_capture(&mut self, symbol: &str) -> bool {
        let Some((_, is_spoilt)) = &mut self.strict_capture else { return false };
        let is_forbidden = CAPTURE_MODE.get() != RELAXED
            && UNSAFE_IN_CAPTURE.iter().any(|word| symbol.contains(word));
        *is_spoilt |= is_forbidden;
        is_forbidden
    }

    pub fn finish(&mut self, is_synced: impl Fn(usize) -> bool) {
        self.busy_streams.retain(|&stream| !is_synced(stream));
        for (_, address) in self.freeing.extract_if(.., |(stream, _)| is_synced(*stream)) {
            self.memory.remove(&address);
        }
    }
}

pub fn require(holds: bool) -> Result<(), u32> {
    if holds { Ok(()) } else { Err(INVALID_VALUE) }
}

pub fn setting(name: &str) -> usize {
    let defaults = "version=13000,devices=1,capability=90,pools=1,memory=1000000,init=0,linked=1,\
                    concurrent=1,own_pool=0,registers=0,needed=0,virtual=1,ipc=1";
    let all = format!("{},{defaults}", std::env::var("STAND_IN").unwrap_or_default());
    all.split(',')
        .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
        .unwrap()
}

pub fn call(
    symbol: &str,
    needs_context: bool,
    body: impl FnOnce(&mut State) -> Result<(), u32>,
) -> u32 {
    let mut state = STATE.lock().unwrap();
    state.log += symbol;
    // These come with every call, or with every error.
    let is_counted = !["cuCtxGetCurrent", "cuGetErrorName", "cuGetErrorString"].contains(&symbol);
    let is_blown = is_counted && state.fuse == Some(0);
    if is_counted {
        state.fuse = state.fuse.and_then(|left| left.checked_sub(1));
    }
    let outcome = match state.failures.remove(symbol) {
        _ if is_blown => {
            state.note("(failed)");
            Err(UNKNOWN)
        }
        Some(status) => Err(status),
        None if needs_context && CURRENT.get() & !0xF != FIRST_CONTEXT => Err(INVALID_CONTEXT),
        None if state.spoils_a_capture(symbol) => Err(CAPTURE_UNSUPPORTED),
        None => body(&mut state),
    };
    state.log.push('\n');
    outcome.err().unwrap_or(0)
}
