//! The most base pairs that a strand can form, by Nussinov's recurrence. A block has a strand.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const LEN: usize = 96;
    const HAIRPIN: usize = 3;

    fn can_pair(a: u8, b: u8) -> bool {
        matches!((a, b), (b'A' | b'G', b'U') | (b'U', b'A' | b'G') | (b'G', b'C') | (b'C', b'G'))
    }

    #[kernel(block = 96)]
    pub fn rna_folding(strands: &[[u8; LEN]], pairs: &mut [u32]) {
        let best = shared::<[[u16; LEN + 1]; LEN]>();
        let (index, i) = (block::idx().x as usize, thread::idx().x as usize);
        let strand = &strands[index];
        for span in HAIRPIN + 1..LEN {
            let j = i + span;
            if j < LEN {
                let closed = best[i + 1][j - 1] + u16::from(can_pair(strand[i], strand[j]));
                best[i][j] = (i..j).map(|k| best[i][k] + best[k + 1][j]).fold(closed, u16::max);
            }
            block::sync();
        }
        if i == 0 {
            pairs[index] = u32::from(best[0][LEN - 1]);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(1usize, 4096);
    let strands = bench.repeating(n, |random| [(); 96].map(|()| *random.pick(b"ACGU")))?;
    let mut pairs = bench.zeros(n)?;
    pair!(bench, grid(n, 96), rna_folding(&strands, &mut pairs), [], Exact)
}
