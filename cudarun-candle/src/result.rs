//! A result's place in candle's graph of gradients.

use candle_core::backend::{BackendDevice, BackendStorage};
use candle_core::{
    CpuStorage, CudaStorage, CustomOp1, CustomOp2, CustomOp3, DType, Error, Layout, Result, Shape,
    Tensor,
};

type Gradient<const N: usize> =
    Box<dyn Fn([&Tensor; N], &Tensor, &Tensor) -> Result<[Option<Tensor>; N]> + Send + Sync>;

const NAME: &str = "cudarun_candle::apply";

/// An operation that only makes the tensor which a kernel then fills. candle keeps it, so it cannot hold the closure.
pub(crate) struct Zeros<const N: usize> {
    shape: Shape,
    dtype: DType,
    gradient: Option<Gradient<N>>,
}

impl<const N: usize> Zeros<N> {
    pub fn new(shape: Shape, dtype: DType, gradient: Option<Gradient<N>>) -> Self {
        Self { shape, dtype, gradient }
    }

    pub fn computed_from(self, inputs: [&Tensor; N]) -> Result<Tensor> {
        match inputs[..] {
            [a] => a.apply_op1(self),
            [a, b] => a.apply_op2(b, self),
            [a, b, c] => a.apply_op3(b, c, self),
            _ => unreachable!("the callers take one to three inputs"),
        }
    }

    fn beside<S: BackendStorage>(&self, input: &S) -> Result<(S, Shape)>
    where
        S::Device: BackendDevice<Storage = S>,
    {
        Ok((input.device().zeros_impl(&self.shape, self.dtype)?, self.shape.clone()))
    }

    /// The gradients of the inputs, and then `None`s.
    fn backward(
        &self,
        inputs: &[&Tensor],
        result: &Tensor,
        of_result: &Tensor,
    ) -> Result<[Option<Tensor>; 3]> {
        let gradient = self.gradient.as_ref().ok_or(Error::BackwardNotSupported { op: NAME })?;
        let inputs = std::array::from_fn(|place| inputs[place]);
        let mut gradients = gradient(inputs, result, of_result)?.into_iter();
        Ok(std::array::from_fn(|_| gradients.next().flatten()))
    }
}

/// The methods that are the same for any number of inputs, of which `$rest` stands for all but the first.
macro_rules! forward {
    ($($rest:tt)*) => {
        fn name(&self) -> &'static str {
            NAME
        }

        fn cpu_fwd(&self, first: &CpuStorage, _: &Layout $(, $rest: &CpuStorage, _: &Layout)*) -> Result<(CpuStorage, Shape)> {
            self.beside(first)
        }

        fn cuda_fwd(&self, first: &CudaStorage, _: &Layout $(, $rest: &CudaStorage, _: &Layout)*) -> Result<(CudaStorage, Shape)> {
            self.beside(first)
        }
    };
}

impl<const N: usize> CustomOp1 for Zeros<N> {
    forward!();

    fn bwd(&self, a: &Tensor, result: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        self.backward(&[a], result, gradient).map(|[a, ..]| a)
    }
}

impl<const N: usize> CustomOp2 for Zeros<N> {
    forward!(_);

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        result: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        self.backward(&[a, b], result, gradient).map(|[a, b, _]| (a, b))
    }
}

impl<const N: usize> CustomOp3 for Zeros<N> {
    forward!(_ _);

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        result: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        self.backward(&[a, b, c], result, gradient).map(Into::into)
    }
}
