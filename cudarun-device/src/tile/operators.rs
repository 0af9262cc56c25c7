//! Arithmetic on each element of a tile, or on the value for each row.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::{Rows, Tile};

macro_rules! operator {
    ($name:ident [$($size:ident)*] $op:ident $method:ident $assign:ident $assign_method:ident $sign:tt) => {
        impl<T: Copy + $op<Output = T> $(, const $size: usize)*> $op for $name<T $(, $size)*> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: Self) -> Self {
                self.zip(other, |a: T, b: T| a $sign b)
            }
        }

        impl<T: Copy + $op<Output = T> $(, const $size: usize)*> $op<T> for $name<T $(, $size)*> {
            type Output = Self;

            #[track_caller]
            fn $method(self, all: T) -> Self {
                self.map(|a: T| a $sign all)
            }
        }

        impl<T: Copy + $op<Output = T> $(, const $size: usize)*> $assign for $name<T $(, $size)*> {
            #[track_caller]
            fn $assign_method(&mut self, other: Self) {
                *self = self.zip(other, |a: T, b: T| a $sign b);
            }
        }

        impl<T: Copy + $op<Output = T> $(, const $size: usize)*> $assign<T> for $name<T $(, $size)*> {
            #[track_caller]
            fn $assign_method(&mut self, all: T) {
                *self = self.map(|a: T| a $sign all);
            }
        }
    };
}

macro_rules! operators {
    ($name:ident [$($size:ident)*]) => {
        operator!($name [$($size)*] Add add AddAssign add_assign +);
        operator!($name [$($size)*] Sub sub SubAssign sub_assign -);
        operator!($name [$($size)*] Mul mul MulAssign mul_assign *);
        operator!($name [$($size)*] Div div DivAssign div_assign /);

        impl<T: Copy + Neg<Output = T> $(, const $size: usize)*> Neg for $name<T $(, $size)*> {
            type Output = Self;

            #[track_caller]
            fn neg(self) -> Self {
                self.map(|a: T| -a)
            }
        }
    };
}

operators!(Tile [R C]);
operators!(Rows[R]);
