//! The full rounds of a Poseidon permutation over the Goldilocks field, which hash eight elements to four.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const WIDTH: usize = 8;
    /// 2^64 modulo the prime.
    const EPSILON: u64 = 0xffff_ffff;
    const CIRCULANT: [u64; WIDTH] = [23, 8, 13, 10, 7, 6, 21, 8];

    fn reduce(x: u128) -> u64 {
        let (low, high) = (x as u64, (x >> 64) as u64);
        let (mut less, borrow) = low.overflowing_sub(high >> 32);
        if borrow {
            less -= EPSILON;
        }
        let (sum, carry) = less.overflowing_add((high & EPSILON) * EPSILON);
        if carry { sum + EPSILON } else { sum }
    }

    fn multiply(a: u64, b: u64) -> u64 {
        reduce(u128::from(a) * u128::from(b))
    }

    fn seventh_power(x: u64) -> u64 {
        let square = multiply(x, x);
        multiply(multiply(square, x), multiply(square, square))
    }

    #[kernel(block = 128)]
    pub fn poseidon(constants: &[[u64; WIDTH]], leaves: &[[u64; WIDTH]], digests: &mut [[u64; 4]]) {
        let i = thread::index();
        let Some(mut state) = leaves.get(i).copied() else { return };
        #[unroll(1)]
        for round in constants {
            let powers = state.map(seventh_power);
            for (row, (element, &constant)) in state.iter_mut().zip(round).enumerate() {
                let terms = (0..WIDTH)
                    .map(|k| u128::from(powers[(row + k) % WIDTH]) * u128::from(CIRCULANT[k]));
                *element = reduce(terms.sum::<u128>() + u128::from(constant));
            }
        }
        digests[i].copy_from_slice(&state[..4]);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(40usize, 1 << 20);
    let elements = |random: &mut Random| [(); 8].map(|()| random.bits() % 0xffff_ffff_0000_0001);
    let (constants, leaves, mut digests) =
        (bench.input(8, elements)?, bench.repeating(n, elements)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        poseidon(&constants, &leaves, &mut digests),
        [8, n],
        Exact
    )
}
