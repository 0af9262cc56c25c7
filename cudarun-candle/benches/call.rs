//! What one custom operation costs, beside candle's own that do the same. It needs a GPU.

use std::time::Instant;

use candle_core::{DType, Device, Result, Tensor};
use cudarun::prelude::*;
use cudarun_candle::{apply, sync, update};

#[kernel]
fn square(x: &[f32], y: &mut [f32]) {
    for (i, out) in grid::each(y) {
        *out = x[i] * x[i];
    }
}

#[kernel]
fn gated(gate: &[f32], up: &[f32], y: &mut [f32]) {
    for (i, out) in grid::each(y) {
        *out = gate[i] / (1.0 + (-gate[i]).exp()) * up[i];
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

type Way<'a> = (&'a str, &'a dyn Fn() -> Result<()>);

/// Prints each way's median time for a call, and its ratio to the first's. They take turns, so that drift cancels.
fn compare(device: &Device, calls: u32, ways: &[Way<'_>]) -> Result<()> {
    let mut times = vec![Vec::new(); ways.len()];
    for _ in 0..11 {
        for ((_, way), times) in ways.iter().zip(&mut times) {
            let start = Instant::now();
            (0..calls).try_for_each(|_| way())?;
            sync(device)?;
            times.push(start.elapsed().as_secs_f64() * 1e6 / f64::from(calls));
        }
    }
    for ((name, _), own) in ways.iter().zip(&times) {
        let ratio = median(own.iter().zip(&times[0]).map(|(own, first)| own / first).collect());
        println!("  {name:28} {:7.1} µs  {ratio:.2}", median(own.clone()));
    }
    Ok(())
}

fn main() -> Result<()> {
    let devices = [
        ("new_cuda", Device::new_cuda(0)?),
        ("new_cuda_with_stream", Device::new_cuda_with_stream(0)?),
    ];
    for (name, device) in devices {
        for (len, calls) in [(1 << 10, 2000), (1 << 24, 200)] {
            println!("{len} floats, on Device::{name}");
            let (x, y) =
                (Tensor::ones(len, DType::F32, &device)?, Tensor::ones(len, DType::F32, &device)?);
            let ours = || apply([&x], len, |gpu, [x], y| square(gpu.fitted(), &x.slice()?, y));
            let in_place = || {
                update([&y], [&x], |gpu, [mut y], [x]| {
                    square(gpu.fitted(), &x.slice()?, &mut y.slice_mut()?)
                })
            };
            let squares: [Way; 3] = [
                ("candle's sqr", &|| x.sqr().map(drop)),
                ("apply", &|| ours().map(drop)),
                ("update", &in_place),
            ];
            compare(&device, calls, &squares)?;

            let fused = || {
                apply([&x, &y], len, |gpu, [x, y], z| {
                    gated(gpu.fitted(), &x.slice()?, &y.slice()?, z)
                })
            };
            let gates: [Way; 2] = [
                ("candle's silu and mul", &|| (x.silu()? * &y).map(drop)),
                ("apply, with both in one", &|| fused().map(drop)),
            ];
            compare(&device, calls, &gates)?;
        }
    }
    Ok(())
}
