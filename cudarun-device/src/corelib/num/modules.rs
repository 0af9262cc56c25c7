//! The modules that are named after the number types.

macro_rules! integers {
    ($($ty:ident)*) => {$(
        pub mod $ty {
            pub const MIN: $ty = <$ty>::MIN;
            pub const MAX: $ty = <$ty>::MAX;
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! floats {
    ($($ty:ident)*) => {$(
        pub mod $ty {
            pub const MIN: $ty = <$ty>::MIN;
            pub const MAX: $ty = <$ty>::MAX;
            pub const MIN_POSITIVE: $ty = <$ty>::MIN_POSITIVE;
            pub const EPSILON: $ty = <$ty>::EPSILON;
            pub const INFINITY: $ty = <$ty>::INFINITY;
            pub const NEG_INFINITY: $ty = <$ty>::NEG_INFINITY;
            pub const NAN: $ty = <$ty>::NAN;
            pub const MANTISSA_DIGITS: u32 = <$ty>::MANTISSA_DIGITS;
            pub const RADIX: u32 = <$ty>::RADIX;
            pub const DIGITS: u32 = <$ty>::DIGITS;
            pub const MIN_10_EXP: i32 = <$ty>::MIN_10_EXP;
            pub const MAX_10_EXP: i32 = <$ty>::MAX_10_EXP;
            pub const MIN_EXP: i32 = <$ty>::MIN_EXP;
            pub const MAX_EXP: i32 = <$ty>::MAX_EXP;

            #[allow(clippy::approx_constant, clippy::excessive_precision)]
            pub mod consts {
                pub const PI: $ty = 3.141592653589793238462643;
                pub const TAU: $ty = 2.0 * PI;
                pub const FRAC_PI_2: $ty = PI / 2.0;
                pub const FRAC_PI_3: $ty = 1.047197551196597746154214;
                pub const FRAC_PI_4: $ty = PI / 4.0;
                pub const FRAC_PI_6: $ty = FRAC_PI_3 / 2.0;
                pub const FRAC_PI_8: $ty = PI / 8.0;
                pub const FRAC_1_PI: $ty = 0.318309886183790671537768;
                pub const FRAC_2_PI: $ty = 2.0 * FRAC_1_PI;
                pub const FRAC_2_SQRT_PI: $ty = 1.128379167095512573896159;
                pub const SQRT_2: $ty = 1.414213562373095048801689;
                pub const FRAC_1_SQRT_2: $ty = SQRT_2 / 2.0;
                pub const E: $ty = 2.718281828459045235360287;
                #[cfg(not(before = "1.94"))]
                pub const EULER_GAMMA: $ty = 0.577215664901532860606512;
                #[cfg(not(before = "1.94"))]
                pub const GOLDEN_RATIO: $ty = 1.618033988749894848204587;
                pub const LOG2_E: $ty = 1.442695040888963407359925;
                pub const LOG2_10: $ty = 3.321928094887362347870319;
                pub const LOG10_E: $ty = 0.434294481903251827651129;
                pub const LOG10_2: $ty = 0.301029995663981195213739;
                pub const LN_2: $ty = 0.693147180559945309417232;
                pub const LN_10: $ty = 2.302585092994045684017991;
            }
        }
    )*};
}

floats!(f32 f64);
