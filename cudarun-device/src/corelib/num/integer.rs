//! What every integer has. Arithmetic wraps, as it does in a kernel.

// One text serves both signs, so some tests are always false.
#![allow(unused_comparisons, clippy::absurd_extreme_comparisons)]

use super::wide;
use crate::corelib::Methods;
use crate::intrinsics::{self, select};

fn unless<T>((value, has_overflowed): (T, bool)) -> Option<T> {
    if has_overflowed { None } else { Some(value) }
}

/// `$word` is the register that holds it, and `$unsigned` has its width.
macro_rules! integer {
    ($ty:ident, $unsigned:ident, $word:ident, $bytes:literal, $is_signed:literal) => {
        impl Methods<$ty> {
            pub const BITS: u32 = 8 * $bytes;
            pub const MIN: $ty = ($is_signed as $ty) << (8 * $bytes - 1);
            pub const MAX: $ty = !Self::MIN;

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

            pub fn swap_bytes(this: $ty) -> $ty {
                let mut swapped = 0;
                for byte in 0..$bytes as u32 {
                    swapped |= ((this >> (8 * byte)) as u8 as $ty) << ($ty::BITS - 8 - 8 * byte);
                }
                swapped
            }

            pub fn to_le_bytes(this: $ty) -> [u8; $bytes] {
                core::array::from_fn(|byte| (this >> (8 * byte)) as u8)
            }

            pub fn to_be_bytes(this: $ty) -> [u8; $bytes] {
                this.swap_bytes().to_le_bytes()
            }

            pub fn from_le_bytes(bytes: [u8; $bytes]) -> $ty {
                (0..$bytes)
                    .fold(0, |all: $ty, byte: usize| all | (bytes[byte] as $ty) << (8 * byte))
            }

            pub fn from_be_bytes(bytes: [u8; $bytes]) -> $ty {
                $ty::from_le_bytes(bytes).swap_bytes()
            }

            pub fn wrapping_add(this: $ty, other: $ty) -> $ty {
                this + other
            }

            pub fn wrapping_sub(this: $ty, other: $ty) -> $ty {
                this - other
            }

            pub fn wrapping_mul(this: $ty, other: $ty) -> $ty {
                this * other
            }

            pub fn wrapping_neg(this: $ty) -> $ty {
                0 - this
            }

            pub fn wrapping_shl(this: $ty, count: u32) -> $ty {
                this << count
            }

            pub fn wrapping_shr(this: $ty, count: u32) -> $ty {
                this >> count
            }

            pub fn wrapping_div(this: $ty, other: $ty) -> $ty {
                if Self::quotient_overflows(this, other) { this } else { this / other }
            }

            pub fn wrapping_rem(this: $ty, other: $ty) -> $ty {
                if Self::quotient_overflows(this, other) { 0 } else { this % other }
            }

            pub fn wrapping_pow(this: $ty, exponent: u32) -> $ty {
                this.pow(exponent)
            }

            fn quotient_overflows(dividend: $ty, divisor: $ty) -> bool {
                $is_signed && dividend == $ty::MIN && divisor == !0
            }

            pub fn overflowing_add(this: $ty, other: $ty) -> ($ty, bool) {
                let sum = this + other;
                (sum, if $is_signed { (sum ^ this) & (sum ^ other) < 0 } else { sum < this })
            }

            pub fn overflowing_sub(this: $ty, other: $ty) -> ($ty, bool) {
                let rest = this - other;
                (rest, if $is_signed { (this ^ other) & (this ^ rest) < 0 } else { this < other })
            }

            pub fn overflowing_mul(this: $ty, other: $ty) -> ($ty, bool) {
                if $bytes < 8 {
                    let exact = this as u64 * other as u64;
                    return (exact as $ty, (exact - $ty::MIN as u64).wrapping_shr($ty::BITS) != 0);
                }
                let product = this * other;
                let high = match $bytes {
                    8 => intrinsics::mul_high(this as u64, other as u64) as $ty,
                    _ => wide::product_high(this as u128, other as u128) as $ty,
                };
                // The signed high half is the unsigned one, less each factor whose partner is negative.
                let excess = select(this < 0, other, 0) + select(other < 0, this, 0);
                (product, high - excess != select(product < 0, !0, 0))
            }

            pub fn checked_add(this: $ty, other: $ty) -> Option<$ty> {
                unless(this.overflowing_add(other))
            }

            pub fn checked_sub(this: $ty, other: $ty) -> Option<$ty> {
                unless(this.overflowing_sub(other))
            }

            pub fn checked_mul(this: $ty, other: $ty) -> Option<$ty> {
                unless(this.overflowing_mul(other))
            }

            pub fn checked_neg(this: $ty) -> Option<$ty> {
                $ty::checked_sub(0, this)
            }

            pub fn checked_shl(this: $ty, count: u32) -> Option<$ty> {
                unless((this << count, count >= $ty::BITS))
            }

            pub fn checked_shr(this: $ty, count: u32) -> Option<$ty> {
                unless((this >> count, count >= $ty::BITS))
            }

            pub fn checked_div(this: $ty, other: $ty) -> Option<$ty> {
                if other == 0 || Self::quotient_overflows(this, other) {
                    None
                } else {
                    Some(this / other)
                }
            }

            pub fn checked_rem(this: $ty, other: $ty) -> Option<$ty> {
                if other == 0 || Self::quotient_overflows(this, other) {
                    None
                } else {
                    Some(this % other)
                }
            }

            pub fn checked_pow(this: $ty, mut exponent: u32) -> Option<$ty> {
                let (mut base, mut power): ($ty, $ty) = (this, 1);
                loop {
                    power = power.checked_mul(select(exponent & 1 == 1, base, 1))?;
                    if exponent <= 1 {
                        return Some(power);
                    }
                    (base, exponent) = (base.checked_mul(base)?, exponent >> 1);
                }
            }

            pub fn checked_ilog2(this: $ty) -> Option<u32> {
                unless(($ty::BITS - 1 - this.leading_zeros(), this <= 0))
            }

            pub fn unbounded_shl(this: $ty, count: u32) -> $ty {
                select(count < $ty::BITS, this << count, 0)
            }

            pub fn unbounded_shr(this: $ty, count: u32) -> $ty {
                select(count < $ty::BITS, this >> count, this >> ($ty::BITS - 1) >> 1)
            }

            fn saturated((value, has_overflowed): ($ty, bool), is_low: bool) -> $ty {
                select(has_overflowed, select(is_low, $ty::MIN, $ty::MAX), value)
            }

            /// For a type of under 32 bits.
            fn clamped(exact: i32) -> $ty {
                intrinsics::min(intrinsics::max(exact, $ty::MIN as i32), $ty::MAX as i32) as $ty
            }

            pub fn saturating_add(this: $ty, other: $ty) -> $ty {
                if $bytes < 4 {
                    return Self::clamped(this as i32 + other as i32);
                }
                if !$is_signed {
                    return intrinsics::add_saturating(this, other);
                }
                Self::saturated(this.overflowing_add(other), other < 0)
            }

            pub fn saturating_sub(this: $ty, other: $ty) -> $ty {
                if $bytes < 4 && !$is_signed {
                    return intrinsics::max(this as i32 - other as i32, 0) as $ty;
                }
                if $bytes < 4 {
                    return Self::clamped(this as i32 - other as i32);
                }
                if !$is_signed {
                    return intrinsics::max(this, other) - other;
                }
                Self::saturated(this.overflowing_sub(other), other > 0)
            }

            pub fn saturating_mul(this: $ty, other: $ty) -> $ty {
                Self::saturated(this.overflowing_mul(other), (this < 0) != (other < 0))
            }

            pub fn saturating_pow(this: $ty, exponent: u32) -> $ty {
                let is_negative = (this < 0) & (exponent & 1 == 1);
                this.checked_pow(exponent).unwrap_or(select(is_negative, $ty::MIN, $ty::MAX))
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

            pub fn isqrt(this: $ty) -> $ty {
                assert!(this >= 0, "argument of integer square root cannot be negative");
                if $bytes == 16 {
                    return wide::isqrt(this as u128) as $ty;
                }
                // The float's root is right, or one too many for a number that it had to round.
                let root = ((this as f64).sqrt() as u64).min(u32::MAX as u64);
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
