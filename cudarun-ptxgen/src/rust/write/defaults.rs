//! Where a load under a condition is skipped, a selection often puts a constant in its place. Then the register
//! starts as that constant, and the selection goes.

use crate::rust::analysis::Defs;
use crate::rust::ir::{Cell, Function, Kind, Op, Value};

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
                .is_some_and(|guard| defs.are_opposite(function, guard, which)) =>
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
