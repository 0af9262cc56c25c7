//! Between vectors of one length whose parts differ in type. A kind is a vector, its `as_` method and its part.

use super::vectors::*;

macro_rules! cast {
    ([$($field:ident)*] [$to:ident $name:ident $part:ident]) => {
        pub fn $name(self) -> $to {
            $to::new($(self.$field as $part),*)
        }
    };
}

macro_rules! casts {
    ($fields:tt [$ty:ident $name:ident $part:ident] $($kind:tt)*) => {
        impl $ty {
            $(cast!($fields $kind);)*
        }
    };
}

/// Gives each kind after `$done` a cast to every other.
macro_rules! each_from {
    ($fields:tt $done:tt $($own:tt $($later:tt)*)?) => { $(first_and_rest!($fields $done $own $($later)*);)? };
}

macro_rules! first_and_rest {
    ($fields:tt [$($done:tt)*] $own:tt $($later:tt)*) => {
        casts!($fields $own $($done)* $($later)*);
        each_from!($fields [$($done)* $own] $($later)*);
    };
}

each_from! { [x y] []
    [Vec2 as_vec2 f32] [DVec2 as_dvec2 f64] [I8Vec2 as_i8vec2 i8] [U8Vec2 as_u8vec2 u8]
    [I16Vec2 as_i16vec2 i16] [U16Vec2 as_u16vec2 u16] [IVec2 as_ivec2 i32] [UVec2 as_uvec2 u32]
    [I64Vec2 as_i64vec2 i64] [U64Vec2 as_u64vec2 u64] [ISizeVec2 as_isizevec2 isize] [USizeVec2 as_usizevec2 usize]
}
each_from! { [x y z] []
    [Vec3 as_vec3 f32] [DVec3 as_dvec3 f64] [I8Vec3 as_i8vec3 i8] [U8Vec3 as_u8vec3 u8]
    [I16Vec3 as_i16vec3 i16] [U16Vec3 as_u16vec3 u16] [IVec3 as_ivec3 i32] [UVec3 as_uvec3 u32]
    [I64Vec3 as_i64vec3 i64] [U64Vec3 as_u64vec3 u64] [ISizeVec3 as_isizevec3 isize] [USizeVec3 as_usizevec3 usize]
}
each_from! { [x y z w] []
    [Vec4 as_vec4 f32] [DVec4 as_dvec4 f64] [I8Vec4 as_i8vec4 i8] [U8Vec4 as_u8vec4 u8]
    [I16Vec4 as_i16vec4 i16] [U16Vec4 as_u16vec4 u16] [IVec4 as_ivec4 i32] [UVec4 as_uvec4 u32]
    [I64Vec4 as_i64vec4 i64] [U64Vec4 as_u64vec4 u64] [ISizeVec4 as_isizevec4 isize] [USizeVec4 as_usizevec4 usize]
}

macro_rules! with_vec3a {
    ($($ty:ident $name:ident $part:ident)*) => {
        casts!([x y z] [Vec3A as_vec3a f32] $([$ty $name $part])*);
        $(casts!([x y z] [$ty $name $part] [Vec3A as_vec3a f32]);)*
    };
}

with_vec3a! {
    DVec3 as_dvec3 f64 I8Vec3 as_i8vec3 i8 U8Vec3 as_u8vec3 u8 I16Vec3 as_i16vec3 i16
    U16Vec3 as_u16vec3 u16 IVec3 as_ivec3 i32 UVec3 as_uvec3 u32 I64Vec3 as_i64vec3 i64
    U64Vec3 as_u64vec3 u64 ISizeVec3 as_isizevec3 isize USizeVec3 as_usizevec3 usize
}

macro_rules! widenings {
    ([$two:ident $three:ident $four:ident]: $([$from2:ident $from3:ident $from4:ident])*) => {$(
        from! {
            $from2, $two, |v| Self::new(v.x.into(), v.y.into());
            $from3, $three, |v| Self::new(v.x.into(), v.y.into(), v.z.into());
            $from4, $four, |v| Self::new(v.x.into(), v.y.into(), v.z.into(), v.w.into());
        }
    )*};
}

widenings!([DVec2 DVec3 DVec4]: [Vec2 Vec3 Vec4] [IVec2 IVec3 IVec4] [UVec2 UVec3 UVec4]);
widenings!([I16Vec2 I16Vec3 I16Vec4]: [I8Vec2 I8Vec3 I8Vec4] [U8Vec2 U8Vec3 U8Vec4]);
widenings!([U16Vec2 U16Vec3 U16Vec4]: [U8Vec2 U8Vec3 U8Vec4]);
widenings!([IVec2 IVec3 IVec4]: [I8Vec2 I8Vec3 I8Vec4] [U8Vec2 U8Vec3 U8Vec4] [I16Vec2 I16Vec3 I16Vec4]
    [U16Vec2 U16Vec3 U16Vec4]);
widenings!([UVec2 UVec3 UVec4]: [U8Vec2 U8Vec3 U8Vec4] [U16Vec2 U16Vec3 U16Vec4]);
widenings!([I64Vec2 I64Vec3 I64Vec4]: [I8Vec2 I8Vec3 I8Vec4] [U8Vec2 U8Vec3 U8Vec4] [I16Vec2 I16Vec3 I16Vec4]
    [U16Vec2 U16Vec3 U16Vec4] [IVec2 IVec3 IVec4] [UVec2 UVec3 UVec4]);
widenings!([U64Vec2 U64Vec3 U64Vec4]: [U8Vec2 U8Vec3 U8Vec4] [U16Vec2 U16Vec3 U16Vec4] [UVec2 UVec3 UVec4]);
widenings!([ISizeVec2 ISizeVec3 ISizeVec4]: [I8Vec2 I8Vec3 I8Vec4] [U8Vec2 U8Vec3 U8Vec4]
    [I16Vec2 I16Vec3 I16Vec4]);
widenings!([USizeVec2 USizeVec3 USizeVec4]: [U8Vec2 U8Vec3 U8Vec4] [U16Vec2 U16Vec3 U16Vec4]);
