//! Attention that never stores its scores, for any number of queries and keys.

use cudarun::half::bf16;
use cudarun::prelude::*;
use cudarun_examples::{noise, rate};

use layer::WIDTH;

#[kernels]
mod layer {
    use cudarun::device::approx;
    use cudarun::half::bf16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Rows, Tile};

    pub const WIDTH: usize = 64;

    /// y = softmax(q * transposed k / sqrt(WIDTH)) * v, over [heads, length, WIDTH].
    #[kernel(block = 256)]
    pub fn attention(
        q: Shaped<bf16, 3>,
        k: Shaped<bf16, 3>,
        v: Shaped<bf16, 3>,
        y: ShapedMut<bf16, 3>,
    ) {
        let (scale, length) = (std::f32::consts::LOG2_E / (WIDTH as f32).sqrt(), k.shape()[1]);
        for ([head, row, _], out) in y.tiles::<128, WIDTH>() {
            let queries = q.window::<128, WIDTH>([head, row, 0]).share();
            // For each query: its highest score so far, and the sum of its weights and of its weighted values.
            let mut top = Rows::<f32, 128>::splat(f32::NEG_INFINITY);
            let (mut total, mut sum) = (Rows::splat(0.0), Tile::<f32, 128, WIDTH>::splat(0.0));
            tile::pipeline(
                length.div_ceil(64),
                |step| {
                    let corner = [head, step * 64, 0];
                    (k.window::<64, WIDTH>(corner), v.window::<64, WIDTH>(corner))
                },
                |step, (keys, values)| {
                    let mut scores = Tile::<f32, 128, 64>::splat(0.0);
                    scores.add_product(&queries, keys.transposed());
                    // A key past the end is zeros, whose score of 0 would have a weight.
                    let scores = scores.map_indexed(|[_, c], score| {
                        if step * 64 + c < length { score } else { f32::NEG_INFINITY }
                    });
                    // Weights are relative to the highest score, so the earlier ones fade when that rises.
                    let next = top.zip(scores.reduce_rows(f32::max), f32::max);
                    let fade = ((top - next) * scale).map(approx::exp2);
                    // This runs for every score, so it is kept to two instructions.
                    let weights = scores.zip_rows(next * -scale, |score, shift| {
                        approx::exp2(score.mul_add(scale, shift))
                    });
                    total = total * fade + weights.reduce_rows(|a, b| a + b);
                    sum = sum.zip_rows(fade, |sum, fade| sum * fade);
                    sum.add_product(weights.cast::<bf16>(), values);
                    top = next;
                },
            );
            out.store(sum.zip_rows(total, |sum, total| sum / total).cast());
        }
    }
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let [heads, queries, keys] = if gpu.is_software() { [2, 40, 70] } else { [32, 2000, 3000] };
    let (outer, inner) = ([heads, queries, WIDTH], [heads, keys, WIDTH]);
    let q = noise(heads * queries * WIDTH, 1, |x| bf16::from_f32(4.0 * x));
    let [k, v] = [2, 3].map(|seed| noise(heads * keys * WIDTH, seed, bf16::from_f32));

    let (on_gpu, mut y) =
        ([gpu.upload(&q)?, gpu.upload(&k)?, gpu.upload(&v)?], gpu.zeros(q.len())?);
    let speed = rate(&gpu, 4 * q.len() * keys, || {
        let [q, k, v] = &on_gpu;
        layer::attention(
            gpu.fitted(),
            q.shaped(outer),
            k.shaped(inner),
            v.shaped(inner),
            y.shaped_mut(outer),
        )
    })?;

    let y = y.to_vec()?;
    let (q, k, v, y) = (
        Shaped::new(&q, outer),
        Shaped::new(&k, inner),
        Shaped::new(&v, inner),
        Shaped::new(&y, outer),
    );
    for (head, row) in [(0, 0), (heads / 2, queries / 2), (heads - 1, queries - 1)] {
        let score = |key| {
            (0..WIDTH).map(|c| q[[head, row, c]].to_f32() * k[[head, key, c]].to_f32()).sum::<f32>()
        };
        let weights: Vec<_> =
            (0..keys).map(|key| (score(key) / (WIDTH as f32).sqrt()).exp()).collect();
        let total: f32 = weights.iter().sum();
        for c in 0..WIDTH {
            let wanted: f32 =
                (0..keys).map(|key| weights[key] / total * v[[head, key, c]].to_f32()).sum();
            let found = y[[head, row, c]].to_f32();
            assert!(
                (found - wanted).abs() <= wanted.abs() / 128.0 + 2e-3,
                "{found} is not {wanted}"
            );
        }
    }
    println!("{heads} heads of {queries} queries attended to {keys} keys, {speed}");
    Ok(())
}
