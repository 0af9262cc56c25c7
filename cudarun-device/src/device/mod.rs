//! What `cudarun::device` exports.

pub mod approx;
pub mod atomic;
mod atomic_types;
pub mod block;
mod byte_floats;
pub(crate) mod cast;
mod each;
mod float;
pub mod grid;
#[cfg(not(kernel))]
mod host;
mod mailbox;
mod memory;
mod number;
mod part;
#[cfg(feature = "bytemuck")]
mod plain;
#[cfg(not(kernel))]
mod ptx;
/// It stands for the macro, so that importing that is no error.
#[cfg(kernel)]
pub mod ptx {}
mod shaped;
pub mod thread;
mod vector;
pub mod warp;

pub use atomic_types::{Atomic, AtomicInt};
pub use byte_floats::{F8E4M3, F8E5M2};
pub use cast::{CastError, cast_slice, cast_slice_mut, try_cast_slice, try_cast_slice_mut};
pub use float::Float;
pub use memory::{dynamic_shared, dynamic_shared_uninit, shared, shared_uninit};
pub use number::Number;
#[cfg(feature = "bytemuck")]
pub use plain::Plain;
pub use shaped::{Shaped, ShapedMut};
pub use vector::*;

pub use crate::random::{Philox, RandomFloat, RandomRange, RandomValue};

/// A position or a size, along three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The axis along which a warp's threads are neighbours.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}
