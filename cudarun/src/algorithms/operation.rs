//! Reductions and scans with any associative operation.

use std::fmt;

use super::checks::{one_element, same_len};
use super::parts::looking_back::board_len;
use super::parts::segmenting::Run;
use super::{Count, offsets};
use super::{reduction, scratch};
use crate::error::Result;
use crate::{DeviceCopy, Launch, Slice, Stream};

/// An associative operation on `T`, with its kernels. [`operation!`](super::operation) defines one.
///
/// The values are joined in their order, and in groups that depend only on the lengths. So a result has the same bits on
/// every run and every device. `Total` is the type that it computes in, which for yours is `T`.
pub struct Operation<T, Total = T>(Kernels<T, Total>);

type Reduce<T, Total> = fn(
    Launch<'_>,
    &Slice<T>,
    u32,
    Option<&Slice<Total>>,
    Option<&mut Slice<Total>>,
    &mut Slice<T>,
) -> Result<()>;
type Scan<T> = fn(Launch<'_>, &Slice<T>, &mut Slice<T>, T, bool, Board<'_>) -> Result<()>;
type ReduceSegments<T> = fn(
    Launch<'_>,
    &Slice<T>,
    &Slice<u32>,
    bool,
    &Slice<u64>,
    &mut Slice<T>,
    Board<'_>,
) -> Result<()>;
type Board<'a> = (&'a mut Slice<u64>, u32);

/// What the macro makes: each launcher, with the length of its tiles.
#[allow(missing_docs)]
#[derive(Debug)]
pub struct Kernels<T, Total> {
    pub identity: fn() -> T,
    pub reduce: (Reduce<T, Total>, usize),
    pub scan: (Scan<T>, usize),
    pub reduce_segments: (ReduceSegments<T>, usize),
}

impl<T, Total> Kernels<T, Total> {
    #[allow(missing_docs)]
    pub const fn into_operation(self) -> Operation<T, Total> {
        Operation(self)
    }
}

impl<T: DeviceCopy, Total: DeviceCopy> Operation<T, Total> {
    /// Joins all of `x`, and waits for the result. For an empty `x` that is the identity.
    pub fn reduce(&self, stream: &Stream, x: &Slice<T>) -> Result<T> {
        scratch::awaited(stream, "reduce", |out| self.reduce_into(stream, x, out))
    }

    /// Like [`reduce`](Self::reduce), but it leaves the result in the one element of `out`, and does not wait.
    pub fn reduce_into(&self, stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
        one_element("reduce_into", ("out", out.len()))?;
        let (kernel, tile) = self.0.reduce;
        reduction::run(stream, x.len(), tile, |launch, tiles, earlier, totals| {
            kernel(launch, x, tiles, earlier, totals, out)
        })
    }

    /// Sets each `out[i]` to the join of `x[..i]`. The two must be equally long.
    pub fn exclusive_scan(&self, stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
        same_len("exclusive_scan", ("out", out.len()), ("x", x.len()))?;
        self.scan(stream, x, out, (self.0.identity)(), false)
    }

    /// Sets each `out[i]` to the join of `x[..=i]`. The two must be equally long.
    pub fn inclusive_scan(&self, stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
        same_len("inclusive_scan", ("out", out.len()), ("x", x.len()))?;
        self.scan(stream, x, out, (self.0.identity)(), true)
    }

    pub(super) fn scan(
        &self,
        stream: &Stream,
        x: &Slice<T>,
        out: &mut Slice<T>,
        start: T,
        is_inclusive: bool,
    ) -> Result<()> {
        let (kernel, tile) = self.0.scan;
        let tiles = x.len().div_ceil(tile);
        let mut board = scratch::board(stream, board_len::<Total>(tiles))?;
        scratch::look_back(stream, tiles, |launch, posts| {
            kernel(launch, x, out, start, is_inclusive, (&mut board, posts))
        })
    }

    /// Sets each `out[i]` to the join of `x[offsets[i]..offsets[i + 1]]`. Its errors are those of
    /// [`segmented_sum`](super::segmented_sum).
    pub fn segmented_reduce<O: Count>(
        &self,
        stream: &Stream,
        x: &Slice<T>,
        offsets: &Slice<O>,
        out: &mut Slice<T>,
    ) -> Result<()> {
        offsets::check_count("segmented_reduce", offsets.len(), ("out", out.len()))?;
        let (kernel, tile) = self.0.reduce_segments;
        let tiles = (x.len() + offsets.len()).div_ceil(tile);
        let board_len = board_len::<Run<Total>>(tiles);
        let mut scratch = scratch::board(stream, board_len + tiles + 1)?;
        let (mut board, mut splits) = scratch.split_at_mut(board_len);
        let (words, is_wide) = (offsets.cast::<u32>()?, size_of::<O>() == 8);
        offsets::split(stream, offsets, x.len(), tile, &mut splits)?;
        scratch::look_back(stream, tiles, |launch, posts| {
            kernel(launch, x, &words, is_wide, &splits, out, (&mut board, posts))
        })
    }
}

impl<T, Total> fmt::Debug for Operation<T, Total> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operation on {}", std::any::type_name::<T>())
    }
}
