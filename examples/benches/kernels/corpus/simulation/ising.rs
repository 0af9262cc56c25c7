//! Metropolis updates of one colour of a chequered lattice of spins, with a hash for its random numbers.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn uniform(seed: u32, site: u32) -> f32 {
        let state = (site ^ seed).wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
        f32::from_bits(((word >> 22) ^ word) >> 9 | 0x3f80_0000) - 1.0
    }

    /// Each colour has its own array, of half the lattice's width.
    #[kernel]
    pub fn ising(
        width: u32,
        height: u32,
        colour: u32,
        seed: u32,
        beta: f32,
        others: &[i8],
        spins: &mut [i8],
    ) {
        let site = block::idx().x * block::dim().x + thread::idx().x;
        if site >= width * height {
            return;
        }
        let (row, column) = (site / width, site % width);
        let beside = if row % 2 == colour { column + width - 1 } else { column + 1 } % width;
        let around = [
            ((row + height - 1) % height, column),
            ((row + 1) % height, column),
            (row, column),
            (row, beside),
        ];
        let field: i8 = around.iter().map(|(r, c)| others[(r * width + c) as usize]).sum();
        let spin = &mut spins[site as usize];
        if uniform(seed, site) < (-2.0 * beta * f32::from(field * *spin)).exp() {
            *spin = -*spin;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((21usize, 20usize), (4000, 8000));
    let spin = |random: &mut Random| *random.pick(&[-1i8, 1]);
    let (others, mut spins) =
        (bench.repeating(width * height, spin)?, bench.repeating(width * height, spin)?);
    pair!(
        bench,
        grid((width * height).div_ceil(256), 256),
        ising(width as u32, height as u32, 0u32, 77u32, 0.3f32, &others, &mut spins),
        [],
        Mostly(0.0)
    )
}
