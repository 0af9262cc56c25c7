//! What the vectors of floats and of signed integers share.

use super::masks::*;
use super::vectors::*;

macro_rules! signed {
    ($ty:ident $part:ident $mask:ident $is_negative:ident $($axis:ident $index:literal)*) => {
        impl $ty {
            pub const NEG_ONE: Self = Self::splat(-1 as $part);
            $(pub const $axis: Self = Self::axis($index, -1 as $part);)*

            pub fn abs(self) -> Self {
                self.map($part::abs)
            }

            pub fn signum(self) -> Self {
                self.map($part::signum)
            }

            pub fn is_negative_mask(self) -> $mask {
                self.mask(self, |a, _| a.$is_negative())
            }

            pub fn is_negative_bitmask(self) -> u32 {
                self.is_negative_mask().bitmask()
            }

            pub fn distance_squared(self, other: Self) -> $part {
                (self - other).length_squared()
            }

            pub fn div_euclid(self, other: Self) -> Self {
                self.zip(other, $part::div_euclid)
            }

            pub fn rem_euclid(self, other: Self) -> Self {
                self.zip(other, $part::rem_euclid)
            }
        }
    };
}

macro_rules! all_signed {
    ($($part:ident $is_negative:ident $two:ident $three:ident $four:ident $mask:ident)*) => {$(
        signed!($two $part BVec2 $is_negative NEG_X 0 NEG_Y 1);
        signed!($three $part BVec3 $is_negative NEG_X 0 NEG_Y 1 NEG_Z 2);
        signed!($four $part $mask $is_negative NEG_X 0 NEG_Y 1 NEG_Z 2 NEG_W 3);
    )*};
}

all_signed! {
    f32 is_sign_negative Vec2 Vec3 Vec4 BVec4A
    f64 is_sign_negative DVec2 DVec3 DVec4 BVec4
}
signed!(Vec3A f32 BVec3A is_sign_negative NEG_X 0 NEG_Y 1 NEG_Z 2);

macro_rules! integers {
    ($($part:ident $two:ident $three:ident $four:ident $a:ident $b:ident $c:ident $d:ident)*) => {
        all_signed!($($part is_negative $two $three $four BVec4)*);
    };
}

with_integers!(integers);
