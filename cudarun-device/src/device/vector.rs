//! Short vectors, aligned so that a GPU moves each with one instruction.

#![allow(unsafe_code)]

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

#[cfg(not(kernel))]
use crate::data::{Field, Form, Layout};

/// `$op` on each pair of parts.
macro_rules! part_by_part {
    ($name:ident { $($field:ident)* } $op:ident $method:ident $assign:ident $assign_method:ident $sign:tt) => {
        impl $op for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self { $($field: self.$field $sign other.$field),* }
            }
        }

        impl $assign for $name {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

/// `$op` on each part and one number.
macro_rules! with_number {
    ($name:ident, $part:ident, $op:ident, $method:ident, $assign:ident, $assign_method:ident) => {
        impl $op<$part> for $name {
            type Output = Self;

            #[inline]
            fn $method(self, all: $part) -> Self {
                self.$method(Self::splat(all))
            }
        }

        impl $assign<$part> for $name {
            #[inline]
            fn $assign_method(&mut self, all: $part) {
                *self = self.$method(all);
            }
        }
    };
}

macro_rules! vectors {
    ($($name:ident: [$part:ident; $len:literal] { $($field:ident)* } $align:literal $in_cuda:literal;)*) => {$(
        #[doc = concat!("CUDA's `", $in_cuda, "`. Its `+`, `-`, `*` and `/` work on each part, and the last two take a number too.")]
        #[doc(alias = $in_cuda)]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($align))]
        pub struct $name {
            $(#[doc = concat!("The part that CUDA calls `", stringify!($field), "`.")] pub $field: $part),*
        }

        impl $name {
            /// From its parts.
            #[inline]
            pub const fn new($($field: $part),*) -> Self {
                Self { $($field),* }
            }

            /// With every part the same.
            #[inline]
            pub const fn splat(all: $part) -> Self {
                Self { $($field: all),* }
            }

            /// From its parts.
            #[inline]
            pub const fn from_array(parts: [$part; $len]) -> Self {
                let [$($field),*] = parts;
                Self { $($field),* }
            }

            /// Its parts.
            #[inline]
            pub const fn to_array(self) -> [$part; $len] {
                [$(self.$field),*]
            }
        }

        // SAFETY: it is a `repr(C)` struct of numbers.
        #[cfg(not(kernel))]
        #[diagnostic::do_not_recommend]
        unsafe impl crate::DeviceCopy for $name {
            const LAYOUT: &'static Layout = &Layout::of::<Self>(
                stringify!($name),
                Form::Struct(&[$(Field {
                    name: stringify!($field),
                    offset: std::mem::offset_of!(Self, $field),
                    layout: <$part>::LAYOUT,
                }),*]),
            );
            const OUTLINE: &'static Layout = &Layout::of::<Self>(stringify!($name), Form::Opaque);
        }

        part_by_part!($name { $($field)* } Add add AddAssign add_assign +);
        part_by_part!($name { $($field)* } Sub sub SubAssign sub_assign -);
        part_by_part!($name { $($field)* } Mul mul MulAssign mul_assign *);
        part_by_part!($name { $($field)* } Div div DivAssign div_assign /);
        with_number!($name, $part, Mul, mul, MulAssign, mul_assign);
        with_number!($name, $part, Div, div, DivAssign, div_assign);
    )*};
}

vectors! {
    F32x2: [f32; 2] { x y } 8 "float2";
    F32x4: [f32; 4] { x y z w } 16 "float4";
    F64x2: [f64; 2] { x y } 16 "double2";
    I32x2: [i32; 2] { x y } 8 "int2";
    I32x4: [i32; 4] { x y z w } 16 "int4";
    U32x2: [u32; 2] { x y } 8 "uint2";
    U32x4: [u32; 4] { x y z w } 16 "uint4";
    U8x4: [u8; 4] { x y z w } 4 "uchar4";
}

macro_rules! signed {
    ($($name:ident)*) => {$(
        impl Neg for $name {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self::from_array(self.to_array().map(Neg::neg))
            }
        }
    )*};
}

signed!(F32x2 F32x4 F64x2 I32x2 I32x4);

/// Multiplies each of the four bytes of `a` by that of `b`, and adds the products to `accumulator`. It wraps.
///
/// A kernel gets the same instruction from a plain sum of such products.
#[doc(alias = "__dp4a")]
#[inline]
pub fn dp4a(a: u32, b: u32, accumulator: u32) -> u32 {
    crate::intrinsics::dp4a_u32(a, b, accumulator)
}

/// As [`dp4a`], with each byte an `i8`.
#[inline]
pub fn dp4a_signed(a: i32, b: i32, accumulator: i32) -> i32 {
    crate::intrinsics::dp4a_i32(a, b, accumulator)
}
