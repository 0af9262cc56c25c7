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

/// Around a vector, a warp's share and the tiles of each width, and several tiles.
pub fn lengths() -> impl Iterator<Item = usize> {
    around(&[1, 16, 128, 512, 1024, 2048, 4096, 8192]).chain([12_345, 20_000])
}

/// Numbers from -1,000 to 1,000, whose sums round.
pub fn floats(len: usize, seed: u64) -> Vec<f32> {
    random(len, seed, |bits| bits as i32 as f32 / 2_147_483.0)
}

/// Shows the first difference, and not all of both.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[T], wanted: &[T]) {
    assert_eq!(found.len(), wanted.len());
    if let Some(at) = (0..found.len()).find(|&at| found[at] != wanted[at]) {
        panic!("at {at} of {}: {:?} should be {:?}", found.len(), found[at], wanted[at]);
    }
}

/// What `start` is after joining each of `x`.
pub fn running<T: Copy>(x: &[T], mut start: T, join: impl Fn(T, T) -> T) -> Vec<T> {
    let step = |&item: &T| {
        start = join(start, item);
        start
    };
    x.iter().map(step).collect()
}
