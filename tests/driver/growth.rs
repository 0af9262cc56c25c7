//! Shaped copies and growable buffers.

use cudarun::prelude::*;
use cudarun::{ErrorKind, MemoryOptions};
use cudarun_tests::assert_fails;
use cudarun_tests::strided::check_random_copies;

use crate::harness::*;
use crate::injection::{fail_after, fail_each_call};

#[test]
fn random_views_are_copied_with_only_what_the_driver_takes() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        check_random_copies::<3>(&gpu, 100)?;
        check_random_copies::<4>(&gpu, 50)?;
        assert!(calls().iter().all(|call| !call.ends_with("(refused)")));
        Ok(())
    });
}

#[test]
fn a_shaped_copy_takes_few_calls() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        let (from, mut to) = (gpu.zeros::<u8>(100_000)?, gpu.zeros(100_000)?);
        let mut copies = |shape: [usize; 3], strides| {
            let mut target = to.slice_mut(..shape.iter().product::<usize>());
            calls();
            gpu.copy_shaped(from.strided(shape, strides), target.shaped_mut(shape))?;
            let all = calls_about(&["cuMemcpy"]);
            cudarun::Result::<_>::Ok((all[0].split(' ').next().unwrap().to_owned(), all.len()))
        };
        let (plain, rows, volume) = ("cuMemcpyAsync", "cuMemcpy2DAsync_v2", "cuMemcpy3DAsync_v2");
        assert_eq!(copies([10, 20, 30], [600, 30, 1])?, (plain.into(), 1));
        assert_eq!(copies([10, 20, 30], [800, 40, 1])?, (rows.into(), 1));
        assert_eq!(copies([10, 20, 30], [1000, 40, 1])?, (volume.into(), 1));
        // Exchanged axes, sliding windows, and one row repeated.
        assert_eq!(copies([3, 200, 4], [4, 12, 1])?, (rows.into(), 3));
        assert_eq!(copies([1, 1000, 4], [0, 1, 1])?, (rows.into(), 4));
        assert_eq!(copies([32, 32, 4], [0, 0, 1])?, (plain.into(), 11));
        fail_next(volume, 1);
        assert_eq!(copies([10, 20, 30], [1000, 40, 1])?, (volume.into(), 11));
        Ok(())
    });
}

#[test]
fn growing_never_waits_and_shrinking_waits_before_it_unmaps() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let mut cache = gpu.growable::<u8>(1 << 30)?;
        let mapping = || calls_about(&["cuMemCreate", "cuMemUnmap", "AddressFree", "Synchronize"]);
        for len in [1, 4096, 4097, 20_000] {
            gpu.resize(&mut cache, len, 1)?;
        }
        let made = |bytes| format!("cuMemCreate {bytes} on GPU 0");
        assert_eq!(mapping(), [4096, 4096, 12288].map(made));
        cache.truncate(4097);
        cache.shrink_to_fit()?;
        assert_eq!(mapping(), ["cuStreamSynchronize s1", "cuMemUnmap 12288"]);

        gpu.zero(&mut cache)?;
        drop(cache);
        gpu.memory()?;
        assert_eq!(mapping(), [""; 0]);
        gpu.sync()?;
        gpu.memory()?;
        assert_eq!(mapping()[1..], ["cuMemUnmap 4096", "cuMemUnmap 4096", "cuMemAddressFree"]);
        Ok(())
    });
}

#[test]
fn growth_takes_the_pools_spare_memory_and_gives_back_a_failed_try() {
    with_stand_in("memory=50000000", || {
        let gpu = Gpu::open(0)?;
        drop(gpu.zeros::<u8>(40_000_000)?);
        let mut cache = gpu.growable::<u8>(1 << 30)?;
        cache.reserve(12 << 20)?;
        assert_fails(cache.reserve(60 << 20), ErrorKind::OutOfMemory, &["cannot allocate"]);
        assert_eq!((cache.capacity(), gpu.memory()?.free), (12 << 20, 50_000_000 - (12 << 20)));
        // Each try gets one call further, into a second piece.
        for successes in 0.. {
            fail_after(successes);
            if cache.reserve(45 << 20).is_ok() {
                assert!(successes > 8);
                break;
            }
            assert_eq!(cache.capacity(), 12 << 20);
        }
        fail_after(-1);
        assert_fails(gpu.growable::<u8>(1 << 41), ErrorKind::OutOfMemory, &["addresses"]);
        Ok(())
    });
}

#[test]
fn a_peer_reaches_the_pieces_from_before_and_after_it_was_enabled() {
    with_stand_in("devices=2", || {
        let (ours, theirs) = (Gpu::open(0)?, Gpu::open(1)?);
        let mut cache = theirs.growable::<u8>(1 << 20)?;
        theirs.resize(&mut cache, 8192, 1)?;
        ours.append(&mut cache, &ours.filled(1, 2)?)?;
        assert_eq!(calls_about(&["cuMemcpyPeer"]).len(), 1);
        ours.enable_peer_access(&theirs)?;
        cache.reserve(4096)?;
        theirs.growable::<u8>(1)?.reserve(1)?;
        let granted =
            calls_about(&["cuMemSetAccess"]).into_iter().filter(|it| it.ends_with("GPU 0"));
        let expected = [12288, 4096, 4096].map(|bytes| format!("cuMemSetAccess {bytes} for GPU 0"));
        assert_eq!(granted.collect::<Vec<_>>(), expected);
        Ok(())
    });
}

#[test]
fn a_device_without_virtual_memory_says_so() {
    with_stand_in("virtual=0", || {
        assert_fails(
            Gpu::open(0)?.growable::<u8>(1),
            ErrorKind::Unsupported,
            &["no virtual memory"],
        );
        Ok(())
    });
}

#[test]
fn each_failure_is_an_error_and_leaks_nothing() {
    with_stand_in("memory=20000000", || {
        fail_each_call(MemoryOptions::new(), |gpu| {
            let (mut cache, mut image) = (gpu.growable::<u8>(1 << 20)?, gpu.pitched([3, 3, 3])?);
            gpu.resize(&mut cache, 64, 1)?;
            gpu.append(&mut cache, &gpu.zeros(5000)?)?;
            cache.truncate(64);
            cache.shrink_to_fit()?;
            gpu.copy_shaped(cache.shaped([4; 3]).slice([0..3, 0..3, 0..3]), image.view_mut())?;
            image.view_mut().slice_axis(2, 1..).write(&[2; 18])?;
            assert_eq!(image.view().to_vec()?, [1, 2, 2].repeat(9));
            Ok(())
        })
    });
}
