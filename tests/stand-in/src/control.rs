//! What the tests call. The stand-in has its own allocator, so text crosses by pointer.

use std::ffi::{CStr, CString, c_char};

use crate::state::STATE;

/// Returns the log and starts a new one. The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn stand_in_take_log() -> *const c_char {
    CString::new(std::mem::take(&mut STATE.lock().unwrap().log)).unwrap().into_raw()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn stand_in_fail_next(symbol: *const c_char, status: u32) {
    // SAFETY: the caller passes a C string.
    let symbol = unsafe { CStr::from_ptr(symbol) }.to_string_lossy().into_owned();
    STATE.lock().unwrap().failures.insert(symbol, status);
}

/// Lets `calls` more calls succeed and fails the next, or with a negative count fails none.
#[unsafe(no_mangle)]
pub extern "C" fn stand_in_fail_after(calls: isize) {
    STATE.lock().unwrap().fuse = calls.try_into().ok();
}

/// How many streams, events, graphs, device allocations and host mappings there are.
#[unsafe(no_mangle)]
pub extern "C" fn stand_in_count_live(counts: &mut [usize; 5]) {
    let state = STATE.lock().unwrap();
    *counts = [
        state.live_streams.len(),
        state.live_events.len(),
        state.live_graphs.len(),
        state.memory.len() + state.pieces.len() + state.imports.len() + state.array_objects.len(),
        state.mapped.len(),
    ];
}

#[unsafe(no_mangle)]
pub extern "C" fn stand_in_last_report(param: &mut cudarun_ptx::panic_print::Param) {
    *param = STATE.lock().unwrap().last_report;
}
