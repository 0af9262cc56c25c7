//! What the host's own floats can do of a GPU's arithmetic, in steps that have no branches and so vectorise.
//!
//! A function that gives a pair is right unless the second part, its *doubt*, is true.

use super::Rounding;

pub const SIGN: u32 = 1 << 31;
/// The only `f32` NaN that a GPU computes.
pub const NAN: u32 = !SIGN;
const INFINITY: u32 = 0x7F80_0000;
const LEAST_NORMAL: u32 = 0x0080_0000;
/// The bits of an `f64`'s fraction that an `f32` has no room for.
pub const EXCESS: u32 = (1 << 29) - 1;
/// How much greater the exponent field of an `f32` is than that of an equal `f16`.
const REBIAS: u32 = (127 - 15) << 23;
/// 2^-14
const LEAST_NORMAL_HALF: u32 = REBIAS + LEAST_NORMAL;

#[inline(always)]
pub fn is_nan(bits: u32) -> bool {
    (bits & !SIGN) as i32 > INFINITY as i32
}

/// Whether an `f32` is subnormal, or may have been rounded up from there.
#[inline(always)]
pub fn is_tiny(bits: u32) -> bool {
    (bits & !SIGN).wrapping_sub(1) < LEAST_NORMAL
}

#[inline(always)]
pub fn flush(bits: u32) -> u32 {
    if bits & INFINITY == 0 { bits & SIGN } else { bits }
}

#[inline(always)]
pub fn single(bits: u32) -> f64 {
    f32::from_bits(bits) as f64
}

/// The bits that a GPU gives for a result.
#[inline(always)]
pub fn canonical(value: f32) -> u32 {
    if value.is_nan() { NAN } else { value.to_bits() }
}

/// The `f32` nearest to the reciprocal of a square root. To refine the `f32`s' own answer is quicker than to
/// divide `f64`s.
#[inline(always)]
pub fn reciprocal_root(a: u32) -> (u32, bool) {
    // How far from a tie, in an `f64`'s lowest bits, the errors cannot reach.
    const MARGIN: u32 = 64;
    let rough = (1.0 / f32::from_bits(a).sqrt()) as f64;
    let error = 1.0 - single(a) * rough * rough;
    let refined = rough + rough * error * (0.5 + 0.375 * error);
    let is_near_tie =
        (refined.to_bits() as u32).wrapping_sub(EXCESS / 2 - MARGIN) & EXCESS < 2 * MARGIN;
    ((refined as f32).to_bits(), is_near_tie | refined.is_nan())
}

/// Which values a rounding moves to the neighbour that is further from zero, or that is nearer.
#[derive(Clone, Copy)]
pub struct Direction {
    is_directed: bool,
    grows_positive: bool,
    grows_negative: bool,
}

impl Direction {
    pub fn of(rounding: Rounding) -> Self {
        Self {
            is_directed: rounding != Rounding::Nearest,
            grows_positive: rounding == Rounding::Up,
            grows_negative: rounding == Rounding::Down,
        }
    }

    #[inline(always)]
    fn grows(self, is_negative: bool) -> bool {
        is_negative & self.grows_negative | !is_negative & self.grows_positive
    }

    /// `a * b + c` on `f32`s, for a directed rounding. The product is exact in an `f64`.
    #[inline(always)]
    pub fn multiply_add(self, a: u32, b: u32, c: u32) -> (u32, bool) {
        let (product, c) = (single(a) * single(b), single(c));
        let sum = product + c;
        let cut = (f64::from_bits(sum.to_bits() & !(EXCESS as u64)) as f32).to_bits();
        let is_cut = sum.to_bits() as u32 & EXCESS != 0;
        let is_exact = (sum - product == c) & (sum - c == product);
        let is_normal = (cut & !SIGN).wrapping_sub(LEAST_NORMAL + 1) < INFINITY - LEAST_NORMAL - 1;
        let step = (is_cut & self.grows(cut & SIGN != 0)) as u32;
        (cut.wrapping_add(step), !is_normal | !is_cut & !is_exact)
    }

    /// Rounds to a whole number.
    #[inline(always)]
    pub fn whole(self, value: f64) -> (f64, bool) {
        // From this size on, an `f64` has no fraction.
        const WHOLE: f64 = (1u64 << 52) as f64;
        let (size, grows) = (value.abs(), self.grows(value < 0.0));
        let nearest = size + WHOLE - WHOLE;
        let up = if self.is_directed & grows & (nearest < size) { 1.0 } else { 0.0 };
        let down = if self.is_directed & !grows & (nearest > size) { 1.0 } else { 0.0 };
        ((nearest + up - down).copysign(value), (size >= WHOLE) | value.is_nan())
    }
}

/// The low word of a whole number whose size is below 2^51.
#[inline(always)]
pub fn low_word(whole: f64) -> u32 {
    (whole + (3u64 << 51) as f64).to_bits() as u32
}

/// The `f32` that equals the `f16` in the low bits of a word.
#[inline(always)]
pub fn from_half(half: u32) -> f32 {
    let (shifted, exponent) = ((half & 0x7FFF) << 13, half & 0x7C00);
    let normal = shifted + if exponent == 0x7C00 { 2 * REBIAS } else { REBIAS };
    let subnormal = f32::from_bits(shifted + LEAST_NORMAL_HALF) - f32::from_bits(LEAST_NORMAL_HALF);
    f32::from_bits(if exponent == 0 { subnormal.to_bits() } else { normal } | half << 16 & SIGN)
}

/// The nearest `f16`.
#[inline(always)]
pub fn to_half(bits: u32) -> u32 {
    let size = bits & !SIGN;
    // Beside a half, the lowest bit of an `f32` is worth that of a subnormal `f16`.
    let subnormal = (f32::from_bits(size) + 0.5).to_bits().wrapping_sub(0x3F00_0000);
    let normal = round_off(size.wrapping_sub(REBIAS), 13);
    let finite = if (size as i32) < LEAST_NORMAL_HALF as i32 { subnormal } else { normal };
    let magnitude = if finite as i32 > 0x7C00 { 0x7C00 } else { finite };
    if is_nan(bits) { 0x7FFF } else { magnitude | (bits & SIGN) >> 16 }
}

#[inline(always)]
pub fn from_brain(brain: u32) -> f32 {
    f32::from_bits(brain << 16)
}

/// The nearest `bf16`.
#[inline(always)]
pub fn to_brain(bits: u32) -> u32 {
    if is_nan(bits) { 0x7FFF } else { round_off(bits, 16) }
}

/// Drops the lowest `count` bits, to nearest and with ties to even.
#[inline(always)]
fn round_off(bits: u32, count: u32) -> u32 {
    bits.wrapping_add((1 << (count - 1)) - 1 + (bits >> count & 1)) >> count
}

/// An `f32` that rounds to 16 bits as `a * b + c` does, for operands that came from 16 bits.
#[inline(always)]
pub fn narrow_multiply_add(a: f32, b: f32, c: f32) -> (u32, bool) {
    let product = a * b;
    let sum = product + c;
    let is_exact = (sum - product == c) & (sum - c == product);
    let has_lost_bits = (product.abs() <= f32::MIN_POSITIVE) & (a != 0.0) & (b != 0.0);
    // An infinity or a NaN is never exact, and has no low bits.
    (sum.to_bits(), has_lost_bits | !is_exact & (sum.to_bits() & 0xFFF == 0))
}
