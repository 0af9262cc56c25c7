//! A half-precision matrix with two weights kept of each four, times a vector. A warp has a row.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    /// Sixteen columns, with two bits for the place of each weight among its four.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Kept(pub [f16; 8]);

    #[kernel(block = 256)]
    pub fn sparse_gemv(weights: &[Kept], places: &[u16], x: &[f32], y: &mut [f32]) {
        let (row, lane, groups) = (thread::index() / 32, warp::lane() as usize, x.len() / 16);
        if row >= y.len() {
            return;
        }
        let mut sum = 0.0;
        for group in (lane..groups).step_by(32) {
            let (Kept(kept), bits) = (weights[row * groups + group], places[row * groups + group]);
            for (k, weight) in kept.iter().enumerate() {
                let column = group * 16 + k / 2 * 4 + usize::from(bits >> (2 * k) & 3);
                sum = weight.to_f32().mul_add(x[column], sum);
            }
        }
        let sum = warp::sum(sum);
        if lane == 0 {
            y[row] = sum;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, columns) = bench.size((5usize, 560usize), (28_672, 8192));
    let weights = bench.repeating(rows * columns / 16, |random| {
        device::Kept([(); 8].map(|()| cudarun::half::f16::from_f32(random.signed())))
    })?;
    let places = bench.repeating(rows * columns / 16, |random| {
        (0..4).fold(0u16, |bits, _| bits << 4 | *random.pick(&[4u16, 8, 9, 12, 13, 14]))
    })?;
    let (x, mut y) = (bench.signed(columns)?, bench.zeros(rows)?);
    pair!(
        bench,
        grid(rows.div_ceil(8), 256),
        sparse_gemv(&weights, &places, &x, &mut y),
        [rows, columns],
        Within(1e-4)
    )
}
