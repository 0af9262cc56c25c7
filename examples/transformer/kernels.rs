//! One token's steps. The position is in a buffer, so that one graph serves every token.

use cudarun::prelude::*;

#[kernels(cu = "kernels/norm.cu")]
unsafe extern "C" {
    #[requires(block.x == 32, block.y * block.z == 1, x.len() < 1_000_000)]
    pub safe fn rms_norm(#[len(x, gain, out)] n: u32, x: &[f32], gain: &[f32], out: &mut [f32]);
}

#[kernels]
pub mod steps {
    use cudarun::prelude::*;

    /// The size of an attention head, which one warp handles.
    pub const HEAD: usize = 32;

    /// What becomes of a row's product.
    pub enum Then {
        Store,
        Add,
        Activate,
    }

    pub fn gelu(x: f32) -> f32 {
        0.5 * x * (1.0 + (x * std::f32::consts::FRAC_1_SQRT_2).erf())
    }

    /// `text` holds how many tokens there are, and then the tokens.
    #[kernel]
    pub fn embed(text: &[u32], words: Shaped<f32, 2>, places: Shaped<f32, 2>, x: &mut [f32]) {
        let count = text[0] as usize;
        for (i, out) in grid::each(x) {
            *out = words[[text[count] as usize, i]] + places[[count - 1, i]];
        }
    }

    /// A matrix times a vector, with a warp for each row.
    #[kernel(block = 128)]
    pub fn project(matrix: Shaped<f32, 2>, x: &[f32], then: Then, out: &mut [f32]) {
        let (row, lane) = (thread::index() / 32, warp::lane() as usize);
        let Some(out) = out.get_mut(row) else { return };
        let terms = matrix.row(row).iter().zip(x).skip(lane).step_by(32);
        let product = warp::sum(terms.map(|(a, b)| a * b).sum::<f32>());
        if lane == 0 {
            *out = match then {
                Then::Store => product,
                Then::Add => *out + product,
                Then::Activate => gelu(product),
            };
        }
    }

    /// Adds this token's key and value to `cache`, and attends to all so far, with a warp for each head.
    #[kernel(block = HEAD)]
    pub fn attend(text: &[u32], qkv: &[f32], cache: &mut [F32x2], out: &mut [f32]) {
        let (i, size, count) = (thread::index(), out.len(), text[0] as usize);
        cache[(count - 1) * size + i] = F32x2::new(qkv[size + i], qkv[2 * size + i]);
        // A softmax in one pass: the sums are rescaled whenever a higher score comes.
        let (mut top, mut total, mut mixed) = (f32::MIN, 0.0, 0.0);
        for place in 0..count {
            let F32x2 { x: key, y: value } = cache[place * size + i];
            let score = warp::sum(qkv[i] * key) / (HEAD as f32).sqrt();
            let (kept, weight) = ((top - score).min(0.0).exp(), (score - top).min(0.0).exp());
            (top, total, mixed) =
                (top.max(score), total * kept + weight, mixed * kept + weight * value);
        }
        out[i] = mixed / total;
    }

    /// Appends the likeliest token.
    #[kernel(block = 64)]
    pub fn choose(scores: &[f32], text: &mut [u32]) {
        let own = || scores.iter().enumerate().skip(thread::index()).step_by(grid::threads());
        let top = block::max(own().fold(f32::MIN, |top, (_, &score)| top.max(score)));
        let token = block::min(
            own().find(|(_, score)| **score == top).map_or(u32::MAX, |(token, _)| token as u32),
        );
        if thread::index() == 0 {
            text[0] += 1;
            text[text[0] as usize] = token;
        }
    }
}
