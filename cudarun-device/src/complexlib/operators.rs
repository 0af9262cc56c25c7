//! Arithmetic between two complex numbers, and with a real one on either side.

use core::iter::{Product, Sum};
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use super::Complex;
use crate::device::Number;

/// An operator on two values, and on references to either.
macro_rules! binary {
    ([$($generics:tt)*] $op:ident $method:ident, $left:ty, $right:ty, $output:ty, |$a:ident, $b:ident| $value:expr) => {
        impl<$($generics)*> $op<$right> for $left {
            type Output = $output;

            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $value
            }
        }

        impl<$($generics)*> $op<&$right> for $left {
            type Output = $output;

            fn $method(self, other: &$right) -> $output {
                <$left as $op<$right>>::$method(self, *other)
            }
        }

        impl<$($generics)*> $op<$right> for &$left {
            type Output = $output;

            fn $method(self, other: $right) -> $output {
                <$left as $op<$right>>::$method(*self, other)
            }
        }

        impl<$($generics)*> $op<&$right> for &$left {
            type Output = $output;

            fn $method(self, other: &$right) -> $output {
                <$left as $op<$right>>::$method(*self, *other)
            }
        }
    };
}

/// With a complex number on the left.
macro_rules! operators {
    ($right:ty, |$a:ident, $b:ident| $($op:ident $method:ident $assign:ident $assign_method:ident $value:expr;)*) => {$(
        binary!([T: Number] $op $method, Complex<T>, $right, Complex<T>, |$a, $b| $value);

        impl<T: Number> $assign<$right> for Complex<T> {
            fn $assign_method(&mut self, other: $right) {
                *self = <Self as $op<$right>>::$method(*self, other);
            }
        }

        impl<T: Number> $assign<&$right> for Complex<T> {
            fn $assign_method(&mut self, other: &$right) {
                *self = <Self as $op<$right>>::$method(*self, *other);
            }
        }
    )*};
}

operators! { Complex<T>, |a, b|
    Add add AddAssign add_assign Complex::new(a.re + b.re, a.im + b.im);
    Sub sub SubAssign sub_assign Complex::new(a.re - b.re, a.im - b.im);
    Mul mul MulAssign mul_assign Complex::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    Div div DivAssign div_assign
        Complex::new(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im).unscale(b.norm_sqr());
    Rem rem RemAssign rem_assign a - b * truncated(a / b);
}

operators! { T, |a, b|
    Add add AddAssign add_assign Complex::new(a.re + b, a.im);
    Sub sub SubAssign sub_assign Complex::new(a.re - b, a.im);
    Mul mul MulAssign mul_assign Complex::new(a.re * b, a.im * b);
    Div div DivAssign div_assign Complex::new(a.re / b, a.im / b);
    Rem rem RemAssign rem_assign Complex::new(a.re % b, a.im % b);
}

fn truncated<T: Number>(z: Complex<T>) -> Complex<T> {
    Complex::new(z.re - z.re % T::ONE, z.im - z.im % T::ONE)
}

macro_rules! real_on_the_left {
    ($($ty:ident $zero:literal)*) => {$(
        binary!([] Add add, $ty, Complex<$ty>, Complex<$ty>, |a, b| b + a);
        binary!([] Sub sub, $ty, Complex<$ty>, Complex<$ty>, |a, b| Complex::new(a - b.re, $zero - b.im));
        binary!([] Mul mul, $ty, Complex<$ty>, Complex<$ty>, |a, b| b * a);
        binary!([] Div div, $ty, Complex<$ty>, Complex<$ty>,
            |a, b| Complex::new(a * b.re / b.norm_sqr(), $zero - a * b.im / b.norm_sqr()));
        binary!([] Rem rem, $ty, Complex<$ty>, Complex<$ty>, |a, b| Complex::new(a, $zero) % b);
    )*};
}

real_on_the_left!(f32 0.0 f64 0.0 i32 0 i64 0);

impl<T: Number + Neg<Output = T>> Neg for Complex<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

impl<T: Number + Neg<Output = T>> Neg for &Complex<T> {
    type Output = Complex<T>;

    fn neg(self) -> Complex<T> {
        -*self
    }
}

macro_rules! folds {
    ($($fold:ident $method:ident $start:ident $sign:tt)*) => {$(
        impl<T: Number> $fold for Complex<T> {
            fn $method<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold(Self::$start, |all, item| all $sign item)
            }
        }

        impl<'a, T: Number> $fold<&'a Complex<T>> for Complex<T> {
            fn $method<I: Iterator<Item = &'a Self>>(items: I) -> Self {
                items.fold(Self::$start, |all, item| all $sign *item)
            }
        }
    )*};
}

folds!(Sum sum ZERO + Product product ONE *);
