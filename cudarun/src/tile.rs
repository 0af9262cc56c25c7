//! Tiles: the tensor cores, from safe Rust.

#[doc(inline)]
pub use cudarun_device::tile::*;
pub use cudarun_ptx::tiles::Form;
