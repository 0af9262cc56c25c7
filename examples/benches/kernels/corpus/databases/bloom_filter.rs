//! Tests 64-bit keys against a split-block Bloom filter, as Parquet keeps them.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const SALTS: [u32; 8] = [
        0x47b6_137b,
        0x4497_4d91,
        0x8824_ad5b,
        0xa2b7_289d,
        0x7054_95c7,
        0x2df1_424b,
        0x9efc_4947,
        0x5c6b_fb31,
    ];
    const PRIMES: [u64; 5] = [
        0x9e37_79b1_85eb_ca87,
        0xc2b2_ae3d_27d4_eb4f,
        0x1656_67b1_9e37_79f9,
        0x85eb_ca77_c2b2_ae63,
        0x27d4_eb2f_1656_67c5,
    ];

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Block {
        pub words: [u32; 8],
    }

    fn xxhash64(key: u64) -> u64 {
        let lane = key.wrapping_mul(PRIMES[1]).rotate_left(31).wrapping_mul(PRIMES[0]);
        let mut hash = ((PRIMES[4] + 8) ^ lane)
            .rotate_left(27)
            .wrapping_mul(PRIMES[0])
            .wrapping_add(PRIMES[3]);
        hash = (hash ^ hash >> 33).wrapping_mul(PRIMES[1]);
        hash = (hash ^ hash >> 29).wrapping_mul(PRIMES[2]);
        hash ^ hash >> 32
    }

    #[kernel]
    pub fn bloom_filter(blocks: &[Block], keys: &[u64], may_match: &mut [u8]) {
        let mut i = thread::index();
        while i < keys.len() {
            let hash = xxhash64(keys[i]);
            let block = blocks[(((hash >> 32) * blocks.len() as u64) >> 32) as usize];
            let has_bit = |(word, salt): (&u32, &u32)| {
                word >> ((hash as u32).wrapping_mul(*salt) >> 27) & 1 == 1
            };
            may_match[i] = block.words.iter().zip(&SALTS).all(has_bit) as u8;
            i += grid::threads();
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (count, n, grid) = bench.size((20usize, 700usize, 1), (100_000, 1 << 24, 4224));
    let blocks = bench.repeating(count, |random| device::Block {
        words: [(); 8].map(|()| (random.bits() | random.bits()) as u32),
    })?;
    let (keys, mut may_match) = (bench.repeating(n, Random::bits)?, bench.zeros(n)?);
    pair!(bench, grid(grid, 256), bloom_filter(&blocks, &keys, &mut may_match), [count, n], Exact)
}
