//! What the vectors of floats have, whatever their length.

use super::masks::*;
use super::vectors::*;

macro_rules! each_part {
    ($part:ident: $($name:ident)*) => {$(
        pub fn $name(self) -> Self {
            self.map($part::$name)
        }
    )*};
}

/// With SIMD they never give -0.
macro_rules! roundings {
    ($($name:ident)*) => {$(
        pub fn $name(self) -> Self {
            self.map(|a| if Self::IS_SIMD { a.$name() + 0.0 } else { a.$name() })
        }
    )*};
}

macro_rules! floats {
    ($($ty:ident $part:ident $mask:ident $is_simd:literal [$($field:ident)*])*) => {$(
        impl $ty {
            pub(super) const IS_SIMD: bool = $is_simd;
            pub const NAN: Self = Self::splat($part::NAN);
            pub const INFINITY: Self = Self::splat($part::INFINITY);
            pub const NEG_INFINITY: Self = Self::splat($part::NEG_INFINITY);

            each_part!($part: recip sqrt exp exp2 ln log2 sin cos);
            roundings!(round floor ceil trunc);

            pub fn sin_cos(self) -> (Self, Self) {
                $(let $field = self.$field.sin_cos();)*
                (Self::new($($field.0),*), Self::new($($field.1),*))
            }

            pub fn powf(self, exponent: $part) -> Self {
                self.map(|a| a.powf(exponent))
            }

            pub fn copysign(self, signs: Self) -> Self {
                self.zip(signs, $part::copysign)
            }

            pub fn mul_add(self, factor: Self, addend: Self) -> Self {
                Self::new($(self.$field.mul_add(factor.$field, addend.$field)),*)
            }

            pub fn fract(self) -> Self {
                self - self.trunc()
            }

            pub fn fract_gl(self) -> Self {
                self - self.floor()
            }

            pub fn is_finite_mask(self) -> $mask {
                self.mask(self, |a, _| a.is_finite())
            }

            pub fn is_finite(self) -> bool {
                self.is_finite_mask().all()
            }

            pub fn is_nan_mask(self) -> $mask {
                self.cmpne(self)
            }

            pub fn is_nan(self) -> bool {
                self.is_nan_mask().any()
            }

            pub fn abs_diff_eq(self, other: Self, tolerance: $part) -> bool {
                self.mask(other, |a, b| (a - b).abs() <= tolerance).all()
            }

            pub fn saturate(self) -> Self {
                self.clamp(Self::ZERO, Self::ONE)
            }

            pub fn step(self, values: Self) -> Self {
                self.zip(values, |edge, value| if value < edge { 0.0 } else { 1.0 })
            }

            pub fn smoothstep(self, start: Self, end: Self) -> Self {
                ((self - start) / (end - start)).saturate().map(|t| (3.0 - 2.0 * t) * (t * t))
            }

            pub fn lerp(self, end: Self, t: $part) -> Self {
                self.zip(end, |a, b| (1.0 - t) * a + t * b)
            }

            pub fn lerp_monotonic(self, end: Self, t: $part) -> Self {
                self.zip(end, |a, b| t * (b - a) + a)
            }

            pub fn midpoint(self, other: Self) -> Self {
                self.zip(other, |a, b| 0.5 * (a + b))
            }

            pub fn length(self) -> $part {
                self.length_squared().sqrt()
            }

            pub fn length_recip(self) -> $part {
                self.length().recip()
            }

            pub fn distance(self, other: Self) -> $part {
                self.distance_squared(other).sqrt()
            }

            pub fn normalize(self) -> Self {
                if Self::IS_SIMD { self / self.length() } else { self * self.length_recip() }
            }

            pub fn try_normalize(self) -> Option<Self> {
                let scale = self.length_recip();
                if (scale > 0.0) & (scale < $part::INFINITY) { Some(self * scale) } else { None }
            }

            pub fn normalize_or(self, fallback: Self) -> Self {
                self.try_normalize().unwrap_or(fallback)
            }

            pub fn normalize_or_zero(self) -> Self {
                self.normalize_or(Self::ZERO)
            }

            pub fn normalize_and_length(self) -> (Self, $part) {
                self.try_normalize().map_or((Self::X, 0.0), |unit| (unit, self.length()))
            }

            pub fn is_normalized(self) -> bool {
                (1.0 - self.length_squared()).abs() <= 0.0002
            }

            fn with_length(self, length: $part) -> Self {
                self / self.length() * length
            }

            pub fn clamp_length_min(self, least: $part) -> Self {
                if self.length_squared() < least * least { self.with_length(least) } else { self }
            }

            pub fn clamp_length_max(self, most: $part) -> Self {
                if self.length_squared() > most * most { self.with_length(most) } else { self }
            }

            pub fn clamp_length(self, least: $part, most: $part) -> Self {
                let is_short = self.length_squared() < least * least;
                if is_short { self.with_length(least) } else { self.clamp_length_max(most) }
            }

            pub fn move_towards(self, target: Self, distance: $part) -> Self {
                let gap = target - self;
                let arrives = gap.length() <= distance.max(0.0001);
                if arrives { target } else { self + gap.with_length(distance) }
            }

            pub fn project_onto(self, line: Self) -> Self {
                line * (self.dot(line) / line.length_squared())
            }

            pub fn project_onto_normalized(self, unit: Self) -> Self {
                unit * self.dot(unit)
            }

            pub fn reject_from(self, line: Self) -> Self {
                self - self.project_onto(line)
            }

            pub fn reject_from_normalized(self, unit: Self) -> Self {
                self - self.project_onto_normalized(unit)
            }

            pub fn reflect(self, normal: Self) -> Self {
                self - normal * (self.dot(normal) * 2.0)
            }

            /// Snell's law, or zero where all is reflected.
            pub fn refract(self, normal: Self, ratio: $part) -> Self {
                let cosine = self.dot(normal);
                let square = 1.0 - (1.0 - cosine * cosine) * (ratio * ratio);
                let bent = self * ratio - normal * (cosine * ratio + square.sqrt());
                if square >= 0.0 { bent } else { Self::ZERO }
            }
        }
    )*};
}

floats! {
    Vec2 f32 BVec2 false [x y]
    Vec3 f32 BVec3 false [x y z]
    Vec3A f32 BVec3A true [x y z]
    Vec4 f32 BVec4A true [x y z w]
    DVec2 f64 BVec2 false [x y]
    DVec3 f64 BVec3 false [x y z]
    DVec4 f64 BVec4 false [x y z w]
}
