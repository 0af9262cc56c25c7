//! Floats of under 32 bits, as their bits.

#[cfg(feature = "half")]
use half::{bf16, f16};

#[cfg(feature = "half")]
pub fn to_f16(x: f32) -> u16 {
    f16::from_f32(x).to_bits()
}

#[cfg(feature = "half")]
pub fn to_bf16(x: f32) -> u16 {
    bf16::from_f32(x).to_bits()
}

pub fn from_f16(bits: u16) -> f32 {
    let sign = u32::from(bits & 0x8000) << 16;
    let size = u32::from(bits & 0x7fff) << 13;
    // With its digits where an `f32` has them, it is 2^112 times too small.
    let size = match bits & 0x7c00 {
        0x7c00 => size | f32::INFINITY.to_bits(),
        _ => (f32::from_bits(size) * (1u128 << 112) as f32).to_bits(),
    };
    f32::from_bits(sign | size)
}

pub fn from_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

pub fn to_e4m3(x: f32) -> u8 {
    to_byte(x, 3, 448.0, 1.0 / 64.0)
}

pub fn to_e5m2(x: f32) -> u8 {
    to_byte(x, 2, 57344.0, 1.0 / 16384.0)
}

fn to_byte(x: f32, fraction_bits: u32, greatest: f32, least_normal: f32) -> u8 {
    if x.is_nan() {
        return 0x7f;
    }
    let size = x.abs().min(greatest);
    let exponent = size.max(least_normal).to_bits() >> 23;
    let digits = (size / f32::from_bits((exponent - fraction_bits) << 23)).round_ties_even() as u32;
    // The leading digit adds one to the exponent's field, and a carry out of it another.
    let field = exponent - (least_normal.to_bits() >> 23);
    u8::from(x.is_sign_negative()) << 7 | ((field << fraction_bits) + digits) as u8
}

/// It gives the bits of an `f16`.
pub fn from_e4m3(bits: u8) -> u16 {
    let size = match u16::from(bits & 0x7f) {
        0x7f => return 0x7fff,
        0 => 0,
        // A subnormal, which is normal as an `f16`.
        size @ 1..8 => (size << (10 - size.ilog2())) + ((5 + size.ilog2() as u16) << 10),
        size => (size + 64) << 7,
    };
    u16::from(bits & 0x80) << 8 | size
}

/// It gives the bits of an `f16`.
pub fn from_e5m2(bits: u8) -> u16 {
    if bits & 0x7f > 0x7c { 0x7fff } else { u16::from(bits) << 8 }
}

#[cfg(feature = "half")]
pub fn atomic_add_f16(at: &mut u16, value: u16) -> u16 {
    std::mem::replace(at, (f16::from_bits(*at) + f16::from_bits(value)).to_bits())
}

#[cfg(feature = "half")]
pub fn atomic_add_bf16(at: &mut u16, value: u16) -> u16 {
    std::mem::replace(at, (bf16::from_bits(*at) + bf16::from_bits(value)).to_bits())
}
