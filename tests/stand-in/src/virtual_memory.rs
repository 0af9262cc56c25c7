//! Reserved ranges. The part of one that the device can reach is a block of `State::memory`.

use crate::exports;
use crate::state::{CURRENT, INVALID_HANDLE, INVALID_VALUE, OUT_OF_MEMORY, State, require};

const GRANULARITY: usize = 4096;
/// Allocations are this far apart.
const SLOT: u64 = 1 << 40;

pub struct Reserved {
    bytes: usize,
    /// The offset at which each mapped piece ends.
    ends: Vec<usize>,
}

impl State {
    /// The range that `address` is in, its block, and the offset there.
    fn range_at(&mut self, address: u64) -> Result<(&mut Reserved, &mut Vec<u8>, usize), u32> {
        let start = address / SLOT * SLOT;
        let found = self.reserved.get_mut(&start).zip(self.memory.get_mut(&start));
        found.map(|(range, block)| (range, block, (address - start) as usize)).ok_or(INVALID_VALUE)
    }
}

exports! {
    anywhere fn cuMemGetAllocationGranularity(state, bytes: *mut usize, memory: *const [i32; 4], kind: i32) {
        require(matches!(*memory, [1, 0, 1, _]))?;
        *bytes = GRANULARITY;
    }
    anywhere fn cuMemAddressReserve(state, start: *mut u64, bytes: usize, align: usize, hint: u64, flags: u64) {
        require(bytes > 0 && bytes.is_multiple_of(GRANULARITY) && bytes as u64 <= SLOT)?;
        *start = state.new_block(0);
        state.reserved.insert(*start, Reserved { bytes, ends: Vec::new() });
    }
    anywhere fn cuMemAddressFree(state, start: u64, bytes: usize) {
        let (range, _, offset) = state.range_at(start)?;
        require(offset == 0 && range.bytes == bytes && range.ends.is_empty())?;
        state.reserved.remove(&start);
        state.memory.remove(&start);
    }
    anywhere fn cuMemCreate(state, handle: *mut usize, bytes: usize, memory: *const [i32; 4], flags: u64) {
        require(bytes > 0 && bytes.is_multiple_of(GRANULARITY))?;
        state.note(format_args!("{bytes} on GPU {}", (*memory)[3]));
        if bytes > state.free_bytes() {
            return Err(OUT_OF_MEMORY);
        }
        *handle = state.pieces.last_key_value().map_or(1, |(last, _)| last + 1);
        state.pieces.insert(*handle, bytes);
    }
    anywhere fn cuMemRelease(state, handle: usize) { state.pieces.remove(&handle).ok_or(INVALID_HANDLE)?; }
    anywhere fn cuMemMap(state, at: u64, bytes: usize, within: usize, handle: usize, flags: u64) {
        require(state.pieces.get(&handle) == Some(&bytes) && within == 0)?;
        let (range, _, offset) = state.range_at(at)?;
        require(offset == *range.ends.last().unwrap_or(&0) && offset + bytes <= range.bytes)?;
        range.ends.push(offset + bytes);
    }
    in_context fn cuMemSetAccess(state, at: u64, bytes: usize, access: *const [i32; 3], count: usize) {
        let [_, device, _] = *access;
        state.note(format_args!("{bytes} for GPU {device}"));
        let (range, block, offset) = state.range_at(at)?;
        require(range.ends.contains(&(offset + bytes)))?;
        if device as usize == CURRENT.get() & 0xF {
            block.resize(block.len().max(offset + bytes), 0xAA);
        }
    }
    anywhere fn cuMemUnmap(state, at: u64, bytes: usize) {
        state.note(bytes);
        let (range, block, offset) = state.range_at(at)?;
        require(range.ends.pop() == Some(offset + bytes) && offset == *range.ends.last().unwrap_or(&0))?;
        block.truncate(offset);
    }
}
