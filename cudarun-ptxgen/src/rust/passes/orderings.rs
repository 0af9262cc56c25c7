//! Identities on comparisons of the same two numbers. They undo the detour through `Ordering` that `min`, `max_by_key`
//! and a derived `PartialOrd` take.

use super::builder::Builder;
use crate::rust::ir::Binary::{self, *};
use crate::rust::ir::{Op, Type, Unary, Value};

/// The outcomes for which a comparison is true, as bits.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
/// One of two floats is NaN.
const UNORDERED: u8 = 8;

/// How deep a condition on two floats is taken apart.
const MAX_DEPTH: u32 = 4;

/// Its two operands, the outcomes, and whether it is signed, if that matters.
type Relation = ([Value; 2], u8, Option<bool>);

fn mirrored(outcomes: u8) -> u8 {
    outcomes & EQUAL | (outcomes & LESS) << 2 | outcomes >> 2
}

impl Builder<'_> {
    fn relation(&self, condition: Value) -> Option<Relation> {
        let Op::Binary(op, a, b) = self.defs.get(condition)? else { return None };
        let outcomes = match op {
            Eq => EQUAL,
            Ne => LESS | GREATER,
            Lt | UnsignedLt => LESS,
            Le | UnsignedLe => LESS | EQUAL,
            _ => return None,
        };
        let is_signed = (!matches!(op, Eq | Ne)).then_some(matches!(op, Lt | Le));
        let relation = if a <= b {
            ([a, b], outcomes, is_signed)
        } else {
            ([b, a], mirrored(outcomes), is_signed)
        };
        self.type_of(a).is_integer().then_some(relation)
    }

    /// The outcomes for which a condition is true, if it compares only the floats in `pair`. The first comparison
    /// fills that in.
    fn float_outcomes(&self, op: Op, pair: &mut Option<[Value; 2]>, depth: u32) -> Option<u8> {
        let mut of =
            |value| self.float_outcomes(self.defs.get(value)?, pair, depth.checked_sub(1)?);
        let (outcomes, a, b) = match op {
            Op::Unary(Unary::Not, a) => return Some(of(a)? ^ (LESS | EQUAL | GREATER | UNORDERED)),
            Op::Binary(And, a, b) => return Some(of(a)? & of(b)?),
            Op::Binary(Or, a, b) => return Some(of(a)? | of(b)?),
            Op::Binary(Lt, a, b) => (LESS, a, b),
            Op::Binary(Le, a, b) => (LESS | EQUAL, a, b),
            Op::Binary(Eq, a, b) => (EQUAL, a, b),
            _ => return None,
        };
        self.type_of(a).is_float().then_some(())?;
        let pair = *pair.get_or_insert([a, b]);
        if pair == [a, b] { Some(outcomes) } else { (pair == [b, a]).then(|| mirrored(outcomes)) }
    }

    /// What is left of `partial_cmp` is often one comparison.
    fn joined_floats(&mut self, op: Binary, one: Value, other: Value) -> Option<Value> {
        let mut pair = None;
        let outcomes = self.float_outcomes(Op::Binary(op, one, other), &mut pair, MAX_DEPTH)?;
        let ([a, b], is_negated) = (pair?, outcomes & UNORDERED != 0);
        let holds = match (if is_negated { !outcomes } else { outcomes }) & (LESS | EQUAL | GREATER)
        {
            0 => Value::FALSE,
            EQUAL => self.binary(Eq, a, b),
            LESS => self.binary(Lt, a, b),
            GREATER => self.binary(Lt, b, a),
            ordered if ordered == LESS | EQUAL => self.binary(Le, a, b),
            ordered if ordered == GREATER | EQUAL => self.binary(Le, b, a),
            _ => return None,
        };
        Some(if is_negated { self.not(holds) } else { holds })
    }

    /// `a < b || a == b` is `a <= b`.
    pub fn joined_comparisons(&mut self, op: Binary, one: Value, other: Value) -> Option<Value> {
        if let Some(joined) = self.joined_floats(op, one, other) {
            return Some(joined);
        }
        let (one, other) = (self.relation(one)?, self.relation(other)?);
        (one.0 == other.0 && one.2.zip(other.2).is_none_or(|(a, b)| a == b)).then_some(())?;
        let outcomes = if op == And { one.1 & other.1 } else { one.1 | other.1 };
        let ([a, b], is_signed) = (one.0, one.2.or(other.2) == Some(true));
        let (less, at_most) = if is_signed { (Lt, Le) } else { (UnsignedLt, UnsignedLe) };
        Some(match outcomes {
            0 | 7 => Value::new(Type::Bool, (outcomes == 7).into()),
            EQUAL => self.binary(Eq, a, b),
            LESS => self.binary(less, a, b),
            GREATER => self.binary(less, b, a),
            _ if outcomes == LESS | GREATER => self.binary(Ne, a, b),
            _ if outcomes == LESS | EQUAL => self.binary(at_most, a, b),
            _ => self.binary(at_most, b, a),
        })
    }

    /// `if x != y { x < y } else { c }` is `x < y || x == y && c`, which is how tuples are compared.
    pub fn tie_break(&mut self, which: Value, a: Value, b: Value) -> Option<Value> {
        let (operands, outcomes, _) = self.relation(which)?;
        let (apart, tied) = if outcomes == EQUAL {
            (b, a)
        } else {
            (outcomes == LESS | GREATER).then_some((a, b))?
        };
        let (compared, order, is_signed) = self.relation(apart)?;
        (compared == operands && tied.bits().is_none()).then_some(())?;
        let [x, y] = if order & LESS != 0 { operands } else { [operands[1], operands[0]] };
        let less = self.binary(if is_signed? { Lt } else { UnsignedLt }, x, y);
        let is_tie = self.binary(Eq, x, y);
        let by_rest = self.and(is_tie, tied);
        Some(self.binary(Or, less, by_rest))
    }

    /// `if a < b { a } else { b }` is their minimum.
    pub fn extreme(&mut self, which: Value, a: Value, b: Value) -> Option<Value> {
        let (operands, outcomes, is_signed) = self.relation(which)?;
        let outcomes = if operands == [a, b] {
            outcomes
        } else {
            (operands == [b, a]).then(|| mirrored(outcomes))?
        };
        let op = match (outcomes & LESS != 0, is_signed?) {
            (true, true) => Min,
            (true, false) => UnsignedMin,
            (false, true) => Max,
            (false, false) => UnsignedMax,
        };
        Some(self.binary(op, a, b))
    }
}
