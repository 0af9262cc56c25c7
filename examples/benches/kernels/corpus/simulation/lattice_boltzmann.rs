//! A step of a D2Q9 fluid on a periodic lattice with obstacles: stream, then collide.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const DIRECTIONS: [(i32, i32); 9] =
        [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
    const OPPOSITE: [usize; 9] = [0, 3, 4, 1, 2, 7, 8, 5, 6];
    const WEIGHTS: [f32; 9] =
        [4. / 9., 1. / 9., 1. / 9., 1. / 9., 1. / 9., 1. / 36., 1. / 36., 1. / 36., 1. / 36.];

    fn wrap(at: i32, size: i32) -> i32 {
        if at < 0 {
            at + size
        } else if at >= size {
            at - size
        } else {
            at
        }
    }

    #[kernel(block = (64, 4))]
    pub fn lattice_boltzmann(
        width: i32,
        height: i32,
        omega: f32,
        solid: &[u8],
        src: &[f32],
        dst: &mut [f32],
    ) {
        let x = (block::idx().x * 64 + thread::idx().x) as i32;
        let y = (block::idx().y * 4 + thread::idx().y) as i32;
        if x >= width || y >= height {
            return;
        }
        let (cells, cell) = ((width * height) as usize, (y * width + x) as usize);
        let mut f = [0.0; 9];
        for (q, &(dx, dy)) in DIRECTIONS.iter().enumerate() {
            f[q] = src[q * cells + (wrap(y - dy, height) * width + wrap(x - dx, width)) as usize];
        }
        if solid[cell] != 0 {
            for q in 0..9 {
                dst[q * cells + cell] = f[OPPOSITE[q]];
            }
            return;
        }
        let density: f32 = f.iter().sum();
        let ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density;
        let uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density;
        let base = 1.0 - 1.5 * (ux * ux + uy * uy);
        for (q, (dx, dy)) in DIRECTIONS.into_iter().enumerate() {
            let along = dx as f32 * ux + dy as f32 * uy;
            let equilibrium = WEIGHTS[q] * density * (base + along * (3.0 + 4.5 * along));
            dst[q * cells + cell] = f[q] + omega * (equilibrium - f[q]);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((70usize, 6usize), (2048, 1280));
    let cells = width * height;
    let solid = bench.repeating(cells, |random| u8::from(random.below(100) == 0))?;
    let (src, mut dst) =
        (bench.repeating(9 * cells, |random| random.between(0.1, 0.2))?, bench.zeros(9 * cells)?);
    pair!(
        bench,
        grid((width.div_ceil(64), height.div_ceil(4)), (64, 4)),
        lattice_boltzmann(width as i32, height as i32, 1.2f32, &solid, &src, &mut dst),
        [],
        Within(1e-5)
    )
}
