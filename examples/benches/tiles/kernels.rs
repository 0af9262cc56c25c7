//! The kernels that are timed, and the plain ones that make their inputs and check their results.

use cudarun::prelude::*;

#[kernels]
pub mod layers {
    use cudarun::device::approx;
    use cudarun::half::bf16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Rows, Tile};

    /// y = relu(x * transposed w), for any sizes.
    #[kernel(block = THREADS, tune(R, C, THREADS), (R, C, THREADS) = [
        (128, 256, 256), (256, 128, 256), (128, 192, 256), (128, 128, 256), (128, 96, 256), (64, 128, 128)
    ])]
    pub fn linear<const R: usize, const C: usize, const THREADS: usize>(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        y: ShapedMut<bf16, 2>,
    ) {
        for ([row, col], out) in y.tiles::<R, C>() {
            let mut sum = Tile::<f32, R, C>::splat(0.0);
            tile::pipeline(
                x.shape()[1].div_ceil(64),
                |step| (x.window::<R, 64>([row, step * 64]), w.window::<C, 64>([col, step * 64])),
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            out.store(sum.map(|v| v.max(0.0)).cast());
        }
    }

    /// Attention over [heads, length, 128]. The fast kind spends two instructions on a weight, as cuDNN does, and
    /// the other has `f32::exp2`.
    #[kernel(block = 256, IS_CAUSAL = [true, false], IS_FAST = [true, false])]
    pub fn attention<const IS_CAUSAL: bool, const IS_FAST: bool>(
        q: Shaped<bf16, 3>,
        k: Shaped<bf16, 3>,
        v: Shaped<bf16, 3>,
        y: ShapedMut<bf16, 3>,
    ) {
        let (scale, length) = (std::f32::consts::LOG2_E / 128f32.sqrt(), k.shape()[1]);
        for ([head, row, _], out) in y.tiles::<128, 128>() {
            let queries = q.window::<128, 128>([head, row, 0]).share();
            let (mut top, mut total) =
                (Rows::<f32, 128>::splat(f32::NEG_INFINITY), Rows::splat(0.0));
            let mut sum = Tile::<f32, 128, 128>::splat(0.0);
            tile::pipeline(
                if IS_CAUSAL { row / 128 + 1 } else { length.div_ceil(128) },
                |step| {
                    let corner = [head, step * 128, 0];
                    (k.window::<128, 128>(corner), v.window::<128, 128>(corner))
                },
                |step, (keys, values)| {
                    let mut scores = Tile::<f32, 128, 128>::splat(0.0);
                    scores.add_product(&queries, keys.transposed());
                    let scores = scores.map_indexed(|[r, c], s| {
                        let key = step * 128 + c;
                        let is_seen = if IS_CAUSAL { key <= row + r } else { key < length };
                        if is_seen {
                            if IS_FAST { s } else { s * scale }
                        } else {
                            f32::NEG_INFINITY
                        }
                    });
                    let next = top.zip(scores.reduce_rows(f32::max), f32::max);
                    let (fade, weights) = if IS_FAST {
                        let weight = |s: f32, top| approx::exp2(s.mul_add(scale, top));
                        (
                            ((top - next) * scale).map(approx::exp2),
                            scores.zip_rows(next * -scale, weight),
                        )
                    } else {
                        (
                            (top - next).map(f32::exp2),
                            scores.zip_rows(next, |s, top| (s - top).exp2()),
                        )
                    };
                    total = total * fade + weights.reduce_rows(|a, b| a + b);
                    sum = sum.zip_rows(fade, |s, f| s * f);
                    sum.add_product(weights.cast::<bf16>(), values);
                    top = next;
                },
            );
            out.store(sum.zip_rows(total, |s, t| s / t).cast());
        }
    }
}

#[kernels]
pub mod plain {
    use cudarun::half::bf16;

    /// Box and Muller's normal numbers, from a hash of the index.
    #[kernel(block = 256)]
    pub fn normal(x: &mut [bf16], seed: u64) {
        let i = thread::index();
        if i < x.len() {
            let mut bits = seed << 40 | i as u64;
            for _ in 0..3 {
                bits = bits.wrapping_mul(0xBF58_476D_1CE4_E5B9);
                bits ^= bits >> 29;
            }
            let [u, v] =
                [bits >> 40, bits & 0xFF_FFFF].map(|part| (part + 1) as f32 / 16_777_216.0);
            x[i] = bf16::from_f32((-2.0 * u.ln()).sqrt() * (std::f32::consts::TAU * v).cos());
        }
    }

    /// Counts the elements that are further from `wanted.max(floor)` than rounding and `slack` explain.
    #[kernel(block = 256)]
    pub fn count_wrong(found: &[bf16], wanted: &[bf16], floor: f32, slack: f32, wrong: &mut [u32]) {
        let i = thread::index();
        if i < found.len() {
            let wanted = wanted[i].to_f32().max(floor);
            let error = (found[i].to_f32() - wanted).abs();
            if error.is_nan() || error > wanted.abs() / 128.0 + slack {
                atomic::add(&mut wrong[0], 1);
            }
        }
    }

    /// Attention with a warp for each query, and all in `f32`.
    #[kernel(block = 256)]
    pub fn attention(
        q: &[bf16],
        k: &[bf16],
        v: &[bf16],
        y: &mut [bf16],
        length: usize,
        is_causal: bool,
    ) {
        let (query, lane) = (thread::index() / 32, warp::lane() as usize);
        let part =
            |x: &[bf16], row: usize| [0, 32, 64, 96].map(|c| x[row * 128 + c + lane].to_f32());
        let (own, first) = (part(q, query), query / length * length);
        let (mut sum, mut total) = ([0.0; 4], 0.0);
        for key in first..if is_causal { query + 1 } else { first + length } {
            let (key, value) = (part(k, key), part(v, key));
            // The scores of normal inputs are far too small to overflow.
            let weight =
                (warp::sum((0..4).map(|c| own[c] * key[c]).sum::<f32>()) / 128f32.sqrt()).exp();
            total += weight;
            for c in 0..4 {
                sum[c] += weight * value[c];
            }
        }
        for c in 0..4 {
            y[query * 128 + c * 32 + lane] = bf16::from_f32(sum[c] / total);
        }
    }
}
