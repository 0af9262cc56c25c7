//! Accesses that get in the way of an asynchronous one or of an mbarrier, and their diagnostics.

use super::lifetime;
use super::phase::Misuse;
use crate::lanes::Lanes;
use crate::machine::access_fault::LaneAccess;
use crate::machine::diagnostic::{Fault, Step};
use crate::machine::request::Request;
use crate::machine::{Launch, Machine};
use crate::memory::address::Space;
use crate::sanitizer::{AsyncAccess, Engine, HappensBefore, Hazard, ShadowLayout};

impl Machine<'_> {
    /// Checks an ordinary access. What leaves its variable is left to the check of bounds.
    #[inline(never)]
    pub(in crate::machine) fn check_beside_async(
        &mut self,
        request: &Request,
        space: Space,
    ) -> Step {
        if self.launch.kernel.rank_mask != 0 {
            return self.check_beside_peers(request, space);
        }
        let lanes = if self.is_checked() { request.waiting } else { Lanes::NONE };
        lanes
            .into_iter()
            .try_for_each(|lane| self.check_lane_beside_async(request.lane_access(lane)))
    }

    #[inline(always)]
    pub(in crate::machine) fn check_lane_beside_async(&self, access: LaneAccess) -> Step {
        if Space::of(access.address) == Space::Shared
            && let Some(offset) = self.launch.shared_offset(access.address, access.bytes)
        {
            self.check_is_data(access, offset)?;
            self.check_in_flight(access, offset)?;
        }
        Ok(())
    }

    pub(super) fn check_in_flight(&self, access: LaneAccess, offset: usize) -> Step {
        let Some(order) = &self.happens_before else { return Ok(()) };
        let words = offset / 4..(offset + access.bytes as usize).div_ceil(4);
        (self.asynchronous.in_flight.admit(words, access.access_kind.is_read(), order, access.lane))
            .map_err(|hazard| self.launch.hazard(access, None, hazard, order))
    }

    #[inline]
    pub(super) fn check_is_data(&self, access: LaneAccess, offset: usize) -> Step {
        let starts = offset - offset % lifetime::BYTES..offset + access.bytes as usize;
        match self.checks_values().then(|| self.asynchronous.mbarriers.range(starts).next()) {
            Some(Some((_, mbarrier))) => {
                let place = self.launch.place(mbarrier.initialised_at);
                let advice = "Keep data apart from mbarriers. To use an mbarrier's memory for \
                              something else, first run `mbarrier.inval`";
                let remark = self.launch.whereabouts(access.address);
                Err((access.fault("mbarrier used as data", &remark, advice))
                    .with_note(&format!("\n  an mbarrier was initialised there\n    at {place}")))
            }
            _ => Ok(()),
        }
    }
}

impl Engine {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Copy => "`cp.async`",
            Self::BulkLoad | Self::BulkStore | Self::BulkSend => "bulk copy",
            Self::RemoteStore => "`st.async`",
            Self::Reduction => "remote reduction",
            Self::Product => "`wgmma`",
        }
    }

    pub(super) fn how_to_wait(self) -> &'static str {
        match self {
            Self::Copy => {
                "Have its thread run `cp.async.commit_group`, and then a `cp.async.wait_group` that \
                 leaves only later groups running"
            }
            Self::BulkLoad | Self::BulkSend | Self::RemoteStore | Self::Reduction => {
                "Wait for its mbarrier with the parity of its phase, and have that phase expect all \
                 the bytes of its copies"
            }
            Self::BulkStore => {
                "Have its thread run `cp.async.bulk.commit_group`, and then a \
                 `cp.async.bulk.wait_group` that leaves only later groups running"
            }
            Self::Product => {
                "Have its warpgroup run `wgmma.commit_group`, and then a `wgmma.wait_group` that \
                 leaves only later groups running"
            }
        }
    }
}

impl Launch {
    /// `engine` is what makes the access, unless the thread does itself.
    #[cold]
    pub(super) fn hazard(
        &self,
        access: LaneAccess,
        engine: Option<Engine>,
        hazard: Hazard,
        order: &HappensBefore<'_>,
    ) -> Fault {
        let means = engine.map(|it| format!(", by a {}", it.name())).unwrap_or_default();
        let (remark, layout) = (self.whereabouts(access.address) + &means, order.layout);
        match hazard {
            Hazard::Unfinished(other) => {
                let (engine, waiter) = (other.completion.engine, other.completion.first_wait());
                let title = match engine {
                    Engine::Product => "race with a running wgmma",
                    _ => "race with an unfinished copy",
                };
                let (state, advice) = match waiter {
                    None => (
                        "no thread has waited for that".into(),
                        format!(
                            "{}. Put a barrier between that wait and any other thread's access",
                            engine.how_to_wait()
                        ),
                    ),
                    Some(waiter) => (
                        format!(
                            "{} has waited for that, but nothing orders its wait before this access",
                            self.thread(layout.block(waiter), waiter.thread())
                        ),
                        "Put a barrier or an mbarrier between the wait and the access".into(),
                    ),
                };
                let note = format!("{}\n  {state}", self.started(&other, layout));
                access.fault(title, &remark, &advice).with_note(&note)
            }
            Hazard::Unordered(other) => {
                let advice = "Put a barrier or an mbarrier between the two";
                let note = self.earlier(other, "it too, and nothing orders the two", layout);
                access.fault("data race", &remark, advice).with_note(&note)
            }
            Hazard::Unfenced(write) => {
                let advice = "Have the writer run `fence.proxy.async` before the barrier that hands \
                              the memory over. After a `cp.async`, the fence must follow the wait";
                let note = self.earlier(write, "it, and no proxy fence comes between", layout);
                access.fault("missing proxy fence", &remark, advice).with_note(&note)
            }
        }
    }

    fn started(&self, access: &AsyncAccess, layout: ShadowLayout) -> String {
        let (start, name) = (access.start, access.completion.engine.name());
        let thread = self.thread(layout.block(start), start.thread());
        let (verb, place) = (start.access_kind().verb(), self.code().sites[layout.site(start)]);
        format!("\n  {thread} started a {name} that {verb} it\n    at {}", self.place(place))
    }

    #[cold]
    pub(super) fn misuse(&self, lanes: Lanes, verb: &str, address: u64, misuse: Misuse) -> Fault {
        let (place, (flaw, advice)) = (self.whereabouts(address), misuse);
        let action = format!("{verb} the mbarrier at {address:#x}, {place}, {flaw}");
        Fault::new("misused mbarrier", lanes, action, advice)
    }
}
