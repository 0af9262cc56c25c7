//! All that the GPU does. Matrices hold `f16`, and every sum is in `f32`.
//!
//! A batch's sentences follow each other with no padding, and each matrix has a row for each of their tokens.

use cudarun::prelude::*;

#[kernels]
pub mod bert {
    use cudarun::device::{approx, cast_slice, cast_slice_mut};
    use cudarun::half::f16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Rows, Tile};

    /// A word or a piece of one. Its sentence has the rows `start..end`.
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    #[repr(C)]
    pub struct Token {
        pub id: u32,
        pub start: u32,
        pub end: u32,
    }

    #[derive(Clone, Copy, Debug)]
    pub enum Activation {
        None,
        Gelu,
    }

    fn gelu(x: f32) -> f32 {
        0.5 * x * (1.0 + (x * std::f32::consts::FRAC_1_SQRT_2).erf())
    }

    /// y = activation(x * transposed weight + bias), in tiles of `R` by `C` and steps of `K`.
    #[kernel(
        (R, C, K, THREADS) = [(16, 32, 128, 64), (128, 128, 64, 256)],
        block = THREADS,
        min_blocks = 2,
        fast_math,
    )]
    pub fn linear<const R: usize, const C: usize, const K: usize, const THREADS: usize>(
        x: Shaped<f16, 2>,
        weight: Shaped<f16, 2>,
        bias: &[f32],
        activation: Activation,
        y: ShapedMut<f16, 2>,
    ) {
        for ([row, col], out) in y.tiles::<R, C>() {
            let mut sum = Tile::<f32, R, C>::splat(0.0);
            tile::pipeline(
                x.shape()[1].div_ceil(K),
                |step| (x.window::<R, K>([row, step * K]), weight.window::<C, K>([col, step * K])),
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            // The last tile may have columns past the end of `bias`.
            sum = sum.map_indexed(|[_, c], v| v + bias.get(col + c).copied().unwrap_or(0.0));
            if let Activation::Gelu = activation {
                sum = sum.map(gelu);
            }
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

    /// Four neighbours in a row. The alignment lets one instruction move them.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    struct Four([f16; 4]);

    /// What a layer norm has learnt for each column.
    #[derive(Clone, Copy)]
    pub struct Norm<'a> {
        pub scale: &'a [f32],
        pub shift: &'a [f32],
        pub epsilon: f32,
    }

    /// A warp gives the row `a + b` a mean of 0 and a variance of 1, and then scales and shifts it.
    fn normalise(a: &[f16], b: &[f16], norm: Norm, out: &mut [f16]) {
        let width = out.len() as f32;
        let (a, b) = (cast_slice::<f16, Four>(a), cast_slice::<f16, Four>(b));
        let (scale, shift) =
            (cast_slice::<f32, F32x4>(norm.scale), cast_slice::<f32, F32x4>(norm.shift));
        let out = cast_slice_mut::<f16, Four>(out);
        let widen = |four: Four| F32x4::from_array(four.0.map(f16::to_f32));
        let own = (warp::lane() as usize..out.len()).step_by(32);

        let (mut sum, mut squares) = (0.0, 0.0);
        for i in own.clone() {
            for x in (widen(a[i]) + widen(b[i])).to_array() {
                (sum, squares) = (sum + x, squares + x * x);
            }
        }
        let mean = warp::sum(sum) / width;
        let variance = (warp::sum(squares) / width - mean * mean).max(0.0);
        let factor = (variance + norm.epsilon).rsqrt();
        for i in own {
            let x = (widen(a[i]) + widen(b[i]) - F32x4::splat(mean)) * factor;
            out[i] = Four((x * scale[i] + shift[i]).to_array().map(f16::from_f32));
        }
    }

    /// Looks up each token's word and its position in its sentence. It takes a warp for each token.
    #[kernel(block = 128, fast_math)]
    pub fn look_up(
        tokens: &[Token],
        words: Shaped<f16, 2>,
        positions: Shaped<f16, 2>,
        norm: Norm,
        mut y: ShapedMut<f16, 2>,
    ) {
        let row = thread::index() / 32;
        if let Some(token) = tokens.get(row) {
            let position = positions.row(row - token.start as usize);
            normalise(words.row(token.id as usize), position, norm, y.row_mut(row));
        }
    }

    /// y = layer norm(x + update). It takes a warp for each row.
    #[kernel(block = 128, fast_math)]
    pub fn add_and_norm(
        x: Shaped<f16, 2>,
        update: Shaped<f16, 2>,
        norm: Norm,
        mut y: ShapedMut<f16, 2>,
    ) {
        let row = thread::index() / 32;
        if row < x.shape()[0] {
            normalise(x.row(row), update.row(row), norm, y.row_mut(row));
        }
    }

    pub const POOL_THREADS: usize = 512;

    /// Adds up at most `most` rows of each sentence, and scales the sum to a length of one. It takes a block for each
    /// sentence.
    #[kernel(block = POOL_THREADS)]
    pub fn pool(
        tokens: &[Token],
        starts: &[u32],
        most: usize,
        x: Shaped<f16, 2>,
        mut embeddings: ShapedMut<f32, 2>,
    ) {
        let sentence = block::idx().x as usize;
        let (start, out) = (starts[sentence] as usize, embeddings.row_mut(sentence));
        let end = (tokens[start].end as usize).min(start + most);
        let own = (thread::idx().x as usize..out.len()).step_by(POOL_THREADS);

        let mut squares = 0.0;
        for col in own.clone() {
            let sum: f32 = (start..end).map(|row| x[[row, col]].to_f32()).sum();
            out[col] = sum;
            squares += sum * sum;
        }
        let factor = block::sum(squares).max(f32::MIN_POSITIVE).rsqrt();
        for col in own {
            out[col] *= factor;
        }
    }

    /// The dot product of each embedding with the query's. It takes a warp for each.
    #[kernel(block = 128, fast_math)]
    pub fn compare(embeddings: Shaped<f32, 2>, query: &[f32], scores: &mut [f32]) {
        let (row, lane) = (thread::index() / 32, warp::lane() as usize);
        if row < scores.len() {
            let pairs = embeddings.row(row).iter().zip(query).skip(lane).step_by(32);
            let score = warp::sum(pairs.map(|(a, b)| a * b).sum::<f32>());
            if lane == 0 {
                scores[row] = score;
            }
        }
    }
}
