//! Makes one shift and a mask of a shift and another the opposite way. The mask joins the logic around it, and a
//! table's index is scaled for nothing.
//!
//! ```text
//! before                   after
//! a = x << 60 >> 2         a = x << 58 & 0x3c00000000000000
//! b = (x >> 8 & 15) << 4   b = x >> 4 & 0xf0
//! ```

use super::builder::Builder;
use super::replacement::replace;
use crate::rust::analysis::{Defs, Uses};
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Function, Kind, Op, Type, Unary, Value};

pub fn run(function: &mut Function) -> bool {
    let shifts_right = |kind: &Kind| matches!(kind, Kind::Let(_, Op::Binary(UnsignedShr, ..)));
    if !function.body.has(shifts_right) {
        return false;
    }
    let uses = Uses::of(function);
    replace(function, Defs::of(function), &mut |builder, _, op| match op {
        Op::Binary(UnsignedShr, a, Const(_, right)) => high_field(builder, a, right),
        Op::Binary(Shl, a, Const(_, left)) => scaled_field(builder, &uses, a, left),
        _ => None,
    })
}

/// The assembler does not see that the low word of such a field stays zero.
fn high_field(builder: &mut Builder, a: Value, right: u64) -> Option<Value> {
    let Op::Binary(Shl, x, Const(_, left @ ..64)) = builder.defs.get(a)? else { return None };
    (builder.type_of(x) == Type::I64 && left >= right + 32).then_some(())?;
    let shifted = builder.binary(Shl, x, Value::i32((left - right) as u32));
    Some(builder.and(shifted, Value::i64(u64::MAX << left >> right)))
}

fn scaled_field(builder: &mut Builder, uses: &Uses, a: Value, left: u64) -> Option<Value> {
    let own = |value| uses.only(value).and(builder.defs.get(value));
    let Op::Binary(And, field, Const(Type::I32, mask)) = own(a)? else { return None };
    let shifted = match own(field)? {
        Op::Unary(Unary::Truncate, wide) => wide,
        _ => field,
    };
    let Op::Binary(UnsignedShr, x, Const(_, right)) = own(shifted)? else { return None };
    (left < 32 && left <= right && right < builder.type_of(x).bits().into()).then_some(())?;
    let shifted = builder.binary(UnsignedShr, x, Value::i32((right - left) as u32));
    let shifted = builder.resize(shifted, Type::I32);
    Some(builder.and(shifted, Value::new(Type::I32, mask << left)))
}
