//! The authenticator of GCM for each packet, with a table of the key's multiples by four bits.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    /// An element of the field, whose lowest power is the top bit of `high`.
    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Element {
        pub high: u64,
        pub low: u64,
    }

    impl core::ops::BitXor for Element {
        type Output = Self;

        fn bitxor(self, other: Self) -> Self {
            Self { high: self.high ^ other.high, low: self.low ^ other.low }
        }
    }

    impl Element {
        /// Multiplies by x to the power of `bits`, which is at most 4.
        fn shift(self, bits: u32) -> Self {
            let lost = self.low << (64 - bits);
            Self {
                high: self.high >> bits ^ lost ^ lost >> 1 ^ lost >> 2 ^ lost >> 7,
                low: self.low >> bits | self.high << (64 - bits),
            }
        }
    }

    #[kernel(block = 128)]
    pub fn ghash(key: &[Element], len: usize, packets: &[Element], tags: &mut [Element]) {
        let table = shared::<[Element; 16]>();
        let (i, t) = (thread::index(), thread::idx().x as usize);
        if t < 16 {
            let powers = core::iter::successors(Some(key[0]), |power| Some(power.shift(1)));
            table[t] = [8, 4, 2, 1]
                .into_iter()
                .zip(powers)
                .filter(|(bit, _)| t & bit != 0)
                .fold(Element::default(), |sum, (_, power)| sum ^ power);
        }
        block::sync();
        if i >= tags.len() {
            return;
        }
        tags[i] = packets[i * len..][..len].iter().fold(Element::default(), |tag, &piece| {
            let (Element { high, low }, mut product) = (tag ^ piece, Element::default());
            for word in [low, high] {
                for k in 0..16 {
                    product = product.shift(4) ^ table[(word >> (4 * k) & 15) as usize];
                }
            }
            product
        });
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, len) = bench.size((20usize, 3usize), (1 << 18, 32));
    let elements = |count| {
        bench.repeating(count, |random| device::Element { high: random.bits(), low: random.bits() })
    };
    let (key, packets) = (elements(1)?, elements(n * len)?);
    let mut tags = bench.zeros(n)?;
    pair!(bench, grid(n.div_ceil(128), 128), ghash(&key, len, &packets, &mut tags), [n], Exact)
}
