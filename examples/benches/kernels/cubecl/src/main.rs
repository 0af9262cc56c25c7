//! Times one of the yardstick's kernels on CubeCL's Vulkan runtime, for `cargo bench --bench kernels -- --vulkan`.
//!
//! Its argument names the kernel. It checks the result of each way to launch that, and prints the ways' names on a line.
//! Then it reads lines with a way and a count, and answers each with the device's seconds for so many launches.

mod kernels;
mod trials;

use std::error::Error;
use std::{env, io};

use cubecl::future::block_on;
use cubecl::prelude::*;
use cubecl::profile::TimingMethod;
use cubecl::wgpu::WgpuDeviceKind;

use trials::Trial;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

fn check(client: &Client, trial: &Trial, way: &str) -> Outcome {
    let output = client.create_from_slice(&vec![0; trial.output_len * 4]);
    (trial.launch)(way, &output)?;
    let bytes = client.read_one(output)?;
    for &(index, expected) in &trial.expected {
        let found = f64::from(f32::from_bytes(&bytes)[index]);
        if found.is_nan() || (found - expected).abs() > 1e-4 * expected {
            return Err(format!("{way} has {found} at {index}, in place of {expected}").into());
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let client = cubecl::Device::vulkan(WgpuDeviceKind::DefaultDevice)?.client();
    if client.name() != "wgpu<spirv>" {
        return Err(format!("CubeCL chose {}, and not its SPIR-V compiler", client.name()).into());
    }
    let trial = match env::args().nth(1).as_deref() {
        Some("saxpy") => trials::saxpy(client.clone()),
        Some("reduce_sum") => trials::reduce_sum(client.clone()),
        Some("matmul") => trials::matmul(client.clone()),
        _ => return Err("name a kernel: saxpy, reduce_sum or matmul".into()),
    };
    let works = |way: &&str| {
        check(&client, &trial, way).inspect_err(|error| eprintln!("CubeCL, {way}: {error}")).is_ok()
    };
    println!("{}", trial.ways.iter().copied().filter(works).collect::<Vec<_>>().join(" "));

    let output = client.create_from_slice(&vec![0; trial.output_len * 4]);
    for line in io::stdin().lines() {
        let line = line?;
        let (way, count) = line.split_once(' ').ok_or("a line needs a way and a count")?;
        // CubeCL submits up to 32 launches together, so the host's time between them does not count.
        let count: usize = count.parse()?;
        (trial.launch)(way, &output)?;
        let work = || (0..count).try_for_each(|_| (trial.launch)(way, &output));
        let (launched, time) = client.profile(work, way)?;
        launched?;
        if time.timing_method() != TimingMethod::Device {
            return Err("this device has no clock for CubeCL to read".into());
        }
        let ticks = block_on(time.resolve()).ok_or("CubeCL measured nothing")?;
        println!("{}", ticks.duration().as_secs_f64());
    }
    Ok(())
}
