//! `u128` and `i128`. A value is two `I64`s, the low one first, and the library's module `wide` computes with them.

use super::scalar::{DIVISION_PANICS, REMAINDER_PANICS};
use super::{Flow, Lowerer, Values};
use crate::rust::front::ast::Operator;
use crate::rust::front::ty::{Con, Prim};
use crate::rust::ir::{Binary, Op, Unary, Value};

pub fn halves(bits: u128) -> Values {
    vec![Value::i64(bits as u64), Value::i64((bits >> 64) as u64)]
}

impl Lowerer<'_> {
    /// Calls the module's function `name`, or else its twin for signed numbers.
    fn call_wide(&mut self, is_signed: bool, name: &str, args: &[&[Value]]) -> Flow<Values> {
        let name = format!("{}{name}", if is_signed { "signed_" } else { "" });
        let callee = Con::Routine(self.items.known_function(&["corelib", "num", "wide"], &name)?);
        self.call(&callee.into(), args.iter().map(|arg| arg.to_vec()).collect())
    }

    fn on_halves(&mut self, op: Binary, a: &[Value], b: &[Value]) -> Values {
        vec![self.op2(op, a[0], b[0]), self.op2(op, a[1], b[1])]
    }

    /// A binary operator on numbers of any width.
    pub(super) fn operate(
        &mut self,
        op: Operator,
        (prim, a): (Prim, &[Value]),
        (other, b): (Prim, &[Value]),
    ) -> Flow<Values> {
        // Only a shift mixes types, and its count's low word is all that it reads.
        let other = if other.is_wide() { Prim::U64 } else { other };
        if !prim.is_wide() {
            return Ok(vec![self.arithmetic(op, (prim, a[0]), (other, b[0]))?]);
        }
        let is_signed = prim.is_signed();
        match op {
            Operator::BitAnd => Ok(self.on_halves(Binary::And, a, b)),
            Operator::BitOr => Ok(self.on_halves(Binary::Or, a, b)),
            Operator::BitXor => Ok(self.on_halves(Binary::Xor, a, b)),
            Operator::Add => self.call_wide(false, "add", &[a, b]),
            Operator::Sub => self.call_wide(false, "sub", &[a, b]),
            Operator::Mul => self.call_wide(false, "mul", &[a, b]),
            Operator::Shl | Operator::Shr => {
                let (count, is_left) = (self.convert(other, Prim::U32, b[0]), op == Operator::Shl);
                let name = if is_left { "shl" } else { "shr" };
                self.call_wide(is_signed && !is_left, name, &[a, &[count]])
            }
            Operator::Div | Operator::Rem => self.wide_division(op == Operator::Rem, prim, a, b),
            _ => {
                let holds = match op {
                    Operator::Eq | Operator::Ne => self.call_wide(false, "equals", &[a, b]),
                    Operator::Lt | Operator::Ge => self.call_wide(is_signed, "less", &[a, b]),
                    _ => self.call_wide(is_signed, "less", &[b, a]),
                }?[0];
                let is_opposite = matches!(op, Operator::Ne | Operator::Ge | Operator::Le);
                Ok(vec![if is_opposite { self.op1(Unary::Not, holds) } else { holds }])
            }
        }
    }

    fn wide_division(
        &mut self,
        is_rem: bool,
        prim: Prim,
        a: &[Value],
        b: &[Value],
    ) -> Flow<Values> {
        let [by_zero, overflow] = if is_rem { REMAINDER_PANICS } else { DIVISION_PANICS };
        let differs = |this: &mut Self, value, bits| -> Flow<Value> {
            Ok(this.operate(Operator::Ne, (prim, value), (prim, &halves(bits)))?[0])
        };
        let is_nonzero = differs(self, b, 0)?;
        self.check(is_nonzero, by_zero, &[])?;
        if prim.is_signed() {
            let sides = (differs(self, a, 1 << 127)?, differs(self, b, u128::MAX)?);
            let fits = self.op2(Binary::Or, sides.0, sides.1);
            self.check(fits, overflow, &[])?;
        } else if let (Some(low), Some(high)) = (b[0].bits(), b[1].bits())
            && low.count_ones() + high.count_ones() == 1
        {
            let power = u128::from(high) << 64 | u128::from(low);
            return match is_rem {
                true => Ok(self.on_halves(Binary::And, a, &halves(power - 1))),
                false => self.call_wide(false, "shr", &[a, &[Value::i32(power.ilog2())]]),
            };
        }
        let both = self.call_wide(prim.is_signed(), "divide", &[a, b])?;
        Ok(both[2 * usize::from(is_rem)..][..2].to_vec())
    }

    pub(super) fn wide_negation(&mut self, op: Operator, a: &[Value]) -> Flow<Values> {
        match op {
            Operator::Neg => self.call_wide(false, "sub", &[&halves(0), a]),
            _ => Ok(self.on_halves(Binary::Xor, a, &halves(u128::MAX))),
        }
    }

    /// A cast between numbers of any width.
    pub(super) fn cast_number(&mut self, from: Prim, to: Prim, a: &[Value]) -> Flow<Values> {
        match (from.is_wide(), to.is_wide()) {
            (false, false) => Ok(vec![self.convert(from, to, a[0])]),
            (true, true) => Ok(a.to_vec()),
            (true, false) if to.is_float() => {
                self.call_wide(from.is_signed(), &format!("to_{}", to.name()), &[a])
            }
            (true, false) => Ok(vec![self.convert(Prim::U64, to, a[0])]),
            (false, true) if from.is_float() => {
                let double = self.convert(from, Prim::F64, a[0]);
                self.call_wide(to.is_signed(), "from_f64", &[&[double]])
            }
            (false, true) => {
                let low = self.convert(from, Prim::U64, a[0]);
                let sign = from.is_signed().then(|| self.op2(Binary::Shr, low, Value::i32(63)));
                Ok(vec![low, sign.unwrap_or(Value::i64(0))])
            }
        }
    }

    /// The intrinsics that compute with a number, or `None` for any other.
    pub(super) fn wide_intrinsic(
        &mut self,
        name: &str,
        prim: Prim,
        args: &[Values],
    ) -> Flow<Option<Values>> {
        let args: Vec<&[Value]> = args.iter().map(Vec::as_slice).collect();
        Ok(Some(match name {
            "min" | "max" => {
                let is_less = self.call_wide(prim.is_signed(), "less", &args)?[0];
                let first = usize::from(name == "max");
                self.select(is_less, args[first], args[1 - first])
            }
            "count_ones" | "leading_zeros" | "reverse_bits" | "add_saturating" => {
                self.call_wide(false, name, &args)?
            }
            _ => return Ok(None),
        }))
    }

    /// One of two lists of scalars.
    pub(super) fn select(&mut self, which: Value, yes: &[Value], no: &[Value]) -> Values {
        yes.iter().zip(no).map(|(&yes, &no)| self.op(Op::Select(which, yes, no))).collect()
    }
}
