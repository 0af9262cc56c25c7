//! Multiplies in place of dividing. The GPU has no instruction that divides, and the assembler uses the same
//! long routine for a constant as for any divisor.
//!
//! ```text
//! before                 after
//! q = x / 10             q = high_half(x * 0xcccccccd) >> 3
//! y = i / w              y = i / w
//! x = i % w              x = i - y * w
//! ```
//!
//! The multipliers are those of Granlund and Montgomery's "Division by invariant integers using multiplication".

use super::builder::Builder;
use super::replacement::replace;
use crate::rust::analysis::{Defs, Loops, Ranges};
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{End, Function, Intrinsic, Kind, Op, Region, Type, Unary, Value, eval};

pub fn run(function: &mut Function) -> bool {
    let mut divisions = Vec::new();
    function.body.walk(&mut |node| {
        if let Kind::Let(_, op @ Op::Binary(Div | Rem | UnsignedDiv | UnsignedRem, a, _)) =
            node.kind
            && function.type_of(a).is_integer()
        {
            divisions.push(op);
        }
    });
    if divisions.is_empty() {
        return false;
    }
    let (defs, mut depths) = (Defs::of(function), vec![0; function.regs.len()]);
    let ranges = Ranges::of(function, &defs, &Loops::of(function));
    note_depths(&function.body, 0, &mut depths);
    let depth = |value: Value| value.reg().map_or(0, |reg| depths[reg.index()]);
    let is_residue = |defs: &Defs, op, modulus| {
        matches!(op, Op::Binary(UnsignedRem, a, b)
            if b == modulus && matches!(defs.get(a), Some(Op::Binary(Mul, ..))))
    };
    replace(function, defs, &mut |builder, to, op| {
        let Op::Binary(kind @ (Div | Rem | UnsignedDiv | UnsignedRem), a, b) = op else {
            return None;
        };
        let (ty, is_signed) = (builder.type_of(a), matches!(kind, Div | Rem));
        let (divide, most) =
            (if is_signed { Div } else { UnsignedDiv }, ranges.range(a).high.min(ty.mask()));
        let quotient = match b {
            _ if !ty.is_integer() => return None,
            Const(_, 0) => return None,
            Const(_, bits) if is_signed => signed(builder, a, eval::signed(ty, bits)),
            Const(_, bits) if kind == UnsignedRem && most / bits == 1 => {
                return Some(reduced(builder, a, b));
            }
            Const(_, bits) => unsigned(builder, a, bits, most),
            _ if kind == divide => return None,
            _ if divisions.contains(&Op::Binary(divide, a, b)) => builder.binary(divide, a, b),
            // Modular arithmetic repeats one modulus, whose reciprocal is then worth a division.
            _ if ty == Type::I64
                && is_residue(&builder.defs, op, b)
                && (depth(b) < depth(Value::Reg(to))
                    || divisions
                        .iter()
                        .filter(|&&it| is_residue(&builder.defs, it, b))
                        .count()
                        > 1) =>
            {
                let reciprocal = builder.binary(UnsignedDiv, Value::i64(u64::MAX), b);
                // It gives the quotient, or one too few.
                let guess = builder.binary(UnsignedMulHigh, a, reciprocal);
                let rest = remainder(builder, a, guess, b);
                return Some(reduced(builder, rest, b));
            }
            _ => return None,
        };
        if kind == divide {
            return Some(quotient);
        }
        if is_signed || !ranges.range(b).is_small() {
            return Some(remainder(builder, a, quotient, b));
        }
        let [a, quotient, b] = [a, quotient, b].map(|value| builder.resize(value, Type::I32));
        let rest = remainder(builder, a, quotient, b);
        Some(builder.resize(rest, ty))
    })
}

/// How many loops are around each register's definition.
fn note_depths(region: &Region, depth: u32, depths: &mut [u32]) {
    for node in &region.nodes {
        node.kind.outputs(&mut |reg| depths[reg.index()] = depth);
        if let Some(body) = node.kind.body() {
            note_depths(body, depth, depths);
        }
    }
    if let End::Loop(repeat) = &region.end {
        repeat.params.iter().for_each(|(reg, _)| depths[reg.index()] = depth + 1);
        note_depths(&repeat.body, depth + 1, depths);
    }
}

fn remainder(builder: &mut Builder, a: Value, quotient: Value, b: Value) -> Value {
    let multiple = builder.binary(Mul, quotient, b);
    builder.binary(Sub, a, multiple)
}

/// The remainder of a number that is less than twice the divisor.
fn reduced(builder: &mut Builder, a: Value, b: Value) -> Value {
    let less = builder.binary(Sub, a, b);
    builder.binary(UnsignedMin, a, less)
}

/// The least shift from `first` on, with its multiplier, that divides every number up to `most` exactly.
fn multiplier(divisor: u64, most: u64, first: u32) -> Option<(u32, u128)> {
    let divisor = u128::from(divisor);
    (first..128).find_map(|shift| {
        let factor = (1u128 << shift).div_ceil(divisor);
        let error = factor * divisor - (1 << shift);
        (error * u128::from(most) < 1 << shift).then_some((shift, factor))
    })
}

/// `a` is at most `most`.
fn unsigned(builder: &mut Builder, a: Value, divisor: u64, most: u64) -> Value {
    let ty = builder.type_of(a);
    let shifted =
        |builder: &mut Builder, a, count| builder.binary(UnsignedShr, a, Value::i32(count));
    if divisor.is_power_of_two() {
        return shifted(builder, a, divisor.ilog2());
    }
    if most / divisor <= 1 {
        let is_less = builder.binary(UnsignedLt, a, Const(ty, divisor));
        return builder.op(Op::Select(is_less, Const(ty, 0), Const(ty, 1)));
    }
    let found = |first| multiplier(divisor, most, first).expect("the divisor has at most 63 bits");
    let (shift, factor) = found(0);
    if factor.saturating_mul(most.into()) <= ty.mask().into() {
        let product = builder.binary(Mul, a, Const(ty, factor as u64));
        return shifted(builder, product, shift);
    }
    let (shift, factor) = found(ty.bits());
    let is_long = factor > ty.mask().into();
    if let (true, twos @ 1..) = (is_long, divisor.trailing_zeros()) {
        let smaller = shifted(builder, a, twos);
        return unsigned(builder, smaller, divisor >> twos, most >> twos);
    }
    let high = builder.binary(UnsignedMulHigh, a, Value::new(ty, factor as u64));
    if !is_long {
        return shifted(builder, high, shift - ty.bits());
    }
    // The multiplier's extra bit adds `a`, and halving first keeps that sum within the type.
    let rest = builder.binary(Sub, a, high);
    let half = shifted(builder, rest, 1);
    let sum = builder.binary(Add, half, high);
    shifted(builder, sum, shift - ty.bits() - 1)
}

fn signed(builder: &mut Builder, a: Value, divisor: i64) -> Value {
    let (ty, size) = (builder.type_of(a), divisor.unsigned_abs());
    let quotient = if size.is_power_of_two() {
        // A shift rounds down, so a negative number is raised first.
        let sign = builder.binary(Shr, a, Value::i32(ty.bits() - 1));
        let raise = match size.ilog2() {
            0 => Const(ty, 0),
            log => builder.binary(UnsignedShr, sign, Value::i32(ty.bits() - log)),
        };
        let raised = builder.binary(Add, a, raise);
        builder.binary(Shr, raised, Value::i32(size.ilog2()))
    } else {
        let (shift, factor) = multiplier(size, 1 << (ty.bits() - 1), ty.bits())
            .expect("the divisor has at most 63 bits");
        let operands = [a, Value::new(ty, factor as u64)];
        let mut high = builder.op(Op::intrinsic(Intrinsic::SignedMulHigh, &operands));
        // The instruction takes a multiplier with its top bit set for a negative one.
        if factor >> (ty.bits() - 1) != 0 {
            high = builder.binary(Add, high, a);
        }
        let floor = builder.binary(Shr, high, Value::i32(shift - ty.bits()));
        let is_negative = builder.binary(UnsignedShr, a, Value::i32(ty.bits() - 1));
        builder.binary(Add, floor, is_negative)
    };
    if divisor < 0 { builder.unary(Unary::Neg, quotient) } else { quotient }
}
