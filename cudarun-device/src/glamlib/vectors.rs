//! The vectors of numbers, and what all of them have.

use core::ops::{Index, IndexMut};

use super::masks::{BVec2, BVec3, BVec3A, BVec4, BVec4A};
use crate::intrinsics::select;

/// Each field comes with its index, its axis and its setter. `$spare` fills a `Vec3A`, so that one instruction
/// stores it.
macro_rules! vector {
    ($ty:ident $make:ident $part:ident $mask:ident $align:literal [$len:literal $($spare:ident = $copied:ident)?]
        $($field:ident $index:literal $axis:ident $with:ident)*) => {
        #[derive(Clone, Copy, Default)]
        #[repr(C, align($align))]
        pub struct $ty {
            $(pub $field: $part,)*
            $($spare: $part,)?
        }

        pub const fn $make($($field: $part),*) -> $ty {
            $ty { $($field,)* $($spare: $copied,)? }
        }

        impl $ty {
            pub const ZERO: Self = Self::splat(0 as $part);
            pub const ONE: Self = Self::splat(1 as $part);
            pub const MIN: Self = Self::splat($part::MIN);
            pub const MAX: Self = Self::splat($part::MAX);
            $(pub const $axis: Self = Self::axis($index, 1 as $part);)*
            pub const AXES: [Self; $len] = [$(Self::$axis),*];

            pub const fn new($($field: $part),*) -> Self {
                $make($($field),*)
            }

            pub const fn splat(all: $part) -> Self {
                $(let $field = all;)*
                $make($($field),*)
            }

            /// Zero but for one part.
            pub(super) const fn axis(index: usize, value: $part) -> Self {
                $make($(if index == $index { value } else { 0 as $part }),*)
            }

            pub const fn from_array(parts: [$part; $len]) -> Self {
                let [$($field),*] = parts;
                $make($($field),*)
            }

            pub const fn to_array(&self) -> [$part; $len] {
                [$(self.$field),*]
            }

            pub fn from_slice(slice: &[$part]) -> Self {
                assert!(slice.len() >= $len, "assertion failed: slice.len() >= {}", $len);
                $make($(slice[$index]),*)
            }

            pub fn write_to_slice(self, slice: &mut [$part]) {
                let start = &mut slice[..$len];
                $(start[$index] = self.$field;)*
            }

            $(pub fn $with(mut self, value: $part) -> Self {
                self.$field = value;
                self
            })*

            pub fn map<F: FnMut($part) -> $part>(self, mut apply: F) -> Self {
                $make($(apply(self.$field)),*)
            }

            pub(super) fn zip(self, other: Self, apply: impl Fn($part, $part) -> $part) -> Self {
                $make($(apply(self.$field, other.$field)),*)
            }

            pub(super) fn mask(self, other: Self, test: impl Fn($part, $part) -> bool) -> $mask {
                $mask::new($(test(self.$field, other.$field)),*)
            }

            pub fn select(mask: $mask, if_true: Self, if_false: Self) -> Self {
                $make($(select(mask.$field, if_true.$field, if_false.$field)),*)
            }

            comparisons!($mask: cmpeq == cmpne != cmplt < cmple <= cmpgt > cmpge >=);

            /// Unlike a float's own, it gives `other` if either is NaN.
            pub fn min(self, other: Self) -> Self {
                Self::select(self.cmplt(other), self, other)
            }

            pub fn max(self, other: Self) -> Self {
                Self::select(self.cmpgt(other), self, other)
            }

            pub fn clamp(self, least: Self, greatest: Self) -> Self {
                self.max(least).min(greatest)
            }

            pub fn min_element(self) -> $part {
                self.reduce_in_pairs(|a, b| select(a < b, a, b))
            }

            pub fn max_element(self) -> $part {
                self.reduce_in_pairs(|a, b| select(a > b, a, b))
            }

            /// Of two parts with no order, it is the second.
            fn position(self, is_better: impl Fn($part, $part) -> bool) -> usize {
                if Self::AXES.len() == 2 && self.x.partial_cmp(&self.y).is_none() {
                    return 1;
                }
                let best = (0usize, self.x);
                $(let best = if is_better(self.$field, best.1) { ($index, self.$field) } else { best };)*
                best.0
            }

            pub fn min_position(self) -> usize {
                self.position(|a, b| a < b)
            }

            pub fn max_position(self) -> usize {
                self.position(|a, b| a > b)
            }

            pub fn element_product(self) -> $part {
                self.reduce(|a, b| a * b)
            }

            pub fn dot_into_vec(self, other: Self) -> Self {
                Self::splat(self.dot(other))
            }

            pub fn length_squared(self) -> $part {
                self.dot(self)
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.cmpeq(*other).all()
            }
        }

        impl Index<usize> for $ty {
            type Output = $part;

            fn index(&self, index: usize) -> &$part {
                match index {
                    $($index => &self.$field,)*
                    _ => panic!("index out of bounds"),
                }
            }
        }

        impl IndexMut<usize> for $ty {
            fn index_mut(&mut self, index: usize) -> &mut $part {
                match index {
                    $($index => &mut self.$field,)*
                    _ => panic!("index out of bounds"),
                }
            }
        }

        fold!($ty: Sum sum ZERO +);
        fold!($ty: Product product ONE *);
    };
}

macro_rules! comparisons {
    ($mask:ident: $($name:ident $sign:tt)*) => {$(
        pub fn $name(self, other: Self) -> $mask {
            self.mask(other, |a, b| a $sign b)
        }
    )*};
}

/// The order in which parts are combined, which floats can tell.
macro_rules! reductions {
    ($ty:ident $part:ident |$v:ident, $f:ident| $in_order:expr, $in_pairs:expr, $sum:expr, $dot:expr) => {
        impl $ty {
            fn reduce(self, $f: impl Fn($part, $part) -> $part) -> $part {
                let $v = self;
                $in_order
            }

            fn reduce_in_pairs(self, $f: impl Fn($part, $part) -> $part) -> $part {
                let $v = self;
                $in_pairs
            }

            pub fn element_sum(self) -> $part {
                let $v = self;
                $sum
            }

            pub fn dot(self, other: Self) -> $part {
                let $v = self.zip(other, |a, b| a * b);
                $dot
            }
        }
    };
}

macro_rules! twos {
    ($($ty:ident $make:ident $part:ident)*) => {$(
        vector!($ty $make $part BVec2 1 [2] x 0 X with_x y 1 Y with_y);
        reductions!($ty $part |v, f| f(v.x, v.y), f(v.x, v.y), v.x + v.y, v.x + v.y);
    )*};
}

macro_rules! threes {
    ($($ty:ident $make:ident $part:ident)*) => {$(
        vector!($ty $make $part BVec3 1 [3] x 0 X with_x y 1 Y with_y z 2 Z with_z);
        reductions!($ty $part |v, f| f(f(v.x, v.y), v.z), v.reduce(f), v.x + v.y + v.z, v.element_sum());
    )*};
}

macro_rules! fours {
    ($($ty:ident $make:ident $part:ident)*) => {$(
        vector!($ty $make $part BVec4 1 [4] x 0 X with_x y 1 Y with_y z 2 Z with_z w 3 W with_w);
        reductions!($ty $part |v, f|
            f(f(f(v.x, v.y), v.z), v.w), f(f(v.x, v.y), f(v.z, v.w)), v.x + v.y + v.z + v.w, v.element_sum());
    )*};
}

twos! {
    Vec2 vec2 f32 DVec2 dvec2 f64 I8Vec2 i8vec2 i8 U8Vec2 u8vec2 u8
    I16Vec2 i16vec2 i16 U16Vec2 u16vec2 u16 IVec2 ivec2 i32 UVec2 uvec2 u32
    I64Vec2 i64vec2 i64 U64Vec2 u64vec2 u64 ISizeVec2 isizevec2 isize USizeVec2 usizevec2 usize
}
threes! {
    Vec3 vec3 f32 DVec3 dvec3 f64 I8Vec3 i8vec3 i8 U8Vec3 u8vec3 u8
    I16Vec3 i16vec3 i16 U16Vec3 u16vec3 u16 IVec3 ivec3 i32 UVec3 uvec3 u32
    I64Vec3 i64vec3 i64 U64Vec3 u64vec3 u64 ISizeVec3 isizevec3 isize USizeVec3 usizevec3 usize
}
fours! {
    DVec4 dvec4 f64 I8Vec4 i8vec4 i8 U8Vec4 u8vec4 u8 I16Vec4 i16vec4 i16
    U16Vec4 u16vec4 u16 IVec4 ivec4 i32 UVec4 uvec4 u32 I64Vec4 i64vec4 i64
    U64Vec4 u64vec4 u64 ISizeVec4 isizevec4 isize USizeVec4 usizevec4 usize
}

vector!(Vec3A vec3a f32 BVec3A 16 [3 spare = z] x 0 X with_x y 1 Y with_y z 2 Z with_z);
reductions!(Vec3A f32 |v, f| f(f(v.x, v.y), v.z), v.reduce(f), v.x + v.y + (v.z + 0.0), v.x + v.y + v.z);

vector!(Vec4 vec4 f32 BVec4A 16 [4] x 0 X with_x y 1 Y with_y z 2 Z with_z w 3 W with_w);
reductions!(Vec4 f32 |v, f|
    f(f(v.x, v.y), f(v.z, v.w)), v.reduce(f), (v.x + v.y) + (v.z + v.w), (v.x + v.z) + (v.y + v.w));
