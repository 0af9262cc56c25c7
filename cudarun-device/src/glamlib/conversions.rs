//! Between vectors of different lengths, and to and from arrays, tuples and masks.

use super::masks::*;
use super::vectors::*;

/// What turns into a vector with as many parts.
macro_rules! plain {
    ($ty:ident $part:ident $len:literal $tuple:tt $fields:tt $($mask:ident)*) => {
        parts!($ty $part $len $tuple $fields);
        $(of_mask!($ty $part $mask $fields);)*
    };
}

macro_rules! parts {
    ($ty:ident $part:ident $len:literal $tuple:tt [$($field:ident)*]) => {
        from! {
            [$part; $len], $ty, |parts| Self::from_array(parts);
            $ty, [$part; $len], |v| v.to_array();
            $tuple, $ty, |($($field),*)| Self::new($($field),*);
            $ty, $tuple, |v| ($(v.$field),*);
        }
    };
}

macro_rules! of_mask {
    ($ty:ident $part:ident $mask:ident [$($field:ident)*]) => {
        from!($mask, $ty, |mask| Self::new($(mask.$field as u8 as $part),*););
    };
}

macro_rules! three {
    ($part:ident $two:ident $three:ident $four:ident) => {
        plain!($three $part 3 ($part, $part, $part) [x y z] BVec3 BVec3A);
        from! {
            ($two, $part), $three, |(v, z)| Self::new(v.x, v.y, z);
            ($three, $part), $four, |(v, w)| v.extend(w);
            ($part, $three), $four, |(x, v)| Self::new(x, v.x, v.y, v.z);
        }

        impl $three {
            pub fn extend(self, w: $part) -> $four {
                $four::new(self.x, self.y, self.z, w)
            }

            pub fn truncate(self) -> $two {
                $two::new(self.x, self.y)
            }
        }
    };
}

/// Between the three lengths of one kind.
macro_rules! lengths {
    ($($part:ident $two:ident $three:ident $four:ident)*) => {$(
        plain!($two $part 2 ($part, $part) [x y] BVec2);
        three!($part $two $three $four);
        plain!($four $part 4 ($part, $part, $part, $part) [x y z w] BVec4 BVec4A);
        from! {
            ($two, $part, $part), $four, |(v, z, w)| Self::new(v.x, v.y, z, w);
            ($two, $two), $four, |(a, b)| Self::new(a.x, a.y, b.x, b.y);
        }

        impl $two {
            pub fn extend(self, z: $part) -> $three {
                $three::new(self.x, self.y, z)
            }
        }

        impl $four {
            pub fn truncate(self) -> $three {
                $three::new(self.x, self.y, self.z)
            }
        }
    )*};
}

lengths!(f32 Vec2 Vec3 Vec4 f64 DVec2 DVec3 DVec4);
with_integers!(lengths);
three!(f32 Vec2 Vec3A Vec4);

from! {
    Vec3, Vec3A, |v| v.to_vec3a();
    Vec3A, Vec3, |v| v.to_vec3();
}

impl Vec3 {
    pub fn to_vec3a(self) -> Vec3A {
        Vec3A::new(self.x, self.y, self.z)
    }
}

impl Vec3A {
    pub fn to_vec3(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    pub fn from_vec4(v: Vec4) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}
