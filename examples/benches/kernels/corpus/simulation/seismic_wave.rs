//! A step of an acoustic wave in a volume, of the eighth order in space. A thread moves along z with a queue.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const REACH: usize = 4;
    const WEIGHTS: [f32; REACH + 1] = [-205.0 / 24.0, 1.6, -0.2, 8.0 / 315.0, -1.0 / 560.0];

    /// The sizes include a halo. `other` has the step before, and gets the next.
    #[kernel(block = (32, 8))]
    pub fn seismic_wave(
        width: usize,
        height: usize,
        depth: usize,
        speed: &[f32],
        now: &[f32],
        other: &mut [f32],
    ) {
        let tile = shared::<[[f32; 32 + 2 * REACH]; 8 + 2 * REACH]>();
        let (tx, ty) = (thread::idx().x as usize, thread::idx().y as usize);
        let (x, y) =
            (block::idx().x as usize * 32 + tx + REACH, block::idx().y as usize * 8 + ty + REACH);
        let (plane, column) = (width * height, y * width + x);
        let mut queue = [0.0f32; 2 * REACH + 1];
        for (z, slot) in queue[1..].iter_mut().enumerate() {
            *slot = now[z * plane + column];
        }
        for z in REACH..depth - REACH {
            let at = z * plane + column;
            queue.copy_within(1.., 0);
            queue[2 * REACH] = now[at + REACH * plane];
            let (u, v) = (tx + REACH, ty + REACH);
            tile[v][u] = queue[REACH];
            if ty < REACH {
                tile[ty][u] = now[at - REACH * width];
                tile[v + 8][u] = now[at + 8 * width];
            }
            if tx < REACH {
                tile[v][tx] = now[at - REACH];
                tile[v][u + 32] = now[at + 32];
            }
            block::sync();
            let ring = |d: usize| {
                queue[REACH - d]
                    + queue[REACH + d]
                    + tile[v - d][u]
                    + tile[v + d][u]
                    + tile[v][u - d]
                    + tile[v][u + d]
            };
            let laplacian =
                (1..=REACH).fold(WEIGHTS[0] * queue[REACH], |sum, d| sum + WEIGHTS[d] * ring(d));
            other[at] = 2.0 * queue[REACH] - other[at] + speed[at] * laplacian;
            block::sync();
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (across, down, depth) = bench.size((1usize, 2usize, 12usize), (16, 64, 136));
    let (width, height) = (across * 32 + 8, down * 8 + 8);
    let len = width * height * depth;
    let speed = bench.repeating(len, |random| random.between(0.02, 0.1))?;
    let (now, mut other) = (bench.signed(len)?, bench.signed(len)?);
    pair!(
        bench,
        grid((across, down), (32, 8)),
        seismic_wave(width, height, depth, &speed, &now, &mut other),
        [],
        Within(1e-5)
    )
}
