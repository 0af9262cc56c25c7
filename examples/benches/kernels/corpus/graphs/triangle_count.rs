//! Counts the neighbours that each edge's two ends share, by merging their sorted lists.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use core::cmp::Ordering;
    use cudarun::prelude::*;

    fn shared_count(a: &[u32], b: &[u32]) -> u32 {
        let (mut i, mut j, mut count) = (0, 0, 0);
        while i < a.len() && j < b.len() {
            match a[i].cmp(&b[j]) {
                Ordering::Less => i += 1,
                Ordering::Greater => j += 1,
                Ordering::Equal => (i, j, count) = (i + 1, j + 1, count + 1),
            }
        }
        count
    }

    #[kernel(block = 256)]
    pub fn triangle_count(edges: &[U32x2], offsets: &[u32], targets: &[u32], total: &mut [u64]) {
        let neighbours =
            |v: u32| &targets[offsets[v as usize] as usize..offsets[v as usize + 1] as usize];
        let own = edges.iter().skip(thread::index()).step_by(grid::threads());
        let count = warp::sum(
            own.map(|edge| shared_count(neighbours(edge.x), neighbours(edge.y))).sum::<u32>(),
        );
        if warp::lane() == 0 {
            atomic::add(&mut total[0], count.into());
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (vertices, n, blocks) = bench.size((30usize, 400usize, 1), (1 << 15, 1 << 22, 2112));
    let (mut offsets, mut targets, mut random) = (vec![0u32], Vec::new(), Random(3));
    for _ in 0..vertices {
        let mut target = 0;
        for _ in 0..8 + random.below(40) {
            target += 1 + random.below(20) as u32;
            targets.push(target);
        }
        offsets.push(targets.len() as u32);
    }
    let (offsets, targets) = (bench.gpu.upload(&offsets)?, bench.gpu.upload(&targets)?);
    let mut edge = 0;
    let edges = bench.repeating(n, |random| {
        edge += 1;
        U32x2::new((edge / 28 % vertices) as u32, random.below(vertices) as u32)
    })?;
    let mut total = bench.zeros(1)?;
    pair!(
        bench,
        grid(blocks, 256),
        triangle_count(&edges, &offsets, &targets, &mut total),
        [n],
        Exact
    )
}
