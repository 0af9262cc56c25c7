//! Draws a token from the eight likeliest of each row. A warp has a row, and each lane keeps its best.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const K: usize = 8;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Candidate {
        logit: f32,
        token: u32,
    }

    const NOTHING: Candidate = Candidate { logit: f32::NEG_INFINITY, token: u32::MAX };

    fn better(a: Candidate, b: Candidate) -> Candidate {
        if a.logit > b.logit || (a.logit == b.logit && a.token < b.token) { a } else { b }
    }

    #[kernel(block = 128)]
    pub fn top_k_sample(
        vocabulary: u32,
        temperature: f32,
        logits: &[f32],
        coins: &[f32],
        tokens: &mut [u32],
    ) {
        let row = thread::index() / 32;
        if row >= tokens.len() {
            return;
        }
        let mut best = [NOTHING; K];
        for token in (warp::lane()..vocabulary).step_by(32) {
            let logit = logits[row * vocabulary as usize + token as usize];
            if logit > best[K - 1].logit {
                best[K - 1] = Candidate { logit, token };
                for k in (1..K).rev() {
                    if best[k].logit > best[k - 1].logit {
                        best.swap(k, k - 1);
                    }
                }
            }
        }
        let mut top = [NOTHING; K];
        for slot in &mut top {
            *slot = warp::reduce(best[0], better);
            if slot.token == best[0].token {
                best.rotate_left(1);
                best[K - 1] = NOTHING;
            }
        }
        if warp::lane() == 0 {
            let weights = top.map(|it| ((it.logit - top[0].logit) / temperature).exp());
            let mut left = coins[row] * weights.iter().sum::<f32>();
            let chosen = top.iter().zip(weights).find(|(_, weight)| {
                left -= weight;
                left <= 0.0
            });
            tokens[row] = chosen.map_or(top[0].token, |(it, _)| it.token);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (rows, vocabulary) = bench.size((6usize, 500usize), (4096, 16_000));
    let (logits, coins, mut tokens) =
        (bench.signed(rows * vocabulary)?, bench.floats(rows)?, bench.zeros(rows)?);
    pair!(
        bench,
        grid(rows.div_ceil(4), 128),
        top_k_sample(vocabulary as u32, 0.7f32, &logits, &coins, &mut tokens),
        [rows],
        Mostly(0.0)
    )
}
