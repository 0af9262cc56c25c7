use std::ffi::c_char;

use crate::exports;
use crate::state::{CAPTURE_UNSUPPORTED, CURRENT, FIRST_CONTEXT, INVALID_VALUE, setting};

const STUB_LIBRARY: u32 = 34;

/// A test makes a stub by changing this text in a copy of the library.
static ROLE: [u8; 15] = *b"stand-in:driver";

exports! {
    anywhere fn cuInit(state, flags: u32) {
        if std::ptr::read_volatile(&ROLE).ends_with(b"stub") {
            return Err(STUB_LIBRARY);
        }
        if let status @ 1.. = setting("init") {
            return Err(status as u32);
        }
    }
    anywhere fn cuGetErrorName(state, status: u32, name: *mut *const c_char) {
        *name = if status == 999 { c"CUDA_ERROR_UNKNOWN".as_ptr() } else { return Err(INVALID_VALUE) };
    }
    anywhere fn cuGetErrorString(state, status: u32, message: *mut *const c_char) {
        *message = if status == 999 { c"unknown error".as_ptr() } else { return Err(INVALID_VALUE) };
    }
    anywhere fn cuDriverGetVersion(state, version: *mut i32) { *version = setting("version") as i32; }
    anywhere fn cuDeviceGetCount(state, count: *mut i32) { *count = setting("devices") as i32; }
    anywhere fn cuDeviceGet(state, device: *mut i32, ordinal: i32) { *device = ordinal; }
    anywhere fn cuDeviceGetName(state, name: *mut u8, capacity: i32, device: i32) {
        name.copy_from(c"Stand-in".as_ptr().cast(), 9);
    }
    anywhere fn cuDeviceGetAttribute(state, value: *mut i32, attribute: i32, device: i32) {
        *value = match attribute {
            1..=3 => 1024,
            4 => 64,
            5 => i32::MAX,
            6 | 7 => 65535,
            8 => 48 << 10,
            11 => 1000,
            16 => 4,
            39 => 2048,
            55..=60 => 1 << 14,
            81 => 101 << 10,
            89 => setting("concurrent") as i32,
            95 | 99 => 1,
            120 if setting("version") >= 11080 => i32::from(setting("capability") >= 90),
            75 => setting("capability") as i32 / 10,
            76 => setting("capability") as i32 % 10,
            97 => 100 << 10,
            102 => setting("virtual") as i32,
            125 if setting("version") >= 12000 => setting("ipc") as i32,
            111 => 1 << 10,
            115 => setting("pools") as i32,
            _ => return Err(INVALID_VALUE),
        };
    }
    anywhere fn cuDevicePrimaryCtxRetain(state, context: *mut usize, device: i32) {
        *context = FIRST_CONTEXT + device as usize;
    }
    anywhere fn cuCtxGetCurrent(state, context: *mut usize) { *context = CURRENT.get(); }
    anywhere fn cuCtxSetCurrent(state, context: usize) {
        state.note(format_args!("{context:#x}"));
        CURRENT.set(context);
    }
    anywhere fn cuCtxGetDevice(state, device: *mut i32) { *device = CURRENT.get() as i32 & 0xF; }
    in_context fn cuCtxSynchronize(state) {
        if !state.capturing_streams.is_empty() {
            // Whatever the modes are.
            state.strict_capture.iter_mut().for_each(|(_, is_spoilt)| *is_spoilt = true);
            return Err(CAPTURE_UNSUPPORTED);
        }
        state.finish(|_| true);
    }
    anywhere fn cuDeviceCanAccessPeer(state, can: *mut i32, device: i32, peer: i32) {
        *can = setting("linked") as i32;
    }
    in_context fn cuCtxEnablePeerAccess(state, peer: usize, flags: u32) {
        state.note(format_args!("{:#x} to {peer:#x}", CURRENT.get()));
    }
    anywhere fn cuDeviceGetDefaultMemPool(state, pool: *mut usize, device: i32) { *pool = device as usize; }
    anywhere fn cuDeviceGetMemPool(state, pool: *mut usize, device: i32) {
        *pool = device as usize + setting("own_pool");
    }
    anywhere fn cuMemPoolSetAccess(state, pool: usize, access: *const [i32; 3], count: usize) {
        state.note(format_args!("pool {pool} for GPU {}", (*access)[1]));
    }
    in_context fn cuCtxGetStreamPriorityRange(state, least: *mut i32, greatest: *mut i32) {
        (*least, *greatest) = (0, -5);
    }

    // Other versions of calls that cudarun makes, which it must not reach.
    anywhere fn cuMemAlloc(state, address: *mut u32, bytes: u32) { Err(INVALID_VALUE)? }
    anywhere fn cuEventElapsedTime_v2(state, time: *mut f32, start: usize, end: usize) { Err(INVALID_VALUE)? }
}
