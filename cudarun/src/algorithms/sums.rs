//! Sums, prefix sums and the sums of segments.

use super::checks::{one_element, same_len};
use super::{Count, offsets};
use super::{Operation, operation, scratch};
use crate::error::Result;
use crate::{Slice, Stream};

/// The types that have sums: the integers and the floats. For any other, define an [`Operation`].
///
/// Integers wrap. `f16` and `bf16` are added as `f32`, and each result is rounded once.
#[diagnostic::on_unimplemented(
    note = "for a type of your own, define the sum with `algorithms::operation!`"
)]
pub trait Summable: sealed::Sealed {}

mod sealed {
    use crate::DeviceCopy;

    pub trait Sealed: DeviceCopy {
        /// A type whose sums have the same bits.
        type Like: DeviceCopy + Default;
        type Total: DeviceCopy;

        const SUM: super::Operation<Self::Like, Self::Total>;
    }
}

macro_rules! summable {
    ($name:ident, $like:ty, $total:ty: $($ty:ty),*) => {$(
        impl Summable for $ty {}

        impl sealed::Sealed for $ty {
            type Like = $like;
            type Total = $total;

            const SUM: Operation<$like, $total> = $name;
        }
    )*};
}

// -0.0 is the float that changes no other.
operation! {
    const SUM_8: Operation<u8> = { identity: 0, join: u8::wrapping_add };
    const SUM_16: Operation<u16> = { identity: 0, join: u16::wrapping_add };
    const SUM_32: Operation<u32> = { identity: 0, join: u32::wrapping_add };
    const SUM_64: Operation<u64> = { identity: 0, join: u64::wrapping_add };
    const SUM_128: Operation<u128> = { identity: 0, join: u128::wrapping_add };
    const SUM_F32: Operation<f32> = { identity: -0.0, join: |a, b| a + b };
    const SUM_F64: Operation<f64> = { identity: -0.0, join: |a, b| a + b };
}

summable!(SUM_8, u8, u8: u8, i8);
summable!(SUM_16, u16, u16: u16, i16);
summable!(SUM_32, u32, u32: u32, i32);
summable!(SUM_64, u64, u64: u64, i64, usize, isize);
summable!(SUM_128, u128, u128: u128, i128);
summable!(SUM_F32, f32, f32: f32);
summable!(SUM_F64, f64, f64: f64);

#[cfg(feature = "half")]
mod halves {
    use super::{Operation, Summable, operation, sealed};

    operation! {
        @widening const SUM_F16: half::f16, f32;
        [] -0.0, |a, b| a + b, |item| item.to_f32(), |value| half::f16::from_f32(value)
    }
    operation! {
        @widening const SUM_BF16: half::bf16, f32;
        [] -0.0, |a, b| a + b, |item| item.to_f32(), |value| half::bf16::from_f32(value)
    }

    summable!(SUM_F16, half::f16, f32: half::f16);
    summable!(SUM_BF16, half::bf16, f32: half::bf16);
}

/// The sum of `x`. It waits for the result.
///
/// As with [`Iterator::sum`] in a release build, integers wrap, and the sum of no floats is `-0.0`. Floats are added as
/// a tree, so the last bits may differ from a loop's. They are the same on every run and every device.
#[doc(alias = "reduce")]
pub fn sum<T: Summable>(stream: &Stream, x: &Slice<T>) -> Result<T> {
    scratch::awaited(stream, "sum", |out| sum_into(stream, x, out))
}

/// Like [`sum`], but it leaves the result in the one element of `out`, and does not wait.
pub fn sum_into<T: Summable>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    one_element("sum_into", ("out", out.len()))?;
    T::SUM.reduce_into(stream, &x.cast()?, &mut out.cast_mut()?)
}

/// Sets each `sums[i]` to the sum of `x[..i]`, so the first is 0. The two must be equally long.
#[doc(alias("exclusive_scan", "exclusive_sum"))]
pub fn prefix_sum<T: Summable>(stream: &Stream, x: &Slice<T>, sums: &mut Slice<T>) -> Result<()> {
    same_len("prefix_sum", ("sums", sums.len()), ("x", x.len()))?;
    T::SUM.scan(stream, &x.cast()?, &mut sums.cast_mut()?, Default::default(), false)
}

/// Sets each `sums[i]` to the sum of `x[..=i]`. The two must be equally long.
#[doc(alias("inclusive_scan", "inclusive_sum", "cumsum"))]
pub fn inclusive_prefix_sum<T: Summable>(
    stream: &Stream,
    x: &Slice<T>,
    sums: &mut Slice<T>,
) -> Result<()> {
    same_len("inclusive_prefix_sum", ("sums", sums.len()), ("x", x.len()))?;
    T::SUM.inclusive_scan(stream, &x.cast()?, &mut sums.cast_mut()?)
}

/// Sets each `sums[i]` to the sum of `x[offsets[i]..offsets[i + 1]]`.
///
/// # Errors
///
/// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) unless `offsets` is one longer than `sums`. If an offset is
/// less than the one before it, or outside `x`, reading `sums` gives a [`KernelPanic`](crate::ErrorKind::KernelPanic)
/// that names it.
pub fn segmented_sum<T: Summable, O: Count>(
    stream: &Stream,
    x: &Slice<T>,
    offsets: &Slice<O>,
    sums: &mut Slice<T>,
) -> Result<()> {
    offsets::check_count("segmented_sum", offsets.len(), ("sums", sums.len()))?;
    T::SUM.segmented_reduce(stream, &x.cast()?, offsets, &mut sums.cast_mut()?)
}
