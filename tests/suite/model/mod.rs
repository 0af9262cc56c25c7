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

fn act(world: &World, seed: u64, operations: u64) -> Result<()> {
    let mut actor = Actor::new(world, Random(seed));
    (0..operations).try_for_each(|_| actor.step()).and_then(|()| actor.finish())
}

fn run(gpus: &[Gpu], seed: u64, operations: u64) -> Result<()> {
    let world = World::new(gpus)?;
    let act = |number| act(&world, seed * THREADS + number, operations / THREADS);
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
    run(&[Gpu::auto()?], 1, 3000)
}

/// For compute-sanitizer's tracking of stream order, to which a stream is unordered with whatever the
/// host waited for before making it. So there is one thread: more would each borrow a stream to read.
#[test]
fn on_streams_that_all_come_first() -> Result<()> {
    let gpus = [Gpu::auto()?];
    let world = World::new(&gpus)?.keeping_its_streams();
    // cudarun makes a stream of its own for the first copy, and one to free what two streams read.
    let shared = gpus[0].upload(&[1u32])?;
    assert_eq!(shared.to_vec()?, [1]);
    for stream in &world.streams {
        let stream = stream.lock().unwrap();
        stream.copy(&shared, &mut stream.zeros(1)?)?;
    }
    drop(shared);

    act(&world, 5, 3000)?;
    world.finish(3000)
}

#[test]
fn on_a_pool_that_is_short_of_memory() -> Result<()> {
    let gpu = Gpu::emulated()?;
    MemoryOptions::new().pool().limit(2 << 20).apply(&gpu)?;
    run(std::slice::from_ref(&gpu), 2, 8000)?;
    assert_pool_is_empty(&gpu)
}

#[test]
fn on_two_peers() -> Result<()> {
    let gpus = EmulatorOptions::new().open_several(2)?;
    gpus[0].enable_peer_access(&gpus[1]).and(gpus[1].enable_peer_access(&gpus[0]))?;
    MemoryOptions::new().pool().apply(&gpus[0])?;
    run(&gpus, 3, 4000)?;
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
            run(std::slice::from_ref(&gpu), 4, 1_000_000)?;
            assert_pool_is_empty(&gpu)
        },
    );
}
