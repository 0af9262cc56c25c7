//! The operation that defines each register.

use crate::rust::ir::{Binary, Cell, Function, Kind, Op, Reg, Type, Unary, Value};

#[derive(Default)]
pub struct Defs(Vec<Option<Op>>);

impl Defs {
    pub fn of(function: &Function) -> Self {
        let mut defs = Self(vec![None; function.regs.len()]);
        function.body.walk(&mut |node| {
            if let Kind::Let(to, op) = node.kind {
                defs.set(to, op);
            }
        });
        defs
    }

    pub fn set(&mut self, reg: Reg, op: Op) {
        if reg.index() >= self.0.len() {
            self.0.resize(reg.index() * 2 + 1, None);
        }
        self.0[reg.index()] = Some(op);
    }

    /// `None` for a constant, a parameter, and the result of any node but a `Let`.
    /// For a register that is no longer an operation's.
    pub fn forget(&mut self, reg: Reg) {
        self.0[reg.index()] = None;
    }

    pub fn get(&self, value: Value) -> Option<Op> {
        match value {
            Value::Reg(Reg(index)) if (index as usize) < self.0.len() => self.0[index as usize],
            _ => None,
        }
    }

    /// The `I32` that an `I64` is known to be the zero extension of.
    pub fn unextended(&self, value: Value) -> Option<Value> {
        match (value, self.get(value)) {
            (Value::Const(_, bits), _) => u32::try_from(bits).ok().map(Value::i32),
            (_, Some(Op::Unary(Unary::ZeroExtend, narrow))) => Some(narrow),
            _ => None,
        }
    }

    /// A value without the mask or the extension that a store to `cell` makes needless.
    pub fn unwrapped(&self, value: Value, cell: Cell) -> Value {
        match (self.get(value), cell.size()) {
            (Some(Op::Binary(Binary::And, a, Value::Const(Type::I32, 0xff))), 1)
            | (Some(Op::Binary(Binary::And, a, Value::Const(Type::I32, 0xffff))), 2)
            | (Some(Op::Unary(Unary::SignExtend8, a)), 1)
            | (Some(Op::Unary(Unary::SignExtend16, a)), 2) => a,
            _ => value,
        }
    }

    /// Whether one of two conditions is true just when the other is false.
    pub fn are_opposite(&self, function: &Function, a: Value, b: Value) -> bool {
        use Binary::*;
        [(a, b), (b, a)].into_iter().any(|(a, b)| match (self.get(a), self.get(b)) {
            (Some(Op::Unary(Unary::Not, inner)), _) => inner == b,
            (Some(Op::Binary(Eq, x, y)), Some(Op::Binary(Ne, u, v))) => (x, y) == (u, v),
            (Some(Op::Binary(less, x, y)), Some(Op::Binary(at_most, u, v))) => {
                matches!((less, at_most), (Lt, Le) | (UnsignedLt, UnsignedLe))
                    && (x, y) == (v, u)
                    && function.type_of(x).is_integer()
            }
            _ => false,
        })
    }

    /// A pointer as another one and a constant number of bytes, which is small enough for an instruction.
    pub fn displaced(&self, at: Value) -> (Value, i64) {
        let (base, bytes) = match (at, self.get(at)) {
            (Value::Address(object, bytes), _) => (Value::Address(object, 0), bytes),
            (_, Some(Op::Offset(base, Value::Const(_, bytes)))) => (base, bytes as i64),
            _ => (at, 0),
        };
        if bytes.unsigned_abs() < 1 << 23 { (base, bytes) } else { (at, 0) }
    }
}
