//! Rotations as quaternions.

use super::affine::{Affine3, Affine3A, DAffine3};
use super::matrices::{DMat3, DMat4, Mat3, Mat3A, Mat4};
use super::scalars::Cosine;
use super::vectors::*;

macro_rules! quaternion {
    ($ty:ident $make:ident $part:ident $align:literal $two:ident $three:ident $four:ident
        $mat3:ident $mat4:ident $affine:ident $near_one:expr) => {
        #[derive(Clone, Copy, PartialEq)]
        #[repr(C, align($align))]
        pub struct $ty {
            pub x: $part,
            pub y: $part,
            pub z: $part,
            pub w: $part,
        }

        pub const fn $make(x: $part, y: $part, z: $part, w: $part) -> $ty {
            $ty { x, y, z, w }
        }

        impl $ty {
            const ZERO: Self = $make(0.0, 0.0, 0.0, 0.0);
            pub const IDENTITY: Self = $make(0.0, 0.0, 0.0, 1.0);
            pub const NAN: Self = Self::from_vec4($four::NAN);

            pub const fn from_xyzw(x: $part, y: $part, z: $part, w: $part) -> Self {
                Self { x, y, z, w }
            }

            pub const fn from_vec4(v: $four) -> Self {
                $make(v.x, v.y, v.z, v.w)
            }

            pub const fn from_array(parts: [$part; 4]) -> Self {
                Self::from_vec4($four::from_array(parts))
            }

            pub fn from_slice(slice: &[$part]) -> Self {
                $make(slice[0], slice[1], slice[2], slice[3])
            }

            fn parts(self) -> $four {
                $four::new(self.x, self.y, self.z, self.w)
            }

            pub fn to_array(&self) -> [$part; 4] {
                self.parts().to_array()
            }

            pub fn write_to_slice(self, slice: &mut [$part]) {
                self.parts().write_to_slice(slice);
            }

            pub fn xyz(self) -> $three {
                self.parts().truncate()
            }

            pub fn from_axis_angle(axis: $three, angle: $part) -> Self {
                let (sine, cosine) = (0.5 * angle).sin_cos();
                Self::from_vec4((axis * sine).extend(cosine))
            }

            pub fn from_scaled_axis(v: $three) -> Self {
                let angle = v.length();
                if angle == 0.0 { Self::IDENTITY } else { Self::from_axis_angle(v / angle, angle) }
            }

            pub(super) fn about_axis(index: usize, angle: $part) -> Self {
                let (sine, cosine) = (0.5 * angle).sin_cos();
                Self::from_vec4($three::axis(index, sine).extend(cosine))
            }

            rotations_about_axes!($part);

            /// From whichever part is sure to be large, and the sums and differences across the diagonal.
            pub fn from_rotation_axes(x: $three, y: $three, z: $three) -> Self {
                let (is_low, sums) = (z.z <= 0.0, $three::new(y.z + z.y, x.z + z.x, x.y + y.x));
                let gaps = $three::new(y.z - z.y, z.x - x.z, x.y - y.x);
                let (base, offset) = if is_low { (1.0 - z.z, y.y - x.x) } else { (1.0 + z.z, y.y + x.x) };
                let large = base + offset.abs();
                let scaled = match (is_low, offset <= 0.0) {
                    (true, true) => $make(large, sums.z, sums.y, gaps.x),
                    (true, false) => $make(sums.z, large, sums.x, gaps.y),
                    (false, true) => $make(sums.y, sums.x, large, gaps.z),
                    (false, false) => $make(gaps.x, gaps.y, gaps.z, large),
                };
                scaled * (0.5 / large.sqrt())
            }

            pub fn from_mat3(m: &$mat3) -> Self {
                Self::from_rotation_axes(m.x_axis, m.y_axis, m.z_axis)
            }

            pub fn from_mat4(m: &$mat4) -> Self {
                Self::from_mat3(&$mat3::from_mat4(*m))
            }

            pub fn from_affine3(transform: &$affine) -> Self {
                Self::from_mat3(&transform.matrix3)
            }

            pub fn from_rotation_arc(from: $three, to: $three) -> Self {
                let cosine = from.dot(to);
                match (cosine.abs() > 1.0 - 2.0 * $part::EPSILON, cosine > 0.0) {
                    (false, _) => Self::from_vec4(from.cross(to).extend(cosine + 1.0).normalize()),
                    (true, true) => Self::IDENTITY,
                    (true, false) => {
                        Self::from_axis_angle(from.any_orthonormal_vector(), core::$part::consts::PI)
                    }
                }
            }

            pub fn from_rotation_arc_colinear(from: $three, to: $three) -> Self {
                Self::from_rotation_arc(from, if from.dot(to) < 0.0 { -to } else { to })
            }

            pub fn from_rotation_arc_2d(from: $two, to: $two) -> Self {
                let cosine = from.dot(to);
                let half = match (cosine.abs() > 1.0 - 2.0 * $part::EPSILON, cosine > 0.0) {
                    (false, _) => $two::new(from.perp_dot(to), cosine + 1.0).normalize(),
                    (true, true) => $two::Y,
                    (true, false) => $two::X,
                };
                $make(0.0, 0.0, half.x, half.y)
            }

            pub fn to_axis_angle(self) -> ($three, $part) {
                let sine = self.xyz().length();
                let found = (self.xyz() / sine, sine.atan2(self.w) * 2.0);
                if sine >= 0.00000001 { found } else { ($three::X, 0.0) }
            }

            pub fn to_scaled_axis(self) -> $three {
                let found = self.to_axis_angle();
                found.0 * found.1
            }

            pub fn conjugate(self) -> Self {
                $make(-self.x, -self.y, -self.z, self.w)
            }

            pub fn inverse(self) -> Self {
                self.conjugate()
            }

            as_vector!(length $part length_squared $part length_recip $part is_finite bool is_nan bool is_normalized bool);

            pub fn dot(self, other: Self) -> $part {
                self.parts().dot(other.parts())
            }

            pub fn normalize(self) -> Self {
                Self::from_vec4(self.parts().normalize())
            }

            pub fn abs_diff_eq(self, other: Self, tolerance: $part) -> bool {
                self.parts().abs_diff_eq(other.parts(), tolerance)
            }

            pub fn is_near_identity(self) -> bool {
                self.w.abs() > $near_one
            }

            pub fn angle_between(self, other: Self) -> $part {
                2.0 * <$part as Cosine>::to_angle(self.dot(other).abs())
            }

            fn along_chord(self, end: Self, t: $part) -> Self {
                Self::from_vec4(self.parts().lerp(end.parts(), t).normalize())
            }

            pub fn lerp(self, end: Self, t: $part) -> Self {
                let cosine = self.dot(end);
                let is_near = if $four::IS_SIMD { cosine.is_sign_positive() } else { cosine >= 0.0 };
                self.along_chord(if is_near { end } else { -end }, t)
            }

            pub fn slerp(self, end: Self, t: $part) -> Self {
                self.slerp_long(if self.dot(end) < 0.0 { -end } else { end }, t)
            }

            pub fn slerp_long(self, end: Self, t: $part) -> Self {
                let cosine = self.dot(end);
                if cosine.abs() > 1.0 - $part::EPSILON {
                    return self.along_chord(end, t);
                }
                let angle = <$part as Cosine>::to_angle(cosine);
                (self * (angle * (1.0 - t)).sin() + end * (angle * t).sin()) * angle.sin().recip()
            }

            /// A negative angle turns away, towards the rotation that is furthest from the target.
            pub fn rotate_towards(self, target: Self, most: $part) -> Self {
                let turns_away = most < 0.0 && self.angle_between(target) > 0.0001;
                let goal = if turns_away { (self - target * self.dot(target)).normalize() } else { target };
                let whole = self.angle_between(goal);
                if whole <= 0.0001 { goal } else { self.slerp(goal, (most.abs() / whole).clamp(0.0, 1.0)) }
            }

            pub fn mul_vec3(self, v: $three) -> $three {
                let (axis, w) = (self.xyz(), self.w);
                v * (w * w - axis.length_squared()) + axis * (2.0 * axis.dot(v)) + axis.cross(v) * (2.0 * w)
            }

            /// The sum of each of its parts times a signed shuffle of `other`.
            pub fn mul_quat(self, other: Self) -> Self {
                let Self { x, y, z, w } = other;
                let (first, by_y) = (other * self.w + $make(w, -z, y, -x) * self.x, $make(z, w, -x, -y) * self.y);
                let by_z = $make(-y, x, w, -z) * self.z;
                if $four::IS_SIMD { first + (by_y + by_z) } else { first + by_y + by_z }
            }
        }

        impl Default for $ty {
            fn default() -> Self {
                Self::IDENTITY
            }
        }

        from! {
            $ty, $four, |q| q.parts();
            $ty, [$part; 4], |q| q.to_array();
            $ty, ($part, $part, $part, $part), |q| (q.x, q.y, q.z, q.w);
        }

        binary!(Add add: $ty $ty -> $ty, |a, b| $ty::from_vec4(a.parts() + b.parts()));
        binary!(Sub sub: $ty $ty -> $ty, |a, b| $ty::from_vec4(a.parts() - b.parts()));
        binary!(Mul mul: $ty $part -> $ty, |a, b| $ty::from_vec4(a.parts() * b));
        binary!(Div div: $ty $part -> $ty, |a, b| $ty::from_vec4(a.parts() / b));
        binary!(Mul mul: $ty $ty -> $ty, |a, b| a.mul_quat(b));
        binary!(Mul mul: $ty $three -> $three, |a, b| a.mul_vec3(b));
        unary!(Neg neg: $ty, |a| $ty::from_vec4(-a.parts()));
        assigning!($ty: Add add AddAssign add_assign Sub sub SubAssign sub_assign
            Mul mul MulAssign mul_assign Div div DivAssign div_assign);
        fold!($ty: Sum sum ZERO +);
        fold!($ty: Product product IDENTITY *);
    };
}

macro_rules! as_vector {
    ($($name:ident $output:ident)*) => {$(
        pub fn $name(self) -> $output {
            self.parts().$name()
        }
    )*};
}

quaternion!(Quat quat f32 16 Vec2 Vec3 Vec4 Mat3 Mat4 Affine3 1.0 - 0.000001);
quaternion!(DQuat dquat f64 8 DVec2 DVec3 DVec4 DMat3 DMat4 DAffine3 1.0 - 0.00000000000001);

binary!(Mul mul: Quat Vec3A -> Vec3A, |a, b| a.mul_vec3a(b));

impl Quat {
    pub fn mul_vec3a(self, v: Vec3A) -> Vec3A {
        self.mul_vec3(v.to_vec3()).to_vec3a()
    }

    pub fn from_mat3a(m: &Mat3A) -> Self {
        Self::from_mat3(&Mat3::from(*m))
    }

    pub fn from_affine3a(transform: &Affine3A) -> Self {
        Self::from_mat3a(&transform.matrix3)
    }

    pub fn as_dquat(self) -> DQuat {
        DQuat::from_vec4(self.parts().as_dvec4())
    }
}

impl DQuat {
    pub fn as_quat(self) -> Quat {
        Quat::from_vec4(self.parts().as_vec4())
    }
}
