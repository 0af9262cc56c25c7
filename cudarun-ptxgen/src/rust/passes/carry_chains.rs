//! Takes a carry or a borrow from the instruction that makes it, and not from a comparison after that.
//!
//! ```text
//! before                        after
//! low = a + b                   low = a + b
//! high = c + d + (low < a)      high = add_with_carry(c, d, carry(a, b))
//! ```
//!
//! The assembler joins the operations that have the same operands, and keeps each carry in a predicate.

use std::collections::{HashMap, HashSet};

use super::builder::Builder;
use super::replacement::replace;
use crate::rust::analysis::Defs;
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Function, Intrinsic, Kind, Op, Type, Unary, Value};

/// `a + b + incoming`, or `a - b - incoming`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    subtracts: bool,
    a: Value,
    b: Value,
    /// A `Bool`.
    incoming: Option<Value>,
}

#[derive(Default)]
struct Chains {
    /// For each `Bool` that tells whether a step wraps, that step and the value which says that it does.
    steps: HashMap<Value, (Step, bool)>,
    /// For each integer that is 0 or 1, the `Bool` that tells which.
    bits: HashMap<Value, Value>,
    /// The steps that both take a flag and give one.
    links: HashSet<Step>,
}

pub fn run(function: &mut Function) -> bool {
    let makes_bit = |kind: &Kind| matches!(kind, Kind::Let(_, Op::Select(_, Const(_, a), Const(_, b))) if a | b == 1 && a != b);
    if !function.body.has(makes_bit) {
        return false;
    }
    let (mut chains, [first, second]) = (Chains::default(), [(); 2].map(|()| Defs::of(function)));
    let found_flags = replace(function, first, &mut |builder, to, op| {
        let to = Value::Reg(to);
        match builder.type_of(to) {
            Type::Bool => chains.flag(builder, to, op),
            Type::I32 | Type::I64 => chains.bit(builder, to, op),
            _ => None,
        }
    });
    replace(function, second, &mut |builder, _, op| chains.sum(builder, op)) | found_flags
}

impl Chains {
    /// The step that wraps just when `flag` has this value.
    fn step(&self, flag: Value, value: bool) -> Option<Step> {
        self.steps.get(&flag).filter(|known| known.1 == value).map(|known| known.0)
    }

    /// Notes a comparison, and makes one flag of two. A lone comparison stays until it is added or subtracted.
    fn flag(&mut self, builder: &mut Builder, to: Value, op: Op) -> Option<Value> {
        let compared = |x, y| match builder.defs.get(x) {
            Some(Op::Binary(Add, a, b)) if y == a || y == b => {
                Step { subtracts: false, a, b, incoming: None }
            }
            _ => Step { subtracts: true, a: x, b: y, incoming: None },
        };
        let (step, value) = match op {
            Op::Binary(UnsignedLt, x, y) => (compared(x, y), true),
            Op::Binary(UnsignedLe, y, x) => (compared(x, y), false),
            Op::Binary(Or | Xor, p, q) => (self.both(builder, [p, q], true)?, true),
            Op::Binary(And, p, q) => (self.both(builder, [p, q], false)?, false),
            Op::Unary(Unary::Not, p) => self.steps.get(&p).map(|&(step, value)| (step, !value))?,
            _ => return None,
        };
        self.steps.insert(to, (step, value));
        step.incoming?;
        let wraps = self.wraps(builder, step);
        Some(if value { wraps } else { builder.not(wraps) })
    }

    /// Notes an integer that is 0 or 1, and takes it from its step if it is a carry.
    fn bit(&mut self, builder: &mut Builder, to: Value, op: Op) -> Option<Value> {
        let step = match op {
            Op::Select(which, Const(_, 1), Const(_, 0)) => {
                self.bits.insert(to, which);
                self.step(which, true)?
            }
            Op::Select(which, Const(_, 0), Const(_, 1)) => self.step(which, false)?,
            Op::Unary(Unary::ZeroExtend | Unary::Truncate, a) => {
                self.bits.insert(to, *self.bits.get(&a)?);
                return None;
            }
            Op::Binary(Add | Or | Xor, a, b) => {
                self.both(builder, [*self.bits.get(&a)?, *self.bits.get(&b)?], true)?
            }
            _ => return None,
        };
        let (wraps, ty) = (self.wraps(builder, step), builder.type_of(to));
        self.bits.insert(to, wraps);
        // Any comparison is the borrow of some difference, which may be needed for nothing else.
        (!step.subtracts || step.incoming.is_some())
            .then(|| builder.op(Op::Select(wraps, Const(ty, 1), Const(ty, 0))))
    }

    /// The one step that two make, where the second goes on from the first and one of the three operands is a bit.
    /// At most one of the two then wraps.
    fn both(&self, builder: &Builder, [p, q]: [Value; 2], value: bool) -> Option<Step> {
        let (p, q) = (self.step(p, value)?, self.step(q, value)?);
        if p.subtracts != q.subtracts || p.incoming.or(q.incoming).is_some() {
            return None;
        }
        [(p, q), (q, p)].into_iter().find_map(|(first, second)| {
            let is_first = |it| operands(builder, it, p.subtracts) == Some((first.a, first.b));
            if is_first(second.a) {
                self.with_bit(first, second.b)
            } else {
                self.with_bit(first, second.a).filter(|_| !p.subtracts && is_first(second.b))
            }
        })
    }

    /// `step` and then one more operand, if one of the three is a bit that can come in.
    fn with_bit(&self, step: Step, last: Value) -> Option<Step> {
        let orders = [(step.a, step.b, last), (step.a, last, step.b), (step.b, last, step.a)];
        orders[..if step.subtracts { 2 } else { 3 }].iter().find_map(|&(a, b, bit)| {
            Some(Step { a, b, incoming: Some(*self.bits.get(&bit)?), ..step })
        })
    }

    /// A sum or a difference that takes in a carry or a borrow.
    fn sum(&self, builder: &mut Builder, op: Op) -> Option<Value> {
        let Op::Binary(op @ (Add | Sub), x, y) = op else { return None };
        let (subtracts, b) = (op == Sub, Const(builder.type_of(x), 0));
        let orders = [(x, y), (y, x)];
        let orders = &orders[..if subtracts { 1 } else { 2 }];
        let of_three = orders.iter().filter_map(|&(first, last)| {
            let (a, b) = operands(builder, first, subtracts)?;
            let step = self.with_bit(Step { subtracts, a, b, incoming: None }, last)?;
            // A bit that is inside `first` has been taken in there, which serves unless a flag goes on from here.
            let has_bit = self.bits.contains_key(&a) || self.bits.contains_key(&b);
            (!has_bit || self.links.contains(&step)).then_some(step)
        });
        let of_two = orders.iter().map(|&(a, bit)| Step {
            subtracts,
            a,
            b,
            incoming: self.bits.get(&bit).copied(),
        });
        let (step, flag) = of_three.chain(of_two).find_map(|step| {
            let flag = step.incoming?;
            (self.step(flag, true)?.subtracts == subtracts).then_some((step, flag))
        })?;
        let intrinsic = if subtracts { Intrinsic::SubWithBorrow } else { Intrinsic::AddWithCarry };
        let flag = inverted_if(builder, subtracts, flag);
        Some(builder.op(Op::Intrinsic(intrinsic, [step.a, step.b, flag])))
    }

    /// The step's own flag.
    fn wraps(&mut self, builder: &mut Builder, step: Step) -> Value {
        let Step { subtracts, a, b, incoming } = step;
        let intrinsic = match (subtracts, incoming.is_some()) {
            (false, false) => Intrinsic::Carry,
            (false, true) => Intrinsic::CarryOnward,
            (true, false) => Intrinsic::NoBorrow,
            (true, true) => Intrinsic::NoBorrowOnward,
        };
        let taken = incoming.map_or(Value::FALSE, |flag| inverted_if(builder, subtracts, flag));
        let given = builder.op(Op::Intrinsic(intrinsic, [a, b, taken]));
        let flag = inverted_if(builder, subtracts, given);
        builder.has_changed = true;
        self.steps.insert(flag, (step, true));
        self.links.extend(incoming.map(|_| step));
        flag
    }
}

/// The rows that subtract take and give the opposite of a borrow.
fn inverted_if(builder: &mut Builder, subtracts: bool, flag: Value) -> Value {
    if subtracts { builder.not(flag) } else { flag }
}

/// Those of a sum, or else of a difference.
fn operands(builder: &Builder, value: Value, subtracts: bool) -> Option<(Value, Value)> {
    match (builder.defs.get(value)?, subtracts) {
        (Op::Binary(Add, a, b), false) | (Op::Binary(Sub, a, b), true) => Some((a, b)),
        (Op::Binary(Add, a, Const(ty, bits)), true) => {
            Some((a, Value::new(ty, bits.wrapping_neg())))
        }
        _ => None,
    }
}
