use cudarun_device::corelib::{self, Methods};

use crate::{pairs, words};

macro_rules! constants {
    ($ty:ident: $($own:ident)*; $($name:ident)*) => {
        $(same!(: [Methods::<$ty>::$own, corelib::$ty::$own].map($ty::to_bits), [$ty::$own.to_bits(); 2]);)*
        $(same!(: corelib::$ty::consts::$name, std::$ty::consts::$name);)*
    };
}

/// The accuracy of these has tests of its own. Here each only has to be the right function.
macro_rules! close {
    ($ty:ident $args:tt: $($name:ident)*) => {$(
        let (ours, real) = (Methods::<$ty>::$name $args, $ty::$name $args);
        assert!((ours - real).abs() <= 1e-5 * real.abs(), "{}: {ours} for {real}", stringify!($name));
    )*};
}

macro_rules! floats {
    ($($test:ident $ty:ident $bits:ident,)*) => {$(
        #[test]
        fn $test() {
            constants!($ty: MIN MAX MIN_POSITIVE EPSILON INFINITY NEG_INFINITY NAN;
                PI TAU FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8 FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI
                SQRT_2 FRAC_1_SQRT_2 E LOG2_E LOG2_10 LOG10_E LOG10_2 LN_2 LN_10 EULER_GAMMA GOLDEN_RATIO);
            same!(: (Methods::<$ty>::MANTISSA_DIGITS, Methods::<$ty>::MIN_EXP, Methods::<$ty>::MAX_EXP),
                ($ty::MANTISSA_DIGITS, $ty::MIN_EXP, $ty::MAX_EXP));

            let edges = [0.0, 0.5, $ty::next_down(0.5), 1.0, 1.5, 2.5, 7.0, 1.0 / $ty::EPSILON - 0.5,
                $ty::MIN_POSITIVE, $ty::MIN_POSITIVE / 4.0, $ty::MAX, $ty::INFINITY, $ty::NAN];
            let others = words().into_iter().flat_map(|word| [$ty::from_bits(word as $bits), word as i16 as $ty / 8.0]);
            let values: Vec<$ty> = edges.into_iter().flat_map(|x| [x, -x]).chain(others).collect();
            for &a in &values {
                methods!($ty, a(): abs sqrt floor ceil trunc round round_ties_even fract recip signum to_bits
                    to_le_bytes is_nan is_infinite is_finite is_normal is_subnormal is_sign_negative
                    is_sign_positive to_radians to_degrees classify next_up next_down to_be_bytes);
                let (bits, bytes) = (a.to_bits(), a.to_le_bytes());
                methods!($ty, bits(): from_bits);
                methods!($ty, bytes(): from_le_bytes);
            }
            for (a, b) in pairs(&values) {
                methods!($ty, a(b): copysign rem_euclid div_euclid midpoint);
                methods!($ty, a(b, 0.25): mul_add);
                methods!($ty, a(b, 2.0): clamp);
                same!(a b: Methods::<$ty>::total_cmp(&a, &b), a.total_cmp(&b));
                // The sign of a zero from these is left open.
                same!(a b: [Methods::<$ty>::min(a, b) + 0.0, Methods::<$ty>::max(a, b) + 0.0], [a.min(b) + 0.0, a.max(b) + 0.0]);
            }

            close!($ty(0.3): exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh
                asinh atanh cbrt);
            close!($ty(1.3): acosh);
            close!($ty(0.3, 1.7): atan2 hypot log powf);
            for exponent in -9..9 {
                close!($ty(-1.3, exponent): powi);
            }
            same!(: Methods::<$ty>::sin_cos(0.3), (Methods::<$ty>::sin(0.3), Methods::<$ty>::cos(0.3)));
        }
    )*};
}

floats! {
    singles f32 u32,
    doubles f64 u64,
}
