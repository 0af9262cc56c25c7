//! What the branches and checks on the way to a point say about integers: their ranges, and their order.

use super::interval::signed_max;
use super::{Defs, Range};
use crate::rust::ir::{Binary, Function, Op, Reg, Type, Unary, Value, eval};

/// How far a question follows definitions, or chains of inequalities.
const REACH: u32 = 6;
/// How many of a register's latest inequalities a question tries.
const BREADTH: usize = 4;

pub struct Constraints<'a> {
    function: &'a Function,
    defs: &'a Defs,
    ranges: Vec<Range>,
    /// For each register, others that it is at most so much above.
    upper_bounds: Vec<Vec<(Value, i128)>>,
    /// Each change, with the range from before it, or `None` for a new upper bound.
    changes: Vec<(Reg, Option<Range>)>,
}

impl<'a> Constraints<'a> {
    pub fn new(function: &'a Function, defs: &'a Defs) -> Self {
        let count = function.regs.len();
        let (ranges, upper_bounds) = (vec![Range::any(Type::I64); count], vec![Vec::new(); count]);
        Self { function, defs, ranges, upper_bounds, changes: Vec::new() }
    }

    pub fn define(&mut self, reg: Reg, range: Range) {
        self.ranges[reg.index()] = range;
    }

    pub fn mark(&self) -> usize {
        self.changes.len()
    }

    /// Forgets what was learnt after the mark.
    pub fn forget(&mut self, mark: usize) {
        for (reg, before) in self.changes.drain(mark..).rev() {
            match before {
                Some(range) => self.ranges[reg.index()] = range,
                None => drop(self.upper_bounds[reg.index()].pop()),
            }
        }
    }

    pub fn range(&self, value: Value) -> Range {
        match value {
            Value::Const(_, bits) => Range::exactly(bits),
            Value::Address(object, bytes) => {
                let align = self.function.objects[object.index()].align.max(1);
                Range::any(Type::Ptr).aligned((align | bytes as u64).trailing_zeros())
            }
            Value::Reg(reg) => match self.defs.get(value) {
                Some(Op::Unary(Unary::ZeroExtend, Value::Reg(narrow))) => {
                    self.ranges[reg.index()].meet(self.ranges[narrow.index()])
                }
                _ => self.ranges[reg.index()],
            },
        }
    }

    /// A simpler value that this one is a known distance from.
    fn simpler(&self, value: Value) -> Option<(Value, i128)> {
        match self.defs.get(value)? {
            Op::Unary(Unary::ZeroExtend, a) => Some((a, 0)),
            Op::Binary(Binary::Add, a, Value::Const(ty, bits)) => {
                Range::exact(Binary::Add, ty, self.range(a), Range::exactly(bits))?;
                Some((a, eval::signed(ty, bits).into()))
            }
            _ => None,
        }
    }

    fn simplest(&self, mut value: Value) -> (Value, i128) {
        let mut distance = 0;
        for _ in 0..REACH {
            let Some((simpler, more)) = self.simpler(value) else { break };
            (value, distance) = (simpler, distance + more);
        }
        (value, distance)
    }

    fn restrict(&mut self, mut value: Value, mut low: i128, mut high: i128) {
        for _ in 0..REACH {
            let Value::Reg(reg) = value else { return };
            let clamp = |bound: i128| bound.clamp(0, u64::MAX.into()) as u64;
            let before = self.ranges[reg.index()];
            self.changes.push((reg, Some(before)));
            self.ranges[reg.index()] = before.meet(Range::new(clamp(low), clamp(high)));
            let Some((simpler, distance)) = self.simpler(value) else { return };
            (value, low, high) = (simpler, low - distance, high - distance);
        }
    }

    /// Learns that `a + gap <= b`, as unsigned numbers and without wrapping.
    pub fn order(&mut self, a: Value, gap: i128, b: Value) {
        let (low, high) = (i128::from(self.range(a).low), i128::from(self.range(b).high));
        self.restrict(a, 0, high - gap);
        self.restrict(b, low + gap, u64::MAX.into());
        if let ((Value::Reg(a), a_more), (b @ Value::Reg(_), b_more)) =
            (self.simplest(a), self.simplest(b))
        {
            self.upper_bounds[a.index()].push((b, b_more - a_more - gap));
            self.changes.push((a, None));
        }
    }

    /// Whether `a + gap <= b` is certain.
    pub fn is_ordered(&self, a: Value, gap: i128, b: Value) -> bool {
        if i128::from(self.range(a).high) + gap <= self.range(b).low.into() {
            return true;
        }
        let ((a, a_more), (b, b_more)) = (self.simplest(a), self.simplest(b));
        self.climbs(a, b, b_more - a_more - gap, REACH / 2)
    }

    /// Whether `a <= b + slack` follows from a chain of upper bounds.
    fn climbs(&self, a: Value, b: Value, slack: i128, reach: u32) -> bool {
        let Value::Reg(reg) = a else { return false };
        let mut upper_bounds = self.upper_bounds[reg.index()].iter().rev().take(BREADTH);
        a == b && slack >= 0
            || i128::from(self.range(a).high) <= i128::from(self.range(b).low) + slack
            || reach > 0
                && upper_bounds.any(|&(next, more)| self.climbs(next, b, slack - more, reach - 1))
    }

    pub fn assume(&mut self, condition: Value, holds: bool) {
        self.assume_within(condition, holds, REACH);
    }

    fn assume_within(&mut self, condition: Value, holds: bool, reach: u32) {
        self.restrict(condition, holds.into(), holds.into());
        match self.defs.get(condition).filter(|_| reach > 0) {
            Some(Op::Unary(Unary::Not, a)) => self.assume_within(a, !holds, reach - 1),
            Some(Op::Binary(op @ (Binary::And | Binary::Or), a, b))
                if holds == (op == Binary::And) =>
            {
                self.assume_within(a, holds, reach - 1);
                self.assume_within(b, holds, reach - 1);
                // The second may bound what the first compares with, as in `start <= end && end <= len`.
                for part in [a, b] {
                    if let Some(Op::Binary(op @ Binary::UnsignedLe, a, b)) =
                        self.defs.get(part).filter(|_| holds)
                    {
                        self.assume_comparison(op, a, b, holds);
                    }
                }
            }
            Some(Op::Binary(op, a, b)) if self.function.type_of(a).is_integer() => {
                self.assume_comparison(op, a, b, holds);
            }
            _ => {}
        }
    }

    fn assume_comparison(&mut self, op: Binary, a: Value, b: Value, holds: bool) {
        let ty = self.function.type_of(a);
        if matches!(op, Binary::Eq | Binary::Ne) {
            for (a, b) in [(a, b), (b, a)] {
                if holds == (op == Binary::Eq) {
                    self.order(a, 0, b);
                } else if self.is_ordered(a, 0, b) {
                    self.order(a, 1, b);
                }
            }
            return;
        }
        let is_strict = matches!(op, Binary::Lt | Binary::UnsignedLt) == holds;
        let (a, b) = if holds { (a, b) } else { (b, a) };
        if matches!(op, Binary::Lt | Binary::Le) {
            let is_natural = self.range(a).is_natural(ty);
            if is_natural || is_strict && a.bits() == Some(ty.mask()) {
                self.restrict(b, 0, signed_max(ty).into());
            }
            if !is_natural {
                return;
            }
        }
        self.order(a, is_strict.into(), b);
    }

    /// A condition's value, if it is certain.
    pub fn decide(&self, condition: Value) -> Option<bool> {
        self.decide_within(condition, REACH / 2)
    }

    fn decide_within(&self, condition: Value, reach: u32) -> Option<bool> {
        if let Some(bit) = self.range(condition).constant() {
            return Some(bit == 1);
        }
        match self.defs.get(condition).filter(|_| reach > 0)? {
            Op::Unary(Unary::Not, a) => self.decide_within(a, reach - 1).map(|holds| !holds),
            Op::Binary(op @ (Binary::And | Binary::Or), a, b) => {
                let (a, b) = (self.decide_within(a, reach - 1), self.decide_within(b, reach - 1));
                let winner = Some(op == Binary::Or);
                if a == winner || b == winner { winner } else { a.and(b) }
            }
            Op::Binary(op, a, b) if self.function.type_of(a).is_integer() => self.compare(op, a, b),
            _ => None,
        }
    }

    fn compare(&self, op: Binary, a: Value, b: Value) -> Option<bool> {
        let is_natural = |value| self.range(value).is_natural(self.function.type_of(value));
        let gap = match op {
            Binary::Eq | Binary::Ne => {
                let differs = self.is_ordered(a, 1, b) || self.is_ordered(b, 1, a);
                let is_same = self.is_ordered(a, 0, b) && self.is_ordered(b, 0, a);
                return (differs || is_same).then_some(differs == (op == Binary::Ne));
            }
            Binary::Lt | Binary::Le if !(is_natural(a) && is_natural(b)) => return None,
            Binary::Lt | Binary::UnsignedLt => 1,
            _ => 0,
        };
        if self.is_ordered(a, gap, b) {
            return Some(true);
        }
        self.is_ordered(b, 1 - gap, a).then_some(false)
    }
}
