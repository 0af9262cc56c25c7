//! Attention within windows of seven by seven patches, with a bias for relative position. A thread has a query.

use cudarun::half::f16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    const SIDE: usize = 7;
    const TOKENS: usize = SIDE * SIDE;
    const WIDTH: usize = 32;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Head(pub [f16; WIDTH]);

    #[kernel(block = 64)]
    pub fn window_attention(
        bias: &[f32],
        queries: &[Head],
        keys: &[Head],
        values: &[Head],
        out: &mut [Head],
    ) {
        let near_keys = shared::<[[f32; WIDTH]; TOKENS]>();
        let near_values = shared::<[[f32; WIDTH]; TOKENS]>();
        let (first, t) = (block::idx().x as usize * TOKENS, thread::idx().x as usize);
        for i in (t..TOKENS * WIDTH).step_by(64) {
            let (token, k) = (i / WIDTH, i % WIDTH);
            near_keys[token][k] = keys[first + token].0[k].to_f32();
            near_values[token][k] = values[first + token].0[k].to_f32();
        }
        block::sync();
        if t >= TOKENS {
            return;
        }
        let query = queries[first + t].0.map(|q| q.to_f32() * 0.176_776_7);
        let (mut top, mut total, mut sum) = (f32::NEG_INFINITY, 0.0, [0.0f32; WIDTH]);
        for (j, (key, value)) in near_keys.iter().zip(near_values.iter()).enumerate() {
            let (dy, dx) = (t / SIDE + SIDE - 1 - j / SIDE, t % SIDE + SIDE - 1 - j % SIDE);
            let score = query.iter().zip(key).map(|(q, k)| q * k).sum::<f32>()
                + bias[dy * (2 * SIDE - 1) + dx];
            if score > top {
                let fade = (top - score).exp();
                sum.iter_mut().for_each(|part| *part *= fade);
                (top, total) = (score, total * fade);
            }
            let weight = (score - top).exp();
            total += weight;
            for (part, v) in sum.iter_mut().zip(value) {
                *part += weight * v;
            }
        }
        let scale = 1.0 / total;
        out[first + t] = Head(sum.map(|part| f16::from_f32(part * scale)));
    }
}

pub fn setup(bench: &Bench) -> Made {
    let windows = bench.size(2usize, 12_288);
    let heads = || {
        bench.repeating(windows * 49, |random| {
            device::Head([(); 32].map(|()| f16::from_f32(random.signed())))
        })
    };
    let (bias, queries, keys, values) = (bench.signed(169)?, heads()?, heads()?, heads()?);
    let mut out = bench.zeros(windows * 49)?;
    pair!(
        bench,
        grid(windows, 64),
        window_attention(&bias, &queries, &keys, &values, &mut out),
        [],
        Within(2e-3)
    )
}
