//! The floats' own members. `math` tests how near the approximate ones are.

macro_rules! floats {
    ($($exact:ident $near:ident $owner:literal $ty:ident;)*) => {
        tables! {$(
            mod $exact for $owner {
                fn special(n: u32) -> $ty {
                    let edges = [0.0, $ty::INFINITY, $ty::NAN, $ty::MAX, $ty::MIN_POSITIVE, $ty::from_bits(1), 2.5];
                    let size = edges.get(n as usize / 2).copied().unwrap_or(noise(n, 0) as u32 as $ty / 1000.0);
                    if n % 2 == 0 { size } else { -size }
                }
            }
            |n| (x, y) = (special(n), (n as $ty - 20.25) * 1.5), state ();
            {
                Is: x => floor ceil round round_ties_even trunc fract sqrt abs signum recip to_degrees to_radians
                    next_up next_down is_nan is_infinite is_finite is_subnormal is_normal is_sign_positive
                    is_sign_negative to_bits to_be_bytes to_le_bytes to_ne_bytes, ();
                Is: x => div_euclid rem_euclid abs_sub max min midpoint copysign, (y);
                Is: x => mul_add, (y, 0.1);
                Is: x => clamp, (-3.0, 70.0);
                Is: x => total_cmp, (&y);
            }
            {
                RADIX MANTISSA_DIGITS DIGITS: [$ty::RADIX, $ty::MANTISSA_DIGITS, $ty::DIGITS];
                MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP: [$ty::MIN_EXP, $ty::MAX_EXP, $ty::MIN_10_EXP, $ty::MAX_10_EXP];
                EPSILON MIN MIN_POSITIVE MAX: [$ty::EPSILON, $ty::MIN, $ty::MIN_POSITIVE, $ty::MAX];
                NAN INFINITY NEG_INFINITY: [$ty::NAN, $ty::INFINITY, $ty::NEG_INFINITY];
                midpoint: [x.midpoint(x), x.midpoint($ty::MAX), x.midpoint($ty::from_bits(3))];
                classify: (x.classify() as u8, x.classify() == core::num::FpCategory::Normal);
                to_int_unchecked: y.to_int_unchecked::<i16>();
                from_bits: $ty::from_bits(noise(n, 1) as _);
                from_be_bytes from_le_bytes: [$ty::from_be_bytes(y.to_le_bytes()), $ty::from_le_bytes(y.to_be_bytes())];
                from_ne_bytes: $ty::from_ne_bytes(y.to_be_bytes());
            }

            mod $near for $owner within 8 ulps {}
            |n| x = (n + 1) as $ty / 70.0, state ();
            {
                Is: x => exp exp2 exp_m1 ln log2 log10 ln_1p cbrt sin cos tan sin_cos asin acos atan sinh cosh tanh
                    asinh atanh, ();
                Is: (x + 2.0) => acosh, ();
                Is: x => powf log hypot atan2, (2.5);
                Is: x => powi, (n as i32 % 7 - 3);
            }
            {}
        )*}
    };
}

floats!(exact_f32 near_f32 "f32" f32; exact_f64 near_f64 "f64" f64;);
