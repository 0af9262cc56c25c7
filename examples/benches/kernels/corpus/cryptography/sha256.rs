//! SHA-256's compression of one block for each thread, as for a level of a Merkle tree.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn round(state: [u32; 8], input: u32) -> [u32; 8] {
        let [a, b, c, d, e, f, g, h] = state;
        let s1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
        let s0 = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22);
        let t1 = h.wrapping_add(s1).wrapping_add((e & f) ^ (!e & g)).wrapping_add(input);
        let t2 = s0.wrapping_add((a & b) ^ (a & c) ^ (b & c));
        [t1.wrapping_add(t2), a, b, c, d.wrapping_add(t1), e, f, g]
    }

    #[kernel(block = 128)]
    pub fn sha256(
        initial: [u32; 8],
        constants: [u32; 64],
        blocks: &[[u32; 16]],
        digests: &mut [[u32; 8]],
    ) {
        let i = thread::index();
        if i >= blocks.len() {
            return;
        }
        let mut w = blocks[i].map(u32::swap_bytes);
        let mut state = initial;
        for r in 0..64 {
            if r >= 16 {
                let (x, y) = (w[(r + 1) % 16], w[(r + 14) % 16]);
                let s0 = x.rotate_right(7) ^ x.rotate_right(18) ^ (x >> 3);
                let s1 = y.rotate_right(17) ^ y.rotate_right(19) ^ (y >> 10);
                w[r % 16] =
                    w[r % 16].wrapping_add(s0).wrapping_add(w[(r + 9) % 16]).wrapping_add(s1);
            }
            state = round(state, constants[r].wrapping_add(w[r % 16]));
        }
        for (k, word) in state.into_iter().enumerate() {
            digests[i][k] = word.wrapping_add(initial[k]).swap_bytes();
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(150usize, 1 << 21);
    let primes: Vec<_> =
        (2..312u32).filter(|p| (2..*p).all(|d| p % d != 0)).map(f64::from).collect();
    let fraction = |root: f64| (root.fract() * 2f64.powi(32)) as u32;
    let initial: [u32; 8] = std::array::from_fn(|k| fraction(primes[k].sqrt()));
    let constants: [u32; 64] = std::array::from_fn(|k| fraction(primes[k].cbrt()));
    let blocks = bench.repeating(n, |random| [(); 16].map(|()| random.bits() as u32))?;
    let mut digests = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        sha256(initial, constants, &blocks, &mut digests),
        [n],
        Exact
    )
}
