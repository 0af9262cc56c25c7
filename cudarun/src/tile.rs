//! Tiles: the tensor cores, from safe Rust.

pub use cudarun_ptx::tiles::Form;
