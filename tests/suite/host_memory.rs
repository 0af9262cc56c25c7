//! Pinned, registered and managed memory.

use cudarun::prelude::*;
use cudarun::{Attribute, EmulatorOptions, ErrorKind, HostBuffer, Result};
use cudarun_tests::assert_fails;

use crate::twins::*;

const LEN: usize = 64;

/// Zeros in each kind of memory that the device has.
fn each_kind(gpu: &Gpu) -> Result<Vec<HostBuffer<u32>>> {
    let mut kinds = vec![gpu.pinned(LEN)?, gpu.register(&mut vec![0; LEN])?];
    if gpu.attribute(Attribute::CONCURRENT_MANAGED_ACCESS)? != 0 {
        kinds.push(gpu.managed(LEN)?);
    }
    Ok(kinds)
}

#[test]
fn a_guard_waits_for_the_work_before_it() -> Result<()> {
    let gpu = Gpu::auto()?;
    for mut shared in each_kind(&gpu)? {
        assert_eq!(*shared.host()?, [0; LEN]);
        shared.host_mut()?.fill(1);
        let mut seen = gpu.zeros(LEN)?;
        slow_copy(gpu.grid(1, 32), &shared, &mut seen, 2000)?;
        shared.host_mut()?.fill(2);
        slow_copy(gpu.stream()?.grid(1, 32), &seen, &mut shared, 2000)?;
        let (first, second) = (shared.host()?, shared.host()?);
        assert_eq!([&*first, &*second], [[1; LEN]; 2]);
    }
    Ok(())
}

#[test]
fn every_verb_works_on_host_memory() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (mut shared, mut twin) in each_kind(&gpu)?.into_iter().zip(each_kind(&gpu)?) {
        gpu.fill(&mut shared, 5)?;
        gpu.zero(&mut shared.slice_mut(..1))?;
        shared.slice_mut(1..2).write(&[1])?;
        gpu.copy(&gpu.upload(&[2])?, &mut shared.slice_mut(2..3))?;
        gpu.copy(&shared, &mut twin)?;
        assert_eq!(twin.slice(..4).to_vec()?, [0, 1, 2, 5]);
        assert_eq!(gpu.duplicate(&twin)?.to_vec()?, shared.into_vec()?);
    }
    Ok(())
}

#[test]
fn device_work_under_a_live_or_forgotten_guard_is_refused() -> Result<()> {
    let gpu = Gpu::auto()?;
    for mut shared in each_kind(&gpu)? {
        let mut device = gpu.filled(LEN, 3)?;
        let graph = gpu.capture(|s| s.copy(&device, &mut shared))?;
        graph.launch()?;
        gpu.copy(&shared, &mut device)?;

        let guard = shared.host()?;
        assert_fails(graph.launch(), ErrorKind::InvalidLaunch, &["guard on `to`"]);
        assert_fails(gpu.copy(&shared, &mut device), ErrorKind::InvalidArgument, &["`from`"]);
        assert_fails(shared.to_vec(), ErrorKind::InvalidArgument, &["guard"]);
        assert_eq!(*guard, [3; LEN]);
        drop(guard);
        graph.launch()?;

        std::mem::forget(shared.host_mut()?);
        let launch = slow_copy(gpu.grid(1, 32), &device, &mut shared, 0);
        assert_fails(launch, ErrorKind::InvalidLaunch, &["guard on `to`"]);
        assert_fails(graph.launch(), ErrorKind::InvalidLaunch, &["guard"]);
    }
    Ok(())
}

#[test]
fn a_registered_vec_comes_back_as_it_is_unless_a_graph_has_it() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut values = vec![1u32; LEN];
    let place = values.as_ptr();
    let mut registered = gpu.register(&mut values)?;
    let seen = gpu.duplicate(&registered)?;
    slow_copy(gpu.grid(1, 32), &gpu.filled(LEN, 2)?, &mut registered, 2000)?;
    assert!(values.is_empty());
    let mut values = registered.into_vec()?;
    assert_eq!((values.as_ptr(), values[0], seen.to_vec()?[0]), (place, 2, 1));

    let mut registered = gpu.register(&mut values)?;
    let graph = gpu.capture(|s| s.copy(&seen, &mut registered))?;
    let values = registered.into_vec()?;
    graph.launch().and_then(|()| gpu.sync())?;
    assert_eq!(values, [2; LEN]);
    Ok(())
}

#[test]
fn a_vec_that_cannot_be_registered_is_not_lost() -> Result<()> {
    let gpu = EmulatorOptions::new().memory(LEN).open()?;
    let mut values = vec![7u32; LEN];
    assert_fails(gpu.register(&mut values), ErrorKind::OutOfMemory, &["cannot map 256 bytes"]);
    assert_eq!(values, [7; LEN]);
    Ok(())
}

#[test]
fn memory_dropped_in_mid_copy_stays_until_it_ends() -> Result<()> {
    let gpu = Gpu::auto()?;
    for mut shared in each_kind(&gpu)? {
        shared.host_mut()?.fill(4);
        let mut seen = gpu.zeros(LEN)?;
        slow_copy(gpu.grid(1, 32), &shared, &mut seen, 5000)?;
        drop(shared);
        let _successors = each_kind(&gpu)?;
        assert_eq!(seen.to_vec()?, [4; LEN]);
    }
    Ok(())
}

#[test]
fn elements_may_be_none_or_empty() -> Result<()> {
    let gpu = Gpu::auto()?;
    assert!(gpu.pinned::<u8>(0)?.host()?.is_empty());
    assert_eq!(gpu.register(&mut vec![Empty; 3])?.into_vec()?.len(), 3);
    Ok(())
}

#[test]
fn elements_may_be_aligned_to_more_than_a_page() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8192))]
    struct Aligned(u8);

    let gpu = Gpu::auto()?;
    let mut aligned = gpu.pinned::<Aligned>(2)?;
    aligned.host_mut()?[1] = Aligned(9);
    assert!(aligned.host()?.as_ptr().is_aligned());
    assert_eq!(gpu.duplicate(&aligned)?.to_vec()?[1].0, 9);
    Ok(())
}

#[test]
fn copies_and_fills_of_pinned_memory_may_be_larger_than_their_relay() -> Result<()> {
    let gpu = Gpu::auto()?;
    let len = if gpu.is_emulated() { 3000 } else { 3_000_001 };
    let (mut from, mut to) = (gpu.pinned::<[u16; 3]>(len)?, gpu.pinned(len)?);
    gpu.fill(&mut from.slice_mut(1..), [1, 2, 3])?;
    gpu.copy(&from, &mut to)?;
    let found = to.host()?;
    assert!(found[0] == [0; 3] && found[1..].iter().all(|&it| it == [1, 2, 3]));
    drop(found);

    let mut from = gpu.register(&mut (0..len as u64).collect())?;
    let mut to = gpu.pinned::<u64>(len)?;
    for (width, pitch) in [(7, 10), (len / 2 - 1, len / 2)] {
        gpu.zero(&mut to)?;
        gpu.copy_2d(&from, pitch, &mut to, width, (width, len / pitch))?;
        let expected = (0..len / pitch * width).map(|i| (i / width * pitch + i % width) as u64);
        assert!(to.host()?.iter().copied().zip(expected).all(|(found, it)| found == it));
    }
    from.host_mut()?[0] = 5;
    assert_eq!(cudarun_tests::executor::block_on(gpu.download(&from.slice(..2)))?, [5, 1]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_work_on_pinned_memory_is_only_queued() {
    /// It gives up after some seconds, and says whether the host let it go before that.
    #[kernel(block = 1)]
    fn hold(flag: &mut [u32], was_let_go: &mut [u32]) {
        for _ in 0..10_000_000 {
            if atomic::load(&mut flag[0]) != 0 {
                was_let_go[0] = 1;
                return;
            }
        }
    }
    // Another test's load of a module would wait for the kernel.
    cudarun_tests::isolate::isolated(
        |_| {},
        || {
            let gpu = Gpu::open(0)?;
            let (from, mut to) = (gpu.pinned::<[u32; 2]>(1024)?, gpu.pinned(1024)?);
            let mut work = || {
                gpu.copy(&from, &mut to)?;
                gpu.copy_2d(&from, 4, &mut to, 4, (2, 8))?;
                drop(gpu.download(&from));
                gpu.fill(&mut to, [1, 2])
            };
            work().and_then(|()| gpu.sync())?;
            let (mut flag, mut was_let_go) = (gpu.pinned::<u32>(1)?, gpu.zeros(1)?);
            let place = flag.host_mut()?.as_mut_ptr();
            hold(gpu.over(1), &mut flag, &mut was_let_go)?;
            work()?;
            // SAFETY: the word is alive, and the kernel only loads it atomically.
            unsafe { place.write_volatile(1) };
            assert_eq!(was_let_go.to_vec()?, [1]);
            Ok(())
        },
    );
}
