//! Binary float formats, and rounding into them.

use super::real::{Magnitude, Real};
use crate::lanes::low_bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    /// To nearest, with ties away from zero.
    NearestAway,
    Zero,
    Down,
    Up,
}

impl Rounding {
    /// Drops the lowest `shift` bits of a magnitude.
    pub(super) fn shift(self, is_negative: bool, magnitude: u128, shift: u32) -> u128 {
        let kept = magnitude.unbounded_shr(shift);
        let dropped = magnitude - kept.unbounded_shl(shift);
        if dropped == 0 {
            return kept;
        }
        let half = 1u128.checked_shl(shift - 1);
        let is_up = match self {
            Self::Nearest => {
                half.is_some_and(|half| dropped > half || dropped == half && kept & 1 == 1)
            }
            Self::NearestAway => half.is_some_and(|half| dropped >= half),
            Self::Zero => false,
            Self::Down => is_negative,
            Self::Up => !is_negative,
        };
        kept + u128::from(is_up)
    }

    fn overflows_to_infinity(self, is_negative: bool) -> bool {
        self.shift(is_negative, 3, 2) == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u32,
    pub fraction_bits: u32,
}

impl Format {
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    pub const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub const TF32: Self = Self { exponent_bits: 8, fraction_bits: 10 };
    pub const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };
    /// It has no infinity, and only its highest magnitude is NaN.
    pub const E4M3: Self = Self { exponent_bits: 4, fraction_bits: 3 };

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn magnitude(self, value: u64) -> u64 {
        value & (self.sign() - 1)
    }

    pub fn infinity(self) -> u64 {
        low_bits(self.exponent_bits) << self.fraction_bits
    }

    pub fn largest(self) -> u64 {
        if self == Self::E4M3 { self.nan() - 1 } else { self.infinity() - 1 }
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    /// The NaN that a GPU gives at every width but 64 bits.
    pub fn nan(self) -> u64 {
        self.sign() - 1
    }

    pub fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits - 1)
    }

    pub fn is_nan(self, value: u64) -> bool {
        self.magnitude(value) > self.infinity().max(self.largest())
    }

    pub fn is_subnormal(self, value: u64) -> bool {
        (1..1 << self.fraction_bits).contains(&self.magnitude(value))
    }

    /// Turns a subnormal into a zero of the same sign.
    pub fn flush(self, value: u64) -> u64 {
        if self.is_subnormal(value) { value & self.sign() } else { value }
    }

    /// A number that sorts as the value does, with -0 just below +0.
    pub fn rank(self, value: u64) -> i64 {
        let magnitude = self.magnitude(value) as i64;
        if value & self.sign() == 0 { magnitude } else { !magnitude }
    }

    pub(super) fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The exponent of a subnormal's lowest bit.
    fn lowest_exponent(self) -> i32 {
        1 - self.bias() - self.fraction_bits as i32
    }

    pub fn decode(self, value: u64) -> Real {
        let bits = self.magnitude(value);
        let (field, fraction) = (bits >> self.fraction_bits, bits & low_bits(self.fraction_bits));
        let magnitude = match field {
            _ if self.is_nan(value) => Magnitude::Nan,
            _ if bits > self.largest() => Magnitude::Infinite,
            0 => Magnitude::new(fraction.into(), self.lowest_exponent()),
            _ => Magnitude::new(
                (fraction | 1 << self.fraction_bits).into(),
                self.lowest_exponent() + field as i32 - 1,
            ),
        };
        Real { is_negative: value & self.sign() != 0, magnitude }
    }

    pub fn encode(self, real: Real, rounding: Rounding) -> u64 {
        let sign = if real.is_negative { self.sign() } else { 0 };
        let beyond = self.largest() + 1;
        let (digits, exponent) = match real.magnitude {
            Magnitude::Nan => return self.nan(),
            Magnitude::Infinite if self == Self::E4M3 => return sign | self.largest(),
            Magnitude::Infinite => return sign | beyond,
            Magnitude::Zero => return sign,
            Magnitude::Finite { digits, exponent } => (digits, exponent),
        };
        let top = exponent + digits.ilog2() as i32;
        let lowest = (top - self.fraction_bits as i32).max(self.lowest_exponent());
        let kept = match lowest - exponent {
            shift @ 1.. => rounding.shift(real.is_negative, digits, shift as u32),
            shift => digits << -shift,
        };
        // The leading digit adds one to the exponent field, and a carry out of it another.
        let bits = (((lowest - self.lowest_exponent()) as u128) << self.fraction_bits) + kept;
        let is_infinite = self != Self::E4M3 && rounding.overflows_to_infinity(real.is_negative);
        sign | bits.min((if is_infinite { beyond } else { self.largest() }).into()) as u64
    }

    /// Whether `real` is below the normal range even once it is rounded to the full precision.
    pub fn is_tiny(self, real: Real, rounding: Rounding) -> bool {
        let Magnitude::Finite { digits, exponent } = real.magnitude else { return false };
        let shift = digits.ilog2().saturating_sub(self.fraction_bits);
        let rounded = rounding.shift(real.is_negative, digits, shift);
        exponent + ((shift + rounded.ilog2()) as i32) < 1 - self.bias()
    }

    /// Every format's values fit, apart from a NaN's payload.
    pub fn to_f64(self, value: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(value),
            Self::F32 => f32::from_bits(value as u32).into(),
            _ => f64::from_bits(Self::F64.encode(self.decode(value), Rounding::Nearest)),
        }
    }

    pub fn nearest(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => self.nan(),
            Self::F32 => (value as f32).to_bits().into(),
            _ => self.encode(Self::F64.decode(value.to_bits()), Rounding::Nearest),
        }
    }
}
