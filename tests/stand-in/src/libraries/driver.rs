//! The driver's functions that only the libraries' wrappers call.

use crate::exports;
use crate::state::{CURRENT, FIRST_CONTEXT, INVALID_VALUE, State};

/// Device `n`'s green context is this plus `n`.
const FIRST_GREEN: usize = FIRST_CONTEXT + 8;
const CAPTURE_IMPLICIT: u32 = 906;

impl State {
    /// What `cudaDeviceSynchronize` does to a capture, unless the current context has none of the streams.
    pub(super) fn wait_for_device(&mut self) {
        if let Some((_, is_spoilt)) = &mut self.strict_capture {
            *is_spoilt |= CURRENT.get() < FIRST_GREEN;
        }
    }
}

exports! {
    anywhere fn cuDeviceGetDevResource(state, device: i32, resource: *mut i32, kind: i32) { *resource = kind; }
    anywhere fn cuDevResourceGenerateDesc(state, description: *mut usize, resources: *mut i32, count: u32) {
        super::require(*resources == 1 && count == 1)?;
    }
    anywhere fn cuGreenCtxCreate(state, green: *mut usize, description: usize, device: i32, flags: u32) {
        super::require(flags == 1)?;
        *green = device as usize;
    }
    anywhere fn cuCtxFromGreenCtx(state, context: *mut usize, green: usize) { *context = FIRST_GREEN + green; }
    in_context fn cuStreamIsCapturing(state, stream: usize, status: *mut i32) {
        if state.capturing_streams.keys().any(|stream| state.blocking_streams.contains(stream)) {
            return Err(CAPTURE_IMPLICIT);
        }
        *status = i32::from(state.capturing_streams.contains_key(&stream));
    }
    in_context fn cuPointerGetAttribute(state, value: *mut u64, attribute: i32, address: u64) {
        let (start, bytes) = state.mapped.range(..=address).next_back().ok_or(INVALID_VALUE)?;
        super::require(address < start + *bytes as u64)?;
        match attribute {
            8 => *value.cast() = u32::from(state.managed.contains(start)),
            _ => *value = address,
        }
    }
}
