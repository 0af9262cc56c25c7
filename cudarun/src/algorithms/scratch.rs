//! Memory for the length of one call. It comes from the pool, or in a capture belongs to the graph.

use super::parts::{looking_back, tiling};
use crate::error::Result;
use crate::{Buffer, DeviceCopy, Launch, Slice, Stream, kernel};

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

/// Launches a kernel that has a [`board`], with a block for each tile. `kernel` is also given the levels to post.
pub(super) fn look_back(
    stream: &Stream,
    tiles: usize,
    mut kernel: impl FnMut(Launch<'_>, u32) -> Result<()>,
) -> Result<()> {
    let levels =
        if stream.context().device.blocks_may_wait() { 0 } else { looking_back::levels(tiles) };
    (1..=levels).chain([0]).try_for_each(|posts| kernel(stream.grid(tiles, tiling::THREADS), posts))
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
