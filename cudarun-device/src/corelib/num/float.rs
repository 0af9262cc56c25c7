//! What floats have that is exact, or made of a few exact operations.

use core::cmp::Ordering;

use super::FpCategory;
use super::primitive::Primitive;
use crate::corelib::Methods;
use crate::intrinsics::{self, select};

macro_rules! instructions {
    ($ty:ident: $($name:ident)*) => {$(
        pub fn $name(this: $ty) -> $ty {
            intrinsics::$name(this)
        }
    )*};
}

macro_rules! float {
    ($ty:ident, $bits:ident, $signed:ident, $digits:literal, $max_exp:literal) => {
        impl Methods<$ty> {
            pub const MANTISSA_DIGITS: u32 = $digits;
            pub const RADIX: u32 = 2;
            // A bit is worth 0.30103 decimal digits.
            pub const DIGITS: u32 = ($digits - 1) * 30103 / 100000;
            pub const MAX_10_EXP: i32 = $max_exp * 30103 / 100000;
            pub const MIN_10_EXP: i32 = 1 - Self::MAX_10_EXP;
            pub const MAX_EXP: i32 = $max_exp;
            pub const MIN_EXP: i32 = 3 - $max_exp;
            pub const EPSILON: $ty = $ty::from_bits(($max_exp - $digits) << ($digits - 1));
            pub const MIN_POSITIVE: $ty = $ty::from_bits(1 << ($digits - 1));
            pub const INFINITY: $ty = $ty::from_bits((2 * $max_exp - 1) << ($digits - 1));
            pub const NEG_INFINITY: $ty = -Self::INFINITY;
            pub const MAX: $ty = $ty::from_bits(Self::INFINITY.to_bits() - 1);
            pub const MIN: $ty = -Self::MAX;
            pub const NAN: $ty = $ty::from_bits((4 * $max_exp - 1) << ($digits - 2));

            instructions!($ty: abs sqrt floor ceil trunc round_ties_even);

            pub fn to_bits(this: $ty) -> $bits {
                intrinsics::bitcast(this)
            }

            pub fn from_bits(bits: $bits) -> $ty {
                intrinsics::bitcast(bits)
            }

            #[allow(clippy::eq_op)]
            pub fn is_nan(this: $ty) -> bool {
                this != this
            }

            pub fn is_infinite(this: $ty) -> bool {
                this.abs() == $ty::INFINITY
            }

            pub fn is_finite(this: $ty) -> bool {
                this.abs() < $ty::INFINITY
            }

            pub fn is_normal(this: $ty) -> bool {
                this.is_finite() & (this.abs() >= $ty::MIN_POSITIVE)
            }

            pub fn is_subnormal(this: $ty) -> bool {
                (this != 0.0) & (this.abs() < $ty::MIN_POSITIVE)
            }

            pub fn classify(this: $ty) -> FpCategory {
                match this.abs() {
                    0.0 => FpCategory::Zero,
                    size if size < $ty::MIN_POSITIVE => FpCategory::Subnormal,
                    size if size < $ty::INFINITY => FpCategory::Normal,
                    size if size.is_nan() => FpCategory::Nan,
                    _ => FpCategory::Infinite,
                }
            }

            pub fn next_up(this: $ty) -> $ty {
                let bits = this.to_bits();
                let next = select(this == 0.0, 1, select(this > 0.0, bits + 1, bits - 1));
                $ty::from_bits(select(this < $ty::INFINITY, next, bits))
            }

            pub fn next_down(this: $ty) -> $ty {
                -(-this).next_up()
            }

            pub fn abs_sub(this: $ty, other: $ty) -> $ty {
                select(this <= other, 0.0, this - other)
            }

            /// It is rounded once: the sum is halved where that cannot overflow, and the parts elsewhere.
            pub fn midpoint(this: $ty, other: $ty) -> $ty {
                let is_small = (this.abs() <= $ty::MAX / 2.0) & (other.abs() <= $ty::MAX / 2.0);
                select(is_small, (this + other) * 0.5, this * 0.5 + other * 0.5)
            }

            #[allow(unsafe_code)]
            pub unsafe fn to_int_unchecked<I: Primitive>(this: $ty) -> I {
                if $digits == 24 { I::truncate_single(this as f32) } else { I::truncate(this as f64) }
            }

            pub fn is_sign_negative(this: $ty) -> bool {
                (this.to_bits() as $signed) < 0
            }

            pub fn is_sign_positive(this: $ty) -> bool {
                !this.is_sign_negative()
            }

            pub fn copysign(this: $ty, sign: $ty) -> $ty {
                let size = $bits::MAX >> 1;
                $ty::from_bits(this.to_bits() & size | sign.to_bits() & !size)
            }

            pub fn signum(this: $ty) -> $ty {
                select(this.is_nan(), $ty::NAN, $ty::copysign(1.0, this))
            }

            pub fn total_cmp(this: &$ty, other: &$ty) -> Ordering {
                let key = |x: $ty| {
                    let bits = x.to_bits() as $signed;
                    bits ^ (bits >> ($signed::BITS - 1) & $signed::MAX)
                };
                Ord::cmp(&key(*this), &key(*other))
            }

            pub fn min(this: $ty, other: $ty) -> $ty {
                intrinsics::min(this, other)
            }

            pub fn max(this: $ty, other: $ty) -> $ty {
                intrinsics::max(this, other)
            }

            pub fn clamp(this: $ty, least: $ty, greatest: $ty) -> $ty {
                assert!(
                    least <= greatest,
                    "min > max, or either was NaN. min = {least:?}, max = {greatest:?}"
                );
                let raised = select(this < least, least, this);
                select(raised > greatest, greatest, raised)
            }

            pub fn mul_add(this: $ty, factor: $ty, addend: $ty) -> $ty {
                intrinsics::fma(this, factor, addend)
            }

            pub fn recip(this: $ty) -> $ty {
                1.0 / this
            }

            pub fn fract(this: $ty) -> $ty {
                this - this.trunc()
            }

            pub fn round(this: $ty) -> $ty {
                // A whole half would round the float just under it up to 1.
                (this + $ty::copysign(0.5 - $ty::EPSILON / 4.0, this)).trunc()
            }

            pub fn rem_euclid(this: $ty, other: $ty) -> $ty {
                let rest = this % other;
                select(rest < 0.0, rest + other.abs(), rest)
            }

            pub fn div_euclid(this: $ty, other: $ty) -> $ty {
                let quotient = (this / other).trunc();
                if this % other < 0.0 { quotient + select(other > 0.0, -1.0, 1.0) } else { quotient }
            }

            pub fn powi(this: $ty, exponent: i32) -> $ty {
                let (mut base, mut power, mut left): ($ty, $ty, u32) = (this, 1.0, exponent.unsigned_abs());
                while left > 0 {
                    power = select(left & 1 == 1, power * base, power);
                    (base, left) = (base * base, left >> 1);
                }
                if exponent < 0 { 1.0 / power } else { power }
            }

            pub fn to_radians(this: $ty) -> $ty {
                this * (core::$ty::consts::PI / 180.0)
            }

            /// The factor is rounded once, from `f64`.
            pub fn to_degrees(this: $ty) -> $ty {
                this * (180.0 / core::f64::consts::PI) as $ty
            }
        }
    };
}

float!(f32, u32, i32, 24, 128);
float!(f64, u64, i64, 53, 1024);
