//! The functions that the kernel compiler supplies, by name. It does not use their bodies, which say what
//! each means on the host.

// Most are only for `corelib` and `math`.
#![cfg_attr(not(feature = "corelib"), allow(dead_code))]

#[cfg(any(kernel, feature = "corelib"))]
mod approximate;
mod arithmetic;
mod atomics;
mod images;
mod memory;
mod narrow_floats;
mod raw;
mod shapes;
#[cfg(any(kernel, feature = "corelib"))]
mod text;
mod threads;
mod tiles;

#[cfg(any(kernel, feature = "corelib"))]
pub(crate) use approximate::*;
#[cfg(any(kernel, feature = "corelib"))]
pub(crate) use text::*;
pub use threads::*;
pub(crate) use {
    arithmetic::*, atomics::*, images::*, memory::*, narrow_floats::*, raw::*, shapes::*, tiles::*,
};
