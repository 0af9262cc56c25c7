//! The decoded instructions of textures and surfaces.

use super::op::{Register, Source};

pub struct ImageAccess {
    pub handle: Source,
    /// One for each axis, from x on.
    pub at: Vec<Source>,
    pub action: ImageAction,
    pub to: Vec<Register>,
}

#[derive(Clone, Copy)]
pub enum ImageAction {
    /// Gives four channels, at a place in floats.
    Sample,
    /// The same at an index, with no sampler.
    Fetch,
    /// Gives this channel of the four texels around a place.
    Gather(usize),
    /// Gives the address of so many bytes in a surface, and whether there is one. A load or a store follows.
    Locate(usize, Boundary),
}

/// What becomes of an access past a surface's edge.
#[derive(Clone, Copy, PartialEq)]
pub enum Boundary {
    Trap,
    Clamp,
    Zero,
}
