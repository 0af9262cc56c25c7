//! The driver's allocations that cross processes. Whoever drops one has waited for its work.

use std::sync::Arc;

use crate::backend::driver::IpcName;
use crate::backend::{Address, Word};
use crate::error::{Error, Result};
use crate::memory::{Context, MOST_ELEMENTS};
use crate::ordering::Device;

/// The driver cuts smaller allocations out of blocks of this size, and shares whole blocks.
pub(super) const BLOCK_BYTES: usize = 2 << 20;

pub(super) const WHAT: &str = "sharing with another process";

pub(super) struct SharedMemory {
    device: Arc<Device>,
    pub address: Address,
    is_imported: bool,
}

impl SharedMemory {
    /// At least `bytes` zeros, in blocks that hold nothing else, and their name.
    pub fn export(context: &Context, bytes: usize) -> Result<(Self, IpcName)> {
        if bytes > MOST_ELEMENTS {
            let message = "cannot share more bytes than any device holds; check the length";
            return Err(Error::out_of_memory(message));
        }
        let (device, bytes) = (context.device.clone(), bytes.max(1).next_multiple_of(BLOCK_BYTES));
        let address = context.heap.with_room(|| device.call(|backend| backend.allocate(bytes)));
        let address = address.map_err(|error| context.heap.explain(error, bytes))?;
        let memory = Self { device, address, is_imported: false };
        // Another process cannot wait for this, so it is over before any learns the name.
        context.idle_queues.with(|queue| {
            queue.call(|backend, stream| backend.set(stream, address, Word::U8(0), bytes))?;
            queue.sync()
        })?;
        let name = context.device.call_primary(WHAT, |driver| driver.export_memory(address))?;
        Ok((memory, name))
    }

    pub fn import(device: &Arc<Device>, name: IpcName) -> Result<Self> {
        let address = device.call_primary(WHAT, |driver| driver.import_memory(name))?;
        Ok(Self { device: device.clone(), address, is_imported: true })
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // It fails only when the device is gone.
        let _ = match self.is_imported {
            true => self.device.call_primary(WHAT, |driver| driver.close_import(self.address)),
            false => self.device.call(|backend| backend.free(self.address)),
        };
    }
}
