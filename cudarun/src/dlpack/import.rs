//! Takes over another framework's tensor.

use std::ffi::c_void;

use super::abi::*;
use super::{Element, Format, Memory, Tensor, packed_strides, volume};
use crate::error::{Error, ErrorKind, Result};
use crate::{DevicePtr, Stream};

/// A producer's tensor, which dropping gives back.
struct Managed(*mut c_void, Format);

// SAFETY: `import`'s caller lets any thread call the deleter, and nothing else is done with it.
unsafe impl Send for Managed {}

impl Drop for Managed {
    fn drop(&mut self) {
        // SAFETY: it is a live struct of its format, and this is its last use.
        unsafe {
            match self.1 {
                Format::Versioned => {
                    let managed = self.0.cast::<DLManagedTensorVersioned>();
                    (*managed).deleter.inspect(|delete| delete(managed));
                }
                Format::Legacy => {
                    let managed = self.0.cast::<DLManagedTensor>();
                    (*managed).deleter.inspect(|delete| delete(managed));
                }
            }
        }
    }
}

/// The tensor that `managed` describes, and whether it is read-only.
///
/// # Safety
///
/// It is null, or a live struct of that format.
unsafe fn describe(managed: *const c_void, format: Format) -> Result<(DLTensor, bool)> {
    if managed.is_null() {
        return Err(Error::invalid("the DLPack pointer is null; was its capsule used before?"));
    }
    let versioned = managed.cast::<DLManagedTensorVersioned>();
    // SAFETY: the caller's promise. The version is read before the fields that depend on it.
    unsafe {
        match format {
            Format::Legacy => Ok(((*managed.cast::<DLManagedTensor>()).dl_tensor, false)),
            Format::Versioned => match (*versioned).version.major {
                MAJOR_VERSION => Ok(((*versioned).dl_tensor, (*versioned).flags & READ_ONLY != 0)),
                major => {
                    let message = format!(
                        "the tensor is of DLPack {major}, and cudarun reads 1; ask its producer for \
                         `max_version=(1, 0)`"
                    );
                    Err(Error::new(ErrorKind::Unsupported, message))
                }
            },
        }
    }
}

impl<T: Element> Tensor<T> {
    /// Takes over a managed tensor, even if this fails. Its first use comes after the work that is on
    /// `stream` now, so give the producer that stream: `__dlpack__(stream=...)`.
    ///
    /// Its deleter is called as an [adopted](Stream::adopt_memory) buffer's owner is dropped, once
    /// cudarun's work on it is done.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) unless it holds `T`s, packed in row-major
    /// order, on the stream's GPU or in pinned or managed memory.
    /// [`Unsupported`](ErrorKind::Unsupported) for another major version.
    ///
    /// # Safety
    ///
    /// `managed` is null, or a valid struct of that `format` that nobody else will delete, and whose
    /// deleter any thread may call. Its memory is as [`Stream::adopt_memory`] asks, except that a
    /// read-only tensor's is never written.
    #[doc(alias = "from_dlpack")]
    pub unsafe fn import(stream: &Stream, managed: *mut c_void, format: Format) -> Result<Self> {
        let owner = (!managed.is_null()).then(|| Managed(managed, format));
        // SAFETY: the caller's promise.
        let (tensor, is_read_only) = unsafe { describe(managed, format) }?;
        let checked = check_type::<T>(&tensor).and_then(|()| {
            // SAFETY: the tensor is valid.
            let shape = unsafe { packed_shape(&tensor) }?;
            check_device(&tensor, stream).map(|memory| (shape, memory))
        });
        let ((shape, len), memory) =
            checked.map_err(|error| error.context("cannot import the tensor"))?;
        let address = match tensor.data as u64 {
            0 => 0,
            base if memory == Memory::Pinned && len > 0 => {
                let mapped = stream.context().device.primary("DLPack")?.device_address(base);
                let cause = "cannot import the tensor, as the GPU does not reach its pinned memory";
                mapped.map_err(|error| error.context(cause))?.saturating_add(tensor.byte_offset)
            }
            base => base.saturating_add(tensor.byte_offset),
        };
        // SAFETY: a valid tensor has those elements there until its deleter is called. If it is
        // read-only, the buffer is only ever lent as shared.
        let buffer = unsafe { stream.adopt_memory(DevicePtr::from_address(address), len, owner) }?;
        Ok(Self { buffer, shape, is_read_only, memory })
    }

    /// Whether a managed tensor holds `T`s, for choosing the type to import it as.
    ///
    /// # Safety
    ///
    /// `managed` is null, or a valid struct of that `format`.
    pub unsafe fn matches(managed: *const c_void, format: Format) -> bool {
        // SAFETY: the caller's promise.
        unsafe { describe(managed, format) }.is_ok_and(|(it, _)| it.dtype == DLDataType::of::<T>())
    }
}

fn check_type<T: Element>(tensor: &DLTensor) -> Result<()> {
    let (theirs, ours) = (tensor.dtype, DLDataType::of::<T>());
    if theirs == ours {
        return Ok(());
    }
    Err(Error::invalid(format!("it holds {theirs}, not {ours}; convert it, or import it as that")))
}

fn check_device(tensor: &DLTensor, stream: &Stream) -> Result<Memory> {
    let (DLDevice { device_type, device_id }, device) = (tensor.device, &stream.context().device);
    let all = [Memory::Device, Memory::Pinned, Memory::Managed];
    let Some(memory) = all.into_iter().find(|&memory| memory as i32 == device_type) else {
        return Err(Error::invalid(format!(
            "it is not in a GPU's memory, but on DLPack's device type {device_type}; move it there"
        )));
    };
    device.primary("DLPack")?;
    // Pinned and managed memory belong to no one GPU.
    if memory == Memory::Device && device.ordinal() != usize::try_from(device_id).ok() {
        return Err(Error::invalid(format!(
            "it is on GPU {device_id}, but the stream is on {device}; open that one"
        )));
    }
    Ok(memory)
}

/// Its shape and length.
///
/// # Safety
///
/// Its `shape` and `strides` are each null or `ndim` long.
unsafe fn packed_shape(tensor: &DLTensor) -> Result<(Vec<usize>, usize)> {
    let malformed = || Error::invalid("its shape is negative, missing or vast; mend its producer");
    let rank = usize::try_from(tensor.ndim).map_err(|_| malformed())?;
    let list = |pointer: *mut i64| match rank {
        0 => Some(&[][..]),
        // SAFETY: the caller's promise.
        _ => (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, rank) }),
    };
    let sizes = list(tensor.shape).ok_or_else(malformed)?.iter();
    let shape: Option<Vec<_>> = sizes.map(|&size| usize::try_from(size).ok()).collect();
    let shape = shape.ok_or_else(malformed)?;
    let (len, packed) = (volume(&shape).ok_or_else(malformed)?, packed_strides(&shape));
    // A stride that is never taken may be anything.
    if let Some(strides) = list(tensor.strides).filter(|_| len > 0)
        && (0..rank).any(|axis| shape[axis] > 1 && strides[axis] != packed[axis])
    {
        return Err(Error::invalid(format!(
            "its shape {shape:?} has the strides {strides:?}, not the packed {packed:?}; make it \
             contiguous first"
        )));
    }
    Ok((shape, len))
}
