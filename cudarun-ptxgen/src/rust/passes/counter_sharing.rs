//! Computes from a loop's counter the other numbers and pointers that move in step with it, as those of a slice that
//! shrinks do. The loop then has one thing to advance, and its addresses can be taken apart.
//!
//! ```text
//! before                      after
//! while len > 0 {             while len > 0 {
//!   load p                      load start + 4 * (first_len - len)
//!   p += 4; len -= 1            len -= 1
//! }                           }
//! ```

use super::builder::{Builder, edit_loops};
use crate::rust::analysis::Loops;
use crate::rust::ir::{Binary, End, Function, Loop, Op, Type, Value, eval};

/// What takes longer steps is no index, and is cheaper to add to than to multiply.
const MAX_STEP: u64 = 1 << 16;

pub fn run(function: &mut Function) -> bool {
    edit_loops(function, &mut |builder, loops, repeat| _ = share(builder, loops, repeat))
}

fn share(builder: &mut Builder, loops: &Loops, repeat: &mut Loop) -> Option<()> {
    let counted = loops.counted(repeat, &builder.defs, &builder.function.regs)?;
    (counted.step.bits() == Some(1) && !counted.saturates).then_some(())?;
    let (counter, ty) = (repeat.params[counted.param].0, builder.type_of(counted.first));
    builder.loc = repeat.body.nodes[counted.header].loc;
    for index in (0..repeat.params.len()).rev() {
        let (reg, first) = repeat.params[index];
        let Some((step @ Value::Const(of, bits), false)) = loops.step(repeat, index, &builder.defs)
        else {
            continue;
        };
        if reg == counter || of != ty || eval::signed(ty, bits).unsigned_abs() > MAX_STEP {
            continue;
        }
        let (behind, ahead) = match counted.is_down {
            true => (Value::Reg(counter), counted.first),
            false => (counted.first, Value::Reg(counter)),
        };
        let rounds = builder.binary(Binary::Sub, ahead, behind);
        let travel = builder.binary(Binary::Mul, rounds, step);
        let now = match builder.type_of(first) {
            Type::Ptr => builder.op(Op::Offset(first, travel)),
            _ => builder.binary(Binary::Add, first, travel),
        };
        builder.define(reg, Op::copy(now));
        repeat.params.remove(index);
        if let End::Jump(_, next) = &mut repeat.body.end {
            next.remove(index);
        }
        builder.has_changed = true;
    }
    let start = usize::from(repeat.body.is_cold());
    repeat.body.nodes.splice(start..start, builder.nodes.drain(..));
    Some(())
}
