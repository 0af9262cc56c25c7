//! Uniform values, over a whole type or a range.

use core::ops::{Range, RangeInclusive};

use super::Philox;
use crate::intrinsics;

/// What [`Philox::uniform`] gives: an integer of up to 64 bits, a `bool`, an `f32` or an `f64`.
pub trait RandomValue: Sized {
    #[doc(hidden)]
    fn random_value(generator: &mut Philox) -> Self;
}

/// What [`Philox::range`] takes: `a..b` or `a..=b`, of integers of up to 64 bits, `f32` or `f64`.
pub trait RandomRange<T> {
    #[doc(hidden)]
    fn random_within(range: Self, generator: &mut Philox) -> T;
}

/// The type of a range's ends. The range is not empty.
pub trait End: Copy + PartialOrd {
    fn random_between(low: Self, high: Self, has_high: bool, generator: &mut Philox) -> Self;
}

impl<T: End> RandomRange<T> for Range<T> {
    #[inline]
    #[track_caller]
    fn random_within(range: Self, generator: &mut Philox) -> T {
        assert!(range.start < range.end, "cannot take a random value from an empty range");
        T::random_between(range.start, range.end, false, generator)
    }
}

impl<T: End> RandomRange<T> for RangeInclusive<T> {
    #[inline]
    #[track_caller]
    fn random_within(range: Self, generator: &mut Philox) -> T {
        assert!(!range.is_empty(), "cannot take a random value from an empty range");
        T::random_between(*range.start(), *range.end(), true, generator)
    }
}

/// From 0 to `last`, by Lemire's method: the high half of a random word times the count. The words whose low
/// half is under `2^bits % count` would favour some values, and are drawn again.
#[inline]
fn up_to(last: u64, generator: &mut Philox) -> u64 {
    if last <= u32::MAX as u64 {
        let count = last + 1;
        loop {
            let product = generator.next_u32() as u64 * count;
            let low = product as u32;
            if low >= count as u32 || low >= (count as u32).wrapping_neg() % count as u32 {
                return product >> 32;
            }
        }
    }
    let count = last.wrapping_add(1);
    loop {
        let word = generator.next_u64();
        if count == 0 {
            return word;
        }
        let low = word.wrapping_mul(count);
        if low >= count || low >= count.wrapping_neg() % count {
            return intrinsics::mul_high(word, count);
        }
    }
}

macro_rules! integers {
    ($next:ident: $($ty:ident)*) => {$(
        impl RandomValue for $ty {
            #[inline]
            fn random_value(generator: &mut Philox) -> Self {
                generator.$next() as Self
            }
        }

        impl End for $ty {
            #[inline]
            fn random_between(low: Self, high: Self, has_high: bool, generator: &mut Philox) -> Self {
                let last = high.abs_diff(low) as u64 - !has_high as u64;
                low.wrapping_add(up_to(last, generator) as Self)
            }
        }
    )*};
}

integers!(next_u32: i8 i16 i32 u8 u16 u32);
integers!(next_u64: i64 isize u64 usize);

impl RandomValue for bool {
    #[inline]
    fn random_value(generator: &mut Philox) -> Self {
        generator.next_u32() >> 31 == 1
    }
}

macro_rules! floats {
    ($($ty:ident $next:ident $bits:literal)*) => {$(
        impl RandomValue for $ty {
            #[inline]
            fn random_value(generator: &mut Philox) -> Self {
                (generator.$next() >> ($bits - $ty::MANTISSA_DIGITS)) as $ty * ($ty::EPSILON / 2.0)
            }
        }

        impl End for $ty {
            #[inline]
            #[track_caller]
            fn random_between(low: Self, high: Self, has_high: bool, generator: &mut Philox) -> Self {
                let width = high - low;
                assert!(width.is_finite(), "cannot take a random value from a range of infinite width");
                // Rounding may reach the end.
                loop {
                    let value = low + width * Self::random_value(generator);
                    if value < high || has_high && value == high {
                        return value;
                    }
                }
            }
        }
    )*};
}

floats!(f32 next_u32 32 f64 next_u64 64);
