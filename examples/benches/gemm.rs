//! `blas::gemm` beside calling cuBLAS directly. It needs a GPU and cuBLAS.
//!
//! Both multiply the same random matrices, each on a stream of its own. The direct calls use their own
//! handle as cuBLAS sets it up. A round is a batch of products and one sync, and the contestants take
//! turns within each round.

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarun::blas::{self, Element, Matrix, MatrixMut};
use cudarun::half::bf16;
use cudarun::prelude::*;
use cudarun_examples::{Outcome, median, median_ratio, take_turns};
use cudarun_tests::random::Random;

const ROUNDS: usize = 31;

type Raw = *mut c_void;

#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    Raw, i32, i32, i32, i32, i32, &f32, u64, i32, u64, i32, &f32, u64, i32,
) -> i32;

#[rustfmt::skip]
type GemmEx = unsafe extern "C" fn(
    Raw, i32, i32, i32, i32, i32, &f32, u64, i32, i32, u64, i32, i32, &f32, u64, i32, i32, i32, i32,
) -> i32;

struct Direct {
    handle: Raw,
    stream: Stream,
    sgemm: Sgemm,
    gemm_ex: GemmEx,
}

impl Direct {
    /// cudarun only finds the library and makes the stream.
    fn new(gpu: &Gpu) -> cudarun::Result<Self> {
        let (stream, mut handle) = (gpu.stream()?, null_mut());
        // SAFETY: each type is the one in `cublas_api.h`.
        blas::with_handle(gpu, [], |cublas, []| unsafe {
            let create: unsafe extern "C" fn(&mut Raw) -> i32 =
                cublas.function("cublasCreate_v2")?;
            let set: unsafe extern "C" fn(Raw, Raw) -> i32 =
                cublas.function("cublasSetStream_v2")?;
            assert_eq!((create(&mut handle), set(handle, stream.raw_stream()?)), (0, 0));
            let (sgemm, gemm_ex) =
                (cublas.function("cublasSgemm_v2")?, cublas.function("cublasGemmEx")?);
            Ok(Self { handle, stream, sgemm, gemm_ex })
        })
    }

    /// # Safety
    ///
    /// Each address has `n * n` elements of `T`, which is `f32` or `bf16`.
    #[rustfmt::skip]
    unsafe fn multiply<T>(&self, n: i32, [a, b, c]: [u64; 3]) -> i32 {
        const BF16: i32 = 14;
        const COMPUTE_32F: i32 = 68;
        // SAFETY: the caller's promise.
        unsafe {
            match size_of::<T>() {
                4 => (self.sgemm)(self.handle, 0, 0, n, n, n, &1.0, a, n, b, n, &0.0, c, n),
                _ => (self.gemm_ex)(
                    self.handle, 0, 0, n, n, n, &1.0, a, BF16, n, b, BF16, n, &0.0, c, BF16, n,
                    COMPUTE_32F, -1,
                ),
            }
        }
    }
}

fn compare<T: Element<Scale = f32> + Into<f32>>(
    gpu: &Gpu,
    direct: &Direct,
    (n, batch): (usize, usize),
    convert: fn(f32) -> T,
) -> Outcome {
    let mut random = Random(1);
    let mut matrix = || {
        let number = |_| convert(random.bits() as i32 as f32 / 2f32.powi(31));
        gpu.upload(&(0..n * n).map(number).collect::<Vec<_>>())
    };
    let (a, b, mut ours, theirs) =
        (matrix()?, matrix()?, gpu.zeros(n * n)?, gpu.zeros::<T>(n * n)?);
    let addresses = [&a, &b, &theirs].map(|buffer| buffer.as_ptr().address());
    gpu.sync()?;

    let mut bare = || -> Outcome {
        // SAFETY: the buffers are of that size and type, and outlive the sync.
        (0..batch)
            .for_each(|_| assert_eq!(unsafe { direct.multiply::<T>(n as i32, addresses) }, 0));
        Ok(direct.stream.sync()?)
    };
    let mut wrapped = || -> Outcome {
        let (a, b) = (Matrix::col_major(&a, n, n), Matrix::col_major(&b, n, n));
        for _ in 0..batch {
            blas::gemm(gpu, 1.0, a, b, 0.0, MatrixMut::col_major(&mut ours, n, n))?;
        }
        Ok(gpu.sync()?)
    };
    let [base, again, own] = take_turns(ROUNDS, [&mut { bare }, &mut bare, &mut wrapped])?;

    let pairs = ours.to_vec()?.into_iter().zip(theirs.to_vec()?);
    let bound = 0.02 * (n as f32).sqrt();
    assert!(pairs.into_iter().all(|(ours, theirs)| (ours.into() - theirs.into()).abs() <= bound));
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    let micros = |samples: &[f64]| median(samples) * 1e6 / batch as f64;
    println!(
        "{name:<5}{n:>5} {:>10.1} us {:>10.1} us {:>7.3}x {:>7.3}x",
        micros(&base),
        micros(&own),
        median_ratio(&own, &base),
        median_ratio(&again, &base),
    );
    Ok(())
}

fn main() -> Outcome {
    let gpu = Gpu::open(0)?;
    let direct = Direct::new(&gpu)?;
    println!("{}, CUDA {:?}; medians of {ROUNDS} rounds", gpu.name(), gpu.driver_version());
    println!("type  side        cuBLAS       cudarun    ratio    noise");
    compare(&gpu, &direct, (4096, 4), std::convert::identity)?;
    compare(&gpu, &direct, (4096, 20), bf16::from_f32)?;
    // This one shows the host's cost.
    compare(&gpu, &direct, (32, 200), std::convert::identity)
}
