//! A matrix of 4-bit weights times a vector of 8-bit values, in groups of 32. A warp has a row.

use cudarun::half::f16;
use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Nibbles(pub [u8; 16]);

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Activations {
        pub low: [i8; 16],
        pub high: [i8; 16],
    }

    fn dot(weights: &Nibbles, x: &Activations) -> i32 {
        let mut sum = 0;
        for (k, &byte) in weights.0.iter().enumerate() {
            sum += (byte & 15) as i32 * x.low[k] as i32;
            sum += (byte >> 4) as i32 * x.high[k] as i32;
        }
        sum
    }

    /// Each of `x_scales` has its group's scale, and its sum, which pays for the weights' offset of 8.
    #[kernel(block = 128)]
    pub fn q4_gemv(
        weights: &[Nibbles],
        scales: &[f16],
        x: &[Activations],
        x_scales: &[F32x2],
        y: &mut [f32],
    ) {
        let (row, groups) = (thread::index() / 32, x.len());
        if row >= y.len() {
            return;
        }
        let mut total = 0.0f32;
        for g in (warp::lane() as usize..groups).step_by(32) {
            let at = row * groups + g;
            let F32x2 { x: scale, y: sum } = x_scales[g];
            total += scales[at].to_f32() * (scale * dot(&weights[at], &x[g]) as f32 - 8.0 * sum);
        }
        let total = warp::sum(total);
        if warp::lane() == 0 {
            y[row] = total;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, groups) = bench.size((6usize, 70), (57_344, 256));
    let bytes = |random: &mut Random| [(); 16].map(|()| random.bits() as i8);
    let weights = bench
        .repeating(rows * groups, |random| device::Nibbles(bytes(random).map(|byte| byte as u8)))?;
    let scales = bench.repeating(rows * groups, |random| f16::from_f32(random.signed()))?;
    let x = bench
        .input(groups, |random| device::Activations { low: bytes(random), high: bytes(random) })?;
    let x_scales =
        bench.input(groups, |random| F32x2::new(random.between(0.0, 0.01), random.signed()))?;
    let mut y = bench.zeros(rows)?;
    pair!(
        bench,
        grid(rows.div_ceil(4), 128),
        q4_gemv(&weights, &scales, &x, &x_scales, &mut y),
        [rows, groups],
        Within(1e-4)
    )
}
