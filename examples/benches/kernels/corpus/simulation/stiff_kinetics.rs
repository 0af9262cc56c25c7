//! Robertson's stiff reactions in each cell, by implicit Euler steps with Newton's method.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    type Triple = [f64; 3];

    fn dot(a: Triple, b: Triple) -> f64 {
        a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
    }

    fn cross(a: Triple, b: Triple) -> Triple {
        [(1, 2), (2, 0), (0, 1)].map(|(j, k): (usize, usize)| a[j].mul_add(b[k], -a[k] * b[j]))
    }

    /// Cramer's rule, given the matrix's columns.
    fn solve([a, b, c]: [Triple; 3], right: Triple) -> Option<Triple> {
        let rows = [cross(b, c), cross(c, a), cross(a, b)];
        let determinant = dot(a, rows[0]);
        (determinant != 0.0).then(|| {
            let inverse = 1.0 / determinant;
            rows.map(|row| dot(row, right) * inverse)
        })
    }

    #[kernel]
    pub fn stiff_kinetics(steps: u32, dt: f64, temperatures: &[f32], amounts: &mut [[f64; 3]]) {
        let i = thread::index();
        let Some(&temperature) = temperatures.get(i) else { return };
        let pace = dt * (4.0 - 4000.0 / f64::from(temperature)).exp();
        let [p, q, r] = [0.04, 1e4, 3e7].map(|rate: f64| rate * pace);
        let mut y = [1.0, 0.0, 0.0];
        for _ in 0..steps {
            let old = y;
            for _ in 0..12 {
                let (qy, qz, ry) = (q * y[1], q * y[2], r * y[1]);
                let gain = qz.mul_add(y[1], -p * y[0]);
                let residual = [
                    y[0] - old[0] - gain,
                    ry.mul_add(y[1], y[1] - old[1] + gain),
                    (-ry).mul_add(y[1], y[2] - old[2]),
                ];
                let columns = [
                    [1.0 + p, -p, 0.0],
                    [-qz, ry.mul_add(2.0, 1.0 + qz), -2.0 * ry],
                    [-qy, qy, 1.0],
                ];
                let Some(change) = solve(columns, residual) else { break };
                y = core::array::from_fn(|k| y[k] - change[k]);
                if change.iter().all(|part| part.abs() < 1e-10) {
                    break;
                }
            }
        }
        amounts[i] = y;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, steps) = bench.size((40usize, 4u32), (1 << 20, 32));
    let temperatures = bench.repeating(n, |random| random.between(800.0, 1200.0))?;
    let mut amounts = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        stiff_kinetics(steps, 0.01f64, &temperatures, &mut amounts),
        [n],
        Within(1e-7)
    )
}
