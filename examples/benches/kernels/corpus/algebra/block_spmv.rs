//! A sparse matrix of three by three blocks of `f64`, times a vector. A thread has a row of blocks.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    type Block = [[f64; 3]; 3];

    fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
        a.into_iter().zip(b).map(|(p, q)| p * q).sum()
    }

    #[kernel(block = 128)]
    pub fn block_spmv(
        alpha: f64,
        offsets: &[u32],
        columns: &[u32],
        blocks: &[Block],
        x: &[[f64; 3]],
        y: &mut [[f64; 3]],
    ) {
        let row = thread::index();
        if row >= y.len() {
            return;
        }
        let range = offsets[row] as usize..offsets[row + 1] as usize;
        let mut total = [0.0; 3];
        for (block, &column) in blocks[range.clone()].iter().zip(&columns[range]) {
            let part = x[column as usize];
            for r in 0..3 {
                total[r] += dot(block[r], part);
            }
        }
        y[row] = total.map(|sum| alpha * sum);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let rows = bench.size(150usize, 1 << 18);
    let (offsets, count) = bench.offsets(rows, |random| 8 + random.below(12))?;
    let columns = bench.repeating(count, |random| random.below(rows) as u32)?;
    let triple = |random: &mut Random| [(); 3].map(|()| f64::from(random.signed()));
    let blocks = bench.repeating(count, |random| [(); 3].map(|()| triple(random)))?;
    let (x, mut y) = (bench.repeating(rows, triple)?, bench.zeros(rows)?);
    pair!(
        bench,
        grid(rows.div_ceil(128), 128),
        block_spmv(0.3f64, &offsets, &columns, &blocks, &x, &mut y),
        [rows],
        Within(1e-12)
    )
}
