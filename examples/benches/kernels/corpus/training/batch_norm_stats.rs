//! The mean and variance of each channel of a batch, by Welford's method. A block has a channel.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C)]
    struct Moments {
        count: f32,
        mean: f32,
        squares: f32,
    }

    impl Moments {
        fn with(self, x: f32) -> Self {
            let (count, gap) = (self.count + 1.0, x - self.mean);
            let mean = self.mean + gap / count;
            Self { count, mean, squares: gap.mul_add(x - mean, self.squares) }
        }

        fn join(a: Self, b: Self) -> Self {
            let (count, gap) = (a.count + b.count, b.mean - a.mean);
            let share = b.count / count.max(1.0);
            Self {
                count,
                mean: a.mean + gap * share,
                squares: a.squares + b.squares + gap * gap * a.count * share,
            }
        }
    }

    #[kernel(block = 256)]
    pub fn batch_norm_stats(
        batch: u32,
        area: u32,
        x: &[f32],
        means: &mut [f32],
        variances: &mut [f32],
    ) {
        let (channel, channels) = (block::idx().x, grid::dim().x);
        let mut own = Moments::default();
        for image in 0..batch {
            let start = (image * channels + channel) * area;
            for at in (start + thread::idx().x..start + area).step_by(256) {
                own = own.with(x[at as usize]);
            }
        }
        let all = block::reduce(own, Moments::join);
        if thread::idx().x == 0 {
            means[channel as usize] = all.mean;
            variances[channel as usize] = all.squares / all.count;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (batch, channels, area) = bench.size((2usize, 2usize, 300usize), (16, 1024, 3136));
    let x = bench.repeating(batch * channels * area, |random| random.between(0.0, 2.0))?;
    let (mut means, mut variances) = (bench.zeros(channels)?, bench.zeros(channels)?);
    pair!(
        bench,
        grid(channels, 256),
        batch_norm_stats(batch as u32, area as u32, &x, &mut means, &mut variances),
        [],
        Within(1e-4)
    )
}
