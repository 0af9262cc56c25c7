//! Linear attention by the gated delta rule. A block has a head, and a thread a column of its state.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const WIDTH: usize = 64;

    fn dot(a: &[f32; WIDTH], b: &[f32; WIDTH]) -> f32 {
        a.iter().zip(b).fold(0.0, |sum, (a, b)| a.mul_add(*b, sum))
    }

    #[kernel(block = 64)]
    pub fn delta_rule(
        tokens: usize,
        queries: &[f32],
        keys: &[f32],
        values: &[f32],
        gates: &[[f32; 2]],
        out: &mut [f32],
    ) {
        let query = shared::<[f32; WIDTH]>();
        let key = shared::<[f32; WIDTH]>();
        let (first, t) = (block::idx().x as usize * tokens, thread::idx().x as usize);
        let mut state = [0.0f32; WIDTH];
        for token in first..first + tokens {
            let at = token * WIDTH + t;
            query[t] = queries[at];
            key[t] = keys[at] * 0.125;
            block::sync();
            let [fade, rate] = gates[token];
            let decay = (-fade).exp();
            state.iter_mut().for_each(|cell| *cell *= decay);
            let error = rate * (values[at] - dot(&state, key));
            for (cell, k) in state.iter_mut().zip(key.iter()) {
                *cell = k.mul_add(error, *cell);
            }
            out[at] = dot(&state, query);
            block::sync();
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (heads, tokens) = bench.size((2usize, 5usize), (2048, 128));
    let n = heads * tokens * 64;
    let (queries, keys, values) = (bench.signed(n)?, bench.signed(n)?, bench.signed(n)?);
    let gates = bench
        .repeating(heads * tokens, |random| [random.between(0.0, 0.2), random.between(0.1, 0.9)])?;
    let mut out = bench.zeros(n)?;
    pair!(
        bench,
        grid(heads, 64),
        delta_rule(tokens, &queries, &keys, &values, &gates, &mut out),
        [],
        Within(1e-3)
    )
}
