//! CUDA's own handles, for sharing a device with cudarc, PyTorch or any other CUDA code.
//!
//! | | Out | In |
//! |---|---|---|
//! | Context | [`Gpu::raw_context`] | [`Gpu::from_raw_context`] |
//! | Stream | [`Stream::raw_stream`] | [`Gpu::adopt_stream`], or [`Stream::in_order_with`] to borrow one |
//! | Event | [`Event::raw_event`] | [`Stream::wait_raw_event`] and [`Stream::record_raw_event`] |
//! | Memory | [`Stream::with_raw`] | [`Stream::adopt_memory`], or [`Stream::borrow_memory`] |
//!
//! The emulator has no such handles, so there each of these is
//! [`Unsupported`](crate::ErrorKind::Unsupported).

pub use crate::interop::Use;
#[cfg(any(
    feature = "blas",
    feature = "fft",
    feature = "nccl",
    feature = "rand",
    feature = "sparse"
))]
pub use crate::libraries::common::Handle;
#[cfg(doc)]
use crate::{Event, Gpu, Stream};
