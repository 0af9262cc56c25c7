//! The verbs of a buffer that grows in place.

use crate::data::DeviceCopy;
use crate::error::Result;
use crate::memory::{GrowableBuffer, Slice};
use crate::stream::Stream;

impl Stream {
    /// An empty buffer that can grow to `max_len` elements without moving. It takes no memory yet, so `max_len` may be
    /// more than the device holds.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the device has no virtual memory.
    pub fn growable<T: DeviceCopy>(&self, max_len: usize) -> Result<GrowableBuffer<T>> {
        GrowableBuffer::new(self.context(), max_len)
    }

    /// Gives `buffer` the length `len`, and queues setting any new elements to `value`.
    ///
    /// # Errors
    ///
    /// Those of [`GrowableBuffer::reserve`], and [`InvalidArgument`](crate::ErrorKind::InvalidArgument) in a capture.
    /// The buffer then has the elements that it had.
    pub fn resize<T: DeviceCopy>(
        &self,
        buffer: &mut GrowableBuffer<T>,
        len: usize,
        value: T,
    ) -> Result<()> {
        self.forbid_in_capture("change a buffer's length")?;
        buffer.truncate(len);
        buffer.grow(len - buffer.len(), |new| self.fill(new, value))
    }

    /// Lengthens `buffer`, and queues a copy of `from` into the new elements.
    ///
    /// # Errors
    ///
    /// Those of [`Stream::resize`].
    #[doc(alias = "extend_from_slice")]
    pub fn append<T: DeviceCopy>(
        &self,
        buffer: &mut GrowableBuffer<T>,
        from: &Slice<T>,
    ) -> Result<()> {
        self.forbid_in_capture("change a buffer's length")?;
        buffer.grow(from.len(), |new| self.copy(from, new))
    }
}
