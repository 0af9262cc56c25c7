//! What is refused before any library is loaded. On the emulator, a call that gets past the checks is
//! `Unsupported`.

use std::ptr::null_mut;

use cudarun::blas::{self, Matrix, MatrixMut, Side};
use cudarun::dlpack::{Format, Tensor};
use cudarun::fft::{ComplexPlan, RealPlan};
use cudarun::nccl::{Communicator, Id};
use cudarun::prelude::*;
use cudarun::rand::{Generator, Kind};
use cudarun::sparse::{self, Csr};
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[track_caller]
fn refused<T>(result: Result<T>, phrase: &str) {
    assert_fails(result, ErrorKind::InvalidArgument, &[phrase]);
}

#[track_caller]
fn unsupported<T>(result: Result<T>, what: &str) {
    assert_fails(result, ErrorKind::Unsupported, &[what, "needs a real GPU"]);
}

#[test]
fn the_emulator_has_no_libraries_and_no_handles() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (x, mut y) = (gpu.zeros::<f32>(1)?, gpu.zeros::<f32>(1)?);
    let (a, sparse) = (Matrix::row_major(&x, 1, 1), Csr::new(&gpu, (1, 1), &[0, 1], &[0], &[1.0])?);
    unsupported(blas::dot(&gpu, &x, &y), "cuBLAS");
    unsupported(blas::asum(&gpu, &x.slice(..0)), "cuBLAS");
    unsupported(blas::gemm(&gpu, 1.0, a, a, 0.0, MatrixMut::row_major(&mut y, 1, 1)), "cuBLAS");
    unsupported(sparse::spmv(&gpu, 1.0, &sparse, &x, 0.0, &mut y), "cuSPARSE");
    unsupported(ComplexPlan::<f32>::new(&gpu, &[8], 1), "cuFFT");
    unsupported(Generator::new(&gpu, Kind::Mtgp32 { seed: 1 }), "cuRAND");
    unsupported(Id::new(&gpu), "NCCL");
    unsupported(gpu.raw_context(), "a raw context");
    unsupported(gpu.raw_stream(), "a raw stream");
    unsupported(gpu.with_raw([], |_, []| Ok(())), "with_raw");
    // SAFETY: null is the default stream, and `x` is kept and not used meanwhile.
    unsafe {
        unsupported(gpu.adopt_stream(null_mut(), ()), "another library's stream");
        unsupported(gpu.adopt_memory(x.as_ptr(), 1, ()), "another library's memory");
    }
    unsupported(Tensor::new(y, &[1])?.export(&gpu, Format::Versioned), "DLPack");
    Ok(())
}

#[test]
fn vectors_must_fit() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (x, mut y, mut six) = (gpu.zeros::<f64>(2)?, gpu.zeros(3)?, gpu.zeros(6)?);
    refused(blas::axpy(&gpu, 1.0, &x, &mut y), "axpy: `y` has 3 elements and needs 2");
    refused(blas::dot(&gpu, &x, &y), "dot: `y` has 3 elements and needs 2");
    refused(blas::nrm2_into(&gpu, &x, &mut y), "`out` has 3 elements and needs 1");
    refused(blas::iamax_into(&gpu, &x, &mut gpu.zeros(0)?), "`out` has 0 elements");

    let data = gpu.zeros(6)?;
    let a = Matrix::row_major(&data, 2, 3);
    refused(blas::gemv(&gpu, 1.0, a, &x, 0.0, &mut y), "`x` has 2 elements and needs 3");
    refused(
        blas::gemv(&gpu, 1.0, a.transposed(), &x, 0.0, &mut six),
        "`y` has 6 elements and needs 3",
    );
    refused(blas::gemv(&gpu, 1.0, a.batched(2, 0), &x, 0.0, &mut y), "once for each matrix");
    refused(
        blas::dgmm(&gpu, Side::Right, a, &x, MatrixMut::row_major(&mut six, 2, 3)),
        "each column",
    );
    refused(
        blas::dgmm(&gpu, Side::Left, a, &x, MatrixMut::col_major(&mut six, 2, 3)),
        "same sizes and order",
    );
    refused(
        blas::dgmm(&gpu, Side::Left, a, &x, MatrixMut::row_major(&mut y, 2, 3)),
        "`c` is a row-major 2x3",
    );
    Ok(())
}

#[test]
fn matrices_must_fit_their_slices_and_each_other() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (data, mut out) = (gpu.zeros::<f32>(12)?, gpu.zeros(12)?);
    let (a, b) = (Matrix::row_major(&data, 2, 3), Matrix::col_major(&data, 3, 2));
    let mut gemm = |a, b, place: fn(MatrixMut<'_, f32>) -> MatrixMut<'_, f32>| {
        blas::gemm(&gpu, 1.0, a, b, 0.0, place(MatrixMut::row_major(&mut out, 2, 2)))
    };
    refused(gemm(a, a, |c| c), "`a` is 2x3, `b` is 2x3 and `c` is 2x2");
    refused(gemm(b, a, |c| c), "m x k, k x n and m x n");
    refused(gemm(a.stride(2), b, |c| c), "stride of 2 is too short; make it at least 3");
    unsupported(gemm(a.stride(9), b, |c| c), "cuBLAS");
    refused(
        gemm(a, b.stride(10), |c| c),
        "`b` is a column-major 3x2 matrix, but it spans 13 elements",
    );
    refused(gemm(a, b, |c| c.stride(11)), "spans 13 elements and the slice has 12");
    refused(gemm(a.stride(usize::MAX), b, |c| c), "no slice is that long");
    refused(gemm(a, b, |c| c.batched((1 << 62) + 1, 4)), "no slice is that long");

    unsupported(gemm(a.batched(2, 6), b, |c| c.batched(2, 4)), "cuBLAS");
    refused(gemm(a.batched(2, 7), b, |c| c.batched(2, 4)), "spans 13");
    refused(gemm(a.batched(2, 6), b, |c| c.batched(3, 4)), "as many as `c`, or only one");
    refused(gemm(a, b, |c| c.batched(2, 3)), "overlap at a step of 3; make it at least 4");
    refused(gemm(a, b, |c| c.batched(2, 0)), "overlap");
    refused(gemm(a, b, |c| c.stride(5).batched(3, 2)), "overlap");
    unsupported(gemm(a, b, |c| c.stride(6).batched(3, 2)), "cuBLAS");
    Ok(())
}

#[test]
fn a_sparse_matrix_is_checked_index_by_index() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let csr =
        |offsets: &[u32], columns: &[u32]| Csr::new(&gpu, (2, 3), offsets, columns, &[1.0f32; 3]);
    refused(csr(&[0, 3], &[0, 1, 2]), "there are 2 offsets");
    refused(csr(&[0, 1, 3], &[0, 1]), "2 columns for 3 values");
    refused(csr(&[1, 2, 3], &[0, 1, 2]), "go from 1 to 3, and must go from 0 to 3");
    refused(csr(&[0, 1, 2], &[0, 1, 2]), "go from 0 to 2");
    refused(csr(&[0, 9, 3], &[0, 1, 2]), "row 1 is the entries 9..3");
    refused(csr(&[0, 1, 3], &[0, 3, 2]), "row 1 has the column 3");
    refused(csr(&[0, 3, 3], &[1, 0, 1]), "row 0 has the column 1 twice");
    refused(Csr::<f32>::new(&gpu, (usize::MAX, 1), &[], &[], &[]), "at most; split it");
    refused(Csr::<f32>::new(&gpu, (0, (1 << 31) - 100), &[0], &[], &[]), "2000000000 rows");

    let (a, x, mut y) = (csr(&[0, 2, 3], &[2, 0, 0])?, gpu.zeros(3)?, gpu.zeros(3)?);
    refused(
        sparse::spmv(&gpu, 1.0, &a, &x.slice(1..), 0.0, &mut y),
        "`x` has 2 elements and needs 3",
    );
    refused(sparse::spmv(&gpu, 1.0, &a, &x, 0.0, &mut y), "`y` has 3 elements and needs 2");
    let mut spmm =
        |b, cols| sparse::spmm(&gpu, 1.0, &a, b, 0.0, MatrixMut::row_major(&mut y, 2, cols));
    refused(spmm(Matrix::row_major(&x, 1, 3), 3), "`a` is 2x3, `b` is 1x3");
    refused(spmm(Matrix::row_major(&x, 3, 2), 2), "spans 6 elements and the slice has 3");
    Ok(())
}

#[test]
fn plans_generators_ranks_and_tensors_must_make_sense() -> Result<()> {
    let gpu = Gpu::emulated()?;
    refused(ComplexPlan::<f32>::new(&gpu, &[], 1), "one, two or three sizes");
    refused(RealPlan::<f32>::new(&gpu, &[2; 4], 1), "one, two or three sizes");
    refused(RealPlan::<f64>::new(&gpu, &[4, 0], 1), "at least 1");
    refused(RealPlan::<f64>::new(&gpu, &[4], 0), "at least 1");
    refused(ComplexPlan::<f64>::new(&gpu, &[1 << 32, 1 << 32], 1), "no device holds");
    refused(Generator::new(&gpu, Kind::Sobol64 { dimensions: 0, offset: 0 }), "from 1 to 20000");
    refused(
        Generator::new(&gpu, Kind::Sobol32 { dimensions: 1, offset: 1 << 32 }),
        "a 64-bit kind",
    );
    // SAFETY: it is refused before the id is used.
    refused(unsafe { Communicator::join(&gpu, &Id::from_bytes([0; 128]), 2, 2) }, "no rank 2 of 2");
    // SAFETY: the same.
    refused(unsafe { Communicator::join(&gpu, &Id::from_bytes([0; 128]), 0, 1 << 32) }, "too many");
    refused(Tensor::new(gpu.zeros::<u8>(6)?, &[4, 2]), "6 elements cannot have the shape [4, 2]");
    refused(Tensor::new(gpu.zeros::<u8>(0)?, &[0, usize::MAX]), "cannot have the shape");
    Ok(())
}
