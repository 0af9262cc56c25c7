//! Which earlier steps a use of memory conflicts with.
//!
//! It goes by addresses, so two views of one buffer are apart, and two handles to the same foreign memory are not.

use std::collections::BTreeMap;
use std::ops::Range;

use super::contents::as_memory;
use crate::ordering::{Access, Claim};

/// An address, or above all those a resource that has none.
type Key = u128;

/// What one claim may touch.
pub(super) struct Touch {
    keys: Range<Key>,
    access: Access,
}

/// The uses of some bytes that a later one may have to wait for.
#[derive(Clone, Default)]
struct Uses {
    writer: Option<usize>,
    /// The last reader since in each lane, with that lane.
    readers: Vec<(usize, usize)>,
}

/// Each entry holds from its key up to the next.
#[derive(Default)]
pub(super) struct Hazards(BTreeMap<Key, Uses>);

impl Touch {
    /// `None` if it touches nothing.
    pub fn of(claim: &Claim<'_>) -> Option<Self> {
        let owner = claim.retain()?;
        let bytes = as_memory(&*owner).map(|memory| match claim.part {
            Some(part) => part.footprint().span(),
            None => memory.address..memory.address + memory.bytes as u64,
        });
        let other = (1 << u64::BITS) + claim.place() as Key;
        let keys = bytes.map_or(other..other + 1, |it| it.start.into()..it.end.into());
        (!keys.is_empty()).then_some(Self { keys, access: claim.access })
    }
}

impl Hazards {
    /// Adds the steps that `touch` must come after to `needs`.
    pub fn conflicts(&mut self, touch: &Touch, needs: &mut Vec<usize>) {
        for Uses { writer, readers } in self.within(touch) {
            needs.extend(*writer);
            if touch.access == Access::Write {
                needs.extend(readers.iter().map(|reader| reader.0));
            }
        }
    }

    /// Notes a use by a step that comes after its conflicts, and after all of its lane.
    pub fn note(&mut self, touch: &Touch, step: usize, lane: usize) {
        for uses in self.within(touch) {
            match touch.access {
                Access::Write => *uses = Uses { writer: Some(step), readers: Vec::new() },
                Access::Read => {
                    uses.readers.retain(|reader| reader.1 != lane);
                    uses.readers.push((step, lane));
                }
            }
        }
    }

    /// The entries that make up just the bytes of `touch`.
    fn within(&mut self, touch: &Touch) -> impl Iterator<Item = &mut Uses> {
        for key in [touch.keys.start, touch.keys.end] {
            let around = self.0.range(..=key).next_back().map(|entry| entry.1.clone());
            self.0.insert(key, around.unwrap_or_default());
        }
        self.0.range_mut(touch.keys.clone()).map(|entry| entry.1)
    }
}
