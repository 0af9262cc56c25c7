//! Inputs that the algorithms' tests share.

use cudarun_tests::random::Random;

/// Each of `sizes`, and the lengths on either side of it.
pub fn around(sizes: &[usize]) -> impl Iterator<Item = usize> {
    sizes.iter().flat_map(|&size| size.saturating_sub(1)..=size + 1)
}

/// `len` values, each made from 64 random bits.
pub fn random<T>(len: usize, seed: u64, from_bits: impl Fn(u64) -> T) -> Vec<T> {
    let mut random = Random(seed);
    (0..len).map(|_| from_bits(random.bits())).collect()
}
