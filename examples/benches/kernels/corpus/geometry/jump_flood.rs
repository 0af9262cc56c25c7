//! A pass of jump flooding, in which each pixel takes the nearest of the seeds that nine others know.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, PartialEq, DeviceCopy)]
    #[repr(C, align(4))]
    pub struct Seed {
        pub x: i16,
        pub y: i16,
    }

    pub const NO_SEED: Seed = Seed { x: -1, y: -1 };

    #[kernel(block = (32, 8))]
    pub fn jump_flood(width: usize, height: usize, jump: i32, seeds: &[Seed], next: &mut [Seed]) {
        let (x, y) = (thread::index(), (block::idx().y * 8 + thread::idx().y) as usize);
        if x >= width || y >= height {
            return;
        }
        let (mut nearest, mut least) = (NO_SEED, i32::MAX);
        for dy in [-jump, 0, jump] {
            for dx in [-jump, 0, jump] {
                let (u, v) = (x as isize + dx as isize, y as isize + dy as isize);
                if u < 0 || v < 0 || u >= width as isize || v >= height as isize {
                    continue;
                }
                let seed = seeds[v as usize * width + u as usize];
                let distance =
                    (i32::from(seed.x) - x as i32).pow(2) + (i32::from(seed.y) - y as i32).pow(2);
                if seed != NO_SEED && distance < least {
                    (nearest, least) = (seed, distance);
                }
            }
        }
        next[y * width + x] = nearest;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height, jump) = bench.size((40usize, 12usize, 4i32), (4096, 4096, 16));
    let seeds = bench.repeating(width * height, |random| match random.below(3) {
        0 => device::NO_SEED,
        _ => device::Seed { x: random.below(width) as i16, y: random.below(height) as i16 },
    })?;
    let mut next = bench.zeros(width * height)?;
    pair!(
        bench,
        grid((width.div_ceil(32), height.div_ceil(8)), (32, 8)),
        jump_flood(width, height, jump, &seeds, &mut next),
        [],
        Exact
    )
}
