//! Finds the best split of each feature's histogram, as gradient-boosted credit scoring does. A warp has a feature.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Sums {
        pub gradient: f64,
        pub hessian: f64,
    }

    impl core::ops::Add for Sums {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self { gradient: self.gradient + other.gradient, hessian: self.hessian + other.hessian }
        }
    }

    #[kernel(block = 128)]
    pub fn split_gain(
        bins: usize,
        lambda: f64,
        least_weight: f64,
        histograms: &[Sums],
        gains: &mut [f32],
        splits: &mut [u32],
    ) {
        let (feature, lane) = (thread::index() / 32, warp::lane() as usize);
        let Some(histogram) = histograms.chunks_exact(bins).nth(feature) else { return };
        let own = histogram[lane..].iter().step_by(32).fold(Sums::default(), |sum, &bin| sum + bin);
        let total = warp::reduce(own, |a, b| a + b);
        let score = |sums: Sums| sums.gradient * sums.gradient / (sums.hessian + lambda);
        let (mut before, mut best) = (Sums::default(), (0.0f32, u32::MAX));
        for (number, chunk) in histogram.chunks(32).enumerate() {
            let left =
                before + warp::scan(chunk.get(lane).copied().unwrap_or_default(), |a, b| a + b);
            let right = Sums {
                gradient: total.gradient - left.gradient,
                hessian: total.hessian - left.hessian,
            };
            if left.hessian.min(right.hessian) >= least_weight {
                let gain = (score(left) + score(right) - score(total)) as f32;
                if gain > best.0 {
                    best = (gain, (number * 32 + lane) as u32);
                }
            }
            before = warp::shuffle(left, 31);
        }
        let gain = warp::max(best.0);
        let split = warp::min(if best.0 == gain { best.1 } else { u32::MAX });
        if lane == 0 {
            (gains[feature], splits[feature]) = (gain, split);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (features, bins) = bench.size((6usize, 70usize), (1 << 16, 255));
    let histograms = bench.repeating(features * bins, |random| device::Sums {
        gradient: random.signed().into(),
        hessian: random.between(0.0, 1.0).into(),
    })?;
    let (mut gains, mut splits) = (bench.zeros(features)?, bench.zeros(features)?);
    pair!(
        bench,
        grid(features.div_ceil(4), 128),
        split_gain(bins, 1f64, 2f64, &histograms, &mut gains, &mut splits),
        [features],
        Mostly(1e-6)
    )
}
