//! Grades ten-bit pixels through a cube of colours, with tetrahedral interpolation.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const SIDE: usize = 33;

    #[kernel]
    pub fn colour_grade(cube: &[F32x4], pixels: &[u32], graded: &mut [U8x4]) {
        let i = thread::index();
        let Some(&pixel) = pixels.get(i) else { return };
        let [r, g, b] = [0, 10, 20].map(|shift: u32| pixel >> shift & 1023);
        let mut at = ((b / 32) as usize * SIDE + (g / 32) as usize) * SIDE + (r / 32) as usize;
        let mut axes = [(r % 32, 1), (g % 32, SIDE), (b % 32, SIDE * SIDE)];
        for (j, k) in [(0, 1), (1, 2), (0, 1)] {
            if axes[j].0 < axes[k].0 {
                axes.swap(j, k);
            }
        }
        let mut corner = cube[at].to_array();
        let mut colour = corner;
        for (part, stride) in axes {
            at += stride;
            let next = cube[at].to_array();
            for c in 0..3 {
                colour[c] = (next[c] - corner[c]).mul_add(part as f32 / 32.0, colour[c]);
            }
            corner = next;
        }
        let [r, g, b, _] = colour.map(|level| level.clamp(0.0, 1.0).mul_add(255.0, 0.5) as u8);
        graded[i] = U8x4::new(r, g, b, 255);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 7680 * 4320);
    let cube = bench.input(33 * 33 * 33, |random| {
        F32x4::from_array([(); 4].map(|()| random.between(-0.05, 1.05)))
    })?;
    let pixels = bench.repeating(n, |random| {
        (0..3).fold(0u32, |bits, _| bits << 10 | (400 + random.below(128) as u32))
    })?;
    let mut graded = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        colour_grade(&cube, &pixels, &mut graded),
        [n],
        Mostly(0.0)
    )
}
