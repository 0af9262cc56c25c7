//! A sketch of each read: the four least hashes of its canonical k-mers, each under its own seed.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const SEEDS: [u64; 4] = [
        0x9e37_79b9_7f4a_7c15,
        0xbf58_476d_1ce4_e5b9,
        0x94d0_49bb_1331_11eb,
        0xd6e8_feb8_6659_fd93,
    ];

    fn encode(base: u8) -> Option<u64> {
        match base {
            b'A' => Some(0),
            b'C' => Some(1),
            b'G' => Some(2),
            b'T' => Some(3),
            _ => None,
        }
    }

    #[kernel(block = 128)]
    pub fn minhash(k: u32, length: usize, reads: &[u8], sketches: &mut [[u32; 4]]) {
        let i = thread::index();
        let Some(read) = reads.chunks(length).nth(i) else { return };
        let mask = (1u64 << (2 * k)) - 1;
        let (mut forward, mut reverse, mut run) = (0u64, 0u64, 0);
        let mut least = [u32::MAX; 4];
        for &base in read {
            let Some(code) = encode(base) else {
                run = 0;
                continue;
            };
            forward = (forward << 2 | code) & mask;
            reverse = reverse >> 2 | (3 - code) << (2 * (k - 1));
            run += 1;
            if run >= k {
                let kmer = forward.min(reverse);
                for (slot, seed) in least.iter_mut().zip(SEEDS) {
                    *slot = (*slot).min(((kmer ^ kmer >> 23).wrapping_mul(seed) >> 32) as u32);
                }
            }
        }
        sketches[i] = least;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, length) = bench.size((70usize, 50usize), (1 << 19, 150));
    let reads = bench.repeating(n * length, |random| {
        if random.below(200) == 0 { b'N' } else { *random.pick(b"ACGT") }
    })?;
    let mut sketches = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        minhash(21u32, length, &reads, &mut sketches),
        [n],
        Exact
    )
}
