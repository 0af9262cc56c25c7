//! The driver's virtual memory management.

use std::ffi::c_int;

use super::PrimaryContext;
use super::api::*;
use super::structs::{AccessDescription, AllocationProperties};
use crate::backend::{Address, VirtualMemory};
use crate::error::Result;

impl PrimaryContext {
    fn own_memory(&self) -> AllocationProperties {
        AllocationProperties {
            r#type: CU_MEM_ALLOCATION_TYPE_PINNED,
            location: [CU_MEM_LOCATION_TYPE_DEVICE, self.ordinal as c_int],
            ..AllocationProperties::default()
        }
    }
}

impl VirtualMemory for PrimaryContext {
    fn granularity(&self) -> Result<usize> {
        let (mut bytes, memory) = (0, self.own_memory());
        let which = CU_MEM_ALLOC_GRANULARITY_RECOMMENDED;
        enter!(self, cuMemGetAllocationGranularity(&mut bytes, &memory, which))?;
        Ok(bytes)
    }

    fn reserve(&self, bytes: usize) -> Result<Address> {
        let mut start = 0;
        enter!(self, cuMemAddressReserve(&mut start, bytes, 0, 0, 0))?;
        Ok(start)
    }

    fn map_piece(&self, at: Address, bytes: usize) -> Result<()> {
        let mut memory = MemGenericAllocationHandle::default();
        enter!(self, cuMemCreate(&mut memory, bytes, &self.own_memory(), 0))?;
        let mapped = enter!(self, cuMemMap(at, bytes, 0, memory, 0));
        // From here on the mapping keeps the memory, and frees it as it ends.
        let released = enter!(self, cuMemRelease(memory));
        mapped?;
        let granted = released.and_then(|()| self.grant(at, bytes, self.ordinal));
        granted.inspect_err(|_| _ = self.unmap_piece(at, bytes))
    }

    fn grant(&self, at: Address, bytes: usize, number: usize) -> Result<()> {
        let access = AccessDescription {
            location: [CU_MEM_LOCATION_TYPE_DEVICE, number as c_int],
            flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        };
        enter!(self, cuMemSetAccess(at, bytes, &access, 1))
    }

    fn unmap_piece(&self, at: Address, bytes: usize) -> Result<()> {
        enter!(self, cuMemUnmap(at, bytes))
    }

    fn unreserve(&self, start: Address, bytes: usize) -> Result<()> {
        enter!(self, cuMemAddressFree(start, bytes))
    }
}
