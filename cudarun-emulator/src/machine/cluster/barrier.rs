//! `barrier.cluster`. Each thread arrives, and later waits until all that have not exited have arrived.

use crate::lanes::{Lanes, WARP};
use crate::machine::Machine;
use crate::machine::block::Block;
use crate::machine::diagnostic::{Fault, Step};
use crate::machine::divergence::State;
use crate::program::op::MemoryOrder;
use crate::sanitizer::VectorClock;

#[derive(Default)]
pub(in crate::machine) struct ClusterBarrier {
    /// By rank, and then by warp. It grows as they come.
    warps: Vec<WarpState>,
    /// How often it has opened.
    pub(super) phase: u64,
    /// What comes before the arrivals so far, and before those of its latest opening.
    current: VectorClock,
    completed: VectorClock,
}

#[derive(Clone, Copy, Default)]
pub(super) struct WarpState {
    /// The lanes that have arrived in this phase.
    pub arrived: Lanes,
    /// Those that arrived in an earlier one, and have not waited since.
    may_pass: Lanes,
}

impl ClusterBarrier {
    pub fn is_used(&self) -> bool {
        !self.warps.is_empty()
    }

    pub(super) fn warp(&mut self, rank: u32, warp: usize) -> &mut WarpState {
        let index = rank as usize * WARP + warp;
        self.warps.resize(self.warps.len().max(index + 1), WarpState::default());
        &mut self.warps[index]
    }

    /// Opens it if no thread is missing, and tells whether it did.
    pub(super) fn open(&mut self, blocks: &mut [Block]) -> bool {
        let mut is_complete = self.warps.iter().any(|warp| !warp.arrived.is_empty());
        for block in &*blocks {
            is_complete = is_complete
                && block.warps.iter().enumerate().all(|(index, warp)| {
                    (warp.paths.alive - self.warp(block.rank, index).arrived).is_empty()
                });
        }
        if !is_complete {
            return false;
        }
        for warp in &mut self.warps {
            warp.may_pass |= std::mem::take(&mut warp.arrived);
        }
        self.phase += 1;
        self.completed.clone_from(&self.current);
        // They run their wait again, which now lets them pass.
        for warp in blocks.iter_mut().flat_map(|block| &mut block.warps) {
            warp.paths.resume(0, |path| path.state == State::AtCluster);
        }
        true
    }
}

impl Machine<'_> {
    pub(in crate::machine) fn arrive_at_cluster(
        &mut self,
        order: MemoryOrder,
        lanes: Lanes,
    ) -> Step {
        let is_checked = self.checks_values();
        let warp = self.cluster_barrier.warp(self.memory.rank, self.warp);
        let again = lanes & (warp.arrived | warp.may_pass);
        if is_checked && !again.is_empty() {
            return Err(misuse(again, "arrives a second time, with no wait since the first"));
        }
        warp.arrived |= lanes;
        warp.may_pass -= lanes;
        if let Some(happens_before) = &mut self.happens_before {
            happens_before.release(order, lanes, &mut self.cluster_barrier.current);
        }
        self.spin.has_progressed = true;
        self.park(self.pc + 1, lanes, State::Ready);
        Ok(())
    }

    pub(in crate::machine) fn wait_for_cluster(
        &mut self,
        order: MemoryOrder,
        lanes: Lanes,
    ) -> Step {
        let warp = self.cluster_barrier.warp(self.memory.rank, self.warp);
        let (passing, absent) = (lanes & warp.may_pass, lanes - warp.may_pass - warp.arrived);
        if !absent.is_empty() {
            return Err(misuse(absent, "waits for its cluster, and has not arrived itself"));
        }
        warp.may_pass -= passing;
        if !passing.is_empty() {
            if let Some(happens_before) = &mut self.happens_before {
                happens_before.acquire(order, passing, &self.cluster_barrier.completed);
            }
            self.spin.presence.pass_barrier(self.cluster_barrier.phase);
        }
        self.park(self.pc + 1, passing, State::Ready);
        self.park(self.pc, lanes - passing, State::AtCluster);
        Ok(())
    }
}

fn misuse(lanes: Lanes, action: &str) -> Fault {
    let advice = "Have each thread take turns at `barrier.cluster.arrive` and `barrier.cluster.wait`, \
                  as `cluster.sync()` does";
    Fault::new("misused cluster barrier", lanes, action.into(), advice)
}
