//! What only CUDA does with memory: copies in three dimensions, moving managed pages, and telling what an address is.

use std::ffi::{c_int, c_void};

use super::PrimaryContext;
use super::api::*;
use super::status::Status;
use super::structs::Copy3D;
use crate::backend::{Address, Advice, MemoryKind, StreamId, Volume};
use crate::error::Result;

/// One of the driver's allocations.
pub(crate) struct DriverBlock {
    pub kind: MemoryKind,
    pub ordinal: usize,
    pub start: Address,
    pub bytes: usize,
}

impl PrimaryContext {
    /// Returns false, with nothing queued, if the driver does not take its pitches.
    pub fn copy_volume(&self, stream: StreamId, volume: Volume) -> Result<bool> {
        let Volume { rows, depth, from_step, to_step } = volume;
        let copy = Copy3D {
            srcMemoryType: CU_MEMORYTYPE_UNIFIED,
            srcDevice: rows.from.0,
            srcPitch: rows.from.1,
            srcHeight: from_step / rows.from.1,
            dstMemoryType: CU_MEMORYTYPE_UNIFIED,
            dstDevice: rows.to.0,
            dstPitch: rows.to.1,
            dstHeight: to_step / rows.to.1,
            WidthInBytes: rows.width,
            Height: rows.height,
            Depth: depth,
            ..Copy3D::default()
        };
        let status = queue!(self, try_call!(cuMemcpy3DAsync_v2(&copy, Stream(stream.0))))?;
        self.answer("cuMemcpy3DAsync", status, Status::INVALID_VALUE)
    }

    fn device_or_host(&self, is_host: bool) -> Device {
        if is_host { CU_DEVICE_CPU } else { self.device }
    }

    /// Moves managed pages to this device, or to the host.
    pub fn prefetch(
        &self,
        stream: StreamId,
        (address, bytes): (Address, usize),
        is_to_host: bool,
    ) -> Result<()> {
        let place = self.device_or_host(is_to_host);
        enter!(self, cuMemPrefetchAsync(address, bytes, place, Stream(stream.0)))
    }

    /// Gives advice about managed pages, or takes it back.
    pub fn advise(
        &self,
        (address, bytes): (Address, usize),
        advice: Advice,
        is_given: bool,
    ) -> Result<()> {
        let (set, unset) = match advice {
            Advice::ReadMostly => (CU_MEM_ADVISE_SET_READ_MOSTLY, CU_MEM_ADVISE_UNSET_READ_MOSTLY),
            Advice::PreferDevice | Advice::PreferHost => {
                (CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION)
            }
            Advice::AccessedByDevice | Advice::AccessedByHost => {
                (CU_MEM_ADVISE_SET_ACCESSED_BY, CU_MEM_ADVISE_UNSET_ACCESSED_BY)
            }
        };
        let place =
            self.device_or_host(matches!(advice, Advice::PreferHost | Advice::AccessedByHost));
        enter!(self, cuMemAdvise(address, bytes, if is_given { set } else { unset }, place))
    }

    /// The allocation that `address` is in. Any number will do for an address.
    pub fn block_at(&self, address: Address) -> Result<Option<DriverBlock>> {
        let mut asked: [c_int; 5] = [
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_IS_MANAGED,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        // No answer has more than 64 bits, and CUDA's hosts are little-endian.
        let mut answers = [0u64; 5];
        let mut places = answers.each_mut().map(|it| std::ptr::from_mut(it).cast::<c_void>());
        enter!(self, cuPointerGetAttributes(5, asked.as_mut_ptr(), places.as_mut_ptr(), address))?;
        let [memory_type, is_managed, ordinal, start, bytes] = answers;
        let kind = match memory_type as c_int {
            0 => return Ok(None),
            _ if is_managed != 0 => MemoryKind::Managed,
            CU_MEMORYTYPE_HOST => MemoryKind::Pinned,
            _ => MemoryKind::Device,
        };
        Ok(Some(DriverBlock { kind, ordinal: ordinal as usize, start, bytes: bytes as usize }))
    }
}
