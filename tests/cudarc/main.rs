//! `cudarun-cudarc`: the order of its calls on the stand-in driver, and its results on a GPU.

#![cfg(target_os = "linux")]

#[allow(dead_code)]
#[path = "../driver/harness.rs"]
mod harness;

mod borrowing;
mod failures;
mod gpu;
mod lending;

use std::sync::Arc;

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, CudaStream};
use cudarun::Result;
use cudarun_cudarc::Bridge;
use cudarun_tests::isolate::in_child;

use crate::harness::{Scratch, calls_about, stand_in_path, use_driver};

/// Runs `body` with both libraries on one stand-in. cudarc finds it as `libcuda.so`.
fn with_stand_in(body: impl FnOnce() -> Result<()>) {
    output_with_stand_in(body);
}

fn output_with_stand_in<F: FnOnce() -> Result<()>>(body: F) -> Option<String> {
    let folder = Scratch::new(&std::any::type_name::<F>().replace(':', ""));
    let prepare = |command: &mut std::process::Command| {
        let driver = folder.write("libcuda.so", &std::fs::read(stand_in_path()).unwrap());
        use_driver(command.env("LD_LIBRARY_PATH", &folder.0), &driver);
        command.env("STAND_IN", "devices=2,memory=200000000");
    };
    in_child(prepare, body)
}

/// A bridge to the default stream. The stand-in calls that `s0`, and the bridge's own `s1`.
fn default_bridge() -> Result<(Arc<CudaStream>, Bridge)> {
    let stream = CudaContext::new(0).unwrap().default_stream();
    Bridge::new(&stream).map(|bridge| (stream, bridge))
}

/// The calls that queue work or wait, since this was last asked, with no event's number.
fn order() -> Vec<String> {
    let calls = calls_about(&["Record", "Wait", "Memset", "Memcpy", "Launch", "Sync", "FreeAsync"]);
    let is_kept = |word: &&str| word.starts_with("cu") || word.starts_with('s');
    calls.iter().map(|call| Vec::from_iter(call.split(' ').filter(is_kept)).join(" ")).collect()
}

/// The two calls that hold the stream `second` until `first` has done its work.
fn after(first: usize, second: usize) -> Vec<String> {
    vec![format!("cuEventRecord s{first}"), format!("cuStreamWaitEvent s{second}")]
}

fn call(name: &str, stream: usize) -> Vec<String> {
    vec![format!("{name} s{stream}")]
}

fn begin_capture(stream: &CudaStream) {
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED).unwrap();
}

fn end_capture(stream: &Arc<CudaStream>) {
    let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    stream.end_capture(flags).unwrap();
}
