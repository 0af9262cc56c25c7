//! Memory and events that several processes on one machine share.
//!
//! One process makes an [`IpcBuffer`] or an [`IpcEvent`], and sends the bytes of its [`IpcHandle`] to the others, in
//! any way. They open it. It needs a real GPU, since the emulator's memory is private to its process.
//!
//! ```no_run
//! use cudarun::Gpu;
//! use cudarun::ipc::{IpcBuffer, IpcHandle};
//!
//! fn offer(gpu: &Gpu, weights: &[f32]) -> cudarun::Result<(IpcBuffer<f32>, Vec<u8>)> {
//!     let mut shared = IpcBuffer::zeros(gpu, weights.len())?;
//!     gpu.copy(&gpu.upload(weights)?, &mut shared)?;
//!     gpu.sync()?;
//!     let message = shared.handle().to_bytes().to_vec();
//!     Ok((shared, message))
//! }
//!
//! fn take(gpu: &Gpu, message: &[u8]) -> cudarun::Result<Vec<f32>> {
//!     // SAFETY: the other process keeps its buffer until this one has answered.
//!     let shared = unsafe { IpcBuffer::<f32>::open(gpu, &IpcHandle::from_bytes(message)?) }?;
//!     let weights = shared.to_vec()?;
//!     shared.close().map(|()| weights)
//! }
//! ```

#![allow(unsafe_code)]

mod buffer;
mod directory;
mod event;
mod handle;
mod memory;

pub use buffer::IpcBuffer;
pub use event::IpcEvent;
pub use handle::IpcHandle;
