//! How a warp reaches the other blocks of its cluster.

use std::mem::swap;

use super::{ClusterBarrier, Presence};
use crate::lanes::Lanes;
use crate::machine::Machine;
use crate::machine::asynchronous::AsyncState;
use crate::machine::block::Block;
use crate::machine::diagnostic::{Fault, Step};
use crate::machine::locate::{Memory, PrivateMemory};
use crate::machine::request::Request;
use crate::memory::address::{RANK_SHIFT, Space};
use crate::sanitizer::{ClusterOrder, ShadowMemory};

/// A cluster, less the block whose turn it is.
pub(in crate::machine) struct Peers<'p> {
    pub before: &'p mut [Block],
    pub after: &'p mut [Block],
    pub barrier: &'p mut ClusterBarrier,
    pub order: Option<&'p mut ClusterOrder>,
}

/// What a warp can reach of one other block.
pub(in crate::machine) struct Peer<'p> {
    rank: u32,
    shared: &'p mut PrivateMemory,
    shared_history: &'p mut ShadowMemory,
    pub(super) index: u64,
    pub(super) has_exited: bool,
    pub(super) presence: &'p mut Presence,
    asynchronous: &'p mut AsyncState,
}

impl Peers<'_> {
    /// Whether anything outside a block's own rounds could end a wait of its threads.
    pub fn may_help(&self) -> bool {
        self.order.is_some() || self.barrier.is_used()
    }
}

impl<'p> Peer<'p> {
    #[inline(always)]
    pub fn all(before: &'p mut [Block], after: &'p mut [Block]) -> Vec<Self> {
        if before.is_empty() && after.is_empty() {
            return Vec::new();
        }
        before.iter_mut().chain(after).map(Self::of).collect()
    }

    /// Its shared memory and the history of that, if it has `rank`.
    pub fn memory_of(&mut self, rank: u32) -> Option<(&mut PrivateMemory, &mut ShadowMemory)> {
        (self.rank == rank).then_some((self.shared, self.shared_history))
    }

    fn of(block: &'p mut Block) -> Self {
        Self {
            rank: block.rank,
            shared: &mut block.shared,
            shared_history: &mut block.shared_history,
            index: block.index,
            has_exited: block.alive.is_empty(),
            presence: &mut block.spin.presence,
            asynchronous: &mut block.asynchronous,
        }
    }
}

impl Memory<'_> {
    /// The rank of the block that a generic address is in, or the thread's own if it is in none.
    pub fn rank_of(&self, address: u64) -> u32 {
        match self.launch.kernel.rank_mask != 0 && Space::of(address) == Space::Shared {
            true => address as u32 >> RANK_SHIFT,
            false => self.rank,
        }
    }
}

impl Machine<'_> {
    /// Runs `work` with the shared memory and the mbarriers of the block that has `rank` in place of its own
    /// block's. `address` is what the lane wants there.
    pub(in crate::machine) fn at_block<T>(
        &mut self,
        rank: u32,
        (lane, address): (usize, u64),
        work: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        if rank == self.memory.rank {
            return work(self);
        }
        let Some(peer) = self.memory.peers.iter().position(|peer| peer.rank == rank) else {
            let blocks = self.launch.cluster_blocks();
            let action =
                format!("reaches {address:#x} in a block that its cluster of {blocks} lacks");
            let advice =
                "Keep the rank below `cluster.num_blocks()`, and check the launch's `cluster`";
            return Err(Fault::new("bad cluster rank", Lanes::only(lane), action, advice));
        };
        self.visit(peer, lane, address)?;
        self.trade_places(peer);
        self.asynchronous.is_used = true;
        let outcome = work(self);
        self.trade_places(peer);
        outcome
    }

    fn trade_places(&mut self, peer: usize) {
        let peer = &mut self.memory.peers[peer];
        swap(&mut self.memory.shared, &mut peer.shared);
        swap(&mut self.memory.shared_history, &mut peer.shared_history);
        swap(&mut self.asynchronous, &mut peer.asynchronous);
    }

    /// Refuses another block's address to an instruction that takes only its own block's.
    pub(in crate::machine) fn require_own(&self, address: u64, lane: usize) -> Step {
        if self.memory.rank_of(address) == self.memory.rank {
            return Ok(());
        }
        let place = self.launch.whereabouts(address);
        let action = format!("takes {address:#x}, {place}, for its own block's shared memory");
        let advice = "Use a generic or a `.shared::cluster` access. If the instruction has neither, \
                      leave it to a thread of that block";
        Err(Fault::new("access in the wrong space", Lanes::only(lane), action, advice))
    }

    /// Checks an ordinary access of a kernel whose addresses may be in other blocks.
    #[inline(never)]
    pub(in crate::machine) fn check_beside_peers(
        &mut self,
        request: &Request,
        space: Space,
    ) -> Step {
        for lane in request.waiting {
            let access = request.lane_access(lane);
            if space == Space::Shared {
                self.require_own(access.address, lane)?;
            }
            let rank = self.memory.rank_of(access.address);
            self.at_block(rank, (lane, access.address), |there| {
                there.check_lane_beside_async(access)
            })?;
        }
        Ok(())
    }
}
