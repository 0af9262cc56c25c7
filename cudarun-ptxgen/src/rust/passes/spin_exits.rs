//! Lets a loop that may be waiting for another thread give up, in a kernel with tiles, once the launch has panicked.
//! A panic stops a whole block there, so a lock or a flag that any of its threads owes may never come.
//!
//! ```text
//! before                          after
//! loop {                          loop {
//!   if load flag != 0 { leave }     if load flag != 0 { leave }
//! }                                 check !has_panicked, with no report
//!                                 }
//! ```

use super::builder::edit;
use crate::rust::analysis::{Defs, Loops};
use crate::rust::ir::{Call, Check, End, Function, Intrinsic, Kind, SiteId, Type, Value};

pub fn run(function: &mut Function) {
    let may_poll = |kind: &Kind, is_used: &dyn Fn(usize) -> bool| match kind {
        Kind::Call(call) => call.is_atomic() && call.results.iter().any(|to| is_used(to.index())),
        Kind::Asm(asm) => !asm.is_pure && !asm.outputs.is_empty(),
        _ => false,
    };
    let may_panic = function.body.has(|kind| matches!(kind, Kind::Check(_)));
    if !may_panic || !function.body.has(|kind| may_poll(kind, &|_| true)) {
        return;
    }
    let (loops, is_used) = (Loops::of(function), function.used_regs());
    edit(function, Defs::of(function), |builder, body| {
        body.regions_mut(&mut |region| {
            let End::Loop(repeat) = &mut region.end else { return };
            if !repeat.body.has(|kind| may_poll(kind, &|reg| is_used[reg]))
                || loops.counted(repeat, &builder.defs, &builder.function.regs).is_some()
            {
                return;
            }
            // Only going round again costs anything.
            let (label, loc) = (repeat.label, repeat.body.nodes[0].loc);
            repeat.body.regions_mut(&mut |region| {
                if matches!(region.end, End::Jump(to, _) if to == label) {
                    let to = builder.function.new_reg(Type::Bool);
                    let (intrinsic, operands) = (Intrinsic::HasPanicked, Vec::new());
                    builder.loc = loc;
                    builder.push(Kind::Call(Call { intrinsic, results: vec![to], operands }));
                    let holds = builder.not(Value::Reg(to));
                    builder.push(Kind::Check(Check {
                        holds,
                        site: SiteId::QUIET,
                        values: Vec::new(),
                    }));
                    region.nodes.append(&mut builder.nodes);
                }
            });
        });
    });
}
