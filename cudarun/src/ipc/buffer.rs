use std::any::type_name;
use std::fmt;
use std::ops::{Deref, DerefMut};

use super::directory::{Listing, check_listed, check_support};
use super::handle::{IpcHandle, Shared};
use super::memory::SharedMemory;
use crate::error::{Error, Result};
use crate::memory::MOST_ELEMENTS;
use crate::{Buffer, DeviceCopy, Slice, Stream};

/// An array in device memory that other processes can open. It has the methods of [`Slice`], and a launcher takes it
/// as it would a [`Buffer`].
///
/// Its work is ordered within each process. Between processes, order it with an [`IpcEvent`](super::IpcEvent), or with a
/// `sync` and a message. A race gives unspecified values, and a kernel's panic does not reach another process.
pub struct IpcBuffer<T> {
    /// Only the process that made it has one. It is first, so that the handle goes stale before the memory goes.
    listing: Option<Listing>,
    buffer: Buffer<T>,
    handle: IpcHandle,
}

impl<T: DeviceCopy> IpcBuffer<T> {
    /// `len` elements whose bytes are all zero, on `stream`'s device.
    ///
    /// The driver shares memory in blocks of 2 MiB. So this takes whole blocks of its own, and not the pool's, in which
    /// another process would see other buffers.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) on the emulator, and on a system that cannot share memory.
    #[doc(alias = "cuIpcGetMemHandle")]
    pub fn zeros(stream: &Stream, len: usize) -> Result<Self> {
        check_support(stream)?;
        let (context, element_size) = (stream.context(), size_of::<T>());
        let bytes = if len > MOST_ELEMENTS { len } else { len.saturating_mul(element_size) };
        let (memory, name) = SharedMemory::export(context, bytes)?;
        let (listing, handle) = Listing::new(context, Shared::Memory { element_size, len }, name)?;
        Ok(Self { buffer: over(stream, memory, len)?, listing: Some(listing), handle })
    }

    /// Opens another process's buffer, for `stream`'s device. That is the GPU which has the memory, or one with a direct
    /// link to it. The driver may wait for the whole device.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the handle is an event's, is for elements of another
    /// size, is this process's own, or is stale: its buffer has been dropped, or its process has ended.
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if this device cannot reach the memory.
    ///
    /// # Safety
    ///
    /// - The handle's bytes came from cudarun in a process that you trust.
    /// - If that process still has the buffer, it keeps it until this one has called [`close`](Self::close) or ended.
    /// - No other GPU's kernels take the result, even with peer access.
    #[doc(alias = "cuIpcOpenMemHandle")]
    pub unsafe fn open(stream: &Stream, handle: &IpcHandle) -> Result<Self> {
        let Shared::Memory { element_size, len } = handle.shared else {
            return Err(Error::invalid("the handle is an event's; open it with `IpcEvent::open`"));
        };
        if element_size != size_of::<T>() {
            return Err(Error::invalid(format!(
                "the handle is for elements of {element_size} bytes, and `{}` has {}; open it with \
                 the type that it was made with, and `cast` that",
                type_name::<T>(),
                size_of::<T>()
            )));
        }
        check_support(stream)?;
        check_listed(stream.context(), handle)?;
        let memory = SharedMemory::import(&stream.context().device, handle.name)?;
        Ok(Self { listing: None, buffer: over(stream, memory, len)?, handle: handle.clone() })
    }

    /// What another process opens it with.
    pub fn handle(&self) -> &IpcHandle {
        &self.handle
    }

    /// Waits for this process's work on it, and lets go of the memory now. Dropping it does that only some time later.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) in a capture, or while a graph that captured it lives. It is
    /// then only dropped.
    #[doc(alias = "cuIpcCloseMemHandle")]
    pub fn close(self) -> Result<()> {
        self.listing.map_or(Ok(()), Listing::withdraw)?;
        self.buffer.drop_owner_now("close the buffer")
    }
}

fn over<T>(stream: &Stream, memory: SharedMemory, len: usize) -> Result<Buffer<T>> {
    if !memory.address.is_multiple_of(align_of::<T>() as u64) {
        let name = type_name::<T>();
        return Err(Error::invalid(format!(
            "shared memory is not aligned for `{name}`; share bytes"
        )));
    }
    Buffer::foreign(stream, memory.address, len, Box::new(memory))
}

impl<T> Deref for IpcBuffer<T> {
    type Target = Slice<T>;

    #[inline]
    fn deref(&self) -> &Slice<T> {
        &self.buffer
    }
}

impl<T> DerefMut for IpcBuffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.buffer
    }
}

impl<T> AsRef<Slice<T>> for IpcBuffer<T> {
    fn as_ref(&self) -> &Slice<T> {
        self
    }
}

impl<T> AsMut<Slice<T>> for IpcBuffer<T> {
    fn as_mut(&mut self) -> &mut Slice<T> {
        self
    }
}

impl<T> fmt::Debug for IpcBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.buffer.fmt(f)
    }
}
