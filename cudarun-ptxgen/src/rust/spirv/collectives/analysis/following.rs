//! What threads that are masked off can still do along with the rest.
//!
//! The *spine* of a kernel is its meetings and spin loops, and the branches, blocks and loops around them. All threads
//! go along it together. A jump stays a real one where all take it alike, and no thread waits at a label that it skips.

use std::mem;

use crate::rust::ir::intrinsic::Uniform;
use crate::rust::ir::{Call, End, Function, Intrinsic, Kind, Label, Node, Op, Reg, Region, Value};
use crate::rust::spirv::collectives::meeting::{is_meeting, meeting};
use crate::rust::spirv::collectives::{Form, Group};

/// Who has a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The whole group can compute it, and agrees on it.
    Common,
    /// Each thread can compute its own.
    Own,
    /// Only the running threads have it.
    Running,
}

pub struct Following<'a> {
    form: Form,
    spins: &'a [Label],
    reach: Vec<Reach>,
    /// Whether threads may wait at each label under a mask.
    is_awaited: Vec<bool>,
    /// Whether some may leave each loop under a mask, other than by a panic.
    is_left: Vec<bool>,
    /// The labels around the present node, with their registers. `None` is the place after a masked `If`, or the end.
    open: Vec<(Option<Label>, Vec<Reg>)>,
    has_changed: bool,
    /// How many of the body's first nodes take one pass in any form.
    pub opening: usize,
}

impl<'a> Following<'a> {
    pub fn of(function: &Function, form: Form, spins: &'a [Label]) -> Self {
        let mut following = Self {
            form,
            spins,
            reach: vec![Reach::Common; function.regs.len()],
            is_awaited: vec![false; function.labels as usize],
            is_left: vec![false; function.labels as usize],
            open: vec![(None, Vec::new())],
            has_changed: true,
            opening: 0,
        };
        let Region { nodes, end } = &function.body;
        if form.repeats && form.only_spins {
            let never_spins =
                |node: &&Node| !node.kind.body().is_some_and(|body| following.spins_in(body));
            let opening = nodes.iter().take_while(never_spins).count();
            following.opening = opening;
        }
        let (first, rest) = nodes.split_at(following.opening);
        while mem::take(&mut following.has_changed) {
            following.set_repeats(false);
            following.code(first, &End::Unreachable);
            following.set_repeats(form.repeats);
            following.code(rest, end);
        }
        following
    }

    /// Says whether the code that it is asked about from now on is repeated.
    pub fn set_repeats(&mut self, repeats: bool) {
        self.form.repeats = repeats;
    }

    fn spins_in(&self, body: &Region) -> bool {
        let mut found = false;
        body.regions(&mut |region| {
            found |= matches!(&region.end, End::Loop(repeat) if self.is_spin(repeat.label));
        });
        found
    }

    pub fn reach(&self, value: Value) -> Reach {
        value.reg().map_or(Reach::Common, |reg| self.reach[reg.index()])
    }

    pub fn is_awaited(&self, label: Label) -> bool {
        self.is_awaited[label.index()]
    }

    pub fn is_left(&self, label: Label) -> bool {
        self.is_left[label.index()]
    }

    pub fn is_spin(&self, label: Label) -> bool {
        self.spins.contains(&label)
    }

    /// Whether a thread may have to wait in it.
    pub fn stops(&self, body: &Region) -> bool {
        body.has(is_meeting) || self.spins_in(body)
    }

    /// Whether an `If` on the spine stays a real one.
    pub fn is_real(&self, condition: Value) -> bool {
        !self.form.repeats && self.reach(condition) == Reach::Common
    }

    pub fn is_on_spine(&self, kind: &Kind) -> bool {
        match kind {
            Kind::If { condition, .. } if self.is_real(*condition) && kind.may_leave() => true,
            Kind::If { body, .. } | Kind::Block { body, .. } => self.stops(body),
            kind => is_meeting(kind),
        }
    }

    pub fn ends_on_spine(&self, end: &End) -> bool {
        let End::Loop(repeat) = end else { return true };
        self.is_spin(repeat.label) || self.stops(&repeat.body)
    }

    fn raise(&mut self, reg: Reg, reach: Reach) {
        if reach > self.reach[reg.index()] {
            (self.reach[reg.index()], self.has_changed) = (reach, true);
        }
    }

    fn inside(&mut self, body: &Region, label: Option<Label>, regs: Vec<Reg>) {
        if let Some(label) = label {
            self.is_awaited[label.index()] |= self.form.repeats;
        }
        if label.is_some_and(|label| self.is_awaited(label)) {
            regs.iter().for_each(|&reg| self.raise(reg, Reach::Running));
        }
        self.open.push((label, regs));
        self.region(body);
        self.open.pop();
    }

    fn region(&mut self, region: &Region) {
        self.code(&region.nodes, &region.end);
    }

    fn code(&mut self, nodes: &[Node], end: &End) {
        for kind in nodes.iter().map(|node| &node.kind) {
            match (kind, self.is_on_spine(kind)) {
                (Kind::If { condition, body }, true) if self.is_real(*condition) => {
                    self.region(body)
                }
                (Kind::If { body, .. }, true) => self.inside(body, None, Vec::new()),
                (Kind::Block { label, results, body }, true) => {
                    self.inside(body, Some(*label), results.clone());
                }
                _ => {
                    let reach = self.of_results(kind);
                    kind.outputs(&mut |&reg| self.raise(reg, reach));
                    kind.body().into_iter().for_each(|body| self.masked(body));
                }
            }
        }
        match end {
            End::Loop(repeat) if self.ends_on_spine(end) => {
                repeat.params.iter().for_each(|&(reg, first)| self.raise(reg, self.reach(first)));
                let regs = repeat.params.iter().map(|param| param.0).collect();
                self.inside(&repeat.body, Some(repeat.label), regs);
            }
            End::Loop(repeat) => self.masked(&repeat.body),
            End::Jump(label, values) => self.jump(self.depth(*label).unwrap_or(0), values),
            End::Return => self.jump(0, &[]),
            End::Unreachable => {}
        }
    }

    fn of_results(&self, kind: &Kind) -> Reach {
        let mut reach = match (kind, meeting(kind)) {
            (Kind::Let(_, Op::Intrinsic(it, _)), _)
                if it.row().uniformity != Uniform::ByOperands =>
            {
                Reach::Own
            }
            (Kind::Let(..), _) => Reach::Common,
            (_, Some(Call { intrinsic, .. })) if !self.form.repeats => {
                let is_common = *intrinsic == Intrinsic::BarrierCount
                    || *intrinsic == Intrinsic::Ballot && self.form.group == Group::Warp;
                return if is_common { Reach::Common } else { Reach::Running };
            }
            _ => return Reach::Running,
        };
        kind.inputs(&mut |&value| reach = reach.max(self.reach(value)));
        reach
    }

    fn depth(&self, label: Label) -> Option<usize> {
        self.open.iter().rposition(|open| open.0 == Some(label))
    }

    fn jump(&mut self, depth: usize, values: &[Value]) {
        let is_awaited = |label: Option<Label>| label.is_none_or(|label| self.is_awaited(label));
        if self.open[depth + 1..].iter().any(|open| is_awaited(open.0)) {
            return self.wait_at(depth);
        }
        for (reg, &value) in self.open[depth].1.clone().into_iter().zip(values) {
            self.raise(reg, self.reach(value));
        }
    }

    /// Code off the spine, which only the running threads enter.
    fn masked(&mut self, body: &Region) {
        body.regions(&mut |region| match region.end {
            End::Jump(label, _) => self.depth(label).into_iter().for_each(|at| self.wait_at(at)),
            End::Return => self.wait_at(0),
            End::Loop(_) | End::Unreachable => {}
        });
    }

    fn wait_at(&mut self, depth: usize) {
        if let Some(label) = self.open[depth].0 {
            self.has_changed |= !mem::replace(&mut self.is_awaited[label.index()], true);
        }
        for label in self.open[depth + 1..].iter().filter_map(|open| open.0) {
            self.is_left[label.index()] = true;
        }
    }
}
