//! SipHash-2-4 of each message in a batch of packets, under one key.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    struct State([u64; 4]);

    impl State {
        fn round(&mut self) {
            let [a, b, c, d] = &mut self.0;
            *a = a.wrapping_add(*b);
            *b = b.rotate_left(13) ^ *a;
            *a = a.rotate_left(32);
            *c = c.wrapping_add(*d);
            *d = d.rotate_left(16) ^ *c;
            *a = a.wrapping_add(*d);
            *d = d.rotate_left(21) ^ *a;
            *c = c.wrapping_add(*b);
            *b = b.rotate_left(17) ^ *c;
            *c = c.rotate_left(32);
        }

        fn absorb(&mut self, word: u64) {
            self.0[3] ^= word;
            self.round();
            self.round();
            self.0[0] ^= word;
        }
    }

    #[kernel]
    pub fn siphash(key: [u64; 2], offsets: &[u32], bytes: &[u8], tags: &mut [u64]) {
        let i = thread::index();
        if i >= tags.len() {
            return;
        }
        let message = &bytes[offsets[i] as usize..offsets[i + 1] as usize];
        let mut state = State([
            key[0] ^ 0x736f_6d65_7073_6575,
            key[1] ^ 0x646f_7261_6e64_6f6d,
            key[0] ^ 0x6c79_6765_6e65_7261,
            key[1] ^ 0x7465_6462_7974_6573,
        ]);
        let (words, rest) = message.as_chunks::<8>();
        for word in words {
            state.absorb(u64::from_le_bytes(*word));
        }
        let tail = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        state.absorb(tail | (message.len() as u64) << 56);
        state.0[2] ^= 0xff;
        for _ in 0..4 {
            state.round();
        }
        tags[i] = state.0.iter().fold(0, |tag, word| tag ^ word);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(70usize, 1 << 20);
    let key = [0x0706_0504_0302_0100u64, 0x0f0e_0d0c_0b0a_0908];
    let (offsets, len) = bench.offsets(n, |random| 20 + random.below(180))?;
    let bytes = bench.repeating(len, |random| random.bits() as u8)?;
    let mut tags = bench.zeros(n)?;
    pair!(bench, grid(n.div_ceil(256), 256), siphash(key, &offsets, &bytes, &mut tags), [n], Exact)
}
