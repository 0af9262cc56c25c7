//! Batches, waits between queues, events and graphs.

use std::time::{Duration, Instant};

use cudarun::{Gpu, Result};
use cudarun_tests::executor::block_on;

use crate::kernels::{stir, stirred};
use crate::open;
use crate::stand_in::{count, live_objects, with_stand_in};

#[test]
#[ignore = "needs Vulkan"]
#[allow(unsafe_code)]
fn vulkan_work_starts_with_no_further_call() -> Result<()> {
    let gpu = open()?;
    let mut x = gpu.pinned::<u32>(1)?;
    let word = x.host_mut()?.as_mut_ptr();
    for round in 1..=20 {
        (0..5).try_for_each(|_| stir(gpu.fitted(), 1, &mut x))?;
        let start = Instant::now();
        // SAFETY: the memory is live, and the device writes the word whole.
        while unsafe { word.read_volatile() } != stirred(0, vec![1; round * 5]) {
            assert!(start.elapsed() < Duration::from_secs(120), "the launches never ran");
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    gpu.sync()
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_long_runs_keep_their_order_in_few_command_buffers() {
    with_stand_in("", || {
        let gpu = open()?;
        let mut x = gpu.zeros(40)?;
        for salt in 0..5000 {
            stir(gpu.fitted(), salt, &mut x)?;
            gpu.event()?;
        }
        assert_eq!(x.to_vec()?, [stirred(0, 0..5000); 40]);
        assert!(count("vkAllocateCommandBuffers") < 1100 && count("vkCreateQueryPool") <= 2);
        Ok(())
    });
}

/// Threads pass buffers back and forth between streams of their own, and also share one.
fn relay(gpu: &Gpu) -> Result<()> {
    let run = |start: u32| -> Result<()> {
        let streams = [gpu.stream()?, gpu.stream_with_priority(1)?, gpu.stream()?, (**gpu).clone()];
        let (mut x, mut y) = (gpu.filled(5000, start)?, gpu.zeros(5000)?);
        for salt in 0..60 {
            stir(streams[salt as usize % 4].fitted(), salt, &mut x)?;
            streams[salt as usize % 3].copy(&x, &mut y)?;
            std::mem::swap(&mut x, &mut y);
        }
        assert!(block_on(streams[1].download(&x))? == [stirred(start, 0..60); 5000]);
        Ok(())
    };
    std::thread::scope(|scope| {
        [1, 2, 3]
            .map(|start| scope.spawn(move || run(start)))
            .into_iter()
            .try_for_each(|it| it.join().unwrap())
    })
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_streams_wait_for_each_other() -> Result<()> {
    relay(&open()?)
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_queues_wait_only_for_what_has_been_submitted() {
    with_stand_in("queues=4", || {
        let gpu = open()?;
        relay(&gpu)?;
        assert!(count("waits between queues") > 0);
        assert_eq!(gpu.stream_with_priority(9)?.priority(), 1);
        Ok(())
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_timed_graphs_may_be_queued_many_times_at_once() {
    with_stand_in("", || {
        let gpu = open()?;
        let mut x = gpu.zeros(4)?;
        let profile = cudarun::profile::record(|| {
            let graph =
                gpu.capture(|s| (0..2).try_for_each(|salt| stir(s.fitted(), salt, &mut x)))?;
            (0..20).try_for_each(|_| graph.launch())?;
            stir(gpu.fitted(), 2, &mut x).and(gpu.sync())
        })?;
        assert!(profile.to_string().contains("stir"), "{profile}");
        assert_eq!(x.to_vec()?, [stirred(0, [0, 1].repeat(20).into_iter().chain([2])); 4]);
        Ok(())
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_events_tell_the_time() -> Result<()> {
    let (gpu, pause) = (open()?, Duration::from_millis(20));
    let outer = Instant::now();
    let first = gpu.event()?;
    first.sync()?;
    std::thread::sleep(pause);
    let second = gpu.stream()?.event()?;
    let between = second.since(&first)?;
    assert!(pause / 2 < between && between < outer.elapsed() * 2, "{between:?}");
    assert_eq!(first.since(&second)?, Duration::ZERO);
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_graphs_are_recorded_once_and_leave_nothing_behind() {
    with_stand_in("", || {
        let gpu = open()?;
        let (mut x, mut y) = (gpu.zeros(100)?, gpu.zeros(100)?);
        let mut round = |salt| {
            gpu.zero(&mut x).and(gpu.zero(&mut y))?;
            let mut graph = gpu.capture(|s| {
                (1..4).try_for_each(|salt| stir(s.fitted(), salt, &mut x))?;
                (4..6).try_for_each(|salt| stir(s.fitted(), salt, &mut y))?;
                s.copy(&x.slice(..1), &mut y.slice_mut(..1))
            })?;
            let recorded = count("vkCmdDispatch");
            (0..2).try_for_each(|_| graph.launch())?;
            assert_eq!(count("vkCmdDispatch"), recorded);
            // The replays that are queued keep what they had.
            assert!(!graph.update(|s| stir(s.fitted(), 0, &mut x))?);
            assert!(graph.update(|s| stir(s.fitted(), salt, &mut x))?);
            graph.launch()?;
            drop(graph);
            assert_eq!(x.to_vec()?, [stirred(0, [1, 2, 3, 1, 2, 3, salt]); 100]);
            assert_eq!(
                y.to_vec()?[..2],
                [stirred(0, [1, 2, 3, 1, 2, 3]), stirred(0, [4, 5, 4, 5])]
            );
            gpu.sync().map(|()| live_objects())
        };
        let first = round(7)?;
        (8..20).try_for_each(|salt| round(salt).map(|live| assert_eq!(live, first)))
    });
}
