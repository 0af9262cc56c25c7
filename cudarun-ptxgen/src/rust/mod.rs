//! The compiler from Rust to PTX.

mod analysis;
pub mod backend;
pub mod forms;
pub mod front;
pub mod ir;
mod limits;
mod passes;
mod write;
