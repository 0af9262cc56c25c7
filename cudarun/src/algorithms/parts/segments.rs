//! A reduction of each segment.
//!
//! The items and the offsets are merged into one sequence, and that is cut into equal tiles. So each block has as much
//! work, whatever the segments' lengths. A block scans its items, starting anew at each offset. A segment's total is
//! where the scan stood at its end.

use super::{looking_back, tiling};

#[crate::kernels(uses(tiling, looking_back))]
pub mod segmenting {
    use cudarun::DeviceCopy;
    use looking_back::{Board, earlier_tiles, take_tile};
    use std::marker::PhantomData;
    use tiling::*;

    /// How many values of `size` bytes a thread takes. An odd number spreads the threads over shared memory's banks.
    pub const fn segment_share(size: usize) -> usize {
        (fitting(size, 60, 15) - 1) | 1
    }

    /// Offsets of 32 or 64 bits, so that both take one kernel.
    pub fn offset(words: &[u32], is_wide: bool, index: usize) -> usize {
        if is_wide {
            words[2 * index] as usize | (words[2 * index + 1] as usize) << 32
        } else {
            words[index] as usize
        }
    }

    /// The total of some items, from the last that starts a segment.
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    #[repr(C)]
    pub struct Run<T> {
        total: T,
        starts: u32,
    }

    struct Runs<M>(PhantomData<M>);

    impl<M: Monoid> Monoid for Runs<M> {
        type Value = Run<M::Value>;

        fn identity() -> Self::Value {
            Run { total: M::identity(), starts: 0 }
        }

        fn join(earlier: Self::Value, later: Self::Value) -> Self::Value {
            let first = if later.starts == 0 { earlier.total } else { M::identity() };
            Run { total: M::join(first, later.total), starts: earlier.starts | later.starts }
        }
    }

    /// `splits` has the number of offsets before each tile. If the offsets are wrong, `out` gets anything.
    pub fn reduce_segments<O: Operator, const SHARE: usize, const TILE: usize>(
        x: &[O::Item],
        (offsets, is_wide): (&[u32], bool),
        splits: &[u64],
        out: &mut [O::Item],
        mut board: Board,
    ) {
        let (values, starts) = (shared::<[O::Value; TILE]>(), shared::<[u8; TILE]>());
        let Some(tile) = take_tile(&mut board) else { return };
        let first_end = (splits[tile] as usize).min(tile * TILE);
        let ends = (splits[tile + 1] as usize).saturating_sub(first_end).min(TILE) as u32;
        let first = tile * TILE - first_end;
        let len = x.len().saturating_sub(first).min(TILE - ends as usize) as u32;
        let place = |offset: usize| offset.wrapping_sub(first).min(TILE - 1);

        for k in 0..SHARE {
            let at = k * THREADS + rank();
            values[at] = if (at as u32) < len { O::widen(x[first + at]) } else { O::identity() };
        }
        #[unroll(1)]
        for end in (rank() as u32..ends).step_by(THREADS) {
            starts[place(offset(offsets, is_wide, first_end + end as usize))] = 1;
        }
        block::sync();

        let run = |total: O::Value, at: usize| Run { total, starts: u32::from(starts[at]) };
        let mut own = Runs::<O>::identity();
        #[unroll(1)]
        for k in 0..SHARE {
            let at = rank() * SHARE + k;
            own = Runs::<O>::join(own, run(values[at], at));
        }
        let (in_warp, total) = earlier_lanes::<Runs<O>>(own);
        let (in_tile, total) = earlier_warps::<Runs<O>>(total);
        let Some(earlier) = earlier_tiles::<Runs<O>>(board, tile, total) else { return };
        let mut so_far = Runs::<O>::join(Runs::<O>::join(earlier, in_tile), in_warp);
        #[unroll(1)]
        for k in 0..SHARE {
            let at = rank() * SHARE + k;
            let next = Runs::<O>::join(so_far, run(values[at], at));
            (values[at], so_far) = (so_far.total, next);
        }
        block::sync();

        #[unroll(1)]
        for end in (rank() as u32..ends).step_by(THREADS) {
            // The first offset ends no segment.
            if let Some(segment) = (first_end + end as usize).checked_sub(1) {
                let end = offset(offsets, is_wide, segment + 1);
                let is_empty = end == offset(offsets, is_wide, segment);
                out[segment] = O::narrow(if is_empty { O::identity() } else { values[place(end)] });
            }
        }
    }
}
