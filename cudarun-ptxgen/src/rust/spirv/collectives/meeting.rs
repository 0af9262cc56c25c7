//! A *meeting* is a call at which a thread waits for others.

use crate::rust::analysis::Defs;
use crate::rust::ir::{Binary, Call, Convergence, Intrinsic, Kind, Op, Value, eval};

/// How many threads meet, at most.
pub const WARP: u32 = 32;
pub const BLOCK: u32 = 1024;

/// A part's mask takes a few operations from the lane's number.
const MAX_MASK_DEPTH: u32 = 12;

pub fn meeting(kind: &Kind) -> Option<&Call> {
    use Intrinsic::*;
    let Kind::Call(call) = kind else { return None };
    let is_meeting = matches!(
        call.intrinsic,
        Barrier | BarrierCount | GridBarrier | WarpBarrier | Ballot | MatchAny
    ) || reduction(call.intrinsic).is_some()
        || mask(call).is_some();
    is_meeting.then_some(call)
}

pub fn is_meeting(kind: &Kind) -> bool {
    meeting(kind).is_some()
}

/// What a warp's reduction joins two values with.
pub fn reduction(intrinsic: Intrinsic) -> Option<Binary> {
    use Binary::*;
    Some(match intrinsic {
        Intrinsic::WarpSum => Add,
        Intrinsic::WarpMin => Min,
        Intrinsic::WarpMax => Max,
        Intrinsic::WarpUnsignedMin => UnsignedMin,
        Intrinsic::WarpUnsignedMax => UnsignedMax,
        _ => return None,
    })
}

/// The lanes that it waits for, if it names them.
pub fn mask(call: &Call) -> Option<Value> {
    use Intrinsic::*;
    match call.intrinsic {
        PartBarrier | PartBallot | ShuffleLane | ShuffleUp | ShuffleDown | ShuffleXor => {
            call.operands.last().copied()
        }
        _ => None,
    }
}

/// How many threads it is among. `None` is a part of a warp whose size cannot be told.
pub fn width(call: &Call, defs: &Defs) -> Option<u32> {
    match mask(call) {
        Some(mask) => Some(in_first_lane(mask, defs, MAX_MASK_DEPTH)?.bits()?.count_ones()),
        None if call.intrinsic.row().convergence == Convergence::Block => Some(BLOCK),
        None => Some(WARP),
    }
}

fn in_first_lane(value: Value, defs: &Defs, depth: u32) -> Option<Value> {
    match defs.get(value) {
        _ if value.bits().is_some() => Some(value),
        Some(Op::Intrinsic(Intrinsic::Lane | Intrinsic::ThreadIdxX, _)) => Some(Value::i32(0)),
        Some(op) if depth > 0 => {
            eval::eval(op.map(|value| in_first_lane(value, defs, depth - 1).unwrap_or(value)))
        }
        _ => None,
    }
}

/// Whether it may read what another thread has [signalled](signals).
pub fn polls(kind: &Kind) -> bool {
    // The relaxed exchange stands for one atomic, and repeats only when another thread has got on.
    matches!(kind, Kind::Call(call) if call.is_atomic() && call.intrinsic != Intrinsic::RelaxedCompareAndSwap)
}

/// Whether it makes a write that another thread may wait for.
pub fn signals(kind: &Kind) -> bool {
    use Intrinsic::*;
    let Kind::Call(call) = kind else { return false };
    match call.intrinsic {
        AtomicLoad | RelaxedLoad => false,
        VolatileLoad8 | VolatileLoad16 | VolatileLoad32 | VolatileLoad64 => false,
        VolatileStore8 | VolatileStore16 | VolatileStore32 | VolatileStore64 | StoreHalf => true,
        _ => call.is_atomic(),
    }
}
