//! `#[kernel]`, and `#[kernels]` on a module: kernels written in Rust.
//!
//! `stages` first gathers what a macro cannot see by itself. Then each kernel is compiled and becomes a
//! launcher. Its body stays, never called, so that rustc and editors check it.

mod arguments;
mod bounds;
mod compile;
mod cycles;
mod expansion;
mod features;
mod in_place;
mod launcher;
mod macros;
mod options;
mod outside;
#[cfg(feature = "vulkan")]
mod shaders;
mod shaped;
mod sites;
mod source;
mod stages;
mod tiled;
mod tokens;

pub use stages::{configured, resume, start};
