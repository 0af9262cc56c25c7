//! Chooses each token's two likeliest of 64 experts, with their softmax weights. Eight lanes have a token.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::device::approx;
    use cudarun::prelude::*;

    #[kernel(block = 128)]
    pub fn expert_router(
        logits: &[[F32x4; 2]],
        experts: &mut [[u32; 2]],
        weights: &mut [[f32; 2]],
    ) {
        let (team, token) = (warp::part::<8>(), thread::index() / 8);
        let Some(own) = logits.get(thread::index()) else { return };
        let own = own.map(F32x4::to_array);
        let own = own.as_flattened();
        let top = team.max(own.iter().copied().fold(f32::MIN, f32::max));
        let total = team.sum(own.iter().map(|logit| approx::exp(logit - top)).sum::<f32>());
        let greater = |a: (f32, u32), b: (f32, u32)| {
            if b.0 > a.0 || (b.0 == a.0 && b.1 < a.1) { b } else { a }
        };
        let mut taken = None;
        for rank in 0..2 {
            let candidates = own
                .iter()
                .copied()
                .zip(team.lane() * 8..)
                .filter(|&(_, expert)| Some(expert) != taken);
            let (logit, expert) = team.reduce(candidates.fold((f32::MIN, 0), greater), greater);
            taken = Some(expert);
            if team.lane() == 0 {
                experts[token][rank] = expert;
                weights[token][rank] = approx::div(approx::exp(logit - top), total);
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let tokens = bench.size(20usize, 1 << 20);
    let logits = bench.repeating(tokens * 8, |random| {
        [(); 2].map(|()| F32x4::from_array([(); 4].map(|()| 4.0 * random.signed())))
    })?;
    let (mut experts, mut weights) = (bench.zeros(tokens)?, bench.zeros(tokens)?);
    pair!(
        bench,
        grid(tokens.div_ceil(16), 128),
        expert_router(&logits, &mut experts, &mut weights),
        [tokens],
        Within(1e-5)
    )
}
