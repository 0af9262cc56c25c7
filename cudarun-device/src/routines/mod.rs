//! What SPIR-V lacks, or what some Vulkan devices get wrong. The SPIR-V writer calls these by name.
//!
//! In here an operator on floats is the device's own instruction, which may take a subnormal for zero. `mul_add` is
//! always fused, but may do the same. A routine takes numbers, gives one, and cannot panic.

#![allow(missing_docs, clippy::manual_clamp)]

mod approximate;
mod division;
mod flushed;
mod format;
mod fused;
mod narrow;
mod root;

pub use {approximate::*, division::*, flushed::*, fused::*, narrow::*, root::*};
