//! What generic kernels know of numbers.

use std::fmt::{Debug, Display};
use std::iter::Sum;
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use crate::DeviceCopy;

/// Only this crate can name it, and so implement [`Number`]. A bound on `Number` brings these
/// functions along, so they have names that a user's trait is unlikely to share.
pub trait Sealed: Sized {
    #[doc(hidden)]
    fn number_min(a: Self, b: Self) -> Self;
    #[doc(hidden)]
    fn number_max(a: Self, b: Self) -> Self;
    #[doc(hidden)]
    fn number_wrapping_add(a: Self, b: Self) -> Self;
    #[doc(hidden)]
    fn number_wrapping_neg(a: Self) -> Self;
}

/// The integers and the floats. It is sealed, as are the traits that build on it.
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

macro_rules! numbers {
    ($add:ident $neg:ident: $($ty:ty, $zero:expr, $one:expr;)*) => {$(
        impl Sealed for $ty {
            #[inline]
            fn number_min(a: Self, b: Self) -> Self {
                a.min(b)
            }

            #[inline]
            fn number_max(a: Self, b: Self) -> Self {
                a.max(b)
            }

            #[inline]
            fn number_wrapping_add(a: Self, b: Self) -> Self {
                a.$add(b)
            }

            #[inline]
            fn number_wrapping_neg(a: Self) -> Self {
                a.$neg()
            }
        }

        impl Number for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;
        }
    )*};
}

numbers! { wrapping_add wrapping_neg:
    i8, 0, 1; i16, 0, 1; i32, 0, 1; i64, 0, 1; i128, 0, 1; isize, 0, 1;
    u8, 0, 1; u16, 0, 1; u32, 0, 1; u64, 0, 1; u128, 0, 1; usize, 0, 1;
}
numbers! { add neg: f32, 0.0, 1.0; f64, 0.0, 1.0; }
#[cfg(feature = "half")]
numbers! { add neg:
    half::f16, half::f16::ZERO, half::f16::ONE;
    half::bf16, half::bf16::ZERO, half::bf16::ONE;
}
