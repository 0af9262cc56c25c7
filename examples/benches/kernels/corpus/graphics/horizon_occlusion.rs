//! Ambient occlusion from a depth buffer, by the highest horizon along each of several directions.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    use std::f32::consts::TAU;

    const DIRECTIONS: u32 = 4;
    const STEPS: u32 = 6;

    #[derive(Clone, Copy)]
    struct Vector {
        x: f32,
        y: f32,
        z: f32,
    }

    impl Vector {
        fn dot(self, other: Self) -> f32 {
            self.x * other.x + self.y * other.y + self.z * other.z
        }
    }

    impl core::ops::Sub for Vector {
        type Output = Self;

        fn sub(self, other: Self) -> Self {
            Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
        }
    }

    #[kernel(block = (16, 16))]
    pub fn horizon_occlusion(
        width: u32,
        height: u32,
        pitch: f32,
        radius: f32,
        depths: &[f32],
        normals: &[U8x4],
        light: &mut [f32],
    ) {
        let x = block::idx().x * 16 + thread::idx().x;
        let y = block::idx().y * 16 + thread::idx().y;
        if x >= width || y >= height {
            return;
        }
        let position = |u: i32, v: i32| {
            let is_inside = (0..width as i32).contains(&u) && (0..height as i32).contains(&v);
            is_inside.then(|| {
                let z = depths[v as usize * width as usize + u as usize];
                Vector {
                    x: (u as f32 - 0.5 * width as f32) * pitch * z,
                    y: (v as f32 - 0.5 * height as f32) * pitch * z,
                    z,
                }
            })
        };
        let Some(centre) = position(x as i32, y as i32) else { return };
        let at = (y * width + x) as usize;
        let [nx, ny, nz, _] = normals[at].to_array().map(|c| f32::from(c) * (2.0 / 255.0) - 1.0);
        let normal = Vector { x: nx, y: ny, z: nz };
        let (jitter, stride) =
            ((x % 4 * 4 + y % 4) as f32 / 16.0, radius / (centre.z * pitch * STEPS as f32));
        let falloff = 1.0 / (radius * radius);
        let occlusion: f32 = (0..DIRECTIONS)
            .map(|direction| {
                let (sin, cos) =
                    ((direction as f32 + jitter) * (TAU / DIRECTIONS as f32)).sin_cos();
                (1..=STEPS)
                    .filter_map(|step| {
                        let reach = step as f32 * stride;
                        position(x as i32 + (reach * cos) as i32, y as i32 + (reach * sin) as i32)
                    })
                    .map(|point| {
                        let arm = point - centre;
                        let square = arm.dot(arm) + 1e-6;
                        normal.dot(arm) * square.rsqrt() * (1.0 - square * falloff).max(0.0)
                    })
                    .fold(0.0, f32::max)
            })
            .sum();
        light[at] = 1.0 - occlusion / DIRECTIONS as f32;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height, pitch) = bench.size((21usize, 18usize, 0.01f32), (3840, 2160, 0.002));
    let depths = bench.repeating(width * height, |random| random.between(9.7, 10.3))?;
    let normals = bench.repeating(width * height, |random| {
        U8x4::new(64 + random.below(128) as u8, 64 + random.below(128) as u8, 16, 0)
    })?;
    let mut light = bench.zeros(width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(16), height.div_ceil(16)), (16, 16)),
        horizon_occlusion(
            width as u32,
            height as u32,
            pitch,
            0.6f32,
            &depths,
            &normals,
            &mut light
        ),
        [],
        Mostly(1e-3)
    )
}
