//! What launches, waits and copies cost through Vulkan, beside the same calls through CUDA. It needs an NVIDIA GPU.
//!
//! The two take turns. A GPU is slow to change between them, so each turn starts with a run that is not timed.

use std::time::Instant;

use cudarun::prelude::*;
use cudarun_examples::{Outcome, median, median_ratio};

const ROUNDS: usize = 9;
const MIB: usize = 1 << 20;

#[kernel]
fn add(a: f32, x: &mut [f32]) {
    let i = thread::index();
    if i < x.len() {
        x[i] += a;
    }
}

/// Its arguments do not fit in Vulkan's push constants.
#[kernel]
fn add_last(all: [f32; 64], x: &mut [f32]) {
    let i = thread::index();
    if i < x.len() {
        x[i] += all[63];
    }
}

enum Unit {
    /// A run makes so many calls, and the time is each one's.
    Calls(usize),
    /// It moves so many bytes.
    Bytes(usize),
}

/// Prints a row. `prepare` makes what a device needs, and gives the work, which a sync follows.
fn compare<Work: FnMut(&Gpu) -> cudarun::Result<()>>(
    gpus: &[Gpu; 2],
    name: &str,
    unit: Unit,
    prepare: impl Fn(&Gpu) -> cudarun::Result<Work>,
) -> Outcome {
    let (mut works, mut times) = ([prepare(&gpus[0])?, prepare(&gpus[1])?], [vec![], vec![]]);
    for _ in 0..ROUNDS {
        for ((gpu, work), times) in gpus.iter().zip(&mut works).zip(&mut times) {
            work(gpu).and_then(|()| gpu.sync())?;
            let start = Instant::now();
            work(gpu).and_then(|()| gpu.sync())?;
            times.push(start.elapsed().as_secs_f64());
        }
    }
    let [cuda, vulkan] = times.each_ref().map(|times| match unit {
        Unit::Calls(calls) => format!("{:.2} µs", median(times) * 1e6 / calls as f64),
        Unit::Bytes(bytes) => format!("{:.1} GB/s", bytes as f64 / median(times) / 1e9),
    });
    println!("{name:<32} {cuda:>12} {vulkan:>12} {:>6.2}", median_ratio(&times[1], &times[0]));
    Ok(())
}

/// Prints a row for many calls of `call`, on a small buffer and with a second stream at hand.
fn compare_calls(
    gpus: &[Gpu; 2],
    name: &str,
    calls: usize,
    call: fn(&Gpu, &Stream, &mut Buffer<f32>) -> cudarun::Result<()>,
) -> Outcome {
    compare(gpus, name, Unit::Calls(calls), |gpu| {
        let (other, mut x) = (gpu.stream()?, gpu.zeros(256)?);
        Ok(move |gpu: &Gpu| (0..calls).try_for_each(|_| call(gpu, &other, &mut x)))
    })
}

fn launches(gpus: &[Gpu; 2]) -> Outcome {
    compare_calls(gpus, "launch", 2000, |gpu, _, x| add(gpu.over(256), 1.0, x))?;
    compare_calls(gpus, "launch, 256 bytes of arguments", 2000, |gpu, _, x| {
        add_last(gpu.over(256), [1.0; 64], x)
    })?;
    compare_calls(gpus, "launch and sync", 100, |gpu, _, x| {
        add(gpu.over(256), 1.0, x).and_then(|()| gpu.sync())
    })?;
    compare_calls(gpus, "launch and event", 200, |gpu, _, x| {
        add(gpu.over(256), 1.0, x).and_then(|()| gpu.event().map(drop))
    })?;
    compare_calls(gpus, "fill and launch", 500, |gpu, _, x| {
        gpu.zero(x).and_then(|()| add(gpu.over(256), 1.0, x))
    })?;
    compare_calls(gpus, "write 1 KiB and launch", 500, |gpu, _, x| {
        x.write(&[0.0; 256]).and_then(|()| add(gpu.over(256), 1.0, x))
    })?;
    compare_calls(gpus, "launch and read 1 KiB", 100, |gpu, _, x| {
        add(gpu.over(256), 1.0, x).and_then(|()| x.read(&mut [0.0; 256]))
    })?;
    compare_calls(gpus, "a launch on each of two streams", 100, |gpu, other, x| {
        add(other.over(256), 1.0, x).and_then(|()| add(gpu.over(256), 1.0, x))
    })?;
    compare(gpus, "launch in a graph of 100", Unit::Calls(2000), |gpu| {
        let mut x = gpu.zeros(256)?;
        let graph = gpu.capture(|s| (0..100).try_for_each(|_| add(s.over(256), 1.0, &mut x)))?;
        Ok(move |_: &Gpu| (0..20).try_for_each(|_| graph.launch()))
    })
}

fn copies(gpus: &[Gpu; 2], bytes: usize) -> Outcome {
    let (name, unit) = (|what: &str| format!("{what}, {} MiB", bytes / MIB), || Unit::Bytes(bytes));
    for (what, is_upload) in [("write", true), ("read", false)] {
        compare(gpus, &name(what), unit(), |gpu| {
            let (mut host, mut x) = (vec![1u8; bytes], gpu.zeros(bytes)?);
            Ok(move |_: &Gpu| if is_upload { x.write(&host) } else { x.read(&mut host) })
        })?;
    }
    for (what, is_upload) in [("copy from pinned", true), ("copy to pinned", false)] {
        compare(gpus, &name(what), unit(), |gpu| {
            let (mut host, mut x) = (gpu.pinned::<u8>(bytes)?, gpu.zeros(bytes)?);
            Ok(
                move |gpu: &Gpu| {
                    if is_upload { gpu.copy(&host, &mut x) } else { gpu.copy(&x, &mut host) }
                },
            )
        })?;
    }
    compare(gpus, &name("copy on the device"), unit(), |gpu| {
        let (x, mut y) = (gpu.zeros::<u8>(bytes)?, gpu.zeros(bytes)?);
        Ok(move |gpu: &Gpu| gpu.copy(&x, &mut y))
    })?;
    compare(gpus, &name("fill"), unit(), |gpu| {
        let mut x = gpu.zeros::<u8>(bytes)?;
        Ok(move |gpu: &Gpu| gpu.fill(&mut x, 1))
    })?;
    compare(gpus, &name("copy rows of 1 KiB"), unit(), |gpu| {
        let (x, mut y) = (gpu.zeros::<u8>(2 * bytes)?, gpu.zeros(bytes)?);
        Ok(move |gpu: &Gpu| gpu.copy_2d(&x, 2048, &mut y, 1024, (1024, bytes / 1024)))
    })
}

fn main() -> Outcome {
    let gpus = [Gpu::open(0)?, Gpu::vulkan(0)?];
    println!("{:<32} {:>12} {:>12} {:>6}", gpus[0].name(), "CUDA", "Vulkan", "time");
    launches(&gpus)?;
    [MIB, 128 * MIB].into_iter().try_for_each(|bytes| copies(&gpus, bytes))
}
