//! The functions that the kernel compiler supplies, by name. It does not use their bodies, which say what
//! each means on the host.

// Most are only for `corelib` and `math`.
#![cfg_attr(not(feature = "corelib"), allow(dead_code))]

#[cfg(any(kernel, feature = "corelib"))]
mod approximate;
mod arithmetic;
mod atomics;
mod memory;
mod narrow_floats;
mod raw;
mod shapes;
mod threads;
mod tiles;

#[cfg(any(kernel, feature = "corelib"))]
pub(crate) use approximate::*;
pub use threads::*;
pub(crate) use {
    arithmetic::*, atomics::*, memory::*, narrow_floats::*, raw::*, shapes::*, tiles::*,
};
