//! A program that uses everything, run once for each of its driver calls with that call failing.

use std::time::{Duration, Instant};

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{MemoryOptions, Result};
use cudarun_tests::executor::block_on;
use cudarun_tests::reporting::{increment, say};

use crate::harness::*;

/// Calls that give something back. If one fails, that one thing stays, and nobody may be there to tell.
const RELEASES: [&str; 7] =
    ["Close", "Destroy", "Free", "Release", "Unmap", "Unregister", "Unload"];

fn everything(gpu: &Gpu) -> Result<()> {
    let (a, b) = (gpu.stream()?, gpu.stream()?);
    let (x, mut y) = (a.upload(&[1u32; 8])?, a.zeros(8)?);
    increment(a.over(8), &x, &mut y)?;
    say(b.grid(1, 8).cooperative(), &y, &mut b.filled(8, 3)?)?;
    increment(b.grid(2, 4).cluster(2), &x, &mut y)?;
    y.write(&[2; 8])?;

    let (mut pinned, mut managed) = (a.pinned(8)?, a.managed(8)?);
    let registered = a.register(&mut vec![5; 8])?;
    b.copy(&y, &mut pinned)?;
    b.copy(&registered, &mut a.pinned(8)?)?;
    a.copy_2d(&registered, 4, &mut managed, 4, (4, 2))?;
    assert_eq!([pinned.host()?[7], managed.host()?[7], registered.into_vec()?[7]], [2, 5, 5]);

    let mut graph = a.capture(|s| increment(s.over(8), &s.zeros(8)?, &mut y))?;
    graph.upload()?;
    graph.launch()?;
    graph.update(|s| s.copy(&x, &mut y))?;
    graph.launch()?;

    let mut other = a.zeros(8)?;
    a.capture(|s| {
        s.zero(&mut y).and_then(|()| s.zero(&mut other))?;
        increment(s.over(8), &other, &mut y)
    })?;

    let module = gpu.load(&Code::ptx(include_str!("../kernels/directives.ptx")))?;
    module.function::<(&mut [u32],)>("fixed_block")?;
    assert!(a.upload(&[7u8; 300_000])?.to_vec()? == [7; 300_000]);
    assert_eq!(block_on(b.download(&x))?, [1; 8]);
    b.time(|stream| stream.wait(&a.event()?))?;
    block_on(a.done())?;
    a.sync().and(b.sync())
}

/// Streams, events, graphs, allocations and mappings, once everything that can be is given back.
pub fn live(gpu: &Gpu) -> Result<[usize; 5]> {
    // SAFETY: that is its type.
    let finish_all = || unsafe { symbol::<extern "C" fn() -> u32>("cuCtxSynchronize")() };
    finish_all();
    gpu.trim(0)?;
    finish_all();
    let mut counts = [0; 5];
    // SAFETY: that is its type.
    unsafe { symbol::<extern "C" fn(&mut [usize; 5])>("stand_in_count_live")(&mut counts) };
    Ok(counts)
}

/// A thread that has just woken a future may hold its stream for a moment more.
fn live_in_the_end(gpu: &Gpu, most: usize) -> Result<usize> {
    let deadline = Instant::now() + Duration::from_secs(20);
    loop {
        let counts = live(gpu)?;
        if counts.iter().sum::<usize>() <= most {
            return Ok(counts.iter().sum());
        }
        assert!(Instant::now() < deadline, "leaked: {counts:?}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn fail_after(calls: isize) {
    // SAFETY: that is its type.
    unsafe { symbol::<extern "C" fn(isize)>("stand_in_fail_after")(calls) };
}

pub fn fail_each_call(options: MemoryOptions, program: impl Fn(&Gpu) -> Result<()>) -> Result<()> {
    let gpu = Gpu::open(0)?;
    options.apply(&gpu)?;
    // The one thing is the device's board.
    fail_each_call_beside(&gpu, 1, &[], program)
}

/// So many things are `kept` for good, beside the `Gpu`'s own stream. The failure of an `unheard` call need not be an error.
pub fn fail_each_call_beside(
    gpu: &Gpu,
    kept: usize,
    unheard: &[&str],
    program: impl Fn(&Gpu) -> Result<()>,
) -> Result<()> {
    let mut expected = 1 + kept;
    program(gpu)?;
    for successes in 0.. {
        expected = live_in_the_end(gpu, expected)?;
        calls();
        fail_after(successes);
        let outcome = program(gpu);
        fail_after(-1);
        let Some(failed) = calls().into_iter().find(|call| call.ends_with("(failed)")) else {
            assert!(successes > 30);
            return outcome;
        };
        let is_release = RELEASES.iter().any(|word| failed.contains(word));
        expected += usize::from(is_release);
        let is_unheard = unheard.iter().chain(&["Query"]).any(|word| failed.contains(word));
        match outcome {
            Err(error) => assert_eq!(error.driver_code(), Some(999), "{failed}: {error}"),
            Ok(()) => assert!(is_release || is_unheard, "{failed} went unreported"),
        }
    }
    Ok(())
}

#[test]
fn each_failure_is_an_error_and_leaks_nothing_with_the_pool() {
    with_stand_in("memory=20000000", || fail_each_call(MemoryOptions::new(), everything));
}

#[test]
fn each_failure_is_an_error_and_leaks_nothing_without_the_pool() {
    with_stand_in("memory=20000000", || fail_each_call(MemoryOptions::new().driver(), everything));
}

#[test]
fn each_failure_in_a_copy_on_several_threads_is_an_error_and_leaks_nothing() {
    with_stand_in("memory=20000000", || {
        let large = vec![7u8; 4 << 20];
        fail_each_call(MemoryOptions::new().copy_threads(2), |gpu| {
            gpu.zeros(300_000)?.write(&large[..300_000])?;
            gpu.upload(&large)?.to_vec().map(|back| assert!(back == large))
        })
    });
}
