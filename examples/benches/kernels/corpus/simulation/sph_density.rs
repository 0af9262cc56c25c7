//! The density at each particle of a fluid, from those in the 27 cells around it.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy)]
    struct Cell(i32, i32, i32);

    impl Cell {
        fn index(self, side: i32) -> Option<usize> {
            let inside = |c| (0..side).contains(&c);
            (inside(self.0) && inside(self.1) && inside(self.2))
                .then(|| ((self.2 * side + self.1) * side + self.0) as usize)
        }
    }

    /// Cells are as wide as the smoothing length, which is 1. A particle's `w` is its mass.
    #[kernel(block = 128)]
    pub fn sph_density(side: i32, starts: &[u32], particles: &[F32x4], densities: &mut [f32]) {
        let i = thread::index();
        let Some(own) = particles.get(i) else { return };
        let home = Cell(own.x as i32, own.y as i32, own.z as i32);
        let mut density = 0.0;
        for dz in -1..=1 {
            for dy in -1..=1 {
                for dx in -1..=1 {
                    let Some(cell) = Cell(home.0 + dx, home.1 + dy, home.2 + dz).index(side) else {
                        continue;
                    };
                    for other in &particles[starts[cell] as usize..starts[cell + 1] as usize] {
                        let d = *own - *other;
                        let room = 1.0 - d.z.mul_add(d.z, d.y.mul_add(d.y, d.x * d.x));
                        if room > 0.0 {
                            density = (other.w * room).mul_add(room * room, density);
                        }
                    }
                }
            }
        }
        densities[i] = density * (315.0 / (64.0 * core::f32::consts::PI));
    }
}

pub fn setup(bench: &Bench) -> Made {
    let side = bench.size(3usize, 36);
    let (mut starts, mut particles, mut random) = (vec![0u32], Vec::new(), Random(2));
    for cell in 0..side.pow(3) {
        let (x, y, z) =
            ((cell % side) as f32, (cell / side % side) as f32, (cell / side / side) as f32);
        for _ in 0..6 + random.below(9) {
            let mut within = |corner: f32| corner + random.between(0.0, 0.99);
            particles.push(F32x4::new(within(x), within(y), within(z), within(1.0)));
        }
        starts.push(particles.len() as u32);
    }
    let n = particles.len();
    let (starts, particles, mut densities) =
        (bench.gpu.upload(&starts)?, bench.gpu.upload(&particles)?, bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        sph_density(side as i32, &starts, &particles, &mut densities),
        [n],
        Within(1e-5)
    )
}
