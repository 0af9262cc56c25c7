//! Arithmetic on integers and booleans.

use spirv::{GlslStd450Op as Glsl, Op as Code};

use super::value::Val;
use crate::rust::ir::{Binary, Type, Unary};

/// It does not take those that give or take a float.
pub fn unary(op: Unary, a: Val<'_>) -> Val<'_> {
    match op {
        Unary::Not => !a,
        Unary::Neg => a.unary(Code::SNegate, a.ty),
        Unary::Abs => magnitude(a),
        Unary::SignExtend8 => a.field(0, 8, true),
        Unary::SignExtend16 => a.field(0, 16, true),
        Unary::ZeroExtend => a.resize(Type::I64),
        Unary::SignExtend => a.unary(Code::SConvert, Type::I64),
        Unary::Truncate => a.resize(Type::I32),
        _ => unreachable!("{op:?} is an operation on floats"),
    }
}

/// `known` has the bits of `b`, if it is a constant.
pub fn binary<'a>(op: Binary, a: Val<'a>, b: Val<'a>, known: Option<u64>) -> Val<'a> {
    let out = a.out;
    // In SPIR-V a division by zero or of `MIN` by -1 is undefined behaviour, and in Vulkan so is a negative remainder.
    let divisor = |b: Val<'a>| match known {
        Some(1..) => b,
        _ => out.glsl(Glsl::UMax, &[b, out.constant(b.ty, 1)]),
    };
    let negated_if = |sign: Val<'a>, it: Val<'a>| sign.select(it.unary(Code::SNegate, it.ty), it);
    match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => negated_if((a ^ b).is_negative(), magnitude(a) / divisor(magnitude(b))),
        Binary::Rem => negated_if(a.is_negative(), magnitude(a) % divisor(magnitude(b))),
        Binary::UnsignedDiv => a / divisor(b),
        Binary::UnsignedRem => a % divisor(b),
        Binary::UnsignedMulHigh => high_product(a, b),
        Binary::UnsignedAddSat => out.glsl(Glsl::UMin, &[a, !b]) + b,
        Binary::Min => out.glsl(Glsl::SMin, &[a, b]),
        Binary::Max => out.glsl(Glsl::SMax, &[a, b]),
        Binary::UnsignedMin => out.glsl(Glsl::UMin, &[a, b]),
        Binary::UnsignedMax => out.glsl(Glsl::UMax, &[a, b]),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << b,
        Binary::Shr => a.binary(Code::ShiftRightArithmetic, b),
        Binary::UnsignedShr => a >> b,
        Binary::Eq if a.ty == Type::Bool => a.test(Code::LogicalEqual, b),
        Binary::Ne if a.ty == Type::Bool => a ^ b,
        Binary::Eq => a.equals(b),
        Binary::Ne => a.differs(b),
        Binary::Lt => a.precedes(b, false),
        Binary::Le => a.precedes(b, true),
        Binary::UnsignedLt => a.below(b),
        Binary::UnsignedLe => a.test(Code::ULessThanEqual, b),
    }
}

fn magnitude(a: Val<'_>) -> Val<'_> {
    a.is_negative().select(a.unary(Code::SNegate, a.ty), a)
}

/// That of unsigned numbers.
pub fn high_product<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let out = a.out;
    if a.ty == Type::I32 {
        let pair = out.intern(Code::TypeStruct, None, &[out.ty(Type::I32); 2]);
        return out.component(out.compute(Code::UMulExtended, pair, &[a.id, b.id]), 1);
    }
    let [[a_low, a_high], [b_low, b_high]] =
        [a, b].map(|it| it.halves().map(|half| half.resize(Type::I64)));
    let first = a_high * b_low + ((a_low * b_low) >> 32);
    let second = a_low * b_high + (first & u32::MAX);
    a_high * b_high + (first >> 32) + (second >> 32)
}
