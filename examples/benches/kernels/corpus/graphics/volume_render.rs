//! Marches a ray through a volume of bytes, with trilinear samples, until it is opaque.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    struct Volume<'a> {
        voxels: &'a [u8],
        side: u32,
    }

    fn lerp(a: f32, b: f32, t: f32) -> f32 {
        t.mul_add(b - a, a)
    }

    impl Volume<'_> {
        fn at(&self, x: u32, y: u32, z: u32) -> f32 {
            self.voxels[((z * self.side + y) * self.side + x) as usize] as f32
        }

        fn sample(&self, p: [f32; 3]) -> Option<f32> {
            if p.iter().any(|&c| c < 0.0 || c >= (self.side - 1) as f32) {
                return None;
            }
            let [x, y, z] = p.map(|c| c as u32);
            let [u, v, w] = p.map(|c| c - c.floor());
            let line = |y, z| lerp(self.at(x, y, z), self.at(x + 1, y, z), u);
            let plane = |z| lerp(line(y, z), line(y + 1, z), v);
            Some(lerp(plane(z), plane(z + 1), w))
        }
    }

    #[kernel(block = (16, 16))]
    pub fn volume_render(
        size: u32,
        side: u32,
        voxels: &[u8],
        palette: &[F32x4],
        image: &mut [U8x4],
    ) {
        let (x, y) = (block::idx().x * 16 + thread::idx().x, block::idx().y * 16 + thread::idx().y);
        if x >= size || y >= size {
            return;
        }
        let (volume, u, v) =
            (Volume { voxels, side }, x as f32 / size as f32, y as f32 / size as f32);
        let mut p = [u * (side - 1) as f32, v * (side - 1) as f32, 0.0];
        let step = [(u - 0.5) * 0.25, (v - 0.5) * 0.25, 0.75];
        let (mut colour, mut clear) = (F32x4::splat(0.0), 1.0f32);
        while let Some(density) = volume.sample(p) {
            let material = palette[density as usize];
            let weight = clear * material.w;
            colour += material * weight;
            clear -= weight;
            if clear < 0.02 {
                break;
            }
            p = [p[0] + step[0], p[1] + step[1], p[2] + step[2]];
        }
        let byte = |level: f32| (level * 255.0) as u8;
        image[(y * size + x) as usize] =
            U8x4::new(byte(colour.x), byte(colour.y), byte(colour.z), byte(1.0 - clear));
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (size, side) = bench.size((20usize, 12usize), (1024, 256));
    let voxels = bench.repeating(side.pow(3), |random| random.bits() as u8)?;
    let palette = bench.input(256, |random| {
        F32x4::from_array([1.0, 1.0, 1.0, 0.06].map(|most| random.between(0.0, most)))
    })?;
    let mut image = bench.zeros(size * size)?;
    pair!(
        bench,
        grid((size.div_ceil(16), size.div_ceil(16)), (16, 16)),
        volume_render(size as u32, side as u32, &voxels, &palette, &mut image),
        [],
        Mostly(0.0)
    )
}
