//! Kernels in Rust, on whatever device `Gpu::auto` opens.
//!
//! Most tests run one helper on the host, as rustc compiled it, and on the device, and compare the bits.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

#[macro_use]
mod harness;

mod accumulators;
mod closures;
mod coercions;
mod control;
mod convergence;
mod generics;
mod iterators;
mod launchers;
mod members;
mod messages;
mod modules;
mod nested_loops;
mod numbers;
mod protocol;
mod publishing;
mod results;
mod scopes;
mod shared;
mod signs;
mod slices;
mod subnormals;
mod threads;
mod values;
mod wide;
mod zeroing;

/// The PTX of the kernel whose path ends like this.
fn ptx(path: &str) -> &'static str {
    cudarun::__private::compiled_ptx(cudarun::Kernel::named(path).unwrap())
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_accepts_every_kernel() {
    let ours: Vec<_> =
        cudarun::Kernel::all().filter(|it| it.source_path().ends_with(".rs")).collect();
    assert!(ours.len() > 60);
    for (_, ptx) in ours.into_iter().flat_map(cudarun::__private::compiled_images) {
        cudarun_tests::toolkit::assemble(ptx);
    }
}
