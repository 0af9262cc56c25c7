//! The kernels that multiply matrices, on the tensor cores.

use cudarun::prelude::*;

use super::types;

#[kernels(uses(types))]
pub mod tiles {
    use cudarun::device::approx;
    use cudarun::half::f16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Rows, Tile};

    use super::types::{Linear, Norm, Token};

    #[derive(Clone, Copy, Debug)]
    pub enum Activation {
        None,
        Gelu,
    }

    fn gelu(x: f32) -> f32 {
        0.5 * x * (1.0 + approx::erf(x * std::f32::consts::FRAC_1_SQRT_2))
    }

    /// A tile may have columns past the end of a vector.
    fn or_zero(vector: &[f32], col: usize) -> f32 {
        vector.get(col).copied().unwrap_or(0.0)
    }

    /// Adds one tile of `x * transposed weight + bias` to `sum`, in steps of `K`.
    fn add_linear<const R: usize, const C: usize, const K: usize>(
        mut sum: Tile<f32, R, C>,
        [row, col]: [usize; 2],
        x: Shaped<f16, 2>,
        Linear { weight, bias }: Linear,
    ) -> Tile<f32, R, C> {
        tile::pipeline(
            x.shape()[1].div_ceil(K),
            |step| (x.window::<R, K>([row, step * K]), weight.window::<C, K>([col, step * K])),
            |_, (a, b)| sum.add_product(a, b.transposed()),
        );
        sum.map_indexed(|[_, c], v| v + or_zero(bias, col + c))
    }

    /// y = activation(linear(x))
    #[kernel(
        (R, C, K, THREADS) = [(16, 32, 128, 64), (128, 128, 64, 256)],
        block = THREADS,
        min_blocks = 2,
        fast_math,
    )]
    pub fn linear<const R: usize, const C: usize, const K: usize, const THREADS: usize>(
        x: Shaped<f16, 2>,
        layer: Linear,
        activation: Activation,
        y: ShapedMut<f16, 2>,
    ) {
        for (corner, out) in y.tiles::<R, C>() {
            let mut sum = add_linear::<R, C, K>(Tile::splat(0.0), corner, x, layer);
            if let Activation::Gelu = activation {
                sum = sum.map(gelu);
            }
            out.store(sum.cast());
        }
    }

    /// The widest row that `linear_and_norm` holds.
    pub const FUSED_WIDTH: usize = 384;

    /// y = norm(residual + linear(x)). A tile has whole rows, so the sums never leave the registers.
    #[kernel(block = 256, min_blocks = 1, fast_math)]
    #[requires(y.shape()[1] <= FUSED_WIDTH)]
    pub fn linear_and_norm(
        x: Shaped<f16, 2>,
        layer: Linear,
        residual: Shaped<f16, 2>,
        norm: Norm,
        y: ShapedMut<f16, 2>,
    ) {
        let width = y.shape()[1] as f32;
        for (corner, out) in y.tiles::<64, FUSED_WIDTH>() {
            let start = residual.window::<64, FUSED_WIDTH>(corner).load().cast();
            let sum = add_linear::<64, FUSED_WIDTH, 64>(start, corner, x, layer);
            // Any columns past the edge are zeros, and add nothing to these.
            let totals = sum.reduce_rows(|a, b| a + b);
            let squares = (sum * sum).reduce_rows(|a, b| a + b);
            let moments = totals.zip(squares, |total, squares| norm.moments(total, squares, width));
            let sum = sum.zip_rows(moments, |v, (mean, factor)| (v - mean) * factor);
            let sum =
                sum.map_indexed(|[_, c], v| v * or_zero(norm.scale, c) + or_zero(norm.shift, c));
            out.store(sum.cast());
        }
    }

    /// Gives each token a weighted mean of the values in its own sentence. The arrays are [heads, tokens, at most `W`].
    ///
    /// The manual's page on tiles explains the running softmax. What is new here is that a tile's 64 tokens may be from
    /// several sentences. So it goes through the keys of all of those, and each row sees only its own.
    #[kernel(W = [32, 64], block = 128, fast_math)]
    pub fn attention<const W: usize>(
        tokens: &[Token],
        q: Shaped<f16, 3>,
        k: Shaped<f16, 3>,
        v: Shaped<f16, 3>,
        y: ShapedMut<f16, 3>,
    ) {
        let scale = std::f32::consts::LOG2_E * (q.shape()[2] as f32).rsqrt();
        let token = |row: usize| tokens[row.min(tokens.len() - 1)];
        for ([head, row, _], out) in y.tiles::<64, W>() {
            let (first, end) = (token(row).start as usize, token(row + 63).end as usize);
            let own = Rows::<Token, 64>::from_fn(|r| token(row + r));
            let queries = q.window::<64, W>([head, row, 0]).share();
            // A row may see nothing in the first step, and infinity less infinity would be NaN.
            let mut top = Rows::<f32, 64>::splat(-1e30);
            let (mut total, mut sum) = (Rows::splat(0.0), Tile::<f32, 64, W>::splat(0.0));
            tile::pipeline(
                (end - first).div_ceil(64),
                |step| {
                    let corner = [head, first + step * 64, 0];
                    (k.window::<64, W>(corner), v.window::<64, W>(corner))
                },
                |step, (keys, values)| {
                    let mut scores = Tile::<f32, 64, 64>::splat(0.0);
                    scores.add_product(&queries, keys.transposed());
                    let scores = scores
                        .map_indexed(|[_, c], score| ((first + step * 64 + c) as u32, score))
                        .zip_rows(own, |(key, score), own| {
                            if own.start <= key && key < own.end {
                                score
                            } else {
                                f32::NEG_INFINITY
                            }
                        });
                    let next = top.zip(scores.reduce_rows(f32::max), f32::max);
                    let fade = ((top - next) * scale).map(approx::exp2);
                    let weights = scores.zip_rows(next * -scale, |score, shift| {
                        approx::exp2(score.mul_add(scale, shift))
                    });
                    total = total * fade + weights.reduce_rows(|a, b| a + b);
                    sum = sum.zip_rows(fade, |sum, fade| sum * fade);
                    sum.add_product(weights.cast::<f16>(), values);
                    top = next;
                },
            );
            out.store(sum.zip_rows(total, |sum, total| sum / total).cast());
        }
    }
}
