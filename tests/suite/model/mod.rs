//! Threads do random things to shared buffers on shared streams, and every read must match a model that
//! does them one at a time. A seed fixes each thread's choices, though not how the threads interleave.

mod operations;
mod world;

use std::thread;

use cudarun::prelude::*;
use cudarun::{EmulatorOptions, MemoryOptions, Result};
use cudarun_tests::isolate::isolated;
use cudarun_tests::random::Random;
use operations::Actor;
use world::World;

const THREADS: u64 = 4;

fn run(world: World, seed: u64, operations: u64) -> Result<()> {
    let act = |number| {
        let mut actor = Actor::new(&world, Random(seed * THREADS + number));
        (0..operations / THREADS).try_for_each(|_| actor.step()).and_then(|()| actor.finish())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|number| scope.spawn(move || act(number))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    world.finish(operations)
}

fn assert_pool_is_empty(gpu: &Gpu) -> Result<()> {
    gpu.trim(0)?;
    let stats = gpu.pool_stats()?;
    assert!(stats.peak_used > 0 && (stats.used, stats.reserved) == (0, 0), "{stats:?}");
    Ok(())
}

#[test]
fn on_this_device() -> Result<()> {
    run(World::new(&[Gpu::auto()?])?, 1, 3000)
}

/// The one that compute-sanitizer's tracking of stream order can follow.
#[test]
fn on_streams_that_all_come_first() -> Result<()> {
    run(World::new(&[Gpu::auto()?])?.keeping_its_streams(), 5, 3000)
}

#[test]
fn on_a_pool_that_is_short_of_memory() -> Result<()> {
    let gpu = Gpu::emulated()?;
    MemoryOptions::new().pool().limit(2 << 20).apply(&gpu)?;
    run(World::new(std::slice::from_ref(&gpu))?, 2, 8000)?;
    assert_pool_is_empty(&gpu)
}

#[test]
fn on_two_peers() -> Result<()> {
    let gpus = EmulatorOptions::new().open_several(2)?;
    gpus[0].enable_peer_access(&gpus[1]).and(gpus[1].enable_peer_access(&gpus[0]))?;
    MemoryOptions::new().pool().apply(&gpus[0])?;
    run(World::new(&gpus)?, 3, 4000)?;
    assert_pool_is_empty(&gpus[0])
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_agrees_for_a_million_operations() {
    isolated(
        |_| {},
        || {
            let gpu = Gpu::open(0)?;
            MemoryOptions::new().pool().apply(&gpu)?;
            run(World::new(std::slice::from_ref(&gpu))?, 4, 1_000_000)?;
            assert_pool_is_empty(&gpu)
        },
    );
}
