//! The arithmetic of an H100's tensor cores: a dot product that is added to a sum.
//!
//! The products are exact. They and the sum are then aligned to the largest exponent among them, cut
//! off a fixed number of bits below it, added exactly, and rounded once.

use std::ops::Neg;

use super::format::{Format, Rounding};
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
        // The widest formats are the top of an `f32`.
        let single = match self {
            Self::Signed(bits) => return Factor::whole(sign_extend(word, bits)),
            Self::Unsigned(bits) => return Factor::whole((word & low_bits(bits)) as i64),
            Self::F32 => word as u32,
            Self::Float(Format::TF32) => word as u32 >> 13 << 13,
            Self::Float(Format::BF16) => (word as u32) << 16,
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

// The loops count by hand, which keeps them quick in a build with few optimisations.
impl Dot {
    /// The bits of `a · b + sum`, where `sum` is in the low bits of its word.
    pub fn add(self, a: &[Factor], b: &[Factor], sum: u64) -> u64 {
        let Element::Float(format) = self.sum else {
            let add = if self.saturates { i32::saturating_add } else { i32::wrapping_add };
            return u64::from(add(sum as i32, scaled_products(a, b, 1.0) as i32) as u32);
        };
        let sum = self.sum.factor(sum);
        let (mut top, mut term) = (sum.exponent.max(LOWEST_ALIGNMENT), 0);
        while term < a.len() && term < b.len() {
            let exponent = a[term].exponent.wrapping_add(b[term].exponent);
            top = if exponent > top { exponent } else { top };
            term += 1;
        }
        if top >= NOT_FINITE + ZERO {
            let products = a.iter().zip(b).map(|(a, b)| a.value * b.value);
            return format.nearest(products.sum::<f64>() + sum.value);
        }

        let (aligned_bits, kept_bits) = if self.factors.bits() == 8 { (13, 13) } else { (25, 23) };
        let scale = power_of_two(aligned_bits - top);
        let total = scaled_products(a, b, scale) + (sum.value * scale) as i64;
        let total = total as f64 * power_of_two(top - aligned_bits);
        // An `f32` is cut off too. Unlike other sums that round towards zero, it overflows to infinity.
        let bits = if format == Format::F16 {
            format.nearest(total)
        } else if total.abs() >= f32::MIN_POSITIVE.into() {
            let cut = f64::from_bits(total.to_bits() & !low_bits(52 - kept_bits));
            return (cut as f32).to_bits().into();
        } else {
            let subnormal = format.encode(Format::F64.decode(total.to_bits()), Rounding::Zero);
            subnormal & !low_bits(23 - kept_bits)
        };
        // No result is -0.
        if format.magnitude(bits) == 0 { 0 } else { bits }
    }
}

/// The sum of the whole parts of the products times `scale`.
#[inline(always)]
fn scaled_products(a: &[Factor], b: &[Factor], scale: f64) -> i64 {
    let (mut total, mut term) = (0i64, 0);
    while term < a.len() && term < b.len() {
        total = total.wrapping_add((a[term].value * b[term].value * scale) as i32 as i64);
        term += 1;
    }
    total
}

#[inline(always)]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
