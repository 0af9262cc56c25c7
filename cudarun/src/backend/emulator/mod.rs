//! A device made of the host's CPU, which runs PTX and checks it as it goes.
//!
//! | Folder | Job |
//! |---|---|
//! | `program`, `decode` | turn PTX into instructions, once, when a module loads |
//! | `float` | exact arithmetic in every format and rounding mode |
//! | `machine` | runs a launch, a warp at a time |
//! | `sanitizer` | what the race and value checks remember |
//! | `memory`, `streams` | the device that launches run on |

#![forbid(unsafe_code)]

mod attributes;
mod calls;
mod decode;
mod float;
mod graphs;
mod host;
mod lanes;
mod limits;
mod machine;
mod memory;
mod program;
mod sanitizer;
mod streams;

use std::sync::{Arc, Mutex};

use crate::sorted::SortedMap;
use memory::Heap;
use program::{Kernel, Module};
use streams::{Streams, Work};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// Whether to look for uninitialised values and divergent barriers.
    pub checks_values: bool,
    pub checks_races: bool,
    pub step_limit: u64,
    pub memory_bytes: usize,
    pub cores: usize,
}

pub(crate) struct Emulator {
    settings: Settings,
    /// Its number among the devices that share this memory and these streams.
    number: usize,
    heap: Arc<Heap>,
    streams: Arc<Streams>,
    graphs: Mutex<Handles<Vec<Work>>>,
    modules: Mutex<Handles<Module>>,
    kernels: Mutex<Handles<Kernel>>,
}

/// Things by a number that is never used again.
struct Handles<T> {
    items: SortedMap<usize, Arc<T>>,
    issued: usize,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { items: SortedMap::new(), issued: 0 }
    }
}

impl<T> Handles<T> {
    fn add(&mut self, item: T) -> usize {
        self.issued += 1;
        self.items.insert(self.issued, Arc::new(item));
        self.issued
    }
}

impl Emulator {
    /// The devices of a new machine, without end.
    pub fn machine(settings: Settings) -> impl Iterator<Item = Self> {
        let heap = Arc::new(Heap::new(settings.memory_bytes, settings.checks_values));
        let streams = Arc::new(Streams::new(heap.clone()));
        (0..).map(move |number| Self {
            settings,
            number,
            heap: heap.clone(),
            streams: streams.clone(),
            graphs: Mutex::default(),
            modules: Mutex::default(),
            kernels: Mutex::default(),
        })
    }
}
