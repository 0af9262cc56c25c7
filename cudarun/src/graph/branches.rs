//! Which of a graph's steps each one waits for.
//!
//! A step waits for the earlier ones whose use of memory conflicts with its own. A *barrier* is a step whose effects
//! are unknown: it waits for all before it, and all after it wait for it.
//!
//! Each step is put in a *lane*, whose steps run in order. So a vector clock tells whether one step comes after another,
//! and launches in different lanes can have different gates for their panics.

use super::hazards::{Hazards, Touch};
use crate::ordering::Claim;
use crate::ordering::faults::GATES;

const LANES: usize = GATES;

/// For each lane, one more than the last of its steps that is sure to have ended, or 0.
type Clock = [u32; LANES];

struct Node {
    /// In order, and none comes before another of them.
    parents: Vec<usize>,
    lane: usize,
    /// As of its own end.
    clock: Clock,
}

#[derive(Default)]
pub(super) struct Branches {
    /// Whether every step is to be a barrier.
    pub is_in_order: bool,
    nodes: Vec<Node>,
    last_in_lane: [Option<usize>; LANES],
    last_barrier: Option<usize>,
    /// Of the steps since that barrier.
    hazards: Hazards,
    /// The parents of the steps of the graph that this one replaces.
    inherited: Vec<Vec<usize>>,
}

impl Branches {
    pub fn in_order() -> Self {
        Self { is_in_order: true, ..Self::default() }
    }

    /// For an update. It keeps the edges that it no longer needs, as the driver updates only a graph with the same.
    pub fn successor(&self) -> Self {
        let inherited = self.nodes.iter().map(|node| node.parents.clone()).collect();
        Self { is_in_order: self.is_in_order, inherited, ..Self::default() }
    }

    pub fn parents(&self, step: usize) -> &[usize] {
        &self.nodes[step].parents
    }

    pub fn ends_in_barrier(&self) -> bool {
        self.last_barrier.is_some_and(|last| last + 1 == self.nodes.len())
    }

    /// It returns the lane, which is always 0.
    pub fn add_barrier(&mut self) -> usize {
        (self.last_barrier, self.hazards) = (Some(self.nodes.len()), Hazards::default());
        self.push(self.last_in_lane.into_iter().flatten().collect(), 0)
    }

    /// Adds a step that touches only what it claims, and returns its lane.
    pub fn add(&mut self, claims: &[Claim<'_>]) -> usize {
        let (step, mut needs) = (self.nodes.len(), Vec::from_iter(self.last_barrier));
        let touches: Vec<_> = claims.iter().filter_map(Touch::of).collect();
        touches.iter().for_each(|touch| self.hazards.conflicts(touch, &mut needs));
        needs.extend(self.inherited.get(step).into_iter().flatten());

        let (_, clock) = self.reduce(&mut needs);
        let last = |lane: &usize| self.last_in_lane[*lane];
        let is_free = |lane: &usize| last(lane).is_none_or(|last| self.has_ended(last, &clock));
        // With no lane free, it waits for the one that has been idle the longest.
        let lane = (0..LANES).rev().filter(is_free).max_by_key(last);
        let lane = lane.or_else(|| (0..LANES).min_by_key(last)).unwrap_or(0);
        needs.extend(last(&lane));

        touches.iter().for_each(|touch| self.hazards.note(touch, step, lane));
        self.push(needs, lane)
    }

    fn push(&mut self, mut needs: Vec<usize>, lane: usize) -> usize {
        let (step, (parents, mut clock)) = (self.nodes.len(), self.reduce(&mut needs));
        (clock[lane], self.last_in_lane[lane]) = (step as u32 + 1, Some(step));
        self.nodes.push(Node { parents, lane, clock });
        lane
    }

    /// Those of `needs` that no other of them comes after, and the clock when they have ended.
    fn reduce(&self, needs: &mut [usize]) -> (Vec<usize>, Clock) {
        let (mut parents, mut clock) = (Vec::new(), Clock::default());
        needs.sort_unstable();
        for &need in needs.iter().rev() {
            if !self.has_ended(need, &clock) {
                parents.insert(0, need);
                clock = std::array::from_fn(|lane| clock[lane].max(self.nodes[need].clock[lane]));
            }
        }
        (parents, clock)
    }

    fn has_ended(&self, step: usize, clock: &Clock) -> bool {
        clock[self.nodes[step].lane] as usize > step
    }
}
