//! The backend for Vulkan, which is loaded at run time.
//!
//! | Ours | Is |
//! |---|---|
//! | an allocation | a buffer with memory of its own, found by its device address |
//! | a stream | a share of a hardware queue, whose steps run in order with barriers between them |
//! | an event | a value of that queue's timeline semaphore, and a query if it is timed |
//! | a graph | a secondary command buffer |
//! | a kernel | a pipeline for each size of block and of shared memory that it is launched with |

#![allow(unsafe_code)]

mod attributes;
mod buffer;
mod calls;
mod command;
mod copies;
mod device;
mod events;
mod exit;
mod features;
mod floats;
mod flusher;
mod graphs;
mod heaps;
mod instance;
mod kernel;
mod launch;
mod matrices;
mod memory;
mod mover;
mod once;
mod physical;
mod pipelines;
mod queries;
mod queue;
mod recorder;
mod scratch;
mod slots;
mod staging;
mod streams;
mod table;
mod words;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub(crate) use physical::Description;

use self::device::Device;
use self::instance::Instance;
use self::physical::Physical;
use self::queue::Queue;
use self::table::Table;
use super::Backend;
use crate::error::{Error, ErrorKind, Result};

/// All devices, with real GPUs first. It is `NoDriver` if Vulkan is not installed.
pub(crate) fn devices() -> Result<Vec<Description>> {
    Ok(Physical::all(Instance::get()?)?.into_iter().map(|it| it.description).collect())
}

/// Opens the device with this index in [`devices`]. Each call makes a machine of its own.
pub(crate) fn open(number: usize) -> Result<Box<dyn Backend>> {
    let all = Physical::all(Instance::get()?)?;
    let count = all.len();
    let physical = all.into_iter().nth(number).ok_or_else(|| {
        let message = format!("there is no Vulkan device {number}: this machine has {count}");
        Error::new(ErrorKind::NoDevice, message)
    })?;
    let Description { name, lacks_baseline, .. } = &physical.description;
    if !lacks_baseline.is_empty() {
        let lacks = lacks_baseline.join(", ");
        let message = format!(
            "Vulkan device {number} ({name}) lacks {lacks}; update its driver, or use another device"
        );
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(Box::new(Vulkan::new(physical)?))
}

struct Vulkan {
    // These two drop first: the flusher ends, and then the queues wait for the work that uses all the rest.
    flusher: flusher::Flusher,
    queues: Arc<[Queue]>,
    device: Arc<Device>,
    floats: floats::Floats,
    streams: Table<streams::Stream>,
    /// How many of those each queue has.
    loads: Mutex<Vec<usize>>,
    events: Table<events::Event>,
    captures: Table<graphs::Capture>,
    graphs: Table<graphs::Graph>,
    kernels: Table<kernel::Kernel>,
    allocations: memory::Allocations,
    mover: mover::Mover,
    scratch: scratch::Scratch,
    slots: slots::Slots,
    matrices: matrices::Matrices,
    staging: staging::Staging,
    queries: Arc<queries::Queries>,
    /// The end of the last launch whose blocks must all run at once.
    last_cooperative: Mutex<streams::Point>,
    machine: usize,
}

impl Vulkan {
    fn new(physical: Physical) -> Result<Self> {
        // The emulator counts its machines upwards.
        static MACHINES: AtomicUsize = AtomicUsize::new(usize::MAX);
        let device = Arc::new(Device::new(physical)?);
        let queues = (0..device.physical.family.queues).map(|index| Queue::new(&device, index));
        let queues: Arc<[Queue]> = queues.collect::<Result<_>>()?;
        let vulkan = Self {
            flusher: flusher::Flusher::start(&queues)?,
            loads: Mutex::new(vec![0; queues.len()]),
            floats: floats::Floats::of(&device, &queues[0], 0)?,
            queues,
            streams: Table::default(),
            events: Table::default(),
            captures: Table::default(),
            graphs: Table::default(),
            kernels: Table::default(),
            allocations: Default::default(),
            mover: mover::Mover::new(&device),
            scratch: Default::default(),
            slots: Default::default(),
            matrices: Default::default(),
            staging: staging::Staging::new(&device)?,
            queries: Arc::default(),
            last_cooperative: Mutex::default(),
            machine: MACHINES.fetch_sub(1, Ordering::Relaxed),
            device,
        };
        // Not sooner, since the trials of floats have the driver and any layer set up more of their state.
        exit::watch();
        Ok(vulkan)
    }
}
