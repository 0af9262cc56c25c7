//! Normal values. The logarithm, sine and cosine are Taylor series in operations that IEEE 754 defines exactly,
//! since the host's own functions differ from a kernel's in their last bits.

use super::Philox;

/// What [`Philox::normal`] gives: `f32` or `f64`.
pub trait RandomFloat: Sized {
    #[doc(hidden)]
    fn random_normals(generator: &mut Philox) -> (Self, Self);
}

/// A series' terms are listed from the last, by what its coefficients are the inverses of.
macro_rules! normal {
    ($module:ident $ty:ident $word:ident $signed:ident $next:ident;
        $last_ln:literal $($ln:literal)*; $last_sin:literal $($sin:literal)*; $last_cos:literal $($cos:literal)*) => {
        mod $module {
            use core::$ty::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

            /// `sqrt(-2 ln u)`, where `u` is the middle of the word's share of 0 to 1.
            #[inline]
            pub fn radius(word: $word) -> $ty {
                let (bits, shift) = ((word as $ty + 0.5).to_bits(), $ty::MANTISSA_DIGITS - 1);
                let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits()) as $signed >> shift;
                let near_one = $ty::from_bits(bits.wrapping_sub((exponent << shift) as $word));
                // The logarithm of that is `2 atanh s`.
                let s = (near_one - 1.0) / (near_one + 1.0);
                let (square, sum): ($ty, $ty) = (s * s, 1.0 / $last_ln);
                $(let sum = sum * square + 1.0 / $ln;)*
                let halvings = ($word::BITS as i32 - exponent as i32) as $ty;
                (halvings * (2.0 * LN_2) - 4.0 * s * sum).sqrt()
            }

            /// The cosine and sine of the word's share of a turn.
            #[inline]
            pub fn direction(word: $word) -> ($ty, $ty) {
                let quarters = word.wrapping_add(1 << ($word::BITS - 3)) >> ($word::BITS - 2);
                let rest = (word << 2) as $signed as $ty * (FRAC_PI_2 / $word::MAX as $ty);
                let (square, sine, cosine): ($ty, $ty, $ty) = (rest * rest, 1.0 / $last_sin, 1.0 / $last_cos);
                $(let sine = 1.0 / $sin - square * sine;)*
                $(let cosine = 1.0 / $cos - square * cosine;)*
                let (x, y) = if quarters & 1 == 0 { (cosine, rest * sine) } else { (-rest * sine, cosine) };
                if quarters & 2 == 0 { (x, y) } else { (-x, -y) }
            }
        }

        impl RandomFloat for $ty {
            #[inline]
            fn random_normals(generator: &mut Philox) -> (Self, Self) {
                let radius = $module::radius(generator.$next());
                let (x, y) = $module::direction(generator.$next());
                (radius * x, radius * y)
            }
        }
    };
}

normal! { single f32 u32 i32 next_u32;
    9.0 7.0 5.0 3.0 1.0;
    362880.0 5040.0 120.0 6.0 1.0;
    40320.0 720.0 24.0 2.0 1.0
}
normal! { double f64 u64 i64 next_u64;
    19.0 17.0 15.0 13.0 11.0 9.0 7.0 5.0 3.0 1.0;
    1307674368000.0 6227020800.0 39916800.0 362880.0 5040.0 120.0 6.0 1.0;
    20922789888000.0 87178291200.0 479001600.0 3628800.0 40320.0 720.0 24.0 2.0 1.0
}
