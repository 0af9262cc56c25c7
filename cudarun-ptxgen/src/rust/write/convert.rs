//! Conversions, and the other operations on one operand.

use super::Writer;
use super::operand::{Register, plain, signed, unsigned};
use crate::rust::ir::{Reg, Type, Unary, Value};

impl Writer<'_> {
    pub fn unary(&mut self, to: Reg, op: Unary, a: Value) {
        let keeps_bits = self.float_bits.are_seen(to);
        let (a, to) = (self.in_register(a), self.register(to));
        let (width, sign) = (a.0.bits(), 1u64 << (a.0.bits() - 1));
        let (s, u, bits, result) = (signed(a.0), unsigned(a.0), plain(a.0), plain(to.0));
        let name = match op {
            Unary::Not => format!("not.{bits}"),
            // `neg` and `abs` cost nothing as part of the next instruction, but they may give any NaN for a NaN.
            Unary::Neg if keeps_bits => return put!(self, "xor.b{width} {to}, {a}, {sign:#x}"),
            Unary::Abs if keeps_bits => {
                return put!(self, "and.b{width} {to}, {a}, {:#x}", sign - 1);
            }
            Unary::Neg => format!("neg.{s}"),
            Unary::Abs => format!("abs.{s}"),
            Unary::SignExtend8 => "cvt.s32.s8".to_owned(),
            Unary::SignExtend16 => "cvt.s32.s16".to_owned(),
            Unary::ZeroExtend => "cvt.u64.u32".to_owned(),
            Unary::SignExtend => "cvt.s64.s32".to_owned(),
            Unary::Truncate => "cvt.u32.u64".to_owned(),
            Unary::Bitcast(ty) => format!("mov.b{}", ty.bits()),
            Unary::SignedToFloat(_) => format!("cvt.rn.{result}.{s}"),
            Unary::UnsignedToFloat(_) => format!("cvt.rn.{result}.{u}"),
            Unary::FloatToSigned(ty) => return self.float_to_integer(to, signed(ty), a),
            Unary::FloatToUnsigned(ty) => return self.float_to_integer(to, unsigned(ty), a),
            Unary::FloatToFloat(Type::F32) => "cvt.rn.f32.f64".to_owned(),
            Unary::FloatToFloat(_) => "cvt.f64.f32".to_owned(),
        };
        put!(self, "{name} {to}, {a}");
    }

    fn float_to_integer(&mut self, to: Register, suffix: &str, a: Register) {
        // An unsigned result is 0 for all that is not positive, and `max` drops a NaN in one instruction.
        if (suffix, a.0) == ("u64", Type::F32) {
            let positive = self.temporary(Type::F32);
            put!(self, "max.f32 {positive}, {a}, 0f00000000");
            return put!(self, "cvt.rzi.u64.f32 {to}, {positive}");
        }
        put!(self, "cvt.rzi.{suffix}.{} {to}, {a}", plain(a.0));
        // The hardware turns NaN into 0 only when both types have 32 bits.
        if a.0.bits() == 64 || to.0.bits() == 64 {
            let is_nan = self.temporary(Type::Bool);
            put!(self, "setp.nan.{} {is_nan}, {a}, {a}", plain(a.0));
            put!(self, "selp.{} {to}, 0, {to}, {is_nan}", plain(to.0));
        }
    }
}
