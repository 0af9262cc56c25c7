//! Computes in 32 bits what fits them. The GPU has no wider integer instructions, only pairs.
//!
//! ```text
//! before                             after
//! c = add.64 a, b, where c < 2^32    c = extend (add.32 low(a), low(b))
//! ```

use super::builder::{Builder, edit};
use crate::rust::analysis::{Defs, Known, Loops, PointsTo, Ranges, Space};
use crate::rust::ir::{Binary, End, Function, Kind, Op, Reg, Region, Type, Unary, Value};

/// How far the operands of a narrow result are made narrow too.
const MAX_DEPTH: u32 = 3;

struct Narrow {
    ranges: Ranges,
    /// If there are these, nothing else changes.
    only: Option<Vec<Reg>>,
    /// Whether each register is added to a 64-bit address.
    is_offset: Vec<bool>,
    /// Which of each label's registers have become narrow.
    labels: Vec<Vec<bool>>,
}

pub fn run(function: &mut Function) -> bool {
    given(function, &[])
}

/// `is_small` tells of registers that are known by other means to be below 2^31.
pub fn given(function: &mut Function, is_small: &[bool]) -> bool {
    narrow(function, is_small, None)
}

/// Treats only the parameters of loops that do not count, such as the depth of a stack.
pub fn carried(function: &mut Function) -> bool {
    let (defs, loops, mut only) = (Defs::of(function), Loops::of(function), Vec::new());
    function.body.regions(&mut |region| {
        let End::Loop(repeat) = &region.end else { return };
        for (index, &(reg, _)) in repeat.params.iter().enumerate() {
            let is_wide = function.regs[reg.index()] == Type::I64;
            only.extend((is_wide && loops.step(repeat, index, &defs).is_none()).then_some(reg));
        }
    });
    !only.is_empty() && narrow(function, &[], Some(only))
}

fn narrow(function: &mut Function, is_small: &[bool], only: Option<Vec<Reg>>) -> bool {
    let (defs, points_to) = (Defs::of(function), PointsTo::of(function));
    let mut pass = Narrow {
        ranges: Ranges::given(function, &defs, &Loops::of(function), is_small),
        only,
        is_offset: vec![false; function.regs.len()],
        labels: vec![Vec::new(); function.labels as usize],
    };
    function.body.walk(&mut |node| {
        if let Kind::Let(_, Op::Offset(at, Value::Reg(bytes))) = node.kind {
            pass.is_offset[bytes.index()] |= points_to.space(at) != Space::Shared;
        }
    });
    edit(function, defs, |builder, body| pass.region(builder, body, &[]))
}

fn low(builder: &mut Builder, value: Value) -> Value {
    low_within(builder, value, MAX_DEPTH)
}

/// The low half of a sum or a product depends only on the low halves of its operands.
fn low_within(builder: &mut Builder, value: Value, depth: u32) -> Value {
    use Binary::*;
    match builder.defs.get(value).filter(|_| depth > 0 && builder.type_of(value) == Type::I64) {
        Some(
            Op::Binary(op @ (Add | Sub | Mul), a, b)
            | Op::Binary(op @ Shl, a, b @ Value::Const(_, ..32)),
        ) => {
            let [a, b] = [a, b].map(|operand| low_within(builder, operand, depth - 1));
            builder.binary(op, a, b)
        }
        Some(Op::Binary(Shr | UnsignedShr, a, shift @ Value::Const(_, ..32)))
            if matches!(builder.defs.get(a), Some(Op::Unary(Unary::SignExtend, _))) =>
        {
            let narrow = builder.resize(a, Type::I32);
            builder.binary(Shr, narrow, shift)
        }
        Some(Op::Select(which, a, b)) => {
            let [a, b] = [a, b].map(|operand| low_within(builder, operand, depth - 1));
            builder.op(Op::Select(which, a, b))
        }
        _ => builder.resize(value, Type::I32),
    }
}

fn extended(value: Value) -> Op {
    Op::Unary(Unary::ZeroExtend, value)
}

impl Narrow {
    /// `params` are those of its loop that have become narrow, each after its old self.
    fn region(&mut self, builder: &mut Builder, region: &mut Region, params: &[(Reg, Reg)]) {
        let marks = usize::from(region.is_cold());
        builder.refill(region, |builder, nodes, end| {
            let mut nodes = nodes.into_iter();
            builder.nodes.extend(nodes.by_ref().take(marks));
            widen(builder, params);
            for mut node in nodes {
                builder.loc = node.loc;
                let mut narrowed = Vec::new();
                match &mut node.kind {
                    Kind::Let(to, op) if self.only.is_none() => {
                        if let Some(narrow) = self.op(builder, *to, *op) {
                            builder.defs.set(*to, narrow);
                            (*op, builder.has_changed) = (narrow, true);
                        }
                    }
                    Kind::If { body, .. } => self.region(builder, body, &[]),
                    Kind::Block { label, results, body } => {
                        self.labels[label.index()] = results
                            .iter_mut()
                            .map(|reg| self.replace(builder, reg, &mut narrowed))
                            .collect();
                        self.region(builder, body, &[]);
                    }
                    _ => {}
                }
                builder.nodes.push(node);
                widen(builder, &narrowed);
            }
            let mut narrowed = Vec::new();
            let label = match end {
                End::Jump(label, _) => *label,
                End::Loop(repeat) => {
                    let params = repeat
                        .params
                        .iter_mut()
                        .map(|param| self.replace(builder, &mut param.0, &mut narrowed));
                    self.labels[repeat.label.index()] = params.collect();
                    self.region(builder, &mut repeat.body, &narrowed);
                    repeat.label
                }
                End::Return | End::Unreachable => return,
            };
            let mut is_narrow = self.labels[label.index()].iter();
            end.inputs_mut(&mut |value| {
                if is_narrow.next() == Some(&true) {
                    *value = low(builder, *value);
                }
            });
        });
    }

    /// Puts a narrow register in the place of a label's, if its values fit.
    fn replace(
        &self,
        builder: &mut Builder,
        reg: &mut Reg,
        narrowed: &mut Vec<(Reg, Reg)>,
    ) -> bool {
        let fits = builder.type_of(Value::Reg(*reg)) == Type::I64
            && self.ranges.known(*reg).range.is_small()
            && self.only.as_ref().is_none_or(|only| only.contains(reg));
        if fits {
            let narrow = builder.function.new_reg(Type::I32);
            narrowed.push((std::mem::replace(reg, narrow), narrow));
            builder.has_changed = true;
        }
        fits
    }

    /// A float that becomes a `usize` may become a `u32` instead, where it is that small or is compared with what is.
    fn with_short_conversions(&self, builder: &mut Builder, known: Known, op: Op) -> Option<Op> {
        let Op::Binary(binary, a, b) = op else { return None };
        let float = |builder: &Builder, value| match builder.defs.get(value)? {
            Op::Unary(Unary::FloatToUnsigned(Type::I64), float) => Some(float),
            _ => None,
        };
        float(builder, a).or(float(builder, b))?;
        // Both widths saturate, so a small limit hides the difference.
        let has_limit = [a, b].iter().any(|&it| self.ranges.range(it).high < u32::MAX.into());
        let is_limited = has_limit
            && matches!(binary, Binary::UnsignedLt | Binary::UnsignedLe | Binary::UnsignedMin);
        if !known.has_small_operands && !is_limited {
            return None;
        }
        let [a, b] = [a, b].map(|value| match float(builder, value) {
            Some(float) => {
                let narrow = builder.unary(Unary::FloatToUnsigned(Type::I32), float);
                builder.op(extended(narrow))
            }
            None => value,
        });
        Some(match binary {
            Binary::UnsignedMin => extended(on_low(builder, binary, a, b)),
            _ if is_limited => Op::copy(on_low(builder, binary, a, b)),
            _ => Op::Binary(binary, a, b),
        })
    }

    /// Whether an `I64` is its low half, with the sign extended.
    fn fits_signed(&self, builder: &Builder, value: Value) -> bool {
        self.signed_span(builder, value, MAX_DEPTH)
            .is_some_and(|(low, high)| low >= i32::MIN.into() && high <= i32::MAX.into())
    }

    /// The least and the most that it may be as a signed number, if those are near zero.
    fn signed_span(&self, builder: &Builder, value: Value, depth: u32) -> Option<(i64, i64)> {
        let range = self.ranges.range(value);
        if let Value::Const(_, bits) = value {
            return i32::try_from(bits as i64).ok().map(|it| (it.into(), it.into()));
        } else if range.is_small() {
            return Some((range.low as i64, range.high as i64));
        }
        match builder.defs.get(value).filter(|_| depth > 0)? {
            Op::Unary(Unary::SignExtend, _) => Some((i32::MIN.into(), i32::MAX.into())),
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                let [a, b] = [a, b].map(|it| self.signed_span(builder, it, depth - 1));
                let (a, b) = (a?, b?);
                Some(if op == Binary::Add {
                    (a.0 + b.0, a.1 + b.1)
                } else {
                    (a.0 - b.1, a.1 - b.0)
                })
            }
            _ => None,
        }
    }

    fn op(&self, builder: &mut Builder, to: Reg, op: Op) -> Option<Op> {
        use Binary::*;
        let known = self.ranges.known(to);
        let (fits, is_offset) = (known.range.is_small(), self.is_offset[to.index()]);
        if let Some(op) = self.with_short_conversions(builder, known, op) {
            return matches!(op, Op::Binary(..))
                .then(|| self.op(builder, to, op))
                .flatten()
                .or(Some(op));
        }
        let is_natural = |value| self.ranges.range(value).is_natural(Type::I32);
        Some(match op {
            Op::Unary(Unary::UnsignedToFloat(ty) | Unary::SignedToFloat(ty), a)
                if builder.type_of(a) == Type::I64 && known.has_small_operands =>
            {
                let narrow = match builder.defs.get(a) {
                    Some(Op::Unary(Unary::FloatToUnsigned(_), float)) => {
                        builder.unary(Unary::FloatToUnsigned(Type::I32), float)
                    }
                    _ => low(builder, a),
                };
                Op::Unary(Unary::UnsignedToFloat(ty), narrow)
            }
            Op::Unary(Unary::SignExtend, a) if fits => extended(a),
            Op::Select(which, a, b) if builder.type_of(a) == Type::I64 && fits => {
                let (a, b) = (low(builder, a), low(builder, b));
                extended(builder.op(Op::Select(which, a, b)))
            }
            Op::Binary(op @ (Div | Rem), a, b) if known.has_natural_operands => {
                let op = Op::Binary(Ranges::unsigned(op), a, b);
                self.op(builder, to, op).unwrap_or_else(|| Op::copy(builder.op(op)))
            }
            Op::Binary(_, a, _) if builder.type_of(a) != Type::I64 => return None,
            // A negative number is above any such limit, in either width.
            Op::Binary(op @ (UnsignedLt | UnsignedLe), a, b)
                if [(a, b), (b, a)].iter().any(|&(signed, limit)| {
                    is_natural(limit) && self.fits_signed(builder, signed)
                }) =>
            {
                Op::copy(on_low(builder, op, a, b))
            }
            Op::Binary(UnsignedLt, a, limit) if is_natural(limit) && !known.has_small_operands => {
                let Op::Binary(UnsignedShr, signed, shift @ Value::Const(_, ..32)) =
                    builder.defs.get(a)?
                else {
                    return None;
                };
                self.fits_signed(builder, signed).then_some(())?;
                Op::Binary(UnsignedLt, on_low(builder, Shr, signed, shift), low(builder, limit))
            }
            Op::Binary(Shl | UnsignedShr, _, shift) if self.ranges.range(shift).high >= 32 => {
                return None;
            }
            Op::Binary(Sub, a, b) if !fits && self.fits_signed(builder, Value::Reg(to)) => {
                Op::Unary(Unary::SignExtend, on_low(builder, Sub, a, b))
            }
            // The writer makes one widening multiplication of this, which takes in the address too.
            Op::Binary(op @ (Mul | Shl), a, b)
                if known.has_small_operands && (is_offset || !fits) =>
            {
                let (a, narrow) = (low(builder, a), low(builder, b));
                let b = if op == Shl { b } else { builder.op(extended(narrow)) };
                Op::Binary(op, builder.op(extended(a)), b)
            }
            Op::Binary(op @ (Add | Sub | Mul | Shl | And | Or | Xor), a, b) if fits => {
                extended(on_low(builder, op, a, b))
            }
            Op::Binary(
                op @ (UnsignedDiv | UnsignedRem | UnsignedShr | UnsignedMin | UnsignedMax),
                a,
                b,
            ) if known.has_small_operands => extended(on_low(builder, op, a, b)),
            Op::Binary(op, a, b) if op.is_comparison() && known.has_small_operands => {
                Op::copy(on_low(builder, Ranges::unsigned(op), a, b))
            }
            Op::Binary(UnsignedLt, a, Value::Const(_, end)) if end.trailing_zeros() >= 32 => {
                let high = builder.binary(UnsignedShr, a, Value::i32(32));
                Op::copy(on_low(builder, UnsignedLt, high, Value::i64(end >> 32)))
            }
            _ => return None,
        })
    }
}

fn on_low(builder: &mut Builder, op: Binary, a: Value, b: Value) -> Value {
    let (a, b) = (low(builder, a), low(builder, b));
    builder.binary(op, a, b)
}

fn widen(builder: &mut Builder, narrowed: &[(Reg, Reg)]) {
    narrowed.iter().for_each(|&(wide, narrow)| builder.define(wide, extended(Value::Reg(narrow))));
}
