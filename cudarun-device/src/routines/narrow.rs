//! Floats of under 32 bits. Each is in the low bits of a word, and the rest of an operand's bits do not count.

use super::format::Single;
use crate::intrinsics::select;

/// The size nearest to `x`, in a format with so many bits of fraction whose least normal number is `2^least`.
fn narrowed(x: f32, fraction_bits: u32, least: i32, greatest: f32) -> u32 {
    let (size, least) = (Single::size(x).min(greatest.to_bits()), Single::power(least).to_bits());
    let (power, cut) = ((size & Single::INFINITY).max(least), 23 - fraction_bits);
    // A sum with this rounds at the right digit, of a subnormal too.
    let step = power + (cut << 23);
    (f32::from_bits(size) + f32::from_bits(step)).to_bits() - step + ((power - least) >> cut)
}

pub fn to_f16(x: f32) -> u32 {
    select(x.is_nan(), 0x7fff, narrowed(x, 10, -14, 65536.0) | Single::sign(x) >> 16)
}

pub fn from_f16(bits: u32) -> f32 {
    let size = bits & 0x7fff;
    let normal = (size << 13) + select(size >= 0x7c00, 224 << 23, 112 << 23);
    let subnormal = (size as f32 * Single::power(-24)).to_bits();
    f32::from_bits(select(size < 0x400, subnormal, normal) | (bits & 0x8000) << 16)
}

pub fn to_bf16(x: f32) -> u32 {
    let bits = x.to_bits();
    select(x.is_nan(), 0x7fff, bits.wrapping_add(0x7fff + (bits >> 16 & 1)) >> 16)
}

pub fn from_bf16(bits: u32) -> f32 {
    f32::from_bits(bits << 16)
}

pub fn to_e4m3(x: f32) -> u32 {
    select(x.is_nan(), 0x7f, narrowed(x, 3, -6, 448.0) | Single::sign(x) >> 24)
}

/// It gives the bits of an `f16`.
pub fn from_e4m3(bits: u32) -> u32 {
    let size = bits & 0x7f;
    let subnormal = ((size as f32).to_bits() >> 13).saturating_sub((112 + 9) << 10);
    let half = select(size < 8, subnormal, (size + 64) << 7) | (bits & 0x80) << 8;
    select(size == 0x7f, 0x7fff, half)
}

pub fn to_e5m2(x: f32) -> u32 {
    select(x.is_nan(), 0x7f, narrowed(x, 2, -14, 57344.0) | Single::sign(x) >> 24)
}

/// It gives the bits of an `f16`.
pub fn from_e5m2(bits: u32) -> u32 {
    select(bits & 0x7f > 0x7c, 0x7fff, (bits & 0xff) << 8)
}
