//! What the passes that fit integer arithmetic to the GPU share.

use super::builder::{Builder, edit};
use crate::rust::analysis::Defs;
use crate::rust::ir::{Binary, End, Function, Kind, Op, Reg, Region, Type, Unary, Value};

type Better<'a> = &'a mut dyn FnMut(&mut Builder, Reg, Op) -> Option<Value>;

/// Offers `better` each operation in the order of the text, and makes it a copy of the value that it gives.
/// The builder keeps the old definitions, so later matches see the function as it was.
pub fn replace(function: &mut Function, defs: Defs, better: Better) -> bool {
    edit(function, defs, |builder, body| region(builder, body, better))
}

fn region(builder: &mut Builder, this: &mut Region, better: Better) {
    builder.refill(this, |builder, nodes, end| {
        for mut node in nodes {
            builder.loc = node.loc;
            if let Kind::Let(to, op) = &mut node.kind {
                if let Some(value) = better(builder, *to, *op) {
                    (*op, builder.has_changed) = (Op::copy(value), true);
                }
            } else if let Some(body) = node.kind.body_mut() {
                region(builder, body, better);
            }
            builder.nodes.push(node);
        }
        if let End::Loop(repeat) = end {
            region(builder, &mut repeat.body, better);
        }
    });
}

/// The GPU holds an `I64` in two registers, so these cost nothing.
impl Builder<'_> {
    /// An integer's low 32 bits, or with a `half` of 1 its high ones.
    pub fn word(&mut self, value: Value, half: u32) -> Value {
        let shifted = self.binary(Binary::UnsignedShr, value, Value::i32(32 * half));
        self.resize(shifted, Type::I32)
    }

    /// The integer that has these one or two words, the low one first.
    pub fn join(&mut self, words: &[Value]) -> Value {
        let &[low, high] = words else { return words[0] };
        if let Some(Op::Unary(Unary::Truncate, whole)) = self.defs.get(low)
            && let Some(Op::Unary(Unary::Truncate, upper)) = self.defs.get(high)
            && self.defs.get(upper) == Some(Op::Binary(Binary::UnsignedShr, whole, Value::i32(32)))
        {
            return whole;
        }
        let (low, high) = (self.resize(low, Type::I64), self.resize(high, Type::I64));
        let high = self.binary(Binary::Shl, high, Value::i32(32));
        self.binary(Binary::Or, high, low)
    }
}
