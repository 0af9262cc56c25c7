//! Gives one instruction to a few operations for which the GPU has one.
//!
//! ```text
//! before                                   after
//! d = max(a, b) - min(a, b)                d = abs_diff(a, b)
//! p = min(max(to_integer(x), 0), 255)      p = to_u8(x)
//! c = 0 <= x && x < n                      c = x < max(n, 0), as unsigned
//! ```

use super::builder::Builder;
use super::replacement::replace;
use crate::rust::analysis::{Defs, KnownBits, Uses};
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Function, Intrinsic, Kind, Op, Type, Unary, Value, eval};

pub fn run(function: &mut Function) -> bool {
    let (defs, mut uses, mut known) = (Defs::of(function), None, None);
    // The analyses are made only for a kernel that has something to ask them.
    function.body.walk(&mut |node| {
        let Kind::Let(_, op) = node.kind else { return };
        if distance(&defs, op).is_some() && op.ty(|value| function.type_of(value)) == Type::I32 {
            known.get_or_insert_with(|| KnownBits::of(function, &defs));
        } else if let Op::Binary(Add, a, b) = op
            && (is_wide_product(&defs, a) || is_wide_product(&defs, b))
        {
            uses.get_or_insert_with(|| Uses::of(function));
        }
    });
    replace(function, defs, &mut |builder, to, op| {
        let better = match builder.type_of(Value::Reg(to)) {
            Type::I32 => to_narrow(builder, op).or_else(|| abs_diff(builder, known.as_ref()?, op)),
            Type::I64 => {
                signed_high_half(&builder.defs, op).or_else(|| regroup(builder, uses.as_ref()?, op))
            }
            Type::Bool => one_comparison(builder, op),
            _ => None,
        };
        Some(builder.op(better?))
    })
}

/// A negative number is above any limit when it is read as unsigned. Other conditions may come before the two.
fn one_comparison(builder: &mut Builder, op: Op) -> Option<Op> {
    let Op::Binary(join @ (And | Or), earlier, last) = op else { return None };
    let bounds = |sign, limit| match (join, builder.defs.get(sign)?, builder.defs.get(limit)?) {
        (And, Op::Binary(Le, Const(Type::I32, 0), x), Op::Binary(Lt, y, end))
        | (Or, Op::Binary(Lt, x, Const(Type::I32, 0)), Op::Binary(Le, end, y)) => {
            (x == y).then_some((x, end))
        }
        _ => None,
    };
    let (rest, other) = match builder.defs.get(earlier)? {
        Op::Binary(inner, rest, other) if inner == join => (rest, other),
        _ => (Value::new(Type::Bool, (join == And).into()), earlier),
    };
    let (x, end) = bounds(other, last).or_else(|| bounds(last, other))?;
    let is_size = builder.function.sizes.iter().any(|size| Value::Reg(size.0) == end);
    let end = if is_size { end } else { builder.binary(Max, end, Value::i32(0)) };
    let both =
        if join == And { Op::Binary(UnsignedLt, x, end) } else { Op::Binary(UnsignedLe, end, x) };
    Some(Op::Binary(join, rest, builder.op(both)))
}

/// The distance between two numbers, if what it needs holds.
struct Distance {
    a: Value,
    b: Value,
    is_signed: bool,
    /// Their difference must fit this many bits, with its sign.
    width: Option<u32>,
}

fn distance(defs: &Defs, op: Op) -> Option<Distance> {
    // A narrow type's difference is masked, which changes nothing on the side that is chosen.
    let difference = |value| {
        let (value, width) = match defs.get(value)? {
            Op::Binary(And, inner, Const(_, mask @ (0xff | 0xffff))) => {
                (inner, Some(mask.count_ones() + 1))
            }
            _ => (value, None),
        };
        let Op::Binary(Sub, a, b) = defs.get(value)? else { return None };
        Some((a, b, width))
    };
    match op {
        Op::Unary(Unary::Abs, value) => match defs.get(value)? {
            Op::Binary(Sub, a, b) => Some(Distance { a, b, is_signed: true, width: Some(32) }),
            _ => None,
        },
        Op::Binary(Sub, high, low) => match (defs.get(high)?, defs.get(low)?) {
            (Op::Binary(max @ Max, a, b), Op::Binary(Min, c, d))
            | (Op::Binary(max @ UnsignedMax, a, b), Op::Binary(UnsignedMin, c, d))
                if (a, b) == (c, d) || (a, b) == (d, c) =>
            {
                Some(Distance { a, b, is_signed: max == Max, width: None })
            }
            _ => None,
        },
        Op::Select(which, yes, no) => {
            let Op::Binary(order @ (Lt | Le | UnsignedLt | UnsignedLe), a, b) = defs.get(which)?
            else {
                return None;
            };
            let (yes, no) = (difference(yes)?, difference(no)?);
            let (is_signed, width) = (matches!(order, Lt | Le), yes.2);
            (yes == (b, a, width) && no == (a, b, width)).then_some(Distance {
                a,
                b,
                is_signed,
                width,
            })
        }
        _ => None,
    }
}

fn abs_diff(builder: &Builder, known: &KnownBits, op: Op) -> Option<Op> {
    let Distance { a, b, is_signed, width } = distance(&builder.defs, op)?;
    let (x, y) = (known.get(a), known.get(b));
    let fits = width.is_none_or(|width| {
        (is_signed || x.least.min(y.least) >= 0)
            && (x.most - y.least).max(y.most - x.least) < 1 << (width - 1)
    });
    let intrinsic = if is_signed { Intrinsic::AbsDiff } else { Intrinsic::UnsignedAbsDiff };
    fits.then(|| Op::intrinsic(intrinsic, &[a, b]))
}

/// `x as u8` and its kin. They clamp by themselves, so a clamp of the float before them goes too.
fn to_narrow(builder: &Builder, op: Op) -> Option<Op> {
    let defs = &builder.defs;
    let Op::Binary(min @ (Min | UnsignedMin), raised, Const(_, most)) = op else { return None };
    let Op::Binary(Max, whole, Const(_, least)) = defs.get(raised)? else { return None };
    let Op::Unary(Unary::FloatToSigned(_), mut x) = defs.get(whole)? else { return None };
    let intrinsic = match (least as i32, most, min) {
        _ if builder.type_of(x) != Type::F32 => return None,
        (0, 0xff, _) => Intrinsic::ToU8,
        (0, 0xffff, _) => Intrinsic::ToU16,
        (-0x80, 0x7f, Min) => Intrinsic::ToI8,
        (-0x8000, 0x7fff, Min) => Intrinsic::ToI16,
        _ => return None,
    };
    let real = |value: Value| value.bits().map_or(f64::NAN, |bits| eval::real(Type::F32, bits));
    let (is_low, is_high) =
        (|end| real(end) <= (least as i32).into(), |end| real(end) >= most as f64);
    // `min` and `max` give their constant for a NaN, which must still become zero.
    let is_raised =
        |x| least == 0 && matches!(defs.get(x), Some(Op::Binary(Max, _, end)) if is_low(end));
    loop {
        x = match defs.get(x) {
            Some(Op::Binary(Max, inner, _)) if is_raised(x) => inner,
            Some(Op::Binary(Min, inner, end)) if is_high(end) && is_raised(inner) => inner,
            Some(Op::Select(which, end, inner))
                if is_low(end) && defs.get(which) == Some(Op::Binary(Lt, inner, end))
                    || is_high(end) && defs.get(which) == Some(Op::Binary(Lt, end, inner)) =>
            {
                inner
            }
            _ => return Some(Op::intrinsic(intrinsic, &[x])),
        };
    }
}

/// The upper half of a product of two `i64`s, as the product of two `i128`s spells it.
fn signed_high_half(defs: &Defs, op: Op) -> Option<Op> {
    let Op::Binary(Add, first, third) = op else { return None };
    let Op::Binary(Add, high, second) = defs.get(first)? else { return None };
    let Op::Binary(UnsignedMulHigh, a, b) = defs.get(high)? else { return None };
    let is_sign = |sign, of| defs.get(sign) == Some(Op::Binary(Shr, of, Value::i32(63)));
    let is_excess = |term, factor, partner| match defs.get(term) {
        Some(Op::Binary(Mul, x, y)) => {
            x == factor && is_sign(y, partner) || y == factor && is_sign(x, partner)
        }
        _ => false,
    };
    (is_excess(second, a, b) && is_excess(third, b, a))
        .then(|| Op::intrinsic(Intrinsic::SignedMulHigh, &[a, b]))
}

fn is_wide_product(defs: &Defs, sum: Value) -> bool {
    let Some(Op::Binary(Add, a, b)) = defs.get(sum) else { return false };
    [a, b].into_iter().any(|term| {
        matches!(defs.get(term), Some(Op::Binary(Mul, x, y))
            if defs.unextended(x).and(defs.unextended(y)).is_some())
    })
}

/// Makes `a * b + (limb + carry)` of `(a * b + limb) + carry`, in a product of big numbers. The instruction's
/// addend is a pair of registers, which the inner sum fills, while a limb alone needs a zero moved beside it.
fn regroup(builder: &mut Builder, uses: &Uses, op: Op) -> Option<Op> {
    let Op::Binary(Add, x, y) = op else { return None };
    let defs = &builder.defs;
    let (sum, last) = if is_wide_product(defs, x) { (x, y) } else { (y, x) };
    uses.only(sum).filter(|_| is_wide_product(defs, sum))?;
    let Op::Binary(Add, a, b) = defs.get(sum)? else { return None };
    let is_product = matches!(defs.get(a), Some(Op::Binary(Mul, ..)));
    let (product, other) = if is_product { (a, b) } else { (b, a) };
    let is_carry = |value| {
        let wide = match defs.unextended(value).and_then(|narrow| defs.get(narrow)) {
            Some(Op::Unary(Unary::Truncate, wide)) => wide,
            _ => value,
        };
        matches!(defs.get(wide), Some(Op::Binary(UnsignedShr, _, Const(_, 32))))
    };
    if !is_carry(last) && !is_carry(other) {
        return None;
    }
    Some(Op::Binary(Add, product, builder.binary(Add, other, last)))
}
