//! What an operation's result may be, given what its operands may be.

use crate::rust::ir::{Binary, Cell, Type, Unary};

/// Bounds on a value's bits, read as an unsigned number. Of a pointer, only `zeros` tells anything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: u64,
    pub high: u64,
    /// How many of its lowest bits are zero, at least.
    pub zeros: u32,
}

/// The largest signed number of a type.
pub fn signed_max(ty: Type) -> u64 {
    ty.mask() >> 1
}

impl Range {
    pub const fn new(low: u64, high: u64) -> Self {
        Self { low, high, zeros: 0 }
    }

    pub fn any(ty: Type) -> Self {
        Self::new(0, ty.mask())
    }

    pub fn exactly(bits: u64) -> Self {
        Self { low: bits, high: bits, zeros: bits.trailing_zeros() }
    }

    pub fn of_cell(cell: Cell) -> Self {
        match cell {
            Cell::U8 => Self::new(0, 0xff),
            Cell::U16 => Self::new(0, 0xffff),
            _ => Self::any(cell.ty()),
        }
    }

    /// The same, knowing that it is a multiple of `1 << zeros`.
    pub fn aligned(self, zeros: u32) -> Self {
        let zeros = zeros.clamp(self.zeros, 64);
        let high = self.high & u64::MAX.checked_shl(zeros).unwrap_or(0);
        Self { low: self.low.min(high), high, zeros }
    }

    pub fn join(self, other: Self) -> Self {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Self { low, high, zeros: self.zeros.min(other.zeros) }
    }

    /// Bounds that contradict each other are those of code that never runs, where any answer will do.
    pub fn meet(self, other: Self) -> Self {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        Self::new(low.min(high), high).aligned(self.zeros.max(other.zeros))
    }

    pub fn constant(self) -> Option<u64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_small(self) -> bool {
        self.high <= u32::MAX.into()
    }

    /// Whether it is not negative as a signed number.
    pub fn is_natural(self, ty: Type) -> bool {
        self.high <= signed_max(ty)
    }

    /// `None` if some number between the two does not fit the type.
    pub fn within(ty: Type, low: i128, high: i128) -> Option<Self> {
        (low >= 0 && high <= ty.mask().into()).then(|| Self::new(low as u64, high as u64))
    }

    pub fn unary(op: Unary, ty: Type, a: Self) -> Option<Self> {
        Some(match op {
            Unary::ZeroExtend => a,
            Unary::Not if ty.is_integer() => {
                Self::new(ty.mask() - a.high.min(ty.mask()), ty.mask() - a.low.min(ty.mask()))
            }
            Unary::SignExtend | Unary::Abs if a.is_natural(ty) => a,
            Unary::SignExtend8 if a.high < 1 << 7 => a,
            Unary::SignExtend16 if a.high < 1 << 15 => a,
            Unary::Truncate if a.is_small() => a,
            Unary::Truncate => Self::any(Type::I32).aligned(a.zeros),
            Unary::SignExtend => Self::any(Type::I64).aligned(a.zeros.min(32)),
            _ => return None,
        })
    }

    /// The range of a sum, difference, product or left shift that never wraps. A constant with its top
    /// bit set is added as a negative number.
    pub fn exact(op: Binary, ty: Type, a: Self, b: Self) -> Option<Self> {
        let [a_low, a_high, b_low, b_high] = [a.low, a.high, b.low, b.high].map(i128::from);
        match op {
            Binary::Add if b.constant().is_some() && !b.is_natural(ty) => {
                let step = b_low - (1 << ty.bits());
                Self::within(ty, a_low + step, a_high + step)
            }
            Binary::Add | Binary::UnsignedAddSat => {
                Self::within(ty, a_low + b_low, a_high + b_high)
            }
            Binary::Sub => Self::within(ty, a_low - b_high, a_high - b_low),
            Binary::Mul => Self::within(ty, a_low.checked_mul(b_low)?, a_high.checked_mul(b_high)?),
            Binary::Shl if b.high < ty.bits().into() => {
                Self::within(ty, a_low << b_low, a_high << b_high)
            }
            _ => None,
        }
    }

    /// Of integers, and for any operation but a comparison.
    pub fn binary(op: Binary, ty: Type, a: Self, b: Self) -> Self {
        use Binary::*;
        let is_natural = a.is_natural(ty) && b.is_natural(ty);
        let is_shift = b.high < ty.bits().into();
        let ones = |high: u64| u64::MAX.checked_shr(high.leading_zeros()).unwrap_or(0);
        let bounds = match if is_natural { unsigned(op) } else { op } {
            UnsignedAddSat => {
                let sum = |a: u64, b| a.saturating_add(b).min(ty.mask());
                Self::new(sum(a.low, b.low), sum(a.high, b.high))
            }
            UnsignedDiv if b.low > 0 => Self::new(a.low / b.high, a.high / b.low),
            UnsignedRem if b.low > 0 => Self::new(0, a.high.min(b.high - 1)),
            UnsignedMulHigh => {
                Self::new(0, ((u128::from(a.high) * u128::from(b.high)) >> ty.bits()) as u64)
            }
            UnsignedMin => Self::new(a.low.min(b.low), a.high.min(b.high)),
            UnsignedMax => Self::new(a.low.max(b.low), a.high.max(b.high)),
            Max if a.is_natural(ty) || b.is_natural(ty) => Self::new(0, signed_max(ty)),
            And => Self::new(0, a.high.min(b.high)),
            Or => Self::new(a.low.max(b.low), ones(a.high | b.high)),
            Xor => Self::new(0, ones(a.high | b.high)),
            UnsignedShr if is_shift => Self::new(a.low >> b.high, a.high >> b.low),
            _ => Self::exact(op, ty, a, b).unwrap_or(Self::any(ty)),
        };
        bounds.aligned(match op {
            Add | Sub | Or | Xor | Min | Max | UnsignedMin | UnsignedMax => a.zeros.min(b.zeros),
            Mul => a.zeros + b.zeros,
            And => a.zeros.max(b.zeros),
            Shl if is_shift => a.zeros + b.low as u32,
            _ => 0,
        })
    }
}

/// What does the same to operands that are not negative.
pub fn unsigned(op: Binary) -> Binary {
    match op {
        Binary::Div => Binary::UnsignedDiv,
        Binary::Rem => Binary::UnsignedRem,
        Binary::Shr => Binary::UnsignedShr,
        Binary::Min => Binary::UnsignedMin,
        Binary::Max => Binary::UnsignedMax,
        Binary::Lt => Binary::UnsignedLt,
        Binary::Le => Binary::UnsignedLe,
        _ => op,
    }
}
