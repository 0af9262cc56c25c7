//! What generic kernels know of numbers.

use std::fmt::{Debug, Display};
use std::iter::Sum;
use std::ops::{
    Add, AddAssign, BitAnd, BitOr, BitXor, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign,
    Sub, SubAssign,
};

use super::special;
use crate::DeviceCopy;

/// Only this crate can name it, and so implement [`Number`].
pub trait Sealed: Sized {
    #[doc(hidden)]
    fn __wrapping_add(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __wrapping_sub(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __min(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __max(self, other: Self) -> Self;
    #[doc(hidden)]
    fn __has_bits_of(self, other: Self) -> bool;
}

/// The integers of up to 64 bits, and the floats. It is sealed, as are the traits that build on it.
pub trait Number:
    Sealed
    + DeviceCopy
    + Debug
    + Display
    + Default
    + PartialOrd
    + Sum
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// 0
    const ZERO: Self;
    /// 1
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;
}

macro_rules! number {
    ($ty:ty: $add:ident $sub:ident, $zero:expr, $one:expr, $bits:expr) => {
        impl Sealed for $ty {
            fn __wrapping_add(self, other: Self) -> Self {
                self.$add(other)
            }

            fn __wrapping_sub(self, other: Self) -> Self {
                self.$sub(other)
            }

            fn __min(self, other: Self) -> Self {
                self.min(other)
            }

            fn __max(self, other: Self) -> Self {
                self.max(other)
            }

            fn __has_bits_of(self, other: Self) -> bool {
                $bits(self) == $bits(other)
            }
        }

        impl Number for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;
        }
    };
}

macro_rules! integers {
    ($($ty:ty),*) => { $(number!($ty: wrapping_add wrapping_sub, 0, 1, std::convert::identity);)* };
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// What [`atomic`](super::atomic) works on: the floats, and the integers of 32 and 64 bits.
#[diagnostic::on_unimplemented(
    message = "a GPU has no atomics for `{Self}`",
    label = "use a float, or an integer of 32 or 64 bits"
)]
pub trait Atomic: Number {}

/// What the atomics on bits work on: the integers of 32 and 64 bits.
pub trait AtomicInt:
    Atomic + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
}

macro_rules! implement {
    ($name:ident: $($ty:ty),*) => { $(impl $name for $ty {})* };
}

implement!(Atomic: i32, i64, isize, u32, u64, usize, f32, f64);
#[cfg(feature = "half")]
implement!(Atomic: half::f16, half::bf16);
implement!(AtomicInt: i32, i64, isize, u32, u64, usize);

/// Hands a macro the methods that are those of `f32`.
macro_rules! with_methods {
    ($apply:ident $($before:tt)*) => {
        $apply! { $($before)*
            abs() signum() floor() ceil() round() trunc() fract() recip() sqrt() cbrt() exp() exp2() exp_m1() ln()
            log2() log10() ln_1p() sin() cos() tan() asin() acos() atan() sinh() cosh() tanh() asinh() acosh() atanh()
            min(other) max(other) copysign(sign) powf(exponent) atan2(x) hypot(other) mul_add(factor, addend)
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

/// `f32` and `f64`, and with the `half` feature `f16` and `bf16`, which compute in `f32`.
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

macro_rules! forward {
    ($wide:ident $narrow:ident; $($name:ident($($arg:ident),*))*) => {$(
        #[inline]
        #[track_caller]
        fn $name(self $(, $arg: Self)*) -> Self {
            <Self as Float>::$narrow($wide::$name(self.into() $(, $arg.into())*))
        }
    )*};
}

/// `$narrow` rounds a `$wide` to the type.
macro_rules! float {
    ($ty:ty: $wide:ident $narrow:ident, $zero:expr, $one:expr, $from_f32:expr, $from_f64:expr) => {
        number!($ty: add sub, $zero, $one, <$ty>::to_bits);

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
                f64::from(self) as f32
            }

            #[inline]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline]
            fn rsqrt(self) -> Self {
                $from_f64(f64::from(self).sqrt().recip())
            }

            fn erf(self) -> Self {
                $from_f64(special::erf(self.into()))
            }

            fn erfc(self) -> Self {
                $from_f64(special::erfc(self.into()))
            }

            #[inline]
            fn powi(self, exponent: i32) -> Self {
                <Self as Float>::$narrow($wide::powi(self.into(), exponent))
            }

            #[inline]
            fn is_nan(self) -> bool {
                <$ty>::is_nan(self)
            }

            #[inline]
            fn is_finite(self) -> bool {
                <$ty>::is_finite(self)
            }

            #[inline]
            fn is_infinite(self) -> bool {
                <$ty>::is_infinite(self)
            }

            with_methods!(forward $wide $narrow;);
        }
    };
}

float!(f32: f32 from_f32, 0.0, 1.0, f32::from, |value: f64| value as f32);
float!(f64: f64 from_f64, 0.0, 1.0, f64::from, f64::from);
#[cfg(feature = "half")]
float!(half::f16: f32 from_f32, half::f16::ZERO, half::f16::ONE, half::f16::from_f32, half::f16::from_f64);
#[cfg(feature = "half")]
float!(half::bf16: f32 from_f32, half::bf16::ZERO, half::bf16::ONE, half::bf16::from_f32, half::bf16::from_f64);
