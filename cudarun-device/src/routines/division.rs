//! Division that is correctly rounded, from a reciprocal that is good to 20 bits.

use super::format::{Double, Single};
use crate::intrinsics::{cold, reciprocal_approx, select};

macro_rules! division {
    ($name:ident, $moderate:ident, $ty:ident, $format:ident, $bits:ident, $range:literal) => {
        /// For positive numbers that are far from overflow and underflow.
        fn $moderate(a: $ty, b: $ty) -> $ty {
            let mut inverse = reciprocal_approx(b);
            if $bits::BITS == 64 {
                inverse = inverse.mul_add(-b, 1.0).mul_add(inverse, inverse);
            }
            // It aims low by more than its error and far less than a digit, so it is right or one too small.
            let (guess, bias) = (a * inverse, -$format::power(-7 - $format::FRACTION_BITS as i32));
            let low = a.mul_add(bias, guess.mul_add(-b, a)).mul_add(inverse, guess);
            let high = $ty::from_bits(low.to_bits() + 1);
            select(low.mul_add(-b, a) > (high - low) * 0.5 * b, high, low)
        }

        pub fn $name(a: $ty, b: $ty) -> $ty {
            let (x, y) = ($format::size(a), $format::size(b));
            let sign = $format::sign(a) ^ $format::sign(b);
            let size = if !($format::is_within(x, -$range, $range)
                & $format::is_within(y, -$range, $range))
            {
                cold();
                if (x.min(y) == 0) | (x.max(y) >= $format::INFINITY) {
                    let is_nan = (x == y) | (x.max(y) > $format::INFINITY);
                    select(is_nan, $ty::NAN.to_bits(), select(x > y, $format::INFINITY, 0))
                } else {
                    let ((top, top_k), (bottom, bottom_k)) =
                        ($format::spread(x), $format::spread(y));
                    let quotient = $moderate(top, bottom);
                    $format::scale(quotient, quotient.mul_add(-bottom, top), top_k - bottom_k)
                }
            } else {
                $moderate($ty::from_bits(x), $ty::from_bits(y)).to_bits()
            };
            $ty::from_bits(size | sign)
        }
    };
}

division!(div_f32, moderate_f32, f32, Single, u32, 48);
division!(div_f64, moderate_f64, f64, Double, u64, 384);
