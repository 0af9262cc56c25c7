//! What every integer has. Arithmetic wraps, as it does in a kernel.

// One text serves both signs, so some tests are always false.
#![allow(unused_comparisons, clippy::absurd_extreme_comparisons)]

use super::overflow::unless;
use super::wide;
use crate::corelib::Methods;
use crate::intrinsics::{self, select};

/// `$word` is the register that holds it, and `$unsigned` has its width.
macro_rules! integer {
    ($ty:ident, $unsigned:ident, $word:ident, $bytes:literal, $is_signed:literal) => {
        impl Methods<$ty> {
            pub const BITS: u32 = 8 * $bytes;
            pub const MIN: $ty = ($is_signed as $ty) << (8 * $bytes - 1);
            pub const MAX: $ty = !Self::MIN;

            pub fn min_value() -> $ty {
                $ty::MIN
            }

            pub fn max_value() -> $ty {
                $ty::MAX
            }

            pub fn count_ones(this: $ty) -> u32 {
                intrinsics::count_ones(this as $unsigned as $word)
            }

            pub fn count_zeros(this: $ty) -> u32 {
                (!this).count_ones()
            }

            pub fn leading_zeros(this: $ty) -> u32 {
                intrinsics::leading_zeros(this as $unsigned as $word) - ($word::BITS - $ty::BITS)
            }

            pub fn trailing_zeros(this: $ty) -> u32 {
                this.reverse_bits().leading_zeros()
            }

            pub fn leading_ones(this: $ty) -> u32 {
                (!this).leading_zeros()
            }

            pub fn trailing_ones(this: $ty) -> u32 {
                (!this).trailing_zeros()
            }

            pub fn reverse_bits(this: $ty) -> $ty {
                let word = intrinsics::reverse_bits(this as $unsigned as $word);
                (word >> ($word::BITS - $ty::BITS)) as $ty
            }

            pub fn rotate_left(this: $ty, count: u32) -> $ty {
                this << count | (this as $unsigned >> count.wrapping_neg()) as $ty
            }

            pub fn rotate_right(this: $ty, count: u32) -> $ty {
                (this as $unsigned >> count) as $ty | this << count.wrapping_neg()
            }

            pub fn pow(this: $ty, mut exponent: u32) -> $ty {
                let (mut base, mut power): ($ty, $ty) = (this, 1);
                while exponent > 0 {
                    power *= select(exponent & 1 == 1, base, 1);
                    (base, exponent) = (base * base, exponent >> 1);
                }
                power
            }

            pub fn rem_euclid(this: $ty, other: $ty) -> $ty {
                let rest = this % other;
                select(rest < 0, select(other < 0, rest - other, rest + other), rest)
            }

            pub fn div_euclid(this: $ty, other: $ty) -> $ty {
                let quotient = this / other;
                select(this % other < 0, select(other < 0, quotient + 1, quotient - 1), quotient)
            }

            pub fn abs_diff(this: $ty, other: $ty) -> $unsigned {
                (intrinsics::max(this, other) - intrinsics::min(this, other)) as $unsigned
            }

            pub fn midpoint(this: $ty, other: $ty) -> $ty {
                let floor = ((this ^ other) >> 1) + (this & other);
                floor + ((floor < 0) as $ty & (this ^ other))
            }

            pub fn ilog2(this: $ty) -> u32 {
                assert!(this > 0, "argument of integer logarithm must be positive");
                $ty::BITS - 1 - this.leading_zeros()
            }

            pub fn checked_ilog2(this: $ty) -> Option<u32> {
                unless(($ty::BITS - 1 - this.leading_zeros(), this <= 0))
            }

            pub fn ilog10(this: $ty) -> u32 {
                this.ilog(10)
            }

            pub fn checked_ilog10(this: $ty) -> Option<u32> {
                this.checked_ilog(10)
            }

            pub fn ilog(this: $ty, base: $ty) -> u32 {
                assert!(base >= 2, "base of integer logarithm must be at least 2");
                this.checked_ilog(base).expect("argument of integer logarithm must be positive")
            }

            pub fn checked_ilog(this: $ty, base: $ty) -> Option<u32> {
                if this <= 0 || base < 2 {
                    return None;
                }
                let (limit, mut power, mut log): ($ty, $ty, u32) = (this / base, 1, 0);
                while power <= limit {
                    (power, log) = (power * base, log + 1);
                }
                Some(log)
            }

            pub fn isqrt(this: $ty) -> $ty {
                assert!(this >= 0, "argument of integer square root cannot be negative");
                if $bytes == 16 {
                    return wide::isqrt(this as u128) as $ty;
                }
                // The float's root is right, or one too many for a number that it had to round.
                let root = match $bytes {
                    8 => ((this as f64).sqrt() as u64).min(u32::MAX as u64),
                    _ => (this as f32).sqrt() as u32 as u64,
                };
                (root - (root * root > this as u64) as u64) as $ty
            }
        }
    };
}

integer!(u8, u8, u32, 1, false);
integer!(u16, u16, u32, 2, false);
integer!(u32, u32, u32, 4, false);
integer!(u64, u64, u64, 8, false);
integer!(u128, u128, u128, 16, false);
integer!(usize, usize, u64, 8, false);
integer!(i8, u8, u32, 1, true);
integer!(i16, u16, u32, 2, true);
integer!(i32, u32, u32, 4, true);
integer!(i64, u64, u64, 8, true);
integer!(i128, u128, u128, 16, true);
integer!(isize, usize, u64, 8, true);
