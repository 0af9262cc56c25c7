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
        Binary::Div => {
            negated_if((a ^ b).is_negative(), quotient(magnitude(a), divisor(magnitude(b))))
        }
        Binary::Rem => negated_if(a.is_negative(), remainder(magnitude(a), divisor(magnitude(b)))),
        Binary::UnsignedDiv => quotient(a, divisor(b)),
        Binary::UnsignedRem => remainder(a, divisor(b)),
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

fn remainder<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    if a.ty == Type::I32 { a % b } else { a - quotient(a, b) * b }
}

/// For 64 bits, NVIDIA's driver would call a subroutine, and it can take one call's result for another's.
fn quotient<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    if a.ty == Type::I32 {
        return a / b;
    }
    let out = a.out;
    let function = out.once("long division", 0, || {
        out.function(&[Type::I64; 2], |ids| {
            let [a, b] = [0, 1].map(|index| out.val(ids[index], Type::I64));
            let short = || vec![(a.resize(Type::I32) / b.resize(Type::I32)).resize(Type::I64)];
            let are_short = (a | b).halves()[1].equals(0);
            Some((out.choose(are_short, short, || vec![long_quotient(a, b)])[0].id, Type::I64))
        })
    });
    out.op(Code::FunctionCall, Type::I64, &[function, a.id, b.id])
}

/// It multiplies by `2^64 / b`, which it finds from below by Newton's method.
fn long_quotient<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let (out, [low, high]) = (a.out, b.halves());
    let top_bit = |word: Val<'a>| out.glsl(Glsl::FindUMsb, &[word]);
    let top = high.equals(0).select(top_bit(low), top_bit(high) + 32);
    // The first 16 bits of `b`, rounded up, give 14 of the inverse. Each step doubles those.
    let leading = ((b << (out.word(63) - top)) >> 48).resize(Type::I32) + 1;
    let rough = ((out.word(u32::MAX) / leading).resize(Type::I64) << 47) >> top;
    let negated = b.unary(Code::SNegate, Type::I64);
    let inverse = (0..3).fold(rough, |it, _| it + high_product(it, negated * it));
    // That is short by less than 2, so this is short by 2 at most.
    let guess = high_product(a, inverse);
    (0..2).fold(guess, |it, _| (a - it * b).below(b).select(it, it + 1))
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
