//! The rows' results on constants, where they take more than a line.

use crate::rust::ir::Type;
use crate::rust::ir::eval::{real, rounded, signed};

/// The products of each field of `a`, which has `width` bits, and a byte of `b`, plus an accumulator.
fn dot([a, b, accumulator]: [u64; 3], width: u32, are_signed: [bool; 2]) -> u64 {
    let field = |word: u64, width: u32, index: u32, is_signed| {
        let top = word << (64 - width * (index + 1));
        if is_signed { top as i64 >> (64 - width) } else { (top >> (64 - width)) as i64 }
    };
    let product = |index| field(a, width, index, are_signed[0]) * field(b, 8, index, are_signed[1]);
    accumulator.wrapping_add_signed((0..32 / width).map(product).sum())
}

pub fn dp4a(operands: [u64; 3], are_signed: [bool; 2]) -> u64 {
    dot(operands, 8, are_signed)
}

pub fn dp2a(operands: [u64; 3], are_signed: [bool; 2]) -> u64 {
    dot(operands, 16, are_signed)
}

pub fn permute(_: Type, [a, b, selector]: [u64; 3]) -> u64 {
    let pick = |digit: u64| {
        let byte = (b << 32 | a).to_le_bytes()[digit as usize % 8];
        if digit & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    };
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| pick(selector >> shift))).into()
}

pub fn byte_distances(a: u64, b: u64) -> [u8; 4] {
    [0, 8, 16, 24].map(|shift| ((a >> shift) as u8).abs_diff((b >> shift) as u8))
}

pub fn signed_mul_high(ty: Type, [a, b, _]: [u64; 3]) -> u64 {
    ((i128::from(signed(ty, a)) * i128::from(signed(ty, b))) >> ty.bits()) as u64
}

pub fn carry(ty: Type, operands: [u64; 3]) -> u64 {
    (operands.map(u128::from).iter().sum::<u128>() >> ty.bits()) as u64
}

pub fn fma(ty: Type, operands: [u64; 3]) -> u64 {
    let [a, b, c] = operands.map(|bits| real(ty, bits));
    let single = || (a as f32).mul_add(b as f32, c as f32).into();
    rounded(ty, if ty == Type::F32 { single() } else { a.mul_add(b, c) })
}

pub fn to_f16(ty: Type, [bits, ..]: [u64; 3]) -> u64 {
    let value = real(ty, bits);
    if value.is_nan() {
        return 0x7fff;
    }
    let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(-14, 16);
    // A significand that rounds up to 2048 carries into the exponent, as it should.
    let significand = (value.abs() * 2f64.powi(10 - exponent)).round_ties_even().min(4096.0) as u64;
    let size = (((exponent + 14) as u64) << 10) + significand;
    u64::from(value.is_sign_negative()) << 15 | size.min(0x7c00)
}

/// The `f16` with an 8-bit float's value.
pub fn widened(value: f32) -> u64 {
    to_f16(Type::F32, [value.to_bits().into(), 0, 0])
}

pub fn from_f16(_: Type, [bits, ..]: [u64; 3]) -> u64 {
    let size = match ((bits >> 10 & 31) as i32, bits & 1023) {
        (31, 0) => f64::INFINITY,
        (31, _) => f64::NAN,
        (0, fraction) => fraction as f64 * 2f64.powi(-24),
        (exponent, fraction) => (fraction + 1024) as f64 * 2f64.powi(exponent - 25),
    };
    rounded(Type::F32, if bits & 0x8000 == 0 { size } else { -size })
}

pub fn to_bf16(ty: Type, [bits, ..]: [u64; 3]) -> u64 {
    if real(ty, bits).is_nan() { 0x7fff } else { (bits + 0x7fff + (bits >> 16 & 1)) >> 16 }
}
