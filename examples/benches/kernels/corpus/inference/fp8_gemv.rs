//! A matrix of 8-bit floats, with a scale for each 128, times an `f16` vector. Half a warp has a row.

use cudarun::half::f16;
use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::device::F8E4M3;
    use cudarun::half::f16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Sixteen<T>(pub [T; 16]);

    #[kernel(block = 256, min_blocks = 4)]
    pub fn fp8_gemv(
        weights: &[Sixteen<F8E4M3>],
        scales: &[f32],
        x: &[Sixteen<f16>],
        y: &mut [f16],
    ) {
        let (team, row) = (warp::part::<16>(), thread::index() / 16);
        let mut total = 0.0f32;
        #[unroll(2)]
        for k in (team.lane() as usize..x.len()).step_by(16) {
            let at = row * x.len() + k;
            let products = weights[at].0.iter().zip(&x[k].0);
            let sum = products.fold(0.0, |sum, (w, x)| w.to_f32().mul_add(x.to_f32(), sum));
            total = scales[at / 8].mul_add(sum, total);
        }
        let total = team.sum(total);
        if team.lane() == 0 {
            y[row] = f16::from_f32(total);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, packs) = bench.size((16usize, 40usize), (28_672, 512));
    let weight =
        |random: &mut Random| cudarun::device::F8E4M3::from_bits(random.bits() as u8 & 0xf7);
    let weights = bench
        .repeating(rows * packs, |random| device::Sixteen([(); 16].map(|()| weight(random))))?;
    let scales = bench.repeating(rows * packs / 8, |random| random.between(0.001, 0.01))?;
    let x = bench.input(packs, |random| {
        device::Sixteen([(); 16].map(|()| f16::from_f32(random.signed())))
    })?;
    let mut y = bench.zeros(rows)?;
    pair!(
        bench,
        grid(rows / 16, 256),
        fp8_gemv(&weights, &scales, &x, &mut y),
        [packs],
        Within(2e-3)
    )
}
