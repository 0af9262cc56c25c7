//! Does to a whole word what is done alike to each of its bytes.

use super::builder::Builder;
use super::byte_permutes::{Bytes, cost, gather};
use crate::rust::analysis::{Defs, KnownBits, Source};
use crate::rust::ir::Binary::{self, *};
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Intrinsic, Op, Type, Unary, Value};

/// How many operations deep it looks.
const MAX_DEPTH: u32 = 4;

/// A word, as operations on words that take at most one instruction to gather.
pub enum Lanes {
    Gathered(Bytes),
    Pair(Operation, Box<[Lanes; 2]>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Bitwise(Binary),
    Distance,
}

impl Lanes {
    pub fn of(defs: &Defs, known: &KnownBits, bytes: &Bytes, depth: u32) -> Option<Self> {
        let is_constant = |byte| matches!(byte, Some(Source::Zeros | Source::Bits(Const(..), _)));
        if bytes.iter().copied().all(is_constant) || cost(known, bytes) <= 1 {
            return Some(Self::Gathered(*bytes));
        }
        let (mut common, mut sides) = (None, [[None; 4]; 2]);
        for (lane, byte) in bytes.iter().enumerate() {
            let Some(Source::Bits(value, start)) = *byte else { return None };
            let (operation, operands) = operation(known, defs.get(value)?)?;
            if *common.get_or_insert(operation) != operation || depth == MAX_DEPTH {
                return None;
            }
            for (side, operand) in sides.iter_mut().zip(operands) {
                side[lane] = Some(known.source(defs, (operand, start), 8, 8));
            }
        }
        let side = |index: usize| Self::of(defs, known, &sides[index], depth + 1);
        Some(Self::Pair(common?, Box::new([side(0)?, side(1)?])))
    }

    pub fn emit(&self, builder: &mut Builder, known: &KnownBits) -> Value {
        let (operation, sides) = match self {
            Self::Gathered(bytes) => return gather(builder, known, bytes),
            Self::Pair(operation, sides) => (*operation, sides),
        };
        let (a, b) = (sides[0].emit(builder, known), sides[1].emit(builder, known));
        builder.op(match operation {
            Operation::Bitwise(op) => Op::Binary(op, a, b),
            Operation::Distance => Op::intrinsic(Intrinsic::ByteDistances, &[a, b]),
        })
    }
}

/// What gives each byte of the result from the same byte of two operands.
fn operation(known: &KnownBits, op: Op) -> Option<(Operation, [Value; 2])> {
    let is_byte = |value| known.get(value).ones <= 0xff;
    Some(match op {
        Op::Binary(op @ (And | Or | Xor), a, b) => (Operation::Bitwise(op), [a, b]),
        Op::Unary(Unary::Not, a) => (Operation::Bitwise(Xor), [a, Const(Type::I64, !0)]),
        Op::Binary(Sub, all @ Const(_, 0xff), a) if is_byte(a) => {
            (Operation::Bitwise(Xor), [a, all])
        }
        Op::Intrinsic(Intrinsic::AbsDiff | Intrinsic::UnsignedAbsDiff, [a, b, _])
            if is_byte(a) && is_byte(b) =>
        {
            (Operation::Distance, [a, b])
        }
        _ => return None,
    })
}
