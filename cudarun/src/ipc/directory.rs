//! How a process tells that a handle is stale.
//!
//! The driver does not: it opens a destroyed event, and memory that a dropped buffer has yet to give back. So a process
//! that shares anything also shares a *directory*, which has a word for each thing that it still has. Another process
//! reads that word before it gives the driver the handle.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use super::handle::{IpcHandle, Shared};
use super::memory::{BLOCK_BYTES, SharedMemory, WHAT};
use crate::backend::driver::{self, IpcName};
use crate::backend::{Address, Attribute};
use crate::data::{HostSink, HostSource};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::memory::Context;
use crate::ordering::Queue;
use crate::stream::Stream;

const SLOTS: usize = BLOCK_BYTES / size_of::<u64>();

/// One for each device that has shared something. They are kept for good, like the devices.
static DIRECTORIES: Mutex<Vec<Arc<Directory>>> = Mutex::new(Vec::new());

struct Directory {
    memory: SharedMemory,
    name: IpcName,
    /// It has all the changes, and nothing else.
    queue: Arc<Queue>,
    slots: Mutex<Slots>,
}

#[derive(Default)]
struct Slots {
    made: usize,
    free: Vec<usize>,
}

/// Keeps a handle good.
pub(super) struct Listing {
    directory: Arc<Directory>,
    slot: usize,
}

/// Fails unless `stream` can share memory and events just now.
pub(super) fn check_support(stream: &Stream) -> Result<()> {
    let device = &stream.context().device;
    device.primary(WHAT)?;
    stream.forbid_in_capture("share with another process")?;
    // Drivers before CUDA 12.0 do not know the attribute, and refuse the calls themselves.
    match device.call(|backend| backend.attribute(Attribute::IPC_EVENT_SUPPORTED)) {
        Ok(0) => {
            let message = format!("{device} cannot share with another process; send the values");
            Err(Error::new(ErrorKind::Unsupported, message))
        }
        Err(error) if !driver::is_invalid_value(&error) => Err(error),
        _ => Ok(()),
    }
}

fn word_at(start: Address, slot: usize) -> Address {
    start + (slot * size_of::<u64>()) as u64
}

impl Directory {
    fn of(context: &Context) -> Result<Arc<Self>> {
        let find = |all: &[Arc<Self>]| {
            all.iter().find(|it| Arc::ptr_eq(&it.queue.device, &context.device)).cloned()
        };
        if let Some(known) = find(&lock(&DIRECTORIES)) {
            return Ok(known);
        }
        // Allocating may run a user's code, so it is done without the lock.
        let (memory, name) = SharedMemory::export(context, BLOCK_BYTES)?;
        let queue = Queue::new(&context.device, 0)?;
        let new = Arc::new(Self { memory, name, queue, slots: Mutex::default() });
        let mut all = lock(&DIRECTORIES);
        Ok(find(&all).unwrap_or_else(|| {
            all.push(new.clone());
            new
        }))
    }

    fn take_slot(&self) -> Result<usize> {
        let mut slots = lock(&self.slots);
        match slots.free.pop() {
            Some(slot) => Ok(slot),
            None if slots.made == SLOTS => Err(Error::out_of_memory(format!(
                "a process shares at most {SLOTS} buffers and events on a device; drop some"
            ))),
            None => {
                slots.made += 1;
                Ok(slots.made - 1)
            }
        }
    }
}

impl Listing {
    /// Lists what the driver calls `name`, and gives its handle.
    pub fn new(context: &Context, shared: Shared, name: IpcName) -> Result<(Self, IpcHandle)> {
        let directory = Directory::of(context)?;
        let (slot, nonce) = (directory.take_slot()?, RandomState::new().hash_one(()));
        let handle = IpcHandle { shared, slot, nonce, name, directory: directory.name };
        let listing = Self { directory, slot };
        listing.write(handle.seal()).map(|()| (listing, handle))
    }

    fn write(&self, word: u64) -> Result<()> {
        let Directory { memory, queue, .. } = &*self.directory;
        let at = word_at(memory.address, self.slot);
        queue.call(|backend, stream| backend.upload(stream, HostSource::new(&[word]), at))
    }

    /// Like dropping it, and waits until other processes see that.
    pub fn withdraw(self) -> Result<()> {
        self.write(0)
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        static NOTHING: [u8; 8] = [0; 8];
        let Directory { memory, queue, slots, .. } = &*self.directory;
        let at = word_at(memory.address, self.slot);
        if queue.call(|backend, stream| backend.queue_upload(stream, &NOTHING, at)).is_ok() {
            lock(slots).free.push(self.slot);
        }
    }
}

/// Fails unless the process that made `handle` is another one, and still has what it stands for.
pub(super) fn check_listed(context: &Context, handle: &IpcHandle) -> Result<()> {
    if lock(&DIRECTORIES).iter().any(|own| own.name == handle.directory) {
        return Err(Error::invalid(
            "the handle is this process's own, and only another can open it; use the original",
        ));
    }
    let stale = "the handle is stale";
    let directory = SharedMemory::import(&context.device, handle.directory).map_err(|error| {
        match error.kind() {
            ErrorKind::Driver => error.context_as(
                ErrorKind::InvalidArgument,
                format!("{stale}: its process has ended, or is on another machine or in another container"),
            ),
            _ => error.context(format!("cannot open the handle on {}", context.device)),
        }
    })?;
    let (mut word, at) = ([0u64], word_at(directory.address, handle.slot % SLOTS));
    context.idle_queues.with(|queue| {
        queue.call(|backend, stream| backend.download(stream, at, HostSink::new(&mut word)))
    })?;
    if word == [handle.seal()] {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{stale}: its process has dropped what it stood for; keep that until the others have closed it"
    )))
}
