//! What other CUDA code needs of a device, and what we ask about that code's handles.

use super::api::{Context, Stream};
use super::status::Status;
use super::{Driver, PrimaryContext};
use crate::backend::{Address, StreamId};
use crate::error::Result;

impl PrimaryContext {
    pub fn raw(&self) -> usize {
        self.handle.0
    }

    /// Runs `work` with this context current, as NVIDIA's libraries expect.
    pub fn within<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _entered = self.enter_relaxed()?;
        work()
    }

    /// Copies between two devices' memory in the form that needs no peer access. A graph cannot hold it.
    pub fn copy_between(
        &self,
        stream: StreamId,
        (source, from): (&Self, Address),
        (target, to): (&Self, Address),
        bytes: usize,
    ) -> Result<()> {
        let stream = Stream(stream.0);
        queue!(self, cuMemcpyPeerAsync(to, target.handle, from, source.handle, bytes, stream))
    }

    /// Whether work on a live stream would go into a capture, or spoil one.
    pub fn is_capturing(&self, stream: StreamId) -> Result<bool> {
        let mut capture = 0;
        let status = queue!(self, try_call!(cuStreamIsCapturing(Stream(stream.0), &mut capture)))?;
        let is_apart =
            self.answer("cuStreamIsCapturing", status, Status::STREAM_CAPTURE_IMPLICIT)?;
        Ok(!is_apart || capture != 0)
    }

    /// The priority of a live stream, or `None` if it is another context's.
    pub fn priority_of(&self, stream: StreamId) -> Result<Option<u32>> {
        let (mut context, mut priority) = (Context::default(), 0);
        enter!(self, cuStreamGetCtx(Stream(stream.0), &mut context))?;
        if context != self.handle {
            return Ok(None);
        }
        enter!(self, cuStreamGetPriority(Stream(stream.0), &mut priority))?;
        Ok(Some(priority.min(0).unsigned_abs()))
    }
}

impl Driver {
    /// The number of the device that `context` is on.
    ///
    /// # Safety
    ///
    /// It is a live context.
    pub unsafe fn ordinal_of(&self, context: usize) -> Result<usize> {
        let (mut before, mut device) = (Context::default(), 0);
        // SAFETY: both contexts are live, and each query writes one handle.
        unsafe {
            call!(self.functions, cuCtxGetCurrent(&mut before))?;
            call!(self.functions, cuCtxSetCurrent(Context(context)))?;
            let asked = call!(self.functions, cuCtxGetDevice(&mut device));
            call!(self.functions, cuCtxSetCurrent(before)).and(asked)?;
        }
        Ok(device as usize)
    }
}
