//! Lets other code queue work on our streams and buffers, ordered like a launch.

use std::cell::Cell;
use std::ffi::c_void;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::backend::{Address, StreamId};
use crate::error::Result;
use crate::ordering::timeline::{Detail, Kind, Label};
use crate::ordering::{Access, Claim, Command};
use crate::{Slice, Stream};

/// A slice that other code is about to read or write, for [`Stream::with_raw`].
#[must_use]
pub struct Use<'a> {
    pub(super) claim: Claim<'a>,
    pub(crate) address: Address,
}

impl<'a> Use<'a> {
    /// The work only reads `slice`.
    pub fn read<T>(slice: &'a Slice<T>) -> Self {
        Self { claim: slice.claim("a slice", Access::Read), address: slice.address() }
    }

    /// The work may read and write `slice`.
    pub fn write<T>(slice: &'a mut Slice<T>) -> Self {
        Self { claim: slice.claim("a slice", Access::Write), address: slice.address() }
    }

    pub(crate) fn split<const N: usize>(uses: [Self; N]) -> ([Claim<'a>; N], [Address; N]) {
        (uses.each_ref().map(|it| it.claim), uses.map(|it| it.address))
    }
}

impl fmt::Debug for Use<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:#x}", self.claim.access, self.address)
    }
}

impl Stream {
    /// Gives `work` the `CUstream` and each slice's address, with the device's context current.
    ///
    /// What it queues on that stream is treated like a launch that takes those slices: it is ordered
    /// with their other uses, keeps their memory, inherits a kernel's panic, and is recorded by a
    /// capture. The stream and the addresses are valid only for that. `work` may call cudarun.
    ///
    /// ```no_run
    /// # unsafe fn their_copy(_: u64, _: u64, _: usize, _: *mut std::ffi::c_void) {}
    /// use cudarun::raw::Use;
    ///
    /// let gpu = cudarun::Gpu::open(0)?;
    /// let (x, mut y) = (gpu.filled(100, 1u8)?, gpu.zeros::<u8>(100)?);
    /// gpu.with_raw([Use::read(&x), Use::write(&mut y)], |stream, [x, y]| {
    ///     unsafe { their_copy(y, x, 100, stream) };
    ///     Ok(())
    /// })?;
    /// # cudarun::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a slice is out of the device's reach
    /// or the host has a guard on it, and whatever `work` returns.
    pub fn with_raw<T, const N: usize>(
        &self,
        uses: [Use<'_>; N],
        work: impl FnOnce(*mut c_void, [u64; N]) -> Result<T>,
    ) -> Result<T> {
        let (mut claims, addresses) = Use::split(uses);
        self.lend("with_raw", &mut claims, |stream| work(stream as *mut c_void, addresses))
    }

    /// Has `work` queue on the raw stream, between the waits that `claims` need and the record of it.
    pub(crate) fn lend<T>(
        &self,
        name: &'static str,
        claims: &mut [Claim<'_>],
        work: impl FnOnce(usize) -> Result<T>,
    ) -> Result<T> {
        let (primary, command) = (self.context().device.primary(name)?, Command::Foreign(name));
        let work = |stream: StreamId| primary.within(|| work(stream.0));
        if self.active_capture().is_none() {
            // Other code may block or call back, so it runs with no buffer locked. The caller's
            // borrows keep conflicting work out of the gap.
            let stream = self.queue().call(|_, stream| Ok(stream))?;
            self.submit(command, claims, |_, _| Ok(()))?;
            let record = || {
                // Work that cannot be recorded, as under a new host guard, must not be left running.
                self.submit(command, claims, |_, _| Ok(())).inspect_err(|_| _ = self.queue().sync())
            };
            let label = Label::new(Kind::Library, name, Detail::None);
            return finally(|| self.queue().timed(label, || work(stream)), record);
        }
        // Only inside `submit` is the capture sure not to end. It must keep the buffers even if `work`
        // fails or unwinds, as part of it may have been recorded.
        let (work, outcome) = (Cell::new(Some(work)), Cell::new(None));
        self.submit(command, claims, |_, stream| {
            outcome.set(work.take().map(|work| catch_unwind(AssertUnwindSafe(|| work(stream)))));
            Ok(())
        })?;
        let outcome = outcome.take().expect("a `submit` that succeeds has run its work once");
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

/// Runs `work` and then `after`, even if `work` fails or unwinds with part of it queued.
pub(crate) fn finally<T>(
    work: impl FnOnce() -> Result<T>,
    after: impl FnOnce() -> Result<()>,
) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let finished = after();
    let value = outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
    finished.map(|()| value)
}
