//! The offsets that divide a slice into segments.

use super::Count;
use super::checks::Length;
use super::parts::segmenting;
use crate::error::{Error, Result};
use crate::{Slice, Stream, kernels};

#[kernels(uses(segmenting))]
mod kernel {
    use segmenting::offset;

    #[kernel(block = 256)]
    pub fn split_segments(
        offsets: &[u32],
        (is_wide, most): (bool, usize),
        len: usize,
        tile: usize,
        splits: &mut [u64],
    ) {
        let count = offsets.len() >> u32::from(is_wide);
        for (index, split) in grid::each(splits) {
            let (mut low, mut high) = (0, count);
            while low < high {
                let middle = (low + high) / 2;
                if offset(offsets, is_wide, middle).saturating_add(middle) < index * tile {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            *split = low as u64;
        }
        #[unroll(1)]
        for index in (thread::index()..count).step_by(grid::threads()) {
            let own = offset(offsets, is_wide, index);
            let before = offset(offsets, is_wide, index.saturating_sub(1));
            assert!(own <= most, "`offsets[{index}]` is negative");
            assert!(
                own <= len,
                "`offsets[{index}]` is {own}, which is past the end of the {len} elements"
            );
            // An earlier one that is too large has a message of its own.
            assert!(
                before <= own || before > len.min(most),
                "`offsets[{index}]` is {own}, which is less than the {before} before it; give where each segment starts, and then where the last ends"
            );
        }
    }
}

pub(super) fn check_count(algorithm: &str, offsets: usize, (name, len): Length) -> Result<()> {
    if offsets == len + 1 || offsets == 0 && len == 0 {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`{algorithm}` needs {} offsets for the {len} elements of `{name}`, and has {offsets}; give \
         where each segment starts, and then where the last ends",
        len + 1
    )))
}

/// Checks the offsets. With them merged among the `len` items, it counts those before each multiple of `tile`.
pub(super) fn split<O: Count>(
    stream: &Stream,
    offsets: &Slice<O>,
    len: usize,
    tile: usize,
    splits: &mut Slice<u64>,
) -> Result<()> {
    let launch = stream.over(splits.len().max(offsets.len().div_ceil(4)));
    kernel::split_segments(
        launch,
        &offsets.cast()?,
        (size_of::<O>() == 8, O::MOST),
        len,
        tile,
        splits,
    )
}
