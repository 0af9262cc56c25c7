//! What generic kernels know of floats.

use std::ops::Neg;

use super::{Atomic, Number};

/// Hands a macro the methods that are those of `f32`.
macro_rules! with_methods {
    ($apply:ident $($before:tt)*) => {
        $apply! { $($before)*
            signum() floor() ceil() round() trunc() fract() recip() sqrt() cbrt() exp() exp2() exp_m1() ln()
            log2() log10() ln_1p() sin() cos() tan() asin() acos() atan() sinh() cosh() tanh() asinh() acosh() atanh()
            min(other) max(other) powf(exponent) atan2(x) hypot(other) mul_add(factor, addend)
            clamp(least, greatest)
        }
    };
}

macro_rules! declare {
    ($($name:ident($($arg:ident),*))*) => {$(
        #[doc = concat!("As [`f32::", stringify!($name), "`].")]
        #[must_use]
        fn $name(self $(, $arg: Self)*) -> Self;
    )*};
}

/// `f32` and `f64`, and with the `half` feature `f16` and `bf16`, whose results are those of `f32`, rounded.
pub trait Float: Number + Atomic + Neg<Output = Self> {
    /// The distance from 1 to the next value.
    const EPSILON: Self;
    /// The least positive value that is not subnormal.
    const MIN_POSITIVE: Self;
    /// Infinity.
    const INFINITY: Self;
    /// Negative infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;

    /// The nearest value.
    fn from_f32(value: f32) -> Self;
    /// The nearest value.
    fn from_f64(value: f64) -> Self;
    /// The nearest `f32`.
    fn to_f32(self) -> f32;
    /// The same value.
    fn to_f64(self) -> f64;
    /// `1 / sqrt(self)`
    #[must_use]
    fn rsqrt(self) -> Self;
    /// The error function.
    #[must_use]
    fn erf(self) -> Self;
    /// `1 - erf(self)`, with no loss of precision.
    #[must_use]
    fn erfc(self) -> Self;
    /// As [`f32::abs`].
    #[must_use]
    fn abs(self) -> Self;
    /// As [`f32::copysign`].
    #[must_use]
    fn copysign(self, sign: Self) -> Self;
    /// As [`f32::powi`].
    #[must_use]
    fn powi(self, exponent: i32) -> Self;
    /// As [`f32::is_nan`].
    fn is_nan(self) -> bool;
    /// As [`f32::is_finite`].
    fn is_finite(self) -> bool;
    /// As [`f32::is_infinite`].
    fn is_infinite(self) -> bool;

    with_methods!(declare);
}

/// Each method is that of `$wide`, whose result `$narrow` rounds.
macro_rules! forward {
    ($wide:ident $narrow:ident; $($name:ident($($arg:ident),*))*) => {$(
        #[inline]
        #[track_caller]
        fn $name(self $(, $arg: Self)*) -> Self {
            <Self as Float>::$narrow($wide::$name($wide::from(self) $(, $wide::from($arg))*))
        }
    )*};
}

/// The methods that `std` lacks. The host has its own, since the kernels' need a GPU's instructions.
macro_rules! special {
    ($wide:ident $narrow:ident $module:ident; $($name:ident)*) => {$(
        #[cfg(kernel)]
        fn $name(self) -> Self {
            <Self as Float>::$narrow(crate::special::$module::$name($wide::from(self)))
        }

        #[cfg(not(kernel))]
        #[inline]
        fn $name(self) -> Self {
            <Self as Float>::from_f64(super::host::$name(self.into()))
        }
    )*};
}

macro_rules! float {
    ($ty:ty, $wide:ident $narrow:ident $module:ident, $from_f32:expr, $from_f64:expr, $abs:expr) => {
        impl Float for $ty {
            const EPSILON: Self = <$ty>::EPSILON;
            const MIN_POSITIVE: Self = <$ty>::MIN_POSITIVE;
            const INFINITY: Self = <$ty>::INFINITY;
            const NEG_INFINITY: Self = <$ty>::NEG_INFINITY;
            const NAN: Self = <$ty>::NAN;

            #[inline]
            fn from_f32(value: f32) -> Self {
                $from_f32(value)
            }

            #[inline]
            fn from_f64(value: f64) -> Self {
                $from_f64(value)
            }

            #[inline]
            fn to_f32(self) -> f32 {
                $wide::from(self) as f32
            }

            #[inline]
            fn to_f64(self) -> f64 {
                f64::from(self)
            }

            // These two do not go through `$wide`, since a conversion may change a NaN.
            #[inline]
            fn abs(self) -> Self {
                $abs(self)
            }

            #[inline]
            fn copysign(self, sign: Self) -> Self {
                <$ty>::copysign(self, sign)
            }

            #[inline]
            fn powi(self, exponent: i32) -> Self {
                <Self as Float>::$narrow($wide::from(self).powi(exponent))
            }

            #[inline]
            fn is_nan(self) -> bool {
                $wide::from(self).is_nan()
            }

            #[inline]
            fn is_finite(self) -> bool {
                $wide::from(self).is_finite()
            }

            #[inline]
            fn is_infinite(self) -> bool {
                $wide::from(self).is_infinite()
            }

            special!($wide $narrow $module; rsqrt erf erfc);
            with_methods!(forward $wide $narrow;);
        }
    };
}

float!(f32, f32 from_f32 single, f32::from, |value: f64| value as f32, f32::abs);
float!(f64, f64 from_f64 double, f64::from, f64::from, f64::abs);
#[cfg(feature = "half")]
float!(half::f16, f32 from_f32 single, half::f16::from_f32, half::f16::from_f64, |x: half::f16| x.copysign(half::f16::ONE));
#[cfg(feature = "half")]
float!(half::bf16, f32 from_f32 single, half::bf16::from_f32, half::bf16::from_f64, |x: half::bf16| x.copysign(half::bf16::ONE));
