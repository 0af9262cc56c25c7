//! Multiplies two vectors of 64-bit residues. Each thread divides once, so it cannot reuse the modulus's reciprocal.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel(block = 256)]
    pub fn modular_product(modulus: u64, a: &[u64], b: &[u64], products: &mut [u64]) {
        let i = thread::index();
        if i < products.len() {
            products[i] = (a[i] as u128 * b[i] as u128 % modulus as u128) as u64;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    const MODULUS: u64 = (1 << 61) - 1;
    let n = bench.size(500usize, 1 << 24);
    let residue = |random: &mut Random| random.bits() % MODULUS;
    let (a, b, mut products) = (bench.repeating(n, residue)?, bench.repeating(n, residue)?, bench.zeros(n)?);
    pair!(bench, grid(n.div_ceil(256), 256), modular_product(MODULUS, &a, &b, &mut products), [n], Exact)
}
