//! Smooths an RGBA image and keeps its edges, by weights that fall with distance and with difference in colour.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::device::approx;
    use cudarun::prelude::*;

    fn channels(pixel: U8x4) -> [i32; 3] {
        [pixel.x, pixel.y, pixel.z].map(i32::from)
    }

    #[kernel(block = (32, 8))]
    pub fn bilateral(
        width: i32,
        height: i32,
        radius: i32,
        by_space: f32,
        by_colour: f32,
        image: &[U8x4],
        out: &mut [U8x4],
    ) {
        let (x, y) = (thread::index() as i32, (block::idx().y * 8 + thread::idx().y) as i32);
        if x >= width || y >= height {
            return;
        }
        let centre = image[(y * width + x) as usize];
        let (mut sums, mut total) = ([0.0f32; 3], 0.0);
        for v in (y - radius).max(0)..(y + radius + 1).min(height) {
            for u in (x - radius).max(0)..(x + radius + 1).min(width) {
                let other = channels(image[(v * width + u) as usize]);
                let difference: i32 =
                    other.iter().zip(channels(centre)).map(|(a, b)| (a - b) * (a - b)).sum();
                let distance = (u - x) * (u - x) + (v - y) * (v - y);
                let weight =
                    approx::exp(by_space.mul_add(distance as f32, by_colour * difference as f32));
                sums = [0, 1, 2].map(|c: usize| weight.mul_add(other[c] as f32, sums[c]));
                total += weight;
            }
        }
        let [r, g, b] = sums.map(|sum| (approx::div(sum, total) + 0.5) as u8);
        out[(y * width + x) as usize] = U8x4::new(r, g, b, centre.w);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height, radius) = bench.size((35usize, 9usize, 2i32), (3840, 2160, 3));
    let image = bench.repeating(width * height, |random| {
        U8x4::from_array((random.bits() as u32).to_le_bytes())
    })?;
    let mut out = bench.zeros(width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(32), height.div_ceil(8)), (32, 8)),
        bilateral(width as i32, height as i32, radius, -0.1f32, -1e-4f32, &image, &mut out),
        [],
        Mostly(0.0)
    )
}
