//! The compiler from Rust to PTX and SPIR-V.

mod analysis;
pub mod backend;
pub mod forms;
pub mod front;
pub mod ir;
mod limits;
mod passes;
#[cfg(feature = "spirv")]
pub mod spirv;
mod write;
