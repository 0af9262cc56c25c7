//! Queues the sort of keys that are plain numbers, with values that the kernels move themselves.

use super::super::scratch::unwritten;
use super::histogram::counting::count_digits;
use super::merge::short::{self, WINDOW, Window, merge_sort};
use super::onesweep::pass::{MovedArgs, NARROW_ITEMS, SweepArgs, WIDE_ITEMS, radix_pass};
use super::order::{Bits, Order, by_width};
use super::segments::{Plan, Segments};
use super::tiles::tiling::{Counts, DIGITS, Tile};
use crate::error::Result;
use crate::{Buffer, Slice, Stream};

/// Enough to fill any GPU. With more, they would queue to add their counts.
const COUNTING_BLOCKS: usize = 2048;

/// Whether the kernels can move values of `size` bytes that start there.
pub(super) fn moves(values: &Slice<u8>, size: usize) -> bool {
    size == 0 || matches!(size, 4 | 8) && values.address().is_multiple_of(size as u64)
}

/// Keys have `width` bytes. They are unchanged if it runs out of memory.
pub(super) fn sort(
    stream: &Stream,
    (keys, width): (&mut Slice<u8>, usize),
    values: &mut Slice<u8>,
    order: Order,
    segments: Option<&Segments>,
) -> Result<()> {
    if keys.len() <= width || order.mask == 0 {
        return Ok(());
    }
    by_width!(width, with_keys(Sort { stream, order, segments }, keys, values))
}

fn with_keys<K: Bits>(sort: Sort, keys: &mut Slice<u8>, values: &mut Slice<u8>) -> Result<()> {
    let keys = &mut keys.cast_mut::<K>()?;
    match values.len() / keys.len() {
        0 => sort.run::<K, u8>(keys, &mut unwritten(sort.stream, 0)?),
        4 => sort.run::<K, u32>(keys, &mut values.cast_mut()?),
        _ => sort.run::<K, u64>(keys, &mut values.cast_mut()?),
    }
}

#[derive(Clone, Copy)]
struct Sort<'a> {
    stream: &'a Stream,
    order: Order,
    segments: Option<&'a Segments<'a>>,
}

impl Sort<'_> {
    fn run<K: Bits, V: Bits>(self, keys: &mut Slice<K>, values: &mut Slice<V>) -> Result<()> {
        match size_of::<K>().max(size_of::<V>()) {
            8 => self.in_tiles::<K, V, WIDE_ITEMS>(keys, values),
            _ => self.in_tiles::<K, V, NARROW_ITEMS>(keys, values),
        }
    }

    fn in_tiles<K: Bits, V: Bits, const ITEMS: usize>(
        self,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
    ) -> Result<()> {
        let (stream, len, size) = (self.stream, keys.len(), DIGITS * ITEMS);
        let Some(segments) = self.segments else {
            return match len <= WINDOW {
                true => self.merge(keys, values, &unwritten(stream, 0)?, &unwritten(stream, 0)?),
                false => self.radix::<K, V, ITEMS>(keys, values, &unwritten(stream, 0)?, 1),
            };
        };
        let Plan { edges, windows, tiles, histograms } = segments.plan(stream, size)?;
        if !tiles.is_empty() {
            self.radix::<K, V, ITEMS>(keys, values, &tiles, histograms)?;
        }
        self.merge(keys, values, &windows, &edges)
    }

    fn merge<K: Bits, V: Bits>(
        self,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
        windows: &Slice<Window>,
        edges: &Slice<u32>,
    ) -> Result<()> {
        let values = (&mut *values.cast_mut()?, size_of::<V>() / 4);
        let launch = self.stream.grid(windows.len().max(1), short::THREADS);
        merge_sort(launch, keys, values, (windows, edges), self.order)
    }

    /// With no `tiles`, all the keys are one segment. At most `stride` segments need histograms.
    fn radix<K: Bits, V: Bits, const ITEMS: usize>(
        self,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
        tiles: &Slice<Tile>,
        stride: usize,
    ) -> Result<()> {
        let Self { stream, order, .. } = self;
        let size = DIGITS * ITEMS;
        let (count, passes) = match tiles.len() {
            0 => (keys.len().div_ceil(size), order.digits()),
            // Only a pass can bring the long segments back, and leave the others as they are.
            count => (count, order.digits().next_multiple_of(2)),
        };
        let mut spare_keys = unwritten(stream, keys.len())?;
        let mut spare_values = unwritten(stream, values.len())?;
        let histograms = size_of::<K>().max(2) * stride;
        let mut zeros: Buffer<Counts> = stream.zeros(1 + histograms + count)?;
        let (tiles_taken, rest) = zeros.split_at_mut(1);
        let mut tiles_taken = tiles_taken.into_cast::<u64>()?;
        let (mut histograms, mut status) = rest.into_split_at(histograms);

        let run = count.div_ceil(COUNTING_BLOCKS);
        let launch = stream.grid(count.div_ceil(run), DIGITS);
        count_digits(launch, keys, order, (tiles, size, run), (&mut histograms, stride))?;

        let (mut from, mut to) = ((keys, values), (&mut *spare_keys, &mut *spare_values));
        for number in 0..passes {
            let pass = number as usize;
            let sweep = SweepArgs {
                number,
                digit: order.digit(number),
                tiles,
                histograms: &histograms.slice(pass * stride..(pass + 1) * stride),
                tiles_taken: &mut tiles_taken.slice_mut(pass..=pass),
                status: &mut status,
            };
            let keys = MovedArgs { from: from.0, to: to.0 };
            let values = MovedArgs { from: from.1, to: to.1 };
            radix_pass::<K, V, ITEMS>(stream.grid(count, DIGITS), keys, values, sweep)?;
            std::mem::swap(&mut from, &mut to);
        }
        if passes % 2 == 1 {
            stream.copy(from.0, to.0)?;
            stream.copy(from.1, to.1)?;
        }
        Ok(())
    }
}
