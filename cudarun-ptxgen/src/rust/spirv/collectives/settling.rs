//! Gives a meeting's result to the threads that are at it. The whole group runs this code, whoever those are.

use super::Group;
use super::code::{ALL_LANES, Code, ZERO};
use super::exchange::{Exchange, Offered};
use super::grid::Grid;
use super::meeting::{WARP, reduction};
use crate::rust::ir::{Binary, Intrinsic, Op, Type, Unary, Value};

/// How a thread stands to a meeting. One that is neither has ended, or is sure to end without coming.
#[derive(Clone, Copy)]
pub struct Attendance {
    pub is_here: Value,
    pub is_missing: Value,
}

pub struct Settled {
    /// Whether none is missing of those that this thread waits for.
    pub is_complete: Value,
    /// An `I32`. It means something only to a thread that is here, and only if the meeting is complete.
    pub result: Value,
}

pub struct Settler {
    pub exchange: Exchange,
    pub group: Group,
    pub grid: Option<Grid>,
}

impl Settler {
    /// Whether any thread of the group passes true.
    pub fn any(&mut self, code: &mut Code, vote: Value) -> Value {
        let [yes, _] = match self.group {
            Group::Block => self.exchange.count(code, [vote, Value::FALSE]),
            Group::Warp => self.exchange.swap(code, [vote, Value::FALSE], None).0,
        };
        code.with(Binary::Ne, yes, 0)
    }

    /// A shuffle's value is given as its bits.
    pub fn settle(
        &mut self,
        code: &mut Code,
        intrinsic: Intrinsic,
        operands: &[Value],
        who: Attendance,
    ) -> Settled {
        use Intrinsic::*;
        let (votes, mask) = match intrinsic {
            Barrier | BarrierCount | GridBarrier => {
                return self.barrier(code, intrinsic, operands, who);
            }
            Ballot | PartBallot => (code.and(who.is_here, operands[0]), operands.get(1)),
            WarpBarrier | PartBarrier | ShuffleLane | ShuffleUp | ShuffleDown | ShuffleXor => {
                (Value::FALSE, operands.last())
            }
            _ => (who.is_here, None),
        };
        let mask = mask.copied().unwrap_or(ALL_LANES);
        let has_value = !matches!(intrinsic, Ballot | PartBallot | WarpBarrier | PartBarrier);
        let value = has_value.then(|| code.resize(operands[0], Type::I32));
        let ([votes, missing], offered) = self.exchange.swap(code, [votes, who.is_missing], value);
        let result = match intrinsic {
            Ballot | PartBallot => code.and(votes, mask),
            WarpBarrier | PartBarrier => {
                if self.exchange.has_subgroups {
                    code.tell(WarpBarrier, &[]);
                }
                ZERO
            }
            MatchAny => self.match_any(code, operands[0], offered, votes),
            _ => match reduction(intrinsic) {
                Some(join) => reduce(code, join, operands[0], offered, votes),
                None => {
                    let lane = source_lane(code, intrinsic, operands[1], operands[2]);
                    offered.of_lane(code, lane)
                }
            },
        };
        let missing = code.and(missing, mask);
        Settled { is_complete: code.with(Binary::Eq, missing, 0), result }
    }

    fn barrier(
        &mut self,
        code: &mut Code,
        intrinsic: Intrinsic,
        operands: &[Value],
        who: Attendance,
    ) -> Settled {
        let vote = match intrinsic {
            Intrinsic::BarrierCount => code.and(who.is_here, operands[0]),
            Intrinsic::GridBarrier => who.is_here,
            _ => Value::FALSE,
        };
        if self.group == Group::Block {
            let [result, missing] = self.exchange.count(code, [vote, who.is_missing]);
            let is_complete = code.with(Binary::Eq, missing, 0);
            if let (Intrinsic::GridBarrier, Some(grid)) = (intrinsic, self.grid) {
                let has_threads = code.with(Binary::Ne, result, 0);
                let arrives = code.and(has_threads, is_complete);
                code.when(arrives, |code| grid.wait(code));
            }
            return Settled { is_complete, result };
        }
        // A warp goes to the device's barrier once all its lanes are here.
        let ([here, missing], _) = self.exchange.swap(code, [who.is_here, who.is_missing], None);
        let (has_lanes, is_complete) =
            (code.with(Binary::Ne, here, 0), code.with(Binary::Eq, missing, 0));
        let (arrives, count) = (code.and(has_lanes, is_complete), code.variable(Type::I32));
        code.set(count, ZERO);
        code.when(arrives, |code| {
            let [yes, _] = self.exchange.count(code, [vote, Value::FALSE]);
            code.set(count, yes);
        });
        Settled { is_complete, result: code.get(count) }
    }

    /// `low` has the low words of the `present` lanes' values.
    fn match_any(&mut self, code: &mut Code, value: Value, low: Offered, present: Value) -> Value {
        let own = code.resize(value, Type::I32);
        let same = equal_lanes(code, own, low, present);
        if code.type_of(value) == Type::I32 {
            return same;
        }
        let own = code.with(Binary::UnsignedShr, value, 32);
        let own = code.unary(Unary::Truncate, own);
        let (_, high) = self.exchange.swap(code, [Value::FALSE; 2], Some(own));
        let same_high = equal_lanes(code, own, high, present);
        code.and(same, same_high)
    }
}

/// Those of the `present` lanes that offer `own`.
fn equal_lanes(code: &mut Code, own: Value, offered: Offered, present: Value) -> Value {
    if let Offered::InMemory(..) = offered {
        let same = (0..WARP).fold(ZERO, |same, lane| {
            let theirs = offered.of_lane(code, Value::i32(lane));
            let is_same = code.binary(Binary::Eq, theirs, own);
            let bit = code.choose(is_same, Value::i32(1 << lane), ZERO);
            code.binary(Binary::Or, same, bit)
        });
        return code.and(same, present);
    }
    // A round for each distinct value.
    let [left, same] = [(); 2].map(|()| code.variable(Type::I32));
    code.set(left, present);
    code.set(same, ZERO);
    code.until(|code| {
        let lanes = code.get(left);
        // With none left, it reads lane 0.
        let some = code.with(Binary::Or, lanes, 1);
        let zeros = code.op(Op::intrinsic(Intrinsic::LeadingZeros, &[some]));
        let last = code.binary(Binary::Sub, Value::i32(WARP - 1), zeros);
        let theirs = offered.of_lane(code, last);
        let is_same = code.binary(Binary::Eq, theirs, own);
        let found = code.ask(Intrinsic::Ballot, &[is_same]);
        let found = code.and(found, lanes);
        code.set_if(is_same, same, found);
        let rest = code.binary(Binary::Xor, lanes, found);
        code.set(left, rest);
        code.with(Binary::Eq, rest, 0)
    });
    code.get(same)
}

fn reduce(code: &mut Code, join: Binary, own: Value, offered: Offered, present: Value) -> Value {
    let first = if join == Binary::Add { ZERO } else { own };
    (0..WARP).fold(first, |all, lane| {
        let (theirs, bit) =
            (offered.of_lane(code, Value::i32(lane)), code.with(Binary::And, present, 1 << lane));
        let (joined, is_present) = (code.binary(join, all, theirs), code.with(Binary::Ne, bit, 0));
        code.choose(is_present, joined, all)
    })
}

/// The lane that a shuffle reads. `bounds` has the bits that a part's lanes share, from bit 8 on, and below them the
/// furthest lane within a part.
fn source_lane(code: &mut Code, shuffle: Intrinsic, number: Value, bounds: Value) -> Value {
    let (lane, number) = (code.lane, code.with(Binary::And, number, WARP - 1));
    let common = code.with(Binary::UnsignedShr, bounds, 8);
    let common = code.with(Binary::And, common, WARP - 1);
    let (first, within) = (code.and(lane, common), code.with(Binary::Xor, common, WARP - 1));
    let furthest = code.and(bounds, within);
    let furthest = code.binary(Binary::Or, first, furthest);
    let source = match shuffle {
        Intrinsic::ShuffleUp => code.binary(Binary::Sub, lane, number),
        Intrinsic::ShuffleDown => code.binary(Binary::Add, lane, number),
        Intrinsic::ShuffleXor => code.binary(Binary::Xor, lane, number),
        _ => {
            let number = code.and(number, within);
            code.binary(Binary::Or, first, number)
        }
    };
    let (low, high) =
        if shuffle == Intrinsic::ShuffleUp { (furthest, source) } else { (source, furthest) };
    let is_inside = code.binary(Binary::Le, low, high);
    code.choose(is_inside, source, lane)
}
