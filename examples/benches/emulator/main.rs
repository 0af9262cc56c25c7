//! The emulator against a plain Rust loop, what its checks cost, and how it has gained on an earlier commit.

mod history;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../kernels/small_runs.rs"]
mod yardstick;

use std::hint::black_box;
use std::time::Instant;

use cudarun::prelude::*;
use cudarun::{EmulatorOptions, Result};
use cudarun_examples::{median, median_ratio};
use cudarun_tests::allocator::Metered;
use cudarun_tests::ptx::Ptx;

use yardstick::Run;

#[global_allocator]
static ALLOCATOR: Metered = Metered::up_to(usize::MAX);

#[kernels(ptx = "benches/kernels/yardstick.ptx")]
unsafe extern "C" {
    safe fn saxpy(#[len(x, y)] n: u32, a: f32, x: &[f32], y: &mut [f32]);
}

const ELEMENTS: usize = 1 << 24;
const ROUNDS: usize = 5;
const YARDSTICK_SCALE: usize = 256;

/// The seconds that `work` takes, and the most bytes in use meanwhile.
fn measure(work: impl FnOnce() -> Result<()>) -> Result<(f64, usize)> {
    let start = Instant::now();
    let (outcome, peak) = ALLOCATOR.peak_of(work);
    outcome.map(|()| (start.elapsed().as_secs_f64(), peak))
}

fn settings() -> [(&'static str, EmulatorOptions); 4] {
    let all = EmulatorOptions::new;
    [
        ("checks off, one core", all().checks(false).cores(1)),
        ("checks on", all()),
        ("checks off, all cores", all().checks(false)),
        ("no race check, all cores", all().race_check(false)),
    ]
}

fn compare_saxpy() -> Result<()> {
    let x: Vec<f32> = (0..ELEMENTS).map(|index| (index % 1000) as f32).collect();
    let (mut plain, mut times, mut peaks) = (Vec::new(), [const { Vec::new() }; 4], [0; 4]);
    for _ in 0..ROUNDS {
        let mut expected = x.clone();
        let (seconds, _) = measure(|| {
            let a = black_box(2.0);
            black_box(&mut expected).iter_mut().zip(&x).for_each(|(y, x)| *y += a * x);
            Ok(())
        })?;
        plain.push(seconds);
        for (index, (_, options)) in settings().iter().enumerate() {
            let gpu = options.open()?;
            let (_, before) = measure(|| Ok(()))?;
            let (on_device, mut y) = (gpu.upload(&x)?, gpu.upload(&x)?);
            let (seconds, peak) =
                measure(|| saxpy(gpu.over(ELEMENTS), 2.0, &on_device, &mut y).and(gpu.sync()))?;
            assert!(y.to_vec()? == expected);
            times[index].push(seconds);
            peaks[index] = peak - before;
        }
    }

    println!(
        "saxpy over 2^24          {:>8} {:>11} {:>15} {:>17}",
        "ms", "/ Rust loop", "/ checks off", "memory / buffers"
    );
    println!("{:24} {:8.1}", "plain Rust loop", median(&plain) * 1e3);
    for (((name, _), time), peak) in settings().iter().zip(&times).zip(peaks) {
        let (over_plain, over_unchecked) =
            (median_ratio(time, &plain), median_ratio(time, &times[0]));
        let memory = peak as f64 / (ELEMENTS * 8) as f64;
        println!(
            "{name:24} {:8.1} {over_plain:11.1} {over_unchecked:15.2} {memory:17.2}",
            median(time) * 1e3
        );
    }
    Ok(())
}

fn compare_checks() -> Result<()> {
    println!(
        "\nthe checks, on one core  {:>8} {:>11} {:>15}",
        "off, ms", "on / off", "added, MiB / buffers, MiB"
    );
    let ptx = Ptx::new(yardstick::PTX);
    let [(_, unchecked), (_, checked), ..] = settings();
    for kernel in yardstick::KERNELS {
        let (mut times, mut peaks, mut bytes) = ([Vec::new(), Vec::new()], [0; 2], 0);
        for _ in 0..ROUNDS {
            for (index, options) in [&unchecked, &checked].into_iter().enumerate() {
                let gpu = options.open()?;
                // This loads the module.
                Run::new(&gpu, "saxpy", 1)?.launch(ptx)?;
                let run = Run::new(&gpu, kernel, YARDSTICK_SCALE)?;
                let (seconds, peak) = measure(|| run.launch(ptx))?;
                times[index].push(seconds);
                (peaks[index], bytes) = (peak, run.bytes());
            }
        }
        let [added, buffers] =
            [peaks[1] - peaks[0], bytes].map(|bytes| bytes as f64 / f64::from(1 << 20));
        let (off, ratio) = (median(&times[0]) * 1e3, median_ratio(&times[1], &times[0]));
        println!(
            "{kernel:24} {off:8.1} {ratio:11.2} {added:9.2} / {buffers:.2} = {:.1}",
            added / buffers
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    compare_saxpy()?;
    compare_checks()?;
    history::compare();
    Ok(())
}
