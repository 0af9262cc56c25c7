//! Keccak-256 of a 32-byte header and a nonce for each thread, as in a proof of work.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const ROTATIONS: [u32; 24] =
        [1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 2, 14, 27, 41, 56, 8, 25, 43, 62, 18, 39, 61, 20, 44];
    const PLACES: [usize; 24] =
        [10, 7, 11, 17, 18, 3, 5, 16, 8, 21, 24, 4, 15, 23, 19, 13, 12, 2, 20, 14, 22, 9, 6, 1];

    fn round(a: &mut [u64; 25], constant: u64) {
        let mut parity = [0; 5];
        for x in 0..5 {
            for y in 0..5 {
                parity[x] ^= a[5 * y + x];
            }
        }
        for (k, lane) in a.iter_mut().enumerate() {
            *lane ^= parity[(k + 4) % 5] ^ parity[(k + 1) % 5].rotate_left(1);
        }
        let mut carried = a[1];
        for (&place, &rotation) in PLACES.iter().zip(&ROTATIONS) {
            carried = core::mem::replace(&mut a[place], carried.rotate_left(rotation));
        }
        for row in a.chunks_exact_mut(5) {
            let old: [u64; 5] = core::array::from_fn(|x| row[x]);
            for x in 0..5 {
                row[x] = old[x] ^ (!old[(x + 1) % 5] & old[(x + 2) % 5]);
            }
        }
        a[0] ^= constant;
    }

    #[kernel(block = 128)]
    pub fn keccak(header: [u64; 4], constants: &[u64], hashes: &mut [u64]) {
        let nonce = thread::index();
        if let Some(hash) = hashes.get_mut(nonce) {
            let mut state = [0; 25];
            state[..4].copy_from_slice(&header);
            (state[4], state[5], state[16]) = (nonce as u64, 1, 1 << 63);
            for &constant in &constants[..24] {
                round(&mut state, constant);
            }
            *hash = state[0].swap_bytes();
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, mut register) = (bench.size(40usize, 1 << 20), 1u8);
    let constants = bench.input(24, |_| {
        (0..7).fold(0u64, |constant, j| {
            let bit = u64::from(register & 1);
            register = (register << 1) ^ ((register >> 7) * 0x71);
            constant | bit << ((1 << j) - 1)
        })
    })?;
    let (header, mut hashes) = ([2u64, 3, 5, 7].map(|seed| Random(seed).bits()), bench.zeros(n)?);
    pair!(bench, grid(n.div_ceil(128), 128), keccak(header, &constants, &mut hashes), [n], Exact)
}
