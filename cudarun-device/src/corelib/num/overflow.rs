//! Each way that every integer has to meet an overflow: to wrap, to report it, or to saturate.

// One text serves both signs, so some tests are always false.
#![allow(unused_comparisons, clippy::absurd_extreme_comparisons)]

use super::wide;
use crate::corelib::Methods;
use crate::intrinsics::{self, select};

pub(super) fn unless<T>((value, has_overflowed): (T, bool)) -> Option<T> {
    if has_overflowed { None } else { Some(value) }
}

macro_rules! divisions {
    ($ty:ident: $($wrapping:ident $overflowing:ident $checked:ident;)*) => {$(
        pub fn $overflowing(this: $ty, other: $ty) -> ($ty, bool) {
            (this.$wrapping(other), Self::quotient_overflows(this, other))
        }

        pub fn $checked(this: $ty, other: $ty) -> Option<$ty> {
            if other == 0 { None } else { unless(this.$overflowing(other)) }
        }
    )*};
}

macro_rules! integer {
    ($ty:ident, $bytes:literal, $is_signed:literal) => {
        impl Methods<$ty> {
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

            pub fn wrapping_div_euclid(this: $ty, other: $ty) -> $ty {
                if Self::quotient_overflows(this, other) { this } else { this.div_euclid(other) }
            }

            pub fn wrapping_rem_euclid(this: $ty, other: $ty) -> $ty {
                if Self::quotient_overflows(this, other) { 0 } else { this.rem_euclid(other) }
            }

            divisions! { $ty:
                wrapping_div overflowing_div checked_div;
                wrapping_rem overflowing_rem checked_rem;
                wrapping_div_euclid overflowing_div_euclid checked_div_euclid;
                wrapping_rem_euclid overflowing_rem_euclid checked_rem_euclid;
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

            pub fn overflowing_neg(this: $ty) -> ($ty, bool) {
                $ty::overflowing_sub(0, this)
            }

            pub fn overflowing_shl(this: $ty, count: u32) -> ($ty, bool) {
                (this << count, count >= $ty::BITS)
            }

            pub fn overflowing_shr(this: $ty, count: u32) -> ($ty, bool) {
                (this >> count, count >= $ty::BITS)
            }

            pub fn overflowing_pow(this: $ty, exponent: u32) -> ($ty, bool) {
                (this.pow(exponent), this.checked_pow(exponent).is_none())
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
                unless(this.overflowing_shl(count))
            }

            pub fn checked_shr(this: $ty, count: u32) -> Option<$ty> {
                unless(this.overflowing_shr(count))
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

            pub fn saturating_div(this: $ty, other: $ty) -> $ty {
                Self::saturated(this.overflowing_div(other), false)
            }

            pub fn saturating_pow(this: $ty, exponent: u32) -> $ty {
                let is_negative = (this < 0) & (exponent & 1 == 1);
                this.checked_pow(exponent).unwrap_or(select(is_negative, $ty::MIN, $ty::MAX))
            }
        }
    };
}

integer!(u8, 1, false);
integer!(u16, 2, false);
integer!(u32, 4, false);
integer!(u64, 8, false);
integer!(u128, 16, false);
integer!(usize, 8, false);
integer!(i8, 1, true);
integer!(i16, 2, true);
integer!(i32, 4, true);
integer!(i64, 8, true);
integer!(i128, 16, true);
integer!(isize, 8, true);
