//! Matrices as rotations, scalings and translations.

use super::matrices::*;
use super::quaternions::{DQuat, Quat};
use super::vectors::*;

macro_rules! twos {
    ($($ty:ident $part:ident $two:ident $mat3:ident)*) => {$(
        impl $ty {
            pub fn from_angle(angle: $part) -> Self {
                let x = $two::from_angle(angle);
                Self::from_cols(x, x.perp())
            }

            pub fn from_scale_angle(scale: $two, angle: $part) -> Self {
                Self::from_angle(angle).mul_diagonal_scale(scale)
            }

            pub fn from_mat3(m: $mat3) -> Self {
                Self::from_cols(m.x_axis.truncate(), m.y_axis.truncate())
            }

            pub fn from_mat3_minor(m: $mat3, column: usize, row: usize) -> Self {
                assert!(column < 3 && row < 3, "index out of bounds");
                let kept = |at: usize| m.col(at + (at >= column) as usize).extend(0.0).without(row).truncate();
                Self::from_cols(kept(0), kept(1))
            }
        }
    )*};
}

twos!(Mat2 f32 Vec2 Mat3 DMat2 f64 DVec2 DMat3);

macro_rules! threes {
    ($($ty:ident $part:ident $column:ident $two:ident $three:ident $four:ident $mat2:ident $mat4:ident $quat:ident)*) => {$(
        impl $ty {
            pub(super) fn of_plane(linear: $mat2, translation: $two) -> Self {
                let column = |v: $two, z: $part| $column::new(v.x, v.y, z);
                Self::from_cols(column(linear.x_axis, 0.0), column(linear.y_axis, 0.0), column(translation, 1.0))
            }

            pub fn from_mat2(linear: $mat2) -> Self {
                Self::of_plane(linear, $two::ZERO)
            }

            pub fn from_translation(translation: $two) -> Self {
                Self::of_plane($mat2::IDENTITY, translation)
            }

            pub fn from_angle(angle: $part) -> Self {
                Self::from_mat2($mat2::from_angle(angle))
            }

            pub fn from_scale(scale: $two) -> Self {
                Self::from_mat2($mat2::from_diagonal(scale))
            }

            pub fn from_scale_angle_translation(scale: $two, angle: $part, translation: $two) -> Self {
                Self::of_plane($mat2::from_scale_angle(scale, angle), translation)
            }

            pub fn transform_vector2(&self, v: $two) -> $two {
                self.x_axis.truncate() * v.x + self.y_axis.truncate() * v.y
            }

            pub fn transform_point2(&self, point: $two) -> $two {
                self.transform_vector2(point) + self.z_axis.truncate()
            }

            pub fn from_mat4(m: $mat4) -> Self {
                let column = |v: $four| $column::new(v.x, v.y, v.z);
                Self::from_cols(column(m.x_axis), column(m.y_axis), column(m.z_axis))
            }

            pub fn from_mat4_minor(m: $mat4, column: usize, row: usize) -> Self {
                assert!(column < 4 && row < 4, "index out of bounds");
                let kept = |at: usize| $column::from(m.col(at + (at >= column) as usize).without(row));
                Self::from_cols(kept(0), kept(1), kept(2))
            }

            /// A rotation, as its diagonal and its symmetric and antisymmetric parts. The last two are listed
            /// by the axis that an element is not on.
            fn of_rotation(diagonal: $three, even: $three, odd: $three) -> Self {
                let (more, less) = (even + odd, even - odd);
                Self::from_cols(
                    $column::new(diagonal.x, more.z, less.y),
                    $column::new(less.z, diagonal.y, more.x),
                    $column::new(more.y, less.x, diagonal.z),
                )
            }

            pub fn from_quat(q: $quat) -> Self {
                let twice = q.xyz() + q.xyz();
                let squares = q.xyz() * twice;
                let others = $three::new(squares.y + squares.z, squares.x + squares.z, squares.x + squares.y);
                let even = $three::new(q.y * twice.z, q.x * twice.z, q.x * twice.y);
                Self::of_rotation($three::ONE - others, even, twice * q.w)
            }

            /// Rodrigues' formula.
            pub fn from_axis_angle(axis: $three, angle: $part) -> Self {
                let (sine, cosine) = angle.sin_cos();
                let (versine, pairs) = (1.0 - cosine, $three::new(axis.y * axis.z, axis.x * axis.z, axis.x * axis.y));
                Self::of_rotation(axis * axis * versine + cosine, pairs * versine, axis * sine)
            }

            pub(super) fn about_axis(index: usize, angle: $part) -> Self {
                let (s, c) = angle.sin_cos();
                match index {
                    0 => Self::from_cols($column::X, $column::new(0.0, c, s), $column::new(0.0, -s, c)),
                    1 => Self::from_cols($column::new(c, 0.0, -s), $column::Y, $column::new(s, 0.0, c)),
                    _ => Self::from_cols($column::new(c, s, 0.0), $column::new(-s, c, 0.0), $column::Z),
                }
            }

            rotations_about_axes!($part);
        }
    )*};
}

threes! {
    Mat3 f32 Vec3 Vec2 Vec3 Vec4 Mat2 Mat4 Quat
    Mat3A f32 Vec3A Vec2 Vec3 Vec4 Mat2 Mat4 Quat
    DMat3 f64 DVec3 DVec2 DVec3 DVec4 DMat2 DMat4 DQuat
}

macro_rules! fours {
    ($($ty:ident $part:ident $three:ident $four:ident $mat3:ident $quat:ident)*) => {$(
        impl $ty {
            pub fn from_mat3_translation(linear: $mat3, translation: $three) -> Self {
                let (x, y, z) = (linear.x_axis, linear.y_axis, linear.z_axis);
                Self::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), translation.extend(1.0))
            }

            transforms_of_space!($part $three $mat3 $quat);

            pub fn from_scale_rotation_translation(scale: $three, rotation: $quat, translation: $three) -> Self {
                Self::from_rotation_translation(rotation, translation).mul_diagonal_scale(scale.extend(1.0))
            }

            /// A mirror image has a negative scale along x.
            pub fn to_scale_rotation_translation(&self) -> ($three, $quat, $three) {
                let m = $mat3::from_mat4(*self);
                let along_x = m.determinant().signum() * m.x_axis.length();
                let scale = $three::new(along_x, m.y_axis.length(), m.z_axis.length());
                (scale, $quat::from_mat3(&m.mul_diagonal_scale(scale.recip())), self.w_axis.truncate())
            }

            fn linear(&self, v: $three) -> $four {
                self.x_axis * v.x + self.y_axis * v.y + self.z_axis * v.z
            }

            pub fn transform_vector3(&self, v: $three) -> $three {
                self.linear(v).truncate()
            }

            pub fn transform_point3(&self, point: $three) -> $three {
                (self.linear(point) + self.w_axis).truncate()
            }

            pub fn project_point3(&self, point: $three) -> $three {
                (self.linear(point) + self.w_axis).project()
            }
        }
    )*};
}

fours!(Mat4 f32 Vec3 Vec4 Mat3 Quat DMat4 f64 DVec3 DVec4 DMat3 DQuat);

impl Mat2 {
    pub fn from_mat3a_minor(m: Mat3A, column: usize, row: usize) -> Self {
        Self::from_mat3_minor(Mat3::from(m), column, row)
    }

    pub fn from_mat3a(m: Mat3A) -> Self {
        Self::from_mat3(Mat3::from(m))
    }
}

impl Mat4 {
    pub fn from_mat3a(linear: Mat3A) -> Self {
        Self::from_mat3(Mat3::from(linear))
    }

    on_vec3a!(transform_vector3a transform_vector3 transform_point3a transform_point3 project_point3a project_point3);
}
