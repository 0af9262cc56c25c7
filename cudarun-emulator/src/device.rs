//! A device, and its allocations.

use std::sync::{Arc, Mutex};

use crate::graphs::Graph;
use crate::handles::Handles;
use crate::memory::{AllocationKind, Heap};
use crate::program::{Kernel, Module};
use crate::streams::{Streams, Work};
use crate::{Address, Handle, Model, Profile, Result};

/// What a device checks, and what it may use of the host.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Whether to look for uninitialised values, divergent barriers and misused asynchronous instructions.
    pub checks_values: bool,
    /// Whether to look for data races. A launch then runs on one core.
    pub checks_races: bool,
    /// How many warp instructions a core may run with no block finishing.
    pub step_limit: u64,
    /// The size of the device's memory.
    pub memory_bytes: usize,
    /// The most host threads that one launch runs on.
    pub cores: usize,
    /// The GPU that it poses as.
    pub model: Model,
    /// Gets each launch's profile, on the host thread that ran it. A launch then runs on one core.
    pub profiler: Option<fn(Profile)>,
}

/// One emulated device. Calls may come from any thread, and those that take a stream only queue work.
pub struct Emulator {
    pub(crate) settings: Settings,
    /// Its number among the devices that share this memory and these streams.
    number: usize,
    pub(crate) heap: Arc<Heap>,
    pub(crate) streams: Arc<Streams>,
    pub(crate) graphs: Mutex<Handles<Graph>>,
    pub(crate) modules: Mutex<Handles<Module>>,
    pub(crate) kernels: Mutex<Handles<Kernel>>,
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

    /// A number that only the devices of its machine share, and its own number among them.
    pub fn place(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.heap).addr(), self.number)
    }

    /// What it was made with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The machine's streams and events.
    pub fn streams(&self) -> &Streams {
        &self.streams
    }

    /// Free and total bytes.
    pub fn memory(&self) -> (usize, usize) {
        self.heap.space()
    }

    /// Uninitialised memory.
    pub fn allocate(&self, bytes: usize) -> Result<Address> {
        Ok(self.heap.allocate(bytes as u64, AllocationKind::Buffer)?.start)
    }

    /// Memory that holds zeros.
    pub fn allocate_zeroed(&self, bytes: usize) -> Result<Address> {
        let allocation = self.heap.allocate(bytes as u64, AllocationKind::Buffer)?;
        allocation.region.fill(0, bytes, 0);
        Ok(allocation.start)
    }

    /// Zeros for the runtime's own use, which take none of the device's memory and are never freed.
    pub fn allocate_uncounted(&self, bytes: usize) -> Result<Address> {
        let allocation = self.heap.allocate(bytes as u64, AllocationKind::Uncounted)?;
        allocation.region.fill(0, bytes, 0);
        Ok(allocation.start)
    }

    /// Uninitialised memory that may be used from this point of `stream` on.
    pub fn allocate_on(&self, stream: Handle, bytes: usize) -> Result<Address> {
        let allocation = self.heap.reserve(bytes as u64, AllocationKind::Buffer)?;
        let address = allocation.start;
        self.streams.submit_always(stream, Work::Allocate(allocation));
        Ok(address)
    }

    /// An allocation of no bytes, which can grow in place to `most`.
    pub fn reserve(&self, most: usize) -> Result<Address> {
        Ok(self.heap.allocate_growable(most as u64)?.start)
    }

    /// Grows or shrinks an allocation from [`Emulator::reserve`] at once, so that it ends at `end`.
    pub fn move_end(&self, end: Address) -> Result<()> {
        self.heap.move_end(end)
    }

    /// Frees an allocation at once.
    pub fn free(&self, address: Address) {
        self.heap.free(address);
    }

    /// Frees an allocation when `stream` reaches this point.
    pub fn free_on(&self, stream: Handle, address: Address) {
        self.streams.submit_always(stream, Work::Free(address));
    }
}
