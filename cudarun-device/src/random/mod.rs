//! Random numbers that are the same in a kernel and on the host. `fast_math` never changes this arithmetic.

mod normal;
mod uniform;

pub use normal::RandomFloat;
pub use uniform::{RandomRange, RandomValue};

const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
/// What each round adds to the key.
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];
const ROUNDS: u32 = 10;

/// A generator of random numbers: Philox 4x32-10.
///
/// A seed has 2<sup>64</sup> independent *streams*, each of 2<sup>64</sup> words of 32 bits. Starting one costs
/// nothing, so give each element of an output its own. The host gets the same values, bit for bit. It is not for
/// cryptography.
#[doc(alias = "curandStatePhilox4_32_10_t")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Philox {
    seed: u64,
    stream: u64,
    position: u64,
    /// What is left of the current block, and then zeros. Words are shifted out, since an index would put
    /// them in local memory.
    unused: [u32; 4],
}

// SAFETY: it is a `repr(C)` struct of integers, with no padding.
#[cfg(not(kernel))]
#[allow(unsafe_code)]
#[diagnostic::do_not_recommend]
unsafe impl crate::DeviceCopy for Philox {}

impl Philox {
    /// At the start of a stream.
    #[doc(alias = "curand_init")]
    #[inline]
    pub const fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, position: 0, unused: [0; 4] }
    }

    /// The function itself: four random words for each counter and key.
    ///
    /// A stream's block `n` has `n` in the counter's first two words and the stream's number in the others. The
    /// key is the seed. Low words come first.
    #[inline]
    pub fn block(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
        for _ in 0..ROUNDS {
            let first = MULTIPLIERS[0] * counter[0] as u64;
            let second = MULTIPLIERS[1] * counter[2] as u64;
            counter = [
                (second >> 32) as u32 ^ counter[1] ^ key[0],
                second as u32,
                (first >> 32) as u32 ^ counter[3] ^ key[1],
                first as u32,
            ];
            key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
        }
        counter
    }

    /// How many words it has given or skipped.
    #[inline]
    pub const fn position(&self) -> u64 {
        self.position
    }

    /// Passes over so many words, in constant time.
    #[doc(alias = "skipahead")]
    #[inline]
    pub fn skip(&mut self, words: u64) {
        self.position = self.position.wrapping_add(words);
        let used = self.position % 4;
        self.unused = if used == 0 { [0; 4] } else { self.current_block() };
        let [_, b, c, d] = self.unused;
        self.unused = match used {
            1 => [b, c, d, 0],
            2 => [c, d, 0, 0],
            _ => [d, 0, 0, 0],
        };
    }

    #[inline]
    fn current_block(&self) -> [u32; 4] {
        let (block, stream, seed) = (self.position / 4, self.stream, self.seed);
        let counter = [block as u32, (block >> 32) as u32, stream as u32, (stream >> 32) as u32];
        Self::block(counter, [seed as u32, (seed >> 32) as u32])
    }

    /// The next word.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        let is_spent = self.position & 3 == 0;
        let [word, b, c, d] = if is_spent { self.current_block() } else { self.unused };
        self.unused = [b, c, d, 0];
        self.position = self.position.wrapping_add(1);
        word
    }

    /// The next two words. The first is the low half.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32();
        (self.next_u32() as u64) << 32 | low as u64
    }

    /// Any integer or `bool`, or a float from 0 up to but not including 1. It takes one word, or two for a type
    /// of 64 bits.
    #[inline]
    pub fn uniform<T: RandomValue>(&mut self) -> T {
        T::random_value(self)
    }

    /// A number in `a..b` or `a..=b`. Each integer is exactly as likely, so the count of words varies.
    ///
    /// # Panics
    ///
    /// If the range is empty, or its width is not finite.
    #[inline]
    #[track_caller]
    pub fn range<T, R: RandomRange<T>>(&mut self, range: R) -> T {
        R::random_within(range, self)
    }

    /// A normal value, with mean 0 and variance 1. It is the first of a [`normal_pair`](Self::normal_pair).
    #[inline]
    pub fn normal<T: RandomFloat>(&mut self) -> T {
        T::random_normals(self).0
    }

    /// Two independent normal values, by the Box–Muller transform. It takes two words for `f32`, and four for `f64`.
    #[inline]
    pub fn normal_pair<T: RandomFloat>(&mut self) -> (T, T) {
        T::random_normals(self)
    }
}
