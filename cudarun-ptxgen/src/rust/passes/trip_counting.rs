//! Gives a counter to a loop that takes equal pieces off a length, as `chunks_exact` does, where the size of a piece is
//! known only at run time.
//!
//! ```text
//! before                     after
//! while len >= size {        for _ in 0..len / size {
//!   len -= size                len -= size
//! }                          }
//! ```

use super::builder::{Builder, edit, hot_regions};
use crate::rust::analysis::{Defs, Loops};
use crate::rust::ir::{Binary, End, Function, Kind, Loop, Node, Op, Type, Value};

pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let loops = Loops::of(function);
    edit(function, Defs::of(function), |builder, body| {
        hot_regions(body, &mut |region| {
            if let End::Loop(repeat) = &mut region.end {
                for place in (0..repeat.body.nodes.len()).rev() {
                    count(builder, &loops, repeat, place);
                }
                region.nodes.append(&mut builder.nodes);
            }
        });
    })
}

fn count(builder: &mut Builder, loops: &Loops, repeat: &mut Loop, place: usize) -> Option<()> {
    let Node { kind: Kind::If { condition, .. }, loc } = repeat.body.nodes[place] else {
        return None;
    };
    let Op::Binary(Binary::UnsignedLt, len, size @ Value::Reg(_)) = builder.defs.get(condition)?
    else {
        return None;
    };
    let param = repeat.params.iter().position(|param| Value::Reg(param.0) == len)?;
    let shrinks =
        builder.defs.get(loops.next(repeat)?[param]) == Some(Op::Binary(Binary::Sub, len, size));
    (shrinks && builder.type_of(len) == Type::I64 && loops.is_fixed(size, repeat)).then_some(())?;

    builder.loc = loc;
    let ty = builder.type_of(len);
    // With pieces of nothing the loop would never end. A round for each number is as good.
    let (is_empty, rounds) = (
        builder.binary(Binary::Eq, size, Value::new(ty, 0)),
        builder.binary(Binary::UnsignedDiv, repeat.params[param].1, size),
    );
    let rounds = builder.op(Op::Select(is_empty, Value::new(ty, u64::MAX), rounds));
    let counter = builder.function.new_reg(ty);
    let (mut next, mut is_over) = (len, condition);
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
