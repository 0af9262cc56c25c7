//! The rows of each narrow format, and which computations in `f32` they may stand for.
//!
//! An `f32` has over twice the digits of a half, so a sum or a product that is rounded to it and then to a half
//! is the same as one that is rounded once. Subnormals are no exception. A sum that small is exact, and so is a
//! product unless it is below 2^-134, which becomes a zero either way. None of this holds for `mul_add`,
//! so only `fast_math` allows `fma`.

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
    fma: Intrinsic,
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
        fma: FmaF16x2,
        atomic_add: AtomicAddF16,
        atomic_add_pair: AtomicAddF16x2,
        operations: [AddF16x2, SubF16x2, MulF16x2, MinF16x2, MaxF16x2, EqF16x2, LtF16x2, LeF16x2],
    },
    Half {
        round: ToBf16,
        round_pair: ToBf16x2,
        widen: FromBf16,
        fma: FmaBf16x2,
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

/// Whether each half of its result comes from that half of its operands.
pub fn is_elementwise(row: Intrinsic) -> bool {
    HALVES.iter().any(|half| half.fma == row || half.operations.contains(&row))
}

pub fn is_available(row: Intrinsic, architecture: &Architecture) -> bool {
    architecture.has(Target::numbered(row.row().sm))
}

/// If `op` rounds an operation on widened halves: the one that does it all, with those halves for its operands.
pub fn native(op: Op, defs: &Defs, may_fuse: bool, architecture: &Architecture) -> Option<Op> {
    let Op::Intrinsic(row, [wide, ..]) = op else { return None };
    let (half, wide) = (HALVES.iter().find(|half| half.round == row)?, defs.get(wide)?);
    let fused = if may_fuse { half.fused(wide, defs) } else { None };
    fused.or_else(|| half.direct(wide, defs)).filter(|&op| is_allowed(op, architecture))
}

/// The same for a comparison, which then gives a mask.
pub fn native_comparison(op: Op, defs: &Defs, architecture: &Architecture) -> Option<Op> {
    HALVES.iter().find_map(|half| half.direct(op, defs)).filter(|&op| is_allowed(op, architecture))
}

fn is_allowed(op: Op, architecture: &Architecture) -> bool {
    matches!(op, Op::Intrinsic(row, _) if is_available(row, architecture))
}

impl Half {
    fn direct(&self, wide: Op, defs: &Defs) -> Option<Op> {
        let Op::Binary(op, a, b) = wide else { return None };
        let row = self.operations[OPERATIONS.iter().position(|&known| known == op)?];
        Some(Op::intrinsic(row, &[self.narrowed(a, defs)?, self.narrowed(b, defs)?]))
    }

    fn fused(&self, wide: Op, defs: &Defs) -> Option<Op> {
        let with_product = |product, addend| {
            let Op::Intrinsic(row, [exact, ..]) = defs.get(self.narrowed(product, defs)?)? else {
                return None;
            };
            let Op::Binary(Mul, a, b) = defs.get(exact).filter(|_| row == self.round)? else {
                return None;
            };
            Some([a, b, addend])
        };
        let [a, b, c] = match wide {
            Op::Intrinsic(Fma, operands) => operands,
            Op::Binary(Add, a, b) => with_product(b, a).or_else(|| with_product(a, b))?,
            _ => return None,
        }
        .map(|operand| self.narrowed(operand, defs));
        Some(Op::Intrinsic(self.fma, [a?, b?, c?]))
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
