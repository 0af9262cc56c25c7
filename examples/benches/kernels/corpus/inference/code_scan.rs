//! Searches a list of product-quantised vectors for the nearest to a query, through a table of partial distances.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const PARTS: usize = 16;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Code(pub [u8; PARTS]);

    /// A result has the distance's bits above the vector's place.
    #[kernel(block = 256)]
    pub fn code_scan(
        centroids: &[F32x4],
        queries: &[[F32x4; PARTS]],
        probes: &[u32],
        starts: &[u32],
        codes: &[Code],
        nearest: &mut [u64],
    ) {
        let table = shared::<[[f32; 256]; PARTS]>();
        let (query, t) = (block::idx().x as usize, thread::idx().x as usize);
        for (part, &piece) in queries[query].iter().enumerate() {
            let gap = piece - centroids[part * 256 + t];
            table[part][t] = (gap * gap).to_array().iter().sum();
        }
        block::sync();
        let list = probes[query] as usize;
        let best = (starts[list] + t as u32..starts[list + 1])
            .step_by(256)
            .map(|at| {
                let distance: f32 = table
                    .iter()
                    .zip(codes[at as usize].0)
                    .map(|(row, code)| row[usize::from(code)])
                    .sum();
                u64::from(distance.to_bits()) << 32 | u64::from(at)
            })
            .min();
        let best = block::min(best.unwrap_or(u64::MAX));
        if t == 0 {
            nearest[query] = best;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (count, lists, least) = bench.size((2usize, 3usize, 200usize), (8192, 256, 4000));
    // Whole coordinates keep the distances exact.
    let vector =
        |random: &mut Random| F32x4::from_array([(); 4].map(|()| random.below(128) as f32));
    let centroids = bench.input(16 * 256, vector)?;
    let queries = bench.input(count, |random| [(); 16].map(|()| vector(random)))?;
    let probes = bench.input(count, |random| random.below(lists) as u32)?;
    let (starts, len) = bench.offsets(lists, |random| least + random.below(2 * least))?;
    let codes =
        bench.repeating(len, |random| device::Code([(); 16].map(|()| random.bits() as u8)))?;
    let mut nearest = bench.zeros(count)?;
    pair!(
        bench,
        grid(count, 256),
        code_scan(&centroids, &queries, &probes, &starts, &codes, &mut nearest),
        [],
        Exact
    )
}
