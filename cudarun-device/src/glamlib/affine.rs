//! Affine transforms: a matrix, and then a translation.

use super::matrices::*;
use super::quaternions::{DQuat, Quat};
use super::vectors::*;

/// `$whole` is the matrix that does the same in homogeneous coordinates.
macro_rules! affine {
    ($ty:ident $part:ident $linear:ident: $matrix:ident $column:ident $whole:ident
        [$len:literal $columns:literal $split:literal $count:literal] $($axis:ident $index:literal)*) => {
        #[derive(Clone, Copy, Default, PartialEq)]
        #[repr(C)]
        pub struct $ty {
            pub $linear: $matrix,
            pub translation: $column,
        }

        impl $ty {
            pub const ZERO: Self = Self { $linear: $matrix::ZERO, translation: $column::ZERO };
            pub const IDENTITY: Self = Self { $linear: $matrix::IDENTITY, translation: $column::ZERO };
            pub const NAN: Self = Self { $linear: $matrix::NAN, translation: $column::NAN };

            pub const fn from_cols($($axis: $column,)* translation: $column) -> Self {
                Self { $linear: $matrix::from_cols($($axis),*), translation }
            }

            pub fn from_cols_slice(slice: &[$part]) -> Self {
                let $linear = $matrix::from_cols_slice(&slice[..$split]);
                Self { $linear, translation: $column::from_slice(&slice[$split..$count]) }
            }

            pub fn from_cols_array(parts: &[$part; $count]) -> Self {
                Self::from_cols_slice(parts)
            }

            pub fn from_cols_array_2d(columns: &[[$part; $len]; $columns]) -> Self {
                Self::from_cols($($column::from_array(columns[$index]),)* $column::from_array(columns[$len]))
            }

            pub fn write_cols_to_slice(&self, slice: &mut [$part]) {
                self.$linear.write_cols_to_slice(&mut slice[..$split]);
                self.translation.write_to_slice(&mut slice[$split..$count]);
            }

            pub fn to_cols_array(&self) -> [$part; $count] {
                let mut parts = [0.0; $count];
                self.write_cols_to_slice(&mut parts);
                parts
            }

            pub fn to_cols_array_2d(&self) -> [[$part; $len]; $columns] {
                [$(self.$linear.$axis.to_array(),)* self.translation.to_array()]
            }

            pub fn is_finite(&self) -> bool {
                self.$linear.is_finite() & self.translation.is_finite()
            }

            pub fn is_nan(&self) -> bool {
                self.$linear.is_nan() | self.translation.is_nan()
            }

            pub fn abs_diff_eq(&self, other: Self, tolerance: $part) -> bool {
                self.$linear.abs_diff_eq(other.$linear, tolerance)
                    & self.translation.abs_diff_eq(other.translation, tolerance)
            }

            pub fn inverse(&self) -> Self {
                let $linear = self.$linear.inverse();
                Self { $linear, translation: -($linear * self.translation) }
            }
        }

        binary!(Mul mul: $ty $ty -> $ty,
            |a, b| $ty { $linear: a.$linear * b.$linear, translation: a.$linear * b.translation + a.translation });
        binary!(Mul mul: $ty $whole -> $whole, |a, b| $whole::from(a) * b);
        binary!(Mul mul: $whole $ty -> $whole, |a, b| a * $whole::from(b));
        assigning!($ty: Mul mul MulAssign mul_assign);
        fold!($ty: Product product IDENTITY *);
    };
}

macro_rules! plane {
    ($($ty:ident $part:ident $two:ident $mat2:ident $mat3:ident)*) => {$(
        affine!($ty $part matrix2: $mat2 $two $mat3 [2 3 4 6] x_axis 0 y_axis 1);
        from!($ty, $mat3, |a| Self::of_plane(a.matrix2, a.translation););

        impl $ty {
            pub fn from_mat2_translation(matrix2: $mat2, translation: $two) -> Self {
                Self { matrix2, translation }
            }

            pub fn from_mat2(matrix2: $mat2) -> Self {
                Self { matrix2, translation: $two::ZERO }
            }

            pub fn from_mat3(m: $mat3) -> Self {
                Self { matrix2: $mat2::from_mat3(m), translation: m.z_axis.truncate() }
            }

            pub fn from_translation(translation: $two) -> Self {
                Self { matrix2: $mat2::IDENTITY, translation }
            }

            pub fn from_scale(scale: $two) -> Self {
                Self::from_mat2($mat2::from_diagonal(scale))
            }

            pub fn from_angle(angle: $part) -> Self {
                Self::from_mat2($mat2::from_angle(angle))
            }

            pub fn from_angle_translation(angle: $part, translation: $two) -> Self {
                Self { matrix2: $mat2::from_angle(angle), translation }
            }

            pub fn from_scale_angle_translation(scale: $two, angle: $part, translation: $two) -> Self {
                Self { matrix2: $mat2::from_scale_angle(scale, angle), translation }
            }

            pub fn to_scale_angle_translation(&self) -> ($two, $part, $two) {
                let (x, y) = (self.matrix2.x_axis, self.matrix2.y_axis);
                let scale = $two::new(x.perp_dot(y).signum() * x.length(), y.length());
                (scale, (-y.x).atan2(y.y), self.translation)
            }

            pub fn transform_vector2(&self, v: $two) -> $two {
                self.matrix2 * v
            }

            pub fn transform_point2(&self, point: $two) -> $two {
                self.matrix2 * point + self.translation
            }
        }
    )*};
}

plane!(Affine2 f32 Vec2 Mat2 Mat3 DAffine2 f64 DVec2 DMat2 DMat3);

macro_rules! space {
    ($($ty:ident $part:ident $column:ident $matrix:ident $three:ident $mat3:ident $mat4:ident $quat:ident)*) => {$(
        affine!($ty $part matrix3: $matrix $column $mat4 [3 4 9 12] x_axis 0 y_axis 1 z_axis 2);
        from!($ty, $mat4, |a| Self::from_mat3_translation($mat3::from(a.matrix3), $three::from(a.translation)););

        impl $ty {
            pub fn from_mat3_translation(linear: $mat3, translation: $three) -> Self {
                Self { matrix3: $matrix::from(linear), translation: $column::from(translation) }
            }

            transforms_of_space!($part $three $mat3 $quat);

            pub fn from_mat4(m: $mat4) -> Self {
                Self::from_mat3_translation($mat3::from_mat4(m), m.w_axis.truncate())
            }

            pub fn from_scale_rotation_translation(scale: $three, rotation: $quat, translation: $three) -> Self {
                Self::from_mat3_translation($mat3::from_quat(rotation).mul_diagonal_scale(scale), translation)
            }

            pub fn to_scale_rotation_translation(&self) -> ($three, $quat, $three) {
                $mat4::from(*self).to_scale_rotation_translation()
            }

            pub fn transform_vector3(&self, v: $three) -> $three {
                self.matrix3.mul_vec3(v)
            }

            pub fn transform_point3(&self, point: $three) -> $three {
                self.matrix3.mul_vec3(point) + $three::from(self.translation)
            }
        }
    )*};
}

space! {
    Affine3 f32 Vec3 Mat3 Vec3 Mat3 Mat4 Quat
    Affine3A f32 Vec3A Mat3A Vec3 Mat3 Mat4 Quat
    DAffine3 f64 DVec3 DMat3 DVec3 DMat3 DMat4 DQuat
}

impl Affine3A {
    on_vec3a!(transform_vector3a transform_vector3 transform_point3a transform_point3);
}

from! {
    Affine3, Affine3A, |a| Self::from_mat3_translation(a.matrix3, a.translation);
    Affine3A, Affine3, |a| Self::from_mat3_translation(Mat3::from(a.matrix3), a.translation.to_vec3());
}

macro_rules! casts {
    ($($ty:ident $name:ident $to:ident $part:ident)*) => {$(
        impl $ty {
            pub fn $name(&self) -> $to {
                $to::from_cols_array(&self.to_cols_array().map(|it| it as $part))
            }
        }
    )*};
}

casts! {
    Affine2 as_daffine2 DAffine2 f64 Affine3 as_daffine3 DAffine3 f64 Affine3A as_daffine3 DAffine3 f64
    DAffine2 as_affine2 Affine2 f32 DAffine3 as_affine3 Affine3 f32 DAffine3 as_affine3a Affine3A f32
}
