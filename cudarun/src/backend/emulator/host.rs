//! Pinned, registered and managed memory, which are all allocations like any other here.

use super::{Emulator, to_error};
use crate::backend::{Address, HostKind, HostMemory, Mapping};
use crate::data::{HostSink, HostSource};
use crate::error::Result;

impl Emulator {
    pub(super) fn map(&self, kind: HostKind, bytes: usize) -> Result<Mapping> {
        let address = self.0.allocate_zeroed(bytes).map_err(to_error)?;
        Ok(Mapping { kind, address, host: None })
    }

    pub(super) fn read(&self, from: Address, mut to: HostSink<'_>) -> Result<()> {
        let (bytes, element_size) = (to.size(), to.element_size);
        let store = &mut |offset, piece: &[u8]| to.store(offset, piece);
        self.0.read(from, bytes, element_size, store).map_err(to_error)
    }

    pub(super) fn write(&self, from: HostSource<'_>, to: Address) -> Result<()> {
        self.0.write(&from.bytes(), to).map_err(to_error)
    }
}

impl HostMemory for Emulator {
    fn allocate_pinned(&self, bytes: usize) -> Result<Mapping> {
        self.map(HostKind::Pinned, bytes)
    }

    fn allocate_board(&self, bytes: usize) -> Result<Mapping> {
        let address = self.0.allocate_uncounted(bytes).map_err(to_error)?;
        Ok(Mapping { kind: HostKind::Pinned, address, host: None })
    }

    fn register(&self, _host: usize, bytes: usize) -> Result<Mapping> {
        self.map(HostKind::Registered, bytes)
    }

    fn unmap(&self, mapping: &Mapping) -> Result<()> {
        self.0.free(mapping.address);
        Ok(())
    }

    fn read_mapped(&self, from: &Mapping, offset: usize, to: HostSink<'_>) -> Result<()> {
        self.read(from.address + offset as u64, to)
    }

    fn write_mapped(&self, from: HostSource<'_>, to: &Mapping, offset: usize) -> Result<()> {
        self.write(from, to.address + offset as u64)
    }

    fn load_mapped(&self, from: &Mapping, offset: usize) -> Result<u32> {
        self.0.load_acquire(from.address + offset as u64).map_err(to_error)
    }

    fn store_mapped(&self, word: u32, to: &Mapping, offset: usize) -> Result<()> {
        self.0.store_release(word, to.address + offset as u64).map_err(to_error)
    }
}
