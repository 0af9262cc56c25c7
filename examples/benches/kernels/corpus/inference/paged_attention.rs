//! One query's attention over an `f16` cache in pages. A warp has a head, and a lane four of its 128 values.

use cudarun::half::f16;
use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::f16;
    use cudarun::prelude::*;

    const PAGE: usize = 16;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Half4(pub [f16; 4]);

    impl Half4 {
        fn widen(self) -> [f32; 4] {
            self.0.map(f16::to_f32)
        }
    }

    #[kernel(block = 128)]
    pub fn paged_attention(
        most_pages: usize,
        lengths: &[u32],
        page_table: &[u32],
        queries: &[Half4],
        keys: &[Half4],
        values: &[Half4],
        out: &mut [Half4],
    ) {
        let (sequence, t) = (block::idx().x as usize, thread::idx().x as usize);
        let query = queries[thread::index()].widen().map(|q| q * 0.088_388_346);
        let length = lengths[sequence] as usize;
        let pages = &page_table[sequence * most_pages..][..length.div_ceil(PAGE)];
        let (mut top, mut total, mut mixed) = (f32::NEG_INFINITY, 0.0f32, [0.0f32; 4]);
        for (number, &page) in pages.iter().enumerate() {
            for slot in 0..PAGE.min(length - number * PAGE) {
                let at = (page as usize * PAGE + slot) * 128 + t;
                let own = keys[at]
                    .widen()
                    .into_iter()
                    .zip(query)
                    .fold(0.0, |sum, (k, q)| k.mul_add(q, sum));
                let score = warp::sum(own);
                let next = top.max(score);
                let (fade, weight) = ((top - next).exp(), (score - next).exp());
                for (sum, v) in mixed.iter_mut().zip(values[at].widen()) {
                    *sum = weight.mul_add(v, *sum * fade);
                }
                (top, total) = (next, total.mul_add(fade, weight));
            }
        }
        out[thread::index()] = Half4(mixed.map(|sum| f16::from_f32(sum / total)));
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (sequences, most_pages, pool) = bench.size((2usize, 2usize, 3), (2048, 12, 16_384));
    let quad =
        |random: &mut Random| device::Half4([(); 4].map(|()| f16::from_f32(random.signed())));
    let lengths =
        bench.input(sequences, |random| (most_pages * 8 + random.below(most_pages * 8)) as u32)?;
    let page_table = bench.input(sequences * most_pages, |random| random.below(pool) as u32)?;
    let (queries, mut out) =
        (bench.repeating(sequences * 128, quad)?, bench.zeros(sequences * 128)?);
    let (keys, values) =
        (bench.repeating(pool * 16 * 128, quad)?, bench.repeating(pool * 16 * 128, quad)?);
    pair!(
        bench,
        grid(sequences, 128),
        paged_attention(most_pages, &lengths, &page_table, &queries, &keys, &values, &mut out),
        [],
        Within(2e-3)
    )
}
