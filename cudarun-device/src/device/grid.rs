//! The whole launch.

use super::Dim3;
pub use super::each::{Each, Output, each};
use crate::intrinsics::{self, block_dim, grid_dim, require_device};

/// Its size in blocks.
#[doc(alias = "gridDim")]
#[track_caller]
pub fn dim() -> Dim3 {
    require_device("grid::dim");
    Dim3 { x: grid_dim(0), y: grid_dim(1), z: grid_dim(2) }
}

/// Its size in threads, along x.
#[track_caller]
pub fn threads() -> usize {
    require_device("grid::threads");
    grid_dim(0) as usize * block_dim(0) as usize
}

/// Publishes this thread's earlier writes. Any thread that learns of its later ones through an
/// [`atomic`](super::atomic) sees them too, and needs no fence of its own.
#[doc(alias = "__threadfence")]
#[track_caller]
pub fn fence() {
    require_device("grid::fence");
    intrinsics::fence();
}
