//! Integers that are not zero. Unlike the real ones they lend no niche, and no kernel can ask for the size of an `Option`.

use core::convert::identity;

use super::TryFromIntError;
use super::primitive::Primitive;
use crate::corelib::convert::{From, TryFrom};
use crate::corelib::ops::classes::{Scalar, Signed};
use crate::corelib::ops::{BitOr, BitOrAssign, Div, DivAssign, Neg, Rem, RemAssign};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct NonZero<T>(pub(super) T);

impl<T: Primitive> NonZero<T> {
    pub fn new(value: T) -> Option<Self> {
        if value == T::NOUGHT { None } else { Some(Self(value)) }
    }

    #[allow(unsafe_code)]
    pub unsafe fn new_unchecked(value: T) -> Self {
        Self(value)
    }
}

impl<T> NonZero<T> {
    pub fn get(self) -> T {
        self.0
    }
}

impl<T: Primitive> From<NonZero<T>> for T {
    fn from(value: NonZero<T>) -> T {
        value.0
    }
}

impl<T: Primitive + Signed> Neg for NonZero<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! unions {
    ($($left:ty, $right:ty, |$a:ident, $b:ident| $value:expr;)*) => {$(
        impl<T: Primitive> BitOr<$right> for $left where (T,): Scalar {
            type Output = NonZero<T>;

            fn bitor(self, $b: $right) -> NonZero<T> {
                let $a = self;
                NonZero($value)
            }
        }
    )*};
}

unions! {
    NonZero<T>, NonZero<T>, |a, b| a.0 | b.0;
    NonZero<T>, T, |a, b| a.0 | b;
    T, NonZero<T>, |a, b| a | b.0;
}

impl<T: Primitive, R> BitOrAssign<R> for NonZero<T>
where
    Self: BitOr<R, Output = Self>,
{
    fn bitor_assign(&mut self, other: R) {
        *self = <Self as BitOr<R>>::bitor(*self, other);
    }
}

macro_rules! divisions {
    ($($op:ident $method:ident $assign:ident $assign_method:ident $sign:tt;)*) => {$(
        impl<T: Primitive> $op<NonZero<T>> for T where (T,): Scalar {
            type Output = T;

            fn $method(self, other: NonZero<T>) -> T {
                self $sign other.0
            }
        }

        impl<T: Primitive> $assign<NonZero<T>> for T where (T,): Scalar {
            fn $assign_method(&mut self, other: NonZero<T>) {
                *self = *self $sign other.0;
            }
        }
    )*};
}

divisions!(Div div DivAssign div_assign /; Rem rem RemAssign rem_assign %;);

fn checked<T>(value: Option<T>) -> Option<NonZero<T>> {
    Some(NonZero(value?))
}

fn overflowing<T>((value, has_overflowed): (T, bool)) -> (NonZero<T>, bool) {
    (NonZero(value), has_overflowed)
}

/// Each calls the integer's method, and gives its result to `$wrap`.
macro_rules! methods {
    ($output:ty, $wrap:ident: $($name:ident($($arg:ident: $ty:ident $(. $field:tt)?)?))*) => {$(
        pub fn $name(self $(, $arg: $ty)?) -> $output {
            $wrap(self.0.$name($($arg $(. $field)?)?))
        }
    )*};
}

macro_rules! common {
    ($alias:ident $ty:ident $least:expr) => {
        pub type $alias = NonZero<$ty>;

        impl NonZero<$ty> {
            pub const BITS: u32 = $ty::BITS;
            pub const MIN: Self = Self($least);
            pub const MAX: Self = Self($ty::MAX);

            methods!(u32, identity: leading_zeros() trailing_zeros());
            methods!(NonZero<u32>, NonZero: count_ones());
            methods!(Self, NonZero: saturating_mul(other: Self.0) saturating_pow(exponent: u32));
            methods!(Option<Self>, checked: checked_mul(other: Self.0) checked_pow(exponent: u32));
        }

        impl TryFrom<$ty> for NonZero<$ty> {
            type Error = TryFromIntError;

            fn try_from(value: $ty) -> Result<Self, TryFromIntError> {
                Self::new(value).ok_or(TryFromIntError(()))
            }
        }
    };
}

macro_rules! pairs {
    ($($signed_alias:ident $signed:ident $unsigned_alias:ident $unsigned:ident,)*) => {$(
        common!($signed_alias $signed $signed::MIN);
        common!($unsigned_alias $unsigned 1);

        impl NonZero<$signed> {
            methods!(bool, identity: is_positive() is_negative());
            methods!(Self, NonZero: abs() saturating_abs() wrapping_abs() saturating_neg() wrapping_neg());
            methods!(NonZero<$unsigned>, NonZero: unsigned_abs() cast_unsigned());
            methods!(Option<Self>, checked: checked_abs() checked_neg());
            methods!((Self, bool), overflowing: overflowing_abs() overflowing_neg());
        }

        impl NonZero<$unsigned> {
            methods!(bool, identity: is_power_of_two());
            methods!(u32, identity: ilog2() ilog10());
            methods!(Self, NonZero: saturating_add(other: $unsigned) midpoint(other: Self.0) isqrt());
            #[cfg(not(before = "1.92"))]
            methods!(Self, NonZero: div_ceil(other: Self.0));
            methods!(NonZero<$signed>, NonZero: cast_signed());
            methods!(Option<Self>, checked: checked_add(other: $unsigned) checked_next_power_of_two());
        }
    )*};
}

pairs! {
    NonZeroI8 i8 NonZeroU8 u8,
    NonZeroI16 i16 NonZeroU16 u16,
    NonZeroI32 i32 NonZeroU32 u32,
    NonZeroI64 i64 NonZeroU64 u64,
    NonZeroI128 i128 NonZeroU128 u128,
    NonZeroIsize isize NonZeroUsize usize,
}
