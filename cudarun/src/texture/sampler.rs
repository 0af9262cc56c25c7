//! How a texture reads its array.

use super::xyz;
use crate::backend::{AddressMode, ArrayLayout, ChannelClass, Filter, Sampling};
use crate::error::{Error, Result};

/// How a texture of `D` axes reads its array.
///
/// ```
/// use cudarun::texture::{AddressMode, Filter, Sampler};
///
/// // A map of the world: it ends at the poles, and goes round from east to west.
/// let mut sampler = Sampler::<2>::new(Filter::Linear).normalized();
/// sampler.address = [AddressMode::Clamp, AddressMode::Wrap];
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "CUDA_TEXTURE_DESC")]
#[non_exhaustive]
pub struct Sampler<const D: usize> {
    /// Whether it blends texels.
    pub filter: Filter,
    /// What lies past the edges of each axis, outermost first.
    pub address: [AddressMode; D],
    /// Whether each axis spans from 0 to 1, and not from 0 to its size.
    pub is_normalized: bool,
}

impl<const D: usize> Sampler<D> {
    /// One that counts in texels, and clamps at the edges.
    pub const fn new(filter: Filter) -> Self {
        Self { filter, address: [AddressMode::Clamp; D], is_normalized: false }
    }

    /// The same, with this mode on every axis.
    #[must_use]
    pub const fn address(self, mode: AddressMode) -> Self {
        Self { address: [mode; D], ..self }
    }

    /// The same, with each axis spanning from 0 to 1.
    #[must_use]
    pub const fn normalized(self) -> Self {
        Self { is_normalized: true, ..self }
    }

    /// Refuses what the driver would quietly change, or refuse with no reason.
    pub(super) fn for_array(self, layout: &ArrayLayout, wants_floats: bool) -> Result<Sampling> {
        let is_integer = layout.class != ChannelClass::Float;
        let repeats = |mode: &&AddressMode| matches!(mode, AddressMode::Wrap | AddressMode::Mirror);
        let flaw = match self.address.iter().find(repeats) {
            Some(mode) if !self.is_normalized => {
                format!(
                    "`{mode:?}` needs coordinates from 0 to 1; add `.normalized()` to the sampler"
                )
            }
            _ if is_integer
                && layout.channel_bytes == 4
                && (wants_floats || self.filter == Filter::Linear) =>
            {
                "the hardware neither blends 32-bit integers nor makes floats of them; store `f32`s"
                    .into()
            }
            _ if is_integer && !wants_floats && self.filter == Filter::Linear => {
                "the hardware blends only floats; use `float_texture`, or `Filter::Nearest`".into()
            }
            _ => {
                // The hardware gives a line a second axis, whose border would be blended in.
                let modes = xyz(self.address, AddressMode::Clamp);
                let Self { filter, is_normalized, .. } = self;
                let promotes = is_integer && wants_floats;
                return Ok(Sampling { filter, modes, is_normalized, promotes });
            }
        };
        Err(Error::invalid(format!("cannot make this texture: {flaw}")))
    }
}
