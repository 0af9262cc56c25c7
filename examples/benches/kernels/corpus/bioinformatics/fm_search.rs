//! Backward search of packed seeds in an FM-index. It gives the rows of the longest suffix that occurs.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    /// The counts of each base before 64 rows, and the two bits of those rows' bases.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Bucket {
        pub before: [u32; 4],
        pub planes: [u64; 2],
    }

    fn rank(index: &[Bucket], base: usize, row: u32) -> u32 {
        let bucket = &index[row as usize / 64];
        let plane = |bit: usize| {
            if base >> bit & 1 == 1 { bucket.planes[bit] } else { !bucket.planes[bit] }
        };
        bucket.before[base] + (plane(0) & plane(1) & ((1 << (row % 64)) - 1)).count_ones()
    }

    #[kernel(block = 256)]
    pub fn fm_search(
        firsts: [u32; 5],
        length: u32,
        index: &[Bucket],
        seeds: &[u64],
        matches: &mut [[u32; 3]],
    ) {
        let i = thread::index();
        let Some(&seed) = seeds.get(i) else { return };
        let (mut rows, mut matched) = (0..firsts[4], 0);
        while matched < length {
            let base = (seed >> (2 * matched)) as usize & 3;
            let next = firsts[base] + rank(index, base, rows.start)
                ..firsts[base] + rank(index, base, rows.end);
            if next.is_empty() {
                break;
            }
            rows = next;
            matched += 1;
        }
        matches[i] = [rows.start, rows.end, matched];
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (buckets, n) = bench.size((20usize, 300usize), (1 << 17, 1 << 21));
    let (mut counts, mut firsts) = ([0u32; 4], [0u32; 5]);
    let index = bench.input(buckets, |random| {
        let (before, low, high) = (counts, random.bits(), random.bits());
        for (count, rows) in
            counts.iter_mut().zip([!low & !high, low & !high, !low & high, low & high])
        {
            *count += rows.count_ones();
        }
        // The last bucket is only there for the row after the end.
        (0..4).for_each(|base| firsts[base + 1] = firsts[base] + before[base]);
        device::Bucket { before, planes: [low, high] }
    })?;
    let (seeds, mut matches) = (bench.repeating(n, Random::bits)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        fm_search(firsts, 20u32, &index, &seeds, &mut matches),
        [n],
        Exact
    )
}
