//! Float arithmetic.

use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, lane, native, require};
use crate::float::{Format, Mode, Operation, Rounding, approx};
use crate::lanes::low_bits;
use crate::program::formula::Formula;
use crate::program::op::Propagation;

fn elementwise(ty: Type, formula: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Formula {
    let mask = low_bits(ty.bits);
    lane(move |operands| match ty.is_pair {
        true => ty.each(operands, &formula),
        false => formula(operands.map(|value| value & mask)),
    })
}

impl Type {
    /// That of arithmetic on it.
    pub(super) fn propagation(self) -> Propagation {
        if self.is_pair { Propagation::Halves } else { Propagation::Whole }
    }
}

impl Decoder<'_, '_> {
    pub(super) fn float(&mut self, opcode: &str) -> Decoded {
        let ty = self.ty()?;
        let format = ty.format().filter(|format| format.bits() == ty.bits && ty.bits >= 16);
        let mut mode = self.mode(format.ok_or(DecodeError::Form)?);
        if self.take("approx") {
            return self.approximate(opcode, ty, mode);
        }
        let operation = match opcode {
            "add" => Operation::Add,
            "sub" => Operation::Subtract,
            "mul" => Operation::Multiply,
            "mad" | "fma" => Operation::MultiplyAdd,
            "div" => Operation::Divide,
            "rcp" => Operation::Reciprocal,
            "sqrt" => Operation::SquareRoot,
            "abs" | "neg" => return self.change_sign(ty, mode, opcode == "neg"),
            "min" | "max" => return self.float_extreme(ty, mode, opcode == "max"),
            "copysign" => {
                let sign = mode.format.sign();
                return self.compute(
                    &[ty, ty],
                    Propagation::Bits,
                    wide!(|a, b| a & sign | b & !sign),
                );
            }
            "testp" => return self.classify(ty, mode.format),
            _ => return Err(DecodeError::Form),
        };
        // The assembler takes other roundings for `bf16`, but a GPU then gives nonsense.
        require(mode.format != Format::BF16 || mode.rounding == Rounding::Nearest)?;
        // It also takes `.ftz` on an exact `rcp.f64`, and ignores it.
        mode.flushes &= mode.format != Format::F64;
        // `div.full` may be two units off, so the exact quotient will do.
        if operation == Operation::Divide {
            self.take("full");
        }
        let exact = elementwise(ty, move |[a, b, c, _]| mode.apply(operation, [a, b, c]));
        let formula = native::arithmetic(ty, mode, operation, exact);
        self.compute(&[ty; 3][..operation.operands()], ty.propagation(), formula)
    }

    fn approximate(&mut self, opcode: &str, ty: Type, mode: Mode) -> Decoded {
        let function: fn(f64) -> f64 = match opcode {
            "div" if ty == Type::F32 => {
                let exact = lane(move |[a, b, ..]| approx::divide(mode, a, b));
                let formula = native::approximate(opcode, mode, f64::recip, exact);
                return self.compute(&[ty, ty], Propagation::Whole, formula);
            }
            "rcp" => f64::recip,
            "sqrt" => f64::sqrt,
            "rsqrt" => |a| a.sqrt().recip(),
            "sin" => f64::sin,
            "cos" => f64::cos,
            "lg2" => f64::log2,
            "ex2" => f64::exp2,
            "tanh" => f64::tanh,
            _ => return Err(DecodeError::Form),
        };
        let formula = if ty.bits == 64 && mode.flushes {
            lane(move |[a, ..]| approx::coarse(function, a))
        } else {
            let exact = elementwise(ty, move |[a, ..]| approx::unary(mode, function, a));
            native::approximate(opcode, mode, function, exact)
        };
        self.compute(&[ty], Propagation::Whole, formula)
    }

    fn change_sign(&mut self, ty: Type, mode: Mode, negates: bool) -> Decoded {
        let format = mode.format;
        let formula = elementwise(ty, move |[a, ..]| match mode.operand(a) {
            a if format.is_nan(a) && format == Format::F64 => a | format.quiet_bit(),
            a if format.is_nan(a) => format.nan(),
            a if negates => a ^ format.sign(),
            a => format.magnitude(a),
        });
        self.compute(&[ty], ty.propagation(), native::change_sign(mode, negates, formula))
    }

    fn float_extreme(&mut self, ty: Type, mode: Mode, is_max: bool) -> Decoded {
        let (keeps_nan, xors_signs) = (self.take("NaN"), self.take("xorsign"));
        require(xors_signs == self.take("abs"))?;
        let format = mode.format;
        let formula = elementwise(ty, move |[a, b, ..]| {
            let sign = if xors_signs { (a ^ b) & format.sign() } else { 0 };
            let [a, b] = [a, b].map(|value| {
                mode.operand(if xors_signs { format.magnitude(value) } else { value })
            });
            match (format.is_nan(a), format.is_nan(b)) {
                (true, true) if format == Format::F64 => {
                    Mode::nan_of_f64(Operation::Add, [a, b, 0])
                }
                (true, true) => format.nan(),
                (true, _) | (_, true) if keeps_nan => format.nan(),
                (true, _) => b | sign,
                (_, true) => a | sign,
                _ => (if (format.rank(a) > format.rank(b)) == is_max { a } else { b }) | sign,
            }
        });
        let formula = if xors_signs { formula } else { native::extreme(mode, is_max, formula) };
        self.compute(&[ty, ty], ty.propagation(), formula)
    }

    fn classify(&mut self, ty: Type, format: Format) -> Decoded {
        let is_finite: fn(Format, u64) -> bool =
            |format, a| format.magnitude(a) < format.infinity();
        let test = self.must_choose(&[
            ("finite", is_finite),
            ("infinite", |format, a| format.magnitude(a) == format.infinity()),
            ("number", |format, a| !format.is_nan(a)),
            ("notanumber", Format::is_nan),
            // Zero counts as normal here.
            ("normal", |format, a| {
                format.magnitude(a) < format.infinity() && !format.is_subnormal(a)
            }),
            ("subnormal", Format::is_subnormal),
        ])?;
        self.compute(&[ty], Propagation::Whole, lane(move |[a, ..]| test(format, a).into()))
    }
}
