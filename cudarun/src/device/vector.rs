//! Short vectors, aligned so that a GPU moves each with one instruction.

#![allow(unsafe_code)]

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::DeviceCopy;

macro_rules! operators {
    ($name:ident $fields:tt: $($op:ident $method:ident $assign:ident $assign_method:ident $($scalar:ty)?),*) => {$(
        operators!(@ $name $fields $op $method);

        impl $assign for $name {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }

        $(impl $op<$scalar> for $name {
            type Output = Self;

            #[inline]
            fn $method(self, all: $scalar) -> Self {
                self.$method(Self::splat(all))
            }
        }

        impl $assign<$scalar> for $name {
            #[inline]
            fn $assign_method(&mut self, all: $scalar) {
                *self = self.$method(all);
            }
        })?
    )*};
    (@ $name:ident { $($field:ident)* } $op:ident $method:ident) => {
        impl $op for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self { $($field: self.$field.$method(other.$field)),* }
            }
        }
    };
}

macro_rules! vectors {
    ($($name:ident: [$part:ty; $len:literal] { $($field:ident)* } $align:literal $in_cuda:literal;)*) => {$(
        #[doc = concat!("CUDA's `", $in_cuda, "`. Its `+`, `-`, `*` and `/` work on each part, and the last two take a number too.")]
        #[doc(alias = $in_cuda)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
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

        operators!($name { $($field)* }:
            Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign $part, Div div DivAssign div_assign $part);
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
