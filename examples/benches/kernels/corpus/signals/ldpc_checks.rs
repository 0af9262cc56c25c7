//! The check nodes' half of min-sum decoding, on interleaved codewords with 8-bit messages.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel(block = 256)]
    pub fn ldpc_checks(
        words: usize,
        starts: &[u32],
        columns: &[u16],
        beliefs: &[i8],
        old: &[i8],
        new: &mut [i8],
    ) {
        let (word, check) = (thread::index(), block::idx().y as usize);
        if word >= words {
            return;
        }
        let edges = starts[check] as usize..starts[check + 1] as usize;
        let (mut least, mut second, mut weakest, mut signs) = (127u8, 127u8, 0, 0u32);
        for (k, edge) in edges.clone().enumerate() {
            let message = beliefs[usize::from(columns[edge]) * words + word]
                .saturating_sub(old[edge * words + word]);
            signs |= u32::from(message.is_negative()) << k;
            let size = message.unsigned_abs();
            if size < least {
                (second, least, weakest) = (least, size, k);
            } else {
                second = second.min(size);
            }
        }
        let parity = signs.count_ones() & 1;
        for (k, edge) in edges.enumerate() {
            let size = if k == weakest { second } else { least }.saturating_sub(1) as i8;
            new[edge * words + word] = if signs >> k & 1 == parity { size } else { -size };
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (words, checks, bits) = bench.size((70usize, 4usize, 30), (4096, 1152, 2304));
    let (starts, edges) = bench.offsets(checks, |random| 6 + random.below(10))?;
    let columns = bench.input(edges, |random| random.below(bits) as u16)?;
    let beliefs = bench.repeating(bits * words, |random| random.bits() as i8)?;
    let (old, mut new) = (
        bench.repeating(edges * words, |random| random.bits() as i8 / 4)?,
        bench.zeros(edges * words)?,
    );
    pair!(
        bench,
        grid((words.div_ceil(256), checks), 256),
        ldpc_checks(words, &starts, &columns, &beliefs, &old, &mut new),
        [],
        Exact
    )
}
