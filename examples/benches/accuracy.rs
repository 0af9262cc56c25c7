//! Measures the worst error of each math function, and fails if one is over its bound. It needs NVRTC.
//!
//! A function of one `f32` is tried on every input, against CUDA's own function of `f64`. The rest are
//! tried on samples, against the references of the tests. The emulator gets far fewer of both.

#[path = "../../tests/math/kernels.rs"]
mod kernels;

use std::process::ExitCode;
use std::time::Instant;

use cudarun::Result;
use cudarun::jit::{Code, Module};
use cudarun::prelude::*;
use cudarun_tests::accuracy::{FUNCTIONS, Function, Width, Worst};
use kernels::{apply, compute, place_of};

const JUDGE: &str = include_str!("kernels/judge.cu");

/// CUDA's `f64` function for each of ours that has one argument.
fn judges(gpu: &Gpu) -> Result<Module> {
    let judge = |function: &Function| {
        let reference = match function.name {
            "exp_m1" => "expm1",
            "ln" => "log",
            "ln_1p" => "log1p",
            name => name,
        };
        format!("JUDGE(judge_{}, {reference})\n", function.name)
    };
    let all: String = FUNCTIONS.iter().filter(|it| !it.is_binary).map(judge).collect();
    gpu.load(&Code::cuda(JUDGE.to_owned() + &all))
}

fn over_all_singles(gpu: &Gpu, judges: &Module, function: &Function) -> Result<Worst> {
    let (step, len, rounds): (u32, u32, u32) =
        if gpu.is_emulated() { (1 << 20 | 1, 1 << 11, 2) } else { (1, 1 << 28, 16) };
    let judge = judges
        .function::<(u32, u32, u32, &[f32], &mut [u64])>(&format!("judge_{}", function.name))?;
    let (mut found, mut worst) = (gpu.zeros(len as usize)?, gpu.zeros(1)?);
    for first in (0..rounds).map(|round| round * len * step) {
        apply::to_bits(gpu.over(len), place_of(function), first, step, &mut found)?;
        // SAFETY: it reads `len` results, and writes one word.
        unsafe { judge.launch(gpu.over(len / 64), first, step, len, &found, &mut worst)? };
    }
    let packed = worst.to_vec()?[0];
    let [error, x] = [packed >> 32, packed].map(|bits| f64::from(f32::from_bits(bits as u32)));
    let found = compute(gpu, (function, Width::Single), &[[x, 0.0]])?[0];
    // The two references owe nothing to each other, so this checks the judge.
    let on_host = function.error(Width::Single, [x, 0.0], found);
    assert!(
        on_host == error || (on_host - error).abs() < 1e-3,
        "{on_host} is not {error} at {x:e}"
    );
    Ok(Worst { error, inputs: [x, 0.0], found })
}

fn over_samples(gpu: &Gpu, function: &Function, width: Width) -> Result<Worst> {
    let inputs = function.samples(width, 3, if gpu.is_emulated() { 1 << 10 } else { 1 << 20 });
    Ok(function.worst(width, &inputs, &compute(gpu, (function, width), &inputs)?))
}

fn main() -> Result<ExitCode> {
    let (gpu, start) = (&Gpu::auto()?, Instant::now());
    let rows = std::thread::scope(|scope| {
        // The host judges the samples while the GPU goes through every `f32`.
        let sampled = FUNCTIONS.iter().map(|function| {
            scope.spawn(move || {
                [Width::Single, Width::Double].map(|it| over_samples(gpu, function, it))
            })
        });
        let (sampled, judges): (Vec<_>, _) = (sampled.collect(), judges(gpu)?);
        let swept = FUNCTIONS.iter().map(|function| match function.is_binary {
            true => Ok(Worst::default()),
            false => over_all_singles(gpu, &judges, function),
        });
        let row = |(swept, sampled): (Worst, std::thread::ScopedJoinHandle<'_, _>)| {
            let [single, double]: [Result<Worst>; 2] = sampled.join().unwrap();
            Ok([swept.or(single?), double?])
        };
        swept
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .zip(sampled)
            .map(row)
            .collect::<Result<Vec<_>>>()
    })?;

    println!("On {gpu:?}, in {:.1?}:", start.elapsed());
    let mut is_within = true;
    for (Function { name, bound, .. }, [single, double]) in FUNCTIONS.iter().zip(rows) {
        let is_over = single.or(double).error > *bound;
        println!("{name:<7} f32 {single}; f64 {double}{}", if is_over { "; OVER" } else { "" });
        is_within &= !is_over;
    }
    Ok(if is_within { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
