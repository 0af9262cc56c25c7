//! The kernels, and the geometry that they share with the host.

#[cudarun::kernels]
pub mod tracing {
    use std::f32::consts::TAU;
    use std::ops::{Add, Mul, Sub};

    use cudarun::prelude::*;

    const BOUNCES: u32 = 8;
    /// A ray ignores what is nearer than this, or it would hit the surface that it leaves.
    const NEAREST: f32 = 1e-3;

    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C)]
    pub struct Vec3(pub f32, pub f32, pub f32);

    impl Add for Vec3 {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
        }
    }

    impl Sub for Vec3 {
        type Output = Self;
        fn sub(self, other: Self) -> Self {
            self + other * -1.0
        }
    }

    impl Mul for Vec3 {
        type Output = Self;
        fn mul(self, other: Self) -> Self {
            Self(self.0 * other.0, self.1 * other.1, self.2 * other.2)
        }
    }

    impl Mul<f32> for Vec3 {
        type Output = Self;
        fn mul(self, by: f32) -> Self {
            self * Self(by, by, by)
        }
    }

    impl Vec3 {
        pub fn dot(self, other: Self) -> f32 {
            self.0 * other.0 + self.1 * other.1 + self.2 * other.2
        }
        pub fn unit(self) -> Self {
            self * self.dot(self).rsqrt()
        }
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Sphere {
        pub centre: Vec3,
        pub radius: f32,
        pub colour: Vec3,
        /// From 0 for a mirror to 1 for chalk.
        pub roughness: f32,
        /// The index of refraction, or 0 if it is opaque.
        pub refraction: f32,
    }

    impl Sphere {
        fn distance(&self, from: Vec3, along: Vec3) -> Option<f32> {
            let to_centre = self.centre - from;
            let middle = to_centre.dot(along);
            let aside = to_centre - along * middle;
            let half_squared = self.radius * self.radius - aside.dot(aside);
            let half = (half_squared > 0.0).then(|| half_squared.sqrt())?;
            [middle - half, middle + half].into_iter().find(|&distance| distance > NEAREST)
        }

        /// Where a ray goes on from `point`.
        fn scatter(&self, point: Vec3, along: Vec3, random: &mut Random) -> Vec3 {
            let outward = (point - self.centre).unit();
            let is_entering = along.dot(outward) < 0.0;
            let normal = if is_entering { outward } else { outward * -1.0 };
            let cosine = -along.dot(normal);
            let mirrored = along + normal * (2.0 * cosine);
            if self.refraction == 0.0 {
                let matte = (normal + random.direction() * 0.999).unit();
                return (mirrored * (1.0 - self.roughness) + matte * self.roughness).unit();
            }
            let ratio = if is_entering { self.refraction.recip() } else { self.refraction };
            let through_squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            // Schlick's approximation of how much is reflected.
            let head_on = ((1.0 - ratio) / (1.0 + ratio)).powi(2);
            if through_squared < 0.0
                || random.next() < head_on + (1.0 - head_on) * (1.0 - cosine).powi(5)
            {
                return mirrored;
            }
            along * ratio + normal * (ratio * cosine - through_squared.sqrt())
        }
    }

    pub struct Random(pub u64);

    impl Random {
        /// From 0 up to 1.
        #[allow(clippy::should_implement_trait)]
        pub fn next(&mut self) -> f32 {
            self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (self.0 ^ (self.0 >> 31)).wrapping_mul(0xd6e8_feb8_6659_fd93);
            ((mixed ^ (mixed >> 29)).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 40) as f32
                / (1 << 24) as f32
        }

        fn direction(&mut self) -> Vec3 {
            let (height, (sin, cos)) = (2.0 * self.next() - 1.0, (TAU * self.next()).sin_cos());
            let radius = (1.0 - height * height).sqrt();
            Vec3(radius * cos, height, radius * sin)
        }
    }

    fn sky(along: Vec3) -> Vec3 {
        let (up, sun) = (along.1.max(0.0), along.dot(Vec3(-0.55, 0.7, 0.45).unit()) > 0.97);
        if sun {
            Vec3(22.0, 19.0, 15.0)
        } else {
            Vec3(0.75, 0.7, 0.68) * (1.0 - up) + Vec3(0.12, 0.28, 0.7) * up
        }
    }

    fn light(spheres: &[Sphere], mut from: Vec3, mut along: Vec3, random: &mut Random) -> Vec3 {
        let mut filter = Vec3(1.0, 1.0, 1.0);
        for _ in 0..BOUNCES {
            let mut nearest: Option<(f32, &Sphere)> = None;
            for sphere in spheres {
                if let Some(distance) = sphere.distance(from, along)
                    && nearest.is_none_or(|(best, _)| distance < best)
                {
                    nearest = Some((distance, sphere));
                }
            }
            let Some((distance, sphere)) = nearest else { return filter * sky(along) };
            from = from + along * distance;
            (along, filter) = (sphere.scatter(from, along, random), filter * sphere.colour);
        }
        Vec3::default()
    }

    /// Adds `samples` paths to each pixel's sum.
    #[kernel(block = (8, 8), fast_math)]
    pub fn trace(spheres: &[Sphere], pass: u64, samples: u32, sums: ShapedMut<Vec3, 2>) {
        let [height, width] = sums.shape();
        for ([y, x], out) in grid::each(sums) {
            let seed = (pass << 32) + (y * width + x) as u64;
            let mut random = Random(seed.wrapping_mul(0x2545_f491_4f6c_dd1d));
            *out = (0..samples).fold(*out, |sum, _| {
                let right = (x as f32 + random.next() - width as f32 / 2.0) / width as f32;
                let down = (y as f32 + random.next() - height as f32 / 2.0) / width as f32;
                let along = Vec3(right, -0.19 - down, -1.15).unit();
                sum + light(spheres, Vec3(0.0, 2.2, 9.0), along, &mut random)
            });
        }
    }

    #[kernel]
    pub fn develop(sums: &[Vec3], samples: u32, pixels: &mut [[u8; 3]]) {
        for (i, pixel) in grid::each(pixels) {
            let shade =
                |sum: f32| 255.0 * (1.0 - (-1.4 * sum / samples as f32).exp()).powf(1.0 / 2.2);
            *pixel = [sums[i].0, sums[i].1, sums[i].2].map(|sum| shade(sum).round() as u8);
        }
    }
}
