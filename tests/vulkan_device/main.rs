//! The Vulkan back end's own work: memory, queues, launches and failures. `scripts/test-vulkan` runs these.

#![cfg(target_os = "linux")]

mod exits;
mod failures;
mod kernels;
mod launches;
mod limits;
mod memory;
mod queues;
mod stand_in;

use cudarun::{Gpu, Result};
use cudarun_tests::isolate::is_child;

fn open() -> Result<Gpu> {
    let is_named = std::env::var("CUDARUN_DEVICE").is_ok_and(|it| it.starts_with("vulkan"));
    if is_named { Gpu::auto() } else { Gpu::vulkan(0) }
}

/// For a test that starts a child for each case. A child takes its own from its environment, and runs once.
fn cases<const N: usize>(all: [&str; N]) -> impl Iterator<Item = &str> {
    all.into_iter().take(if is_child() { 1 } else { N })
}
