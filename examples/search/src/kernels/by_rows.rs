//! The kernels in which a warp or a block works on one row.

use cudarun::prelude::*;

use super::types;

#[kernels(uses(types))]
pub mod rows {
    use cudarun::device::{cast_slice, cast_slice_mut};
    use cudarun::half::f16;
    use cudarun::prelude::*;

    use super::types::{Norm, Token};

    /// Four neighbours in a row. The alignment lets one instruction move them.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    struct Four([f16; 4]);

    /// A warp writes one row of `norm(a + b)`.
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
        let (mean, factor) = norm.moments(warp::sum(sum), warp::sum(squares), width);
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

    /// y = norm(x + update). It takes a warp for each row.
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
