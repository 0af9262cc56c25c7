//! Queues the sort of keys that are plain numbers, with values that the kernels move themselves.

use super::super::scratch::unwritten;
use super::histogram::counting::count_digits;
use super::merge::short::{self, WINDOW, Window, merge_sort};
#[cfg(feature = "vulkan")]
use super::onesweep::pass::{FEW_ITEMS, small_radix_pass};
use super::onesweep::pass::{MovedArgs, NARROW_ITEMS, SweepArgs, WIDE_ITEMS, radix_pass};
use super::order::{Bits, Order, by_width};
use super::segments::{Plan, Segments};
use super::tiles::tiling::{Counts, DIGITS, Tile};
use crate::error::Result;
use crate::{Buffer, Launch, Slice, Stream};

/// Enough to fill any GPU. With more, they would queue to add their counts.
const COUNTING_BLOCKS: usize = 2048;

/// The shared memory that a pass takes, which every CUDA device has.
#[cfg(feature = "vulkan")]
const SHARED_BYTES: u32 = 48 << 10;

/// The launcher of a pass, and the keys that each of its threads takes.
type Pass<K, V> =
    (fn(Launch<'_>, MovedArgs<'_, K>, MovedArgs<'_, V>, SweepArgs<'_>) -> Result<()>, usize);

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
        let pass: Pass<K, V> = match size_of::<K>().max(size_of::<V>()) {
            #[cfg(feature = "vulkan")]
            _ if self.stream.context().device.limits.usual_shared_bytes < SHARED_BYTES => {
                (small_radix_pass::<K, V>, FEW_ITEMS)
            }
            8 => (radix_pass::<K, V, WIDE_ITEMS>, WIDE_ITEMS),
            _ => (radix_pass::<K, V, NARROW_ITEMS>, NARROW_ITEMS),
        };
        let (stream, len, size) = (self.stream, keys.len(), DIGITS * pass.1);
        let Some(segments) = self.segments else {
            return match len <= WINDOW {
                true => self.merge(keys, values, &unwritten(stream, 0)?, &unwritten(stream, 0)?),
                false => self.radix(pass, keys, values, &unwritten(stream, 0)?, 1),
            };
        };
        let Plan { edges, windows, tiles, histograms } = segments.plan(stream, size)?;
        if !tiles.is_empty() {
            self.radix(pass, keys, values, &tiles, histograms)?;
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
    fn radix<K: Bits, V: Bits>(
        self,
        (kernel, items): Pass<K, V>,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
        tiles: &Slice<Tile>,
        stride: usize,
    ) -> Result<()> {
        let Self { stream, order, .. } = self;
        let size = DIGITS * items;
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
        let launches =
            if stream.context().device.blocks_may_wait() { &[false][..] } else { &[true, false] };
        for number in 0..passes {
            let pass = number as usize;
            for &only_counts in launches {
                let sweep = SweepArgs {
                    number,
                    digit: order.digit(number),
                    only_counts,
                    tiles,
                    histograms: &histograms.slice(pass * stride..(pass + 1) * stride),
                    tiles_taken: &mut tiles_taken.slice_mut(pass..=pass),
                    status: &mut status,
                };
                let keys = MovedArgs { from: from.0, to: to.0 };
                let values = MovedArgs { from: from.1, to: to.1 };
                kernel(stream.grid(count, DIGITS), keys, values, sweep)?;
            }
            std::mem::swap(&mut from, &mut to);
        }
        if passes % 2 == 1 {
            stream.copy(from.0, to.0)?;
            stream.copy(from.1, to.1)?;
        }
        Ok(())
    }
}
