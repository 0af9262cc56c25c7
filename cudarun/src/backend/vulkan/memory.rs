//! The layer above's allocations, by address.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::Vulkan;
use super::buffer::{Buffer, Place};
use super::heaps::Home;
use crate::backend::{Address, HostKind, HostMemory, Mapping};
use crate::error::{Error, Result};
use crate::lock;

#[derive(Default)]
pub(super) struct Allocations(Mutex<BTreeMap<Address, Buffer>>);

impl Allocations {
    pub fn add(&self, buffer: Buffer) -> Address {
        let address = buffer.address;
        lock(&self.0).insert(address, buffer);
        address
    }

    pub fn remove(&self, address: Address) {
        let buffer = lock(&self.0).remove(&address);
        drop(buffer);
    }

    /// An address may come from the user's own allocator, so this checks the whole range.
    pub fn find(&self, address: Address, bytes: usize) -> Result<Place> {
        let all = lock(&self.0);
        let place = all.range(..=address).next_back().and_then(|(start, buffer)| {
            let offset = (address - start) as usize;
            (offset.checked_add(bytes)? <= buffer.bytes).then(|| buffer.start.after(offset))
        });
        place.ok_or_else(|| {
            Error::invalid(format!(
                "the {bytes} bytes at {address:#x} are not inside one buffer of this Vulkan device"
            ))
        })
    }

    fn map(&self, kind: HostKind, buffer: Buffer) -> Mapping {
        Mapping { kind, host: buffer.host, address: self.add(buffer) }
    }
}

impl HostMemory for Vulkan {
    fn allocate_pinned(&self, bytes: usize) -> Result<Mapping> {
        Ok(self.allocations.map(HostKind::Pinned, Buffer::new(&self.device, Home::Host, bytes)?))
    }

    fn register(&self, host: usize, bytes: usize) -> Result<Mapping> {
        Ok(self.allocations.map(HostKind::Registered, Buffer::import(&self.device, host, bytes)?))
    }

    fn unmap(&self, mapping: &Mapping) -> Result<()> {
        self.device.ready().map(|()| self.allocations.remove(mapping.address))
    }
}
