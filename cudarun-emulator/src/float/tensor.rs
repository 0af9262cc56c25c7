//! The elements of the matrices that tensor cores multiply.

use std::ops::Neg;

use super::{Format, host};
use crate::lanes::{low_bits, sign_extend};

/// The type of a matrix's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Float(Format),
    Signed(u32),
    Unsigned(u32),
}

/// An element, decoded once for all the products that it is in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Factor {
    pub value: f64,
    /// That of its exponent field, so a subnormal has the lowest normal one.
    pub(super) exponent: i32,
}

/// The exponent of a zero, which aligns nothing.
pub(super) const ZERO: i32 = -(1 << 10);
/// The exponent of an infinity or a NaN, which stays the largest even in a product with a zero.
pub(super) const NOT_FINITE: i32 = 1 << 12;

impl Element {
    pub const F16: Self = Self::Float(Format::F16);
    pub const F32: Self = Self::Float(Format::F32);
    pub const F64: Self = Self::Float(Format::F64);
    pub const S32: Self = Self::Signed(32);

    /// The one that PTX spells so.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "f64" => Self::F64,
            "f32" => Self::F32,
            "f16" => Self::F16,
            "tf32" => Self::Float(Format::TF32),
            "bf16" => Self::Float(Format::BF16),
            "e4m3" => Self::Float(Format::E4M3),
            "e5m2" => Self::Float(Format::E5M2),
            "s32" => Self::S32,
            "s8" => Self::Signed(8),
            "u8" => Self::Unsigned(8),
            "s4" => Self::Signed(4),
            "u4" => Self::Unsigned(4),
            "b1" => Self::Unsigned(1),
            _ => return None,
        })
    }

    /// The bits that one takes up in a register or in memory.
    pub fn bits(self) -> u32 {
        match self {
            Self::Float(Format::TF32) => 32,
            Self::Float(format) => format.bits(),
            Self::Signed(bits) | Self::Unsigned(bits) => bits,
        }
    }

    /// Decodes the element in the low bits of `word`. It must be no `f64` or `s32`.
    #[inline(always)]
    pub fn factor(self, word: u64) -> Factor {
        // The widest formats are the top of an `f32`.
        let single = match self {
            Self::Signed(bits) => return Factor::whole(sign_extend(word, bits)),
            Self::Unsigned(bits) => return Factor::whole((word & low_bits(bits)) as i64),
            Self::F32 => word as u32,
            Self::Float(Format::TF32) => word as u32 >> 13 << 13,
            Self::Float(Format::BF16) => (word as u32) << 16,
            Self::F16 => return Factor::half(word as u32),
            Self::Float(format) => return Factor::narrow(format, word),
        };
        let exponent = match single >> 23 & 0xFF {
            0 if single << 1 == 0 => ZERO,
            0 => -126,
            0xFF => NOT_FINITE,
            field => field as i32 - 127,
        };
        Factor { value: f32::from_bits(single).into(), exponent }
    }
}

impl Factor {
    /// An 8-bit float as an `f16`, in which it may no longer be subnormal.
    pub fn to_f16(self) -> Self {
        if matches!(self.exponent, ZERO | NOT_FINITE) {
            return self;
        }
        let exponent = (self.value.to_bits() >> 52 & 0x7FF) as i32 - 1023;
        Self { exponent: exponent.max(-14), ..self }
    }

    #[inline(always)]
    fn half(bits: u32) -> Self {
        let exponent = match bits >> 10 & 0x1F {
            0 if bits & 0x7FFF == 0 => ZERO,
            0 => -14,
            0x1F => NOT_FINITE,
            field => field as i32 - 15,
        };
        Self { value: host::from_half(bits) as f64, exponent }
    }

    fn narrow(format: Format, bits: u64) -> Self {
        let (magnitude, point) = (format.magnitude(bits), format.fraction_bits);
        let field = (magnitude >> point) as i32;
        let exponent = field.max(1) - format.bias();
        let digits = magnitude & low_bits(point) | u64::from(field != 0) << point;
        let (value, exponent) = match magnitude {
            0 => (0.0, ZERO),
            _ if magnitude <= format.largest() => {
                (digits as i32 as f64 * power_of_two(exponent - point as i32), exponent)
            }
            _ => (if format.is_nan(bits) { f64::NAN } else { f64::INFINITY }, NOT_FINITE),
        };
        Self { value: if bits & format.sign() == 0 { value } else { -value }, exponent }
    }

    fn whole(value: i64) -> Self {
        Self { value: value as f64, exponent: 0 }
    }
}

impl Neg for Factor {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

#[inline(always)]
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
