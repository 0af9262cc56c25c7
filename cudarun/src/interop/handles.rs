//! Contexts and streams, in and out.

use std::ffi::c_void;
use std::sync::Arc;

use crate::backend::StreamId;
use crate::backend::driver::Driver;
use crate::error::{Error, Result};
use crate::ordering::Queue;
use crate::{Gpu, Stream};

impl Gpu {
    /// The number that [`Gpu::open`] takes, or `None` for the emulator and for a Vulkan device.
    pub fn ordinal(&self) -> Option<usize> {
        self.context().device.ordinal()
    }

    /// The device's primary `CUcontext`, which stays valid until the process ends.
    #[doc(alias = "CUcontext")]
    pub fn raw_context(&self) -> Result<*mut c_void> {
        Ok(self.context().device.primary("a raw context")?.raw() as *mut c_void)
    }

    /// Opens the device whose primary context this is. PyTorch, cudarc and the CUDA runtime all use
    /// primary contexts.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for one from `cuCtxCreate`.
    ///
    /// # Safety
    ///
    /// `context` is null or a live `CUcontext`.
    pub unsafe fn from_raw_context(context: *mut c_void) -> Result<Self> {
        if context.is_null() {
            return Err(Error::invalid("the context is null; open the device with `Gpu::open`"));
        }
        // SAFETY: the caller says that it is live.
        let ordinal = unsafe { Driver::get()?.ordinal_of(context as usize) }?;
        let gpu = Self::open(ordinal)?;
        if gpu.raw_context()? != context {
            return Err(Error::invalid(format!(
                "{context:p} is not the primary context of GPU {ordinal}, which is the only one \
                 that cudarun uses; have the other code use `cuDevicePrimaryCtxRetain`"
            )));
        }
        Ok(gpu)
    }

    /// A [`Stream`] that queues its work on another library's `CUstream`. Null is the default stream.
    ///
    /// cudarun never destroys it. Once it is finished with the stream, it drops `owner` as
    /// [`Stream::adopt_memory`] does. That may be long after the last `Stream` has gone, as memory
    /// remembers the streams that used it.
    ///
    /// With `CU_STREAM_PER_THREAD`, each piece of work is in order with the stream of the thread that queues it,
    /// which takes four more driver calls. That stream needs no owner, so `owner` is dropped at once.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is another context's.
    ///
    /// # Safety
    ///
    /// `stream` stays valid while `owner` lives; with an owner such as `()`, for good. Other code
    /// does not capture a graph on it while cudarun has work to queue there or wait for.
    pub unsafe fn adopt_stream(
        &self,
        stream: *mut c_void,
        owner: impl Send + 'static,
    ) -> Result<Stream> {
        if stream as usize == StreamId::PER_THREAD.0 {
            let device = &self.context().device;
            device.primary("another library's stream")?;
            return Ok(self.sibling(Arc::new(Queue::per_thread(device, 0)?)));
        }
        self.on_foreign(stream, Box::new(owner))
    }
}

impl Stream {
    /// The `CUstream`, which is valid while this or a clone lives.
    ///
    /// cudarun does not know which buffers the work that you queue there uses. To have it ordered and
    /// its memory kept, or to queue it in a capture, use [`Stream::with_raw`].
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a capture's stream.
    #[doc(alias = "CUstream")]
    pub fn raw_stream(&self) -> Result<*mut c_void> {
        self.context().device.primary("a raw stream")?;
        if self.active_capture().is_some() {
            return Err(Error::invalid("a capture's stream is only lent out by `with_raw`"));
        }
        let per_thread = self.queue().is_per_thread().then_some(StreamId::PER_THREAD);
        self.queue().call(|_, own| Ok(per_thread.unwrap_or(own).0 as *mut c_void))
    }

    /// Runs `work`, whose work on this stream then behaves as if it were queued on `other`: it comes
    /// after what is there, and before what follows. The host does not wait.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) in a capture or if `other` is another
    /// context's, and whatever `work` returns.
    ///
    /// # Safety
    ///
    /// `other` is a `CUstream` that is valid, and not capturing, until this returns.
    pub unsafe fn in_order_with<T>(
        &self,
        other: *mut c_void,
        work: impl FnOnce(&Stream) -> Result<T>,
    ) -> Result<T> {
        self.forbid_in_capture("wait for another stream")?;
        // No buffer is used on it, so nothing remembers it after this call.
        let other = self.on_foreign(other, Box::new(()))?;
        self.wait(&other.event()?)?;
        super::finally(|| work(self), || other.wait(&self.event()?))
    }

    fn on_foreign(&self, stream: *mut c_void, owner: Box<dyn Send>) -> Result<Self> {
        let (device, id) = (&self.context().device, StreamId(stream as usize));
        let Some(priority) = device.primary("another library's stream")?.priority_of(id)? else {
            return Err(Error::invalid(format!(
                "the stream {stream:p} is not in the primary context of {device}; open the `Gpu` \
                 that it is on"
            )));
        };
        device.drop_dismissed();
        Ok(self.sibling(Arc::new(Queue::over(device, id, priority, Some(owner)))))
    }
}
