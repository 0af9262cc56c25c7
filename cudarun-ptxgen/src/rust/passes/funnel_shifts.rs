//! Finds rotations, and shifts from one word into another. The GPU shifts a pair of words in one instruction.
//!
//! ```text
//! before                         after
//! r = x << n | x >> (-n & 31)    r = funnel_left(x, x, n)
//! ```

use super::builder::Builder;
use super::replacement::replace;
use crate::rust::analysis::Defs;
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Function, Intrinsic, Kind, Op, Unary, Value};

pub fn run(function: &mut Function) -> bool {
    let shifts_right = |kind: &Kind| matches!(kind, Kind::Let(_, Op::Binary(UnsignedShr, ..)));
    function.body.has(shifts_right)
        && replace(function, Defs::of(function), &mut |builder, _, op| funnel(builder, op))
}

fn funnel(builder: &mut Builder, op: Op) -> Option<Value> {
    let Op::Binary(join @ (Or | Xor | Add), a, b) = op else { return None };
    let (defs, width) = (&builder.defs, builder.type_of(a).bits());
    let ((Op::Binary(Shl, high, left), Op::Binary(UnsignedShr, low, right))
    | (Op::Binary(UnsignedShr, low, right), Op::Binary(Shl, high, left))) =
        (defs.get(a)?, defs.get(b)?)
    else {
        return None;
    };
    let (is_left, count) = match (left, right) {
        (Const(_, left), Const(_, right)) if left + right != width.into() || left * right == 0 => {
            return None;
        }
        (Const(..), Const(..)) => (true, left),
        // With a count of zero, the two sides overlap.
        _ if join != Or || high != low => return None,
        _ if is_negation(defs, right, left, width) => (true, unmasked(defs, left, width)),
        _ if is_negation(defs, left, right, width) => (false, unmasked(defs, right, width)),
        _ => return None,
    };
    let intrinsic = if is_left { Intrinsic::FunnelLeft } else { Intrinsic::FunnelRight };
    let shift = |builder: &mut Builder, low, high| match count {
        Const(_, 32) if is_left => high,
        _ => builder.op(Op::Intrinsic(intrinsic, [low, high, count])),
    };
    if width == 32 {
        return Some(shift(builder, low, high));
    }
    // Three of the four words reach the result, and the count's sixth bit says which.
    let words = [(low, 0), (low, 1), (high, 0), (high, 1)].map(|(of, half)| builder.word(of, half));
    let sixth = builder.and(count, Value::i32(32));
    let is_upper = builder.binary(if is_left { Eq } else { Ne }, sixth, Value::i32(0));
    let mut pick = |at: usize| builder.op(Op::Select(is_upper, words[at + 1], words[at]));
    let (first, second) = (pick(0), pick(1));
    let third = if high == low { first } else { pick(2) };
    let (low, high) = (shift(builder, first, second), shift(builder, second, third));
    Some(builder.join(&[low, high]))
}

/// A count without the masks that keep it below the width, as the instruction does that too.
fn unmasked(defs: &Defs, mut count: Value, width: u32) -> Value {
    while let Some(Op::Binary(And, inner, Const(_, mask))) = defs.get(count)
        && mask.trailing_ones() >= width.ilog2()
    {
        count = inner;
    }
    count
}

/// Whether the two add up to a multiple of the width, as `a` is computed from `b`.
fn is_negation(defs: &Defs, a: Value, b: Value, width: u32) -> bool {
    // A count may have been computed in 64 bits.
    let bare = |count| match defs.get(unmasked(defs, count, width)) {
        Some(Op::Unary(Unary::Truncate | Unary::ZeroExtend, inner)) => unmasked(defs, inner, width),
        _ => unmasked(defs, count, width),
    };
    match defs.get(bare(a)) {
        Some(Op::Binary(Sub, Const(_, whole), of)) => {
            whole.is_multiple_of(width.into()) && bare(of) == bare(b)
        }
        Some(Op::Unary(Unary::Neg, of)) => bare(of) == bare(b),
        _ => false,
    }
}
