//! The device library of [cudarun](https://docs.rs/cudarun): what a kernel written in Rust can call.
//!
//! Two compilers read these files. rustc checks them, and builds [`device`] for the host. The kernel
//! compiler reads them as text, from [`source`], with `cfg(kernel)` set. To it, the crates `core` and
//! `std` are the module `corelib`, `half` is `halflib`, `glam` is `glamlib`, `num_complex` is
//! `complexlib` and `bytemuck` is `podlib`. So `x.min(y)` here is the real method under
//! rustc, and `corelib`'s in a kernel.
//!
//! The kernel compiler expands a `macro_rules!` only where an item or a member can stand, and with no
//! hygiene. Its fragments are `expr`, `ident`, `literal`, `tt` and `ty`. No
//! function's body holds an item.
//!
//! Use this crate through cudarun. Its own API may change in any release.

#[cfg(all(feature = "num-complex", any(kernel, feature = "corelib")))]
pub mod complexlib;
#[cfg(any(kernel, feature = "corelib"))]
pub mod corelib;
#[cfg(kernel)]
mod crates;
#[cfg(not(kernel))]
pub mod data;
pub mod device;
#[cfg(all(feature = "glam", any(kernel, feature = "corelib")))]
pub mod glamlib;
#[cfg(all(feature = "half", any(kernel, feature = "corelib")))]
pub mod halflib;
mod intrinsics;
#[cfg(any(kernel, feature = "corelib"))]
pub mod math;
#[cfg(all(feature = "bytemuck", any(kernel, feature = "corelib")))]
pub mod podlib;
mod random;
#[cfg(all(feature = "spirv", any(kernel, feature = "corelib")))]
pub mod routines;
#[cfg(not(kernel))]
pub mod source;
#[cfg(any(kernel, feature = "corelib"))]
pub mod special;
pub mod texture;
pub mod tile;

#[cfg(kernel)]
pub use crates::cudarun::DeviceCopy;
#[cfg(not(kernel))]
pub use data::DeviceCopy;
#[cfg(not(kernel))]
#[doc(hidden)]
pub use intrinsics::inline_ptx;
