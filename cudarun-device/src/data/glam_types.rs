//! glam's types in device memory.

#![allow(unsafe_code)]

use std::mem::offset_of;

use glam::*;

use super::{DeviceCopy, Field, Form, Layout};

macro_rules! device_copy {
    ($ty:ident { $($field:ident: $part:ty = $offset:expr),* }) => {
        // SAFETY: it is these parts, which take any bits. The layout takes any other byte for padding.
        #[diagnostic::do_not_recommend]
        unsafe impl DeviceCopy for $ty {
            const LAYOUT: &'static Layout = &Layout::of::<Self>(
                stringify!($ty),
                Form::Struct(&[$(Field { name: stringify!($field), offset: $offset, layout: <$part>::LAYOUT }),*]),
            );
            const OUTLINE: &'static Layout = &Layout::of::<Self>(stringify!($ty), Form::Opaque);
        }
    };
}

/// Types that are parts of one type in a row. With SIMD they have no fields for `offset_of!` to find.
macro_rules! rows {
    (@ $ty:ident $part:ident [$($field:ident $index:literal)*]) => {
        device_copy!($ty { $($field: $part = size_of::<[$part; $index]>()),* });
    };
    ($fields:tt $($ty:ident $part:ident)*) => { $(rows!(@ $ty $part $fields);)* };
}

rows!([x 0 y 1] Vec2 f32 DVec2 f64);
rows!([x 0 y 1 z 2] Vec3 f32 Vec3A f32 DVec3 f64);
rows!([x 0 y 1 z 2 w 3] Vec4 f32 DVec4 f64 Quat f32 DQuat f64);
rows!([x_axis 0 y_axis 1] Mat2 Vec2 DMat2 DVec2);
rows!([x_axis 0 y_axis 1 z_axis 2] Mat3 Vec3 Mat3A Vec3A DMat3 DVec3);
rows!([x_axis 0 y_axis 1 z_axis 2 w_axis 3] Mat4 Vec4 DMat4 DVec4);

macro_rules! integers {
    ($($part:ident $two:ident $three:ident $four:ident)*) => {
        rows!([x 0 y 1] $($two $part)*);
        rows!([x 0 y 1 z 2] $($three $part)*);
        rows!([x 0 y 1 z 2 w 3] $($four $part)*);
    };
}

integers! {
    i8 I8Vec2 I8Vec3 I8Vec4 u8 U8Vec2 U8Vec3 U8Vec4
    i16 I16Vec2 I16Vec3 I16Vec4 u16 U16Vec2 U16Vec3 U16Vec4
    i32 IVec2 IVec3 IVec4 u32 UVec2 UVec3 UVec4
    i64 I64Vec2 I64Vec3 I64Vec4 u64 U64Vec2 U64Vec3 U64Vec4
    isize ISizeVec2 ISizeVec3 ISizeVec4 usize USizeVec2 USizeVec3 USizeVec4
}

macro_rules! affine {
    ($($ty:ident $linear:ident $matrix:ident $column:ident)*) => {$(
        device_copy!($ty {
            $linear: $matrix = offset_of!($ty, $linear),
            translation: $column = offset_of!($ty, translation)
        });
    )*};
}

affine! {
    Affine2 matrix2 Mat2 Vec2
    DAffine2 matrix2 DMat2 DVec2
    Affine3 matrix3 Mat3 Vec3
    Affine3A matrix3 Mat3A Vec3A
    DAffine3 matrix3 DMat3 DVec3
}
