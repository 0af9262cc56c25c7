//! Arithmetic on floats, and conversions to and from them.

use spirv::{Decoration, GlslStd450Op as Glsl, Op as Code};

use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::eval::rounded;
use crate::rust::ir::{Binary, Type, Unary};

/// Forbids the driver to fuse or to regroup it.
fn exact(value: Val<'_>) -> Val<'_> {
    value.out.decorate(value.id, Decoration::NoContraction, &[]);
    value
}

impl<'a> Writer<'a> {
    pub fn float(&self, ty: Type, value: f64) -> Val<'a> {
        self.out.constant(ty, rounded(ty, value))
    }

    pub fn float_unary(&self, op: Unary, a: Val<'a>) -> Val<'a> {
        let sign = || self.out.constant(a.bits().ty, 1 << (a.ty.bits() - 1));
        match op {
            Unary::Neg => (a.bits() ^ sign()).bitcast(a.ty),
            Unary::Abs => (a.bits() & !sign()).bitcast(a.ty),
            Unary::Bitcast(ty) => a.bitcast(ty),
            Unary::SignedToFloat(ty) => a.unary(Code::ConvertSToF, ty),
            Unary::UnsignedToFloat(ty) => a.unary(Code::ConvertUToF, ty),
            Unary::FloatToFloat(ty) => a.unary(Code::FConvert, ty),
            Unary::FloatToSigned(ty) => self.saturated(a, ty, true),
            Unary::FloatToUnsigned(ty) => self.saturated(a, ty, false),
            _ => unreachable!("{op:?} is an operation on integers"),
        }
    }

    /// As Rust's `as`. The instruction is undefined out of range, so it is given only what is in range.
    fn saturated(&self, a: Val<'a>, ty: Type, is_signed: bool) -> Val<'a> {
        let end = 2f64.powi((ty.bits() - u32::from(is_signed)) as i32);
        let (code, least, greatest) = match is_signed {
            true => (Code::ConvertFToS, -end, ty.mask() >> 1),
            false => (Code::ConvertFToU, 0.0, ty.mask()),
        };
        let is_high = a.test(Code::FOrdGreaterThanEqual, self.float(a.ty, end));
        let is_low = a.test(Code::FOrdLessThan, self.float(a.ty, least));
        let is_out = is_high | is_low | a.unary(Code::IsNan, Type::Bool);
        let inside = is_out.select(self.float(a.ty, 0.0), a).unary(code, ty);
        let [greatest, least] =
            [greatest, !greatest & ty.mask()].map(|it| self.out.constant(ty, it));
        is_high.select(greatest, is_low.select(least, inside))
    }

    pub fn clamped(&self, a: Val<'a>, least: i32, greatest: i32) -> Val<'a> {
        let [least, greatest] = [least, greatest].map(|it| self.out.word(it as u32));
        self.out.glsl(Glsl::SClamp, &[self.saturated(a, Type::I32, true), least, greatest])
    }

    pub fn float_binary(&self, op: Binary, a: Val<'a>, b: Val<'a>) -> Val<'a> {
        match op {
            Binary::Add => exact(a.binary(Code::FAdd, b)),
            Binary::Sub => exact(a.binary(Code::FSub, b)),
            Binary::Mul => exact(a.binary(Code::FMul, b)),
            Binary::Div => exact(a.binary(Code::FDiv, b)),
            Binary::Min => self.out.glsl(Glsl::NMin, &[a, b]),
            Binary::Max => self.out.glsl(Glsl::NMax, &[a, b]),
            Binary::Eq => exact(a.test(Code::FOrdEqual, b)),
            Binary::Ne => exact(a.test(Code::FUnordNotEqual, b)),
            Binary::Lt => exact(a.test(Code::FOrdLessThan, b)),
            Binary::Le => exact(a.test(Code::FOrdLessThanEqual, b)),
            _ => unreachable!("{op:?} is an operation on integers"),
        }
    }

    pub fn float_row(&self, code: Glsl, operands: &[Val<'a>]) -> Val<'a> {
        exact(self.out.glsl(code, operands))
    }

    pub fn approximate(&self, code: Glsl, a: Val<'a>) -> Val<'a> {
        self.out.glsl(code, &[a])
    }

    pub fn reciprocal(&self, a: Val<'a>) -> Val<'a> {
        self.float(a.ty, 1.0).binary(Code::FDiv, a)
    }

    pub fn call_routine(&self, name: &'static str, _operands: &[Val<'a>]) -> Val<'a> {
        panic!("there is no routine `{name}`")
    }
}
