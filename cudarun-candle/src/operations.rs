use candle_core::{Device, Result, Shape, Tensor};
use cudarun::{Gpu, Slice};

use crate::error::{invalid, to_candle, unsupported};
use crate::locks::{Locked, with_locked};
use crate::nesting::{self, Hold};
use crate::operand::Operand;
use crate::result::Zeros;
use crate::{Element, Input, Output};

/// A call's closure, given the bytes of each output and of each input.
pub(crate) type Work<'a> =
    &'a mut dyn FnMut(&Gpu, Vec<&mut Slice<u8>>, Vec<&Slice<u8>>) -> cudarun::Result<()>;

/// A new tensor of `shape`, which starts as zeros and which `work` writes from one or more `inputs`.
///
/// It has no gradient, so a `backward` that needs one is an error. The rest is as for [`update`].
pub fn apply<T: Element, const N: usize>(
    inputs: [&Tensor; N],
    shape: impl Into<Shape>,
    work: impl FnOnce(&Gpu, [Input<'_>; N], &mut Slice<T>) -> cudarun::Result<()>,
) -> Result<Tensor> {
    const { assert!(N > 0, "with no input there is no device; use `update`") };
    nesting::check(&[], &operands("input", inputs))?;
    let result = match inputs.iter().find(|input| input.track_op()) {
        Some(tracked) => Zeros::new(shape.into(), T::DTYPE, None).computed_from([*tracked]),
        None => Tensor::zeros(shape, T::DTYPE, inputs[0].device()),
    };
    fill(result?, inputs, work)
}

/// Like [`apply`], for one to three inputs, with a `gradient` for candle's `backward`.
///
/// `gradient` gets the inputs, the result and the result's gradient. It gives that of each input that has one.
pub fn apply_with_gradient<T: Element, const N: usize>(
    inputs: [&Tensor; N],
    shape: impl Into<Shape>,
    work: impl FnOnce(&Gpu, [Input<'_>; N], &mut Slice<T>) -> cudarun::Result<()>,
    gradient: impl Fn([&Tensor; N], &Tensor, &Tensor) -> Result<[Option<Tensor>; N]>
    + Send
    + Sync
    + 'static,
) -> Result<Tensor> {
    const { assert!(N > 0 && N <= 3, "candle has gradients for one to three inputs") };
    nesting::check(&[], &operands("input", inputs))?;
    let zeros = Zeros::new(shape.into(), T::DTYPE, Some(Box::new(gradient)));
    fill(zeros.computed_from(inputs)?, inputs, work)
}

fn fill<T: Element, const N: usize>(
    result: Tensor,
    inputs: [&Tensor; N],
    work: impl FnOnce(&Gpu, [Input<'_>; N], &mut Slice<T>) -> cudarun::Result<()>,
) -> Result<Tensor> {
    update([&result], inputs, |gpu, [mut result], inputs| {
        work(gpu, inputs, &mut *result.slice_mut::<T>()?)
    })?;
    Ok(result)
}

/// Has `work` change `outputs` in place, and returns what it returns. Like candle's own operations in place, it changes
/// every tensor that shares their storage, and `backward` does not know of it.
///
/// What `work` queues on the tensors, on any stream, comes after candle's work so far and before candle's next. The
/// tensors are locked meanwhile. So `work` must not have one of candle's own operations use an output or change an input,
/// which would wait for ever.
///
/// # Errors
///
/// Whatever `work` returns. Before it runs, with these kinds as their [`cause`](crate::cause):
///
/// - `KernelPanic` for [an earlier call's kernel](crate#a-kernels-panic).
/// - `InvalidArgument` if the tensors are on several devices, if an output is broadcast or shares its storage with
///   another of them, or while a graph is being captured. Also in another call's closure, if this call would use an
///   output of that one or change an input.
/// - `Unsupported` for a device whose feature is off, and for a dtype that has no [`Element`].
pub fn update<R, const M: usize, const N: usize>(
    outputs: [&Tensor; M],
    inputs: [&Tensor; N],
    work: impl FnOnce(&Gpu, [Output<'_>; M], [Input<'_>; N]) -> cudarun::Result<R>,
) -> Result<R> {
    const { assert!(M + N > 0, "with no tensor there is no device") };
    let (outputs, inputs) = (operands("output", outputs), operands("input", inputs));
    let (mut work, mut value) = (Some(work), None);
    run(&outputs, &inputs, &mut |gpu, written, read| {
        let mut written = written.into_iter();
        let outputs = std::array::from_fn(|place| {
            let bytes = written.next().expect("each output has its bytes");
            Output { operand: outputs[place], bytes }
        });
        let inputs =
            std::array::from_fn(|place| Input { operand: inputs[place], bytes: read[place] });
        value = work.take().map(|work| work(gpu, outputs, inputs)).transpose()?;
        Ok(())
    })?;
    Ok(value.expect("a call that succeeds has run its closure"))
}

fn operands<'a, const N: usize>(role: &'static str, tensors: [&'a Tensor; N]) -> [Operand<'a>; N] {
    std::array::from_fn(|place| Operand { tensor: tensors[place], name: (role, place) })
}

fn run(outputs: &[Operand], inputs: &[Operand], work: Work) -> Result<()> {
    let mut all = outputs.iter().chain(inputs);
    let first = all.next().expect("a call has a tensor");
    let device = first.tensor.device();
    if let Some(other) = all.find(|it| it.tensor.device().location() != device.location()) {
        let theirs = other.tensor.device();
        let message = format!(
            "{first} is on {device:?}, but {other} is on {theirs:?}; move one with `to_device`"
        );
        return Err(to_candle(invalid(message)));
    }
    let backend: &dyn Fn(Locked<'_>, Work<'_>) -> cudarun::Result<()> = match device {
        #[cfg(feature = "emulator")]
        Device::Cpu => &crate::cpu::run,
        #[cfg(feature = "cuda")]
        Device::Cuda(device) => &move |locked, work| crate::cuda::run(device, locked, work),
        _ => {
            let cure = match device {
                Device::Cpu => "turn on cudarun-candle's `emulator` feature",
                Device::Cuda(_) => "turn on cudarun-candle's `cuda` feature",
                Device::Metal(_) => "cudarun is for NVIDIA's GPUs",
            };
            return Err(to_candle(unsupported(format!("{first} is on {device:?}; {cure}"))));
        }
    };
    nesting::check(outputs, inputs)?;
    let _hold = Hold::new(outputs, inputs);
    with_locked(outputs, inputs, &mut |locked| backend(locked, work).map_err(to_candle))
}

/// Waits as `Device::synchronize` does, and returns [a kernel's panic](crate#a-kernels-panic) that no call has returned.
///
/// `Device::new_cuda` has a stream for each thread, so there it covers the calling thread's operations.
pub fn sync(device: &Device) -> Result<()> {
    match device {
        #[cfg(feature = "cuda")]
        Device::Cuda(device) => crate::cuda::sync(device).map_err(to_candle),
        _ => device.synchronize(),
    }
}
