//! Names, settings and hints.

use crate::exports;
use crate::state::{INVALID_VALUE, require};

exports! {
    anywhere fn cuDeviceGetUuid_v2(state, uuid: *mut [u8; 16], device: i32) {
        *uuid = std::array::from_fn(|at| (0xA0 + 16 * device as usize + at) as u8);
    }
    anywhere fn cuDeviceGetPCIBusId(state, text: *mut u8, capacity: i32, device: i32) {
        require(capacity >= 13)?;
        text.copy_from(format!("0000:{:02X}:00.0\0", 0x3B + device).as_ptr(), 13);
    }
    anywhere fn cuDevicePrimaryCtxGetState(state, device: i32, flags: *mut u32, is_active: *mut i32) {
        // Some other library has asked for spinning, and for local memory to be kept.
        (*flags, *is_active) = (0x19, 1);
    }
    anywhere fn cuDevicePrimaryCtxSetFlags_v2(state, device: i32, flags: u32) { state.note(format_args!("{flags:#x}")); }
    in_context fn cuCtxGetLimit(state, value: *mut usize, limit: i32) {
        *value = state.limits.get(&limit).copied().unwrap_or(1024);
    }
    in_context fn cuCtxSetLimit(state, limit: i32, value: usize) {
        require(value < 1 << 40)?;
        state.limits.insert(limit, value);
    }
    in_context fn cuProfilerStart(state) {}
    in_context fn cuProfilerStop(state) {}
    in_context fn cuOccupancyMaxActiveClusters(state, clusters: *mut i32, function: usize, config: usize) { *clusters = 7; }
    in_context fn cuMemPrefetchAsync(state, address: u64, bytes: usize, to: i32, stream: usize) {
        state.bytes(address, bytes)?;
        state.queue_on(stream)?;
        state.note(format_args!("{bytes} to {to}"));
    }
    in_context fn cuMemAdvise(state, address: u64, bytes: usize, advice: i32, device: i32) {
        state.bytes(address, bytes)?;
        state.note(format_args!("{bytes} {advice} for {device}"));
    }
    in_context fn cuPointerGetAttributes(state, count: u32, asked: *const i32, values: *const *mut u32, address: u64) {
        let on_device = state.memory.iter().map(|(&start, block)| (2, start, block.len() as u64));
        let on_host = state.mapped.iter().map(|(&start, &bytes)| (1, start, bytes as u64));
        let found = on_device.chain(on_host).find(|&(_, start, bytes)| (start..start + bytes).contains(&address));
        let (kind, start, bytes) = found.unwrap_or_default();
        for index in 0..count as usize {
            let value = *values.add(index);
            match *asked.add(index) {
                2 => *value = kind,
                8 => *value = state.managed.contains(&start).into(),
                9 => *value = 0,
                11 => *value.cast() = start,
                12 => *value.cast() = bytes,
                _ => return Err(INVALID_VALUE),
            }
        }
    }
}
