//! What the crate `glam` is to a kernel.
//!
//! Each result is rounded as the real one's is on x86-64, where `Vec3A`, `Vec4`, `Quat` and their matrices use SSE2.
//! Those types have `IS_SIMD`, and plain fields here for what the real ones reach through `Deref`.

// The names and signatures are the real ones.
#![allow(missing_docs, clippy::wrong_self_convention)]

/// `impl Sum` or `impl Product`, over values and over references.
macro_rules! fold {
    ($ty:ident: $fold:ident $method:ident $start:ident $sign:tt) => {
        impl core::iter::$fold for $ty {
            fn $method<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold(Self::$start, |all, item| all $sign item)
            }
        }

        impl<'a> core::iter::$fold<&'a $ty> for $ty {
            fn $method<I: Iterator<Item = &'a Self>>(items: I) -> Self {
                items.fold(Self::$start, |all, item| all $sign *item)
            }
        }
    };
}

/// An operator on two values, and on references to either.
macro_rules! binary {
    ($op:ident $method:ident: $left:ident $right:ident -> $output:ident, |$a:ident, $b:ident| $value:expr) => {
        impl core::ops::$op<$right> for $left {
            type Output = $output;

            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $value
            }
        }

        impl core::ops::$op<&$right> for $left {
            type Output = $output;

            fn $method(self, other: &$right) -> $output {
                core::ops::$op::$method(self, *other)
            }
        }

        impl core::ops::$op<$right> for &$left {
            type Output = $output;

            fn $method(self, other: $right) -> $output {
                core::ops::$op::$method(*self, other)
            }
        }

        impl core::ops::$op<&$right> for &$left {
            type Output = $output;

            fn $method(self, other: &$right) -> $output {
                core::ops::$op::$method(*self, *other)
            }
        }
    };
}

/// Assigning operators, for whatever the plain ones take.
macro_rules! assigning {
    ($ty:ident: $($op:ident $method:ident $assign:ident $assign_method:ident)*) => {$(
        impl<R> core::ops::$assign<R> for $ty where $ty: core::ops::$op<R, Output = $ty> {
            fn $assign_method(&mut self, other: R) {
                *self = <$ty as core::ops::$op<R>>::$method(*self, other);
            }
        }
    )*};
}

/// An operator on a value, and on a reference.
macro_rules! unary {
    ($op:ident $method:ident: $ty:ident, |$a:ident| $value:expr) => {
        impl core::ops::$op for $ty {
            type Output = $ty;

            fn $method(self) -> $ty {
                let $a = self;
                $value
            }
        }

        impl core::ops::$op for &$ty {
            type Output = $ty;

            fn $method(self) -> $ty {
                core::ops::$op::$method(*self)
            }
        }
    };
}

macro_rules! from {
    ($($from:ty, $to:ty, |$a:tt| $value:expr;)*) => {$(
        impl From<$from> for $to {
            fn from($a: $from) -> Self {
                $value
            }
        }
    )*};
}

/// For a type that has `about_axis`.
macro_rules! rotations_about_axes {
    ($part:ident) => {
        pub fn from_rotation_x(angle: $part) -> Self {
            Self::about_axis(0, angle)
        }

        pub fn from_rotation_y(angle: $part) -> Self {
            Self::about_axis(1, angle)
        }

        pub fn from_rotation_z(angle: $part) -> Self {
            Self::about_axis(2, angle)
        }
    };
}

/// For a type that has `from_mat3_translation`.
macro_rules! transforms_of_space {
    ($part:ident $three:ident $mat3:ident $quat:ident) => {
        pub fn from_mat3(linear: $mat3) -> Self {
            Self::from_mat3_translation(linear, $three::ZERO)
        }

        pub fn from_translation(translation: $three) -> Self {
            Self::from_mat3_translation($mat3::IDENTITY, translation)
        }

        pub fn from_scale(scale: $three) -> Self {
            Self::from_mat3($mat3::from_diagonal(scale))
        }

        pub fn from_quat(rotation: $quat) -> Self {
            Self::from_mat3($mat3::from_quat(rotation))
        }

        pub fn from_rotation_translation(rotation: $quat, translation: $three) -> Self {
            Self::from_mat3_translation($mat3::from_quat(rotation), translation)
        }

        pub fn from_axis_angle(axis: $three, angle: $part) -> Self {
            Self::from_mat3($mat3::from_axis_angle(axis, angle))
        }

        fn about_axis(index: usize, angle: $part) -> Self {
            Self::from_mat3($mat3::about_axis(index, angle))
        }

        rotations_about_axes!($part);
    };
}

/// Methods on a `Vec3A`, each with its twin on a `Vec3`.
macro_rules! on_vec3a {
    ($($name:ident $twin:ident)*) => {$(
        pub fn $name(&self, v: Vec3A) -> Vec3A {
            self.$twin(v.to_vec3()).to_vec3a()
        }
    )*};
}

/// Hands a macro each kind of integer with its vectors. The signed and the unsigned take turns.
macro_rules! with_integers {
    ($apply:ident) => {
        $apply! {
            i8 I8Vec2 I8Vec3 I8Vec4 u8 U8Vec2 U8Vec3 U8Vec4
            i16 I16Vec2 I16Vec3 I16Vec4 u16 U16Vec2 U16Vec3 U16Vec4
            i32 IVec2 IVec3 IVec4 u32 UVec2 UVec3 UVec4
            i64 I64Vec2 I64Vec3 I64Vec4 u64 U64Vec2 U64Vec3 U64Vec4
            isize ISizeVec2 ISizeVec3 ISizeVec4 usize USizeVec2 USizeVec3 USizeVec4
        }
    };
}

mod affine;
mod borrows;
mod camera_matrices;
mod casts;
mod conversions;
mod euler;
mod floats;
mod geometry;
mod integers;
mod masks;
mod matrices;
mod operators;
mod quaternions;
mod scalars;
mod signed;
pub mod swizzles;
mod transforms;
mod vectors;

pub use camera_matrices::{double as dcamera, single as camera};
pub use prelude::*;

pub mod prelude {
    pub use super::affine::*;
    pub use super::euler::EulerRot;
    pub use super::masks::*;
    pub use super::matrices::*;
    pub use super::quaternions::*;
    pub use super::scalars::FloatExt;
    pub use super::swizzles::{Vec2Swizzles, Vec3Swizzles, Vec4Swizzles};
    pub use super::vectors::*;
}
