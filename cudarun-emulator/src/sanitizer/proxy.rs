//! Proxy fences, and the order that an mbarrier passes on.
//!
//! Bulk copies and `wgmma` reach shared memory by a path of their own, the *async proxy*. They see a
//! thread's write only if a proxy fence comes between, in any thread. So a fence notes all that comes before
//! it under the number of a block that does not exist, and that travels with the rest of what is known.

use super::{HappensBefore, ShadowWord, VectorClock};
use crate::lanes::Lanes;
use crate::program::op::{MemoryOrder, Scope};

impl HappensBefore<'_> {
    fn fenced_block(&self) -> u64 {
        self.block | 1 << self.layout.block_bits()
    }

    pub fn proxy_fence(&mut self, lanes: Lanes) {
        let (past, key) = (self.past(lanes), self.key(self.block, 0));
        let own = past.under(key.clone().take(key.count() - 2));
        let fenced = self.as_block(self.fenced_block(), own);
        self.warp_order.knowledge.update(lanes, |known| known.acquired.join(&fenced));
    }

    /// Whether a proxy fence comes between `past`, which is of this block, and what `lane` does now.
    pub(super) fn is_fenced(&self, lane: usize, past: ShadowWord) -> bool {
        let (time, key) = (self.layout.time(past), self.key(self.fenced_block(), past.thread()));
        let known = self.warp_order.knowledge.of(Lanes::only(lane)).next();
        time == self.layout.end_of_time() || known.is_some_and(|it| time < it.acquired.time(key))
    }

    /// Adds what an arrival of `lanes` publishes to an mbarrier's clock.
    pub fn release(&mut self, order: MemoryOrder, lanes: Lanes, clock: &mut VectorClock) {
        if order.releases {
            return clock.join(&self.past(lanes));
        }
        for known in self.warp_order.knowledge.of(lanes) {
            clock.join(&known.released[Scope::Block as usize]);
        }
    }

    /// Notes that `lanes` have seen the phase that published `clock`.
    pub fn acquire(&mut self, order: MemoryOrder, lanes: Lanes, clock: &VectorClock) {
        self.warp_order.knowledge.update(lanes, |known| match order.acquires {
            true => known.acquired.join(clock),
            false => known.observed[Scope::Block as usize].join(clock),
        });
    }
}
