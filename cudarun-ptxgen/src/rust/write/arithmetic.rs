//! Operations on two or three operands.

use super::Writer;
use super::operand::{Operand, Register, plain, signed, unsigned};
use crate::rust::ir::{Binary, Function, Kind, Op, Reg, Type, Unary, Value, eval};

pub fn signed_shifts(function: &Function) -> u64 {
    let mut counts = 0;
    function.body.walk(&mut |node| {
        if let Kind::Let(_, Op::Binary(Binary::Shr, a, Value::Const(_, count @ ..64))) = node.kind {
            counts |= u64::from(function.type_of(a) == Type::I64) << count;
        }
    });
    counts
}

impl Writer<'_> {
    pub fn binary(&mut self, to: Reg, op: Binary, a: Value, b: Value) {
        let (ty, to) = (self.function.type_of(a), self.register(to));
        if ty == Type::I64
            && let Some((suffix, a, b)) = self.factors(op, a, b)
        {
            return put!(self, "mul.wide.{suffix} {to}, {a}, {b}");
        }
        // ptxas 13.0 takes `(x >> k) + (x << (64 - k))` for a rotation, though `x` is signed. A product hides the shift.
        if let (Type::I64, Binary::Shl, Value::Const(_, count @ 1..64)) = (ty, op, b)
            && self.signed_shifts >> (64 - count) & 1 == 1
        {
            let (a, factor) = (self.operand(a), Operand::Literal(ty, 1 << count));
            return put!(self, "mul.lo.s64 {to}, {a}, {factor}");
        }
        let (a, b) = (self.operand(a), self.operand(b));
        // Without a rounding mode, the assembler fuses a product with a sum.
        let rounding = if ty.is_float() { ".rn" } else { "" };
        let (s, u, bits) = (signed(ty), unsigned(ty), plain(ty));
        let (name, suffix) = match op {
            Binary::Add => return put!(self, "add{rounding}.{s} {to}, {a}, {b}"),
            Binary::Sub => return put!(self, "sub{rounding}.{s} {to}, {a}, {b}"),
            Binary::Mul if ty.is_float() => return put!(self, "mul{rounding}.{s} {to}, {a}, {b}"),
            Binary::Mul => ("mul.lo", s),
            Binary::Div if ty.is_float() && a == Operand::Literal(ty, eval::rounded(ty, 1.0)) => {
                return put!(self, "rcp.rn.{s} {to}, {b}");
            }
            Binary::Div if ty.is_float() => ("div.rn", s),
            Binary::Div => return self.divide("div", s, to, a, b),
            Binary::Rem => return self.divide("rem", s, to, a, b),
            Binary::UnsignedDiv => return self.divide("div", u, to, a, b),
            Binary::UnsignedRem => return self.divide("rem", u, to, a, b),
            Binary::UnsignedMulHigh => ("mul.hi", u),
            Binary::UnsignedAddSat => {
                let (room, most) = (self.temporary(ty), self.temporary(ty));
                put!(self, "not.{bits} {room}, {b}");
                put!(self, "min.{u} {most}, {a}, {room}");
                return put!(self, "add.{s} {to}, {most}, {b}");
            }
            Binary::Min => ("min", s),
            Binary::Max => ("max", s),
            Binary::UnsignedMin => ("min", u),
            Binary::UnsignedMax => ("max", u),
            Binary::And => ("and", bits),
            Binary::Or => ("or", bits),
            Binary::Xor => ("xor", bits),
            Binary::Shl => ("shl", bits),
            Binary::Shr => ("shr", s),
            Binary::UnsignedShr => ("shr", u),
            Binary::Eq => ("setp.eq", s),
            Binary::Ne if ty.is_float() => ("setp.neu", s),
            Binary::Ne => ("setp.ne", s),
            Binary::Lt => ("setp.lt", s),
            Binary::Le => ("setp.le", s),
            Binary::UnsignedLt => ("setp.lt", u),
            Binary::UnsignedLe => ("setp.le", u),
        };
        put!(self, "{name}.{suffix} {to}, {a}, {b}");
    }

    /// A 64-bit product of 32-bit numbers is one instruction, which can take a sum in too.
    fn factors(
        &mut self,
        op: Binary,
        a: Value,
        b: Value,
    ) -> Option<(&'static str, Operand, Operand)> {
        let b = match (op, b) {
            (Binary::Mul, _) => b,
            (Binary::Shl, Value::Const(_, shift @ ..31)) => Value::i64(1 << shift),
            _ => return None,
        };
        let sign_extended = |value| match (value, self.defs.get(value)) {
            (Value::Const(_, bits), _) => Some(Value::i32(i32::try_from(bits as i64).ok()? as u32)),
            (_, Some(Op::Unary(Unary::SignExtend, narrow))) => Some(narrow),
            _ => None,
        };
        let (suffix, (a, b)) = match self.defs.unextended(a).zip(self.defs.unextended(b)) {
            Some(factors) => ("u32", factors),
            None => ("s32", sign_extended(a).zip(sign_extended(b))?),
        };
        Some((suffix, self.operand(a), self.operand(b)))
    }

    /// A 64-bit division is a long routine, and most have operands that fit the short one.
    fn divide(&mut self, name: &str, suffix: &str, to: Register, a: Operand, b: Operand) {
        if to.0 == Type::I32 || matches!(b, Operand::Literal(..)) {
            return put!(self, "{name}.{suffix} {to}, {a}, {b}");
        }
        let [wide, is_long, x, y] =
            [Type::I64, Type::Bool, Type::I32, Type::I32].map(|ty| self.temporary(ty));
        let (long, done) = (self.new_label(), self.new_label());
        put!(self, "or.b64 {wide}, {a}, {b}");
        put!(self, "shr.u64 {wide}, {wide}, 32");
        put!(self, "cvt.u32.u64 {x}, {wide}");
        put!(self, "setp.ne.u32 {is_long}, {x}, 0");
        put!(self, "@{is_long} bra ${long}");
        self.copy(wide, a);
        put!(self, "cvt.u32.u64 {x}, {wide}");
        put!(self, "cvt.u32.u64 {y}, {b}");
        put!(self, "{name}.u32 {x}, {x}, {y}");
        put!(self, "cvt.u64.u32 {to}, {x}");
        self.place(done);
        self.out_of_line(long, |writer| {
            put!(writer, "{name}.{suffix} {to}, {a}, {b}");
            put!(writer, "bra ${done}");
        });
    }

    pub fn select(&mut self, to: Reg, which: Value, a: Value, b: Value) {
        let (a, b) = (self.operand_for(to, a), self.operand_for(to, b));
        let (which, to) = (self.in_register(which), self.register(to));
        if to.0 == Type::Bool {
            put!(self, "xor.pred {to}, {a}, {b}");
            put!(self, "and.pred {to}, {to}, {which}");
            put!(self, "xor.pred {to}, {to}, {b}");
        } else {
            put!(self, "selp.{} {to}, {a}, {b}, {which}", plain(to.0));
        }
    }
}
