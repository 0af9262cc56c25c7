//! A level of breadth-first search, in which each unvisited vertex looks for a parent in the frontier.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn is_set(bits: &[u32], at: u32) -> bool {
        bits[(at >> 5) as usize] & (1 << (at & 31)) != 0
    }

    #[kernel(block = 256)]
    pub fn bfs_bottom_up(
        offsets: &[u32],
        targets: &[u32],
        visited: &[u32],
        frontier: &[u32],
        parents: &mut [u32],
        next: &mut [u32],
    ) {
        let v = thread::index();
        let mut parent = None;
        if v < parents.len() && !is_set(visited, v as u32) {
            parent = (offsets[v]..offsets[v + 1])
                .map(|e| targets[e as usize])
                .find(|&u| is_set(frontier, u));
        }
        if let Some(parent) = parent {
            parents[v] = parent;
        }
        let found = warp::ballot(parent.is_some());
        if warp::lane() == 0 && v < parents.len() {
            next[v / 32] = found;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 1 << 21);
    let (offsets, edges) = bench.offsets(n, |random| 4 + random.below(40))?;
    let targets = bench.repeating(edges, |random| random.below(n) as u32)?;
    let sparse =
        |ands| move |random: &mut Random| (0..ands).fold(!0, |bits, _| bits & random.bits() as u32);
    let words = n.div_ceil(32);
    let (visited, frontier) = (bench.input(words, sparse(2))?, bench.input(words, sparse(4))?);
    let (mut parents, mut next) = (bench.zeros(n)?, bench.zeros(words)?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        bfs_bottom_up(&offsets, &targets, &visited, &frontier, &mut parents, &mut next),
        [n],
        Exact
    )
}
