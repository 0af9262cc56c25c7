//! The calls behind copies, graphs, peers and the launch modes.

use cudarun::prelude::*;
use cudarun::{ErrorKind, MemoryOptions, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::executor::block_on;
use cudarun_tests::plain::*;

use crate::harness::*;

#[test]
fn a_small_write_waits_only_where_it_would_queue_behind_other_work() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let mut small = gpu.zeros::<u8>(100)?;
        let mut write = || small.write(&[1; 100]).map(|()| calls_about(&["Memcpy", "Sync"]));
        assert_eq!(write()?, ["cuMemcpyHtoDAsync_v2 s1"]);
        gpu.sync().map(|()| calls())?;
        assert_eq!(write()?, ["cuMemcpyHtoDAsync_v2 s1"]);
        gpu.sync().and_then(|()| gpu.zeros::<u8>(1)).map(|_| calls())?;
        assert_eq!(write()?, ["cuMemcpyHtoDAsync_v2 s2", "cuStreamSynchronize s2"]);
        Ok(())
    });
}

#[test]
fn a_large_copy_goes_through_pinned_slots_that_are_kept() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        MemoryOptions::new().copy_threads(3).apply(&gpu)?;
        let values: Vec<u32> = (0..2 << 20).collect();
        for _ in 0..4 {
            assert!(gpu.upload(&values)?.to_vec()? == values);
        }
        let made = calls_about(&["HostAlloc", "HtoD", "DtoH"]);
        assert!((1..=3).contains(&made.len()) && made.iter().all(|it| it == "cuMemHostAlloc"));
        Ok(())
    });
}

#[test]
fn writes_of_odd_sizes_arrive_whole_from_the_pinned_tray() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        MemoryOptions::new().copy_threads(2).apply(&gpu)?;
        // Nothing is synced between them, so each starts where the last one ended.
        let write = |len: usize| {
            let values: Vec<u8> = (0..len).map(|index| (index % 251) as u8).collect();
            let mut buffer = gpu.zeros(len)?;
            buffer.write(&values).map(|()| (buffer, values))
        };
        let written = [20_001, 300_007, 17_000].map(write);
        assert_eq!(calls_about(&["HtoD", "Sync"]), [""; 0]);
        written.into_iter().try_for_each(|written| {
            let (buffer, values) = written?;
            buffer.to_vec().map(|back| assert!(back == values))
        })
    });
}

#[test]
fn rows_too_far_apart_for_the_driver_are_copied_one_by_one() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let (from, mut to) = (gpu.upload(&(0..3000).collect::<Vec<u16>>())?, gpu.zeros(2)?);
        for (pitch, expected) in
            [(500, &["cuMemcpy2DAsync_v2 s1"][..]), (501, &["cuMemcpyAsync s1"; 2])]
        {
            calls();
            gpu.copy_2d(&from, pitch, &mut to, 1, (1, 2))?;
            assert_eq!(calls_about(&["Memcpy"]), expected);
            assert_eq!(to.to_vec()?, [0, pitch as u16]);
        }
        Ok(())
    });
}

#[test]
fn rows_whose_pitch_the_driver_refuses_are_copied_one_by_one() {
    const INVALID_VALUE: u32 = 1;
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let (from, mut to) = (gpu.upload(&[1u8, 2, 3, 4, 5])?, gpu.zeros(4)?);
        fail_next("cuMemcpy2DAsync_v2", INVALID_VALUE);
        gpu.copy_2d(&from, 3, &mut to, 2, (2, 2))?;
        assert_eq!(to.to_vec()?, [1, 2, 4, 5]);
        Ok(())
    });
}

#[test]
fn managed_memory_is_refused_where_the_host_must_keep_off_it() {
    with_stand_in("concurrent=0", || {
        assert_fails(Gpu::open(0)?.managed::<u8>(1), ErrorKind::Unsupported, &["use `pinned`"]);
        Ok(())
    });
}

#[test]
fn a_capture_has_a_stream_of_its_own_and_a_replay_is_one_call() {
    with_stand_in("", || {
        let gpu = open_without_pool()?;
        let x = gpu.zeros(1)?;
        calls();
        let graph = gpu.capture(|s| {
            // Making room must not wait for the whole device now.
            assert_fails(s.zeros::<u8>(2_000_000), ErrorKind::OutOfMemory, &[]);
            calls();
            square(s.grid(1, 1), &x, &mut s.zeros(1)?)
        })?;
        let made = calls_about(&["Alloc", "Memset", "Graph"]);
        assert_eq!(
            made,
            [
                "cuMemAllocAsync s1",
                "cuMemsetD8Async s1",
                "cuMemsetD8Async s2 (captured)",
                "cuGraphInstantiateWithFlags",
                "cuGraphDestroy"
            ]
        );
        graph.launch()?;
        assert_eq!(calls(), ["cuGraphLaunch s1"]);
        Ok(())
    });
}

#[test]
fn a_crash_wakes_a_future() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        fail_next("cuEventSynchronize", 700);
        assert_fails(block_on(gpu.done()), ErrorKind::DeviceFault, &["ILLEGAL_ADDRESS"]);
        assert_fails(block_on(gpu.done()), ErrorKind::DeviceFault, &["failed earlier"]);
        Ok(())
    });
}

#[test]
fn peers_are_enabled_in_one_direction_for_both_kinds_of_memory() {
    with_stand_in("devices=2", || {
        let (here, there) = (Gpu::open(0)?, Gpu::open(1)?);
        let (x, mut y) = (there.zeros(1)?, here.zeros(1)?);
        here.enable_peer_access(&there)?;
        square(here.grid(1, 1), &x, &mut y)?;
        assert_eq!(
            calls_about(&["EnablePeer", "SetAccess", "Record", "Wait"]),
            [
                "cuCtxEnablePeerAccess 0x100 to 0x101",
                "cuMemPoolSetAccess pool 1 for GPU 0",
                "cuEventRecord s2 e1",
                "cuStreamWaitEvent s1 e1"
            ]
        );
        Ok(())
    });
}

#[test]
fn a_peer_also_reaches_the_pool_that_another_library_has_chosen() {
    with_stand_in("devices=2,own_pool=10", || {
        Gpu::open(0)?.enable_peer_access(&Gpu::open(1)?)?;
        let opened = ["pool 1", "pool 11"].map(|it| format!("cuMemPoolSetAccess {it} for GPU 0"));
        assert_eq!(calls_about(&["SetAccess"]), opened);
        Ok(())
    });
}

#[test]
fn devices_with_no_link_can_still_copy() {
    with_stand_in("devices=2,linked=0", || {
        let (here, there) = (Gpu::open(0)?, Gpu::open(1)?);
        assert_fails(here.enable_peer_access(&there), ErrorKind::Unsupported, &["GPU 1", "`copy`"]);
        assert_eq!(here.duplicate(&there.filled(1, 5)?)?.to_vec()?, [5]);
        Ok(())
    });
}

/// The launch's call, up to its arguments.
fn call_for(gpu: &Gpu, launch: Launch<'_>) -> Result<String> {
    shape(launch, &mut gpu.zeros(6)?)?;
    Ok(calls_about(&["Launch"])[0].split(" 0 0x").next().unwrap().to_owned())
}

#[test]
fn each_launch_mode_reaches_the_driver() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        // SAFETY: the stand-in runs nothing.
        let all = unsafe { gpu.grid((2, 2), 32).cooperative().cluster((2, 1)).overlapping() };
        assert_eq!(
            [gpu.grid(8, 1024).cooperative(), gpu.over(193).cluster(4), all]
                .map(|it| call_for(&gpu, it).unwrap()),
            [
                "cuLaunchCooperativeKernel s1 shape <8,1,1> <1024,1,1>",
                "cuLaunchKernelEx 4=[4, 1, 1] s1 shape <4,1,1> <192,1,1>",
                "cuLaunchKernelEx 2=[1, 0, 0] 4=[2, 1, 1] 6=[1, 0, 0] s1 shape <2,2,1> <32,1,1>",
            ]
        );
        for (launch, phrase) in [
            (gpu.grid(9, 1024).cooperative(), "holds 8"),
            (gpu.grid(3, 32).cluster(2), "no multiple"),
            (gpu.grid(2, 32).cluster(-2), "negative"),
        ] {
            assert_fails(call_for(&gpu, launch), ErrorKind::InvalidLaunch, &[phrase]);
        }
        Ok(())
    });
}

#[test]
fn an_older_gpu_has_no_clusters_and_no_overlap() {
    with_stand_in("capability=80", || {
        let gpu = Gpu::open(0)?;
        // SAFETY: the stand-in runs nothing.
        for launch in [gpu.grid(2, 32).cluster(2), unsafe { gpu.grid(2, 32).overlapping() }] {
            assert_fails(call_for(&gpu, launch), ErrorKind::Unsupported, &["`shape`", "sm_90"]);
        }
        Ok(())
    });
}
