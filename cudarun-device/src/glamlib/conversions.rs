//! From one kind of vector to another, and to and from arrays and tuples.

use super::masks::*;
use super::vectors::*;

/// The `as_` methods of one type.
macro_rules! casts {
    ($ty:ident $fields:tt $($name:ident $to:ident $part:ident)*) => {
        impl $ty {
            $(cast!($name $to $part $fields);)*
        }
    };
}

macro_rules! cast {
    ($name:ident $to:ident $part:ident [$($field:ident)*]) => {
        pub fn $name(self) -> $to {
            $to::new($(self.$field as $part),*)
        }
    };
}

/// Between the four kinds of one length.
macro_rules! kinds {
    ($fields:tt $single:ident $as_single:ident $double:ident $as_double:ident
        $signed:ident $as_signed:ident $unsigned:ident $as_unsigned:ident) => {
        casts!($single $fields $as_double $double f64 $as_signed $signed i32 $as_unsigned $unsigned u32);
        casts!($double $fields $as_single $single f32 $as_signed $signed i32 $as_unsigned $unsigned u32);
        casts!($signed $fields $as_single $single f32 $as_double $double f64 $as_unsigned $unsigned u32);
        casts!($unsigned $fields $as_single $single f32 $as_double $double f64 $as_signed $signed i32);
        from! {
            $single, $double, |v| v.$as_double();
            $signed, $double, |v| v.$as_double();
            $unsigned, $double, |v| v.$as_double();
        }
    };
}

kinds!([x y] Vec2 as_vec2 DVec2 as_dvec2 IVec2 as_ivec2 UVec2 as_uvec2);
kinds!([x y z] Vec3 as_vec3 DVec3 as_dvec3 IVec3 as_ivec3 UVec3 as_uvec3);
kinds!([x y z w] Vec4 as_vec4 DVec4 as_dvec4 IVec4 as_ivec4 UVec4 as_uvec4);
casts!(Vec3A [x y z] as_dvec3 DVec3 f64 as_ivec3 IVec3 i32 as_uvec3 UVec3 u32);
casts!(DVec3 [x y z] as_vec3a Vec3A f32);
casts!(IVec3 [x y z] as_vec3a Vec3A f32);
casts!(UVec3 [x y z] as_vec3a Vec3A f32);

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

lengths!(f32 Vec2 Vec3 Vec4 f64 DVec2 DVec3 DVec4 i32 IVec2 IVec3 IVec4 u32 UVec2 UVec3 UVec4);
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
