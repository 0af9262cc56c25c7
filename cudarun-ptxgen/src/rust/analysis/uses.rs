//! The values that only one operation uses, which go when that is rewritten.

use crate::rust::ir::{Function, Kind, Op, Value};

pub struct Uses(Vec<Option<Op>>);

impl Uses {
    pub fn of(function: &Function) -> Self {
        let mut counts = vec![0u32; function.regs.len()];
        function.body.inputs(&mut |value| {
            if let Value::Reg(reg) = value {
                counts[reg.index()] += 1;
            }
        });
        let (mut users, mut homes) = (vec![None; counts.len()], vec![0u32; counts.len()]);
        let mut here = 0;
        function.body.regions(&mut |region| {
            here += 1;
            for node in &region.nodes {
                let Kind::Let(to, op) = node.kind else { continue };
                homes[to.index()] = here;
                op.inputs(&mut |value| {
                    if let Value::Reg(reg) = value
                        && (counts[reg.index()], homes[reg.index()]) == (1, here)
                    {
                        users[reg.index()] = Some(op);
                    }
                });
            }
        });
        Self(users)
    }

    /// The operation that is the only use of another's result, if the two are in one region.
    pub fn only(&self, value: Value) -> Option<Op> {
        *self.0.get(value.reg()?.index())?
    }
}
