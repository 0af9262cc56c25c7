//! The whole launch.

use super::Dim3;
pub use super::each::{Each, Output, each};
pub use super::mailbox::{mailbox_len, receive, send};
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

/// Waits for every thread of the launch that has not returned or panicked. All then see each other's earlier writes.
///
/// As with [`block::sync`](super::block::sync), the threads of a block must make the same call. A kernel that has one
/// is always launched cooperatively, so its grid must fit on the device at once. `fitted` chooses such a grid, and a
/// larger one is refused.
#[doc(alias = "this_grid")]
#[track_caller]
pub fn sync() {
    require_device("grid::sync");
    intrinsics::grid_barrier();
}

/// Publishes this thread's earlier writes. Any thread that learns of its later ones through an
/// [`atomic`](super::atomic) sees them too, and needs no fence of its own.
#[doc(alias = "__threadfence")]
#[track_caller]
pub fn fence() {
    require_device("grid::fence");
    intrinsics::fence();
}
