//! Pinned, registered and managed memory.

use std::ffi::c_void;
use std::ptr;

use super::PrimaryContext;
use super::api::*;
use crate::backend::host::place;
use crate::backend::{HostKind, HostMemory, Mapping};
use crate::error::Result;

impl PrimaryContext {
    /// Finds the device's address for memory that has just been pinned, or else unpins it.
    fn locate(&self, kind: HostKind, host: *mut c_void) -> Result<Mapping> {
        let mut mapping = Mapping { kind, address: 0, host: Some(host.expose_provenance()) };
        let mut ask = || enter!(self, cuMemHostGetDevicePointer_v2(&mut mapping.address, host, 0));
        ask().inspect_err(|_| _ = self.unmap(&mapping))?;
        Ok(mapping)
    }
}

impl HostMemory for PrimaryContext {
    fn allocate_pinned(&self, bytes: usize) -> Result<Mapping> {
        let (mut host, flags) =
            (ptr::null_mut(), CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
        enter!(self, cuMemHostAlloc(&mut host, bytes, flags))?;
        self.locate(HostKind::Pinned, host)
    }

    fn register(&self, host: usize, bytes: usize) -> Result<Mapping> {
        let host = ptr::with_exposed_provenance_mut(host);
        let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
        enter!(self, cuMemHostRegister_v2(host, bytes, flags))?;
        self.locate(HostKind::Registered, host)
    }

    fn unmap(&self, mapping: &Mapping) -> Result<()> {
        match mapping.kind {
            HostKind::Pinned => enter!(self, cuMemFreeHost(place(mapping, 0))),
            HostKind::Registered => enter!(self, cuMemHostUnregister(place(mapping, 0))),
            HostKind::Managed => enter!(self, cuMemFree_v2(mapping.address)),
        }
    }
}
