//! Drops the masks and sign extensions that keep narrow integers in range, where they change no bit that is used.
//!
//! ```text
//! before                 after
//! s = (a + b) & 0xff     p = (a + b) * c & 0xff
//! p = s * c & 0xff
//! ```

use super::replacement::replace;
use crate::rust::analysis::{Defs, KnownBits, low_ones};
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Function, Kind, Op, Type, Unary, Value};

pub fn run(function: &mut Function) -> bool {
    let is_narrow = |kind: &Kind| {
        matches!(
            kind,
            Kind::Let(_, Op::Binary(And, _, Const(_, 0xff | 0xffff)))
                | Kind::Let(_, Op::Unary(Unary::SignExtend8 | Unary::SignExtend16, _))
        )
    };
    // Two steps, since the second changes bits that the first knows.
    function.body.has(is_narrow) && (drop_idle(function) | drop_unseen(function))
}

/// Those that give their operand back.
fn drop_idle(function: &mut Function) -> bool {
    let defs = Defs::of(function);
    let known = KnownBits::of(function, &defs);
    replace(function, defs, &mut |_, _, op| match op {
        Op::Binary(And, a, Const(_, mask)) if known.get(a).ones & !mask == 0 => Some(a),
        Op::Unary(Unary::SignExtend8, a) if known.get(a).signed_width() <= 8 => Some(a),
        Op::Unary(Unary::SignExtend16, a) if known.get(a).signed_width() <= 16 => Some(a),
        _ => None,
    })
}

/// Those that change only bits on which nothing depends.
fn drop_unseen(function: &mut Function) -> bool {
    let demanded = demanded_bits(function);
    replace(function, Defs::default(), &mut |_, to, op| {
        let (a, kept) = match op {
            Op::Binary(And, a, Const(_, mask)) => (a, mask),
            Op::Unary(Unary::SignExtend8, a) => (a, 0xff),
            Op::Unary(Unary::SignExtend16, a) => (a, 0xffff),
            _ => return None,
        };
        (demanded[to.index()] & !kept == 0).then_some(a)
    })
}

fn demanded_bits(function: &Function) -> Vec<u64> {
    let (mut demanded, mut lets) = (vec![0; function.regs.len()], Vec::new());
    let demand = |demanded: &mut [u64], value: Value, bits: u64| {
        if let Value::Reg(reg) = value {
            demanded[reg.index()] |= bits & function.regs[reg.index()].mask();
        }
    };
    function.body.regions(&mut |region| {
        for node in &region.nodes {
            match &node.kind {
                Kind::Let(to, op) => lets.push((*to, *op)),
                // Even a narrow store needs its whole value, which a later pass may hand to a load. The writers look
                // through the mask that is left.
                kind => kind.inputs(&mut |&value| demand(&mut demanded, value, !0)),
            }
        }
        region.end.inputs(&mut |&value| demand(&mut demanded, value, !0));
    });
    // Each use comes after its definition in this list.
    for (to, op) in lets.into_iter().rev() {
        let ty = function.regs[to.index()];
        let bits = if ty.is_integer() { of_operands(op, ty, demanded[to.index()]) } else { !0 };
        op.inputs(&mut |&value| demand(&mut demanded, value, bits));
        if let Op::Select(whole, ..) | Op::Binary(Shl | Shr | UnsignedShr, _, whole) = op {
            demand(&mut demanded, whole, !0);
        }
    }
    demanded
}

/// The operands' bits on which these of the result depend.
fn of_operands(op: Op, ty: Type, bits: u64) -> u64 {
    let extended =
        |width: u32| bits & low_ones(width) | u64::from(bits >> width != 0) << (width - 1);
    match op {
        Op::Binary(And, _, Const(_, mask)) => bits & mask,
        Op::Binary(And | Or | Xor, ..)
        | Op::Unary(Unary::Not | Unary::Truncate | Unary::ZeroExtend, _)
        | Op::Select(..) => bits,
        Op::Binary(Shl, _, Const(_, count)) if count < ty.bits().into() => bits >> count,
        Op::Binary(UnsignedShr, _, Const(_, count)) if count < ty.bits().into() => bits << count,
        Op::Binary(Shr, _, Const(_, count @ 1..)) if count < ty.bits().into() => {
            extended(ty.bits() - count as u32) << count
        }
        Op::Binary(Add | Sub | Mul | Shl, ..) | Op::Unary(Unary::Neg, _) => {
            low_ones(64 - bits.leading_zeros())
        }
        Op::Unary(Unary::SignExtend8, _) => extended(8),
        Op::Unary(Unary::SignExtend16, _) => extended(16),
        Op::Unary(Unary::SignExtend, _) => extended(32),
        _ => !0,
    }
}
