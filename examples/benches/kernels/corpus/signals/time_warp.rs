//! The dynamic time warping distance of each series to a query of 64. Sixteen lanes sweep it as a wavefront.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const LANES: usize = 16;
    const EACH: usize = 4;

    #[kernel(block = 128)]
    pub fn time_warp(length: usize, query: &[[f32; EACH]], series: &[f32], distances: &mut [f32]) {
        let (team, which) = (warp::part::<LANES>(), thread::index() / LANES);
        let lane = team.lane() as usize;
        let (own, samples) = (query[lane], &series[which * length..][..length]);
        let mut costs = [f32::INFINITY; EACH];
        let mut corner = if lane == 0 { 0.0 } else { f32::INFINITY };
        for step in 0..length + LANES - 1 {
            let passed = team.shuffle_up(costs[EACH - 1], 1);
            if let Some(sample) = step.checked_sub(lane).and_then(|at| samples.get(at)) {
                let mut above = if lane == 0 { f32::INFINITY } else { passed };
                let mut diagonal = core::mem::replace(&mut corner, above);
                for (cost, wanted) in costs.iter_mut().zip(own) {
                    let gap = sample - wanted;
                    above = gap.mul_add(gap, above.min(diagonal).min(*cost));
                    (diagonal, *cost) = (*cost, above);
                }
            }
        }
        if lane == LANES - 1 {
            distances[which] = costs[EACH - 1].sqrt();
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, length) = bench.size((8usize, 30usize), (1 << 16, 200));
    let query = bench.input(16, |random| [(); 4].map(|()| random.signed()))?;
    let (series, mut distances) = (bench.signed(n * length)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n / 8, 128),
        time_warp(length, &query, &series, &mut distances),
        [],
        Within(1e-6)
    )
}
