//! Order through memory, by the release and acquire patterns of PTX's memory model.
//!
//! A *flag* is any word that is written and read by strong accesses. A write publishes on it what the
//! thread has released, a read observes what is published there, and an acquire then comes after that.

use std::collections::HashMap;

use super::knowledge::ByScope;
use super::vector_clock::VectorClock;
use super::{HappensBefore, ShadowWord};
use crate::lanes::{Lanes, Values};
use crate::memory::address::Space;
use crate::program::op::{MemoryOrder, Scope};

/// What is published to one block, to one cluster or to all, by the number of the flag's word.
#[derive(Default)]
pub(crate) struct Flags(HashMap<u64, VectorClock>);

pub(crate) struct ClusterOrder {
    /// Their numbers in the grid.
    pub(super) blocks: Vec<u64>,
    /// Whether they can reach each other's shared memory, whose addresses then differ from block to block.
    shares_memory: bool,
    flags: Flags,
}

impl ClusterOrder {
    pub fn new(blocks: Vec<u64>, shares_memory: bool) -> Self {
        Self { blocks, shares_memory, flags: Flags::default() }
    }
}

/// One strong access of some lanes.
#[derive(Clone, Copy)]
pub(crate) struct FlagAccess<'a> {
    pub order: MemoryOrder,
    /// Each lane's.
    pub address: &'a dyn Fn(usize) -> u64,
    pub bytes: u64,
    pub lanes: Lanes,
}

impl FlagAccess<'_> {
    /// Each word, with its lanes and how many scopes it spans, from the narrowest. Shared memory spans at
    /// most `shared`.
    fn each_word(self, shared: Scope, mut visit: impl FnMut(u64, Lanes, usize)) {
        let (mut rest, addresses): (_, Values) = (self.lanes, std::array::from_fn(self.address));
        while let Some(first) = rest.lowest() {
            let address = addresses[first];
            let lanes = rest & Lanes::matching(|lane| addresses[lane] == address);
            let widest = match Space::of(address) {
                Space::Global => Scope::Device,
                Space::Shared => shared,
                _ => Scope::Block,
            };
            for word in address / 4..(address + self.bytes).div_ceil(4) {
                visit(word, lanes, 1 + (self.order.scope as usize).min(widest as usize));
            }
            rest -= lanes;
        }
    }
}

impl HappensBefore<'_> {
    fn flags(&mut self) -> [Option<&mut HashMap<u64, VectorClock>>; 3] {
        let cluster = self.cluster.as_mut().map(|cluster| &mut cluster.flags.0);
        [Some(&mut self.block_order.flags.0), cluster, Some(&mut self.flags.0)]
    }

    /// Whether `past` is an access of another block of the cluster.
    pub fn is_of_peer(&self, past: ShadowWord) -> bool {
        let block = self.layout.block(past);
        block != self.block && self.cluster.as_ref().is_some_and(|it| it.blocks.contains(&block))
    }

    fn shared_scope(&self) -> Scope {
        let is_shared = self.cluster.as_ref().is_some_and(|cluster| cluster.shares_memory);
        if is_shared { Scope::Cluster } else { Scope::Block }
    }

    fn has_flags(&mut self) -> bool {
        self.flags().iter().flatten().any(|flags| !flags.is_empty())
    }

    pub fn fence(&mut self, order: MemoryOrder, lanes: Lanes) {
        let scopes = ..=order.scope as usize;
        if order.acquires && !self.warp_order.knowledge.is_empty() {
            self.warp_order.knowledge.update(lanes, |known| {
                known.observed[scopes].iter().for_each(|observed| known.acquired.join(observed));
            });
        }
        if order.releases {
            let past = self.past(lanes);
            self.warp_order
                .knowledge
                .update(lanes, |known| known.released[scopes].fill(past.clone()));
        }
    }

    /// Notes a strong write. An atomic operation `extends` the release sequence, which a store ends.
    pub fn publish(&mut self, access: FlagAccess<'_>, extends: bool) {
        if !access.order.releases && self.warp_order.knowledge.is_empty() && !self.has_flags() {
            return;
        }
        let past = if access.order.releases { self.past(access.lanes) } else { Default::default() };
        access.each_word(self.shared_scope(), |word, lanes, scopes| {
            let mut released: ByScope = std::array::from_fn(|_| past.clone());
            for known in self.warp_order.knowledge.of(lanes) {
                std::iter::zip(&mut released, &known.released).for_each(|(all, own)| all.join(own));
            }
            let writer = self.key(self.block, self.thread(lanes));
            for (flags, released) in self.flags().into_iter().zip(&released).take(scopes) {
                let Some(flags) = flags else { continue };
                // A thread's store continues its own earlier release.
                let is_others = |clock: &VectorClock| clock.time(writer.clone()) == 0;
                if !extends && access.bytes >= 4 && flags.get(&word).is_some_and(is_others) {
                    flags.remove(&word);
                }
                if !released.is_empty() {
                    flags.entry(word).or_default().join(released);
                }
            }
        });
    }

    /// Notes a strong read.
    pub fn observe(&mut self, access: FlagAccess<'_>) {
        if !self.has_flags() {
            return;
        }
        access.each_word(self.shared_scope(), |word, lanes, scopes| {
            for scope in 0..scopes {
                let found =
                    self.flags()[scope].as_ref().and_then(|flags| flags.get(&word).cloned());
                let Some(published) = found else { continue };
                self.warp_order.knowledge.update(lanes, |known| match access.order.acquires {
                    true => known.acquired.join(&published),
                    false => known.observed[scope].join(&published),
                });
            }
        });
    }

    /// The time up to which `lane` has heard of the thread that made `past`, whether it acquired or not.
    fn heard(&self, lane: usize, past: ShadowWord) -> u32 {
        let known = self.warp_order.knowledge.of(Lanes::only(lane));
        let clocks = known.flat_map(|known| known.observed.iter().chain([&known.acquired]));
        let key = self.key(self.layout.block(past), past.thread());
        clocks.map(|clock| clock.time(key.clone())).max().unwrap_or(0)
    }

    /// Whether `lane` would come after `past` if it had acquired all that it has observed.
    pub fn lacks_acquire(&self, lane: usize, past: ShadowWord) -> bool {
        self.layout.time(past) < self.heard(lane, past)
    }

    /// Whether `past` is a write to a flag that `lane` has seen. It may then reset the flag plainly.
    #[cold]
    pub fn has_seen_flag(&mut self, lane: usize, past: ShadowWord, address: u64) -> bool {
        past.access_kind().is_strong_write()
            && self.flags().iter().flatten().any(|flags| flags.contains_key(&(address / 4)))
            && self.heard(lane, past) != 0
    }
}
