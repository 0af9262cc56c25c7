//! Arithmetic on integers and booleans.

use spirv::{GlslStd450Op as Glsl, Op as Code};

use super::value::Val;
use crate::rust::ir::intrinsic::spirv::Integer;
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
fn high_product<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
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

/// Vulkan has its instructions on bits only for words.
pub fn row<'a>(row: Integer, operands: &[Val<'a>]) -> Val<'a> {
    let (a, out) = (operands[0], operands[0].out);
    if a.ty == Type::I64 && !matches!(row, Integer::SignedMulHigh) {
        let halves = a.halves();
        let [low, high] = halves.map(|half| self::row(row, &[half]));
        return match row {
            Integer::CountOnes => low + high,
            Integer::LeadingZeros => halves[1].equals(0).select(low + 32, high),
            _ => high.joined(low, Type::I64),
        };
    }
    match (row, operands) {
        (Integer::CountOnes, _) => a.unary(Code::BitCount, Type::I32),
        (Integer::LeadingZeros, _) => out.word(31) - out.glsl(Glsl::FindUMsb, &[a]),
        (Integer::ReverseBits, _) => a.unary(Code::BitReverse, Type::I32),
        (Integer::BitSelect, &[_, b, mask]) => (a & !mask) | (b & mask),
        (Integer::Dot(bits, are_signed), &[_, b, sum]) => (0..32 / bits).fold(sum, |sum, index| {
            sum + a.field(index * bits, bits, are_signed[0]) * b.field(index * 8, 8, are_signed[1])
        }),
        (Integer::Permute, &[_, b, digits]) => (0..4).fold(out.word(0), |word, index| {
            let digit = digits >> (4 * index);
            let byte = (digit & 4).equals(0).select(a, b).field((digit & 3) << 3, 8, true);
            word | ((digit & 8).equals(0).select(byte, byte >> 8) & 0xff) << (8 * index)
        }),
        (Integer::SignedMulHigh, &[_, b]) => {
            high_product(a, b) - a.is_negative().select(b, 0) - b.is_negative().select(a, 0)
        }
        _ => unreachable!("the verifier has counted the operands"),
    }
}
