//! SwiGLU on rows of `bf16`, quantised to `i8` with a scale for each 256 values. A warp has those.

use cudarun::half::bf16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::bf16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Wide(pub [bf16; 8]);

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Narrow(pub [i8; 8]);

    fn silu(x: f32) -> f32 {
        x / (1.0 + (-x).exp())
    }

    /// A row of `input` has its gates, and then its values.
    #[kernel(block = 128)]
    pub fn swiglu_quantise(
        packs: usize,
        input: &[Wide],
        output: &mut [Narrow],
        scales: &mut [f32],
    ) {
        let (row, column) = (block::idx().y as usize, thread::index());
        let (gates, values) = input[2 * row * packs..][..2 * packs].split_at(packs);
        let mut products = [0.0f32; 8];
        for ((product, gate), value) in
            products.iter_mut().zip(&gates[column].0).zip(&values[column].0)
        {
            *product = silu(gate.to_f32()) * value.to_f32();
        }
        let greatest = warp::max(products.iter().fold(1e-10, |most: f32, p| most.max(p.abs())));
        let (at, inverse) = (row * packs + column, 127.0 / greatest);
        output[at] = Narrow(products.map(|p| (p * inverse).round() as i8));
        if warp::lane() == 0 {
            scales[at / 32] = greatest / 127.0;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, packs) = bench.size((2usize, 256usize), (4096, 1792));
    let input = bench.repeating(2 * rows * packs, |random| {
        device::Wide([(); 8].map(|()| bf16::from_f32(4.0 * random.signed())))
    })?;
    let (mut output, mut scales) = (bench.zeros(rows * packs)?, bench.zeros(rows * packs / 32)?);
    pair!(
        bench,
        grid((packs / 128, rows), 128),
        swiglu_quantise(packs, &input, &mut output, &mut scales),
        [],
        Mostly(1e-5)
    )
}
