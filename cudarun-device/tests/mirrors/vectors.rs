//! Cases for glam's vectors.

use std::array::from_fn;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::glam::*;
use crate::trace::Trace;

macro_rules! any_vector {
    ($t:ident $ty:ident $a:ident $b:ident $c:ident $s:ident) => {
        let (a, b, c, s) = ($a, $b, $c, $s);
        see!($t: $ty::ZERO, $ty::ONE, $ty::MIN, $ty::MAX, $ty::AXES, $ty::Y, $ty::default(), $ty::splat(s));
        see!($t: a == b, a == a.min(a), a[1], a.with_y(s), a.map(|it| it * s), $ty::select(a.cmplt(b), a, c), a.clamp(b, c));
        see!($t: $ty::from_slice(&a.to_array()), { let mut all = [s; 5]; a.write_to_slice(&mut all); all });
        see!($t: [a, b, c].iter().sum::<$ty>(), [a, b, c].into_iter().product::<$ty>(), { let mut a = a; a[0] = s; a });
        see!($t: *a.as_ref(), { let mut a = a; a.as_mut()[1] = s; a });
        calls!($t, a(): min_element max_element min_position max_position element_sum element_product length_squared);
        calls!($t, a(b): min max dot dot_into_vec cmpeq cmpne cmplt cmple cmpgt cmpge);
        operators!($t, a b: + += - -= * *= / /= % %=);
        operators!($t, a s: + += - -= * *= / /= % %=);
        see!($t: s + b, s - &b, &s * b, &s / &b, s % b);
    };
}

macro_rules! signed_vector {
    ($t:ident $ty:ident $a:ident $b:ident) => {
        see!($t: $ty::NEG_ONE, $ty::NEG_X, $ty::NEG_Y, -$a, -&$a);
        calls!($t, $a(): abs signum is_negative_mask is_negative_bitmask);
        calls!($t, $a($b): distance_squared div_euclid rem_euclid);
    };
}

pub fn float_vectors(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident $part:ident)*) => {$(
            let [a, b, c] = from_fn(|_| $ty::from_array(from_fn(|_| t.float() as $part)));
            let [s, u] = from_fn(|_| t.float() as $part);
            any_vector!(t $ty a b c s);
            signed_vector!(t $ty a b);
            see!(t: $ty::NAN, $ty::INFINITY, $ty::NEG_INFINITY, a.refract(b, s), a.abs_diff_eq(b, s), a.clamp_length(s, u));
            see!(t: a.normalize().is_normalized(), a.normalize().refract(b.normalize(), s / 4.0));
            calls!(t, a(): recip sqrt exp exp2 ln log2 sin cos sin_cos round floor ceil trunc fract fract_gl saturate
                is_finite is_finite_mask is_nan is_nan_mask length length_recip normalize try_normalize
                normalize_or_zero normalize_and_length is_normalized);
            calls!(t, a(b): copysign step midpoint distance normalize_or project_onto project_onto_normalized
                reject_from reject_from_normalized reflect);
            calls!(t, a(s): powf clamp_length_min clamp_length_max);
            calls!(t, a(b, s): lerp lerp_monotonic move_towards);
            calls!(t, a(b, c): mul_add smoothstep);
        )*};
    }
    each!(Vec2 f32 Vec3 f32 Vec3A f32 Vec4 f32 DVec2 f64 DVec3 f64 DVec4 f64);
}

pub fn integer_vectors(t: &mut Trace) {
    macro_rules! each {
        ($($signed:ident $part:ident $unsigned:ident $size:ident)*) => {$(
            // They are odd, so none is zero or the least.
            let [i, j, k] = from_fn(|_| $signed::from_array(from_fn(|_| t.bits() as $part >> (t.bits() % u64::from($part::BITS)) | 1)));
            let [u, v, w] = from_fn(|_| $unsigned::from_array(from_fn(|_| t.bits() as $size >> (t.bits() % u64::from($size::BITS)) | 1)));
            let (s, r) = (k.x, w.x);
            any_vector!(t $signed i j k s);
            any_vector!(t $unsigned u v w r);
            signed_vector!(t $signed i j);
            each!(@ i j s);
            each!(@ u v r);
            calls!(t, i(v): wrapping_add_unsigned wrapping_sub_unsigned saturating_add_unsigned saturating_sub_unsigned
                checked_add_unsigned checked_sub_unsigned);
            calls!(t, u(j): wrapping_add_signed saturating_add_signed checked_add_signed);
        )*};
        (@ $a:ident $b:ident $s:ident) => {
            see!(t: !$a, $a >> 3, $a << 35_u8, $a >> 2_u64);
            operators!(t, $a $b: & &= | |= ^ ^=);
            operators!(t, $a $s: & &= | |= ^ ^=);
            let by = t.bits() as u32;
            operators!(t, $a by: << <<= >> >>=);
            calls!(t, $a($b): wrapping_add wrapping_sub wrapping_mul wrapping_div saturating_add saturating_sub
                saturating_mul saturating_div checked_add checked_sub checked_mul checked_div manhattan_distance
                checked_manhattan_distance chebyshev_distance);
        };
    }
    each!(IVec2 i32 UVec2 u32 IVec3 i32 UVec3 u32 IVec4 i32 UVec4 u32 I8Vec2 i8 U8Vec2 u8 I8Vec4 i8 U8Vec4 u8);
    each!(I16Vec3 i16 U16Vec3 u16 I64Vec2 i64 U64Vec2 u64 I64Vec3 i64 U64Vec3 u64 ISizeVec4 isize USizeVec4 usize);
    let [i, j] = from_fn(|_| IVec3::from_array(from_fn(|_| t.bits() as i32)));
    let (u, long) = (j.as_uvec3(), I64Vec3::from(i));
    see!(t: i << j, i >> u, &u << j, u >> &u, long << j, i.as_i16vec3() >> u, long.cross(long.zxy()), long.as_u16vec3());
    see!(t: BuildHasherDefault::<DefaultHasher>::new().hash_one(i), UVec4::from(i.xyzz().as_u8vec4()), long.as_vec3a());
}

pub fn masks(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident $len:literal)*) => {$(
            let [a, b] = from_fn(|_| $ty::from(from_fn::<bool, $len, _>(|_| t.bits() % 2 == 1)));
            see!(t: $ty::TRUE, $ty::FALSE, $ty::default(), !a, a == b, a.any(), a.all(), a.test(1));
            see!(t: <[bool; $len]>::from(a), <[u32; $len]>::from(a), { let mut a = a; a.set(1, b.any()); a });
            operators!(t, a b: & &= | |= ^ ^=);
        )*};
    }
    each!(BVec2 2 BVec3 3 BVec3A 3 BVec4 4 BVec4A 4);
}

pub fn geometry(t: &mut Trace) {
    macro_rules! plane {
        ($($ty:ident $part:ident)*) => {$(
            let [a, b, c, d] = from_fn(|at| $ty::from_array(from_fn(|_| if at < 2 { t.float() } else { t.plain() } as $part)));
            let s = t.float() as $part;
            see!(t: a.perp(), a.perp_dot(b), a.rotate(b), $ty::from_angle(s), a.to_angle(), a.angle_to(b));
            see!(t: a.rotate_angle(s), c.rotate_towards(d, s));
        )*};
    }
    macro_rules! space {
        ($($ty:ident $part:ident)*) => {$(
            let [a, b, c, d] = from_fn(|at| $ty::from_array(from_fn(|_| if at < 2 { t.float() } else { t.plain() } as $part)));
            let (s, share) = (t.float() as $part, t.plain().abs() as $part);
            see!(t: a.cross(b), a.angle_between(b), a.angle_to(b, c), a.rotate_axis(b, s), c.rotate_towards(d, s));
            see!(t: $ty::from_homogeneous(a.extend(s)), a.extend(s).project(), c.rotate_towards(-c, s));
            calls!(t, a(): to_homogeneous any_orthogonal_vector any_orthonormal_vector any_orthonormal_pair);
            calls!(t, a(s): rotate_x rotate_y rotate_z);
            see!(t: c.slerp(c * 2.0, share), c.slerp(c * -2.0, share));
            see!(t ~ 1e-4: c.slerp(d, share));
        )*};
    }
    plane!(Vec2 f32 DVec2 f64);
    space!(Vec3 f32 Vec3A f32 DVec3 f64);
    let [a, b] = from_fn(|_| IVec3::from_array(from_fn(|_| t.bits() as i32)));
    see!(t: a.cross(b), a.as_uvec3().cross(b.as_uvec3()), a.xy().perp(), a.xy().perp_dot(b.xy()), a.xy().rotate(b.xy()));
}

pub fn conversions(t: &mut Trace) {
    let d = DVec4::from_array(from_fn(|_| t.float() * 100.0));
    let (f, i, u) = (d.as_vec4(), d.as_ivec4(), d.as_uvec4());
    see!(t: f, i, u, f.as_dvec4(), f.as_ivec4(), f.as_uvec4(), i.as_vec4(), i.as_uvec4(), u.as_vec4(), u.as_ivec4());
    see!(t: DVec4::from(f), DVec3::from(i.truncate()), DVec2::from(u.xy()), i.xyz().as_vec3a(), d.xyz().as_vec3a());
    let (two, three, wide) = (f.zw(), f.truncate(), Vec3A::from_vec4(f));
    see!(t: wide.to_vec3(), three.to_vec3a(), wide.as_ivec3(), wide.truncate(), two.extend(f.x), wide.extend(f.y));
    see!(t: Vec4::from((two, two)), Vec4::from((two, f.x, f.y)), Vec4::from((f.w, three)), Vec4::from((wide, f.x)));
    see!(t: Vec3::from((two, f.x)), Vec3A::from((f.z, f.x, f.y)), <(f32, f32, f32)>::from(three), <[f32; 4]>::from(f));
    see!(t: Vec4::from(f.cmplt(Vec4::ZERO)), IVec3::from(wide.cmpgt(Vec3A::ONE)), DVec2::from(two.is_nan_mask()));
    see!(t: vec2(f.x, f.y), vec3a(f.x, f.y, f.z), dvec3(d.x, d.y, d.z), ivec2(i.y, i.x), uvec4(u.w, 1, 2, 3));
}

pub fn swizzles(t: &mut Trace) {
    let four = Vec4::from_array(from_fn(|_| t.plain() as f32));
    let (two, three, wide, whole) =
        (four.wz(), four.ywx(), Vec3A::from_vec4(four), (four * 99.0).as_ivec4());
    calls!(t, two(): xy yx xx yyx xyxy yxxy);
    calls!(t, three(): xz zy xyz zyx yyz xzzy zyxx);
    calls!(t, wide(): xz yzx zzz xyzx);
    calls!(t, four(): wx yw xyz wzy xyzw wzyx yyww zwxy);
    calls!(t, whole(): zw xww wxyz);
    calls!(t, three(two): with_xy with_zx with_yz);
    calls!(t, four(two): with_wx with_yz);
    calls!(t, four(three): with_xyz with_wyx with_zxw);
}

pub fn scalars(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident)*) => {$(
            let [a, b, c, d, e] = from_fn(|_| t.float() as $ty);
            calls!(t, a(b, c): lerp lerp_monotonic smoothstep move_towards);
            see!(t: $ty::inverse_lerp(a, b, c), a.remap(b, c, d, e), a.step(b), a.saturate(), a.fract_gl());
        )*};
    }
    each!(f32 f64);
}
