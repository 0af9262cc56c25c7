//! Lets a block's result share the register of the loop parameter that it is passed to. A way through the block that
//! leaves the value alone then has nothing to copy. The assembler often misses that.

use crate::rust::ir::Binary::{Add, Mul, Shl, Shr, Sub, UnsignedShr};
use crate::rust::ir::{End, Kind, Loop, Op, Reg, Region, Type, Value};

/// Each such result, with its parameter.
pub fn shared_registers(repeat: &Loop, types: &[Type]) -> Vec<(Reg, Reg)> {
    let (nodes, mut shared) = (&repeat.body.nodes, Vec::<(Reg, Reg)>::new());
    let End::Jump(label, next) = &repeat.body.end else { return shared };
    for (&(param, _), value) in repeat.params.iter().zip(next).filter(|_| *label == repeat.label) {
        let Value::Reg(result) = *value else { continue };
        let gives =
            |kind: &Kind| matches!(kind, Kind::Block { results, .. } if results.contains(&result));
        if let Some(block) = nodes.iter().position(|node| gives(&node.kind))
            && types[param.index()] != Type::Ptr
            && shared.iter().all(|pair| pair.0 != result)
            && !is_needed_after(&repeat.body, block, param)
        {
            shared.push((result, param));
        }
    }
    shared
}

/// What is computed from `param` counts too, where the writer may compute it again at its use. It never does so
/// with arithmetic.
fn is_needed_after(body: &Region, block: usize, param: Reg) -> bool {
    let (mut derived, mut is_needed) = (vec![Value::Reg(param)], false);
    for node in &body.nodes[..block] {
        if let Kind::Let(to, op) = node.kind
            && !matches!(op, Op::Binary(Add | Sub | Mul | Shl | Shr | UnsignedShr, ..))
        {
            let mut follows = false;
            op.inputs(&mut |value| follows |= derived.contains(value));
            derived.extend(follows.then_some(Value::Reg(to)));
        }
    }
    let mut note = |value: &Value| is_needed |= derived.contains(value);
    body.end.inputs(&mut note);
    for node in &body.nodes[block + 1..] {
        node.kind.inputs(&mut note);
        node.kind.body().into_iter().for_each(|body| {
            body.regions(&mut |region| {
                region.nodes.iter().for_each(|node| node.kind.inputs(&mut note));
                region.end.inputs(&mut note);
            });
        });
    }
    is_needed
}
