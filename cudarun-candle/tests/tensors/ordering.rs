//! Our kernel between two of candle's operations. Each is slow enough that work which did not wait would be wrong.

use candle_core::cuda::WrapErr;
use candle_core::cuda::cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use candle_core::{DType, Device, Result, Tensor};
use cudarun::ErrorKind::{InvalidArgument, InvalidLaunch, KernelPanic};
use cudarun::prelude::*;
use cudarun_candle::{apply, sync, update};

use crate::{assert_fails, counting, numbers, sum};

const SIDE: usize = 4096;

/// It reads `x` first, and writes `y` only after a long chain of steps, which never gives 0.
#[kernel]
fn slow_increment(x: &[f32], y: &mut [f32], steps: u32) {
    for (i, out) in grid::each(y) {
        let (first, mut state) = (x[i], x[i].to_bits() | 1);
        for _ in 0..steps {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
        }
        *out = if state == 0 { 0.0 } else { first + 1.0 };
    }
}

fn between_candles_operations(device: &Device, is_on_another_stream: bool) -> Result<()> {
    let ones = Tensor::ones((SIDE, SIDE), DType::F32, device)?;
    let averaging = (&ones / SIDE as f64)?;
    let stream = device.as_cuda_device()?.cuda_stream();
    // The first round loads the kernels, for which the driver may wait.
    for (round, steps) in [(1.0, 1), (2.0, 10_000_000), (3.0, 10_000_000)] {
        let before = (0..8).try_fold((&ones * round)?, |x, _| x.matmul(&averaging))?;
        let ours = apply([&before.get(SIDE - 1)?], SIDE, |gpu, [x], y| {
            let stream = if is_on_another_stream { gpu.stream()? } else { (**gpu).clone() };
            slow_increment(stream.fitted(), &x.slice()?, y, steps)
        })?;
        drop(before);
        let after = (ours * 2.0)?;
        let is_done = stream.record_event(None).w()?.is_complete();
        assert!(steps == 1 || !is_done, "the host has waited");
        assert!(numbers(&after)? == [(round as f32 + 1.0) * 2.0; SIDE], "in round {round}");
    }
    sync(device)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_a_kernel_runs_between_candles_operations_with_no_wait() -> Result<()> {
    between_candles_operations(&Device::new_cuda(0)?, false)?;
    between_candles_operations(&Device::new_cuda_with_stream(0)?, false)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_so_does_one_on_another_stream() -> Result<()> {
    between_candles_operations(&Device::new_cuda(0)?, true)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_a_graph_cannot_keep_a_tensor() -> Result<()> {
    let x = counting(2, &Device::new_cuda(0)?)?;
    let graph = update([&x], [], |gpu, [mut x], []| {
        let graph = gpu.capture(|stream| stream.fill(&mut x.slice_mut()?, 7.0f32))?;
        graph.launch().map(|()| graph)
    })?;
    assert_eq!(numbers(&x)?, [7.0, 7.0]);
    assert_fails(
        graph.launch().map_err(cudarun_candle::to_candle),
        InvalidLaunch,
        &["has it back"],
    );
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_candles_capture_is_refused_and_goes_on() -> Result<()> {
    let device = Device::new_cuda(0)?;
    let (x, stream) = (counting(2, &device)?, device.as_cuda_device()?.cuda_stream());
    sum(&x, &x)?;
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED).w()?;
    assert_fails(update([&x], [], |_, _, []| Ok(())), InvalidArgument, &["capturing"]);
    stream
        .end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)
        .w()?;
    assert_eq!(numbers(&sum(&x, &x)?)?, [0.0, 2.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_a_panic_goes_to_the_threads_that_share_its_stream() -> Result<()> {
    for (device, is_shared) in
        [(Device::new_cuda(0)?, false), (Device::new_cuda_with_stream(0)?, true)]
    {
        sum(&counting(4, &device)?, &counting(3, &device)?)?;
        let there = std::thread::scope(|scope| scope.spawn(|| sync(&device)).join().unwrap());
        let here = sync(&device);
        let (failed, other) = if is_shared { (there, here) } else { (here, there) };
        assert_fails(failed, KernelPanic, &["`add`"]);
        other?;
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_a_panic_that_nobody_asks_for_is_printed() -> Result<()> {
    const MARK: &str = "CUDARUN_TEST_CHILD";
    if std::env::var_os(MARK).is_some() {
        let device = Device::new_cuda(0)?;
        return numbers(&sum(&counting(4, &device)?, &counting(3, &device)?)?).map(drop);
    }
    let mut child = std::process::Command::new(std::env::current_exe()?);
    let output = child.args(["--ignored", "--nocapture", "nobody_asks"]).env(MARK, "1").output()?;
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && told.contains("kernel `add` panicked"), "{told}");
    Ok(())
}
