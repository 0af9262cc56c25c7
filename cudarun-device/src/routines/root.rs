//! Square roots that are correctly rounded, from an inverse root that is good to 20 bits.

use super::format::{Double, Single};
use crate::intrinsics::{cold, rsqrt_approx, select};

macro_rules! root {
    ($name:ident, $moderate:ident, $ty:ident, $format:ident, $bits:ident, $max_exp:literal) => {
        /// For a finite number that is positive, and far from underflow.
        fn $moderate(x: $ty) -> $ty {
            let mut inverse = rsqrt_approx(x);
            if $bits::BITS == 64 {
                inverse = (x * inverse).mul_add(-0.5 * inverse, 0.5).mul_add(inverse, inverse);
            }
            // It aims low by more than its error and far less than a digit, so it is right or one too small.
            let (guess, bias) = (x * inverse, $format::power(-6 - $format::FRACTION_BITS as i32));
            let low = x.mul_add(bias, guess.mul_add(guess, -x)).mul_add(-0.5 * inverse, guess);
            let high = $ty::from_bits(low.to_bits() + 1);
            // Tuckerman's test: no float lies between this product and the square of the middle.
            select(low.mul_add(high, -x) < 0.0, high, low)
        }

        pub fn $name(x: $ty) -> $ty {
            let bits = x.to_bits();
            if !$format::is_within(bits, -64, $max_exp) {
                cold();
                let (whole, k) = $format::spread($format::size(x));
                let root = $moderate(select(k & 1 == 0, whole, whole + whole));
                let is_itself = ($format::size(x) == 0) | (bits == $format::INFINITY);
                let edge = select(is_itself, x, $ty::NAN);
                let is_edge = is_itself | (bits > $format::INFINITY);
                return select(is_edge, edge, root * $format::power(k >> 1));
            }
            $moderate(x)
        }
    };
}

root!(sqrt_f32, moderate_f32, f32, Single, u32, 128);
root!(sqrt_f64, moderate_f64, f64, Double, u64, 1024);
