//! Arithmetic on floats, and conversions to and from them.
//!
//! Vulkan allows a device to be less exact than a kernel must be. So each operation is the plain instruction, marked with
//! the routine that stands in for it on a device with some [`quirk`].

mod grain;
mod runs;
mod screening;
mod stand_ins;
mod stretches;

use std::cell::{Cell, RefCell};

use cudarun_ptx::spirv::quirk;
use spirv::{Decoration, GlslStd450Op as Glsl, Op as Code};

use super::assembler::GLSL;
use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::eval::rounded;
use crate::rust::ir::{Binary, Function, Intrinsic, Kind, Op, Type, Unary, Value};
use runs::Runs;
pub use screening::Screen;

pub struct State<'a> {
    is_routine: bool,
    /// Whether the next `mul_add` of `f32` may take subnormals for zero.
    may_flush: Cell<bool>,
    runs: Option<RefCell<Runs<'a>>>,
    /// Stands for the smallest number that has gone to shared memory and is still to be tested.
    least_stored: Cell<Option<Val<'a>>>,
}

impl State<'_> {
    pub fn of(kernel: &Function) -> Self {
        let is_fma = |kind: &Kind| matches!(kind, Kind::Let(_, Op::Intrinsic(Intrinsic::Fma, _)));
        let has_runs = !kernel.may_fuse && kernel.body.has(is_fma);
        let runs = has_runs.then(|| RefCell::new(Runs::of(kernel)));
        Self {
            is_routine: false,
            may_flush: Cell::new(kernel.may_fuse),
            runs,
            least_stored: Cell::new(None),
        }
    }

    fn of_routine() -> Self {
        Self {
            is_routine: true,
            may_flush: Cell::new(true),
            runs: None,
            least_stored: Cell::new(None),
        }
    }
}

/// The routines of that name for `f32` and for `f64`.
macro_rules! unflushed {
    ($name:ident) => {
        [concat!("unflushed32::", stringify!($name)), concat!("unflushed64::", stringify!($name))]
    };
}

/// Forbids the driver to fuse or to regroup it.
fn exact(value: Val<'_>) -> Val<'_> {
    value.out.decorate(value.id, Decoration::NoContraction, &[]);
    value
}

impl<'a> Writer<'a> {
    pub fn float(&self, ty: Type, value: f64) -> Val<'a> {
        self.out.constant(ty, rounded(ty, value))
    }

    /// The same value, of which the driver's compiler knows nothing.
    pub fn opaque(&self, a: Val<'a>) -> Val<'a> {
        (a.bits() ^ self.opaque_zero().resize(a.bits().ty)).bitcast(a.ty)
    }

    /// An operand of arithmetic. It is hidden from a compiler that [mistreats zeros](quirk::FOLDS_ZEROS), if it may be one.
    pub fn term(&self, value: Value) -> Val<'a> {
        use Binary::{Add, Div, Mul, Sub};
        let a = self.operand(value);
        let is_safe = match value.bits() {
            Some(bits) => bits & a.ty.mask() >> 1 != 0,
            None => matches!(self.defs.get(value), Some(Op::Binary(Add | Sub | Mul | Div, ..))),
        };
        if is_safe || self.floats.is_routine {
            return a;
        }
        self.replace_next(
            quirk::FOLDS_ZEROS,
            self.own_function("opaque", &[a], |it| self.opaque(it[0])),
        );
        a.unary(Code::CopyObject, a.ty)
    }

    /// The float with these bits. They are hidden from a compiler that [mistreats signs](quirk::FOLDS_SIGNS).
    fn float_of(&self, bits: Val<'a>, ty: Type) -> Val<'a> {
        let hidden = |it: &[Val<'a>]| (it[0] ^ self.opaque_zero().resize(bits.ty)).bitcast(ty);
        self.replace_next(quirk::FOLDS_SIGNS, self.own_function("float of", &[bits], hidden));
        bits.unary(Code::Bitcast, ty)
    }

    pub fn float_unary(&self, op: Unary, a: Val<'a>) -> Val<'a> {
        let sign = || self.out.constant(a.bits().ty, 1 << (a.ty.bits() - 1));
        match op {
            // The instructions for these two may change a NaN.
            Unary::Neg => self.float_of(a.bits() ^ sign(), a.ty),
            Unary::Abs => self.float_of(a.bits() & !sign(), a.ty),
            Unary::Bitcast(ty) if !a.ty.is_float() => self.float_of(a, ty),
            Unary::Bitcast(ty) => a.bitcast(ty),
            Unary::SignedToFloat(ty) => exact(a.unary(Code::ConvertSToF, ty)),
            Unary::UnsignedToFloat(ty) => exact(a.unary(Code::ConvertUToF, ty)),
            Unary::FloatToFloat(ty) => {
                let name = if ty == Type::F32 { "unflushed_to_f32" } else { "unflushed_to_f64" };
                self.stand_in(quirk::FLUSHES_F32, name);
                exact(a.unary(Code::FConvert, ty))
            }
            Unary::FloatToSigned(ty) => self.saturated(a, ty, true),
            Unary::FloatToUnsigned(ty) => self.saturated(a, ty, false),
            _ => unreachable!("{op:?} is an operation on integers"),
        }
    }

    /// As Rust's `as`. The instruction is undefined out of range, so it is given only what is in range.
    fn saturated(&self, a: Val<'a>, ty: Type, is_signed: bool) -> Val<'a> {
        let end = 2f64.powi((ty.bits() - u32::from(is_signed)) as i32);
        let (least, greatest) = if is_signed { (-end, ty.mask() >> 1) } else { (0.0, ty.mask()) };
        // It is the greatest float below the end, which may be too coarse to give the greatest integer.
        let last =
            if a.ty == Type::F32 { (end as f32).next_down().into() } else { end.next_down() };
        let inside = self.truncated(a, ty, least, last);
        if last >= end - 1.0 && end - 1.0 < end {
            return inside;
        }
        let is_high = a.test(Code::FOrdGreaterThanEqual, self.float(a.ty, end));
        is_high.select(self.out.constant(ty, greatest), inside)
    }

    /// The whole part of `a` once it is held between two bounds, or 0 for NaN.
    fn truncated(&self, a: Val<'a>, ty: Type, least: f64, greatest: f64) -> Val<'a> {
        let bound = |code, a: Val<'a>, to| exact(self.out.glsl(code, &[a, self.float(a.ty, to)]));
        let inside = bound(Glsl::NMin, bound(Glsl::NMax, a, least), greatest);
        let whole = match (ty, least == 0.0) {
            (Type::I32, true) => inside.unary(Code::ConvertFToU, ty),
            (Type::I32, false) => inside.unary(Code::ConvertFToS, ty),
            (_, true) => self.by_halves(inside),
            (_, false) => {
                let size = self.by_halves(exact(self.out.glsl(Glsl::FAbs, &[inside])));
                inside.bits().is_negative().select(size.unary(Code::SNegate, ty), size)
            }
        };
        match least == 0.0 {
            true => whole,
            false => a.unary(Code::IsNan, Type::Bool).select(self.out.constant(ty, 0), whole),
        }
    }

    /// The whole part of a float from 0 to under 2^64. Given the instruction for that, NVIDIA's compiler converts to 32 bits
    /// if only those are used, and so saturates too soon.
    fn by_halves(&self, a: Val<'a>) -> Val<'a> {
        let scaled =
            |it: Val<'a>, power| exact(it.binary(Code::FMul, self.float(a.ty, 2f64.powi(power))));
        let high = exact(self.out.glsl(Glsl::Trunc, &[scaled(a, -32)]));
        let low = exact(a.binary(Code::FSub, scaled(high, 32)));
        let [low, high] = [low, high].map(|it| it.unary(Code::ConvertFToU, Type::I32));
        low.joined(high, Type::I64)
    }

    pub fn clamped(&self, a: Val<'a>, least: i32, greatest: i32) -> Val<'a> {
        self.truncated(a, Type::I32, least.into(), greatest.into())
    }

    pub fn float_operation(&self, op: Binary, a: Value, b: Value) -> Val<'a> {
        let operand = |value: Value| match op {
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Div => self.term(value),
            // NVIDIA's compiler has an instruction for a clamp from 0 to 1, which flushes, and gives 0 for a NaN.
            Binary::Min | Binary::Lt | Binary::Le
                if value == Value::new(Type::F32, 1f32.to_bits().into()) =>
            {
                self.opaque(self.operand(value))
            }
            _ => self.operand(value),
        };
        self.float_binary(op, operand(a), operand(b))
    }

    pub fn float_binary(&self, op: Binary, a: Val<'a>, b: Val<'a>) -> Val<'a> {
        let unflushed = |names| self.unflushed(a.ty, names);
        let (code, name) = match op {
            Binary::Add => (Code::FAdd, unflushed!(add)),
            Binary::Sub => (Code::FSub, unflushed!(sub)),
            Binary::Mul => (Code::FMul, unflushed!(mul)),
            Binary::Eq => (Code::FOrdEqual, unflushed!(eq)),
            Binary::Ne => (Code::FUnordNotEqual, unflushed!(ne)),
            Binary::Lt => (Code::FOrdLessThan, unflushed!(lt)),
            Binary::Le => (Code::FOrdLessThanEqual, unflushed!(le)),
            Binary::Div => {
                match a.ty {
                    Type::F32 => self.stand_in(quirk::LOOSE_DIV_F32, "div_f32"),
                    _ => self.stand_in(quirk::LOOSE_DIV_F64, "div_f64"),
                }
                return exact(a.binary(Code::FDiv, b));
            }
            Binary::Min => {
                unflushed(unflushed!(min));
                return exact(self.out.glsl(Glsl::NMin, &[a, b]));
            }
            Binary::Max => {
                unflushed(unflushed!(max));
                return exact(self.out.glsl(Glsl::NMax, &[a, b]));
            }
            _ => unreachable!("{op:?} is an operation on integers"),
        };
        unflushed(name);
        exact(if op.is_comparison() { a.test(code, b) } else { a.binary(code, b) })
    }

    pub fn fma(&self, values: [Value; 3]) -> Val<'a> {
        let operands = values.map(|it| self.operand(it));
        let is_half = |&it| matches!(self.defs.get(it), Some(Op::Intrinsic(Intrinsic::FromF16, _)));
        if operands[0].ty == Type::F32 && !self.floats.may_flush.get() {
            self.stand_in(quirk::FLUSHING_FMA, "unflushed_fma");
        }
        if operands[0].ty == Type::F64 {
            self.stand_in(quirk::UNFUSED_F64, "fma_f64");
        } else if values[..2].iter().all(is_half) {
            // Their product is exact, so it need not be fused.
            let apart = self.own_function("apart", &operands, |it| {
                let [a, b, c] = [0, 1, 2].map(|index| self.opaque(it[index]));
                self.float_binary(Binary::Add, exact(a.binary(Code::FMul, b)), c)
            });
            self.replace_next(quirk::UNFUSED_F32, apart);
        } else {
            self.stand_in(quirk::UNFUSED_F32, "fma_f32");
        }
        self.float_row(Glsl::Fma, &operands)
    }

    pub fn float_row(&self, code: Glsl, operands: &[Val<'a>]) -> Val<'a> {
        match (code, operands[0].ty) {
            (Glsl::Sqrt, Type::F32) => self.stand_in(quirk::LOOSE_SQRT_F32, "sqrt_f32"),
            (Glsl::Sqrt, _) => self.stand_in(quirk::LOOSE_SQRT_F64, "sqrt_f64"),
            (Glsl::Floor, ty) => self.unflushed(ty, unflushed!(floor)),
            (Glsl::Ceil, ty) => self.unflushed(ty, unflushed!(ceil)),
            _ => {}
        }
        exact(self.out.glsl(code, operands))
    }

    pub fn approximate(&self, code: Glsl, a: Val<'a>) -> Val<'a> {
        match (code, a.ty) {
            // `math` relies on its being so short that its square is exact.
            (_, Type::F64) => {
                let upper = self.out.long(u64::MAX << 32);
                return (self.out.glsl(code, &[a]).bits() & upper).bitcast(a.ty);
            }
            (Glsl::Exp2, _) => self.stand_in(quirk::LOOSE_POWERS, "close_exp2"),
            (Glsl::Log2, _) => self.stand_in(quirk::LOOSE_POWERS, "close_log2"),
            (Glsl::Sin, _) => self.stand_in(quirk::LOOSE_SINES, "close_sin"),
            (Glsl::Cos, _) => self.stand_in(quirk::LOOSE_SINES, "close_cos"),
            (Glsl::Sqrt, _) => self.stand_in(quirk::LOOSE_INVERSES, "sqrt_f32"),
            (Glsl::InverseSqrt, _) => self.stand_in(quirk::LOOSE_INVERSES, "close_rsqrt"),
            _ => unreachable!("only later GPUs than a shader is made for have {code:?}"),
        }
        exact(self.out.glsl(code, &[a]))
    }

    pub fn reciprocal(&self, a: Val<'a>) -> Val<'a> {
        let own = self.own_function("reciprocal", &[a], |it| {
            exact(self.float(a.ty, 1.0).binary(Code::FDiv, it[0]))
        });
        if a.ty == Type::F32 {
            self.stand_in(quirk::LOOSE_INVERSES | quirk::SLOW_RECIPROCAL, "close_reciprocal");
        }
        self.call(own, a.ty, &[a])
    }

    /// It is opaque, since NVIDIA's compiler drops a conversion to `f16` and back.
    fn pack_half(&self, a: Val<'a>) -> Val<'a> {
        let (pair, zero) = (self.out.vector(Type::F32, 2), self.float(Type::F32, 0.0));
        let pair = self.out.compute(Code::CompositeConstruct, pair, &[a.id, zero.id]);
        self.opaque(self.out.op(Code::ExtInst, Type::I32, &[GLSL, Glsl::PackHalf2x16 as u32, pair]))
    }

    fn unpack_half(&self, a: Val<'a>) -> Val<'a> {
        let operands = [GLSL, Glsl::UnpackHalf2x16 as u32, a.id];
        let pair = self.out.compute(Code::ExtInst, self.out.vector(Type::F32, 2), &operands);
        self.out.op(Code::CompositeExtract, Type::F32, &[pair, 0])
    }
}
