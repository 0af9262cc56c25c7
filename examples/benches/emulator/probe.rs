//! A program that runs one yardstick kernel on one core. The benchmark builds it against two commits.
//!
//! `probe KERNEL SCALE on|off` prints the launch's CPU seconds, the peak of the heap, and a hash of the result.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../kernels/small_runs.rs"]
mod yardstick;

use std::ffi::c_long;

use cudarun::{EmulatorOptions, Result};
use cudarun_tests::allocator::Metered;
use cudarun_tests::ptx::Ptx;
use cudarun_tests::random::digest;

use yardstick::Run;

#[global_allocator]
static ALLOCATOR: Metered = Metered::up_to(usize::MAX);

unsafe extern "C" {
    /// The process's CPU time, which POSIX gives in microseconds.
    safe fn clock() -> c_long;
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [kernel, scale, checks] = &arguments[..] else { panic!("usage: probe KERNEL SCALE on|off") };
    let gpu = EmulatorOptions::new().checks(checks == "on").cores(1).open()?;
    let ptx = Ptx::new(yardstick::PTX);
    // This loads the module.
    Run::new(&gpu, "saxpy", 1)?.launch(ptx)?;
    let run = Run::new(&gpu, kernel.clone().leak(), scale.parse().expect("a scale"))?;
    let start = clock();
    let (outcome, peak) = ALLOCATOR.peak_of(|| run.launch(ptx));
    let seconds = (clock() - start) as f64 / 1e6;
    outcome?;
    println!("{seconds} {peak} {}", digest(run.result()?.into_iter().map(u64::from)));
    Ok(())
}
