//! Hands a tensor to another framework.

use std::ffi::c_void;

use super::abi::*;
use super::{Element, Format, Memory, Tensor, packed_strides};
use crate::error::Result;
use crate::ordering::Access;
use crate::{Buffer, Stream};

/// What a consumer holds. It has a pointer to `managed`, which is first and so a pointer to this.
#[repr(C)]
struct Exported<M, T> {
    managed: M,
    lent: ExportedBuffer<T>,
}

struct ExportedBuffer<T> {
    buffer: Buffer<T>,
    stream: Stream,
    /// What the shape and the strides point into.
    _lists: Vec<i64>,
}

impl<T> Drop for ExportedBuffer<T> {
    fn drop(&mut self) {
        // Frameworks let go of a tensor with their kernels on it still queued. This fails only when the
        // device is gone.
        let _ = self.stream.take_over("export", &self.buffer);
    }
}

/// # Safety
///
/// `managed` is from [`leak`] with the same types, and is not used again.
unsafe extern "C" fn delete<M, T>(managed: *mut M) {
    if !managed.is_null() {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(managed.cast::<Exported<M, T>>()) });
    }
}

fn leak<M, T>(managed: M, lent: ExportedBuffer<T>) -> *mut c_void {
    Box::into_raw(Box::new(Exported { managed, lent })).cast()
}

impl<T: Element> Tensor<T> {
    /// Gives it up as a managed tensor, whose deleter the consumer must call, from any thread.
    ///
    /// `stream` is the one that the consumer will use it on, [adopted](crate::Gpu::adopt_stream) from
    /// `__dlpack__(stream=...)`. That stream waits for the work queued on the tensor, and the memory is
    /// not reused until it has done whatever was on it when the deleter was called.
    ///
    /// The consumer cannot hear of a kernel's panic, so this waits for the work that writes the tensor.
    ///
    /// # Errors
    ///
    /// [`KernelPanic`](crate::ErrorKind::KernelPanic) if its contents depend on one.
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) in a capture, if the stream is on a
    /// device that cannot reach it, or for a read-only tensor in the legacy format. The tensor is
    /// then dropped.
    #[doc(alias = "to_dlpack")]
    pub fn export(self, stream: &Stream, format: Format) -> Result<*mut c_void> {
        stream.forbid_in_capture("export a tensor")?;
        // Reading any part of a buffer waits for its writer, and reports its panic.
        self.buffer.slice(..self.buffer.len().min(1)).to_vec()?;
        self.export_queued(stream, format)
    }

    /// Like [`Tensor::export`], but the host does not wait, unless the memory is pinned or managed. A
    /// kernel's panic is then reported only by its own stream's `sync`.
    pub fn export_queued(self, stream: &Stream, format: Format) -> Result<*mut c_void> {
        stream.forbid_in_capture("export a tensor")?;
        if format == Format::Legacy {
            self.check_writable("use the legacy format, which has no flags, for")?;
        }
        let primary = stream.context().device.primary("DLPack")?;
        stream.take_over("export", &self.buffer)?;

        let Self { buffer, shape, is_read_only, memory } = self;
        if memory != Memory::Device {
            stream.sync()?;
        }
        let data = match memory {
            _ if buffer.is_empty() => 0,
            Memory::Pinned => primary.host_address(buffer.address())?,
            Memory::Device | Memory::Managed => buffer.address(),
        };
        // With peer access it need not be the stream's.
        let device = buffer.claim("self", Access::Read).tracker().map(|tracker| &tracker.device);
        let device = device.unwrap_or(&stream.context().device);
        let mut lists: Vec<i64> = shape.iter().map(|&size| size as i64).collect();
        lists.extend(packed_strides(&shape));
        let start = lists.as_mut_ptr();
        let dl_tensor = DLTensor {
            data: data as *mut c_void,
            device: DLDevice {
                device_type: memory as i32,
                device_id: device.ordinal().filter(|_| memory == Memory::Device).unwrap_or(0)
                    as i32,
            },
            ndim: shape.len() as i32,
            dtype: DLDataType::of::<T>(),
            shape: start,
            strides: start.wrapping_add(shape.len()),
            byte_offset: 0,
        };
        let (lent, manager_ctx) = (
            ExportedBuffer { buffer, stream: stream.clone(), _lists: lists },
            std::ptr::null_mut(),
        );
        Ok(match format {
            Format::Legacy => leak(
                DLManagedTensor { dl_tensor, manager_ctx, deleter: Some(delete::<_, T>) },
                lent,
            ),
            Format::Versioned => {
                let managed = DLManagedTensorVersioned {
                    version: DLPackVersion { major: MAJOR_VERSION, minor: 0 },
                    manager_ctx,
                    deleter: Some(delete::<_, T>),
                    flags: if is_read_only { READ_ONLY } else { 0 },
                    dl_tensor,
                };
                leak(managed, lent)
            }
        })
    }
}
