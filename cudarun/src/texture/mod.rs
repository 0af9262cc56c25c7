//! Arrays, textures and surfaces: images and volumes that the GPU's texture units read and filter.
//!
//! An [`Array`] holds texels along one to three axes. A kernel samples it through a [`Texture`], or reads and writes
//! single texels through a [`Surface`]. Their launchers take a [`TextureView`] and a [`SurfaceView`].
//!
//! ```
//! use cudarun::prelude::*;
//! use cudarun::texture::{Filter, Sampler, Texture};
//!
//! #[kernel]
//! fn stretch(line: &Texture<f32, 1>, out: &mut [f32]) {
//!     for (i, out) in grid::each(out) {
//!         *out = line.sample([0.5 + i as f32 / 4.0]);
//!     }
//! }
//!
//! fn main() -> cudarun::Result<()> {
//!     let gpu = Gpu::auto()?;
//!     let (line, mut out) = (gpu.upload_array(&[0.0f32, 8.0], [2])?, gpu.zeros(5)?);
//!     stretch(gpu.fitted(), &line.texture(Sampler::new(Filter::Linear))?, &mut out)?;
//!     assert_eq!(out.to_vec()?, [0.0, 2.0, 4.0, 6.0, 8.0]);
//!     Ok(())
//! }
//! ```
//!
//! Every shape, index and place starts at the outermost axis, as in `[row, column]`. The manual's `textures.md` has the rest.

mod array;
mod copies;
mod sampler;
mod storage;
#[allow(missing_docs)]
pub(crate) mod views;

pub use array::Array;
#[doc(inline)]
pub use cudarun_device::texture::{Surface, Texel, Texture};
pub use sampler::Sampler;
pub use views::{SurfaceView, TextureView};

pub use crate::backend::{AddressMode, Filter};

/// The hardware's order of axes, with `absent` for those past the last.
fn xyz<N: Copy, const D: usize>(outermost_first: [N; D], absent: N) -> [N; 3] {
    [0, 1, 2].map(|axis| if axis < D { outermost_first[D - 1 - axis] } else { absent })
}
