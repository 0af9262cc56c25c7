//! What is known of each register where it is defined, and of each condition where it is tested.

use cudarun_ptx::precondition::{ALIGNMENT, SIZE_LIMIT};

use super::constraints::Constraints;
use super::interval::{signed_max, unsigned};
use super::{Counted, Defs, Loops, Range, Test};
use crate::rust::ir::{
    Binary, End, Function, Intrinsic, Kind, Loop, MAX_LEN, Op, Param, Reg, Region, Type, Unary,
    Value, eval,
};

#[derive(Clone, Copy)]
pub struct Known {
    pub range: Range,
    /// Its operation does not wrap, and its conversion loses nothing.
    pub is_exact: bool,
    /// Its operands fit 32 bits.
    pub has_small_operands: bool,
    /// Its operands are not negative.
    pub has_natural_operands: bool,
    /// It has at most one bit set.
    pub is_power: bool,
    /// An operand that it equals.
    pub same: Option<Value>,
}

const NOTHING: Known = Known {
    range: Range::new(0, u64::MAX),
    is_exact: false,
    has_small_operands: false,
    has_natural_operands: false,
    is_power: false,
    same: None,
};

const SMALL: Range = Range::new(0, SIZE_LIMIT as u64 - 1);

pub struct Ranges {
    regs: Vec<Known>,
    /// The value of each `If`'s and `Check`'s condition, in the order of the text.
    pub decisions: Vec<Option<bool>>,
    /// For each `Offset` by a register, the range that this has there.
    pub offsets: Vec<(Reg, Range)>,
    /// For an operation on a selection whose outcome is known there, the selection and that outcome.
    pub choices: Vec<(Reg, Value, Value)>,
    /// The most that each parameter of a loop is given, if there are limits.
    carried: Vec<(Reg, u64)>,
}

struct Sweep<'a> {
    function: &'a Function,
    defs: &'a Defs,
    loops: &'a Loops,
    limits: &'a [u64],
    constraints: Constraints<'a>,
    /// What the jumps to each block have passed so far.
    results: Vec<Vec<Option<Range>>>,
    found: Ranges,
}

impl Ranges {
    pub fn of(function: &Function, defs: &Defs, loops: &Loops) -> Self {
        Self::within(function, defs, loops, &[])
    }

    /// `is_small` tells of registers that are known by other means to be below 2^31. This also finds the
    /// parameters of loops that fit 31 or 32 bits, by supposing so and dropping each guess that a round breaks.
    pub fn given(function: &Function, defs: &Defs, loops: &Loops, is_small: &[bool]) -> Self {
        let known = |index| if is_small.get(index) == Some(&true) { SMALL.high } else { u64::MAX };
        let (mut limits, mut guesses): (Vec<_>, _) =
            ((0..function.regs.len()).map(known).collect(), Vec::new());
        function.body.regions(&mut |region| {
            let End::Loop(repeat) = &region.end else { return };
            let is_open = |reg: &Reg| {
                function.regs[reg.index()].is_integer() && limits[reg.index()] == u64::MAX
            };
            let each = repeat
                .params
                .iter()
                .enumerate()
                .filter(|(index, _)| loops.step(repeat, *index, defs).is_none());
            guesses.extend(each.map(|(_, param)| param.0).filter(is_open));
        });
        guesses.iter().for_each(|reg| limits[reg.index()] = SMALL.high);
        loop {
            let (ranges, mut is_broken) = (Self::within(function, defs, loops, &limits), false);
            for &(reg, passed) in &ranges.carried {
                if passed > limits[reg.index()] && guesses.contains(&reg) {
                    // A little more may be the start of a climb, so it gets one more chance.
                    limits[reg.index()] =
                        if passed <= u32::MAX.into() { u32::MAX.into() } else { u64::MAX };
                    is_broken = true;
                }
            }
            if !is_broken {
                return ranges;
            }
        }
    }

    /// `limits` has an upper bound for some of the registers.
    fn within(function: &Function, defs: &Defs, loops: &Loops, limits: &[u64]) -> Self {
        let mut sweep = Sweep {
            limits,
            function,
            defs,
            loops,
            constraints: Constraints::new(function, defs),
            results: vec![Vec::new(); function.labels as usize],
            found: Self {
                regs: vec![NOTHING; function.regs.len()],
                decisions: Vec::new(),
                offsets: Vec::new(),
                choices: Vec::new(),
                carried: Vec::new(),
            },
        };
        for param in &function.params {
            match *param {
                Param::Scalar { reg, cell } => sweep.define(reg, Range::of_cell(cell)),
                Param::Length { reg } => sweep.define(reg, Range::new(0, MAX_LEN)),
                Param::Pointer { reg, align, .. } => {
                    let least = if function.has_aligned_slices { ALIGNMENT } else { 1 };
                    sweep.define(
                        reg,
                        Range::any(Type::Ptr).aligned(align.max(least).trailing_zeros()),
                    );
                }
                Param::Bytes { ref fields, .. } => {
                    fields
                        .iter()
                        .for_each(|&(reg, _, cell)| sweep.define(reg, Range::of_cell(cell)));
                }
            }
        }
        for &(reg, _) in &function.sizes {
            let small = Range::new(function.axes.contains(&reg).into(), SMALL.high);
            sweep.define(reg, sweep.found.known(reg).range.meet(small));
        }
        sweep.region(&function.body);
        sweep.found
    }

    pub fn known(&self, reg: Reg) -> Known {
        *self.regs.get(reg.index()).unwrap_or(&NOTHING)
    }

    pub fn range(&self, value: Value) -> Range {
        match value {
            Value::Reg(reg) => self.known(reg).range,
            Value::Const(_, bits) => Range::exactly(bits),
            Value::Address(..) => NOTHING.range,
        }
    }

    /// What does the same as a signed operation whose operands are not negative.
    pub fn unsigned(op: Binary) -> Binary {
        unsigned(op)
    }
}

impl Sweep<'_> {
    fn define(&mut self, reg: Reg, mut range: Range) {
        if let Some(&limit) = self.limits.get(reg.index()).filter(|&&limit| limit < u64::MAX) {
            range = range.meet(Range::new(0, limit));
        }
        self.constraints.define(reg, range);
        self.found.regs[reg.index()].range = range;
    }

    fn is_power(&self, value: Value) -> bool {
        match value {
            Value::Reg(reg) => self.found.known(reg).is_power,
            _ => value.bits().is_some_and(|bits| bits.count_ones() <= 1),
        }
    }

    fn any(&self, reg: Reg) -> Range {
        Range::any(self.function.regs[reg.index()])
    }

    fn of_intrinsic(&self, to: Reg, intrinsic: Intrinsic, operands: &[Value]) -> Range {
        let ty = operands.first().map_or(Type::Bool, |&first| self.function.type_of(first));
        let limits = intrinsic.row().limits(ty, self.function.block);
        limits.map_or(self.any(to), |(low, high)| Range::new(low, high))
    }

    fn region(&mut self, region: &Region) {
        let outer = self.constraints.mark();
        for node in &region.nodes {
            match &node.kind {
                Kind::Let(to, op) => self.op(*to, *op),
                Kind::Check(check) => {
                    self.found.decisions.push(self.constraints.decide(check.holds));
                    self.constraints.assume(check.holds, true);
                }
                Kind::If { condition, body } => {
                    self.found.decisions.push(self.constraints.decide(*condition));
                    let before = self.constraints.mark();
                    self.constraints.assume(*condition, true);
                    self.region(body);
                    self.constraints.forget(before);
                    self.constraints.assume(*condition, false);
                }
                Kind::Block { label, results, body } => {
                    self.results[label.index()] = vec![None; results.len()];
                    self.region(body);
                    for (index, &reg) in results.iter().enumerate() {
                        self.define(
                            reg,
                            self.results[label.index()][index].unwrap_or(self.any(reg)),
                        );
                    }
                }
                kind @ (Kind::Load { cell, .. } | Kind::LoadMany { cell, .. }) => {
                    kind.outputs(&mut |&to| self.define(to, Range::of_cell(*cell)));
                }
                Kind::Call(call) => {
                    for &to in &call.results {
                        self.define(to, self.of_intrinsic(to, call.intrinsic, &call.operands));
                    }
                }
                kind => kind.outputs(&mut |&to| self.define(to, self.any(to))),
            }
        }
        match &region.end {
            End::Jump(label, values) => {
                for (seen, &value) in self.results[label.index()].iter_mut().zip(values) {
                    let range = self.constraints.range(value);
                    *seen = Some(seen.map_or(range, |seen| seen.join(range)));
                }
            }
            End::Loop(repeat) => {
                if !self.limits.is_empty() {
                    let firsts =
                        repeat.params.iter().map(|param| Some(self.constraints.range(param.1)));
                    self.results[repeat.label.index()] = firsts.collect();
                }
                self.params(repeat);
                self.region(&repeat.body);
                let passed =
                    self.results[repeat.label.index()].iter().flatten().map(|range| range.high);
                self.found.carried.extend(repeat.params.iter().map(|param| param.0).zip(passed));
            }
            End::Return | End::Unreachable => {}
        }
        self.constraints.forget(outer);
    }

    fn op(&mut self, to: Reg, op: Op) {
        let (ty, any) = (self.function.regs[to.index()], self.any(to));
        let mut known = Known { range: any, ..NOTHING };
        op.inputs(&mut |&operand| {
            let mut value = operand;
            while let Some(Op::Select(which, a, b)) = self.defs.get(value)
                && let Some(holds) = self.constraints.decide(which)
            {
                value = if holds { a } else { b };
            }
            self.found.choices.extend((value != operand).then_some((to, operand, value)));
        });
        match op {
            Op::Intrinsic(intrinsic, operands) => {
                known.range = self.of_intrinsic(to, intrinsic, &operands)
            }
            Op::Select(which, a, b) => {
                known.same = self.constraints.decide(which).map(|holds| if holds { a } else { b });
                known.range = self.chosen(a, which, true).join(self.chosen(b, which, false));
            }
            Op::Offset(at, bytes) => {
                if bytes.reg().is_some() {
                    self.found.offsets.push((to, self.constraints.range(bytes)));
                }
                known.range = any.aligned(
                    self.constraints.range(at).zeros.min(self.constraints.range(bytes).zeros),
                );
            }
            Op::Unary(_, a) if ty.is_float() => {
                known.has_small_operands = self.constraints.range(a).is_small()
            }
            Op::Unary(op, a) => {
                let (from, range) = (self.function.type_of(a), self.constraints.range(a));
                known.range = Range::unary(op, from, range).unwrap_or(any);
                known.has_natural_operands = range.is_natural(from);
                known.is_power =
                    matches!(op, Unary::ZeroExtend | Unary::Truncate) && self.is_power(a);
                known.is_exact = op == Unary::Truncate && range.is_small();
            }
            Op::Binary(op, a, b) if self.function.type_of(a).is_integer() => {
                known = self.binary(op, a, b);
            }
            _ => {}
        }
        self.found.regs[to.index()] = known;
        self.define(to, known.range);
        match op {
            _ if ty == Type::Bool => {
                let bit = self.constraints.decide(Value::Reg(to));
                self.define(to, bit.map_or(any, |bit| Range::exactly(bit.into())));
            }
            Op::Binary(op, a, b) if ty.is_integer() => self.relate(Value::Reg(to), known, op, a, b),
            Op::Unary(_, a) if known.is_exact => self.constraints.order(Value::Reg(to), 0, a),
            _ => {}
        }
    }

    /// The range of one side of a selection, which may be a step that is taken only below a limit.
    fn chosen(&mut self, side: Value, which: Value, holds: bool) -> Range {
        let range = self.constraints.range(side);
        let Some(Op::Binary(Binary::Add, a, step @ Value::Const(Type::I64, _))) =
            self.defs.get(side)
        else {
            return range;
        };
        let before = self.constraints.mark();
        self.constraints.assume(which, holds);
        let sum = self.binary(Binary::Add, a, step).range;
        self.constraints.forget(before);
        if sum.high < range.high { sum } else { range }
    }

    fn binary(&self, op: Binary, a: Value, b: Value) -> Known {
        let (ty, x, y) =
            (self.function.type_of(a), self.constraints.range(a), self.constraints.range(b));
        let mut known = Known {
            range: if op.is_comparison() {
                Range::any(Type::Bool)
            } else {
                Range::binary(op, ty, x, y)
            },
            is_exact: Range::exact(op, ty, x, y).is_some(),
            has_small_operands: x.is_small() && y.is_small(),
            has_natural_operands: x.is_natural(ty) && y.is_natural(ty),
            is_power: matches!(op, Binary::Shl | Binary::UnsignedShr) && self.is_power(a),
            same: None,
        };
        let is_at_most = |a, b| self.constraints.is_ordered(a, 0, b);
        // A product is at least its factor.
        let factor = match (a, self.defs.get(a)) {
            (Value::Reg(reg), Some(Op::Binary(Binary::Shl, factor, _)))
                if self.found.known(reg).is_exact =>
            {
                factor
            }
            _ => a,
        };
        match op {
            Binary::Add => known.range = self.shifted_clamp(a, b).unwrap_or(known.range),
            Binary::Sub if !known.is_exact && (is_at_most(b, a) || is_at_most(b, factor)) => {
                let least = self.constraints.is_ordered(b, 1, a).into();
                known.range = known.range.meet(Range::new(least, x.high.saturating_sub(y.low)));
                known.is_exact = true;
            }
            Binary::UnsignedMin | Binary::UnsignedMax => {
                let pair = [(a, b), (b, a)].into_iter().find(|&(a, b)| is_at_most(a, b));
                known.same = pair.map(|(a, b)| if op == Binary::UnsignedMin { a } else { b });
            }
            Binary::UnsignedRem if self.constraints.is_ordered(a, 1, b) => known.same = Some(a),
            Binary::And
                if y.constant().is_some_and(|m| m & m.wrapping_add(1) == 0 && x.high <= m) =>
            {
                known.same = Some(a);
            }
            _ => {}
        }
        known
    }

    /// The range of `x.clamp(-n, m) + n`. That of the clamp is of no use, as it has both small and huge bits.
    fn shifted_clamp(&self, clamp: Value, step: Value) -> Option<Range> {
        let (Value::Const(ty, step), Op::Binary(outer, inner, Value::Const(_, one))) =
            (step, self.defs.get(clamp)?)
        else {
            return None;
        };
        let (low, high) = match (outer, self.defs.get(inner)?) {
            (Binary::Min, Op::Binary(Binary::Max, _, Value::Const(_, low))) => (low, one),
            (Binary::Max, Op::Binary(Binary::Min, _, Value::Const(_, high))) => (one, high),
            _ => return None,
        };
        let [low, high, step] = [low, high, step].map(|bits| i128::from(eval::signed(ty, bits)));
        (low <= high).then(|| Range::within(ty, low + step, high + step))?
    }

    /// Learns how a result compares with its operands.
    fn relate(&mut self, result: Value, known: Known, op: Binary, a: Value, b: Value) {
        let least = self.constraints.range(b).low;
        match if known.has_natural_operands { unsigned(op) } else { op } {
            Binary::UnsignedMin | Binary::And => {
                self.constraints.order(result, 0, a);
                self.constraints.order(result, 0, b);
            }
            Binary::UnsignedMax => {
                self.constraints.order(a, 0, result);
                self.constraints.order(b, 0, result);
            }
            Binary::UnsignedRem if least > 0 => self.constraints.order(result, 1, b),
            Binary::UnsignedDiv if least > 0 => self.constraints.order(result, 0, a),
            Binary::UnsignedShr if b.bits().is_some_and(|shift| shift < 32) => {
                self.constraints.order(result, 0, a);
            }
            Binary::Sub if known.is_exact => {
                self.constraints.order(result, least.into(), a);
            }
            _ => {}
        }
    }

    fn params(&mut self, repeat: &Loop) {
        let counted = self.loops.counted(repeat, self.defs, &self.function.regs);
        let counter = counted.and_then(|counted| Some((counted, self.counter(&counted)?)));
        for (index, &(reg, first)) in repeat.params.iter().enumerate() {
            let (ty, start) = (self.function.regs[reg.index()], self.constraints.range(first));
            let step = self.loops.step(repeat, index, self.defs).filter(|_| !ty.is_float());
            let step = step.map(|(step, saturates)| (self.constraints.range(step), saturates));
            let next = self.loops.next(repeat).and_then(|next| self.defs.get(next[index]));
            let (mut range, mut falls) = (Range::any(ty), false);
            let gain = match step {
                _ if !ty.is_integer() || counter.is_none() => None,
                Some((step, saturates)) => (!saturates).then_some(step.high),
                None => self.loops.most_gained(repeat, index, self.defs),
            };
            match (counter, step, next) {
                (Some((counted, own)), ..) if counted.param == index => {
                    (range, falls) = (own, counted.is_down);
                }
                // It keeps pace with the counter, or moves in only some of the rounds.
                (Some((counted, own)), ..) if gain.is_some() => {
                    let pace =
                        Some(self.constraints.range(counted.step).low).filter(|&pace| pace > 0);
                    let travel = pace
                        .and_then(|pace| (own.high - own.low).div_ceil(pace).checked_mul(gain?));
                    let high = travel.and_then(|travel| start.high.checked_add(travel));
                    range = high
                        .filter(|&high| high <= ty.mask())
                        .map_or(range, |high| Range::new(start.low, high));
                }
                (.., Some(Op::Binary(Binary::UnsignedShr, a, Value::Const(_, ..32)))) => {
                    falls = a == Value::Reg(reg);
                }
                _ => {}
            }
            // A counter that saturates is no longer a multiple, but then the loop is over.
            let zeros = match (step, next) {
                (Some((step, saturates)), _) => step.zeros * u32::from(!saturates),
                (None, Some(Op::Offset(at, bytes))) if at == Value::Reg(reg) => {
                    match self.defs.get(bytes) {
                        Some(Op::Binary(Binary::Shl, _, Value::Const(_, shift @ ..32))) => {
                            shift as u32
                        }
                        Some(Op::Binary(Binary::Mul, _, Value::Const(_, by))) => {
                            by.trailing_zeros()
                        }
                        _ => 0,
                    }
                }
                _ => 0,
            };
            self.define(reg, range.aligned(zeros.min(start.zeros)));
            let shifts = matches!(next, Some(Op::Binary(Binary::Shl | Binary::UnsignedShr, a, _)) if a == Value::Reg(reg));
            self.found.regs[reg.index()].is_power = shifts && self.is_power(first);
            if falls {
                self.constraints.order(Value::Reg(reg), 0, first);
            } else if counter.is_some_and(|(counted, _)| counted.param == index) {
                self.constraints.order(first, 0, Value::Reg(reg));
            }
        }
    }

    /// The counter's range, if it only ever moves one way.
    fn counter(&self, counted: &Counted) -> Option<Range> {
        let ty = self.function.type_of(counted.first);
        let [first, end, step] =
            [counted.first, counted.end, counted.step].map(|v| self.constraints.range(v));
        let most = if counted.is_signed { signed_max(ty) } else { ty.mask() };
        let (near, far) = counted.span();
        if first.high > most
            || counted.test == Test::Differs && !self.constraints.is_ordered(near, 0, far)
        {
            return None;
        }
        let inside = i128::from(counted.test != Test::AtMost);
        if counted.is_down {
            let low = i128::from(end.low) + inside - i128::from(step.high);
            return Range::within(ty, low.min(first.low.into()), first.high.into())
                .filter(|_| end.high <= most);
        }
        let high = i128::from(end.high.min(most)) - inside + i128::from(step.high);
        let high = if counted.saturates { high.min(most.into()) } else { high };
        Range::within(ty, first.low.into(), high.max(first.high.into()))
            .filter(|range| range.high <= most)
    }
}
