//! Memory and events for other processes. The test plays the other process, with the stand-in's own calls.

use cudarun::ipc::{IpcBuffer, IpcEvent, IpcHandle};
use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::{assert_fails, handle};

use crate::harness::*;
use crate::injection::fail_each_call_beside;

const INVALID: ErrorKind = ErrorKind::InvalidArgument;

/// Memory that is not cudarun's, and starts with `words`.
fn foreign(words: &[u64]) -> u64 {
    let mut address = 0;
    // SAFETY: that is its type.
    let allocate = unsafe { symbol::<extern "C" fn(&mut u64, usize) -> u32>("cuMemAlloc_v2") };
    assert_eq!(allocate(&mut address, 256), 0);
    store(address, words);
    address
}

fn store(address: u64, words: &[u64]) {
    // SAFETY: that is its type.
    let copy = unsafe {
        symbol::<extern "C" fn(u64, *const u64, usize, usize) -> u32>("cuMemcpyHtoDAsync_v2")
    };
    assert_eq!(copy(address, words.as_ptr(), size_of_val(words), 0), 0);
}

/// The other process's directory, its buffer of `[7u64, 8, 9]` and its event.
fn offer() -> Result<(u64, IpcHandle, IpcHandle)> {
    let directory = foreign(&[0]);
    let memory = handle::bytes([1, 1, 8, 3, 0, 55], foreign(&[7, 8, 9]), directory);
    let event = handle::bytes([1, 2, 0, 0, 1, 56], 1, directory);
    store(directory, &[handle::seal(&memory), handle::seal(&event)]);
    Ok((directory, IpcHandle::from_bytes(&memory)?, IpcHandle::from_bytes(&event)?))
}

fn open<T: DeviceCopy>(gpu: &Gpu, handle: &IpcHandle) -> Result<IpcBuffer<T>> {
    // SAFETY: the stand-in checks every handle and address.
    unsafe { IpcBuffer::open(gpu, handle) }
}

fn open_event(gpu: &Gpu, handle: &IpcHandle) -> Result<IpcEvent> {
    // SAFETY: as above.
    unsafe { IpcEvent::open(gpu, handle) }
}

#[test]
fn only_whole_blocks_of_zeros_are_exported_and_none_is_the_pools() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        let (empty, mut large) =
            (IpcBuffer::<u8>::zeros(&gpu, 0)?, IpcBuffer::<u32>::zeros(&gpu, 600_000)?);
        // The second is the directory.
        let expected =
            [2 << 20, 2 << 20, 4 << 20].map(|bytes| format!("cuIpcGetMemHandle {bytes} zeros"));
        assert_eq!(calls_about(&["cuIpc"]), expected);
        assert_eq!((empty.len(), large.len(), gpu.pool_stats()?.reserved), (0, 600_000, 0));
        assert_fails(open::<u8>(&gpu, empty.handle()), INVALID, &["this process's own"]);
        assert_fails(IpcBuffer::<u32>::zeros(&gpu, usize::MAX), ErrorKind::OutOfMemory, &[]);

        gpu.zero(&mut large)?;
        calls();
        drop(large);
        gpu.memory()?;
        assert_eq!(calls_about(&["Free", "Synchronize"]), [""; 0]);
        Ok(())
    });
}

#[test]
fn a_handle_is_listed_until_its_buffer_drops() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        let buffer = IpcBuffer::<u32>::zeros(&gpu, 1)?;
        let bytes = buffer.handle().to_bytes();
        let directory =
            DevicePtr::from_address(u64::from_le_bytes(bytes[120..128].try_into().unwrap()));
        // SAFETY: the directory is never freed.
        let first_slot = || unsafe { gpu.borrow_memory::<u64, _>(directory, 1, |it| it.to_vec()) };
        assert_eq!(first_slot()?, [handle::seal(&bytes)]);
        drop(buffer);
        assert_eq!(first_slot()?, [0]);
        let event = IpcEvent::new(&gpu)?;
        assert_eq!(first_slot()?, [handle::seal(&event.handle().to_bytes())]);
        Ok(())
    });
}

#[test]
fn a_wrong_or_stale_handle_never_reaches_the_driver() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        let (directory, memory, event) = offer()?;
        assert_fails(open::<u32>(&gpu, &memory), INVALID, &["8 bytes", "`u32` has 4"]);
        assert_fails(open::<u64>(&gpu, &event), INVALID, &["IpcEvent::open"]);
        assert_fails(open_event(&gpu, &memory), INVALID, &["IpcBuffer::open"]);
        assert_fails(gpu.capture(|_| open::<u64>(&gpu, &memory).map(drop)), INVALID, &["capture"]);
        assert_eq!(calls_about(&["cuIpc"]), [""; 0]);

        store(directory, &[0, 1]);
        assert_fails(open::<u64>(&gpu, &memory), INVALID, &["stale", "dropped"]);
        assert_fails(open_event(&gpu, &event), INVALID, &["stale", "dropped"]);
        assert_eq!(
            calls_about(&["cuIpc"]),
            ["cuIpcOpenMemHandle_v2", "cuIpcCloseMemHandle"].repeat(2)
        );
        let orphan = IpcHandle::from_bytes(&handle::bytes([1, 1, 8, 3, 0, 55], 1, 1))?;
        assert_fails(open::<u64>(&gpu, &orphan), INVALID, &["stale", "ended"]);
        fail_next("cuIpcOpenMemHandle_v2", 217);
        assert_fails(
            open::<u64>(&gpu, &memory),
            ErrorKind::Unsupported,
            &["GPU that has the memory"],
        );
        Ok(())
    });
}

#[test]
fn closing_waits_for_the_work_and_not_for_a_graph() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        let (_, memory, _) = offer()?;
        let (mut first, mut second) = (open::<u64>(&gpu, &memory)?, open::<u64>(&gpu, &memory)?);
        gpu.zero(&mut first)?;
        let _graph = gpu.capture(|s| s.zero(&mut second))?;
        calls();
        first.close()?;
        assert_fails(second.close(), INVALID, &["drop the graph"]);
        assert_eq!(
            calls_about(&["cuIpc", "Synchronize"]),
            ["cuStreamSynchronize s1", "cuIpcCloseMemHandle"]
        );
        Ok(())
    });
}

#[test]
fn a_system_that_cannot_share_says_so() {
    with_stand_in("ipc=0", || {
        assert_fails(IpcEvent::new(&*Gpu::open(0)?), ErrorKind::Unsupported, &["cannot share"]);
        Ok(())
    });
}

#[test]
fn each_failure_is_an_error_and_leaks_nothing() {
    with_stand_in("memory=90000000", || {
        let gpu = Gpu::open(0)?;
        let (_, memory, event) = offer()?;
        // There are two directories, a stream for ours, and the other's buffer. A drop cannot tell of a failed unlisting.
        fail_each_call_beside(&gpu, 4, &["cuMemcpyHtoD"], |gpu| {
            let (mut ours, our_event) = (IpcBuffer::zeros(gpu, 3)?, IpcEvent::new(gpu)?);
            let (theirs, their_event) = (open::<u64>(gpu, &memory)?, open_event(gpu, &event)?);
            their_event.hold(gpu)?;
            gpu.copy(&theirs, &mut ours)?;
            our_event.record(gpu)?;
            our_event.sync()?;
            assert_eq!(ours.to_vec()?, [7, 8, 9]);
            theirs.close().and(ours.close())
        })
    });
}
