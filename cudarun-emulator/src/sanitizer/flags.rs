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

/// What is published to one block, or to all, by the number of the flag's word.
#[derive(Default)]
pub(crate) struct Flags(HashMap<u64, VectorClock>);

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
    /// Each word, with its lanes and how many scopes it spans, from the narrowest.
    fn each_word(self, mut visit: impl FnMut(u64, Lanes, usize)) {
        let (mut rest, addresses): (_, Values) = (self.lanes, std::array::from_fn(self.address));
        while let Some(first) = rest.lowest() {
            let address = addresses[first];
            let lanes = rest & Lanes::matching(|lane| addresses[lane] == address);
            let is_wide = self.order.scope == Scope::Device && Space::of(address) == Space::Global;
            for word in address / 4..(address + self.bytes).div_ceil(4) {
                visit(word, lanes, 1 + usize::from(is_wide));
            }
            rest -= lanes;
        }
    }
}

impl HappensBefore<'_> {
    fn flags(&mut self) -> [&mut HashMap<u64, VectorClock>; 2] {
        [&mut self.block_order.flags.0, &mut self.flags.0]
    }

    fn has_flags(&mut self) -> bool {
        self.flags().iter().any(|flags| !flags.is_empty())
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
        access.each_word(|word, lanes, scopes| {
            let mut released: ByScope = [past.clone(), past.clone()];
            for known in self.warp_order.knowledge.of(lanes) {
                std::iter::zip(&mut released, &known.released).for_each(|(all, own)| all.join(own));
            }
            let writer = self.key(self.block, self.thread(lanes));
            for (flags, released) in self.flags().into_iter().zip(&released).take(scopes) {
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
        access.each_word(|word, lanes, scopes| {
            for scope in 0..scopes {
                let Some(published) = self.flags()[scope].get(&word).cloned() else { continue };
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
            && self.flags().iter().any(|flags| flags.contains_key(&(address / 4)))
            && self.heard(lane, past) != 0
    }
}
