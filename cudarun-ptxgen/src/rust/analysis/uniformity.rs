//! Which threads agree on a value, and which reach a node together.
//!
//! A thread that panics is left out of account: it is gone for good, and the others' results are void.

use super::divergence::Divergence;
use super::{Defs, PointsTo, Space};
use crate::rust::ir::intrinsic::Uniform;
use crate::rust::ir::{
    Binary, Call, Convergence, End, Function, Kind, Label, Op, Reg, Region, Unary, Value,
};

/// The largest group that is sure to agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    #[default]
    Block,
    Warp,
    /// Of a value only: a warp agrees on all but its five low bits.
    Lanes,
    Thread,
}

/// Values that rise for longer than this are given up on.
const MAX_SWEEPS: usize = 8;

#[derive(Default)]
pub struct Uniformity {
    /// Whether the threads of a block that have not returned all wait at the same barrier each time.
    pub barriers_are_aligned: bool,
    /// Whether, besides, none of them has returned by then.
    pub barriers_are_full: bool,
    /// The results of the convergent intrinsics that a whole warp, or the whole of a declared block, takes
    /// part in.
    pub full_groups: Vec<Reg>,
    /// The results of those that every lane of a warp comes to together, unless it has returned.
    pub whole_warps: Vec<Reg>,
    /// Who agrees on each register. It is empty if that is not known.
    values: Vec<Group>,
}

/// Who gets to a point together, and who may have returned before it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Reach {
    control: Group,
    returned: Group,
}

struct Sweep<'a> {
    defs: &'a Defs,
    points_to: &'a PointsTo,
    block: Option<[u32; 3]>,
    /// A kernel with tiles is worth a closer look at what its whole block agrees on.
    divergence: Option<Divergence>,
    values: Vec<Group>,
    /// What each loop's later rounds start with.
    loops: Vec<Reach>,
    /// Each open label with its registers, and who jumps to it together.
    open: Vec<(Label, Vec<Reg>, Group)>,
    returned: Group,
    has_changed: bool,
    found: Uniformity,
}

impl Uniformity {
    pub fn of(function: &Function, defs: &Defs, points_to: &PointsTo) -> Self {
        let has_waits = function.body.has(|kind| kind.effects().convergence != Convergence::None);
        let mut sweep = Sweep {
            defs,
            points_to,
            block: function.block,
            divergence: function.has_tiles.then(|| Divergence::of(function, &[])),
            values: vec![Group::Block; function.regs.len()],
            loops: vec![Reach::default(); function.labels as usize],
            open: Vec::new(),
            returned: Group::Block,
            has_changed: false,
            found: Self::default(),
        };
        let are_aligned = sweep.divergence.as_ref().is_some_and(|it| it.barriers_are_aligned);
        for _ in 0..if has_waits { MAX_SWEEPS } else { 0 } {
            sweep.found =
                Self { barriers_are_aligned: true, barriers_are_full: true, ..Self::default() };
            (sweep.returned, sweep.has_changed) = (Group::Block, false);
            sweep.region(&function.body, Group::Block);
            if !sweep.has_changed {
                sweep.found.barriers_are_aligned |= are_aligned;
                return Self { values: sweep.values, ..sweep.found };
            }
        }
        Self { barriers_are_aligned: are_aligned, ..Self::default() }
    }

    /// Whether all the threads that run a node with this convergence together have the same value.
    pub fn agree(&self, threads: Convergence, value: Value) -> bool {
        let widest = match threads {
            Convergence::None => return true,
            Convergence::Warp | Convergence::Intact => Group::Warp,
            Convergence::Block => Group::Block,
        };
        value
            .reg()
            .is_none_or(|reg| self.values.get(reg.index()).is_some_and(|&group| group <= widest))
    }
}

impl Sweep<'_> {
    fn group(&self, value: Value) -> Group {
        match (value, &self.divergence) {
            (_, Some(divergence)) if divergence.cause(value).is_none() => Group::Block,
            (Value::Reg(reg), _) => self.values[reg.index()],
            _ => Group::Block,
        }
    }

    /// The group that agrees on all of its bits.
    fn whole(&self, value: Value) -> Group {
        Some(self.group(value)).filter(|&group| group != Group::Lanes).unwrap_or(Group::Thread)
    }

    /// Threads that have jumped to an open label are not with the others until it closes.
    fn apart(&self) -> Group {
        self.open.iter().map(|open| open.2).max().unwrap_or_default()
    }

    fn region(&mut self, region: &Region, outer: Group) {
        let mut control = outer;
        for node in &region.nodes {
            match &node.kind {
                Kind::If { condition, body } => {
                    self.region(body, control.max(self.whole(*condition)));
                }
                Kind::Block { label, results, body } => {
                    self.open.push((*label, results.clone(), Group::Block));
                    self.region(body, control);
                    self.open.pop();
                }
                kind => {
                    let group = self.node(kind, control);
                    kind.outputs(&mut |reg| self.values[reg.index()] = group);
                    continue;
                }
            }
            control = control.max(self.apart());
        }
        match &region.end {
            End::Jump(label, values) => self.jump(*label, values, control),
            End::Loop(repeat) => {
                let before = self.loops[repeat.label.index()];
                for &(reg, first) in &repeat.params {
                    self.values[reg.index()] = self.values[reg.index()].max(self.whole(first));
                }
                let regs = repeat.params.iter().map(|param| param.0).collect();
                self.open.push((repeat.label, regs, Group::Block));
                self.returned = self.returned.max(before.returned);
                self.region(&repeat.body, control.max(before.control));
                let after = Reach { control: self.apart(), returned: self.returned };
                self.has_changed |= after != before;
                self.loops[repeat.label.index()] = after;
                self.open.pop();
            }
            End::Return => self.returned = self.returned.max(control),
            End::Unreachable => {}
        }
    }

    fn jump(&mut self, label: Label, values: &[Value], control: Group) {
        let Some(depth) = self.open.iter().rposition(|open| open.0 == label) else { return };
        self.open[depth].2 = self.open[depth].2.max(control);
        for (index, &value) in values.iter().enumerate() {
            let (reg, group) = (self.open[depth].1[index], self.whole(value).max(control));
            if group > self.values[reg.index()] {
                self.values[reg.index()] = group;
                self.has_changed = true;
            }
        }
    }

    fn node(&mut self, kind: &Kind, control: Group) -> Group {
        if kind.effects().convergence == Convergence::Block {
            self.found.barriers_are_aligned &= control == Group::Block;
            self.found.barriers_are_full &= control.max(self.returned) == Group::Block;
        }
        match *kind {
            Kind::Let(_, op) => self.op(op),
            Kind::Load { at, .. } | Kind::LoadMany { at, guard: Value::TRUE, .. }
                if self.points_to.space(at) == Space::ReadOnly =>
            {
                self.whole(at)
            }
            Kind::Call(ref call) => self.call(call, control),
            _ => Group::Thread,
        }
    }

    fn call(&mut self, call: &Call, control: Group) -> Group {
        let row = call.intrinsic.row();
        let has_full_warps = |block: [u32; 3]| block.iter().product::<u32>().is_multiple_of(32);
        let (scope, has_full_size) = match row.convergence {
            Convergence::None => (Group::Thread, false),
            Convergence::Warp | Convergence::Intact => {
                (Group::Warp, self.block.is_some_and(has_full_warps))
            }
            Convergence::Block => (Group::Block, self.block.is_some()),
        };
        let is_full = has_full_size && control.max(self.returned) <= scope;
        if is_full {
            self.found.full_groups.extend(&call.results);
        }
        if scope == Group::Warp && control <= scope {
            self.found.whole_warps.extend(&call.results);
        }
        let operands = self.agreed(&call.operands);
        match row.uniformity {
            Uniform::Participants if is_full => operands.min(scope),
            Uniform::Participants => control.max(scope),
            rule => self.by_rule(rule, operands),
        }
    }

    /// The group that agrees on all of these.
    fn agreed(&self, values: &[Value]) -> Group {
        values.iter().map(|&value| self.whole(value)).max().unwrap_or_default()
    }

    /// The group that agrees on the result of an intrinsic that a thread runs alone.
    fn by_rule(&self, rule: Uniform, operands: Group) -> Group {
        let rows_are_warps = self.block.is_some_and(|block| block[0].is_multiple_of(32));
        match rule {
            Uniform::ByOperands => operands,
            Uniform::AlongRow if rows_are_warps => Group::Lanes,
            Uniform::ByRow if rows_are_warps => Group::Warp,
            Uniform::AlongRow | Uniform::ByRow | Uniform::Participants | Uniform::Never => {
                Group::Thread
            }
        }
    }

    fn op(&self, op: Op) -> Group {
        let is_lanes = |value| self.group(value) == Group::Lanes;
        match op {
            Op::Intrinsic(intrinsic, operands) => {
                self.by_rule(intrinsic.row().uniformity, self.agreed(&operands))
            }
            Op::Unary(Unary::ZeroExtend | Unary::Truncate, a) => self.group(a),
            Op::Binary(Binary::Add, a, b) | Op::Binary(Binary::Add, b, a)
                if is_lanes(a) && self.counts_warps(b, 3) =>
            {
                Group::Lanes
            }
            Op::Binary(Binary::UnsignedShr, a, Value::Const(_, 5..)) if is_lanes(a) => Group::Warp,
            Op::Binary(Binary::UnsignedLt, a, b) | Op::Binary(Binary::UnsignedLe, b, a)
                if is_lanes(a) && self.counts_warps(b, 3) =>
            {
                Group::Warp
            }
            _ => {
                let mut group = Group::Block;
                op.inputs(&mut |&value| group = group.max(self.whole(value)));
                group
            }
        }
    }

    /// Whether it is a multiple of 32 that a warp agrees on.
    fn counts_warps(&self, value: Value, depth: u32) -> bool {
        self.group(value) <= Group::Warp
            && match self.defs.get(value) {
                Some(Op::Binary(Binary::Shl, _, Value::Const(_, 5..))) => true,
                Some(Op::Binary(Binary::Mul, _, a) | Op::Unary(Unary::ZeroExtend, a)) => {
                    depth > 0 && self.counts_warps(a, depth - 1)
                }
                _ => value.bits().is_some_and(|bits| bits.is_multiple_of(32)),
            }
    }
}
