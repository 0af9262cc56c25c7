//! A finite impulse response filter, with the taps and a block's samples in shared memory.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const BLOCK: usize = 256;
    const MOST_TAPS: usize = 128;

    #[kernel(block = BLOCK)]
    pub fn fir(taps: &[f32], signal: &[f32], filtered: &mut [f32]) {
        let weights = shared::<[f32; MOST_TAPS]>();
        let tile = shared::<[f32; BLOCK + MOST_TAPS]>();
        let (t, start) = (thread::idx().x as usize, block::idx().x as usize * BLOCK);
        if let Some(&tap) = taps.get(t) {
            weights[t] = tap;
        }
        for k in (t..BLOCK + taps.len() - 1).step_by(BLOCK) {
            tile[k] = signal.get(start + k).copied().unwrap_or(0.0);
        }
        block::sync();
        if let Some(out) = filtered.get_mut(start + t) {
            let window = &tile[t..t + taps.len()];
            *out = window.iter().zip(weights.iter()).fold(0.0, |sum, (x, w)| x.mul_add(*w, sum));
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, count) = bench.size((400usize, 13), (1 << 23, 101));
    let (taps, signal, mut filtered) = (bench.signed(count)?, bench.signed(n)?, bench.zeros(n)?);
    pair!(bench, grid(n.div_ceil(256), 256), fir(&taps, &signal, &mut filtered), [count, n], Exact)
}
