//! Memory for the length of one call. It comes from the pool, or in a capture belongs to the graph.

use crate::error::Result;
use crate::{Buffer, DeviceCopy, Stream};

/// For an algorithm that writes each element before it reads it.
#[allow(unsafe_code)]
pub(super) fn unwritten<T: DeviceCopy>(stream: &Stream, len: usize) -> Result<Buffer<T>> {
    // SAFETY: each caller keeps to that, which the emulator checks in the tests.
    unsafe { stream.uninit(len) }
}
