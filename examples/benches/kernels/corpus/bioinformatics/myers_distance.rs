//! The least edit distance of a pattern of 128 bases in each packed read, by Myers's bit vectors.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy)]
    struct Column {
        plus: u64,
        minus: u64,
    }

    impl Column {
        /// Takes the horizontal difference above this word, and gives the one below it.
        fn advance(&mut self, mut equal: u64, above: i32) -> i32 {
            let vertical = equal | self.minus;
            equal |= (above < 0) as u64;
            let horizontal = ((equal & self.plus).wrapping_add(self.plus) ^ self.plus) | equal;
            let (up, down) = (self.minus | !(horizontal | self.plus), self.plus & horizontal);
            let below = (up >> 63) as i32 - (down >> 63) as i32;
            let (up, down) = (up << 1 | (above > 0) as u64, down << 1 | (above < 0) as u64);
            *self = Self { plus: down | !(vertical | up), minus: up & vertical };
            below
        }
    }

    #[kernel(block = 128)]
    pub fn myers_distance(masks: &[[u64; 2]], words: u32, reads: &[u32], results: &mut [I32x2]) {
        let (i, n) = (thread::index(), results.len());
        if i >= n {
            return;
        }
        let mut columns = [Column { plus: !0, minus: 0 }; 2];
        let (mut score, mut best) = (128, I32x2::new(128, 0));
        let bases = (0..words as usize).flat_map(|w| {
            let word = reads[w * n + i];
            (0..16).map(move |k| word >> (2 * k) & 3)
        });
        for (position, base) in bases.enumerate() {
            let mut carry = 0;
            for (column, equal) in columns.iter_mut().zip(masks[base as usize]) {
                carry = column.advance(equal, carry);
            }
            score += carry;
            if score < best.x {
                best = I32x2::new(score, position as i32);
            }
        }
        results[i] = best;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, words) = bench.size((40usize, 4usize), (1 << 19, 16));
    let (mut masks, mut random) = ([[0u64; 2]; 4], Random(5));
    (0..128).for_each(|at| masks[random.below(4)][at / 64] |= 1 << (at % 64));
    let (masks, reads) =
        (bench.gpu.upload(&masks)?, bench.repeating(n * words, |random| random.bits() as u32)?);
    let mut results = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        myers_distance(&masks, words as u32, &reads, &mut results),
        [n],
        Exact
    )
}
