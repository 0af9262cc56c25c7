//! Tests 64-bit numbers for being prime, with modular products in 128 bits.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn multiply(a: u64, b: u64, modulus: u64) -> u64 {
        (a as u128 * b as u128 % modulus as u128) as u64
    }

    fn power(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
        let mut result = 1;
        while exponent > 0 {
            if exponent & 1 == 1 {
                result = multiply(result, base, modulus);
            }
            base = multiply(base, base, modulus);
            exponent >>= 1;
        }
        result
    }

    /// Each number is odd, and greater than the base.
    #[kernel(block = 128)]
    pub fn miller_rabin(base: u64, numbers: &[u64], passes: &mut [u8]) {
        let i = thread::index();
        let Some(&number) = numbers.get(i) else { return };
        let twos = (number - 1).trailing_zeros();
        let mut x = power(base, (number - 1) >> twos, number);
        let mut has_passed = x == 1 || x == number - 1;
        for _ in 1..twos {
            x = multiply(x, x, number);
            has_passed |= x == number - 1;
        }
        passes[i] = has_passed as u8;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(200usize, 1 << 20);
    let numbers = bench.repeating(n, |random| random.bits() | 1 << 40 | 1)?;
    let mut passes = bench.zeros(n)?;
    pair!(bench, grid(n.div_ceil(128), 128), miller_rabin(2u64, &numbers, &mut passes), [n], Exact)
}
