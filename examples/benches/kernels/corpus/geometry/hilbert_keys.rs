//! The place of each point along a three-dimensional Hilbert curve, by Skilling's transposition.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const BITS: u32 = 16;

    fn spread(coordinate: u32) -> u64 {
        let mut x = u64::from(coordinate);
        x = (x | x << 16) & 0x0000_ff00_00ff;
        x = (x | x << 8) & 0x00f0_0f00_f00f;
        x = (x | x << 4) & 0x0c30_c30c_30c3;
        (x | x << 2) & 0x2492_4924_9249
    }

    #[kernel(block = 256)]
    pub fn hilbert_keys(low: [f32; 3], scale: f32, points: &[[f32; 3]], keys: &mut [u64]) {
        let i = thread::index();
        if i >= points.len() {
            return;
        }
        let mut axes = [0u32; 3];
        for (axis, (p, origin)) in axes.iter_mut().zip(points[i].iter().zip(&low)) {
            *axis = (((p - origin) * scale) as u32).min((1 << BITS) - 1);
        }
        for bit in (1..BITS).rev().map(|level| 1u32 << level) {
            for k in 0..3 {
                if axes[k] & bit != 0 {
                    axes[0] ^= bit - 1;
                } else {
                    let differing = (axes[0] ^ axes[k]) & (bit - 1);
                    axes[0] ^= differing;
                    axes[k] ^= differing;
                }
            }
        }
        axes[1] ^= axes[0];
        axes[2] ^= axes[1];
        let flips = [1, 2, 4, 8].iter().fold(axes[2] >> 1, |flips, shift| flips ^ flips >> shift);
        keys[i] = axes.iter().fold(0, |key, axis| key << 1 | spread(axis ^ flips));
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 1 << 23);
    let (points, mut keys) =
        (bench.repeating(n, |random| [(); 3].map(|()| random.signed()))?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        hilbert_keys([-1f32; 3], 32768f32, &points, &mut keys),
        [n],
        Exact
    )
}
