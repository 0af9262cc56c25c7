//! The best local alignment of a short query in each of many interleaved sequences.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const QUERY: usize = 24;
    const MATCH: i32 = 2;
    const MISMATCH: i32 = -3;
    const GAP_OPEN: i32 = 5;
    const GAP_EXTEND: i32 = 2;

    #[kernel(block = 128)]
    pub fn smith_waterman(query: &[u8], length: usize, sequences: &[u8], scores: &mut [i32]) {
        let (i, n) = (thread::index(), scores.len());
        if i >= n {
            return;
        }
        let query: [u8; QUERY] = core::array::from_fn(|j| query[j]);
        let (mut h, mut e) = ([0i32; QUERY], [0i32; QUERY]);
        let mut best = 0;
        for position in 0..length {
            let base = sequences[position * n + i];
            let (mut diagonal, mut left, mut f) = (0, 0, 0);
            for j in 0..QUERY {
                e[j] = (e[j] - GAP_EXTEND).max(h[j] - GAP_OPEN);
                f = i32::max(f - GAP_EXTEND, left - GAP_OPEN);
                let aligned = diagonal + if query[j] == base { MATCH } else { MISMATCH };
                left = aligned.max(e[j]).max(f).max(0);
                diagonal = core::mem::replace(&mut h[j], left);
                best = best.max(left);
            }
        }
        scores[i] = best;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, length) = bench.size((70usize, 20usize), (1 << 18, 150));
    let base = |random: &mut Random| *random.pick(b"ACGT");
    let (query, sequences) = (bench.input(24, base)?, bench.repeating(n * length, base)?);
    let mut scores = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        smith_waterman(&query, length, &sequences, &mut scores),
        [n],
        Exact
    )
}
