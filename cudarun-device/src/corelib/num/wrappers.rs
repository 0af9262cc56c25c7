//! `Wrapping` and `Saturating`. As in `ops`, one impl stands for many of the real ones.

use core::convert::identity;

use super::primitive::Primitive;
use crate::corelib::iter::{Iterator, Product, Sum};
use crate::corelib::ops::classes::Signed;
use crate::corelib::ops::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Wrapping<T>(pub T);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Saturating<T>(pub T);

/// A `T`, or a reference to one.
pub trait Operand<T> {
    fn operand(value: Self) -> T;
}

impl<T> Operand<T> for T {
    fn operand(value: T) -> T {
        value
    }
}

impl<T: Copy> Operand<T> for &T {
    fn operand(value: &T) -> T {
        *value
    }
}

/// What can follow `+=` and its kin: the wrapper `W` or its integer, or a reference to either.
pub trait Assigned<W> {
    fn wrapped(value: Self) -> W;
}

/// The right operand is an `$rhs`, or whatever else `$assigned` converts to one.
macro_rules! binary {
    ($name:ident $rhs:ty, $assigned:ident $convert:ident:
     $($op:ident $method:ident $assign:ident $assign_method:ident |$a:ident, $b:ident| $value:expr;)*) => {$(
        impl<T: Primitive, R: Operand<$rhs>> $op<R> for $name<T> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                let ($a, $b) = (self.0, <R as Operand<$rhs>>::operand(other));
                $name($value)
            }
        }

        impl<T: Primitive, R: Operand<$rhs>> $op<R> for &$name<T> {
            type Output = $name<T>;

            fn $method(self, other: R) -> $name<T> {
                <$name<T> as $op<R>>::$method(*self, other)
            }
        }

        impl<T: Primitive, R: $assigned<$rhs>> $assign<R> for $name<T> {
            fn $assign_method(&mut self, other: R) {
                let ($a, $b) = (self.0, <R as $assigned<$rhs>>::$convert(other));
                self.0 = $value;
            }
        }
    )*};
}

macro_rules! unary {
    ($name:ident: $($op:ident $method:ident $class:ident |$a:ident| $value:expr;)*) => {$(
        impl<T: Primitive + $class> $op for $name<T> {
            type Output = Self;

            fn $method(self) -> Self {
                let $a = self.0;
                $name($value)
            }
        }

        impl<T: Primitive + $class> $op for &$name<T> {
            type Output = $name<T>;

            fn $method(self) -> $name<T> {
                <$name<T> as $op>::$method(*self)
            }
        }
    )*};
}

macro_rules! accumulators {
    ($name:ident: $($of:ident $method:ident $first:ident $op:ident $step:ident;)*) => {$(
        impl<T: Primitive, A: Operand<$name<T>>> $of<A> for $name<T> {
            fn $method<I: Iterator<Item = A>>(items: I) -> Self {
                items.fold($name(T::$first), <Self as $op<A>>::$step)
            }
        }
    )*};
}

macro_rules! assigned {
    ($name:ident: $($ty:ty, |$it:ident| $value:expr;)*) => {$(
        impl<T: Primitive> Assigned<$name<T>> for $ty {
            fn wrapped($it: Self) -> $name<T> {
                $value
            }
        }
    )*};
}

macro_rules! common {
    ($($name:ident)*) => {$(
        assigned! { $name:
            T, |it| $name(it); &T, |it| $name(*it); $name<T>, |it| it; &$name<T>, |it| *it;
        }

        binary! { $name $name<T>, Assigned wrapped:
            BitAnd bitand BitAndAssign bitand_assign |a, b| a & b.0;
            BitOr bitor BitOrAssign bitor_assign |a, b| a | b.0;
            BitXor bitxor BitXorAssign bitxor_assign |a, b| a ^ b.0;
        }

        unary!($name: Not not Copy |a| !a;);
        accumulators!($name: Sum sum NOUGHT Add add; Product product UNIT Mul mul;);
    )*};
}

common!(Wrapping Saturating);

binary! { Wrapping Wrapping<T>, Assigned wrapped:
    Add add AddAssign add_assign |a, b| a + b.0;
    Sub sub SubAssign sub_assign |a, b| a - b.0;
    Mul mul MulAssign mul_assign |a, b| a * b.0;
    Div div DivAssign div_assign |a, b| T::wrapped_quotient(a, b.0);
    Rem rem RemAssign rem_assign |a, b| T::wrapped_remainder(a, b.0);
}

binary! { Wrapping usize, Operand operand:
    Shl shl ShlAssign shl_assign |a, count| a << count as u32;
    Shr shr ShrAssign shr_assign |a, count| a >> count as u32;
}

binary! { Saturating Saturating<T>, Assigned wrapped:
    Add add AddAssign add_assign |a, b| T::saturated_sum(a, b.0);
    Sub sub SubAssign sub_assign |a, b| T::saturated_difference(a, b.0);
    Mul mul MulAssign mul_assign |a, b| T::saturated_product(a, b.0);
    Div div DivAssign div_assign |a, b| T::saturated_quotient(a, b.0);
    Rem rem RemAssign rem_assign |a, b| a % b.0;
}

unary!(Wrapping: Neg neg Copy |a| T::NOUGHT - a;);
unary!(Saturating: Neg neg Signed |a| T::saturated_difference(T::NOUGHT, a););

/// Each calls the integer's method, and gives its result to `$wrap`.
macro_rules! methods {
    ($output:ty, $wrap:tt: $($name:ident $inner:ident($($count:ident)?))*) => {$(
        pub fn $name(self $(, $count: u32)?) -> $output {
            $wrap(self.0.$inner($($count)?))
        }
    )*};
}

macro_rules! members {
    ($ty:ident $($own:tt)*) => {
        impl Wrapping<$ty> {
            methods!(Self, Self: reverse_bits reverse_bits());
        }

        impl Saturating<$ty> {
            pub const MIN: Self = Self($ty::MIN);
            pub const MAX: Self = Self($ty::MAX);
            pub const BITS: u32 = $ty::BITS;

            methods!(u32, identity: count_ones count_ones() count_zeros count_zeros()
                leading_zeros leading_zeros() trailing_zeros trailing_zeros());
            methods!(Self, Self: rotate_left rotate_left(count) rotate_right rotate_right(count)
                swap_bytes swap_bytes() reverse_bits reverse_bits() to_be to_be() to_le to_le()
                pow saturating_pow(exponent));

            pub fn from_be(value: Self) -> Self {
                value.to_be()
            }

            pub fn from_le(value: Self) -> Self {
                value
            }

            $($own)*
        }
    };
}

macro_rules! pairs {
    ($($signed:ident $unsigned:ident)*) => {$(
        members!($unsigned methods!(bool, identity: is_power_of_two is_power_of_two()););
        members!($signed
            methods!(Self, Self: abs saturating_abs() signum signum());
            methods!(bool, identity: is_positive is_positive() is_negative is_negative());
        );
    )*};
}

pairs!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);
