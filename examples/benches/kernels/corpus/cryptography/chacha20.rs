//! Encrypts in place with ChaCha20. A thread has a block of 64 bytes.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn quarter_round(x: &mut [u32; 16], a: usize, b: usize, c: usize, d: usize) {
        for (first, second) in [(16, 12), (8, 7)] {
            x[a] = x[a].wrapping_add(x[b]);
            x[d] = (x[d] ^ x[a]).rotate_left(first);
            x[c] = x[c].wrapping_add(x[d]);
            x[b] = (x[b] ^ x[c]).rotate_left(second);
        }
    }

    #[kernel]
    pub fn chacha20(key: [u32; 8], nonce: [u32; 3], data: &mut [U32x4]) {
        let i = thread::index();
        let Some(own) = data.chunks_exact_mut(4).nth(i) else { return };
        let mut start = [0; 16];
        start[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
        start[4..12].copy_from_slice(&key);
        start[12] = i as u32;
        start[13..].copy_from_slice(&nonce);
        let mut x = start;
        for _ in 0..10 {
            for k in 0..4 {
                quarter_round(&mut x, k, 4 + k, 8 + k, 12 + k);
            }
            for k in 0..4 {
                quarter_round(&mut x, k, 4 + (k + 1) % 4, 8 + (k + 2) % 4, 12 + (k + 3) % 4);
            }
        }
        for (word, first) in x.iter_mut().zip(start) {
            *word = word.wrapping_add(first);
        }
        for (text, pad) in own.iter_mut().zip(x.chunks(4)) {
            *text = U32x4::new(text.x ^ pad[0], text.y ^ pad[1], text.z ^ pad[2], text.w ^ pad[3]);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(150usize, 5 << 18);
    let mut data = bench
        .repeating(4 * n, |random| U32x4::from_array([(); 4].map(|()| random.bits() as u32)))?;
    let (key, nonce) = ([3u32, 1, 4, 1, 5, 9, 2, 6], [2u32, 7, 1]);
    pair!(bench, grid(n.div_ceil(128), 128), chacha20(key, nonce, &mut data), [n], Exact)
}
