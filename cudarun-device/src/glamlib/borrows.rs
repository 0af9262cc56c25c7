//! References that see a value's memory as an array, or as named columns.

#![allow(unsafe_code)]

use core::ops::{Deref, DerefMut};

use super::prelude::*;

macro_rules! arrays {
    ($part:ident: $($ty:ident $len:literal)*) => {$(
        impl AsRef<[$part; $len]> for $ty {
            fn as_ref(&self) -> &[$part; $len] {
                // SAFETY: it is `repr(C)`, and starts with so many numbers in a row.
                unsafe { &*(self as *const Self as *const [$part; $len]) }
            }
        }

        impl AsMut<[$part; $len]> for $ty {
            fn as_mut(&mut self) -> &mut [$part; $len] {
                // SAFETY: as above.
                unsafe { &mut *(self as *mut Self as *mut [$part; $len]) }
            }
        }
    )*};
}

macro_rules! vectors {
    ($($part:ident $two:ident $three:ident $four:ident)*) => { $(arrays!($part: $two 2 $three 3 $four 4);)* };
}

arrays!(f32: Vec2 2 Vec3 3 Vec3A 3 Vec4 4 Quat 4 Mat2 4 Mat3 9 Mat4 16);
arrays!(f64: DVec2 2 DVec3 3 DVec4 4 DQuat 4 DMat2 4 DMat3 9 DMat4 16);
with_integers!(vectors);

macro_rules! columns {
    ($columns:ident [$($axis:ident)*] $($ty:ident $column:ident)*) => {
        #[repr(C)]
        pub struct $columns<V> {
            $(pub $axis: V),*
        }

        $(impl Deref for $ty {
            type Target = $columns<$column>;

            fn deref(&self) -> &$columns<$column> {
                // SAFETY: both are `repr(C)`, and the translation follows the matrix's columns.
                unsafe { &*(self as *const Self as *const $columns<$column>) }
            }
        }

        impl DerefMut for $ty {
            fn deref_mut(&mut self) -> &mut $columns<$column> {
                // SAFETY: as above.
                unsafe { &mut *(self as *mut Self as *mut $columns<$column>) }
            }
        })*
    };
}

columns!(ThreeColumns [x_axis y_axis z_axis] Affine2 Vec2 DAffine2 DVec2);
columns!(FourColumns [x_axis y_axis z_axis w_axis] Affine3 Vec3 Affine3A Vec3A DAffine3 DVec3);
