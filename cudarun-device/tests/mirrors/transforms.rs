//! Cases for glam's matrices, quaternions and affine transforms.

use std::array::from_fn;

use super::glam::*;
use crate::trace::Trace;

pub fn matrices(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident $part:ident $column:ident $plain:ident $mul:ident $transpose_mul:ident $cast:ident;)*) => {$(
            let parts = from_fn(|_| t.float() as $part);
            let (a, b) = ($ty::from_cols_array(&parts), $ty::from_rows_array(&from_fn(|_| t.float() as $part)));
            let (v, s) = ($column::from_array(from_fn(|_| t.float() as $part)), t.float() as $part);
            let diagonal = $plain::from_array(v.to_array());
            see!(t: $ty::ZERO, $ty::IDENTITY, $ty::NAN, $ty::default(), $ty::from_diagonal(diagonal), b, a == b, a == a.abs());
            see!(t: $ty::from_cols_slice(&parts), $ty::from_rows_slice(&parts), $ty::from_cols_array_2d(&a.to_cols_array_2d()));
            see!(t: a.col(1), a.row(1), a.y_axis, { let mut a = a; a.set_row(1, v); a.col_mut(0).y = s; a });
            calls!(t, a(): to_rows_array diagonal transpose is_finite is_nan abs recip determinant inverse try_inverse
                inverse_or_zero $cast);
            see!(t: a * v, &a * &v, a.$mul(v), a.$transpose_mul(v), a.mul_diagonal_scale(diagonal), a.abs_diff_eq(b, s));
            see!(t: -a, s * a, s / a, [a, b].iter().sum::<$ty>(), [a, b].iter().product::<$ty>());
            operators!(t, a b: + += - -= * *=);
            operators!(t, a s: * *= / /=);
        )*};
    }
    each! {
        Mat2 f32 Vec2 Vec2 mul_vec2 transpose_mul_vec2 as_dmat2;
        Mat3 f32 Vec3 Vec3 mul_vec3 transpose_mul_vec3 as_dmat3;
        Mat3A f32 Vec3A Vec3 mul_vec3a transpose_mul_vec3a as_dmat3;
        Mat4 f32 Vec4 Vec4 mul_vec4 transpose_mul_vec4 as_dmat4;
        DMat2 f64 DVec2 DVec2 mul_vec2 transpose_mul_vec2 as_mat2;
        DMat3 f64 DVec3 DVec3 mul_vec3 transpose_mul_vec3 as_mat3;
        DMat4 f64 DVec4 DVec4 mul_vec4 transpose_mul_vec4 as_mat4;
    }
}

/// The constructors that `Mat4` shares with the affine transforms.
macro_rules! in_space {
    ($t:ident $ty:ident $q:ident $u:ident $v:ident $m:ident $s:ident) => {
        see!($t: $ty::from_quat($q), $ty::from_axis_angle($u, $s), $ty::from_scale($u), $ty::from_translation($u));
        see!($t: $ty::from_rotation_x($s), $ty::from_rotation_y($s), $ty::from_rotation_z($s), $ty::from_mat3($m));
        see!($t: $ty::from_mat3_translation($m, $u), $ty::from_rotation_translation($q, $u));
        let whole = $ty::from_scale_rotation_translation($u, $q, $v);
        see!($t: whole, whole.to_scale_rotation_translation(), whole.transform_point3($u), whole.transform_vector3($v));
    };
}

pub fn rotations(t: &mut Trace) {
    macro_rules! each {
        ($($part:ident $three:ident $quat:ident $mat2:ident $mat3:ident $mat4:ident [$($any3:ident)*];)*) => {$(
            let [u, v] = from_fn(|_| $three::from_array(from_fn(|_| t.plain() as $part)));
            let (q, s) = ($quat::from_array(from_fn(|_| t.plain() as $part)).normalize(), t.float() as $part);
            let big = $mat4::from_cols_array(&from_fn(|_| t.float() as $part));
            let m = $mat3::from_mat4(big);
            see!(t: $mat2::from_angle(s), $mat2::from_scale_angle(u.xy(), s), $mat2::from_mat3(m));
            let [i, j] = from_fn(|_| t.bits() as usize);
            see!(t: $mat2::from_mat3_minor(m, i % 3, j % 3), $mat3::from_mat4_minor(big, i % 4, j % 4), *big.as_ref());
            $(
                see!(t: $any3::from_quat(q), $any3::from_axis_angle(u, s), $any3::from_angle(s), $any3::from_scale(u.xy()));
                see!(t: $any3::from_rotation_x(s), $any3::from_rotation_y(s), $any3::from_rotation_z(s));
                see!(t: $any3::from_translation(u.xy()), $any3::from_scale_angle_translation(u.xy(), s, v.xy()));
                let small = $any3::from_mat4(big);
                see!(t: small.transform_point2(u.xy()), small.transform_vector2(u.xy()), $any3::from_mat2($mat2::from_mat3(m)));
            )*
            in_space!(t $mat4 q u v m s);
            calls!(t, big(u): transform_point3 transform_vector3 project_point3);
        )*};
    }
    each!(f32 Vec3 Quat Mat2 Mat3 Mat4 [Mat3 Mat3A]; f64 DVec3 DQuat DMat2 DMat3 DMat4 [DMat3];);
    let big = Mat4::from_cols_array(&from_fn(|_| t.float() as f32));
    let (small, wide, v) =
        (Mat3::from_mat4(big), Mat3A::from_mat4(big), Vec3A::from_vec4(big.w_axis));
    calls!(t, big(v): transform_point3a transform_vector3a project_point3a);
    see!(t: small * v, wide * v.to_vec3(), Mat3::from(wide), Mat3A::from(small), Mat4::from_mat3a(wide), Mat2::from_mat3a(wide));
}

pub fn quaternions(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident $part:ident $three:ident $mat3:ident $mat4:ident $cast:ident)*) => {$(
            let [a, b] = from_fn(|_| $ty::from_array(from_fn(|_| t.float() as $part)));
            let (v, s) = ($three::from_array(from_fn(|_| t.float() as $part)), t.float() as $part);
            see!(t: $ty::IDENTITY, $ty::NAN, $ty::default(), -a, a == b, a * v, a.abs_diff_eq(b, s), a.lerp(b, 0.25));
            see!(t: $ty::from_axis_angle(v, s), $ty::from_scaled_axis(v), $ty::from_rotation_x(s), $ty::from_rotation_y(s));
            see!(t: $ty::from_rotation_z(s), [a, b].iter().sum::<$ty>(), [a, b].iter().product::<$ty>(), $ty::from_slice(&a.to_array()));
            calls!(t, a(): xyz to_axis_angle to_scaled_axis conjugate inverse length length_squared length_recip normalize
                is_finite is_nan is_normalized is_near_identity $cast);
            calls!(t, a(b): dot angle_between mul_quat);
            operators!(t, a b: + += - -= * *=);
            operators!(t, a s: * *= / /=);

            let [p, q] = from_fn(|_| $ty::from_array(from_fn(|_| t.plain() as $part)).normalize());
            let (from, to, share) = (p.xyz().normalize(), q.xyz().normalize(), t.plain() as $part);
            see!(t: $ty::from_mat3(&$mat3::from_quat(p)), $ty::from_mat4(&$mat4::from_quat(q)));
            for to in [to, from, -from] {
                see!(t: $ty::from_rotation_arc(from, to), $ty::from_rotation_arc_colinear(from, to));
                see!(t: $ty::from_rotation_arc_2d(from.xy().normalize(), to.xy().normalize()));
            }
            see!(t ~ 1e-5: p.slerp(q, share.abs()), p.slerp_long(q, share.abs()), p.slerp(p, 0.5), p.rotate_towards(q, share));
        )*};
    }
    each!(Quat f32 Vec3 Mat3 Mat4 as_dquat DQuat f64 DVec3 DMat3 DMat4 as_quat);
    let q = Quat::from_array(from_fn(|_| t.plain() as f32)).normalize();
    see!(t: q * Vec3A::from(q.xyz().zxy()), Quat::from_mat3a(&Mat3A::from_quat(q)), Quat::from_affine3a(&Affine3A::from_quat(q)));
}

pub fn euler_angles(t: &mut Trace) {
    use EulerRot::*;
    let orders = [
        ZYX,
        ZXY,
        YXZ,
        YZX,
        XYZ,
        XZY,
        ZYZ,
        ZXZ,
        YXY,
        YZY,
        XYX,
        XZX,
        ZYXEx,
        ZXYEx,
        YXZEx,
        YZXEx,
        XYZEx,
        XZYEx,
        ZYZEx,
        ZXZEx,
        YXYEx,
        YZYEx,
        XYXEx,
        XZXEx,
        EulerRot::default(),
    ];
    let order = orders[t.bits() as usize % orders.len()];
    let [a, b, c] = from_fn(|_| 3.0 * t.plain());
    let (x, y, z) = (a as f32, b as f32, c as f32);
    see!(t ~ 1e-14: DQuat::from_euler(order, a, b, c), DMat3::from_euler(order, a, b, c), DMat4::from_euler(order, a, b, c));
    see!(t ~ 2e-6: Quat::from_euler(order, x, y, z), Mat3A::from_euler(order, x, y, z), Mat4::from_euler(order, x, y, z));
    let q = DQuat::from_array(from_fn(|_| t.plain())).normalize();
    see!(t ~ 1e-12: q.to_euler(order), DMat4::from_quat(q).to_euler(order));
    see!(t ~ 1e-5: q.as_quat().to_euler(order), Mat3A::from_quat(q.as_quat()).to_euler(order));
    // Each order is in gimbal lock for some of these.
    let quarter = DMat3::from_cols(DVec3::Z, DVec3::Y, DVec3::NEG_X);
    for locked in [
        DMat3::from_rotation_x(a),
        DMat3::from_rotation_x(a) * quarter,
        DMat3::from_rotation_z(a) * quarter,
    ] {
        // An angle of half a turn has either sign.
        let (a, b, c) = locked.to_euler(order);
        see!(t ~ 1e-12: dvec3(a, b, c).sin_cos());
    }
}

pub fn affine_transforms(t: &mut Trace) {
    macro_rules! any {
        ($ty:ident $part:ident $whole:ident) => {
            let [a, b] = from_fn(|_| $ty::from_cols_array(&from_fn(|_| t.float() as $part)));
            see!(t: $ty::ZERO, $ty::IDENTITY, $ty::NAN, $ty::default(), a == b, a.abs_diff_eq(b, 3.0), a.translation, a.y_axis);
            see!(t: $ty::from_cols_array_2d(&a.to_cols_array_2d()), $whole::from(a), a * $whole::from(b), $whole::from(a) * b);
            see!(t: [a, b].iter().product::<$ty>(), a.inverse(), a.is_finite(), a.is_nan());
            operators!(t, a b: * *=);
        };
    }
    macro_rules! plane {
        ($($ty:ident $part:ident $two:ident $mat2:ident $mat3:ident)*) => {$(
            any!($ty $part $mat3);
            let ([u, v], s) = (from_fn(|_| $two::from_array(from_fn(|_| t.float() as $part))), t.float() as $part);
            let (m, a) = ($mat2::from_cols(u, v), $ty::from_scale_angle_translation(u, s, v));
            see!(t: a, $ty::from_mat2(m), $ty::from_mat2_translation(m, v), $ty::from_mat3($mat3::from(a)), $ty::from_scale(u));
            see!(t: $ty::from_angle(s), $ty::from_angle_translation(s, u), $ty::from_translation(u));
            see!(t: a.to_scale_angle_translation(), a.transform_point2(u), a.transform_vector2(v));
        )*};
    }
    macro_rules! space {
        ($($ty:ident $part:ident $three:ident $quat:ident $mat3:ident $mat4:ident)*) => {$(
            any!($ty $part $mat4);
            let [u, v] = from_fn(|_| $three::from_array(from_fn(|_| t.plain() as $part)));
            let (q, s) = ($quat::from_array(from_fn(|_| t.plain() as $part)).normalize(), t.float() as $part);
            let big = $mat4::from_cols_array(&from_fn(|_| t.float() as $part));
            let m = $mat3::from_mat4(big);
            in_space!(t $ty q u v m s);
            see!(t: $ty::from_mat4(big));
        )*};
    }
    plane!(Affine2 f32 Vec2 Mat2 Mat3 DAffine2 f64 DVec2 DMat2 DMat3);
    space!(Affine3 f32 Vec3 Quat Mat3 Mat4 Affine3A f32 Vec3 Quat Mat3 Mat4 DAffine3 f64 DVec3 DQuat DMat3 DMat4);
    let a = Affine3A::from_cols_array(&from_fn(|_| t.float() as f32));
    see!(t: a.transform_point3a(a.translation), a.transform_vector3a(a.translation), Affine3A::from(Affine3::from(a)));
    see!(t: a.as_daffine3().as_affine3(), { let mut a = a; a.w_axis.y = a.z_axis.x; a });
}

pub fn cameras(t: &mut Trace) {
    macro_rules! each {
        ($($camera:ident $hand:ident $part:ident $three:ident)*) => {$({
            use $camera::$hand::proj::{directx, opengl, vulkan};
            use $camera::$hand::view::*;
            let [u, v, w] = from_fn(|_| $three::from_array(from_fn(|_| t.plain() as $part)));
            let [a, b, c, d, e, f] = from_fn(|_| t.plain() as $part);
            see!(t: look_at_mat4(u, v, w), look_to_affine3(u, v, w), look_at_mat3(u, v, w), look_at_quat(u, v, w));
            each!(@ a b c d e f: opengl directx vulkan);
            see!(t: directx::perspective_infinite(a, b, c), vulkan::perspective_infinite_reverse(a, b, c));
        })*};
        (@ $a:ident $b:ident $c:ident $d:ident $e:ident $f:ident: $($api:ident)*) => {$(
            see!(t: $api::perspective($a, $b, $c, $d), $api::frustum($a, $b, $c, $d, $e, $f));
            see!(t: $api::orthographic($a, $b, $c, $d, $e, $f));
        )*};
    }
    each!(camera rh f32 Vec3 camera lh f32 Vec3 dcamera rh f64 DVec3 dcamera lh f64 DVec3);
}

pub fn layouts(t: &mut Trace) {
    macro_rules! each {
        ($($ty:ident)*) => { see!(t: $((size_of::<$ty>(), align_of::<$ty>())),*) };
    }
    each!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 Quat DQuat);
    each!(I8Vec2 U8Vec4 I16Vec3 U16Vec2 I64Vec4 U64Vec3 ISizeVec2 USizeVec3);
    each!(Mat2 Mat3 Mat3A Mat4 DMat2 DMat3 DMat4 Affine2 Affine3 Affine3A DAffine2 DAffine3);
}
