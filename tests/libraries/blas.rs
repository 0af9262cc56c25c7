//! cuBLAS's routines, but for `gemm`, against the host.

use cudarun::blas::{self, Matrix, MatrixMut, Real, Side};
use cudarun::prelude::*;
use cudarun::raw::Use;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

use crate::support::*;

on_both!(vector_routines, matrix_times_vector, diagonal_times_matrix, the_handle_calls_the_rest);

fn vector_routines(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    for len in [0, 1, 7, 20_001] {
        vectors::<f32>(gpu, found, len)?;
        vectors::<f64>(gpu, found, len)?;
    }
    found.equal("a tie", blas::iamax(gpu, &gpu.upload(&[1.0, -3.0, 3.0])?), Some(1));
    Ok(())
}

fn vectors<T: Sample + Real>(gpu: &Gpu, found: &mut Findings, len: usize) -> Result<()> {
    let case = |name| format!("{name} of {len} {}", T::NAME);
    let (xs, ys) = (numbers::<T>(len + 1, 1), numbers::<T>(len, 2));
    let (x, mut y) = (upload::<T>(gpu, &xs)?, upload::<T>(gpu, &ys)?);
    let (x, xs) = (x.slice(1..), &xs[1..]);
    let one = |value: Result<T>| value.map(|value| vec![value.into()]);

    let dot: f64 = xs.iter().zip(&ys).map(|(x, y)| x * y).sum();
    found.close(case("dot"), one(blas::dot(gpu, &x, &y)), &[dot], 20.0 * T::TOLERANCE);
    let sum = xs.iter().map(|x| x.abs()).sum();
    found.close(case("asum"), one(blas::asum(gpu, &x)), &[sum], T::TOLERANCE);
    let norm = xs.iter().map(|x| x * x).sum::<f64>().sqrt();
    found.close(case("nrm2"), one(blas::nrm2(gpu, &x)), &[norm], T::TOLERANCE);
    let largest = (0..len).min_by(|&i, &j| xs[j].abs().total_cmp(&xs[i].abs()));
    found.equal(case("iamax"), blas::iamax(gpu, &x), largest);

    let mut wanted: Vec<f64> = xs.iter().zip(&ys).map(|(x, y)| 1.5 * x + y).collect();
    let got = blas::axpy(gpu, T::of(1.5), &x, &mut y).and_then(|()| download(&y));
    found.close(case("axpy"), got, &wanted, T::TOLERANCE);
    wanted.iter_mut().for_each(|y| *y *= -0.25);
    let got = blas::scal(gpu, T::of(-0.25), &mut y).and_then(|()| download(&y));
    found.close(case("scal"), got, &wanted, T::TOLERANCE);
    Ok(())
}

fn places() -> impl Iterator<Item = Place> {
    let shapes = [(5, 3, 0), (33, 70, 3), (1, 4, 1), (4, 0, 0), (0, 4, 0)];
    shapes.into_iter().flat_map(|(rows, cols, gap)| {
        [true, false].map(|is_row_major| Place { rows, cols, is_row_major, gap })
    })
}

fn matrix_times_vector(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    for (place, beta) in places().flat_map(|place| [(place, 0.0), (place, 0.5)]) {
        gemv::<f32>(gpu, found, place, beta)?;
        gemv::<f64>(gpu, found, place, beta)?;
    }
    Ok(())
}

fn gemv<T: Sample + Real>(gpu: &Gpu, found: &mut Findings, place: Place, beta: f64) -> Result<()> {
    let (a, x) = (numbers::<T>(place.len(), 1), numbers::<T>(place.cols, 2));
    let mut wanted = numbers::<T>(place.rows, 3);
    let mut y = upload::<T>(gpu, &wanted)?;
    if beta == 0.0 {
        gpu.fill(&mut y, T::of(f64::NAN))?;
    }
    wanted.iter_mut().for_each(|y| *y *= beta);
    place.cells().for_each(|(i, j)| wanted[i] += 2.0 * a[place.at(i, j)] * x[j]);

    let (a, x) = (upload::<T>(gpu, &a)?, upload::<T>(gpu, &x)?);
    let a = a.slice(place.gap..);
    let queued = blas::gemv(gpu, T::of(2.0), matrix!(Matrix, &a, place), &x, T::of(beta), &mut y);
    let case = format!("{} {place:?} beta={beta}", T::NAME);
    found.close(case, queued.and_then(|()| download(&y)), &wanted, T::TOLERANCE);
    Ok(())
}

fn diagonal_times_matrix(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    for (place, side) in places().flat_map(|place| [(place, Side::Left), (place, Side::Right)]) {
        dgmm::<f32>(gpu, found, place, side)?;
        dgmm::<f64>(gpu, found, place, side)?;
    }
    Ok(())
}

fn dgmm<T: Sample + Real>(gpu: &Gpu, found: &mut Findings, from: Place, side: Side) -> Result<()> {
    let (to, pick) = (Place { gap: 2, ..from }, |i, j| if side == Side::Left { i } else { j });
    let (a, x) = (numbers::<T>(from.len(), 1), numbers::<T>(pick(from.rows, from.cols), 2));
    let mut wanted = numbers::<T>(to.len(), 3);
    let mut c = upload::<T>(gpu, &wanted)?;
    from.cells().for_each(|(i, j)| wanted[to.at(i, j)] = a[from.at(i, j)] * x[pick(i, j)]);

    let (a, x) = (upload::<T>(gpu, &a)?, upload::<T>(gpu, &x)?);
    let (a, mut out) = (a.slice(from.gap..), c.slice_mut(to.gap..));
    let queued =
        blas::dgmm(gpu, side, matrix!(Matrix, &a, from), &x, matrix!(MatrixMut, &mut out, to));
    let case = format!("{} {from:?} {side:?}", T::NAME);
    found.close(case, queued.and_then(|()| download(&c)), &wanted, T::TOLERANCE);
    Ok(())
}

fn the_handle_calls_the_rest(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    type Scal = unsafe extern "C" fn(*mut std::ffi::c_void, i64, &f32, u64, i64) -> i32;
    let mut x = gpu.upload(&[1.0f32, 2.0])?;
    // SAFETY: that is the function's type, and `x` has two elements.
    let status = blas::with_handle(gpu, [Use::write(&mut x)], |handle, [x]| unsafe {
        Ok(handle.function::<Scal>("cublasSscal_v2_64")?(handle.raw(), 2, &3.0, x, 1))
    });
    found.equal("the status", status, 0);
    found.equal("x", x.to_vec(), vec![3.0, 6.0]);

    // SAFETY: there is no such function.
    let lacking = blas::with_handle(gpu, [], |it, []| unsafe { it.function::<Scal>("cublasScal") });
    assert_fails(lacking, ErrorKind::Unsupported, &["no `cublasScal`", "spelling"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU with 9 GB free, and cuBLAS"]
fn gpu_a_vector_of_over_2_to_the_31_is_not_truncated() -> Result<()> {
    let (gpu, len) = (Gpu::open(0)?, (1 << 31) + 5);
    let mut x = gpu.zeros::<f32>(len)?;
    x.slice_mut(len - 2..).write(&[3.0, 1.0])?;
    blas::scal(&gpu, 2.0, &mut x)?;
    assert_eq!((blas::iamax(&gpu, &x)?, blas::asum(&gpu, &x)?), (Some(len - 2), 8.0));
    Ok(())
}
