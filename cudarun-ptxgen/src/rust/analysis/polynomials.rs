//! Takes integers apart into [`Polynomial`]s.

use super::{Defs, Polynomial, Ranges};
use crate::rust::ir::{Binary, Op, Reg, Type, Unary, Value, eval};

/// A longer chain of definitions is cut off.
const MAX_DEPTH: u32 = 24;
const MAX_PARTS: usize = 12;

pub struct Polynomials {
    pub ranges: Ranges,
    /// What is known so far, modulo 2^32 and modulo 2^64.
    found: [Vec<Option<Polynomial>>; 2],
}

impl Polynomials {
    pub fn new(ranges: Ranges) -> Self {
        Self { ranges, found: Default::default() }
    }

    /// `value`, cut down or extended with zeros to `ty`. The sum equals it wherever it is visible.
    pub fn of(&mut self, ty: Type, value: Value, defs: &Defs, types: &[Type]) -> Polynomial {
        self.within(ty, value, (defs, types), MAX_DEPTH)
    }

    /// Some of the values that `value` is computed from, itself included, each with its sum.
    pub fn parts(
        &mut self,
        ty: Type,
        value: Value,
        defs: &Defs,
        types: &[Type],
    ) -> Vec<(Polynomial, Value)> {
        let (mut parts, mut work) = (Vec::new(), vec![value]);
        while let Some(value) = work.pop().filter(|_| parts.len() < MAX_PARTS) {
            let (sum, op) = (self.of(ty, value, defs, types), defs.get(value));
            if let Some(op) = op.filter(|_| sum != Polynomial::of(ty, value)) {
                op.inputs(&mut |&operand| work.extend(operand.reg().map(Value::Reg)));
                parts.push((sum, value));
            }
        }
        parts
    }

    fn within(&mut self, ty: Type, value: Value, code: (&Defs, &[Type]), depth: u32) -> Polynomial {
        let (Value::Reg(reg), Some(op)) = (value, code.0.get(value).filter(|_| depth > 0)) else {
            return Polynomial::of(ty, value);
        };
        let table = usize::from(ty == Type::I64);
        if let Some(Some(sum)) = self.found[table].get(reg.index()) {
            return sum.clone();
        }
        let sum = self.expand(ty, reg, op, code, depth - 1).filter(Polynomial::is_short);
        let sum = sum.unwrap_or_else(|| Polynomial::of(ty, value));
        if self.found[table].len() <= reg.index() {
            self.found[table].resize(code.1.len(), None);
        }
        self.found[table][reg.index()].insert(sum).clone()
    }

    fn expand(
        &mut self,
        ty: Type,
        reg: Reg,
        op: Op,
        code: (&Defs, &[Type]),
        depth: u32,
    ) -> Option<Polynomial> {
        // A narrow operation that may wrap is not the same as a wide one.
        let is_same = code.1[reg.index()].bits() >= ty.bits() || self.ranges.known(reg).is_exact;
        let is_natural = self.ranges.known(reg).has_natural_operands;
        let mut part = |value| self.within(ty, value, code, depth);
        Some(match op {
            Op::Unary(Unary::ZeroExtend, a) => part(a),
            Op::Unary(Unary::SignExtend, a) if ty == Type::I32 || is_natural => part(a),
            _ if !is_same => return None,
            Op::Unary(Unary::Truncate, a) => part(a),
            Op::Binary(Binary::Add, a, Value::Const(own, bits)) => {
                part(a).plus(&Polynomial::constant(ty, eval::signed(own, bits)), 1)
            }
            Op::Binary(Binary::Add, a, b) => part(a).plus(&part(b), 1),
            Op::Binary(Binary::Sub, a, b) => part(a).plus(&part(b), -1),
            Op::Binary(Binary::Mul, a, b) => part(a).times(&part(b))?,
            Op::Binary(Binary::Shl, a, Value::Const(_, shift))
                if shift < code.1[reg.index()].bits().into() =>
            {
                Polynomial::constant(ty, 0).plus(&part(a), 1 << shift)
            }
            _ => return None,
        })
    }
}
