//! Finds the mbarrier that an instruction names, and checks that it is live.
//!
//! To the race check, `init` and `inval` write the mbarrier's memory, and the rest are atomic.

use super::phase::{Mbarrier, Misuse};
use crate::lanes::Lanes;
use crate::machine::Machine;
use crate::machine::access_fault::LaneAccess;
use crate::machine::diagnostic::{Fault, Step};
use crate::memory::address::Space;
use crate::program::op::Access;
use crate::sanitizer::AccessKind;

pub(super) const BYTES: usize = 8;

/// Some lanes' use of one mbarrier.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub access: &'a Access,
    pub lanes: Lanes,
    pub address: u64,
    pub offset: usize,
    pub verb: &'static str,
}

impl Machine<'_> {
    pub(super) fn locate_mbarrier<'a>(
        &self,
        access: &'a Access,
        lanes: Lanes,
        verb: &'static str,
    ) -> Step<Use<'a>> {
        let lane = lanes.lowest().unwrap_or(0);
        let address =
            self.aligned(self.address(access, lane)?, BYTES as u64, "an mbarrier", lane)?;
        let it = Use { access, lanes, address, offset: 0, verb };
        match self.launch.shared_offset(address, BYTES as u64) {
            Some(offset) => Ok(Use { offset, ..it }),
            None if Space::of(address) == Space::Shared => {
                Err(self.launch.out_of_bounds(it.lane_access(lane, AccessKind::StrongWrite), 0))
            }
            None => Err(self.misuse(it, ("which is not in shared memory".into(), "Put it there"))),
        }
    }

    pub(super) fn live(&mut self, it: Use<'_>) -> Step<&mut Mbarrier> {
        let launch = self.launch;
        self.asynchronous.mbarriers.get_mut(&it.offset).ok_or_else(|| {
            launch.misuse(
                it.lanes,
                it.verb,
                it.address,
                ("which is not initialised".into(), LIFETIME),
            )
        })
    }

    pub(super) fn change(
        &mut self,
        it: Use<'_>,
        change: impl FnOnce(&mut Mbarrier) -> Result<(), Misuse>,
    ) -> Step {
        change(self.live(it)?).map_err(|misuse| self.misuse(it, misuse))
    }

    pub(super) fn misuse(&self, it: Use<'_>, misuse: Misuse) -> Fault {
        self.launch.misuse(it.lanes, it.verb, it.address, misuse)
    }

    pub(super) fn watch_mbarrier(&mut self, it: Use<'_>, kind: AccessKind) -> Step {
        let Some(order) = &mut self.happens_before else { return Ok(()) };
        let shadow = order.shadow(self.frame.entered_at.unwrap_or(it.access.site)).of(0xF);
        for lane in it.lanes {
            for word in [it.offset / 4, it.offset / 4 + 1] {
                let history = &mut self.memory.shared_history;
                if let Err(other) = history.record(word, shadow.by(lane, kind), &|| false, order) {
                    let note = self.launch.earlier(
                        other,
                        "it too, and nothing orders the two",
                        order.layout,
                    );
                    let it = Use { lanes: Lanes::only(lane), ..it };
                    return Err(self.misuse(it, ("in a race".into(), LIFETIME)).with_note(&note));
                }
            }
        }
        Ok(())
    }
}

const LIFETIME: &str = "Have one thread run `mbarrier.init`, with a barrier between that and the other \
                        threads' first use, and another between their last use and `mbarrier.inval`";

impl Use<'_> {
    pub(super) fn lane_access(self, lane: usize, access_kind: AccessKind) -> LaneAccess {
        LaneAccess { lane, access_kind, address: self.address, bytes: BYTES as u64 }
    }
}
