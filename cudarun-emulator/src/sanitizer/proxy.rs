//! Proxy fences, and the order that an mbarrier passes on.
//!
//! Bulk copies and `wgmma` reach shared memory by a path of their own, the *async proxy*. They see a
//! thread's write only if a proxy fence comes between, in any thread. So a fence notes all that comes before
//! it under the number of a block that does not exist, and that travels with the rest of what is known.

use super::{HappensBefore, ShadowWord, VectorClock};
use crate::lanes::Lanes;
use crate::program::op::MemoryOrder;

impl HappensBefore<'_> {
    fn fenced_block(&self, block: u64) -> u64 {
        block | 1 << self.layout.block_bits()
    }

    pub fn proxy_fence(&mut self, lanes: Lanes) {
        let (past, mut fenced) = (self.past(lanes), VectorClock::default());
        let alone = std::slice::from_ref(&self.block);
        for &block in self.cluster.as_ref().map_or(alone, |cluster| &cluster.blocks) {
            let key = self.key(block, 0);
            let times = past.under(key.clone().take(key.count() - 2));
            fenced.join(&self.as_block(self.fenced_block(block), times));
        }
        self.warp_order.knowledge.update(lanes, |known| known.acquired.join(&fenced));
    }

    /// Whether a proxy fence comes between `past`, which is of this cluster, and what `lane` does now.
    pub(super) fn is_fenced(&self, lane: usize, past: ShadowWord) -> bool {
        let block = self.fenced_block(self.layout.block(past));
        let (time, key) = (self.layout.time(past), self.key(block, past.thread()));
        let known = self.warp_order.knowledge.of(Lanes::only(lane)).next();
        time == self.layout.end_of_time() || known.is_some_and(|it| time < it.acquired.time(key))
    }

    /// Adds what an arrival of `lanes` publishes to the clock of an mbarrier, or of a cluster's barrier.
    pub fn release(&mut self, order: MemoryOrder, lanes: Lanes, clock: &mut VectorClock) {
        if order.releases {
            return clock.join(&self.past(lanes));
        }
        for known in self.warp_order.knowledge.of(lanes) {
            clock.join(&known.released[order.scope as usize]);
        }
    }

    /// Notes that `lanes` have seen the phase that published `clock`.
    pub fn acquire(&mut self, order: MemoryOrder, lanes: Lanes, clock: &VectorClock) {
        self.warp_order.knowledge.update(lanes, |known| match order.acquires {
            true => known.acquired.join(clock),
            false => known.observed[order.scope as usize].join(clock),
        });
    }
}
