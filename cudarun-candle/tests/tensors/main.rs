//! Custom operations against candle's own, on the emulator and on a GPU.

#![forbid(unsafe_code)]

/// Makes two tests of each `fn(&Device) -> Result<()>`.
macro_rules! on_both {
    ($($check:ident),* $(,)?) => {$(
        mod $check {
            use candle_core::{Device, Result};

            #[test]
            fn on_the_emulator() -> Result<()> {
                super::$check(&Device::Cpu)
            }

            #[test]
            #[cfg(feature = "cuda")]
            #[ignore = "needs a GPU"]
            fn gpu_on_both_kinds_of_stream() -> Result<()> {
                super::$check(&Device::new_cuda(0)?)?;
                super::$check(&Device::new_cuda_with_stream(0)?)
            }
        }
    )*};
}

mod failures;
mod layouts;
#[cfg(feature = "cuda")]
mod ordering;
mod results;

use candle_core::{DType, Device, Result, Shape, Tensor};
use cudarun::ErrorKind;
use cudarun::prelude::*;
use cudarun_candle::{apply, cause};

#[kernel]
fn add(a: &[f32], b: &[f32], sum: &mut [f32]) {
    for (i, out) in grid::each(sum) {
        *out = a[i] + b[i];
    }
}

/// It panics if `b` is shorter than `a`.
fn sum(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    apply([a, b], a.shape(), |gpu, [a, b], sum| add(gpu.fitted(), &a.slice()?, &b.slice()?, sum))
}

/// 0, 1, 2 and so on.
fn counting(shape: impl Into<Shape>, device: &Device) -> Result<Tensor> {
    let shape = shape.into();
    Tensor::from_vec((0..shape.elem_count()).map(|i| i as f32).collect(), shape, device)
}

fn numbers(tensor: &Tensor) -> Result<Vec<f32>> {
    if tensor.elem_count() == 0 {
        return Ok(Vec::new());
    }
    tensor.to_device(&Device::Cpu)?.to_dtype(DType::F32)?.flatten_all()?.to_vec1()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, phrases: &[&str]) {
    let Err(error) = result else { panic!("expected {kind:?}, and it succeeded") };
    assert_eq!(cause(&error).map(cudarun::Error::kind), Some(kind), "{error}");
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "{phrase:?} is not in: {error}");
    }
}
