//! Which accesses happen before which.
//!
//! Each block has a clock that ticks when any of its threads synchronise. A thread knows a time for
//! every other, and comes after all that the other did before it. What barriers tell it is kept in small
//! tables, and what [flags](super::flags) tell it in vector clocks.

use super::knowledge::{Knowledge, WarpKnowledge};
use super::vector_clock::VectorClock;
use super::{ClusterOrder, Flags, ShadowLayout, ShadowWord};
use crate::lanes::{Lanes, WARP};

/// What each of 32 members knows of each other: a warp's lanes, or a block's warps.
#[derive(Default)]
struct Clocks {
    /// When all of them last met.
    everyone: u32,
    /// Made when only some first meet.
    pairs: Option<Box<[[u32; WARP]; WARP]>>,
}

impl Clocks {
    #[inline(always)]
    fn known(&self, member: usize, other: usize) -> u32 {
        match &self.pairs {
            None => self.everyone,
            Some(pairs) => pairs[member % WARP][other % WARP].max(self.everyone),
        }
    }

    /// What `members` know between them at the time `now`.
    fn pooled(&self, members: Lanes, now: u32) -> [u32; WARP] {
        let mut pooled = [self.everyone; WARP];
        for member in members {
            if let Some(pairs) = &self.pairs {
                pooled = std::array::from_fn(|other| pooled[other].max(pairs[member][other]));
            }
            pooled[member] = now;
        }
        pooled
    }

    fn tell(&mut self, members: Lanes, times: [u32; WARP]) {
        let pairs = self.pairs.get_or_insert_with(|| Box::new([[0; WARP]; WARP]));
        members.into_iter().for_each(|member| pairs[member] = times);
    }
}

#[derive(Default)]
pub(crate) struct BlockOrder {
    now: u32,
    warps: Clocks,
    pub(super) flags: Flags,
}

#[derive(Default)]
pub(crate) struct WarpOrder {
    lanes: Clocks,
    pub knowledge: WarpKnowledge,
    /// The lanes that have stored a value that another thread stored there too.
    pub agreeing: Lanes,
}

/// What the warps that arrived at a barrier without waiting have left there.
#[derive(Default)]
pub(crate) struct Arrivals {
    times: Option<Box<[u32; WARP]>>,
    pub knowledge: Option<Knowledge>,
}

impl BlockOrder {
    fn tick(&mut self, layout: ShadowLayout) -> u32 {
        self.now = self.now.saturating_add(1).min(layout.end_of_time());
        self.now
    }

    fn pooled(&self, warps: Lanes, arrivals: &Arrivals) -> [u32; WARP] {
        let own = self.warps.pooled(warps, self.now);
        let Some(times) = &arrivals.times else { return own };
        std::array::from_fn(|warp| own[warp].max(times[warp]))
    }

    /// Notes a warp that passes a barrier without waiting. The caller pools its knowledge.
    pub fn arrive(&mut self, layout: ShadowLayout, warp: usize, arrivals: &mut Arrivals) {
        self.tick(layout);
        arrivals.times = Some(Box::new(self.pooled(Lanes::only(warp), arrivals)));
    }

    /// Notes that a barrier opens for the warps that waited. The caller pools their knowledge.
    pub fn meet(
        &mut self,
        layout: ShadowLayout,
        warps: Lanes,
        is_everyone: bool,
        arrivals: &Arrivals,
    ) {
        let now = self.tick(layout);
        if is_everyone {
            self.warps.everyone = now;
        } else {
            self.warps.tell(warps, self.pooled(warps, arrivals));
        }
    }
}

/// The order as one warp sees it.
pub(crate) struct HappensBefore<'o> {
    pub layout: ShadowLayout,
    /// Those that all blocks can read.
    pub flags: &'o mut Flags,
    /// `None` for a block that is alone in its cluster.
    pub cluster: Option<&'o mut ClusterOrder>,
    pub block: u64,
    pub block_order: &'o mut BlockOrder,
    pub warp: usize,
    pub warp_order: &'o mut WarpOrder,
}

impl HappensBefore<'_> {
    #[inline]
    pub fn shadow(&self, site: u32) -> ShadowWord {
        self.layout.shadow(self.block, self.warp, site, self.block_order.now)
    }

    /// When the whole block last met, and when the whole warp did.
    #[inline(always)]
    pub(super) fn latest_meetings(&self) -> [u32; 2] {
        [self.block_order.warps.everyone, self.warp_order.lanes.everyone]
    }

    /// Whether a lane may come after more than those meetings and its own accesses.
    #[inline(always)]
    pub(super) fn is_intricate(&self) -> bool {
        self.block_order.warps.pairs.is_some()
            || self.warp_order.lanes.pairs.is_some()
            || !self.warp_order.knowledge.is_empty()
            || self.block_order.now == self.layout.end_of_time()
    }

    /// Whether `past` happens before what `lane` does now.
    #[inline(always)]
    pub fn follows(&self, lane: usize, past: ShadowWord) -> bool {
        let (block, time) = (self.layout.block(past), self.layout.time(past));
        let (warp, other) = (past.thread() / WARP, past.thread() % WARP);
        if block == self.block {
            let is_own = warp == self.warp
                && (other == lane || time < self.warp_order.lanes.known(lane, other));
            if is_own || time < self.block_order.warps.known(self.warp, warp) {
                return true;
            }
        }
        (!self.warp_order.knowledge.is_empty() || self.block_order.now == self.layout.end_of_time())
            && self.has_acquired(lane, past)
    }

    #[inline(never)]
    fn has_acquired(&self, lane: usize, past: ShadowWord) -> bool {
        let (time, key) =
            (self.layout.time(past), self.key(self.layout.block(past), past.thread()));
        let mut known = self.warp_order.knowledge.of(Lanes::only(lane));
        // Once a clock has stopped, nothing can be said against what it stamps.
        time == self.layout.end_of_time()
            || known.next().is_some_and(|known| time < known.acquired.time(key))
    }

    /// Notes an instruction in which `lanes` wait for each other.
    pub fn meet(&mut self, lanes: Lanes, is_everyone: bool) {
        let now = self.block_order.tick(self.layout);
        let WarpOrder { lanes: clocks, knowledge, .. } = &mut *self.warp_order;
        if is_everyone {
            clocks.everyone = now;
        } else {
            clocks.tell(lanes, clocks.pooled(lanes, now));
        }
        let mut pool = None;
        knowledge.pool(lanes, &mut pool);
        pool.into_iter().for_each(|pool| knowledge.replace(lanes, pool));
    }

    /// The number in its block of the lowest of `lanes`.
    pub(super) fn thread(&self, lanes: Lanes) -> usize {
        self.warp * WARP + lanes.lowest().unwrap_or(0)
    }

    /// Where a [`VectorClock`] has a thread's time. The block's number has a spare bit, for
    /// [proxy fences](super::proxy).
    pub(super) fn key(
        &self,
        block: u64,
        thread: usize,
    ) -> impl DoubleEndedIterator<Item = usize> + Clone + use<> {
        let (number, digits) =
            (block << 10 | thread as u64, (self.layout.block_bits() + 1).div_ceil(5) + 2);
        (0..digits).rev().map(move |digit| (number >> (digit * 5)) as usize % WARP)
    }

    /// The clock that has only these times, which are by warp and lane, for one block.
    pub(super) fn as_block(&self, block: u64, times: VectorClock) -> VectorClock {
        let outwards = self.key(block, 0).rev().skip(2);
        outwards.fold(times, |inner, digit| VectorClock::new(0, [(digit, inner)]))
    }

    /// All that comes before what `lanes` do next.
    pub(super) fn past(&mut self, lanes: Lanes) -> VectorClock {
        let now = self.block_order.tick(self.layout);
        let above =
            |floor: u32, time: u32| VectorClock::new(if time > floor { time } else { 0 }, []);
        let by_lane = self.warp_order.lanes.pooled(lanes, now);
        let warps = &self.block_order.warps;
        let floor = by_lane.into_iter().min().unwrap_or(0).max(warps.known(self.warp, self.warp));
        let by_warp = (0..WARP).map(|warp| match warp == self.warp {
            true => VectorClock::new(
                floor,
                by_lane.into_iter().map(|time| above(floor, time)).enumerate(),
            ),
            false => above(warps.everyone, warps.known(self.warp, warp)),
        });
        let block = VectorClock::new(warps.everyone, by_warp.enumerate());
        let mut past = self.as_block(self.block, block);
        self.warp_order.knowledge.of(lanes).for_each(|known| past.join(&known.acquired));
        past
    }
}
