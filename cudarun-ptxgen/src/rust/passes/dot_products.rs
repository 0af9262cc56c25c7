//! Adds up bytes, their products and their distances four at a time, and products of halves and bytes two at a time.
//!
//! ```text
//! before                                     after
//! s = t + byte(a, 0) * byte(b, 0) + ..       s = dp4a(a, b, t)
//!       + byte(a, 3) * byte(b, 3)
//! g = 77 * byte(p, 0) + 150 * byte(p, 1)     g = dp4a(p, 0x964d, 0)
//! ```

use super::builder::Builder;
use super::byte_groups::{Group, group};
use super::byte_terms::Reader;
use super::replacement::replace;
use crate::rust::analysis::{Defs, KnownBits, Uses};
use crate::rust::ir::Binary::*;
use crate::rust::ir::Value::Const;
use crate::rust::ir::{Function, Kind, Op, Type, Unary, Value};

/// So many products of bytes add up within 32 bits.
const MAX_TERMS: usize = 4096;
const ZERO: Value = Const(Type::I32, 0);

pub fn run(function: &mut Function) -> bool {
    let takes_field = |kind: &Kind| {
        matches!(
            kind,
            Kind::Let(_, Op::Binary(Shr | UnsignedShr, _, Const(_, 8 | 12 | 16 | 24 | 28)))
        )
    };
    if !function.body.has(takes_field) {
        return false;
    }
    let defs = Defs::of(function);
    let (known, uses) = (KnownBits::of(function, &defs), Uses::of(function));
    replace(function, defs, &mut |builder, to, op| {
        let is_sum = |op| matches!(op, Some(Op::Binary(Add | Sub, ..)));
        let ty = builder.type_of(Value::Reg(to));
        if !ty.is_integer() || !is_sum(Some(op)) || is_sum(uses.only(Value::Reg(to))) {
            return None;
        }
        let terms = terms(&builder.defs, &uses, Value::Reg(to));
        let reader = Reader { defs: &builder.defs, known: &known };
        let read: Vec<_> = terms.iter().map(|term| reader.term(term.0)).collect();
        let [mut groups, swapped] = [false, true].map(|swaps| group(&terms, &read, ty, swaps));
        if swapped.len() < groups.len() {
            groups = swapped;
        }
        groups.retain(|group| group.pays(&known));
        (!groups.is_empty()).then(|| add_up(builder, &known, ty, terms, &groups))
    })
}

/// A sum's terms in order, each with whether it is subtracted.
fn terms(defs: &Defs, uses: &Uses, sum: Value) -> Vec<(Value, bool)> {
    let (mut terms, mut pending) = (Vec::new(), vec![(sum, false)]);
    while let Some((value, is_negative)) = pending.pop() {
        match defs.get(value) {
            Some(Op::Binary(op @ (Add | Sub), a, b))
                if (value == sum || uses.only(value).is_some())
                    && terms.len() + pending.len() + 2 <= MAX_TERMS =>
            {
                pending.extend([(b, is_negative != (op == Sub)), (a, is_negative)]);
            }
            _ => terms.push((value, is_negative)),
        }
    }
    terms
}

fn add_up(
    builder: &mut Builder,
    known: &KnownBits,
    ty: Type,
    mut terms: Vec<(Value, bool)>,
    groups: &[Group],
) -> Value {
    for &index in groups.iter().flat_map(|group| &group.terms) {
        terms[index].0 = Const(ty, 0);
    }
    let add = |builder: &mut Builder, sum, (term, is_negative)| {
        builder.binary(if is_negative { Sub } else { Add }, sum, term)
    };
    let mut total = terms.into_iter().fold(Const(ty, 0), |sum, term| add(builder, sum, term));
    for is_negative in [false, true] {
        // Where it can, the chain of instructions starts from the other terms.
        let goes_on = ty == Type::I32 && !is_negative;
        let mut chain = if goes_on { std::mem::replace(&mut total, ZERO) } else { ZERO };
        for group in groups.iter().filter(|group| group.is_negative == is_negative) {
            chain = group.add_to(builder, known, chain);
        }
        if ty == Type::I64 {
            chain = builder.unary(Unary::SignExtend, chain);
        }
        total = add(builder, total, (chain, is_negative));
    }
    total
}
