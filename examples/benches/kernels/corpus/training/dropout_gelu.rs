//! Adds a bias, applies GELU, and drops values by a Philox generator. It keeps the mask for the backward pass.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
        let wide = |a: u32, b: u32| {
            let product = u64::from(a) * u64::from(b);
            ((product >> 32) as u32, product as u32)
        };
        for _ in 0..10 {
            let ((high0, low0), (high1, low1)) =
                (wide(0xd251_1f53, counter[0]), wide(0xcd9e_8d57, counter[2]));
            counter = [high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0];
            key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
        }
        counter
    }

    fn gelu(x: f32) -> f32 {
        0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh())
    }

    #[kernel(block = 256)]
    pub fn dropout_gelu(
        seed: u64,
        keep: f32,
        x: &[F32x4],
        bias: &[F32x4],
        y: &mut [F32x4],
        mask: &mut [U8x4],
    ) {
        let i = thread::index();
        if i < x.len() {
            let bits = philox([i as u32, 0, 0, 0], [seed as u32, (seed >> 32) as u32]);
            let kept = bits.map(|word| ((word >> 8) as f32 / 16_777_216.0) < keep);
            let (sum, scale) = ((x[i] + bias[i % bias.len()]).to_array(), 1.0 / keep);
            y[i] = F32x4::from_array(core::array::from_fn(|k| {
                if kept[k] { gelu(sum[k]) * scale } else { 0.0 }
            }));
            mask[i] = U8x4::from_array(kept.map(u8::from));
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, width) = bench.size((300usize, 30), (6 << 20, 768));
    let x = bench
        .repeating(n, |random| F32x4::from_array([(); 4].map(|()| random.between(-3.0, 3.0))))?;
    let (bias, mut y, mut mask) = (bench.vectors(width)?, bench.zeros(n)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        dropout_gelu(0x1234_5678_9abcu64, 0.9f32, &x, &bias, &mut y, &mut mask),
        [n, width],
        Within(1e-5)
    )
}
