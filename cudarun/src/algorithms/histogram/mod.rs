//! Counts the elements in each of some equal bins.

mod kernels;

use std::any::type_name;
use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

use kernels::counting::{self, BYTE_SHARE, CountsArgs, FloatBins, IntegerBins, SHARE, THREADS};

use super::Count;
use crate::error::{Error, Result};
use crate::{Launch, Slice, Stream};

/// Every GPU gives a block shared memory for so many.
const MOST_SHARED_BINS: usize = 12 << 10;
/// A block counts in 32 bits, so these can take 2^42 elements.
const MOST_BLOCKS: usize = 1024;

/// The types that have a histogram: the floats, and the integers of up to 64 bits.
pub trait Binned: sealed::Sealed {}

mod sealed {
    use super::*;

    pub trait Sealed: crate::DeviceCopy + Debug {
        type Bins;

        /// `None` if no value is in the range. An error says what is wrong with it.
        fn bins(range: [Bound<Self>; 2], count: usize) -> Result<Option<Self::Bins>, &'static str>;
        fn count(
            launch: Launch<'_>,
            x: &Slice<Self>,
            bins: Self::Bins,
            counts: CountsArgs<'_>,
        ) -> Result<()>;
    }
}

const REVERSED: &str = "starts after its end; swap the two";

macro_rules! integers {
    ($($kernel:ident, $bits:ty: $($ty:ty)*;)*) => {$($(
        impl Binned for $ty {}

        impl sealed::Sealed for $ty {
            type Bins = IntegerBins<$bits>;

            fn bins(range: [Bound<Self>; 2], count: usize) -> Result<Option<Self::Bins>, &'static str> {
                let range = range.map(|end| end.map(|value| value as i128));
                integer_bins(range, [<$ty>::MIN as i128, <$ty>::MAX as i128], count, |first| first as $bits)
            }

            fn count(launch: Launch<'_>, x: &Slice<Self>, bins: Self::Bins, counts: CountsArgs<'_>) -> Result<()> {
                counting::$kernel(launch, &x.cast()?, bins, counts)
            }
        }
    )*)*};
}

integers! {
    count_bytes, u8: u8 i8;
    count_integers, u16: u16 i16;
    count_integers, u32: u32 i32;
    count_integers, u64: u64 i64 usize isize;
}

fn integer_bins<T>(
    [start, end]: [Bound<i128>; 2],
    [least, greatest]: [i128; 2],
    count: usize,
    to_bits: fn(i128) -> T,
) -> Result<Option<IntegerBins<T>>, &'static str> {
    let first = match start {
        Bound::Included(first) => first,
        Bound::Excluded(before) => before + 1,
        Bound::Unbounded => least,
    };
    let end = match end {
        Bound::Included(last) => last + 1,
        Bound::Excluded(end) => end,
        Bound::Unbounded => greatest + 1,
    };
    let (values, bins) = (u128::try_from(end - first).map_err(|_| REVERSED)?, count as u128);
    Ok((values > 0).then(|| IntegerBins {
        first: to_bits(first),
        last: (values - 1) as u64,
        bins: count as u64,
        whole: (bins / values) as u64,
        fraction: ((bins % values) << 64).div_ceil(values) as u64,
    }))
}

macro_rules! floats {
    ($($kernel:ident: $ty:ty;)*) => {$(
        impl Binned for $ty {}

        impl sealed::Sealed for $ty {
            type Bins = FloatBins;

            fn bins(range: [Bound<Self>; 2], count: usize) -> Result<Option<FloatBins>, &'static str> {
                float_bins(range.map(|end| end.map(f64::from)), count)
            }

            fn count(launch: Launch<'_>, x: &Slice<Self>, bins: FloatBins, counts: CountsArgs<'_>) -> Result<()> {
                counting::$kernel(launch, x, bins, counts)
            }
        }
    )*};
}

floats! { count_f32: f32; count_f64: f64; }
#[cfg(feature = "half")]
floats! { count_f16: half::f16; count_bf16: half::bf16; }

fn float_bins(range: [Bound<f64>; 2], bins: usize) -> Result<Option<FloatBins>, &'static str> {
    let [Bound::Included(least), Bound::Included(end) | Bound::Excluded(end)] = range else {
        return Err("needs both its ends for floats; write it as `a..b` or `a..=b`");
    };
    let greatest = if matches!(range[1], Bound::Excluded(_)) { end.next_down() } else { end };
    let width = end - least;
    if !(width * bins as f64).is_finite() {
        Err("is too wide to divide, or has a NaN; take its ends from `min` and `max`")
    } else if width < 0.0 {
        Err(REVERSED)
    } else {
        Ok((least <= greatest).then_some(FloatBins { least, greatest, width, bins }))
    }
}

/// Divides `range` into `counts.len()` equal bins, and sets each count to the number of elements in its bin.
///
/// An element outside the range is not counted, and nor is a NaN. An integer `v` of `a..b` is in bin
/// `(v - a) * bins / (b - a)`, worked out exactly, so `0..bins` gives each value a bin. For a float that is worked out
/// in `f64`, and the last bin also has the end of an `a..=b`.
///
/// # Errors
///
/// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the range is reversed, if one of floats is not finite, or
/// if `x` has more elements than a `C` can count.
#[doc(alias = "bincount")]
pub fn histogram<T: Binned, C: Count>(
    stream: &Stream,
    x: &Slice<T>,
    range: impl RangeBounds<T> + Debug,
    counts: &mut Slice<C>,
) -> Result<()> {
    if x.len() > C::MOST {
        return Err(Error::invalid(format!(
            "`histogram` cannot count {} elements in `{}`; make `counts` a buffer of `u64`",
            x.len(),
            type_name::<C>()
        )));
    }
    let bins = T::bins([range.start_bound().cloned(), range.end_bound().cloned()], counts.len())
        .map_err(|why| Error::invalid(format!("the range of `histogram`, {range:?}, {why}")))?;
    stream.zero(counts)?;
    let Some(bins) = bins.filter(|_| !counts.is_empty()) else { return Ok(()) };

    // A block should count more elements than it has bins to hand in.
    let room = stream.context().device.limits.usual_shared_bytes as usize / size_of::<u32>();
    let (share, shared_bins) = match size_of::<T>() {
        1 => (BYTE_SHARE, 0),
        _ => (SHARE, counts.len().min(MOST_SHARED_BINS).min(room)),
    };
    let blocks = x.len().div_ceil((THREADS * share).max(2 * shared_bins)).min(MOST_BLOCKS);
    let launch = stream.grid(blocks, THREADS).shared_bytes(shared_bins * size_of::<u32>());
    if size_of::<C>() == 8 {
        T::count(launch, x, bins, CountsArgs::Wide(&mut counts.cast_mut()?))
    } else {
        T::count(launch, x, bins, CountsArgs::Narrow(&mut counts.cast_mut()?))
    }
}
