//! `cvt`

use super::modifiers::{ROUNDINGS, Type};
use super::{DecodeError, Decoded, Decoder, copy, lane, native, require};
use crate::float::{Format, Mode, Real, Rounding};
use crate::lanes::low_bits;
use crate::program::formula::Rule;
use crate::program::op::Propagation;

const TO_WHOLE: [(&str, Rounding); 4] = [
    ("rni", Rounding::Nearest),
    ("rzi", Rounding::Zero),
    ("rmi", Rounding::Down),
    ("rpi", Rounding::Up),
];

impl Decoder<'_, '_> {
    pub(super) fn convert(&mut self) -> Decoded {
        let (to, from) = (self.ty()?, self.ty()?);
        if self.take("pack") {
            return self.pack_saturated(to, from);
        }
        let is_scalar = !to.is_pair && !from.is_pair;
        match (to.format(), from.format()) {
            (Some(target), Some(source)) => self.between_floats((to, target), (from, source)),
            (None, None) if is_scalar => self.between_integers(to, from),
            (None, Some(source)) if is_scalar => {
                let rounding = self.must_choose(&TO_WHOLE)?;
                // The result saturates with or without `.sat`.
                let mode = self.mode(source);
                let is_wide = to.bits == 64 || source == Format::F64;
                let for_nan = if is_wide { to.read(1 << (to.bits - 1)) as u64 } else { 0 };
                let formula = lane(move |[a, ..]| {
                    let whole = source.decode(mode.operand(a)).to_integer(rounding);
                    whole.map_or(for_nan, |whole| to.saturate(whole))
                });
                let formula = native::to_integer(to, mode, rounding, formula);
                self.compute(&[from], Propagation::Whole, formula)
            }
            (Some(target), None) if is_scalar && target.bits() == to.bits => {
                let mode = self.mode(target);
                let formula = lane(move |[a, ..]| mode.result(Real::from_integer(from.read(a))));
                self.compute(&[from], Propagation::Whole, native::from_integer(from, mode, formula))
            }
            _ => Err(DecodeError::Form),
        }
    }

    /// A result fills a register that is wider than its type, as its own signedness says.
    fn between_integers(&mut self, to: Type, from: Type) -> Decoded {
        if self.take("sat") {
            return self.compute(
                &[from],
                Propagation::Whole,
                lane(move |[a, ..]| to.saturate(from.read(a))),
            );
        }
        let register = self.destination(self.operands.first().ok_or(DecodeError::Form)?)?;
        let formula = match (from, to.bits) {
            _ if register.bits <= to.bits.min(from.bits) => copy(),
            (Type::U32, 64) => wide!(|a| a as u32 as u64).by(Rule::Extend { is_signed: false }),
            (Type::S32, 64) => wide!(|a| a as i32 as u64).by(Rule::Extend { is_signed: true }),
            _ => {
                let [first, second] = [from, to].map(extension);
                wide!(|a| second(first(a)))
            }
        };
        self.compute(&[from], Propagation::Bits, formula)
    }

    fn between_floats(
        &mut self,
        (to, target): (Type, Format),
        (from, source): (Type, Format),
    ) -> Decoded {
        require(source != Format::TF32 && (to.is_pair || !from.is_pair))?;
        // These only move bits, so a NaN stays as it is. Widening has nothing to round.
        let is_widening = (source, target) == (Format::BF16, Format::F32);
        if is_widening {
            self.choose(&ROUNDINGS);
        }
        if (is_widening || to == from && to.bits >= 32) && self.modifiers.is_empty() {
            let formula = if is_widening { narrow!(|a| a << 16) } else { copy() };
            return self.compute(&[from], Propagation::Bits, formula);
        }
        let mut mode = self.mode(target);
        if self.take("rna") {
            require((source, target) == (Format::F32, Format::TF32))?;
            mode.rounding = Rounding::NearestAway;
        }
        let conversion = Conversion {
            // `.ftz` applies only to a side that is `f32`, and does nothing on the way to `f16`.
            source: Mode {
                flushes: mode.flushes && source == Format::F32 && target != Format::F16,
                ..Mode::plain(source)
            },
            target: Mode { flushes: mode.flushes && target == Format::F32, ..mode },
            to_whole: self.choose(&TO_WHOLE),
            stays_finite: self.take("satfinite"),
        };
        let (shift, step) = (to.bits - target.bits(), to.bits);
        let one = move |value: u64| conversion.apply(value & low_bits(from.bits)) << shift;
        let formula = || native::conversion(conversion, lane(move |[a, ..]| one(a)));
        if !to.is_pair {
            return self.compute(&[from], Propagation::Whole, formula());
        }
        let sources = self.sources(&[from; 2][..2 - usize::from(from.is_pair)])?;
        let elements = match from.is_pair {
            true => [from.bits, 0].map(|shift| self.element(sources[0], shift, from.bits)),
            false => [sources[0], sources[1]],
        };
        let results =
            elements.map(|element| self.derive(step, &[element], Propagation::Whole, formula()));
        let pair = self.destination(&self.operands[0])?;
        self.set(pair, &results, Propagation::Bits, narrow!(|a, b| a << step | b));
        Ok(())
    }

    /// `cvt.pack.sat`: two clamped integers side by side, under what fits of a third operand.
    fn pack_saturated(&mut self, to: Type, from: Type) -> Decoded {
        require(self.take("sat") && from == Type::S32 && to.is_integer() && to.bits <= 16)?;
        let has_rest = to.bits < 16 && self.take("b32");
        let formula = lane(move |[a, b, rest, _]| {
            let [a, b] = [a, b].map(|value| to.saturate(from.read(value)) & low_bits(to.bits));
            (rest << to.bits | a) << to.bits | b
        });
        self.compute(&[from; 3][..2 + usize::from(has_rest)], Propagation::Whole, formula)
    }
}

/// [`Type::read`], in 64 bits and with no branch.
fn extension(ty: Type) -> impl Fn(u64) -> u64 + Copy {
    let (mask, sign) = (low_bits(ty.bits), u64::from(ty.is_signed()) << (ty.bits - 1));
    move |value| (value & mask ^ sign).wrapping_sub(sign)
}

#[derive(Clone, Copy)]
pub(super) struct Conversion {
    pub source: Mode,
    pub target: Mode,
    pub to_whole: Option<Rounding>,
    /// `.satfinite`
    pub stays_finite: bool,
}

impl Conversion {
    fn apply(self, value: u64) -> u64 {
        let (source, target) = (self.source.format, self.target.format);
        if source.is_nan(value) {
            return self.target.clamp(self.nan(value));
        }
        let real = source.decode(self.source.operand(value));
        let result =
            self.target.result(self.to_whole.map_or(real, |rounding| real.whole(rounding)));
        let is_clamped = self.stays_finite && target.magnitude(result) > target.largest();
        if is_clamped { result & target.sign() | target.largest() } else { result }
    }

    /// A NaN keeps its sign and the top of its payload when either side is `f64`.
    fn nan(self, value: u64) -> u64 {
        let (source, target) = (self.source.format, self.target.format);
        if self.target.rounding == Rounding::NearestAway {
            // A GPU drops the low bits, and takes the result for an infinity to step down from.
            return (value >> (source.bits() - target.bits())) - u64::from(self.stays_finite);
        }
        if source != Format::F64 && target != Format::F64 {
            return target.nan();
        }
        let value = if self.source.flushes { source.nan() } else { value };
        let sign = if value & source.sign() == 0 { 0 } else { target.sign() };
        let payload = value << (64 - source.fraction_bits) >> (64 - target.fraction_bits);
        sign | target.infinity() | target.quiet_bit() | payload
    }
}
