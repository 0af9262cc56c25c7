//! Solves Poisson's equation on a square by conjugate gradients. cuSPARSE multiplies, cuBLAS takes the
//! dot products, and kernels in Rust do the updates. It needs a GPU and those two libraries.
//!
//! The scalars stay on the device, so a whole step is one graph, and the host looks only now and then.

use cudarun::blas;
use cudarun::prelude::*;
use cudarun::sparse::{self, Csr};
use cudarun_examples::Progress;

const SIDE: usize = 256;
const N: usize = SIDE * SIDE;
/// The residual must shrink by so many powers of ten.
const DIGITS: f64 = 10.0;

/// Moves `x` along `p` as far as helps, and takes that off the residual.
#[kernel]
fn advance(rr: &[f64], p_ap: &[f64], p: &[f64], ap: &[f64], x: &mut [f64], r: &mut [f64]) {
    for (i, (x, r)) in grid::each((x, r)) {
        let alpha = rr[0] / p_ap[0];
        *x += alpha * p[i];
        *r -= alpha * ap[i];
    }
}

/// Makes `p` conjugate to all the directions before it.
#[kernel]
fn turn(next_rr: &[f64], rr: &[f64], r: &[f64], p: &mut [f64]) {
    for (i, p) in grid::each(p) {
        *p = r[i] + next_rr[0] / rr[0] * *p;
    }
}

/// A row of the five-point Laplacian, as columns and values.
fn stencil(i: usize) -> impl Iterator<Item = (usize, f64)> {
    let (row, col) = (i / SIDE, i % SIDE);
    let neighbours = [
        (row > 0).then(|| i - SIDE),
        (col > 0).then(|| i - 1),
        (col + 1 < SIDE).then(|| i + 1),
        (row + 1 < SIDE).then(|| i + SIDE),
    ];
    neighbours.into_iter().flatten().map(|j| (j, -1.0)).chain([(i, 4.0)])
}

fn laplacian(gpu: &Gpu) -> cudarun::Result<Csr<f64>> {
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for i in 0..N {
        for (j, value) in stencil(i) {
            columns.push(j as u32);
            values.push(value);
        }
        offsets.push(columns.len() as u32);
    }
    Csr::new(gpu, (N, N), &offsets, &columns, &values)
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::open(0)?;
    let (a, b) = (laplacian(&gpu)?, gpu.filled(N, 1.0)?);
    let (mut x, mut r, mut p) = (gpu.zeros(N)?, gpu.duplicate(&b)?, gpu.duplicate(&b)?);
    let mut rr = gpu.zeros(1)?;
    blas::dot_into(&gpu, &r, &r, &mut rr)?;

    let step = gpu.capture(|s| {
        let (mut ap, mut p_ap, mut next_rr) = (s.zeros(N)?, s.zeros(1)?, s.zeros(1)?);
        sparse::spmv(s, 1.0, &a, &p, 0.0, &mut ap)?;
        blas::dot_into(s, &p, &ap, &mut p_ap)?;
        advance(s.fitted(), &rr, &p_ap, &p, &ap, &mut x, &mut r)?;
        blas::dot_into(s, &r, &r, &mut next_rr)?;
        turn(s.fitted(), &next_rr, &rr, &r, &mut p)?;
        s.copy(&next_rr, &mut rr)
    })?;

    let (first_residual, mut digits, mut steps) = (blas::nrm2(&gpu, &b)?, 0.0, 0);
    let progress = Progress::new("solving", 100);
    while digits < DIGITS && steps < 10 * SIDE {
        (0..20).try_for_each(|_| step.launch())?;
        steps += 20;
        digits = (first_residual / rr.to_vec()?[0].sqrt()).log10();
        progress.set((100.0 * digits / DIGITS) as u64);
    }
    drop(progress);

    let x = x.to_vec()?;
    let error = |i| (stencil(i).map(|(j, value)| value * x[j]).sum::<f64>() - 1.0).abs();
    let worst = (0..N).map(error).max_by(f64::total_cmp).unwrap_or_default();
    println!("{N} unknowns in {steps} steps; by the host, no equation is off by over {worst:.1e}");
    assert!(worst < 1e-7);
    Ok(())
}
