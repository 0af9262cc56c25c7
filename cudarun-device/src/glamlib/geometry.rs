//! What only the vectors of the plane have, or only those of space.

use super::quaternions::{DQuat, Quat};
use super::scalars::Cosine;
use super::vectors::*;

macro_rules! plane {
    ($($ty:ident $part:ident)*) => {$(
        impl $ty {
            pub fn perp(self) -> Self {
                Self::new(-self.y, self.x)
            }

            pub fn perp_dot(self, other: Self) -> $part {
                self.x * other.y - self.y * other.x
            }

            /// The product of complex numbers.
            pub fn rotate(self, other: Self) -> Self {
                Self::new(self.x * other.x - self.y * other.y, self.x * other.y + self.y * other.x)
            }
        }
    )*};
}

plane!(Vec2 f32 DVec2 f64 I8Vec2 i8 I16Vec2 i16 IVec2 i32 I64Vec2 i64 ISizeVec2 isize);

macro_rules! plane_angles {
    ($($ty:ident $part:ident)*) => {$(
        impl $ty {
            pub fn from_angle(angle: $part) -> Self {
                let (y, x) = angle.sin_cos();
                Self::new(x, y)
            }

            pub fn to_angle(self) -> $part {
                self.y.atan2(self.x)
            }

            pub fn angle_to(self, other: Self) -> $part {
                let cosine = self.dot(other) / (self.length() * other.length());
                self.perp_dot(other).signum() * <$part as Cosine>::to_angle(cosine)
            }

            pub fn rotate_angle(self, angle: $part) -> Self {
                Self::from_angle(angle).rotate(self)
            }

            pub fn rotate_towards(self, target: Self, most: $part) -> Self {
                let whole = self.angle_to(target);
                let turn = most.clamp(whole.abs() - core::$part::consts::PI, whole.abs());
                self.rotate_angle(turn * whole.signum())
            }
        }
    )*};
}

plane_angles!(Vec2 f32 DVec2 f64);

macro_rules! cross {
    ($($ty:ident)*) => {$(
        impl $ty {
            pub fn cross(self, other: Self) -> Self {
                let (a, b) = (self, other);
                Self::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
            }
        }
    )*};
}

macro_rules! integer_cross {
    ($($part:ident $two:ident $three:ident $four:ident)*) => { cross!($($three)*); };
}

cross!(Vec3 Vec3A DVec3);
with_integers!(integer_cross);

macro_rules! space {
    ($($ty:ident $part:ident $two:ident $three:ident $four:ident $quat:ident)*) => {$(
        impl $ty {
            pub fn from_homogeneous(v: $four) -> Self {
                Self::new(v.x, v.y, v.z) / v.w
            }

            pub fn to_homogeneous(self) -> $four {
                self.extend(1.0)
            }

            fn cosine(self, other: Self) -> $part {
                self.dot(other) / (self.length() * other.length())
            }

            pub fn angle_between(self, other: Self) -> $part {
                <$part as Cosine>::to_angle(self.cosine(other))
            }

            pub fn angle_to(self, other: Self, axis: Self) -> $part {
                axis.dot(self.cross(other)).atan2(self.dot(other))
            }

            pub fn rotate_x(self, angle: $part) -> Self {
                let turned = $two::new(self.y, self.z).rotate_angle(angle);
                Self::new(self.x, turned.x, turned.y)
            }

            pub fn rotate_y(self, angle: $part) -> Self {
                let turned = $two::new(self.z, self.x).rotate_angle(angle);
                Self::new(turned.y, self.y, turned.x)
            }

            pub fn rotate_z(self, angle: $part) -> Self {
                let turned = self.truncate().rotate_angle(angle);
                Self::new(turned.x, turned.y, self.z)
            }

            pub fn rotate_axis(self, axis: Self, angle: $part) -> Self {
                $quat::from_axis_angle($three::new(axis.x, axis.y, axis.z), angle) * self
            }

            pub fn rotate_towards(self, target: Self, most: $part) -> Self {
                let whole = self.angle_between(target);
                let axis = self.cross(target).normalize_or(self.any_orthogonal_vector().normalize());
                self.rotate_axis(axis, most.clamp(whole - core::$part::consts::PI, whole))
            }

            pub fn any_orthogonal_vector(self) -> Self {
                let (x, y, z) = (self.x, self.y, self.z);
                if y.abs() < x.abs() { Self::new(-z, 0.0, x) } else { Self::new(0.0, z, -y) }
            }

            pub fn any_orthonormal_vector(self) -> Self {
                self.any_orthonormal_pair().1
            }

            /// The basis of Duff and others, which has no branch.
            pub fn any_orthonormal_pair(self) -> (Self, Self) {
                let (x, y, side) = (self.x, self.y, self.z.signum());
                let scale = -1.0 / (self.z + side);
                let mixed = x * y * scale;
                let first = Self::new(side * x * x * scale + 1.0, side * mixed, -side * x);
                (first, Self::new(mixed, y * y * scale + side, -y))
            }

            /// The direction turns evenly, and the length changes evenly.
            pub fn slerp(self, end: Self, t: $part) -> Self {
                let (from, to, cosine) = (self.length(), end.length(), self.cosine(end));
                let length = t * (to - from) + from;
                if cosine.abs() < 1.0 - 0.0000003 {
                    let angle = self.angle_between(end);
                    let first = self * (length / from) * (angle * (1.0 - t)).sin();
                    (first + end * (length / to) * (angle * t).sin()) * angle.sin().recip()
                } else if cosine < 0.0 {
                    let axis = self.any_orthogonal_vector().normalize();
                    self.rotate_axis(axis, t * core::$part::consts::PI) * (length / from)
                } else {
                    self.lerp(end, t)
                }
            }
        }
    )*};
}

space! {
    Vec3 f32 Vec2 Vec3 Vec4 Quat
    Vec3A f32 Vec2 Vec3 Vec4 Quat
    DVec3 f64 DVec2 DVec3 DVec4 DQuat
}

impl Vec4 {
    pub fn project(self) -> Vec3 {
        Vec3::from_homogeneous(self)
    }
}

impl DVec4 {
    pub fn project(self) -> DVec3 {
        DVec3::from_homogeneous(self)
    }
}
