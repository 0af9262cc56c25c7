//! Gives a counter to a loop that takes equal pieces off a length, as `chunks_exact` does, where the size of a piece is
//! known only at run time, and to one whose two indices come towards each other.
//!
//! ```text
//! before                     after
//! while len >= size {        for _ in 0..len / size {
//!   len -= size                len -= size
//! }                          }
//! ```

use super::builder::{Builder, edit_loops};
use crate::rust::analysis::Loops;
use crate::rust::ir::{Binary, End, Function, Kind, Loop, Node, Op, Type, Value};

pub fn run(function: &mut Function) -> bool {
    edit_loops(function, &mut |builder, loops, repeat| {
        for place in (0..repeat.body.nodes.len()).rev() {
            count(builder, loops, repeat, place);
        }
    })
}

fn count(builder: &mut Builder, loops: &Loops, repeat: &mut Loop, place: usize) -> Option<()> {
    let Node { kind: Kind::If { condition, .. }, loc } = repeat.body.nodes[place] else {
        return None;
    };
    builder.loc = loc;
    let rounds = pieces(builder, loops, repeat, condition)
        .or_else(|| until_they_meet(builder, loops, repeat, condition))?;
    let ty = builder.type_of(rounds);
    let counter = builder.function.new_reg(ty);
    let (mut next, mut is_over) = (rounds, condition);
    let test = builder.region(|builder| {
        is_over = builder.binary(Binary::UnsignedLe, rounds, Value::Reg(counter));
        next = builder.binary(Binary::Add, Value::Reg(counter), Value::new(ty, 1));
        End::Unreachable
    });
    repeat.params.push((counter, Value::new(ty, 0)));
    if let (Kind::If { condition, .. }, End::Jump(_, values)) =
        (&mut repeat.body.nodes[place].kind, &mut repeat.body.end)
    {
        *condition = is_over;
        values.push(next);
    }
    repeat.body.nodes.splice(place..place, test.nodes);
    builder.has_changed = true;
    Some(())
}

fn param(repeat: &Loop, value: Value) -> Option<usize> {
    repeat.params.iter().position(|param| Value::Reg(param.0) == value)
}

/// The rounds before `len < size`.
fn pieces(builder: &mut Builder, loops: &Loops, repeat: &Loop, leaves: Value) -> Option<Value> {
    let Op::Binary(Binary::UnsignedLt, len, size @ Value::Reg(_)) = builder.defs.get(leaves)?
    else {
        return None;
    };
    let (param, ty) = (param(repeat, len)?, builder.type_of(len));
    let shrinks =
        builder.defs.get(loops.next(repeat)?[param]) == Some(Op::Binary(Binary::Sub, len, size));
    (shrinks && ty == Type::I64 && loops.is_fixed(size, repeat)).then_some(())?;
    // With pieces of nothing the loop would never end. A round for each number is as good.
    let (is_empty, rounds) = (
        builder.binary(Binary::Eq, size, Value::new(ty, 0)),
        builder.binary(Binary::UnsignedDiv, repeat.params[param].1, size),
    );
    Some(builder.op(Op::Select(is_empty, Value::new(ty, u64::MAX), rounds)))
}

/// The rounds before `high <= low`, where each takes a single step towards the other.
fn until_they_meet(
    builder: &mut Builder,
    loops: &Loops,
    repeat: &Loop,
    leaves: Value,
) -> Option<Value> {
    let Op::Binary(op @ (Binary::Le | Binary::UnsignedLe), high, low) = builder.defs.get(leaves)?
    else {
        return None;
    };
    let ty = Some(builder.type_of(low)).filter(|ty| ty.is_integer())?;
    let first = |value, step| {
        let param = param(repeat, value)?;
        let moves = loops.step(repeat, param, &builder.defs)? == (Value::new(ty, step), false);
        moves.then_some(repeat.params[param].1)
    };
    let (low, high) = (first(low, 1)?, first(high, u64::MAX)?);
    let max = if op == Binary::Le { Binary::Max } else { Binary::UnsignedMax };
    let high = builder.binary(max, high, low);
    let distance = builder.binary(Binary::Sub, high, low);
    let half = builder.binary(Binary::UnsignedShr, distance, Value::i32(1));
    Some(builder.binary(Binary::Sub, distance, half))
}
