//! What a shader must be told, and must ask for, so that a device's floats mean what ours do.

use super::physical::Physical;

pub(super) struct Floats {
    /// The device's [quirks](cudarun_ptx::spirv::quirk) about floats.
    pub quirks: u32,
}

impl Floats {
    pub fn of(_physical: &Physical) -> Self {
        Self { quirks: 0 }
    }

    /// The module as this device is to get it.
    pub fn adapt(&self, words: Vec<u32>) -> Vec<u32> {
        words
    }
}
