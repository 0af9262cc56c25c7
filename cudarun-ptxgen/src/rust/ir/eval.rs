//! What an operation gives on constants.

use super::{Binary, Intrinsic, Op, Type, Unary, Value};

/// `None` if an operand is not constant, or only the GPU knows the result.
pub fn eval(op: Op) -> Option<Value> {
    use Value::{Address, Const};
    let (ty, bits) = match op {
        Op::Unary(unary_op, Const(ty, a)) => (ty, unary(unary_op, ty, a)),
        Op::Binary(binary_op, Const(ty, a), Const(_, b)) => (ty, binary(binary_op, ty, a, b)?),
        Op::Intrinsic(intrinsic, [Const(ty, a), Const(_, b), Const(_, c)]) => {
            (ty, intrinsic.row().fold?(ty, [a, b, c]))
        }
        Op::Select(Const(_, which), a, b) => return Some(if which == 1 { a } else { b }),
        Op::Offset(Address(object, start), Const(_, bytes)) => {
            return Some(Address(object, start.wrapping_add(bytes as i64)));
        }
        Op::Intrinsic(intrinsic, [Address(object, a), other, _]) => match (intrinsic, other) {
            (Intrinsic::IsNull, _) => (Type::Ptr, 0),
            (Intrinsic::Distance, Address(own, b)) if own == object => {
                (Type::Ptr, a.wrapping_sub(b) as u64)
            }
            (Intrinsic::Precedes, Address(own, b)) if own == object => (Type::Ptr, (a < b).into()),
            _ => return None,
        },
        _ => return None,
    };
    Some(Value::new(op.ty(|_| ty), bits))
}

/// An integer's bits as a signed number.
pub fn signed(ty: Type, bits: u64) -> i64 {
    if ty == Type::I32 { (bits as i32).into() } else { bits as i64 }
}

/// A float's bits as a number.
pub fn real(ty: Type, bits: u64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The bits of the nearest float. An `f64` is wide enough that the basic operations on `f32` lose nothing
/// by being rounded twice.
pub fn rounded(ty: Type, value: f64) -> u64 {
    if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn unary(op: Unary, ty: Type, a: u64) -> u64 {
    let (int, float, sign) = (signed(ty, a), real(ty, a), 1 << (ty.bits() - 1));
    match op {
        Unary::Not => !a,
        Unary::Neg if ty.is_float() => a ^ sign,
        Unary::Abs if ty.is_float() => a & !sign,
        Unary::Neg => a.wrapping_neg(),
        Unary::Abs => int.unsigned_abs(),
        Unary::SignExtend8 => a as i8 as u64,
        Unary::SignExtend16 => a as i16 as u64,
        Unary::SignExtend => int as u64,
        Unary::ZeroExtend | Unary::Truncate | Unary::Bitcast(_) => a,
        Unary::SignedToFloat(Type::F32) => (int as f32).to_bits().into(),
        Unary::SignedToFloat(_) => (int as f64).to_bits(),
        Unary::UnsignedToFloat(Type::F32) => (a as f32).to_bits().into(),
        Unary::UnsignedToFloat(_) => (a as f64).to_bits(),
        Unary::FloatToSigned(Type::I32) => float as i32 as u64,
        Unary::FloatToSigned(_) => float as i64 as u64,
        Unary::FloatToUnsigned(Type::I32) => (float as u32).into(),
        Unary::FloatToUnsigned(_) => float as u64,
        Unary::FloatToFloat(to) => rounded(to, float),
    }
}

fn binary(op: Binary, ty: Type, a: u64, b: u64) -> Option<u64> {
    if ty.is_float() {
        return on_floats(op, ty, real(ty, a), real(ty, b));
    }
    let (x, y, shift) = (signed(ty, a), signed(ty, b), b as u32 % ty.bits());
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div => x.checked_div(y).unwrap_or(0) as u64,
        Binary::Rem => x.checked_rem(y).unwrap_or(0) as u64,
        Binary::UnsignedDiv => a.checked_div(b).unwrap_or(0),
        Binary::UnsignedRem => a.checked_rem(b).unwrap_or(0),
        Binary::UnsignedMulHigh => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
        Binary::UnsignedAddSat => a.saturating_add(b).min(ty.mask()),
        Binary::Min => x.min(y) as u64,
        Binary::Max => x.max(y) as u64,
        Binary::UnsignedMin => a.min(b),
        Binary::UnsignedMax => a.max(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << shift,
        Binary::Shr => (x >> shift) as u64,
        Binary::UnsignedShr => a >> shift,
        Binary::Eq => (a == b).into(),
        Binary::Ne => (a != b).into(),
        Binary::Lt => (x < y).into(),
        Binary::Le => (x <= y).into(),
        Binary::UnsignedLt => (a < b).into(),
        Binary::UnsignedLe => (a <= b).into(),
    })
}

fn on_floats(op: Binary, ty: Type, a: f64, b: f64) -> Option<u64> {
    Some(match op {
        Binary::Add => rounded(ty, a + b),
        Binary::Sub => rounded(ty, a - b),
        Binary::Mul => rounded(ty, a * b),
        Binary::Div => rounded(ty, a / b),
        Binary::Min => rounded(ty, a.min(b)),
        Binary::Max => rounded(ty, a.max(b)),
        Binary::Eq => (a == b).into(),
        Binary::Ne => (a != b).into(),
        Binary::Lt => (a < b).into(),
        Binary::Le => (a <= b).into(),
        _ => return None,
    })
}
