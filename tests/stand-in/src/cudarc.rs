//! The driver's functions that only cudarc calls.

use crate::exports;
use crate::state::{CURRENT, FIRST_CONTEXT};

/// The one context that is not a primary one. It is on device 0.
const OWN_CONTEXT: usize = FIRST_CONTEXT + 0x10;

exports! {
    anywhere fn cuDevicePrimaryCtxRelease_v2(state, device: i32) {}
    anywhere fn cuCtxCreate_v4(state, context: *mut usize, options: usize, flags: u32, device: i32) {
        *context = OWN_CONTEXT;
        CURRENT.set(OWN_CONTEXT);
    }
    anywhere fn cuCtxDestroy_v2(state, context: usize) { CURRENT.set(0); }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuStreamCreate(stream: *mut usize, flags: u32) -> u32 {
    // SAFETY: the caller passes what `cuda.h` asks for.
    unsafe { crate::stream::cuStreamCreateWithPriority(stream, flags, 0) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemcpyDtoDAsync_v2(
    to: u64,
    from: u64,
    len: usize,
    stream: usize,
) -> u32 {
    // SAFETY: the caller passes what `cuda.h` asks for.
    unsafe { crate::memory::cuMemcpyAsync(to, from, len, stream) }
}
