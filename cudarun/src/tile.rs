//! Tiles: the tensor cores, from safe Rust.
//!
//! A [`Tile`] is a matrix of a fixed size that a whole block holds in its registers, and a [`Shared`] is one in its
//! shared memory. [`pipeline`] loads [`Window`]s of arrays ahead of the products that need them.
//!
//! ```
//! use cudarun::prelude::*;
//!
//! #[kernel(block = 128)]
//! fn product(a: Shaped<i8, 2>, b: Shaped<i8, 2>, y: ShapedMut<i32, 2>) {
//!     for ([row, col], out) in y.tiles::<64, 32>() {
//!         let mut sum = cudarun::tile::Tile::<i32, 64, 32>::splat(0);
//!         cudarun::tile::pipeline(
//!             a.shape()[1].div_ceil(32),
//!             |step| (a.window::<64, 32>([row, step * 32]), b.window::<32, 32>([col, step * 32])),
//!             |_, (a, b)| sum.add_product(a, b.transposed()),
//!         );
//!         out.store(sum);
//!     }
//! }
//!
//! fn main() -> cudarun::Result<()> {
//!     let gpu = Gpu::auto()?;
//!     let (a, mut y) = (gpu.upload(&[1i8, 2, 3, 4])?, gpu.zeros(4)?);
//!     product(gpu.fitted(), a.shaped([2, 2]), a.shaped([2, 2]), y.shaped_mut([2, 2]))?;
//!     assert_eq!(y.to_vec()?, [5, 11, 11, 25]);
//!     Ok(())
//! }
//! ```
//!
//! - All of a block must make each call together, with the same corners. The compiler proves that, or refuses the call.
//! - A window reads zeros past its array's edge, and closures run on those too. So index with `get` there, and mask
//!   them out of a maximum or a mean.
//! - A product is summed in the tensor core's own order and precision.
//!
//! The manual's `tiles.md` teaches all this, and gives the bounds on the errors.

#[doc(inline)]
pub use cudarun_device::tile::*;
pub use cudarun_ptx::tiles::Form;
