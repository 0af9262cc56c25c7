//! Whether a kernel keeps its meaning when its threads run in [lockstep](super::parting).
//!
//! A meeting there is among the threads that are at it together. That is right if each of the others goes on to end,
//! since the meeting would have waited for just that. It is also right if they go on to another call, which the kernel
//! may not do. It is wrong only if they may come to the same call next, in a later round or in a copy of it.

use std::collections::HashMap;

use super::ahead::{self, Ahead};
use super::parting::{Observer, Parting, Place, PlaceId};
use crate::rust::analysis::divergence::Divergence;
use crate::rust::analysis::{Defs, PointsTo, Space, Uniformity};
use crate::rust::ir::intrinsic::Uniform;
use crate::rust::ir::{
    Call, Convergence, End, Footprint, Function, Intrinsic, Kind, Label, Loop, Node, Op, Value,
};
use crate::rust::spirv::collectives::meeting::{BLOCK, WARP, meeting, signals, width};

#[derive(Clone, Copy, Default)]
pub struct Lockstep {
    /// Whether a meeting may lack a thread that it has to wait for.
    pub misses_threads: bool,
    /// Whether some of a block may be at a barrier while others, which have not ended, are not.
    pub parts_at_barrier: bool,
    /// Whether a lane may spin for a signal that another lane of its warp is held back from giving.
    pub starves_lanes: bool,
    /// Whether a thread may return or panic while others go on to a barrier.
    pub ends_before_barriers: bool,
}

struct Judge<'a> {
    function: &'a Function,
    defs: &'a Defs,
    points_to: &'a PointsTo,
    uniformity: &'a Uniformity,
    divergence: Divergence,
    spins: &'a [Label],
    /// The group in question: a warp, for its parts too, or the block.
    threads: u32,
    /// For each size of a meeting.
    ahead: HashMap<u32, HashMap<PlaceId, Ahead>>,
    found: Lockstep,
}

impl Lockstep {
    pub fn of(
        function: &Function,
        (defs, points_to, uniformity): (&Defs, &PointsTo, &Uniformity),
        spins: &[Label],
    ) -> Self {
        let mut judge = Judge {
            function,
            defs,
            points_to,
            uniformity,
            divergence: Divergence::of(function, &[]),
            spins,
            threads: WARP,
            ahead: HashMap::new(),
            found: Self::default(),
        };
        for threads in [WARP, BLOCK] {
            judge.threads = threads;
            Parting::new(function, &mut judge).run(&function.body.nodes, &function.body.end);
        }
        judge.found.ends_before_barriers |= function.body.has(Kind::is_barrier)
            && function.body.has(|kind| matches!(kind, Kind::Check(_)));
        judge.found
    }
}

impl Judge<'_> {
    /// Whether the test holds of a place in `open` at which threads may be waiting.
    fn any_waiting(&mut self, threads: u32, open: &[Place], test: impl Fn(&Ahead) -> bool) -> bool {
        open[1..].iter().filter(|place| place.is_awaited).any(|place| {
            let places = self.ahead.entry(threads).or_insert_with(|| {
                // The grid's barrier also publishes what threads wrote before they ended.
                let publishes = threads == BLOCK && self.function.syncs_grid();
                let counts = |kind: &Kind| match kind.effects().writes {
                    Footprint::At(at) if publishes => self.points_to.space(at) != Space::Local,
                    _ => signals(kind),
                };
                ahead::of_places(self.function, self.defs, threads, &counts)
            });
            test(&places[&place.id])
        })
    }

    fn meet(&mut self, node: &Node, call: &Call, open: &[Place]) {
        let threads = width(call, self.defs).unwrap_or(WARP);
        if threads.max(WARP) != self.threads {
            return;
        }
        let (own, is_barrier) = ((node.loc, call.intrinsic), threads == BLOCK);
        self.found.misses_threads |= self.any_waiting(threads, open, |ahead| {
            ahead.calls.contains(&own) || is_barrier && ahead.signals_and_ends
        });
        if is_barrier {
            self.found.parts_at_barrier |= open[1..].iter().any(|place| place.is_awaited);
            self.found.ends_before_barriers |= open.iter().any(|place| place.is_awaited);
        }
    }
}

impl Observer for Judge<'_> {
    fn differs(&mut self, node: &Node, operands_differ: bool, open: &[Place]) -> bool {
        if let Some(call) = meeting(&node.kind) {
            self.meet(node, call, open);
            let is_among_all = width(call, self.defs).is_some_and(|width| width >= self.threads);
            return !(is_among_all && call.intrinsic.row().uniformity == Uniform::Participants);
        }
        match node.kind {
            Kind::Let(_, Op::Intrinsic(it, _)) if it.row().uniformity != Uniform::ByOperands => {
                true
            }
            Kind::Let(..) => operands_differ,
            Kind::Load { at, .. } | Kind::LoadMany { at, .. } => {
                operands_differ || self.points_to.space(at) != Space::ReadOnly
            }
            Kind::Call(Call { intrinsic: Intrinsic::Acquire, .. }) => operands_differ,
            _ => true,
        }
    }

    fn agree(&self, value: Value) -> bool {
        let group = if self.threads == BLOCK { Convergence::Block } else { Convergence::Warp };
        self.divergence.cause(value).is_none() || self.uniformity.agree(group, value)
    }

    fn after_loop(&mut self, repeat: &Loop, open: &[Place]) {
        if self.threads == WARP && self.spins.contains(&repeat.label) {
            self.found.starves_lanes |= self.any_waiting(WARP, open, |ahead| ahead.signals)
                || open.iter().any(|place| place.is_awaited) && signals_on_leaving(repeat);
        }
    }
}

/// A driver may put off what leads only out of a loop until all lanes have left.
fn signals_on_leaving(repeat: &Loop) -> bool {
    let (mut inner, mut found) = (vec![repeat.label], false);
    repeat.body.regions(&mut |region| {
        for node in &region.nodes {
            if let Kind::Block { label, .. } = node.kind {
                inner.push(label);
            }
        }
        let leaves = match &region.end {
            End::Loop(repeat) => {
                inner.push(repeat.label);
                false
            }
            End::Jump(label, _) => !inner.contains(label),
            End::Return => true,
            End::Unreachable => false,
        };
        found = found || leaves && region.has(signals);
    });
    found
}
