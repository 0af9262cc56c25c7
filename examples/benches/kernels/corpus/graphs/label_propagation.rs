//! Each vertex takes the commonest label among its first 32 neighbours. A warp has a vertex.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel(block = 256)]
    pub fn label_propagation(offsets: &[u32], targets: &[u32], labels: &[u32], next: &mut [u32]) {
        const NONE: u32 = u32::MAX;
        let lane = warp::lane() as usize;
        for v in (thread::index() / 32..labels.len()).step_by(grid::threads() / 32) {
            let neighbours = &targets[offsets[v] as usize..offsets[v + 1] as usize];
            let label = neighbours.get(lane).map_or(NONE, |&u| labels[u as usize]);
            let peers = warp::match_any(label);
            let votes = if label == NONE { 0 } else { peers.count_ones() };
            let most = warp::max(votes);
            let winner = warp::min(if votes == most { label } else { NONE });
            if lane == 0 {
                next[v] = if most == 0 { labels[v] } else { winner };
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, blocks) = bench.size((40usize, 2), (1 << 20, 4224));
    let (offsets, edges) = bench.offsets(n, |random| random.below(33))?;
    let targets = bench.repeating(edges, |random| random.below(n) as u32)?;
    let (labels, mut next) =
        (bench.repeating(n, |random| random.below(12) as u32)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(blocks, 256),
        label_propagation(&offsets, &targets, &labels, &mut next),
        [n],
        Exact
    )
}
