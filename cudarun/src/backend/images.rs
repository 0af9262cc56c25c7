//! Arrays in the layout of the texture units, and the objects through which kernels reach them. A backend need not
//! have them.

use super::{Address, StreamId};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ArrayId(pub u64);

/// How a channel's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChannelClass {
    Unsigned,
    Signed,
    Float,
}

/// Each list in this file starts at the innermost axis, x.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArrayLayout {
    pub rank: usize,
    /// Those past the rank are 1.
    pub sizes: [usize; 3],
    pub class: ChannelClass,
    pub channel_bytes: usize,
    pub channels: usize,
}

impl ArrayLayout {
    pub fn texel_bytes(&self) -> usize {
        self.channel_bytes * self.channels
    }

    pub fn bytes(&self) -> usize {
        self.sizes.iter().product::<usize>() * self.texel_bytes()
    }
}

/// How a texture makes a value from the texels around a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "CUfilter_mode")]
#[non_exhaustive]
pub enum Filter {
    /// It takes the texel that the place lies in.
    Nearest,
    /// It blends the two nearest texels along each axis, with weights in steps of 1/256.
    Linear,
}

/// What a texture has past the edges of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "CUaddress_mode")]
#[non_exhaustive]
pub enum AddressMode {
    /// The texel at the edge.
    Clamp,
    /// Zeros.
    Border,
    /// The array again and again. It needs normalized coordinates.
    Wrap,
    /// The same, with every second copy reversed.
    Mirror,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sampling {
    pub filter: Filter,
    pub modes: [AddressMode; 3],
    pub is_normalized: bool,
    /// Whether integers become floats.
    pub promotes: bool,
}

/// A copy between a block of an array and device memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArrayCopy {
    /// In texels.
    pub corner: [usize; 3],
    pub sizes: [usize; 3],
    pub memory: Address,
    /// The bytes from one row of the memory to the next, and the rows from one layer to the next.
    pub pitch: usize,
    pub layer_rows: usize,
    pub is_to_array: bool,
}

impl ArrayCopy {
    /// Of all of an array, and memory with no gaps.
    pub fn whole(layout: &ArrayLayout, memory: Address, is_to_array: bool) -> Self {
        let (sizes @ [width, layer_rows, _], corner) = (layout.sizes, [0; 3]);
        Self { corner, sizes, memory, pitch: width * layout.texel_bytes(), layer_rows, is_to_array }
    }
}

/// An *object* is a texture, or with no `Sampling` a surface. What is destroyed is no longer in use.
pub(crate) trait Images {
    /// Its texels have no values yet.
    fn create_array(&self, layout: &ArrayLayout) -> Result<ArrayId>;
    /// It may wait for the whole device.
    fn destroy_array(&self, array: ArrayId) -> Result<()>;
    fn create_object(
        &self,
        array: (ArrayId, &ArrayLayout),
        sampling: Option<Sampling>,
    ) -> Result<u64>;
    fn destroy_object(&self, handle: u64, sampling: Option<Sampling>) -> Result<()>;
    fn copy_texels(
        &self,
        stream: StreamId,
        array: (ArrayId, &ArrayLayout),
        copy: &ArrayCopy,
    ) -> Result<()>;
}
