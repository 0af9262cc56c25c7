//! The arithmetic of an H100's tensor cores: a dot product that is added to a sum.
//!
//! The products are exact. They and the sum are then aligned to the largest exponent among them, cut
//! off a fixed number of bits below it, added exactly, and rounded once.

use std::ops::Neg;

use super::format::{Format, Rounding};
use super::real::{Magnitude, Real};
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
    pub value: f32,
    /// That of its exponent field, so a subnormal has the lowest normal one.
    exponent: i32,
}

/// The exponent of a zero, which aligns nothing.
const ZERO: i32 = -(1 << 10);
/// The exponent of an infinity or a NaN, which stays the largest even in a product with a zero.
const NOT_FINITE: i32 = 1 << 12;
/// Nothing is aligned to a lower exponent.
const LOWEST_ALIGNMENT: i32 = -133;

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
    #[inline]
    pub fn factor(self, word: u64) -> Factor {
        let (format, bits) = match self {
            Self::Signed(bits) => return Factor::whole(sign_extend(word, bits)),
            Self::Unsigned(bits) => return Factor::whole((word & low_bits(bits)) as i64),
            Self::Float(Format::TF32) => (Format::TF32, word >> 13),
            Self::Float(format) => (format, word),
        };
        let (magnitude, point) = (format.magnitude(bits), format.fraction_bits);
        let field = (magnitude >> point) as i32;
        let exponent = field.max(1) - format.bias();
        let digits = magnitude & low_bits(point) | u64::from(field != 0) << point;
        let (value, exponent) = match magnitude {
            0 => (0.0, ZERO),
            _ if format.is_nan(bits) => (f32::NAN, NOT_FINITE),
            _ if magnitude > format.largest() => (f32::INFINITY, NOT_FINITE),
            _ => ((digits as f64 * power_of_two(exponent - point as i32)) as f32, exponent),
        };
        Factor { value: if bits & format.sign() == 0 { value } else { -value }, exponent }
    }
}

impl Factor {
    /// An 8-bit float as an `f16`, in which it may no longer be subnormal.
    pub fn to_f16(self) -> Self {
        if matches!(self.exponent, ZERO | NOT_FINITE) {
            return self;
        }
        let exponent = (self.value.to_bits() >> 23 & 0xFF) as i32 - Format::F32.bias();
        Self { exponent: exponent.max(1 - Format::F16.bias()), ..self }
    }

    fn whole(value: i64) -> Self {
        Self { value: value as f32, exponent: 0 }
    }
}

impl Neg for Factor {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

/// What one step of a tensor core computes.
#[derive(Clone, Copy)]
pub(crate) struct Dot {
    /// The type of the factors on either side.
    pub factors: Element,
    /// `f32`, `f16` or `s32`.
    pub sum: Element,
    /// Whether an integer sum stops at its limits. Otherwise it wraps.
    pub saturates: bool,
}

impl Dot {
    /// The bits of `a · b + sum`, where `sum` is in the low bits of its word.
    pub fn add(self, a: &[Factor], b: &[Factor], sum: u64) -> u64 {
        let pairs = a.iter().zip(b);
        let Element::Float(format) = self.sum else {
            let products = pairs.map(|(a, b)| (a.value * b.value) as i32).sum();
            let add = if self.saturates { i32::saturating_add } else { i32::wrapping_add };
            return u64::from(add(sum as i32, products) as u32);
        };
        let sum = self.sum.factor(sum);
        let top = pairs.clone().fold(sum.exponent, |top, (a, b)| top.max(a.exponent + b.exponent));
        let products = pairs.map(|(a, b)| f64::from(a.value) * f64::from(b.value));
        if top >= NOT_FINITE + ZERO {
            return format.nearest(products.sum::<f64>() + f64::from(sum.value));
        }

        let is_narrow = self.factors.bits() == 8;
        let exponent = top.max(LOWEST_ALIGNMENT) - if is_narrow { 13 } else { 25 };
        let scale = power_of_two(-exponent);
        let cut = |term: f64| i64::from((term * scale) as i32);
        let total = products.map(cut).sum::<i64>() + cut(sum.value.into());
        let magnitude = Magnitude::new(total.unsigned_abs().into(), exponent);
        let total = Real { is_negative: total < 0, magnitude };
        if format == Format::F16 {
            return format.encode(total, Rounding::Nearest);
        }
        // It is cut off too, but unlike other sums that round towards zero, it overflows.
        let bits = format.encode(total, Rounding::Zero);
        let overflows = matches!(magnitude, Magnitude::Finite { digits, .. }
            if digits.ilog2() as i32 + exponent > format.bias());
        if overflows { bits + 1 } else { bits & !low_bits(if is_narrow { 10 } else { 0 }) }
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
