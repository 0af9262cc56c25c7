//! The gradient of layer normalisation by its input. A block keeps a row of 4,096 in its registers.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const EACH: usize = 4;

    fn total(v: F32x4) -> f32 {
        v.to_array().iter().sum()
    }

    #[kernel(block = 256, min_blocks = 4)]
    pub fn layer_norm_backward(
        x: &[F32x4],
        upstream: &[F32x4],
        gain: &[F32x4],
        statistics: &[F32x2],
        grads: &mut [F32x4],
    ) {
        let (row, t) = (block::idx().x as usize, thread::idx().x as usize);
        let F32x2 { x: mean, y: scale } = statistics[row];
        let place = |k: usize| (row * EACH + k) * 256 + t;
        let mut kept = [(F32x4::default(), F32x4::default()); EACH];
        let mut sums = (0.0, 0.0);
        for (k, (normal, pull)) in kept.iter_mut().enumerate() {
            *normal = (x[place(k)] - F32x4::splat(mean)) * scale;
            *pull = upstream[place(k)] * gain[k * 256 + t];
            sums = (sums.0 + total(*pull), sums.1 + total(*pull * *normal));
        }
        let (shift, slope) = block::reduce(sums, |a, b| (a.0 + b.0, a.1 + b.1));
        let count = (EACH * 256 * 4) as f32;
        for (k, (normal, pull)) in kept.into_iter().enumerate() {
            grads[place(k)] =
                (pull - F32x4::splat(shift / count) - normal * (slope / count)) * scale;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let rows = bench.size(2usize, 6144);
    let vector = |random: &mut Random| F32x4::from_array([(); 4].map(|()| random.signed()));
    let (x, upstream) =
        (bench.repeating(rows * 1024, vector)?, bench.repeating(rows * 1024, vector)?);
    let statistics =
        bench.input(rows, |random| F32x2::new(0.1 * random.signed(), random.between(1.5, 2.0)))?;
    let (gain, mut grads) = (bench.vectors(1024)?, bench.zeros(rows * 1024)?);
    pair!(
        bench,
        grid(rows, 256),
        layer_norm_backward(&x, &upstream, &gain, &statistics, &mut grads),
        [],
        Within(1e-5)
    )
}
