//! Other code's device memory, as buffers and slices.

use std::any::type_name;
use std::cell::RefCell;

use super::finally;
use crate::backend::{ALLOCATION_ALIGN, Address};
use crate::error::{Error, Result};
use crate::memory::MOST_ELEMENTS;
use crate::ordering::{Access, Command};
use crate::{Buffer, DeviceCopy, DevicePtr, Slice, Stream};

impl<T> Buffer<T> {
    /// Its first use follows what is on `stream` now, and `owner` is dropped some time after its last.
    pub(crate) fn foreign(
        stream: &Stream,
        address: Address,
        len: usize,
        owner: Box<dyn Send>,
    ) -> Result<Self> {
        stream.queue().follow_thread()?;
        Self::over_foreign(stream.context(), stream.queue(), (address, len), owner)
    }
}

impl Stream {
    /// A buffer of `len` elements in memory that other code allocated. Its first use comes after the
    /// work that is on this stream now.
    ///
    /// cudarun never frees the memory. Once the buffer has been dropped and its work is done, `owner`
    /// is dropped by a later `adopt_memory` or [`Gpu::memory`](crate::Gpu::memory), or when the pool
    /// grows, on that call's thread. After an error it is dropped at once.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) in a capture, or if the pointer is
    /// misaligned, or null with a `len` above 0.
    ///
    /// # Safety
    ///
    /// - The memory is on this stream's device, is initialised, and stays valid while `owner` lives.
    /// - It may be written with any `T`s, and the host holds no reference to it meanwhile.
    /// - Any other work on it is ordered with this buffer's, for example by being on the same stream.
    ///   That includes work through another `Buffer` over the same memory.
    pub unsafe fn adopt_memory<T: DeviceCopy>(
        &self,
        pointer: DevicePtr<T>,
        len: usize,
        owner: impl Send + 'static,
    ) -> Result<Buffer<T>> {
        let address = checked_address(pointer, len)?;
        self.context().device.primary("another library's memory")?;
        self.forbid_in_capture("adopt memory")?;
        Buffer::foreign(self, address, len, Box::new(owner))
    }

    /// Shows `work` a slice over other code's memory. Its uses, on whatever stream, come after the
    /// work that is on this stream now and before what is queued here next. The host does not wait.
    ///
    /// # Errors
    ///
    /// Those of [`Stream::adopt_memory`], and whatever `work` returns.
    ///
    /// # Safety
    ///
    /// As for [`Stream::adopt_memory`], but the memory has to stay valid only until this stream has
    /// done that work. No graph that captured the slice is launched after this returns.
    pub unsafe fn borrow_memory<T: DeviceCopy, R>(
        &self,
        pointer: DevicePtr<T>,
        len: usize,
        work: impl FnOnce(&mut Slice<T>) -> Result<R>,
    ) -> Result<R> {
        // SAFETY: the buffer ends with this call, and the caller keeps the memory for its work.
        let buffer = RefCell::new(unsafe { self.adopt_memory(pointer, len, ()) }?);
        finally(
            || work(&mut buffer.borrow_mut()),
            || self.take_over("borrow_memory", &buffer.borrow()),
        )
    }

    /// Holds this stream's later work until all work on `slice` is done, and has later uses of `slice`
    /// wait for what is on this stream now.
    pub(crate) fn take_over<T>(&self, name: &'static str, slice: &Slice<T>) -> Result<()> {
        let claims = &mut [slice.claim("the memory", Access::Write)];
        self.submit(Command::Foreign(name), claims, |_, _| Ok(()))
    }
}

pub(super) fn checked_address<T>(pointer: DevicePtr<T>, len: usize) -> Result<u64> {
    let (address, align) = (pointer.address(), align_of::<T>() as u64);
    let bytes = len.checked_mul(size_of::<T>()).filter(|_| len <= MOST_ELEMENTS);
    let problem = match bytes.and_then(|bytes| address.checked_add(bytes as u64)) {
        // Frameworks give null for an empty tensor, but to a kernel null is `None`.
        _ if len == 0 => return Ok(align.max(ALLOCATION_ALIGN as u64)),
        _ if address == 0 => "the pointer is null".into(),
        _ if !address.is_multiple_of(align) => format!("it is not aligned to {align} bytes"),
        None => "that is more than any device holds".into(),
        Some(_) => return Ok(address),
    };
    Err(Error::invalid(format!(
        "cannot use {address:#x} as {len} elements of `{}`: {problem}; check the pointer, the \
         length and the type",
        type_name::<T>()
    )))
}
