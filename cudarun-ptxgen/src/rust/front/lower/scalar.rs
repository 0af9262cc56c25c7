//! Rust's operators and casts on numbers of up to 64 bits, as a release build has them.

use super::layout::cell;
use super::{Flow, Lowerer};
use crate::rust::front::ast::Operator;
use crate::rust::front::ty::{Con, Prim};
use crate::rust::ir::{Binary, Cell, Intrinsic, Op, Type, Unary, Value};

pub const DIVISION_PANICS: [&str; 2] =
    ["attempt to divide by zero", "attempt to divide with overflow"];
pub const REMAINDER_PANICS: [&str; 2] = [
    "attempt to calculate the remainder with a divisor of zero",
    "attempt to calculate the remainder with overflow",
];

fn register(prim: Prim) -> Type {
    cell(prim).ty()
}

/// An integer type's least and greatest values.
fn bounds(prim: Prim) -> [Value; 2] {
    let top = u64::MAX >> (64 - prim.bits() + u32::from(prim.is_signed()));
    [if prim.is_signed() { !top } else { 0 }, top].map(|bits| Value::new(register(prim), bits))
}

impl Lowerer<'_> {
    /// Wraps a register's value into a type of under 32 bits.
    pub(super) fn narrow(&mut self, prim: Prim, value: Value) -> Value {
        match prim {
            Prim::I8 => self.op1(Unary::SignExtend8, value),
            Prim::I16 => self.op1(Unary::SignExtend16, value),
            Prim::U8 | Prim::U16 => self.op2(Binary::And, value, bounds(prim)[1]),
            _ => value,
        }
    }

    /// The same for bits that came from the user's PTX, or from a lane that has returned.
    pub(super) fn normalised(&mut self, kept_in: Cell, value: Value) -> Value {
        let narrow = [Prim::I8, Prim::U8, Prim::I16, Prim::U16]
            .into_iter()
            .find(|&prim| cell(prim) == kept_in);
        narrow.map_or(value, |prim| self.narrow(prim, value))
    }

    pub(super) fn negation(&mut self, op: Operator, prim: Prim, value: Value) -> Value {
        let value = self.op1(if op == Operator::Neg { Unary::Neg } else { Unary::Not }, value);
        self.narrow(prim, value)
    }

    pub(super) fn convert(&mut self, from: Prim, to: Prim, value: Value) -> Value {
        let (source, target) = (register(from), register(to));
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if from == Prim::Bool => {
                let one =
                    if to.is_float() { crate::rust::ir::eval::rounded(target, 1.0) } else { 1 };
                return self.op(Op::Select(value, Value::new(target, one), Value::new(target, 0)));
            }
            (true, true) => Unary::FloatToFloat(target),
            (false, true) if from.is_signed() => Unary::SignedToFloat(target),
            (false, true) => Unary::UnsignedToFloat(target),
            (true, false) if to.bits() < 32 => {
                let ([least, greatest], wide) =
                    (bounds(to), self.op1(Unary::FloatToSigned(Type::I32), value));
                let raised = self.op2(Binary::Max, wide, least);
                return self.op2(Binary::Min, raised, greatest);
            }
            (true, false) if to.is_signed() => Unary::FloatToSigned(target),
            (true, false) => Unary::FloatToUnsigned(target),
            (false, false) if source == target => return self.narrow(to, value),
            (false, false) if target == Type::I32 => {
                let low = self.op1(Unary::Truncate, value);
                return self.narrow(to, low);
            }
            (false, false) if from.is_signed() => Unary::SignExtend,
            (false, false) => Unary::ZeroExtend,
        };
        self.op1(op, value)
    }

    pub(super) fn arithmetic(
        &mut self,
        op: Operator,
        (prim, a): (Prim, Value),
        (other, b): (Prim, Value),
    ) -> Flow<Value> {
        if op.is_comparison() {
            return Ok(self.compare(op, prim, a, b));
        }
        if prim.is_float() {
            return self.on_floats(op, prim, a, b);
        }
        let by_sign = |signed, unsigned| if prim.is_signed() { signed } else { unsigned };
        let (machine, b) = match op {
            Operator::BitAnd => return Ok(self.op2(Binary::And, a, b)),
            Operator::BitOr => return Ok(self.op2(Binary::Or, a, b)),
            Operator::BitXor => return Ok(self.op2(Binary::Xor, a, b)),
            Operator::Shl | Operator::Shr => {
                let count = self.convert(other, Prim::U32, b);
                let machine = if op == Operator::Shl {
                    Binary::Shl
                } else {
                    by_sign(Binary::Shr, Binary::UnsignedShr)
                };
                (machine, self.op2(Binary::And, count, Value::i32(prim.bits() - 1)))
            }
            Operator::Div => {
                self.check_division(prim, a, b, DIVISION_PANICS)?;
                (by_sign(Binary::Div, Binary::UnsignedDiv), b)
            }
            Operator::Rem => {
                self.check_division(prim, a, b, REMAINDER_PANICS)?;
                (by_sign(Binary::Rem, Binary::UnsignedRem), b)
            }
            Operator::Add => (Binary::Add, b),
            Operator::Sub => (Binary::Sub, b),
            _ => (Binary::Mul, b),
        };
        let value = self.op2(machine, a, b);
        Ok(self.narrow(prim, value))
    }

    fn check_division(
        &mut self,
        prim: Prim,
        a: Value,
        b: Value,
        [by_zero, overflow]: [&str; 2],
    ) -> Flow<()> {
        let is_nonzero = self.op2(Binary::Ne, b, Value::new(register(prim), 0));
        self.check(is_nonzero, by_zero, &[])?;
        if !prim.is_signed() {
            return Ok(());
        }
        let is_not_minus_one = self.op2(Binary::Ne, b, Value::new(register(prim), u64::MAX));
        if is_not_minus_one == Value::TRUE {
            return Ok(());
        }
        let is_not_least = self.op2(Binary::Ne, a, bounds(prim)[0]);
        let fits = self.op2(Binary::Or, is_not_least, is_not_minus_one);
        self.check(fits, overflow, &[])
    }

    fn compare(&mut self, op: Operator, prim: Prim, a: Value, b: Value) -> Value {
        if prim == Prim::Bool {
            let [a, b] = [a, b].map(|value| self.convert(prim, Prim::U32, value));
            return self.compare(op, Prim::U32, a, b);
        }
        let [less, at_most] = if prim.is_int() && !prim.is_signed() {
            [Binary::UnsignedLt, Binary::UnsignedLe]
        } else {
            [Binary::Lt, Binary::Le]
        };
        match op {
            Operator::Eq => self.op2(Binary::Eq, a, b),
            Operator::Ne => self.op2(Binary::Ne, a, b),
            Operator::Lt => self.op2(less, a, b),
            Operator::Le => self.op2(at_most, a, b),
            Operator::Gt => self.op2(less, b, a),
            _ => self.op2(at_most, b, a),
        }
    }

    pub(super) fn is_fast(&mut self) -> bool {
        self.settings.is_fast && !self.frame().is_exact
    }

    fn on_floats(&mut self, op: Operator, prim: Prim, a: Value, b: Value) -> Flow<Value> {
        let factors = |value| {
            if let Value::Reg(reg) = value { self.products.get(&reg).copied() } else { None }
        };
        let (left, right, is_fast) = (factors(a), factors(b), self.is_fast());
        let signed = |this: &mut Self, value| {
            if op == Operator::Sub { this.op1(Unary::Neg, value) } else { value }
        };
        Ok(match (op, left, right) {
            (Operator::Add | Operator::Sub, _, Some((x, y))) if is_fast => {
                let x = signed(self, x);
                self.op(Op::Intrinsic(Intrinsic::Fma, [x, y, a]))
            }
            (Operator::Add | Operator::Sub, Some((x, y)), _) if is_fast => {
                let b = signed(self, b);
                self.op(Op::Intrinsic(Intrinsic::Fma, [x, y, b]))
            }
            (Operator::Add, ..) => self.op2(Binary::Add, a, b),
            (Operator::Sub, ..) => self.op2(Binary::Sub, a, b),
            (Operator::Div, ..) if is_fast && prim == Prim::F32 => {
                let inverse = match b {
                    Value::Const(..) => {
                        self.op2(Binary::Div, Value::new(Type::F32, 1f32.to_bits().into()), b)
                    }
                    _ => self.op(Op::intrinsic(Intrinsic::ReciprocalApprox, &[b])),
                };
                self.on_floats(Operator::Mul, prim, a, inverse)?
            }
            (Operator::Div, ..) => self.op2(Binary::Div, a, b),
            (Operator::Rem, ..) => {
                let module = if prim == Prim::F32 { "single_root" } else { "double_root" };
                let callee =
                    Con::Routine(self.items.known_function(&["math", module], "rem")?).into();
                self.call(&callee, vec![vec![a], vec![b]])?[0]
            }
            _ => {
                let product = self.op2(Binary::Mul, a, b);
                if let (Value::Reg(reg), true) = (product, is_fast) {
                    self.products.insert(reg, (a, b));
                }
                product
            }
        })
    }
}
