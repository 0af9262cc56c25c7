//! A step of PageRank, in which each vertex pulls from its neighbours. It also sums the change.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel(block = 256)]
    pub fn pagerank(
        damping: f32,
        offsets: &[u32],
        sources: &[u32],
        degrees: &[u32],
        ranks: &[f32],
        next: &mut [f32],
        change: &mut [f32],
    ) {
        let (v, n) = (thread::index(), ranks.len());
        let mut moved = 0.0;
        if v < n {
            let incoming = &sources[offsets[v] as usize..offsets[v + 1] as usize];
            let sum: f32 =
                incoming.iter().map(|&u| ranks[u as usize] / degrees[u as usize] as f32).sum();
            let rank = (1.0 - damping) / n as f32 + damping * sum;
            next[v] = rank;
            moved = (rank - ranks[v]).abs();
        }
        let moved = warp::sum(moved);
        if warp::lane() == 0 {
            atomic::add(&mut change[0], moved);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 1 << 20);
    let (offsets, edges) = bench.offsets(n, |random| 1 + random.below(32))?;
    let sources = bench.repeating(edges, |random| random.below(n) as u32)?;
    let degrees = bench.repeating(n, |random| 1 + random.below(32) as u32)?;
    let ranks = bench.repeating(n, |random| random.between(0.0, 2.0) / n as f32)?;
    let (mut next, mut change) = (bench.zeros(n)?, bench.zeros(1)?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        pagerank(0.85f32, &offsets, &sources, &degrees, &ranks, &mut next, &mut change),
        [n],
        Within(1e-3)
    )
}
