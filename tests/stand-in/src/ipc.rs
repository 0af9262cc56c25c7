//! Handles for other processes. A test plays the other process, so a handle only holds an address or an event's number.

use crate::exports;
use crate::state::{INVALID_HANDLE, INVALID_VALUE};

#[repr(C)]
pub struct Handle([u64; 8]);

exports! {
    in_context fn cuIpcGetMemHandle(state, handle: *mut Handle, address: u64) {
        let bytes = state.memory.get(&address).ok_or(INVALID_VALUE)?.len();
        let is_zeroed = state.memory[&address] == vec![0; bytes] && state.busy_streams.is_empty();
        state.note(format_args!("{bytes}{}", if is_zeroed { " zeros" } else { "" }));
        handle.write_unaligned(Handle([address; 8]));
    }
    in_context fn cuIpcOpenMemHandle_v2(state, address: *mut u64, handle: Handle, flags: u32) {
        *address = *state.memory.get_key_value(&handle.0[0]).ok_or(INVALID_HANDLE)?.0;
        state.imports.push(*address);
    }
    in_context fn cuIpcCloseMemHandle(state, address: u64) {
        let index = state.imports.iter().position(|&open| open == address).ok_or(INVALID_VALUE)?;
        state.imports.remove(index);
    }
    in_context fn cuIpcGetEventHandle(state, handle: *mut Handle, event: usize) {
        handle.write_unaligned(Handle([event as u64; 8]));
    }
    in_context fn cuIpcOpenEventHandle(state, event: *mut usize, handle: Handle) {
        state.events_made += 1;
        *event = state.events_made;
        state.live_events.insert(*event, None);
    }
}
