//! glam as graphics and simulation code spells it. With SIMD, only x86-64 is sure to round as a kernel does.

#![cfg(target_arch = "x86_64")]

cases! {
    with_glam {
        use glam::*;

        fn number(n: u32, salt: u64) -> f32 {
            (noise(n, salt) % 2001) as f32 / 250.0 - 4.0
        }

        fn point(n: u32, salt: u64) -> Vec3 {
            vec3(number(n, salt), number(n, salt + 1), number(n, salt + 2))
        }

        impl Seen for Vec3 {
            fn show(self, log: &mut Log<'_>) {
                log.all(self.to_array());
            }
        }

        const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
        const CORNERS: [IVec2; 3] = [IVec2::ZERO, ivec2(3, -1), IVec2::NEG_Y];

        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        struct Ray {
            origin: Vec3,
            direction: Vec3A,
        }

        trait Luminance {
            fn luminance(&self) -> f32;
        }

        impl Luminance for Vec3 {
            fn luminance(&self) -> f32 {
                self.dot([0.2126, 0.7152, 0.0722].into())
            }
        }

        fn mix<T: core::ops::Add<Output = T> + core::ops::Mul<f32, Output = T>>(a: T, b: T) -> T {
            a * 0.25 + b * 0.75
        }
    }

    fn arithmetic(n, log) {
        let (a, mut b) = (point(n, 1), point(n, 4));
        b += 2.0 * a - UP / 3.0;
        b.y *= 0.5;
        b *= -a + 1.0;
        b[n as usize % 3] -= 1.0;
        log.see(&a * &b % 1.5);
        log.see(a.cross(b).normalize_or_zero().reflect(Vec3::Y).lerp(b, 0.3).luminance());
        log.see([a, b].iter().zip(&[0.5f32, 2.0]).map(|(v, w)| w * v).sum::<Vec3>());
        let Vec3 { x, z, .. } = mix(a, b).clamp(Vec3::NEG_ONE, Vec3::splat(2.0));
        log.see((x.lerp(z, 0.5), a.angle_between(b)));
        let (p, _, r): (f32, f32, f32) = Vec3::select(a.cmplt(b) & !a.cmpeq(Vec3::ZERO), a, b).into();
        log.see((p, r));
    }

    fn simd_types(n, log) {
        let ray = Ray { origin: point(n, 1), direction: point(n, 4).into() };
        let mut colour = ray.origin.extend(number(n, 7));
        colour.w += 1.0;
        let alpha = |scale| colour.w * scale;
        log.see((alpha(2.0), colour.dot(colour.wzyx())));
        log.all((colour.normalize() % 0.3).to_array());
        log.all(Vec4::from((ray.direction.floor().zxy(), 1.0)).with_yw(colour.xx()).to_array());
        log.see(Vec3::from(mix(ray.direction, Vec3A::X).normalize()));
        log.see((ray == Ray::default(), colour.cmpgt(Vec4::ZERO).bitmask()));
    }

    fn integers(n, log) {
        let cell = (point(n, 1) * 8.0).floor().as_ivec3();
        let wrapped = cell.rem_euclid(IVec3::splat(5)).as_uvec3();
        log.all(((wrapped << 2u32) ^ wrapped.yzx() * 0x9e37_79b9 | 1).to_array());
        log.see((cell.xy() + CORNERS[n as usize % 3]).abs().max_element());
        log.see((cell.manhattan_distance(IVec3::ONE), cell.as_dvec3().length()));
        log.see(matches!(cell.xz().signum(), IVec2 { x: 1, .. }));
    }

    fn narrow_parts_and_borrows(n, log) {
        let mut pixel = (point(n, 1).extend(1.0).abs() * 99.0).as_u8vec4().saturating_add(U8Vec4::splat(9));
        pixel.as_mut()[n as usize % 4] ^= 1;
        log.all((I64Vec4::from(pixel) << 40u32).wzyx().to_array());
        let mut frame = Affine3A::from_mat4(camera::rh::view::look_at_mat4(point(n, 2), Vec3::ZERO, UP));
        frame.w_axis = frame.w_axis + frame.x_axis;
        let parts: &[f32; 3] = frame.translation.as_ref();
        log.see(&parts[1..]);
        log.all(camera::lh::proj::vulkan::orthographic(-1.0, 2.0, -3.0, 4.0, 0.1, n as f32).to_cols_array());
    }

    fn transforms(n, log) {
        let turn = Quat::from_vec4(point(n, 1).extend(0.5)).normalize();
        let mut model = Mat4::from_scale_rotation_translation(Vec3::splat(2.0), turn, point(n, 4));
        model *= Mat4::from_translation(UP);
        log.see(model.inverse().transform_point3(point(n, 7)));
        log.see((turn * turn.conjugate().lerp(Quat::IDENTITY, 0.5)) * Vec3::Z);
        log.see((model * Vec4::ONE).truncate() + Mat3::from_quat(turn).transpose().col(n as usize % 3));
        log.see(Affine3A::from_mat4(model).inverse().transform_vector3(UP));
        let plane = Mat2::from_cols(model.x_axis.xy(), model.w_axis.zy());
        log.see((plane.x_axis.y, (plane * Vec2::ONE).perp_dot(Vec2::X)));
        log.see(model.as_dmat4().determinant());
    }
}
