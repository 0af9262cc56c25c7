//! What threads have learnt through fences and flags.

use super::vector_clock::VectorClock;
use crate::lanes::Lanes;

/// A clock for each [`Scope`](crate::program::op::Scope): the block's, the cluster's and the device's.
pub(super) type ByScope = [VectorClock; 3];

#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    /// The accesses that the thread comes after.
    pub(super) acquired: VectorClock,
    /// Those that were published on flags that it has read, which a fence of that scope would acquire.
    pub(super) observed: ByScope,
    /// Those before its latest fence of that scope, which a write to a flag would publish.
    pub(super) released: ByScope,
}

impl Knowledge {
    pub fn join(&mut self, other: &Self) {
        self.acquired.join(&other.acquired);
        for scope in 0..self.observed.len() {
            self.observed[scope].join(&other.observed[scope]);
            self.released[scope].join(&other.released[scope]);
        }
    }
}

/// A warp's lanes, in groups that know the same. Those in no group know nothing.
#[derive(Default)]
pub(crate) struct WarpKnowledge(Vec<(Lanes, Knowledge)>);

impl WarpKnowledge {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn of(&self, lanes: Lanes) -> impl Iterator<Item = &Knowledge> {
        self.0.iter().filter(move |group| !(group.0 & lanes).is_empty()).map(|group| &group.1)
    }

    /// Adds what `lanes` know to a pool, which stays `None` while nothing is known.
    #[inline]
    pub fn pool(&self, lanes: Lanes, pool: &mut Option<Knowledge>) {
        self.of(lanes).for_each(|knowledge| pool.get_or_insert_default().join(knowledge));
    }

    pub fn replace(&mut self, lanes: Lanes, knowledge: Knowledge) {
        self.0.retain_mut(|group| {
            group.0 -= lanes;
            !group.0.is_empty()
        });
        self.0.push((lanes, knowledge));
    }

    pub(super) fn update(&mut self, mut lanes: Lanes, change: impl Fn(&mut Knowledge)) {
        let mut split_off = Vec::new();
        for (members, knowledge) in &mut self.0 {
            let (changed, unchanged) = (*members & lanes, *members - lanes);
            if !changed.is_empty() {
                split_off.extend((!unchanged.is_empty()).then(|| (unchanged, knowledge.clone())));
                (*members, lanes) = (changed, lanes - changed);
                change(knowledge);
            }
        }
        self.0.append(&mut split_off);
        if !lanes.is_empty() {
            let mut knowledge = Knowledge::default();
            change(&mut knowledge);
            self.0.push((lanes, knowledge));
        }
    }
}
