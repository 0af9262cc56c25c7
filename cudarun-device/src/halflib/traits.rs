//! The standard traits.

use core::cmp::Ordering;
use core::iter::{Product, Sum};
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use super::{bf16, f16};

macro_rules! operators {
    ($ty:ident: $($op:ident $method:ident $assign:ident $assign_method:ident $sign:tt)*) => {$(
        impl $op for $ty {
            type Output = $ty;

            fn $method(self, other: $ty) -> $ty {
                $ty::from_f32(self.to_f32() $sign other.to_f32())
            }
        }

        impl $op<&$ty> for $ty {
            type Output = $ty;

            fn $method(self, other: &$ty) -> $ty {
                self $sign *other
            }
        }

        impl $op<$ty> for &$ty {
            type Output = $ty;

            fn $method(self, other: $ty) -> $ty {
                *self $sign other
            }
        }

        impl $op<&$ty> for &$ty {
            type Output = $ty;

            fn $method(self, other: &$ty) -> $ty {
                *self $sign *other
            }
        }

        impl $assign for $ty {
            fn $assign_method(&mut self, other: $ty) {
                *self = *self $sign other;
            }
        }

        impl $assign<&$ty> for $ty {
            fn $assign_method(&mut self, other: &$ty) {
                *self = *self $sign *other;
            }
        }
    )*};
}

macro_rules! traits {
    ($ty:ident) => {
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }

            fn lt(&self, other: &Self) -> bool {
                self.to_f32() < other.to_f32()
            }

            fn le(&self, other: &Self) -> bool {
                self.to_f32() <= other.to_f32()
            }

            fn gt(&self, other: &Self) -> bool {
                *other < *self
            }

            fn ge(&self, other: &Self) -> bool {
                *other <= *self
            }
        }

        impl Neg for $ty {
            type Output = Self;

            fn neg(self) -> Self {
                Self(self.0 ^ 0x8000)
            }
        }

        impl Neg for &$ty {
            type Output = $ty;

            fn neg(self) -> $ty {
                -*self
            }
        }

        impl From<$ty> for f32 {
            fn from(value: $ty) -> f32 {
                value.to_f32()
            }
        }

        impl From<$ty> for f64 {
            fn from(value: $ty) -> f64 {
                value.to_f64()
            }
        }

        impl From<u8> for $ty {
            fn from(value: u8) -> Self {
                Self::from_f32(value as f32)
            }
        }

        impl From<i8> for $ty {
            fn from(value: i8) -> Self {
                Self::from_f32(value as f32)
            }
        }

        impl Sum for $ty {
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
                Self::from_f32(items.map(Self::to_f32).sum())
            }
        }

        impl<'a> Sum<&'a $ty> for $ty {
            fn sum<I: Iterator<Item = &'a Self>>(items: I) -> Self {
                items.copied().sum()
            }
        }

        impl Product for $ty {
            fn product<I: Iterator<Item = Self>>(items: I) -> Self {
                Self::from_f32(items.map(Self::to_f32).product())
            }
        }

        impl<'a> Product<&'a $ty> for $ty {
            fn product<I: Iterator<Item = &'a Self>>(items: I) -> Self {
                items.copied().product()
            }
        }

        operators!($ty:
            Add add AddAssign add_assign + Sub sub SubAssign sub_assign -
            Mul mul MulAssign mul_assign * Div div DivAssign div_assign / Rem rem RemAssign rem_assign %);
    };
}

traits!(f16);
traits!(bf16);
