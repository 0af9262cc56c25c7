//! The format of a handle, which needs no device.

use cudarun::ipc::{IpcBuffer, IpcEvent, IpcHandle};
use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::{assert_fails, handle};

#[test]
fn format_1_is_read_and_written() -> Result<()> {
    for (words, len) in [([1, 1, 4, 1000, 7, 99], Some(1000)), ([1, 2, 0, 0, 8, 99], None)] {
        let bytes = handle::bytes(words, 5, 6);
        let read = IpcHandle::from_bytes(&bytes)?;
        assert_eq!((read.buffer_len(), &read.to_bytes()[..]), (len, &bytes[..]));
    }
    Ok(())
}

#[test]
fn any_damage_is_an_error() {
    let (good, invalid) = (handle::bytes([1, 1, 4, 1000, 7, 99], 5, 6), ErrorKind::InvalidArgument);
    for len in 0..good.len() {
        assert_fails(IpcHandle::from_bytes(&good[..len]), invalid, &["not an `IpcHandle`"]);
    }
    for bit in 0..8 * good.len() {
        let mut bad = good.clone();
        bad[bit / 8] ^= 1 << (bit % 8);
        assert!(IpcHandle::from_bytes(&bad).is_err(), "bit {bit}");
    }
    assert_fails(IpcHandle::from_bytes(&[&good[..], b"\n"].concat()), invalid, &["193, not 192"]);
    assert_fails(
        IpcHandle::from_bytes(&handle::bytes([1, 3, 0, 0, 0, 0], 5, 6)),
        invalid,
        &["kind 3"],
    );
    let newer = handle::bytes([2, 1, 4, 1000, 7, 99], 5, 6);
    assert_fails(IpcHandle::from_bytes(&newer[..40]), ErrorKind::Unsupported, &["format 2"]);
}

#[test]
fn the_emulator_shares_nothing() -> Result<()> {
    let (gpu, lacking) = (Gpu::emulated()?, ErrorKind::Unsupported);
    assert_fails(IpcBuffer::<u8>::zeros(&gpu, 1), lacking, &["another process", "real GPU"]);
    assert_fails(IpcEvent::new(&gpu), lacking, &["another process"]);
    let handle = IpcHandle::from_bytes(&handle::bytes([1, 1, 1, 1, 0, 0], 5, 6))?;
    // SAFETY: it fails before it uses the handle.
    assert_fails(unsafe { IpcBuffer::<u8>::open(&gpu, &handle) }, lacking, &["another process"]);
    Ok(())
}
