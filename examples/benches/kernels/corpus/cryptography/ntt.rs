//! Number-theoretic transforms of 1,024 points over the BabyBear field, in shared memory.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use core::ops::{Add, Mul, Sub};
    use cudarun::prelude::*;

    pub const P: u32 = 0x7800_0001;
    const P_INVERSE: u32 = 0x8800_0001;
    const LOG_N: u32 = 10;
    const N: usize = 1 << LOG_N;

    /// In Montgomery form.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Field(pub u32);

    impl Add for Field {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            let sum = self.0 + other.0;
            Self(if sum >= P { sum - P } else { sum })
        }
    }

    impl Sub for Field {
        type Output = Self;

        fn sub(self, other: Self) -> Self {
            let (difference, borrow) = self.0.overflowing_sub(other.0);
            Self(if borrow { difference.wrapping_add(P) } else { difference })
        }
    }

    impl Mul for Field {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            let product = self.0 as u64 * other.0 as u64;
            let m = (product as u32).wrapping_mul(P_INVERSE);
            Self((product >> 32) as u32) - Self(((m as u64 * P as u64) >> 32) as u32)
        }
    }

    #[kernel(block = 256)]
    pub fn ntt(twiddles: &[Field], values: &mut [Field]) {
        let tile = shared::<[Field; N]>();
        let t = thread::idx().x as usize;
        let own = &mut values[block::idx().x as usize * N..][..N];
        for k in (t..N).step_by(256) {
            tile[k] = own[k];
        }
        for stage in 0..LOG_N {
            block::sync();
            let half = N >> (stage + 1);
            for k in (t..N / 2).step_by(256) {
                let (group, j) = (k / half, k % half);
                let at = group * 2 * half + j;
                let (a, b) = (tile[at], tile[at + half]);
                tile[at] = a + b;
                tile[at + half] = (a - b) * twiddles[j << stage];
            }
        }
        block::sync();
        for k in (t..N).step_by(256) {
            own[k] = tile[k];
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let count = bench.size(1usize, 1 << 14);
    let element = |random: &mut Random| device::Field(random.below(device::P as usize) as u32);
    let (twiddles, mut values) =
        (bench.input(512, element)?, bench.repeating(count * 1024, element)?);
    pair!(bench, grid(count, 256), ntt(&twiddles, &mut values), [], Exact)
}
