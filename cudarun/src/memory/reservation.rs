//! A range of addresses, and the pieces of memory at its start.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, Weak};

use super::Context;
use crate::backend::{Address, Attribute, VirtualMemory, driver};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::ordering::Device;

/// Only a whole piece can be freed, so this is the most that shrinking leaves unused.
const LARGEST_PIECE: usize = 32 << 20;

/// It is dropped only once no work uses it.
pub(super) struct Reservation {
    device: Arc<Device>,
    pub start: Address,
    bytes: usize,
    granularity: usize,
    state: Mutex<State>,
}

struct State {
    /// The offset at which each piece ends.
    ends: Vec<usize>,
    /// The numbers of the other devices that reach it.
    peers: BTreeSet<usize>,
}

/// Peer access leaves reservations out, so each has to be told of it.
#[derive(Default)]
pub(super) struct Reservations {
    all: Vec<Weak<Reservation>>,
    peers: BTreeSet<usize>,
}

fn call<T>(device: &Device, call: impl FnOnce(&dyn VirtualMemory) -> Result<T>) -> Result<T> {
    let lacking = || Error::new(ErrorKind::Unsupported, format!("{device} {LACK}"));
    device.call(|backend| call(backend.virtual_memory().ok_or_else(lacking)?))
}

const LACK: &str = "has no virtual memory; allocate the largest size with `zeros`";

impl Context {
    pub(super) fn reserve(&self, bytes: usize) -> Result<Arc<Reservation>> {
        self.require(Attribute::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, LACK)?;
        let granularity = call(&self.device, |memory| memory.granularity())?;
        let bytes = bytes.next_multiple_of(granularity);
        let start = self.heap.with_room(|| call(&self.device, |memory| memory.reserve(bytes)));
        let start = start.map_err(|error| {
            let kind = if is_too_large(&error) { ErrorKind::OutOfMemory } else { error.kind() };
            error.context_as(kind, format!("cannot set aside {bytes} bytes of addresses"))
        })?;
        let mut known = lock(&self.reservations);
        let state = Mutex::new(State { ends: Vec::new(), peers: known.peers.clone() });
        let device = self.device.clone();
        let reservation = Arc::new(Reservation { device, start, bytes, granularity, state });
        known.all.retain(|other| other.strong_count() > 0);
        known.all.push(Arc::downgrade(&reservation));
        Ok(reservation)
    }

    /// Lets the kernels of device `number` reach this one's reservations, now and later.
    pub fn open_reservations_to(&self, number: usize) -> Result<()> {
        let mut known = lock(&self.reservations);
        known.peers.insert(number);
        known.all.iter().filter_map(Weak::upgrade).try_for_each(|reservation| {
            let mut state = lock(&reservation.state);
            state.peers.insert(number);
            match state.mapped() {
                0 => Ok(()),
                bytes => call(&self.device, |it| it.grant(reservation.start, bytes, number)),
            }
        })
    }
}

/// The driver has two ways to say so.
fn is_too_large(error: &Error) -> bool {
    error.kind() == ErrorKind::OutOfMemory || driver::is_invalid_value(error)
}

impl State {
    fn mapped(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }
}

impl Reservation {
    pub fn mapped(&self) -> usize {
        // A forked child may take no lock, and can use none of it.
        self.device.ready().map_or(0, |()| lock(&self.state).mapped())
    }

    /// Gives at least its first `bytes` memory. If that fails, it takes none.
    pub fn grow(&self, bytes: usize) -> Result<()> {
        call(&self.device, |memory| {
            let (mut state, end) = (lock(&self.state), bytes.next_multiple_of(self.granularity));
            let (before, most) = (state.mapped(), LARGEST_PIECE.next_multiple_of(self.granularity));
            // Taking all there is, only to give it back, would fail other allocations meanwhile.
            if end > before + most && end - before > self.device.call(|it| it.memory())?.0 {
                return Err(Error::out_of_memory("the device has too little free memory"));
            }
            let grown = (before..end).step_by(most).try_for_each(|offset| {
                let (at, size) = (self.start + offset as u64, most.min(end - offset));
                memory.map_piece(at, size)?;
                state.ends.push(offset + size);
                state.peers.iter().try_for_each(|&peer| memory.grant(at, size, peer))
            });
            grown.inspect_err(|_| _ = self.unmap_beyond(memory, &mut state, before))
        })
    }

    /// Frees the pieces that hold none of its first `bytes`. No work may be using them.
    pub fn shrink(&self, bytes: usize) -> Result<()> {
        call(&self.device, |memory| self.unmap_beyond(memory, &mut lock(&self.state), bytes))
    }

    fn unmap_beyond(
        &self,
        memory: &dyn VirtualMemory,
        state: &mut State,
        keep: usize,
    ) -> Result<()> {
        while let Some((&end, others)) = state.ends.split_last() {
            let offset = others.last().copied().unwrap_or(0);
            if offset < keep {
                break;
            }
            memory.unmap_piece(self.start + offset as u64, end - offset)?;
            state.ends.pop();
        }
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // It fails only when the device is gone.
        let free = || call(&self.device, |memory| memory.unreserve(self.start, self.bytes));
        let _ = self.shrink(0).and_then(|()| free());
    }
}
