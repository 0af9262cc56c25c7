//! A load under a condition need not give zeros where it is skipped. If a selection only replaces those by a constant,
//! the register starts as that constant, and the selection goes.

use crate::rust::analysis::Defs;
use crate::rust::ir::{Binary, Cell, Function, Kind, Op, Unary, Value};

/// For each register that such a load sets, what it starts as.
pub fn of(function: &Function, defs: &Defs) -> Vec<Option<Value>> {
    let (mut guards, mut defaults) =
        (vec![None; function.regs.len()], vec![None; function.regs.len()]);
    function.body.walk(&mut |node| match node.kind {
        Kind::LoadMany { ref to, guard, cell, .. } if guard != Value::TRUE && cell != Cell::Ptr => {
            to.iter().for_each(|reg| guards[reg.index()] = Some(guard));
        }
        Kind::Let(_, Op::Select(which, Value::Reg(reg), other @ Value::Const(..)))
            if guards[reg.index()] == Some(which) =>
        {
            defaults[reg.index()] = Some(other);
        }
        Kind::Let(_, Op::Select(which, other @ Value::Const(..), Value::Reg(reg)))
            if guards[reg.index()]
                .is_some_and(|guard| are_opposite(function, defs, guard, which)) =>
        {
            defaults[reg.index()] = Some(other);
        }
        _ => {}
    });
    if defaults.iter().any(Option::is_some) {
        let mut is_used = vec![false; function.regs.len()];
        function.body.inputs(&mut |value| {
            if let Value::Reg(reg) = value
                && std::mem::replace(&mut is_used[reg.index()], true)
            {
                defaults[reg.index()] = None;
            }
        });
    }
    defaults
}

fn are_opposite(function: &Function, defs: &Defs, a: Value, b: Value) -> bool {
    use Binary::*;
    [(a, b), (b, a)].into_iter().any(|(a, b)| match (defs.get(a), defs.get(b)) {
        (Some(Op::Unary(Unary::Not, inner)), _) => inner == b,
        (Some(Op::Binary(Eq, x, y)), Some(Op::Binary(Ne, u, v))) => (x, y) == (u, v),
        (Some(Op::Binary(less, x, y)), Some(Op::Binary(at_most, u, v))) => {
            matches!((less, at_most), (Lt, Le) | (UnsignedLt, UnsignedLe))
                && (x, y) == (v, u)
                && function.type_of(x).is_integer()
        }
        _ => false,
    })
}
