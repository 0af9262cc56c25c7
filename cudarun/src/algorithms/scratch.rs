//! Memory for the length of one call. It comes from the pool, or in a capture belongs to the graph.

use crate::error::Result;
use crate::{Buffer, DeviceCopy, Slice, Stream, kernel};

/// For an algorithm that writes each element before it reads it.
#[allow(unsafe_code)]
pub(super) fn unwritten<T: DeviceCopy>(stream: &Stream, len: usize) -> Result<Buffer<T>> {
    // SAFETY: each caller keeps to that, which the emulator checks in the tests.
    unsafe { stream.uninit(len) }
}

#[kernel(block = 256)]
fn clear_board(board: &mut [u64]) {
    for (_, word) in grid::each(board) {
        *word = 0;
    }
}

/// Zeros, through which the blocks of one launch tell each other their totals.
pub(super) fn board(stream: &Stream, len: usize) -> Result<Buffer<u64>> {
    let mut board = unwritten(stream, len)?;
    // In a graph, a kernel starts a microsecond sooner after another than after the driver's fill.
    clear_board(stream.over(len), &mut board)?;
    Ok(board)
}

/// Fails in a capture, where only the twin of `algorithm` works.
pub(super) fn may_wait(stream: &Stream, algorithm: &str) -> Result<()> {
    stream.forbid_in_capture("wait for a result").map_err(|error| {
        error.context(format!("`{algorithm}` waits, and `{algorithm}_into` does not"))
    })
}

/// Waits for the one value that `work` writes.
pub(super) fn awaited<T: DeviceCopy>(
    stream: &Stream,
    algorithm: &str,
    work: impl FnOnce(&mut Slice<T>) -> Result<()>,
) -> Result<T> {
    may_wait(stream, algorithm)?;
    let mut out = unwritten(stream, 1)?;
    work(&mut out)?;
    Ok(out.to_vec()?[0])
}
