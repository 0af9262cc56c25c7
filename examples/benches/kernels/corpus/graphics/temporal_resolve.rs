//! Temporal anti-aliasing: blends each pixel with its history, clipped to the colours around it.

use cudarun::half::f16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    fn to_luma_chroma(c: [f32; 3]) -> [f32; 3] {
        let [r, g, b] = c;
        [0.25 * (r + b) + 0.5 * g, 0.5 * (r - b), 0.5 * g - 0.25 * (r + b)]
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Texel(pub [f16; 4]);

    impl Texel {
        fn colour(self) -> [f32; 3] {
            to_luma_chroma([self.0[0].to_f32(), self.0[1].to_f32(), self.0[2].to_f32()])
        }
    }

    #[kernel(block = (16, 16))]
    pub fn temporal_resolve(
        width: i32,
        height: i32,
        frame: &[Texel],
        depths: &[f32],
        motion: &[F32x2],
        history: &[Texel],
        resolved: &mut [Texel],
    ) {
        let x = (block::idx().x * 16 + thread::idx().x) as i32;
        let y = (block::idx().y * 16 + thread::idx().y) as i32;
        if x >= width || y >= height {
            return;
        }
        let place =
            |x: i32, y: i32| (y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize;
        let (mut sum, mut squares, mut nearest) = ([0.0f32; 3], [0.0f32; 3], (f32::INFINITY, 0));
        for at in (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| place(x + dx, y + dy))) {
            for (k, level) in frame[at].colour().into_iter().enumerate() {
                sum[k] += level;
                squares[k] += level * level;
            }
            if depths[at] < nearest.0 {
                nearest = (depths[at], at);
            }
        }
        let shift = motion[nearest.1];
        let old = history[place(x - shift.x.round() as i32, y - shift.y.round() as i32)].colour();
        let mean = sum.map(|total| total / 9.0);
        let excess = (0..3)
            .map(|k| {
                (old[k] - mean[k]).abs() / (squares[k] / 9.0 - mean[k] * mean[k]).max(1e-6).sqrt()
            })
            .fold(1.0, f32::max);
        let new = frame[place(x, y)].colour();
        let [luma, orange, green]: [f32; 3] =
            core::array::from_fn(|k| 0.1 * new[k] + 0.9 * (mean[k] + (old[k] - mean[k]) / excess));
        resolved[place(x, y)] = Texel(
            [luma + orange - green, luma + green, luma - orange - green, 1.0].map(f16::from_f32),
        );
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((21usize, 18usize), (3840, 2160));
    let len = width * height;
    let image = || {
        bench.repeating(len, |random| {
            device::Texel([(); 4].map(|()| f16::from_f32(random.between(0.0, 2.0))))
        })
    };
    let (frame, history) = (image()?, image()?);
    let depths = bench.repeating(len, |random| random.between(0.1, 1.0))?;
    let motion =
        bench.repeating(len, |random| F32x2::new(3.0 * random.signed(), 2.0 * random.signed()))?;
    let mut resolved = bench.zeros(len)?;
    pair!(
        bench,
        grid((width.div_ceil(16), height.div_ceil(16)), (16, 16)),
        temporal_resolve(
            width as i32,
            height as i32,
            &frame,
            &depths,
            &motion,
            &history,
            &mut resolved
        ),
        [],
        Within(2e-3)
    )
}
