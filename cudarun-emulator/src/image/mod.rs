//! Arrays, and the texture and surface objects through which kernels reach them.
//!
//! An array is an allocation whose texels have no gaps.

mod blend;
mod footprint;

pub(crate) use footprint::Footprint;

use crate::{Address, Emulator, Handle, lock};

/// How a channel's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Unsigned,
    Signed,
    Float,
}

/// What lies past the edge of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// What a texture has beyond its array.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// Whether it blends the texels around a place. Its values are then floats.
    pub is_linear: bool,
    /// Whether each axis spans from 0 to 1.
    pub is_normalized: bool,
    /// Whether integers of 8 and 16 bits become floats.
    pub promotes: bool,
    /// Along x, y and z.
    pub modes: [AddressMode; 3],
}

/// A texture, or with no sampler a surface.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    /// Where its array starts.
    pub array: Address,
    /// From 1 to 3.
    pub rank: usize,
    /// Along x, y and z. Those past the rank are 1.
    pub sizes: [usize; 3],
    /// That of each channel.
    pub class: Class,
    /// 1, 2 or 4.
    pub channel_bytes: usize,
    /// 1, 2 or 4.
    pub channels: usize,
    /// A texture's.
    pub sampler: Option<Sampler>,
}

impl Image {
    pub(crate) fn row_bytes(&self) -> usize {
        self.sizes[0] * self.channels * self.channel_bytes
    }

    /// How far into the array a row starts.
    pub(crate) fn row(&self, y: usize, z: usize) -> usize {
        (z * self.sizes[1] + y) * self.row_bytes()
    }
}

impl Emulator {
    /// The handle by which kernels name it.
    pub fn create_image(&self, image: Image) -> Handle {
        lock(&self.heap.images).add(image)
    }

    /// No work uses it any more.
    pub fn destroy_image(&self, handle: Handle) {
        lock(&self.heap.images).items.remove(&handle);
    }
}
