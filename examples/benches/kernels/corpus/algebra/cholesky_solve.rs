//! Solves many interleaved six by six systems by Cholesky's method. One that is not positive gives zeros.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const N: usize = 6;

    /// Leaves the factor in the lower triangle, with the reciprocals of its diagonal.
    fn factor<const M: usize>(a: &mut [[f32; M]; M]) -> Option<()> {
        for j in 0..M {
            for i in j..M {
                let rest = (0..j).fold(a[i][j], |rest, k| (-a[i][k]).mul_add(a[j][k], rest));
                a[i][j] = if i > j {
                    rest * a[j][j]
                } else if rest > 0.0 {
                    rest.rsqrt()
                } else {
                    return None;
                };
            }
        }
        Some(())
    }

    fn solve<const M: usize>(mut a: [[f32; M]; M], mut x: [f32; M]) -> Option<[f32; M]> {
        factor(&mut a)?;
        for i in 0..M {
            for k in 0..i {
                x[i] -= a[i][k] * x[k];
            }
            x[i] *= a[i][i];
        }
        for i in (0..M).rev() {
            for k in i + 1..M {
                x[i] -= a[k][i] * x[k];
            }
            x[i] *= a[i][i];
        }
        Some(x)
    }

    #[kernel(block = 128)]
    pub fn cholesky_solve(
        count: usize,
        damping: f32,
        triangles: &[f32],
        rights: &[f32],
        solutions: &mut [f32],
    ) {
        let system = thread::index();
        if system >= count {
            return;
        }
        let mut a = [[0.0; N]; N];
        for i in 0..N {
            for j in 0..=i {
                a[i][j] = triangles[(i * (i + 1) / 2 + j) * count + system];
            }
            a[i][i] += damping;
        }
        let x = solve(a, core::array::from_fn(|i| rights[i * count + system])).unwrap_or([0.0; N]);
        for (i, value) in x.iter().enumerate() {
            solutions[i * count + system] = *value;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let count = bench.size(150usize, 1 << 21);
    let (triangles, rights, mut solutions) =
        (bench.signed(21 * count)?, bench.signed(6 * count)?, bench.zeros(6 * count)?);
    pair!(
        bench,
        grid(count.div_ceil(128), 128),
        cholesky_solve(count, 6f32, &triangles, &rights, &mut solutions),
        [],
        Within(1e-4)
    )
}
