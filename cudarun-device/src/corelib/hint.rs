//! Hints change no result. A broken promise is a panic, and not undefined behaviour.

#![allow(unsafe_code)]

pub fn black_box<T>(value: T) -> T {
    value
}

pub fn spin_loop() {}

#[cfg(not(before = "1.95"))]
pub fn cold_path() {}

pub fn select_unpredictable<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

pub unsafe fn unreachable_unchecked() -> ! {
    panic!("`unreachable_unchecked` was reached")
}

pub unsafe fn assert_unchecked(_condition: bool) {}
