//! Shades each pixel of a geometry buffer by the point lights that reach it, with a GGX highlight.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    type Vec3 = [f32; 3];

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Light {
        pub position: Vec3,
        pub range: f32,
        pub colour: Vec3,
        pub power: f32,
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Surface {
        pub position: Vec3,
        pub roughness: f32,
        pub normal: Vec3,
        pub albedo: [u8; 4],
    }

    fn dot(a: Vec3, b: Vec3) -> f32 {
        a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
    }

    fn each(a: Vec3, b: Vec3, join: impl Fn(f32, f32) -> f32) -> Vec3 {
        [join(a[0], b[0]), join(a[1], b[1]), join(a[2], b[2])]
    }

    fn unit(v: Vec3) -> Vec3 {
        let scale = dot(v, v).rsqrt();
        v.map(|c| c * scale)
    }

    #[kernel(block = 256)]
    pub fn deferred_lighting(
        eye: Vec3,
        lights: &[Light],
        surfaces: &[Surface],
        image: &mut [F32x4],
    ) {
        let Some(s) = surfaces.get(thread::index()) else { return };
        let (normal, view) = (unit(s.normal), unit(each(eye, s.position, |a, b| a - b)));
        let (alpha, mut total) = (s.roughness.powi(4), [0.0f32; 3]);
        for light in lights {
            let to = each(light.position, s.position, |a, b| a - b);
            let (square, direction) = (dot(to, to), unit(to));
            let facing = dot(normal, direction);
            if square > light.range * light.range || facing <= 0.0 {
                continue;
            }
            let half = unit(each(direction, view, |a, b| a + b));
            let spread = dot(normal, half).powi(2).mul_add(alpha - 1.0, 1.0);
            let fresnel = (1.0 - dot(half, view).max(0.0)).powi(5).mul_add(0.96, 0.04);
            let (shine, strength) =
                (fresnel * alpha / (4.0 * spread * spread), light.power * facing / (square + 0.01));
            for c in 0..3 {
                let reflected = f32::from(s.albedo[c]).mul_add(1.0 / 255.0, shine);
                total[c] = (light.colour[c] * strength).mul_add(reflected, total[c]);
            }
        }
        image[thread::index()] = F32x4::new(total[0], total[1], total[2], 1.0);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, count) = bench.size((300usize, 6), (1920 * 1080, 48));
    let point = |random: &mut Random| [(); 3].map(|()| random.signed());
    let lights = bench.input(count, |random| device::Light {
        position: point(random),
        range: random.between(0.8, 2.0),
        colour: point(random).map(f32::abs),
        power: 2.0,
    })?;
    let surfaces = bench.repeating(n, |random| device::Surface {
        position: point(random),
        roughness: random.between(0.4, 1.0),
        normal: point(random),
        albedo: (random.bits() as u32).to_le_bytes(),
    })?;
    let mut image = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        deferred_lighting([0f32, 0.0, -3.0], &lights, &surfaces, &mut image),
        [count, n],
        Mostly(1e-4)
    )
}
