//! Memory that both the host and a device can reach.

use super::Address;
use crate::data::{HostSink, HostSource};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostKind {
    Pinned,
    /// The caller's own memory, pinned where it lies.
    Registered,
    Managed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mapping {
    pub kind: HostKind,
    pub address: Address,
    /// Where the host finds it, with its provenance exposed. The emulator's has no such place, and is
    /// reached only through the calls below.
    pub host: Option<usize>,
}

/// The reads and writes here are the host's own, so they wait for nothing.
pub(crate) trait HostMemory {
    fn allocate_pinned(&self, bytes: usize) -> Result<Mapping>;
    /// Pinned zeros that are never freed, and that an emulated device does not count as its memory.
    fn allocate_board(&self, bytes: usize) -> Result<Mapping>;
    /// The caller keeps the memory in place until it is unmapped.
    fn register(&self, host: usize, bytes: usize) -> Result<Mapping>;
    /// It is no longer in use. This may wait for the whole device.
    fn unmap(&self, mapping: &Mapping) -> Result<()>;

    /// No work may be writing these bytes.
    fn read_mapped(&self, from: &Mapping, offset: usize, to: HostSink<'_>) -> Result<()>;
    /// No work may be using these bytes.
    fn write_mapped(&self, from: HostSource<'_>, to: &Mapping, offset: usize) -> Result<()>;
    /// An acquiring load of an aligned word, which a kernel may be writing.
    fn load_mapped(&self, from: &Mapping, offset: usize) -> Result<u32>;
    /// A releasing store of an aligned word.
    fn store_mapped(&self, word: u32, to: &Mapping, offset: usize) -> Result<()>;
}
