//! Expands runs. Each element of the output searches for the run that it is in.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel]
    pub fn run_length_decode(starts: &[u32], symbols: &[u16], out: &mut [u16]) {
        for i in (thread::index()..out.len()).step_by(grid::threads()) {
            let run = starts.partition_point(|&start| start as usize <= i) - 1;
            out[i] = symbols[run];
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (runs, blocks) = bench.size((40usize, 2), (1 << 19, 4224));
    let (starts, n) = bench.offsets(runs, |random| 1 + random.below(48))?;
    let (symbols, mut out) =
        (bench.repeating(runs, |random| random.bits() as u16)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(blocks, 256),
        run_length_decode(&starts, &symbols, &mut out),
        [runs + 1, n],
        Exact
    )
}
