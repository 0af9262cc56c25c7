//! Sorts and `top_k`, against the standard library's stable sort.

mod failures;
mod numbers;
mod records;
mod segments;
mod top_k;

use std::cmp::Ordering;
use std::fmt::Debug;

use cudarun::Gpu;
use cudarun::algorithms::SortKey;

use crate::inputs::random;

/// The most keys that one block merges.
const WINDOW: usize = 4608;
/// The distance between the windows of a segmented sort.
const STRIDE: usize = 4096;
/// The keys in a tile of the radix sort, for up to 32 bits and for 64.
const TILES: [usize; 2] = [8192, 5632];
/// A few tiles, and a part of one.
const LONG: usize = 17_001;

trait Key: SortKey + Debug {
    fn from_bits(bits: u64) -> Self;
    /// Values at the ends of the order, and on both sides of zero.
    fn extremes() -> Vec<Self>;
    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Key for $ty {
            fn from_bits(bits: u64) -> Self {
                // Many of 128 bits share their high half.
                (u128::from(bits % 5) << 125 | u128::from(bits)) as Self
            }

            fn extremes() -> Vec<Self> {
                vec![Self::MIN, Self::MAX, Self::MAX - 1, 0, 1, !0]
            }

            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        }
    )*};
}

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Key for $ty {
            fn from_bits(bits: u64) -> Self {
                <$ty>::from_bits(bits as _)
            }

            fn extremes() -> Vec<Self> {
                let [zero, least, nan] = [0, 1, !0].map(<$ty>::from_bits);
                let some = [zero, least, nan, Self::NAN, Self::INFINITY, Self::MAX];
                some.into_iter().flat_map(|it| [it, -it]).collect()
            }

            fn order(&self, other: &Self) -> Ordering {
                self.total_cmp(other)
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
floats!(f32, f64, half::f16, half::bf16);

/// Random keys, with many extremes among them.
fn mixed<K: Key>(len: usize, seed: u64) -> Vec<K> {
    let extremes = K::extremes();
    random(len, seed, |bits| match (bits >> 20).is_multiple_of(7) {
        true => extremes[bits as usize % extremes.len()],
        false => K::from_bits(bits),
    })
}

/// Inputs that are far from random.
fn skewed<K: Key>(len: usize) -> Vec<Vec<K>> {
    let mut sorted = mixed::<K>(len, 3);
    sorted.sort_by(K::order);
    let reversed = sorted.iter().rev().copied().collect();
    let mut one_off = vec![K::from_bits(7); len];
    one_off[len / 2] = K::from_bits(!0 << 9);
    let few_bits = random(len, 4, |bits| K::from_bits(bits & 0x8001_0300));
    let [least, greatest] = [0, len - 1].map(|end| vec![sorted[end]; len]);
    vec![least, greatest, sorted, reversed, one_off, few_bits]
}

/// The indices of `keys` after a stable sort.
fn sorted_indices<K: Key>(keys: &[K], is_descending: bool) -> Vec<usize> {
    let mut indices: Vec<_> = (0..keys.len()).collect();
    indices.sort_by(|&a, &b| match is_descending {
        true => keys[b].order(&keys[a]),
        false => keys[a].order(&keys[b]),
    });
    indices
}

/// `found` is the elements of `from` at `indices`, as `same` judges.
#[track_caller]
fn assert_gathered<T: Debug>(found: &[T], from: &[T], indices: &[usize], same: fn(&T, &T) -> bool) {
    assert_eq!(found.len(), indices.len());
    for (place, (found, &index)) in found.iter().zip(indices).enumerate() {
        let (wanted, len) = (&from[index], from.len());
        let name = std::any::type_name::<T>();
        assert!(
            same(found, wanted),
            "{found:?} is at {place} of {len} {name}s, and not {wanted:?}"
        );
    }
}

fn same_key<K: Key>(a: &K, b: &K) -> bool {
    a.order(b).is_eq()
}

fn gpu() -> Gpu {
    Gpu::auto().unwrap()
}
