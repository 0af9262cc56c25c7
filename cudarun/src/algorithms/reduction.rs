//! The launches of a reduction.

use super::parts::tiling::THREADS;
use super::scratch;
use crate::error::Result;
use crate::{DeviceCopy, Launch, Slice, Stream};

/// Enough to fill any GPU. It decides how floats are grouped, so it does not depend on the device.
const MOST_BLOCKS: usize = 4096;
/// One block is through so many tiles before a second launch would be.
const FEW_TILES: usize = 2;

/// `kernel` is given the tiles for each block, the totals of an earlier launch, and the room for this one's.
pub(super) fn run<Total: DeviceCopy>(
    stream: &Stream,
    len: usize,
    tile: usize,
    mut kernel: impl FnMut(
        Launch<'_>,
        u32,
        Option<&Slice<Total>>,
        Option<&mut Slice<Total>>,
    ) -> Result<()>,
) -> Result<()> {
    let (tiles, one_block) = (len.div_ceil(tile), stream.grid(1, THREADS));
    if tiles <= FEW_TILES {
        return kernel(one_block, tiles as u32, None, None);
    }
    let each = tiles.div_ceil(MOST_BLOCKS);
    let mut totals = scratch::unwritten(stream, tiles.div_ceil(each))?;
    kernel(stream.grid(totals.len(), THREADS), each as u32, None, Some(&mut totals))?;
    kernel(one_block, 0, Some(&totals), None)
}
