//! The forces and energies of atoms in a periodic box, from lists of their neighbours.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn nearest_image(gap: f32, size: f32, inverse: f32) -> f32 {
        (-size).mul_add((gap * inverse).round_ties_even(), gap)
    }

    #[kernel(block = 128)]
    pub fn lennard_jones(
        size: f32,
        cutoff: f32,
        positions: &[F32x4],
        counts: &[u32],
        neighbours: &[u32],
        forces: &mut [F32x4],
    ) {
        let (i, n) = (thread::index(), positions.len());
        if i >= n {
            return;
        }
        let (own, inverse) = (positions[i], size.recip());
        let (mut force, mut energy) = ([0.0f32; 3], 0.0f32);
        for k in 0..counts[i] as usize {
            let gap = own - positions[neighbours[k * n + i] as usize];
            let gap = [gap.x, gap.y, gap.z].map(|d| nearest_image(d, size, inverse));
            let r2 = gap.iter().fold(0.0, |sum, d| d.mul_add(*d, sum));
            if r2 < cutoff * cutoff {
                let inv2 = 1.0 / r2;
                let inv6 = inv2 * inv2 * inv2;
                let strength = inv2 * inv6 * inv6.mul_add(48.0, -24.0);
                for (f, d) in force.iter_mut().zip(gap) {
                    *f = strength.mul_add(d, *f);
                }
                energy = (2.0 * inv6).mul_add(inv6 - 1.0, energy);
            }
        }
        forces[i] = F32x4::new(force[0], force[1], force[2], energy);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let side = bench.size(6usize, 64);
    let n = side.pow(3);
    let positions = bench.table(n, |i, random| {
        let mut near = |at: usize| (at % side) as f32 + random.between(-0.1, 0.1);
        F32x4::new(near(i), near(i / side), near(i / side / side), 0.0)
    })?;
    // An atom's neighbours are the others in a cube of the lattice, so each list is the first one, shifted.
    let mut neighbours = bench.zeros(124 * n)?;
    let ring = bench.table(2 * n, |i, _| (i % n) as u32)?;
    for (k, cell) in (0..125).filter(|&cell| cell != 62).enumerate() {
        let shift = (n + cell % 5 + cell / 5 % 5 * side + cell / 25 * side * side
            - 2 * (1 + side + side * side))
            % n;
        bench
            .gpu
            .copy(&ring.slice(shift..shift + n), &mut neighbours.slice_mut(k * n..(k + 1) * n))?;
    }
    let (counts, mut forces) =
        (bench.repeating(n, |random| 110 + random.below(15) as u32)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        lennard_jones(side as f32, 2.5f32, &positions, &counts, &neighbours, &mut forces),
        [n],
        Mostly(1e-4)
    )
}
