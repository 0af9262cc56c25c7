//! Call GPU kernels like ordinary typed functions.
//!
//! [`macro@kernel`] compiles a Rust function to PTX, and [`device`] has what it can call.
//! [`macro@kernels`] checks a foreign kernel's declaration against its PTX or CUDA C++ at compile time, embeds
//! the code and writes a launcher. The NVIDIA driver is loaded at run time, and with no GPU the kernels
//! run on a CPU emulator. With the feature `vulkan`, kernels in Rust run on other makers' GPUs too.
//!
//! ```
//! use cudarun::prelude::*;
//!
//! #[kernel]
//! fn square(x: &[f32], y: &mut [f32]) {
//!     for (i, out) in grid::each(y) {
//!         *out = x[i] * x[i];
//!     }
//! }
//!
//! fn main() -> cudarun::Result<()> {
//!     let gpu = Gpu::auto()?;
//!     let x = gpu.upload(&[1.0f32, 2.0, 3.0])?;
//!     let mut y = gpu.zeros::<f32>(3)?;
//!     square(gpu.fitted(), &x, &mut y)?;
//!     assert_eq!(y.to_vec()?, [1.0, 4.0, 9.0]);
//!     Ok(())
//! }
//! ```
//!
//! Start at [`Gpu`] for devices, [`Stream`] for the verbs, and [`Slice`] for what a buffer can do. The
//! manual is the repository's `docs` folder.
//!
//! # Errors
//!
//! Every call that reaches a device returns an [`Error`], whose text names the cause and the cure. Any of
//! them may give [`ErrorKind::DeviceFault`] or [`ErrorKind::Driver`], and any that allocates may give
//! [`ErrorKind::OutOfMemory`]. Most work is only queued, so a kernel's own failure comes from the next wait.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `compiler`, a default | kernels written in Rust |
//! | `emulator`, a default | `Gpu::emulated`, and the fallback of [`Gpu::auto`] |
//! | `vulkan` | `Gpu::vulkan`, which runs kernels written in Rust on any GPU with a Vulkan driver |
//! | `half` | `f16` and `bf16`, from the `half` crate |
//! | `bytemuck` | any `Pod` type in buffers, and that crate's casts in kernels |
//! | `glam`, `num-complex` | the types of that crate, in buffers and in kernels |
//! | `algorithms`, `jit`, `blas`, `rand`, `fft`, `sparse`, `nccl`, `dlpack` | the module of that name |
//! | `cli` | the `cargo cudarun` command |

#[cfg(not(target_pointer_width = "64"))]
compile_error!("CUDA needs a 64-bit target");

// Rustdoc's lint takes the hidden module's re-exports for public items.
#[allow(missing_docs)]
mod check;
#[allow(missing_docs)]
mod data;
#[allow(missing_docs)]
mod launch;
#[allow(missing_docs)]
mod module;
#[allow(missing_docs)]
mod ordering;
#[allow(missing_docs)]
mod packing;

#[cfg(feature = "algorithms")]
pub mod algorithms;
mod backend;
#[cfg(test)]
mod c_check;
#[cfg(feature = "dlpack")]
pub mod dlpack;
mod dylib;
mod env;
mod error;
mod gpu;
mod graph;
mod interop;
pub mod ipc;
#[cfg(feature = "jit")]
pub mod jit;
mod libraries;
mod memory;
pub mod profile;
pub mod raw;
mod stream;
mod thread_pool;
mod tune;
mod verbs;

// So that the derive works here too.
extern crate self as cudarun;

pub mod device;
pub mod texture;
pub mod tile;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(feature = "bytemuck")]
pub use bytemuck;
#[cfg(feature = "glam")]
pub use glam;
#[cfg(feature = "half")]
pub use half;
#[cfg(feature = "num-complex")]
pub use num_complex;

pub use backend::{Advice, Attribute, FunctionAttribute, Limit, MemoryKind, Resources, Waiting};
/// Binds kernels from a file, or compiles a module of them.
///
/// ```
/// use cudarun::prelude::*;
///
/// # #[kernels(ptx = "../examples/kernels/vector.ptx")]
/// # /*
/// #[kernels(ptx = "kernels/vector.ptx")]
/// # */
/// unsafe extern "C" {
///     /// y = a * x + y
///     safe fn saxpy(#[len(x, y)] n: u32, a: f32, x: &[f32], y: &mut [f32]);
/// }
///
/// let gpu = Gpu::auto()?;
/// let (x, mut y) = (gpu.upload(&[1.0, 2.0, 3.0])?, gpu.zeros(3)?);
/// saxpy(gpu.over(3), 2.0, &x, &mut y)?;
/// assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
/// # cudarun::Result::<()>::Ok(())
/// ```
///
pub use cudarun_macros::kernels;

/// Lets a struct live in device memory.
///
/// ```
/// #[derive(Clone, Copy, cudarun::DeviceCopy)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     kind: u8,
/// }
/// ```
///
pub use cudarun_macros::DeviceCopy;
pub use cudarun_macros::kernel;
pub use data::{DeviceCopy, DevicePtr};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "emulator")]
pub use gpu::EmulatorOptions;
#[cfg(feature = "vulkan")]
pub use gpu::VulkanDevice;
pub use gpu::{Gpu, MemoryInfo, PciAddress, PointerInfo, Uuid};
pub use graph::Graph;
pub use launch::{Extent, Launch, Occupancy};
#[cfg(feature = "blas")]
pub use libraries::blas;
#[cfg(feature = "fft")]
pub use libraries::fft;
#[cfg(feature = "nccl")]
pub use libraries::nccl;
pub use libraries::nvtx;
#[cfg(feature = "rand")]
pub use libraries::rand;
#[cfg(feature = "sparse")]
pub use libraries::sparse;
pub use memory::{
    Allocator, Buffer, GrowableBuffer, HostBuffer, HostMut, HostRef, MemoryOptions, OwnedView,
    PitchedBuffer, PoolStats, ShapedBuffer, ShapedView, ShapedViewMut, Slice, Swizzle, TensorMap,
    TensorMapMut, View, ViewMut,
};
pub use module::{Kernel, Symbol, Variable};
pub use ordering::DeviceKind;
pub use packing::Input;
pub use stream::Stream;
pub use verbs::{Done, Download, Event};

/// What most programs need: `use cudarun::prelude::*;`
pub mod prelude {
    pub use crate::device::{
        F32x2, F32x4, F64x2, Float, I32x2, I32x4, Number, Philox, Shaped, ShapedMut, U8x4, U32x2,
        U32x4,
    };
    pub use crate::{Buffer, DeviceCopy, DevicePtr, Gpu, Launch, Slice, Stream, kernel, kernels};
}

/// No lock here is held across a user's code or a half-made change, so poisoning means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
