//! AES-128 in counter mode, by one table in shared memory and its rotations.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel(block = 256)]
    pub fn aes_ctr(
        round_keys: [[u32; 4]; 11],
        nonce: [u32; 3],
        table: &[u32],
        plain: &[U32x4],
        cipher: &mut [U32x4],
    ) {
        let near = shared::<[u32; 256]>();
        near[thread::idx().x as usize] = table[thread::idx().x as usize];
        block::sync();
        let [first, middle @ .., last] = &round_keys;
        for i in (thread::index()..plain.len()).step_by(grid::threads()) {
            let counter = [nonce[0], nonce[1], nonce[2], i as u32];
            let mut state: [u32; 4] = core::array::from_fn(|c| counter[c] ^ first[c]);
            for key in middle {
                let bytes = state.map(u32::to_le_bytes);
                for c in 0..4 {
                    state[c] = (0..4).fold(key[c], |word, r| {
                        word ^ near[bytes[(c + r) % 4][r] as usize].rotate_left(8 * r as u32)
                    });
                }
            }
            // The second byte of an entry is the plain substitution.
            let (bytes, text) = (state.map(u32::to_le_bytes), plain[i].to_array());
            cipher[i] = U32x4::from_array(core::array::from_fn(|c| {
                let column =
                    [0, 1, 2, 3].map(|r| (near[bytes[(c + r) % 4][r] as usize] >> 8) as u8);
                u32::from_le_bytes(column) ^ last[c] ^ text[c]
            }));
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, blocks) = bench.size((300usize, 1), (1 << 22, 2112));
    let double = |x: u8| (x << 1) ^ ((x >> 7) * 0x1b);
    let powers: Vec<u8> =
        std::iter::successors(Some(1), |&x| Some(x ^ double(x))).take(256).collect();
    let table = bench.table(256, |byte, _| {
        let inverse = powers
            .iter()
            .position(|&power| usize::from(power) == byte)
            .map_or(0, |log| powers[255 - log]);
        let s = (0..5).fold(0x63, |s, turn| s ^ inverse.rotate_left(turn));
        u32::from_le_bytes([double(s), s, s, double(s) ^ s])
    })?;
    let mut random = Random(9);
    let round_keys = [(); 11].map(|()| [(); 4].map(|()| random.bits() as u32));
    let plain =
        bench.repeating(n, |random| U32x4::from_array([(); 4].map(|()| random.bits() as u32)))?;
    let mut cipher = bench.zeros(n)?;
    pair!(
        bench,
        grid(blocks, 256),
        aes_ctr(round_keys, [1u32, 2, 3], &table, &plain, &mut cipher),
        [n],
        Exact
    )
}
