//! Halves as parts of words.

use super::Pairer;
use super::formats::{HALVES, is_available, is_elementwise};
use crate::rust::ir::Binary::{And, Or, UnsignedShr, Xor};
use crate::rust::ir::{Intrinsic, Op, Unary, Value};

/// How many operations above a packed word may be joined.
pub const MAX_DEPTH: u32 = 128;
/// How many operations on bits may lie between a half and its word. `copysign` has two.
const MAX_BIT_OPERATIONS: u32 = 3;

const JOINS: [Intrinsic; 4] = [
    Intrinsic::JoinLowLow,
    Intrinsic::JoinLowHigh,
    Intrinsic::JoinHighLow,
    Intrinsic::JoinHighHigh,
];

/// A half of a word. The word's other half may hold anything.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lane {
    pub word: Value,
    pub side: Side,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Low,
    High,
    /// The two are the same.
    Both,
}

impl Side {
    pub fn or(self, other: Self) -> Self {
        if self == Self::Both { other } else { self }
    }
}

impl Pairer<'_, '_> {
    pub fn is_narrow(&self, value: Value) -> bool {
        super::carried::is_narrow(&self.is_narrow, value)
    }

    /// Where the low 16 bits of an old value are to be had.
    pub fn lane(&mut self, value: Value) -> Lane {
        self.lane_within(value, MAX_BIT_OPERATIONS)
    }

    fn lane_within(&mut self, value: Value, depth: u32) -> Lane {
        if let Some(&lane) = value.reg().and_then(|reg| self.lanes.get(&reg)) {
            return lane;
        }
        match self.old.get(value) {
            Some(Op::Binary(UnsignedShr, word, Value::Const(_, 16))) => {
                return Lane { word, side: Side::High };
            }
            _ if value.reg().is_some() && !self.is_narrow(value) => {
                return Lane { word: value, side: Side::Low };
            }
            Some(Op::Binary(op @ (And | Or | Xor), a, b)) if depth > 0 => {
                let operands = [a, b].map(|operand| self.lane_within(operand, depth - 1));
                // Only the instructions on floats take a half twice over at no cost.
                if operands.iter().all(|&lane| self.source(lane) == lane) {
                    return self.combine(operands, &|a, b| Op::Binary(op, a, b));
                }
            }
            _ => {}
        }
        Lane { word: self.join([Lane { word: value, side: Side::Low }; 2]), side: Side::Both }
    }

    fn join(&mut self, halves: [Lane; 2]) -> Value {
        let [low, high] = halves.map(|lane| self.source(lane));
        let row =
            JOINS[2 * usize::from(low.side == Side::High) + usize::from(high.side == Side::High)];
        self.call(row, &[low.word, high.word])
    }

    /// The same half, from before it was joined to another.
    pub fn source(&self, lane: Lane) -> Lane {
        if let Some(Op::Intrinsic(row, words)) = self.builder.defs.get(lane.word)
            && let Some(join) = JOINS.iter().position(|&join| join == row)
        {
            let (word, is_high) = match lane.side {
                Side::High => (words[1], join % 2 == 1),
                Side::Low | Side::Both => (words[0], join / 2 == 1),
            };
            return Lane { word, side: if is_high { Side::High } else { Side::Low } };
        }
        lane
    }

    pub fn in_low_half(&mut self, lane: Lane) -> Value {
        let Lane { word, side } = self.source(lane);
        self.with(UnsignedShr, word, if side == Side::High { 16 } else { 0 })
    }

    /// A word that has the half on this side.
    pub fn word(&mut self, lane: Lane, side: Side) -> Value {
        if lane.side.or(side) == side { lane.word } else { self.join([lane; 2]) }
    }

    pub fn combine(&mut self, [a, b]: [Lane; 2], op: &dyn Fn(Value, Value) -> Op) -> Lane {
        let side = a.side.or(b.side);
        let (a, b) = (self.word(a, side), self.word(b, side));
        Lane { word: self.op(op(a, b)), side }
    }

    /// Does an operation on old halves to their whole words.
    pub fn on_words(&mut self, op: Op) -> Lane {
        let mut side = Side::Both;
        op.inputs(&mut |&half| side = side.or(self.lane(half).side));
        let op = op.map(|half| {
            let lane = self.lane(half);
            self.word(lane, side)
        });
        Lane { word: self.op(op), side }
    }

    /// A word of two halves, computed with as few steps as can be.
    pub fn pack(&mut self, halves: [Lane; 2], depth: u32) -> Value {
        let halves @ [low, high] = halves.map(|lane| self.source(lane));
        if low.word == high.word && low.side != Side::High && high.side != Side::Low {
            return low.word;
        }
        if let Some(&word) = self.packed.get(&halves) {
            return word;
        }
        let word = self.pack_operands(halves, depth).unwrap_or_else(|| self.join(halves));
        self.packed.insert(halves, word);
        word
    }

    /// If the halves come from like operations, does those as one.
    fn pack_operands(&mut self, [low, high]: [Lane; 2], depth: u32) -> Option<Value> {
        let depth = depth.checked_sub(1).filter(|_| low.word != high.word)?;
        let ops = (self.builder.defs.get(low.word)?, self.builder.defs.get(high.word)?);
        let mut pack = |a, b| self.pack([Lane { word: a, ..low }, Lane { word: b, ..high }], depth);
        let op = match ops {
            (Op::Unary(Unary::Not, a), Op::Unary(Unary::Not, b)) => {
                Op::Unary(Unary::Not, pack(a, b))
            }
            (Op::Binary(op @ (And | Or | Xor), a, b), Op::Binary(other, c, d)) if op == other => {
                Op::Binary(op, pack(a, c), pack(b, d))
            }
            (Op::Intrinsic(row, lows), Op::Intrinsic(other, highs)) if row == other => {
                if is_elementwise(row) {
                    let mut highs = highs.into_iter();
                    ops.0.map(|low| pack(low, highs.next().unwrap_or(low)))
                } else {
                    let pair = HALVES.iter().find(|half| half.round == row)?.round_pair;
                    let is_low = low.side != Side::High && high.side != Side::High;
                    (is_low && is_available(pair, self.architecture))
                        .then(|| Op::intrinsic(pair, &[lows[0], highs[0]]))?
                }
            }
            _ => return None,
        };
        Some(self.op(op))
    }
}
