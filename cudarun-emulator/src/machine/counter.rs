//! The [direct](super::direct) way for the commonest atomic, which counts in shared memory.

use super::Machine;
use crate::lanes::Lanes;
use crate::memory::Offsets;
use crate::memory::address::Space;
use crate::program::op::{Atomic, AtomicKind};

impl Machine<'_> {
    /// Makes an atomic sum of words in shared memory, which takes no lock. `None` if it has done nothing.
    #[inline(never)]
    pub(super) fn add_directly(&mut self, atomic: &Atomic, lanes: Lanes) -> Option<()> {
        let (access, [element]) = (&atomic.access, &atomic.elements[..]) else { return None };
        let is_sum =
            (atomic.kind, access.size, access.space) == (AtomicKind::Sum, 4, Space::Shared);
        let is_unchecked = self.happens_before.is_none() && !self.registers.has_undef();
        (is_sum && is_unchecked && !self.asynchronous.is_used).then_some(())?;
        let mut offsets = Offsets::new(lanes);
        let region = self.memory.reach(self.registers, access, (4, true), &mut offsets)?;
        let (terms, found) = self.registers.row_and_result(&element.operands[0]);
        // To add nothing is a way to poll.
        let has_effect = !(terms.differing(0, u32::MAX) & lanes).is_empty();
        (has_effect && region.add_words(&offsets, terms, found)).then_some(())?;
        self.spin.has_progressed = true;
        if let Some(to) = element.to {
            self.registers.commit(to, lanes, false);
            self.spin.presence.hear();
        }
        Some(())
    }
}
