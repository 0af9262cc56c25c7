//! Keeps the elements that have a flag.
//!
//! The kernel moves words, so one instance serves every type that is made of words of its width.

use super::checks::{one_element, same_len};
use super::parts::looking_back::{self, board_len};
use super::parts::tiling;
use super::scratch;
use crate::device::Number;
use crate::error::{Error, Result};
use crate::{DeviceCopy, Slice, Stream, kernels};

#[kernels(uses(tiling, looking_back))]
mod kernel {
    use cudarun::device::Number;
    use looking_back::{earlier_tiles, take_tile};
    use std::marker::PhantomData;
    use tiling::*;

    const SHARE: usize = 16;
    pub const TILE: usize = THREADS * SHARE;

    struct Count<T>(PhantomData<T>);

    impl<T: Number> Monoid for Count<T> {
        type Value = T;

        fn identity() -> T {
            T::ZERO
        }

        fn join(earlier: T, later: T) -> T {
            earlier + later
        }
    }

    /// An element is so many `words`. With no `out` it only counts.
    #[kernel(block = THREADS, W = [u8, u16, u32, u64, u128])]
    pub fn select_flagged<W: Number>(
        x: &[W],
        words: usize,
        flags: &[u8],
        out: Option<&mut [W]>,
        count: &mut usize,
        mut board: (&mut [u64], u32),
    ) {
        let sources = shared::<[u16; TILE]>();
        let Some(tile) = take_tile(&mut board) else { return };
        let [own] = load::<u8, SHARE, 1>(flags, tile * TILE + rank() * SHARE, 0);
        let mut mask = 0u32;
        for (k, flag) in own.into_iter().enumerate() {
            mask |= u32::from(flag != 0) << k;
        }
        let (in_warp, kept) = earlier_lanes::<Count<u32>>(mask.count_ones());
        let (in_tile, kept) = earlier_warps::<Count<u32>>(kept);
        let mut place = in_tile + in_warp;
        for k in 0..SHARE {
            if mask & 1 << k != 0 {
                sources[place as usize % TILE] = (rank() * SHARE + k) as u16;
                place += 1;
            }
        }
        let Some(earlier) = earlier_tiles::<Count<usize>>(board, tile, kept as usize) else {
            return;
        };
        let (all, is_last) = (earlier + kept as usize, tile + 1 == grid::dim().x as usize);
        if is_last && rank() == 0 {
            *count = all;
        }
        let Some(out) = out else { return };
        if all * words > out.len() {
            assert!(
                !is_last,
                "{all} elements are kept, which is more than `out` holds; make it as long as `x`"
            );
            return;
        }
        let (x, out) = (&x[tile * TILE * words..], &mut out[earlier * words..all * words]);
        if words == 1 {
            #[unroll(4)]
            for k in (rank()..out.len()).step_by(THREADS) {
                out[k] = x[usize::from(sources[k % TILE]).min(x.len() - 1)];
            }
        } else {
            #[unroll(1)]
            for k in (rank()..out.len()).step_by(THREADS) {
                out[k] = x[usize::from(sources[k / words]) * words + k % words];
            }
        }
    }
}

/// Copies the elements of `x` whose flag is not 0 to the start of `out`, in their order. It waits, and gives their
/// number. The rest of `out` stays as it was.
///
/// # Errors
///
/// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `flags` is not as long as `x`, or if `out` is too short for
/// the elements that are kept. It is then unchanged.
#[doc(alias("copy_if", "compact", "filter"))]
pub fn select<T: DeviceCopy>(
    stream: &Stream,
    x: &Slice<T>,
    flags: &Slice<u8>,
    out: &mut Slice<T>,
) -> Result<usize> {
    same_len("select", ("flags", flags.len()), ("x", x.len()))?;
    awaited(stream, "select", x, flags, out)
}

/// Like [`select`], but it leaves the number in the one element of `count`, and does not wait. If `out` is too short,
/// reading it or `count` gives a [`KernelPanic`](crate::ErrorKind::KernelPanic).
pub fn select_into<T: DeviceCopy>(
    stream: &Stream,
    x: &Slice<T>,
    flags: &Slice<u8>,
    out: &mut Slice<T>,
    count: &mut Slice<usize>,
) -> Result<()> {
    same_len("select_into", ("flags", flags.len()), ("x", x.len()))?;
    one_element("select_into", ("count", count.len()))?;
    queue(stream, x, flags, Some(out), count)
}

pub(super) fn awaited<T: DeviceCopy>(
    stream: &Stream,
    algorithm: &str,
    x: &Slice<T>,
    flags: &Slice<u8>,
    out: &mut Slice<T>,
) -> Result<usize> {
    if out.len() < x.len() {
        let kept =
            scratch::awaited(stream, algorithm, |count| queue(stream, x, flags, None, count))?;
        if kept > out.len() {
            return Err(Error::invalid(format!(
                "`{algorithm}` keeps {kept} elements, and `out` has room for {}; make it as long as `x`",
                out.len()
            )));
        }
    }
    scratch::awaited(stream, algorithm, |count| queue(stream, x, flags, Some(out), count))
}

fn queue<T: DeviceCopy>(
    stream: &Stream,
    x: &Slice<T>,
    flags: &Slice<u8>,
    out: Option<&mut Slice<T>>,
    count: &mut Slice<usize>,
) -> Result<()> {
    let starts = x.address() | out.as_ref().map_or(0, |out| out.address());
    let by_words = match (starts | size_of::<T>() as u64).trailing_zeros() {
        0 => by_words::<T, u8>,
        1 => by_words::<T, u16>,
        2 => by_words::<T, u32>,
        3 => by_words::<T, u64>,
        _ => by_words::<T, u128>,
    };
    by_words(stream, x, flags, out, count)
}

fn by_words<T: DeviceCopy, W: Number>(
    stream: &Stream,
    x: &Slice<T>,
    flags: &Slice<u8>,
    out: Option<&mut Slice<T>>,
    count: &mut Slice<usize>,
) -> Result<()> {
    let (tiles, words) = (x.len().div_ceil(kernel::TILE).max(1), size_of::<T>() / size_of::<W>());
    let (x, mut out) = (x.cast::<W>()?, out.map(Slice::cast_mut).transpose()?);
    let mut board = scratch::board(stream, board_len::<usize>(tiles))?;
    scratch::look_back(stream, tiles, |launch, posts| {
        kernel::select_flagged(
            launch,
            &x,
            words,
            flags,
            out.as_deref_mut(),
            count,
            (&mut board, posts),
        )
    })
}
