//! Arithmetic that keeps subnormals, from instructions that do not.

use super::format::{Double, Single};
use super::fused::fma_f32;
use crate::intrinsics::{cold, select};

/// The least subnormal is `2^-$least`.
macro_rules! unflushed {
    ($module:ident, $ty:ident, $format:ident, $bits:ident, $least:literal) => {
        pub mod $module {
            use super::{cold, select, $format};

            /// The size of the least normal number.
            const NORMAL: $bits = 1 << $format::FRACTION_BITS;
            /// Adding this to the size of a normal number has it count least subnormals.
            const TO_UNITS: $bits = $least << $format::FRACTION_BITS;

            pub(super) fn is_subnormal(x: $ty) -> bool {
                $format::size(x).wrapping_sub(1) < NORMAL - 1
            }

            /// Unless both are tiny, a subnormal one counts for no more than a zero in a sum or a comparison.
            fn are_tiny(a: $ty, b: $ty) -> bool {
                let limit = $format::power(2 * $format::FRACTION_BITS as i32 + 3 - $least);
                $format::size(a).max($format::size(b)) < limit.to_bits()
            }

            /// A tiny number, in least subnormals.
            pub(super) fn units(x: $ty) -> $ty {
                let size = $format::size(x);
                let scaled =
                    select(size < NORMAL, (size as $ty).to_bits(), size.wrapping_add(TO_UNITS));
                $ty::from_bits(scaled | $format::sign(x))
            }

            /// Two numbers that compare as these should.
            fn comparable(a: $ty, b: $ty) -> ($ty, $ty) {
                if are_tiny(a, b) {
                    cold();
                    return (units(a), units(b));
                }
                (a, b)
            }

            /// A number that is not subnormal, between the same whole ones.
            fn normal(x: $ty) -> $ty {
                $ty::from_bits(x.to_bits() | select(is_subnormal(x), NORMAL, 0))
            }

            /// Whether `result` may be wrong, if it came from the product of `a` and `b`.
            pub(super) fn is_spoilt(a: $ty, b: $ty, result: $ty) -> bool {
                let has_vanished = ($format::size(result) < NORMAL) & (a != 0.0) & (b != 0.0);
                is_subnormal(a) | is_subnormal(b) | has_vanished
            }

            pub fn add(a: $ty, b: $ty) -> $ty {
                if are_tiny(a, b) {
                    cold();
                    let sum = units(a) + units(b);
                    let (is_small, size) = (sum.abs() < NORMAL as $ty, $format::size(sum));
                    // A count that is less than this is in the last digits of their sum.
                    let count = (sum.abs() + NORMAL as $ty).to_bits() & (NORMAL - 1);
                    let size = select(is_small, count, size.wrapping_sub(TO_UNITS));
                    return $ty::from_bits(size | $format::sign(sum));
                }
                a + b
            }

            pub fn sub(a: $ty, b: $ty) -> $ty {
                add(a, -b)
            }

            pub fn mul(a: $ty, b: $ty) -> $ty {
                let (product, x, y) = (normal(a) * normal(b), $format::size(a), $format::size(b));
                if is_spoilt(a, b, product) & (x.min(y) != 0) & (x.max(y) < $format::INFINITY) {
                    cold();
                    let ((x, x_k), (y, y_k)) = ($format::spread(x), $format::spread(y));
                    let size = $format::scale(x * y, x.mul_add(y, -(x * y)), x_k + y_k);
                    return $ty::from_bits(size | $format::sign(product));
                }
                product
            }

            pub fn eq(a: $ty, b: $ty) -> bool {
                let (a, b) = comparable(a, b);
                a == b
            }

            pub fn ne(a: $ty, b: $ty) -> bool {
                !eq(a, b)
            }

            pub fn lt(a: $ty, b: $ty) -> bool {
                let (a, b) = comparable(a, b);
                a < b
            }

            pub fn le(a: $ty, b: $ty) -> bool {
                let (a, b) = comparable(a, b);
                a <= b
            }

            pub fn min(a: $ty, b: $ty) -> $ty {
                $ty::from_bits(select(lt(b, a) | a.is_nan(), b.to_bits(), a.to_bits()))
            }

            pub fn max(a: $ty, b: $ty) -> $ty {
                $ty::from_bits(select(lt(a, b) | a.is_nan(), b.to_bits(), a.to_bits()))
            }

            pub fn floor(x: $ty) -> $ty {
                normal(x).floor()
            }

            pub fn ceil(x: $ty) -> $ty {
                normal(x).ceil()
            }
        }
    };
}

unflushed!(unflushed32, f32, Single, u32, 149);
unflushed!(unflushed64, f64, Double, u64, 1074);

pub fn unflushed_fma(a: f32, b: f32, c: f32) -> f32 {
    let sum = a.mul_add(b, c);
    if unflushed32::is_spoilt(a, b, sum) | unflushed32::is_subnormal(c) {
        cold();
        return fma_f32(a, b, c);
    }
    sum
}

pub fn unflushed_to_f64(x: f32) -> f64 {
    let tiny = unflushed32::units(x) as f64 * Double::power(-149);
    select(unflushed32::is_subnormal(x), tiny, x as f64)
}

pub fn unflushed_to_f32(x: f64) -> f32 {
    let count = (x.abs() * Double::power(149)).round_ties_even() as u32;
    let tiny = count | (Double::sign(x) >> 32) as u32;
    f32::from_bits(select(x.abs() < Double::power(-126), tiny, (x as f32).to_bits()))
}
