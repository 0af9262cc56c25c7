//! The rows of each narrow format, and which computations in `f32` they may stand for.
//!
//! An `f32` has over twice the digits of a half, so a sum or a product that is rounded to it and then to a half
//! is the same as one that is rounded once. Subnormals are no exception. A sum that small is exact, and so is a
//! product unless it is below 2^-134, which becomes a zero either way. None of this holds for `mul_add`.

use cudarun_ptx::Target;

use crate::rust::analysis::Defs;
use crate::rust::ir::Binary::{self, Add, Eq, Le, Lt, Max, Min, Mul, Sub};
use crate::rust::ir::Intrinsic::{self, *};
use crate::rust::ir::intrinsic::Bounds;
use crate::rust::ir::{Architecture, Op, Type, Value, eval};

pub struct Half {
    pub round: Intrinsic,
    pub round_pair: Intrinsic,
    widen: Intrinsic,
    pub atomic_add: Intrinsic,
    pub atomic_add_pair: Intrinsic,
    /// One for each of [`OPERATIONS`].
    operations: [Intrinsic; 8],
}

pub struct Byte {
    pub round: Intrinsic,
    pub round_pair: Intrinsic,
    pub widen: Intrinsic,
    pub widen_pair: Intrinsic,
}

const OPERATIONS: [Binary; 8] = [Add, Sub, Mul, Min, Max, Eq, Lt, Le];

pub static HALVES: [Half; 2] = [
    Half {
        round: ToF16,
        round_pair: ToF16x2,
        widen: FromF16,
        atomic_add: AtomicAddF16,
        atomic_add_pair: AtomicAddF16x2,
        operations: [AddF16x2, SubF16x2, MulF16x2, MinF16x2, MaxF16x2, EqF16x2, LtF16x2, LeF16x2],
    },
    Half {
        round: ToBf16,
        round_pair: ToBf16x2,
        widen: FromBf16,
        atomic_add: AtomicAddBf16,
        atomic_add_pair: AtomicAddBf16x2,
        operations: [
            AddBf16x2, SubBf16x2, MulBf16x2, MinBf16x2, MaxBf16x2, EqBf16x2, LtBf16x2, LeBf16x2,
        ],
    },
];

pub static BYTES: [Byte; 2] = [
    Byte { round: ToE4m3, round_pair: ToE4m3x2, widen: FromE4m3, widen_pair: FromE4m3x2 },
    Byte { round: ToE5m2, round_pair: ToE5m2x2, widen: FromE5m2, widen_pair: FromE5m2x2 },
];

pub fn converts(row: Intrinsic) -> bool {
    HALVES.iter().any(|half| half.round == row || half.widen == row)
        || BYTES.iter().any(|byte| byte.round == row || byte.widen == row)
}

/// Whether its result fits in 16 bits.
pub fn gives_narrow(row: Intrinsic) -> bool {
    matches!(row.row().bounds, Bounds::Within(_, ..=0xffff))
}

/// Whether each half of its result comes from that half of its two operands.
pub fn is_elementwise(row: Intrinsic) -> bool {
    HALVES.iter().any(|half| half.operations.contains(&row))
}

pub fn is_available(row: Intrinsic, architecture: &Architecture) -> bool {
    architecture.has(Target::numbered(row.row().sm))
}

/// If `op` rounds an operation on two halves: the row that does both, and those halves.
pub fn native(op: Op, defs: &Defs, architecture: &Architecture) -> Option<(Intrinsic, [Value; 2])> {
    let Op::Intrinsic(row, [wide, ..]) = op else { return None };
    let half = HALVES.iter().find(|half| half.round == row)?;
    let Op::Binary(op, a, b) = defs.get(wide)? else { return None };
    half.native(op, a, b, defs, architecture)
}

impl Half {
    /// The row for `op`, and its operands, if `a` and `b` are halves that were widened.
    pub fn native(
        &self,
        op: Binary,
        a: Value,
        b: Value,
        defs: &Defs,
        architecture: &Architecture,
    ) -> Option<(Intrinsic, [Value; 2])> {
        let row = self.operations[OPERATIONS.iter().position(|&known| known == op)?];
        let operands = [self.narrowed(a, defs)?, self.narrowed(b, defs)?];
        is_available(row, architecture).then_some((row, operands))
    }

    fn narrowed(&self, wide: Value, defs: &Defs) -> Option<Value> {
        if let Value::Const(Type::F32, _) = wide {
            let half = eval::eval(Op::intrinsic(self.round, &[wide]))?;
            return (eval::eval(Op::intrinsic(self.widen, &[half]))? == wide).then_some(half);
        }
        match defs.get(wide)? {
            Op::Intrinsic(row, [half, ..]) if row == self.widen => Some(half),
            _ => None,
        }
    }
}
