//! Reads PTX, and says what a kernel takes. It serves the other crates of
//! [cudarun](https://docs.rs/cudarun), which pin its exact version, and may change in any release.
//!
//! | Part | Feature | Job |
//! |---|---|---|
//! | [`to_ascii`], [`Target`], [`Version`] | | Prepares text for the driver. |
//! | `clean`, `decode` | `files` | Turns a file's bytes into text. |
//! | `Module` | `parser` | Parses declarations and function bodies. |
//! | `abi` | `abi` | Finds parameters' types in mangled names and DWARF, and kernels in cubins. |
//! | [`panic_print`] | | Lays out the record in which a kernel reports a panic or a print. |
//! | [`precondition`] | | Says what a speculative image assumes of its launch, and tests that. |
//! | [`fitting`] | | Says which arrays a kernel shares out among its grid. |
//! | [`tiles`] | | Says what an image with tiles needs from its launch. |
//! | `spirv` | `spirv` | Says what a shader needs from its device and its launch. |
//! | [`marks`] | | Names the labels that tell the emulator what an instruction stands for. |
//! | [`search_paths`] | | Lists the folders in which NVIDIA's software may be installed. |

#![forbid(unsafe_code)]
// The syntax tree's names are those of the PTX manual, and need no gloss.
#![allow(missing_docs)]

#[cfg(feature = "abi")]
pub mod abi;
pub mod fitting;
pub mod marks;
pub mod notes;
pub mod panic_print;
pub mod precondition;
mod reader;
pub mod search_paths;
#[cfg(feature = "spirv")]
pub mod spirv;
pub mod tiles;

pub use reader::*;
