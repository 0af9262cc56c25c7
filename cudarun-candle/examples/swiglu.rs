//! A transformer's feed-forward layer in candle, with our kernel between its two matrix products.
//!
//! With the feature `cuda` and a GPU it runs there, and otherwise on the emulator.

#![forbid(unsafe_code)]

use candle_core::{Device, Result, Tensor};
use cudarun::prelude::*;

#[kernel]
fn gated(gate: Shaped<f32, 2>, up: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    for (index, out) in grid::each(y) {
        *out = gate[index] / (1.0 + (-gate[index]).exp()) * up[index];
    }
}

/// `silu(gate) * up`, in one pass. The two may be parts of a wider matrix.
fn swiglu(gate: &Tensor, up: &Tensor) -> Result<Tensor> {
    let (rows, cols) = gate.dims2()?;
    cudarun_candle::apply([gate, up], (rows, cols), |gpu, [gate, up], y| {
        gated(gpu.fitted(), gate.shaped()?, up.shaped()?, y.shaped_mut([rows, cols]))
    })
}

fn main() -> Result<()> {
    let device = Device::new_cuda(0).unwrap_or(Device::Cpu);
    let (tokens, width, hidden) = if device.is_cuda() { (512, 1024, 4096) } else { (4, 16, 32) };
    let weights =
        |rows, cols| Tensor::randn(0.0, (rows as f32).sqrt().recip(), (rows, cols), &device);
    let (widen, narrow) = (weights(width, 2 * hidden)?, weights(hidden, width)?);
    let x = Tensor::randn(0.0f32, 1.0, (tokens, width), &device)?;

    let both = x.matmul(&widen)?;
    let (gate, up) = (both.narrow(1, 0, hidden)?, both.narrow(1, hidden, hidden)?);
    let y = swiglu(&gate, &up)?.matmul(&narrow)?;

    // The first wait. A panic in the kernel would come from here.
    cudarun_candle::sync(&device)?;
    let expected = (gate.silu()? * up)?.matmul(&narrow)?;
    let difference = (y - expected)?.abs()?.max_all()?.to_scalar::<f32>()?;
    println!(
        "{tokens} tokens on {:?} differ from candle's own by {difference:e}",
        device.location()
    );
    assert!(difference < 1e-4);
    Ok(())
}
