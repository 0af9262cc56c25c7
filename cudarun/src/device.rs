//! What a kernel in Rust can call.
//!
//! [`#[kernel]`](macro@crate::kernel) brings [`thread`], [`block`], [`grid`], [`warp`], [`atomic`],
//! [`shared`], [`dynamic_shared`] and [`ptx!`] into each body, so they need no import. [`approx`] does.
//!
//! ```
//! use cudarun::prelude::*;
//!
//! #[kernel(block = 128, T = [f32, f64])]
//! fn norm_squared<T: Float>(x: &[T], out: &mut [T]) {
//!     let own = x.get(thread::index()).map_or(T::ZERO, |&x| x * x);
//!     let total = block::sum(own);
//!     if thread::idx().x == 0 {
//!         atomic::add(&mut out[0], total);
//!     }
//! }
//!
//! let gpu = Gpu::auto()?;
//! let mut out = gpu.zeros::<f64>(1)?;
//! norm_squared(gpu.over(2), &gpu.upload(&[3.0, 4.0])?, &mut out)?;
//! assert_eq!(out.to_vec()?, [25.0]);
//! # Ok::<(), cudarun::Error>(())
//! ```
//!
//! On the host, what involves other threads panics. The traits, the vectors and the atomics work there too.

#[doc(inline)]
pub use cudarun_device::device::*;

/// Inline PTX, in an `unsafe` block.
///
/// The strings are joined by newlines. `{}` and `{0}` stand for the operands' registers, and `{{` and `}}`
/// for braces. An operand is `in(reg) value`, `out(reg) place` or `inout(reg) place`. An integer of up to
/// 32 bits is in a 32-bit register, a `bool` in a predicate, and a reference is a generic address.
/// `options(pure)` promises that the text only computes its outputs, so it may be moved or dropped.
///
/// ```
/// # use cudarun::prelude::*;
/// #[kernel]
/// fn interleave(x: &mut [u32]) {
///     let (a, b) = (x[0], x[1]);
///     // SAFETY: it touches no memory.
///     unsafe { ptx!("prmt.b32 {}, {}, {}, 0x5140;", out(reg) x[0], in(reg) a, in(reg) b, options(pure)) };
/// }
/// ```
#[doc(inline)]
pub use cudarun_device::ptx;
