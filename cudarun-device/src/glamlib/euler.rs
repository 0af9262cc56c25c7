//! Euler angles.

use super::matrices::{DMat3, DMat4, Mat3, Mat3A, Mat4};
use super::quaternions::{DQuat, Quat};

macro_rules! orders {
    ($($name:ident $i:literal $j:literal $k:literal $is_reversed:literal)*) => {
        #[allow(clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum EulerRot {
            $($name),*
        }

        impl EulerRot {
            /// The axes of the three factors from the left, and whether the angles are given from the right.
            fn factors(self) -> (usize, usize, usize, bool) {
                match self {
                    $(Self::$name => ($i, $j, $k, $is_reversed),)*
                }
            }
        }
    };
}

orders! {
    ZYX 2 1 0 false  ZXY 2 0 1 false  YXZ 1 0 2 false  YZX 1 2 0 false  XYZ 0 1 2 false  XZY 0 2 1 false
    ZYZ 2 1 2 false  ZXZ 2 0 2 false  YXY 1 0 1 false  YZY 1 2 1 false  XYX 0 1 0 false  XZX 0 2 0 false
    ZYXEx 0 1 2 true  ZXYEx 1 0 2 true  YXZEx 2 0 1 true  YZXEx 0 2 1 true  XYZEx 2 1 0 true  XZYEx 1 2 0 true
    ZYZEx 2 1 2 true  ZXZEx 2 0 2 true  YXYEx 1 0 1 true  YZYEx 1 2 1 true  XYXEx 0 1 0 true  XZXEx 0 2 0 true
}

#[allow(clippy::derivable_impls)]
impl Default for EulerRot {
    fn default() -> Self {
        Self::YXZ
    }
}

macro_rules! angles {
    ($($part:ident $quat:ident $mat3:ident $mat4:ident)*) => {$(
        impl $quat {
            pub fn from_euler(order: EulerRot, a: $part, b: $part, c: $part) -> Self {
                let (i, j, k, is_reversed) = order.factors();
                let (left, right) = if is_reversed { (c, a) } else { (a, c) };
                Self::about_axis(i, left) * Self::about_axis(j, b) * Self::about_axis(k, right)
            }

            pub fn to_euler(self, order: EulerRot) -> ($part, $part, $part) {
                $mat3::from_quat(self).to_euler(order)
            }
        }

        impl $mat3 {
            pub fn from_euler(order: EulerRot, a: $part, b: $part, c: $part) -> Self {
                Self::from_quat($quat::from_euler(order, a, b, c))
            }

            /// In gimbal lock, the angle of the right factor is zero.
            pub fn to_euler(&self, order: EulerRot) -> ($part, $part, $part) {
                let (i, j, last, is_reversed) = order.factors();
                let (k, at) = (3 - i - j, |row: usize, column: usize| self.col(column)[row]);
                let hand: $part = if j == (i + 1) % 3 { 1.0 } else { -1.0 };
                // The sine and cosine of each outer angle, times a factor that is zero in gimbal lock.
                let (left, right) = match last == i {
                    true => ((-hand * at(j, i), at(k, i)), (-hand * at(i, j), -at(i, k))),
                    false => ((-hand * at(j, k), at(k, k)), (-hand * at(i, j), at(i, i))),
                };
                let factor = (right.0 * right.0 + right.1 * right.1).sqrt();
                let middle = if last == i { -factor.atan2(at(i, i)) } else { at(i, k).atan2(factor) };
                let (left, right) = match factor > 16.0 * $part::EPSILON {
                    true => (left.0.atan2(left.1), right.0.atan2(right.1)),
                    false => ((hand * at(k, j)).atan2(at(j, j)), 0.0),
                };
                if is_reversed { (right, hand * middle, left) } else { (left, hand * middle, right) }
            }
        }

        impl $mat4 {
            pub fn from_euler(order: EulerRot, a: $part, b: $part, c: $part) -> Self {
                Self::from_mat3($mat3::from_euler(order, a, b, c))
            }

            pub fn to_euler(&self, order: EulerRot) -> ($part, $part, $part) {
                $mat3::from_mat4(*self).to_euler(order)
            }
        }
    )*};
}

angles!(f32 Quat Mat3 Mat4 f64 DQuat DMat3 DMat4);

impl Mat3A {
    pub fn from_euler(order: EulerRot, a: f32, b: f32, c: f32) -> Self {
        Self::from(Mat3::from_euler(order, a, b, c))
    }

    pub fn to_euler(&self, order: EulerRot) -> (f32, f32, f32) {
        Mat3::from(*self).to_euler(order)
    }
}
