//! Removes the checks and branches that range analysis decides, and picks cheaper operations.
//!
//! ```text
//! before                           after
//! i = x & 31                       i = x & 31
//! check i < 32                     q = unsigned i / d
//! q = signed i / d, where d > 0
//! ```

use super::builder::{Builder, edit};
use crate::rust::analysis::{Defs, Loops, Ranges};
use crate::rust::ir::{
    Binary, End, Function, Intrinsic, Kind, Op, Reg, Region, Type, Unary, Value,
};

pub fn run(function: &mut Function) -> bool {
    let defs = Defs::of(function);
    let mut ranges = Ranges::of(function, &defs, &Loops::of(function));
    ranges.decisions.reverse();
    ranges.choices.reverse();
    edit(function, defs, |builder, body| region(builder, &mut ranges, body))
}

fn region(builder: &mut Builder, ranges: &mut Ranges, this: &mut Region) {
    builder.refill(this, |builder, nodes, end| {
        for mut node in nodes {
            builder.loc = node.loc;
            match &mut node.kind {
                Kind::Let(to, op) => {
                    // That frees the content of an `Option` from the test that has just been made.
                    while let Some((_, old, new)) = ranges.choices.pop_if(|it| it.0 == *to) {
                        *op = op.map(|value| if value == old { new } else { value });
                        builder.has_changed = true;
                    }
                    if let Some(better) =
                        improve(builder, ranges, *to, *op).filter(|better| better != op)
                    {
                        *op = better;
                        builder.has_changed = true;
                    }
                }
                Kind::If { condition, .. } => decide(builder, ranges, condition),
                Kind::Check(check) => decide(builder, ranges, &mut check.holds),
                _ => {}
            }
            if let Some(body) = node.kind.body_mut() {
                region(builder, ranges, body);
            }
            builder.nodes.push(node);
        }
        if let End::Loop(repeat) = end {
            region(builder, ranges, &mut repeat.body);
        }
    });
}

fn decide(builder: &mut Builder, ranges: &mut Ranges, condition: &mut Value) {
    if let Some(Some(holds)) = ranges.decisions.pop() {
        builder.has_changed |= condition.reg().is_some();
        *condition = Value::Const(Type::Bool, holds.into());
    }
}

fn other_factor(builder: &Builder, product: Reg, factor: Value) -> Option<Value> {
    match builder.defs.get(Value::Reg(product))? {
        Op::Binary(Binary::Mul, a, b) if a == factor => Some(b),
        Op::Binary(Binary::Mul, a, b) if b == factor => Some(a),
        Op::Binary(Binary::Shl, a, Value::Const(_, shift @ ..32)) if a == factor => {
            Some(Value::new(builder.type_of(a), 1 << shift))
        }
        _ => None,
    }
}

fn improve(builder: &mut Builder, ranges: &Ranges, to: Reg, op: Op) -> Option<Op> {
    let (known, ty) = (ranges.known(to), builder.type_of(Value::Reg(to)));
    let constant = known.range.constant().filter(|_| ty.is_integer() || ty == Type::Bool);
    if let Some(value) = constant.map(|bits| Value::new(ty, bits)).or(known.same) {
        return Some(Op::copy(value));
    }
    // That is how many rows `chunks(n)` finds in `rows * n` elements.
    if let Op::Binary(op @ (Binary::UnsignedDiv | Binary::UnsignedRem), Value::Reg(whole), by) = op
        && ranges.known(whole).is_exact
        && let Some(other) = other_factor(builder, whole, by)
    {
        return Some(Op::copy(if op == Binary::UnsignedDiv { other } else { Value::new(ty, 0) }));
    }
    Some(match op {
        Op::Unary(Unary::SignExtend, a) if known.has_natural_operands => {
            Op::Unary(Unary::ZeroExtend, a)
        }
        Op::Binary(Binary::UnsignedAddSat, a, b) if known.is_exact => Op::Binary(Binary::Add, a, b),
        // A division by zero may give any value.
        Op::Binary(Binary::UnsignedRem, a, Value::Reg(by)) if ranges.known(by).is_power => {
            Op::Binary(
                Binary::And,
                a,
                builder.binary(Binary::Sub, Value::Reg(by), Value::new(ty, 1)),
            )
        }
        Op::Binary(Binary::UnsignedDiv, a, Value::Reg(by)) if ranges.known(by).is_power => {
            let mask = builder.binary(Binary::Sub, Value::Reg(by), Value::new(ty, 1));
            let mask = if ranges.known(by).range.is_small() {
                builder.resize(mask, Type::I32)
            } else {
                mask
            };
            Op::Binary(
                Binary::UnsignedShr,
                a,
                builder.op(Op::intrinsic(Intrinsic::CountOnes, &[mask])),
            )
        }
        // The constant comes out, so that the copies of an unrolled loop share the rest.
        Op::Binary(Binary::UnsignedShr, Value::Reg(sum), shift @ Value::Const(_, count @ ..32)) => {
            let Op::Binary(Binary::Add, a, Value::Const(_, more)) =
                builder.defs.get(Value::Reg(sum))?
            else {
                return None;
            };
            let is_whole = u64::from(more.trailing_zeros()) >= count && more <= ty.mask() >> 1;
            if !(is_whole && ranges.known(sum).is_exact) {
                return None;
            }
            Op::Binary(
                Binary::Add,
                builder.binary(Binary::UnsignedShr, a, shift),
                Value::new(ty, more >> count),
            )
        }
        // A signed loop's test stays signed, since only that shows its counter cannot overflow.
        Op::Binary(op, a, b) if known.has_natural_operands && !op.is_comparison() => {
            Op::Binary(Ranges::unsigned(op), a, b)
        }
        _ => return None,
    })
}
