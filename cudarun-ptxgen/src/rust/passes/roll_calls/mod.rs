//! Has a block with tiles stop in step when one of its threads panics.
//!
//! A failed check ends its thread, which a tensor core or an mbarrier cannot survive. So between a check that only some
//! threads may fail and the next such instruction, the block counts its threads. If one is missing, the others end too.
//! No thread runs on past a check that it has failed, so every pass may rely on a check as it does in any kernel.
//!
//! ```text
//! before           after
//! check i < len    if any lane has i >= len { wait for the running products; check i < len; end }
//! x = load a[i]    x = load a[i]
//! mma x            if barrier_count true != 256 { wait for the running products; end }
//!                  mma x
//! ```
//!
//! A barrier does the counting where there is one. A check that the whole block fails together needs none.
//!
//! A warp can wait for its products only as a whole, so a wait in a branch that may split it moves to before the branch.

mod addition;
mod apart;

use std::mem;

use addition::Addition;
use apart::{Summary, drop_waits, each_jump, needs_all, runs_products};

use super::builder::{Builder, edit};
use crate::rust::analysis::Defs;
use crate::rust::analysis::divergence::{Divergence, Split, is_doomed};
use crate::rust::ir::{End, Function, Intrinsic, Kind, Label, Region};

const ENDING: Addition = Addition::Guard { rejoins: false };
const DETOUR: Addition = Addition::Guard { rejoins: true };

/// What may be so at a point that all of the block comes to together.
#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    lacks_threads: bool,
    runs_products: bool,
}

struct Planner {
    divergence: Divergence,
    /// For each label: the state at the jumps to it, and what those do that go on from it apart.
    states: Vec<State>,
    sequels: Vec<Summary>,
    is_loop: Vec<bool>,
    has_changed: bool,
    /// A branch that has both a check and a need for all threads behind it.
    conflict: Option<Split>,
    /// Whether the states are final, so that the additions are made.
    is_final: bool,
}

/// An error means that a tile call has got behind a branch which splits the block. That is looked into only if
/// `is_strict`, since `uniform_calls` has proved otherwise, and the passes may just have hidden why.
pub fn run(function: &mut Function, is_strict: bool) -> Result<(), String> {
    if !function.body.has(|kind| matches!(kind, Kind::Check(_))) {
        let is_marker = |kind: &Kind| {
            kind.call_of(Intrinsic::CopyStarted).or(kind.call_of(Intrinsic::CopiesDone)).is_some()
        };
        function.body.regions_mut(&mut |region| region.nodes.retain(|node| !is_marker(&node.kind)));
        if !function.body.has(|kind| kind.call_of(Intrinsic::WarpgroupProduct).is_some()) {
            return Ok(());
        }
    }
    let mut trusted = Vec::new();
    loop {
        let labels = function.labels as usize;
        let mut planner = Planner {
            divergence: Divergence::of(function, &trusted),
            states: vec![State::default(); labels],
            sequels: vec![Summary::default(); labels],
            is_loop: vec![false; labels],
            has_changed: true,
            conflict: None,
            is_final: false,
        };
        edit(function, Defs::default(), |builder, body| {
            while mem::take(&mut planner.has_changed) {
                planner.together(builder, body, State::default(), false);
            }
            planner.is_final = planner.conflict.is_none();
            if planner.is_final {
                planner.together(builder, body, State::default(), false);
            }
        });
        match planner.conflict {
            None => return Ok(()),
            Some(split) if is_strict || trusted.contains(&split.condition) => {
                return Err(format!("a tile call has got behind {split:?}"));
            }
            Some(split) => trusted.push(split.condition),
        }
    }
}

impl Planner {
    fn together(
        &mut self,
        builder: &mut Builder,
        region: &mut Region,
        mut state: State,
        is_cold: bool,
    ) {
        let (is_cold, mut additions) = (is_cold || region.is_cold(), Vec::new());
        let mut apart = None;
        for index in 0..region.nodes.len() {
            let (node, rest) = region.nodes[index..].split_first_mut().expect("it is in range");
            let mut add = |addition| additions.push((index, addition));
            match &mut node.kind {
                Kind::Check(check) => {
                    state.wait(if is_cold { Addition::Wait } else { ENDING }, &mut add);
                    state.lacks_threads |= self.divergence.cause(check.holds).is_some();
                }
                Kind::If { condition, body } => match self.divergence.cause(*condition) {
                    None => self.together(builder, body, state, is_cold),
                    Some(_) if is_doomed(body) => {
                        state.wait(ENDING, &mut add);
                        state.lacks_threads = true;
                        if self.is_final {
                            drop_waits(body, 0);
                        }
                    }
                    Some(cause) => {
                        let split = Split { condition: *condition, loc: node.loc, cause };
                        // A detour that is seldom taken should not hold up the warps that pass it by.
                        let is_detour = body.is_cold()
                            && rest.is_empty()
                            && matches!(region.end, End::Jump(to, _) if self.divergence.split(to).is_none());
                        let summary =
                            Summary::of(&region.nodes[index..], &region.end, &self.sequels);
                        let wait = if is_detour { DETOUR } else { Addition::Wait };
                        self.part(&mut state, summary, split, wait, &mut add);
                        apart = Some(index);
                        break;
                    }
                },
                Kind::Block { label, body, .. } => {
                    let is_split = self.divergence.split(*label).is_some();
                    if is_split {
                        self.sequels[label.index()] = Summary::of(rest, &region.end, &self.sequels);
                    }
                    self.together(builder, body, state, is_cold);
                    state = self.states[label.index()];
                    if is_split {
                        apart = Some(index + 1);
                        break;
                    }
                }
                Kind::Call(call) if call.intrinsic == Intrinsic::Barrier => state.count(&mut add),
                Kind::Call(call) => {
                    if needs_all(call) {
                        state.count(&mut add);
                    }
                    state.runs_products = runs_products(call).unwrap_or(state.runs_products);
                }
                _ => {}
            }
        }
        if let (None, End::Loop(repeat)) = (apart, &region.end)
            && let Some(split) = self.divergence.split(repeat.label)
        {
            let (summary, at) = (Summary::of(&[], &region.end, &self.sequels), region.nodes.len());
            self.part(&mut state, summary, split, Addition::Wait, &mut |it| {
                additions.push((at, it))
            });
            apart = Some(at);
        }
        match (apart, &mut region.end) {
            (Some(start), _) => {
                each_jump(&region.nodes[start..], &region.end, &mut |label| {
                    self.arrive(label, state)
                });
                if self.is_final {
                    drop_waits(region, start);
                }
            }
            (None, End::Jump(label, _)) => {
                if let Some(split) = self.divergence.split(*label) {
                    let (summary, at) = (self.sequels[label.index()], region.nodes.len());
                    self.part(&mut state, summary, split, Addition::Wait, &mut |it| {
                        additions.push((at, it))
                    });
                }
                self.arrive(*label, state);
            }
            (None, End::Loop(repeat)) => {
                // Else each round would count the threads.
                let meets = |kind: &Kind| {
                    kind.is_barrier() || matches!(kind, Kind::Call(call) if needs_all(call))
                };
                if state.lacks_threads && repeat.body.has(meets) {
                    state.count(&mut |it| additions.push((region.nodes.len(), it)));
                }
                self.arrive(repeat.label, state);
                self.is_loop[repeat.label.index()] = true;
                self.together(
                    builder,
                    &mut repeat.body,
                    self.states[repeat.label.index()],
                    is_cold,
                );
            }
            (None, End::Return | End::Unreachable) => {}
        }
        if self.is_final {
            additions
                .into_iter()
                .rev()
                .for_each(|(at, it)| it.insert(builder, &self.divergence, region, at));
        }
    }

    /// Prepares for code in which the threads are apart, since nothing can be added there.
    fn part(
        &mut self,
        state: &mut State,
        summary: Summary,
        split: Split,
        wait: Addition,
        add: &mut dyn FnMut(Addition),
    ) {
        if summary.needs_all {
            state.count(add);
            self.conflict = self.conflict.or(summary.checks.then_some(split));
        }
        if summary.ends_products() {
            state.wait(wait, add);
        }
        state.lacks_threads |= summary.checks;
        state.runs_products |= summary.starts_products;
    }

    fn arrive(&mut self, label: Label, state: State) {
        let known = &mut self.states[label.index()];
        let before = *known;
        known.lacks_threads |= state.lacks_threads;
        known.runs_products |= state.runs_products;
        self.has_changed |= *known != before && self.is_loop[label.index()];
    }
}

impl State {
    fn count(&mut self, add: &mut dyn FnMut(Addition)) {
        if mem::take(&mut self.lacks_threads) {
            add(Addition::RollCall { runs_products: self.runs_products });
        }
    }

    /// A warp's products must be done before one of its lanes ends.
    fn wait(&mut self, wait: Addition, add: &mut dyn FnMut(Addition)) {
        if self.runs_products {
            add(wait);
            self.runs_products = matches!(wait, Addition::Guard { .. });
        }
    }
}
