//! Pools each region of a feature map to seven by seven bins, with more samples for a larger region.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const BINS: usize = 7;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Region {
        pub image: u32,
        pub corner: [f32; 2],
        pub size: [f32; 2],
    }

    struct Plane<'a> {
        values: &'a [f32],
        side: usize,
    }

    impl Plane<'_> {
        fn neighbours(&self, c: f32) -> Option<(usize, usize, f32)> {
            if c < -1.0 || c > self.side as f32 {
                return None;
            }
            let c = c.clamp(0.0, (self.side - 1) as f32);
            let low = c as usize;
            Some((low, (low + 1).min(self.side - 1), c - low as f32))
        }

        fn sample(&self, x: f32, y: f32) -> Option<f32> {
            let ((left, right, u), (top, bottom, v)) = (self.neighbours(x)?, self.neighbours(y)?);
            let row = |y: usize| {
                (1.0 - u) * self.values[y * self.side + left]
                    + u * self.values[y * self.side + right]
            };
            Some((1.0 - v) * row(top) + v * row(bottom))
        }
    }

    #[kernel]
    pub fn roi_align(
        channels: usize,
        side: usize,
        features: &[f32],
        regions: &[Region],
        pooled: &mut [f32],
    ) {
        for i in (thread::index()..pooled.len()).step_by(grid::threads()) {
            let (column, row, map) = (i % BINS, i / BINS % BINS, i / (BINS * BINS));
            let region = regions[map / channels];
            let start = (region.image as usize * channels + map % channels) * side * side;
            let plane = Plane { values: &features[start..start + side * side], side };
            let [width, height] = region.size.map(|size| size / BINS as f32);
            let (across, down) = (width.ceil() as u32, height.ceil() as u32);
            let mut sum = 0.0;
            for v in 0..down {
                let y = region.corner[1] + height * (row as f32 + (v as f32 + 0.5) / down as f32);
                for u in 0..across {
                    let x = region.corner[0]
                        + width * (column as f32 + (u as f32 + 0.5) / across as f32);
                    sum += plane.sample(x, y).unwrap_or(0.0);
                }
            }
            pooled[i] = sum / (across * down).max(1) as f32;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (channels, side, count) = bench.size((2usize, 20usize, 4usize), (256, 100, 2000));
    let features = bench.signed(2 * channels * side * side)?;
    let regions = bench.input(count, |random| device::Region {
        image: random.below(2) as u32,
        corner: [(); 2].map(|()| random.between(-2.0, side as f32 - 10.0)),
        size: [(); 2].map(|()| random.between(3.0, 24.0)),
    })?;
    let n = count * channels * 49;
    let mut pooled = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256).min(4096), 256),
        roi_align(channels, side, &features, &regions, &mut pooled),
        [n],
        Mostly(1e-3)
    )
}
