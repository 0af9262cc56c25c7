//! The sorted eigenvalues of many symmetric four by four matrices, by sweeps of Jacobi rotations.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const N: usize = 4;

    fn rotate(a: &mut [[f32; N]; N], p: usize, q: usize) {
        let theta = (a[q][q] - a[p][p]) / (2.0 * a[p][q]);
        let t = 1.0f32.copysign(theta) / (theta.abs() + theta.mul_add(theta, 1.0).sqrt());
        let c = t.mul_add(t, 1.0).rsqrt();
        let (s, shift) = (t * c, t * a[p][q]);
        a[p][p] -= shift;
        a[q][q] += shift;
        (a[p][q], a[q][p]) = (0.0, 0.0);
        for r in (0..N).filter(|&r| r != p && r != q) {
            let (x, y) = (a[r][p], a[r][q]);
            (a[r][p], a[r][q]) = (c.mul_add(x, -s * y), s.mul_add(x, c * y));
            (a[p][r], a[q][r]) = (a[r][p], a[r][q]);
        }
    }

    #[kernel]
    pub fn jacobi_eigenvalues(matrices: &[[F32x4; N]], eigenvalues: &mut [F32x4]) {
        let i = thread::index();
        if i >= matrices.len() {
            return;
        }
        let mut a = matrices[i].map(F32x4::to_array);
        for _ in 0..10 {
            let mut has_turned = false;
            for p in 0..N {
                for q in p + 1..N {
                    if a[p][q].abs() > 1e-6 {
                        rotate(&mut a, p, q);
                        has_turned = true;
                    }
                }
            }
            if !has_turned {
                break;
            }
        }
        let mut diagonal: [f32; N] = core::array::from_fn(|k| a[k][k]);
        diagonal.sort_unstable_by(f32::total_cmp);
        eigenvalues[i] = F32x4::from_array(diagonal);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(100usize, 1 << 21);
    let matrices = bench.repeating(n, |random| {
        let [a, b, c, d, e, f, g, h, i, j] = [(); 10].map(|()| random.signed());
        [[a, b, c, d], [b, e, f, g], [c, f, h, i], [d, g, i, j]].map(F32x4::from_array)
    })?;
    let mut eigenvalues = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        jacobi_eigenvalues(&matrices, &mut eigenvalues),
        [n],
        Within(1e-4)
    )
}
