//! Solves tridiagonal systems of 256 equations by parallel cyclic reduction. A block has one.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const N: usize = 256;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Equation {
        pub below: f32,
        pub diagonal: f32,
        pub above: f32,
        pub right: f32,
    }

    const TRIVIAL: Equation = Equation { below: 0.0, diagonal: 1.0, above: 0.0, right: 0.0 };

    #[kernel(block = N)]
    pub fn cyclic_reduction(equations: &[Equation], solutions: &mut [f32]) {
        let rows = shared::<[Equation; N]>();
        let t = thread::idx().x as usize;
        let mut own = equations[thread::index()];
        for distance in (0..N.ilog2()).map(|level| 1usize << level) {
            rows[t] = own;
            block::sync();
            let before = t.checked_sub(distance).map_or(TRIVIAL, |k| rows[k]);
            let after = rows.get(t + distance).copied().unwrap_or(TRIVIAL);
            block::sync();
            let (p, q) = (-own.below / before.diagonal, -own.above / after.diagonal);
            own = Equation {
                below: p * before.below,
                diagonal: q.mul_add(after.below, p.mul_add(before.above, own.diagonal)),
                above: q * after.above,
                right: q.mul_add(after.right, p.mul_add(before.right, own.right)),
            };
        }
        solutions[thread::index()] = own.right / own.diagonal;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let systems = bench.size(2usize, 1 << 15);
    let equations = bench.repeating(systems * 256, |random| device::Equation {
        below: -1.0,
        diagonal: random.between(2.001, 2.02),
        above: -1.0,
        right: random.signed(),
    })?;
    let mut solutions = bench.zeros(systems * 256)?;
    pair!(bench, grid(systems, 256), cyclic_reduction(&equations, &mut solutions), [], Within(1e-3))
}
