//! The tensor maps that a device has encoded of late.

use std::sync::Mutex;

use super::Modules;
use crate::backend::{EncodedMap, MapLayout};
use crate::error::Result;
use crate::lock;

const SLOT_BITS: u32 = 9;

/// A map says only where its array is, so it never goes stale. Each layout has one slot that it can be in.
#[derive(Default)]
pub(super) struct MapCache(Mutex<Vec<Option<(MapLayout, EncodedMap)>>>);

fn slot(layout: &MapLayout) -> usize {
    let window = u64::from(layout.window[0]) << 32 | u64::from(layout.window[1]);
    let words = [layout.address, layout.sizes[0], layout.sizes[1], layout.sizes[2], window];
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (words.into_iter().fold(0, mix) >> (u64::BITS - SLOT_BITS)) as usize
}

impl Modules {
    pub fn tensor_map(&self, layout: &MapLayout) -> Result<EncodedMap> {
        self.device.ready()?;
        let mut slots = lock(&self.maps.0);
        slots.resize(1 << SLOT_BITS, None);
        match &mut slots[slot(layout)] {
            Some((known, map)) if known == layout => Ok(*map),
            slot => {
                let map = self
                    .device
                    .call(|backend| backend.cuda("a tensor map")?.encode_tensor_map(layout))?;
                *slot = Some((*layout, map));
                Ok(map)
            }
        }
    }
}
