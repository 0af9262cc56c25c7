//! Two real processes. The second is this test again, and the two talk over a pair of sockets.

#![cfg(unix)]

use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};

use cudarun::ipc::{IpcBuffer, IpcEvent, IpcHandle};
use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::reporting::increment;

const MARK: &str = "CUDARUN_TEST_OTHER_PROCESS";

struct Link(UnixStream);

impl Link {
    /// Starts the other process, or is it and gets no child.
    fn open(test: &str) -> (Self, Option<Child>) {
        if std::env::var_os(MARK).is_some() {
            return (Self(std::io::stdin().as_fd().try_clone_to_owned().unwrap().into()), None);
        }
        let (ours, theirs) = UnixStream::pair().unwrap();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([test, "--include-ignored", "--nocapture"]).env(MARK, "1");
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
        (Self(ours), Some(command.spawn().unwrap()))
    }

    fn send(&mut self, handle: &IpcHandle) {
        self.0.write_all(&handle.to_bytes()).unwrap();
    }

    fn receive(&mut self) -> Result<IpcHandle> {
        let mut bytes = [0; IpcHandle::BYTES];
        self.0.read_exact(&mut bytes).unwrap();
        IpcHandle::from_bytes(&bytes)
    }

    /// Returns when both processes have come to it.
    fn meet(&mut self) {
        self.0.write_all(&[0]).unwrap();
        self.0.read_exact(&mut [0]).unwrap();
    }
}

/// Keeps the stream busy for far longer than a message takes, so that a missing wait shows.
fn delay(gpu: &Gpu) -> Result<()> {
    let mut scratch = gpu.zeros::<u8>(1 << 30)?;
    (0..300).try_for_each(|_| gpu.zero(&mut scratch))
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_two_processes_take_turns_on_one_buffer() -> Result<()> {
    const LEN: usize = 1 << 20;
    let (mut link, child) = Link::open("gpu_two_processes_take_turns_on_one_buffer");
    let gpu = Gpu::open(0)?;
    let (mut shared, event) = if child.is_some() {
        let (shared, event) = (IpcBuffer::<u32>::zeros(&gpu, LEN)?, IpcEvent::new(&gpu)?);
        link.send(shared.handle());
        link.send(event.handle());
        (shared, event)
    } else {
        let (memory, event) = (link.receive()?, link.receive()?);
        // SAFETY: the other process keeps both until the last meeting.
        unsafe { (IpcBuffer::open(&gpu, &memory)?, IpcEvent::open(&gpu, &event)?) }
    };
    for turn in 0..6 {
        let is_ours = (turn % 2 == 0) == child.is_some();
        if is_ours {
            event.hold(&gpu)?;
            let old = gpu.duplicate(&shared)?;
            delay(&gpu)?;
            increment(gpu.over(LEN), &old, &mut shared)?;
            event.record(&gpu)?;
        }
        link.meet();
    }
    event.sync()?;
    assert!(event.is_done()? && shared.to_vec()? == vec![6; LEN]);
    let Some(mut child) = child else {
        shared.close()?;
        link.meet();
        return Ok(());
    };
    link.meet();
    assert!(child.wait().unwrap().success());
    shared.close()
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_stale_handles_are_errors() -> Result<()> {
    let (mut link, child) = Link::open("gpu_stale_handles_are_errors");
    let (gpu, invalid) = (Gpu::open(0)?, ErrorKind::InvalidArgument);
    let Some(mut child) = child else {
        let (dropped, closed) =
            (IpcBuffer::<u32>::zeros(&gpu, 5)?, IpcBuffer::<u32>::zeros(&gpu, 5)?);
        let event = IpcEvent::new(&gpu)?;
        let stale = [dropped.handle(), closed.handle(), event.handle()].map(IpcHandle::clone);
        drop((dropped, event));
        closed.close()?;
        // These take the places of the others.
        let (mut kept, event) = (IpcBuffer::<u32>::zeros(&gpu, 5)?, IpcEvent::new(&gpu)?);
        gpu.fill(&mut kept, 3)?;
        gpu.sync()?;
        stale.iter().chain([kept.handle(), event.handle()]).for_each(|handle| link.send(handle));
        // SAFETY: it fails before it uses the handle.
        assert_fails(unsafe { IpcBuffer::<u32>::open(&gpu, kept.handle()) }, invalid, &["own"]);
        link.meet();
        // It ends as a crash would, with its handles still listed.
        std::process::exit(0);
    };
    // SAFETY: the other process keeps what it has until they meet.
    let buffer = |handle| unsafe { IpcBuffer::<u32>::open(&gpu, handle) };
    // SAFETY: as above.
    let event = |handle| unsafe { IpcEvent::open(&gpu, handle) };
    let handles = (0..5).map(|_| link.receive()).collect::<Result<Vec<_>>>()?;
    assert_fails(buffer(&handles[0]), invalid, &["stale", "dropped"]);
    assert_fails(buffer(&handles[1]), invalid, &["stale", "dropped"]);
    assert_fails(event(&handles[2]), invalid, &["stale", "dropped"]);
    let (first, second) = (buffer(&handles[3])?, buffer(&handles[3])?);
    first.close()?;
    assert_eq!(second.to_vec()?, [3; 5]);
    second.close()?;
    assert!(event(&handles[4])?.is_done()?);

    link.meet();
    assert!(child.wait().unwrap().success());
    assert_fails(buffer(&handles[3]), invalid, &["stale", "ended"]);
    assert_fails(event(&handles[4]), invalid, &["stale", "ended"]);
    assert_eq!(gpu.filled(2, 1u8)?.to_vec()?, [1, 1]);
    Ok(())
}
