//! RMS normalisation of rows of `bf16`, after adding the residual stream. A block has a row.

use cudarun::half::bf16;
use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::bf16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Pack(pub [bf16; 8]);

    fn add(a: Pack, b: Pack) -> [bf16; 8] {
        core::array::from_fn(|k| a.0[k] + b.0[k])
    }

    #[kernel(block = 256)]
    pub fn rms_norm(
        x: &[Pack],
        residual: &[Pack],
        weight: &[Pack],
        epsilon: f32,
        out: &mut [Pack],
    ) {
        let packs = weight.len();
        let row = block::idx().x as usize * packs;
        let mut squares = 0.0;
        for i in (thread::idx().x as usize..packs).step_by(256) {
            for v in add(x[row + i], residual[row + i]) {
                squares += v.to_f32() * v.to_f32();
            }
        }
        let scale = (block::sum(squares) / (packs * 8) as f32 + epsilon).rsqrt();
        for i in (thread::idx().x as usize..packs).step_by(256) {
            let mut values = add(x[row + i], residual[row + i]);
            for (v, w) in values.iter_mut().zip(weight[i].0) {
                *v = bf16::from_f32(v.to_f32() * scale) * w;
            }
            out[row + i] = Pack(values);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, packs) = bench.size((2usize, 300), (8192, 512));
    let pack =
        |random: &mut Random| device::Pack([(); 8].map(|()| bf16::from_f32(random.signed())));
    let (x, residual) =
        (bench.repeating(rows * packs, pack)?, bench.repeating(rows * packs, pack)?);
    let (weight, mut out) = (bench.input(packs, pack)?, bench.zeros(rows * packs)?);
    pair!(
        bench,
        grid(rows, 256),
        rms_norm(&x, &residual, &weight, 1e-5f32, &mut out),
        [packs],
        Within(2e-2)
    )
}
