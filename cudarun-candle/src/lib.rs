//! Custom [candle](candle_core) operations, as [cudarun]'s kernels. On a GPU nothing is copied, the host does not
//! wait, and no call is `unsafe`. Tensors on the CPU go through cudarun's emulator, so tests need no GPU.
//!
//! ```
//! use candle_core::{Device, Tensor};
//! use cudarun::prelude::*;
//!
//! #[kernel]
//! fn cube(x: &[f32], y: &mut [f32]) {
//!     for (i, out) in grid::each(y) {
//!         *out = x[i] * x[i] * x[i];
//!     }
//! }
//!
//! let x = Tensor::new(&[1.0f32, 2.0, 3.0], &Device::Cpu)?;
//! let y = cudarun_candle::apply([&x], x.shape(), |gpu, [x], y| cube(gpu.fitted(), &x.slice()?, y))?;
//! assert_eq!(y.to_vec1::<f32>()?, [1.0, 8.0, 27.0]);
//! # candle_core::Result::Ok(())
//! ```
//!
//! # A kernel's panic
//!
//! On a GPU a kernel runs after its call has returned, and candle's reads cannot know that it panicked. The error
//! comes, once, from [`sync`], or from the first of this crate's operations on that device to start after the panic. If
//! the thread ends before either, the error is printed on stderr. So call [`sync`] before you trust a result.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cuda` | tensors on a GPU, and candle's own `cuda` |
//! | `emulator`, a default | tensors on the CPU |

#[cfg(not(any(feature = "cuda", feature = "emulator")))]
compile_error!("turn on the feature `cuda`, `emulator` or both");

#[cfg(feature = "emulator")]
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod element;
mod error;
mod locks;
mod nesting;
mod operand;
mod operations;
mod result;

pub use element::Element;
pub use error::{cause, to_candle};
pub use operand::{Input, Output};
pub use operations::{apply, apply_with_gradient, sync, update};

#[cfg(doctest)]
#[doc = include_str!("../../docs/candle.md")]
struct Manual;
