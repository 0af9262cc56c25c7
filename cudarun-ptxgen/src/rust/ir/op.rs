//! Operations. An [`Op`] has no effect and cannot fail, so it may be moved, shared or dropped.

use super::intrinsic::Slot;
use super::{Intrinsic, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    /// The second if the first is true, else the third.
    Select(Value, Value, Value),
    /// A pointer plus an `I64` of bytes. It is accessed only inside the memory that it started in.
    /// In shared memory, only the low 32 bits count.
    Offset(Value, Value),
    /// One whose row [allows it](super::intrinsic::Row::is_op). The spare operands are `FALSE`.
    Intrinsic(Intrinsic, [Value; 3]),
}

/// The result has the operand's type, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Integers and `Bool`.
    Not,
    /// Signed integers, wrapping, and floats, of which only the sign bit changes.
    Neg,
    Abs,
    /// The low 8 or 16 bits of an `I32`, as a signed number.
    SignExtend8,
    SignExtend16,
    /// From `I32` to `I64`, and back.
    ZeroExtend,
    SignExtend,
    Truncate,
    /// The same bits, between an integer and a float of one size.
    Bitcast(Type),
    /// To the nearest float.
    SignedToFloat(Type),
    UnsignedToFloat(Type),
    /// As Rust's `as`: towards zero, saturating, and 0 for NaN.
    FloatToSigned(Type),
    FloatToUnsigned(Type),
    /// Between `F32` and `F64`, to the nearest.
    FloatToFloat(Type),
}

/// Both operands have one type, which is the result's too, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Integers wrap, and floats round to the nearest.
    Add,
    Sub,
    Mul,
    /// Signed integers and floats. Integer division by zero, or of `MIN` by -1, gives any value.
    Div,
    /// Signed integers only.
    Rem,
    UnsignedDiv,
    UnsignedRem,
    /// The high half of the unsigned product.
    UnsignedMulHigh,
    /// Stops at the largest unsigned value.
    UnsignedAddSat,
    /// Signed integers and floats. A NaN loses to a number.
    Min,
    Max,
    UnsignedMin,
    UnsignedMax,
    /// Integers and `Bool`.
    And,
    Or,
    Xor,
    /// By an `I32` that is less than the width. Any other gives any value.
    Shl,
    Shr,
    UnsignedShr,
    /// The rest give a `Bool`. They take integers or floats, and only `Ne` is true of a NaN.
    Eq,
    Ne,
    Lt,
    Le,
    UnsignedLt,
    UnsignedLe,
}

impl Binary {
    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | And | Or | Xor | Eq | Ne | UnsignedMin | UnsignedMax)
    }

    pub fn is_comparison(self) -> bool {
        use Binary::*;
        matches!(self, Eq | Ne | Lt | Le | UnsignedLt | UnsignedLe)
    }
}

impl Op {
    /// Gives a value another name, until it is folded.
    pub fn copy(value: Value) -> Self {
        Self::Select(Value::TRUE, value, value)
    }

    /// It takes at most three operands.
    pub fn intrinsic(intrinsic: Intrinsic, operands: &[Value]) -> Self {
        let mut padded = [Value::FALSE; 3];
        padded[..operands.len()].copy_from_slice(operands);
        Self::Intrinsic(intrinsic, padded)
    }

    /// The result's type, given a way to ask for an operand's.
    pub fn ty(self, type_of: impl Fn(Value) -> Type) -> Type {
        use Unary::*;
        match self {
            Self::Unary(Truncate, _) => Type::I32,
            Self::Unary(ZeroExtend | SignExtend, _) => Type::I64,
            Self::Unary(Bitcast(ty) | FloatToFloat(ty), _)
            | Self::Unary(SignedToFloat(ty) | UnsignedToFloat(ty), _)
            | Self::Unary(FloatToSigned(ty) | FloatToUnsigned(ty), _) => ty,
            Self::Binary(op, ..) if op.is_comparison() => Type::Bool,
            Self::Unary(_, a) | Self::Binary(_, a, _) => type_of(a),
            Self::Select(_, a, _) => type_of(a),
            Self::Offset(..) => Type::Ptr,
            Self::Intrinsic(intrinsic, operands) => match intrinsic.row().results[0] {
                Slot::Is(ty) => ty,
                Slot::T | Slot::Rest => {
                    let instance = intrinsic.row().instance(|index| type_of(operands[index]));
                    instance.expect("a row whose result is `T` has such an operand")
                }
            },
        }
    }

    /// The same operation on other operands.
    pub fn map(self, mut f: impl FnMut(Value) -> Value) -> Self {
        match self {
            Self::Unary(op, a) => Self::Unary(op, f(a)),
            Self::Binary(op, a, b) => Self::Binary(op, f(a), f(b)),
            Self::Select(a, b, c) => Self::Select(f(a), f(b), f(c)),
            Self::Offset(a, b) => Self::Offset(f(a), f(b)),
            Self::Intrinsic(..) => {
                let mut mapped = self;
                mapped.inputs_mut(&mut |value| *value = f(*value));
                mapped
            }
        }
    }
}
