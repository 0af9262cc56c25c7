//! The verbs of a stream that make buffers.

use crate::backend::{Rows, Word};
use crate::data::DeviceCopy;
use crate::data::padding::gaps;
use crate::error::Result;
use crate::memory::{Buffer, Heap, Slice};
use crate::ordering::Command;
use crate::stream::Stream;

impl Stream {
    /// A buffer that holds a copy of `host`. It does not wait for this stream's other work.
    pub fn upload<T: DeviceCopy>(&self, host: &[T]) -> Result<Buffer<T>> {
        self.forbid_in_capture("copy from ordinary host memory")?;
        let context = self.context();
        context.idle_queues.with(|queue| {
            let buffer = Buffer::allocate(host.len(), |it| Heap::allocate(context, queue, it))?;
            buffer.write_now(host).map(|()| buffer)
        })
    }

    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeros<T: DeviceCopy>(&self, len: usize) -> Result<Buffer<T>> {
        self.initialised(len, |buffer| self.zero(buffer))
    }

    /// A buffer of `len` copies of `value`.
    pub fn filled<T: DeviceCopy>(&self, len: usize, value: T) -> Result<Buffer<T>> {
        self.initialised(len, |buffer| self.fill(buffer, value))
    }

    /// A buffer that holds a copy of `from`, which may be in host memory or on another GPU.
    pub fn duplicate<T: DeviceCopy>(&self, from: &Slice<T>) -> Result<Buffer<T>> {
        self.initialised(from.len(), |buffer| self.copy(from, buffer))
    }

    /// A buffer of `len` elements that hold whatever the memory held before. If `T` has padding, that is zeroed.
    ///
    /// # Safety
    ///
    /// No element may be read, by a kernel or by the host, before it has been written.
    #[allow(unsafe_code)]
    #[doc(alias = "cuMemAlloc")]
    pub unsafe fn uninit<T: DeviceCopy>(&self, len: usize) -> Result<Buffer<T>> {
        self.initialised(len, |buffer| self.zero_padding(buffer))
    }

    /// Writing an element may leave its padding as it was.
    #[inline]
    fn zero_padding<T: DeviceCopy>(&self, to: &mut Slice<T>) -> Result<()> {
        if !T::LAYOUT.has_padding || to.is_empty() {
            return Ok(());
        }
        if !self.context().device.is_emulated() {
            return self.zero(to);
        }
        // The emulator must still see that the fields have no values.
        self.submit(Command::Verb("zero"), &mut [to.overwrite("to")], |backend, stream| {
            gaps(T::LAYOUT).into_iter().try_for_each(|gap| {
                let (first, pitch) = (to.address() + gap.start as u64, size_of::<T>());
                backend.set(stream, first, Word::U8(0), gap.len())?;
                let others = (first + pitch as u64, pitch);
                let rows =
                    Rows { from: (first, 0), to: others, width: gap.len(), height: to.len() - 1 };
                if rows.height > 0 { backend.copy_rows(stream, rows) } else { Ok(()) }
            })
        })
    }

    #[inline]
    pub(super) fn initialised<T>(
        &self,
        len: usize,
        init: impl FnOnce(&mut Slice<T>) -> Result<()>,
    ) -> Result<Buffer<T>> {
        self.context().device.ready()?;
        let mut buffer = Buffer::allocate(len, |bytes| match self.active_capture() {
            None => Heap::allocate(self.context(), self.queue(), bytes),
            Some(capture) => capture.temporary(self, bytes),
        })?;
        init(&mut buffer)?;
        Ok(buffer)
    }
}
