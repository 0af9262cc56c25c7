//! Integers of 128 bits, computed in two words.
//!
//! The kernel compiler holds such a number as its [`Halves`], and calls these functions by name for the
//! operators, casts and intrinsics that the GPU lacks. So no body may use that operator on 128 bits itself.

use crate::intrinsics::{mul_high, select};

/// The low word, and then the high one.
pub type Halves = (u64, u64);

const TWO_TO_64: f64 = 18446744073709551616.0;

fn halves(value: u128) -> Halves {
    (value as u64, (value >> 64) as u64)
}

pub fn add(a: Halves, b: Halves) -> Halves {
    let low = a.0 + b.0;
    (low, a.1 + b.1 + (low < a.0) as u64)
}

pub fn sub(a: Halves, b: Halves) -> Halves {
    (a.0 - b.0, a.1 - b.1 - (a.0 < b.0) as u64)
}

pub fn mul(a: Halves, b: Halves) -> Halves {
    (a.0 * b.0, mul_high(a.0, b.0) + a.0 * b.1 + a.1 * b.0)
}

pub fn shl(a: Halves, count: u32) -> Halves {
    let (low, high) = (a.0 << count, a.1 << count | a.0 >> 1 >> !count);
    select(count & 64 == 0, (low, high), (0, low))
}

pub fn shr(a: Halves, count: u32) -> Halves {
    let (low, high) = (a.0 >> count | a.1 << 1 << !count, a.1 >> count);
    select(count & 64 == 0, (low, high), (high, 0))
}

pub fn signed_shr(a: Halves, count: u32) -> Halves {
    let (low, high) = (a.0 >> count | a.1 << 1 << !count, (a.1 as i64 >> count) as u64);
    select(count & 64 == 0, (low, high), (high, (a.1 as i64 >> 63) as u64))
}

pub fn equals(a: Halves, b: Halves) -> bool {
    (a.0 == b.0) & (a.1 == b.1)
}

pub fn less(a: Halves, b: Halves) -> bool {
    (a.1 < b.1) | (a.1 == b.1) & (a.0 < b.0)
}

pub fn signed_less(a: Halves, b: Halves) -> bool {
    ((a.1 as i64) < b.1 as i64) | (a.1 == b.1) & (a.0 < b.0)
}

fn negated_if(negates: bool, a: Halves) -> Halves {
    select(negates, sub((0, 0), a), a)
}

fn is_negative(a: Halves) -> bool {
    (a.1 as i64) < 0
}

fn magnitude(a: Halves) -> Halves {
    negated_if(is_negative(a), a)
}

/// A divisor of one word, prepared as in Möller and Granlund's "Improved division by invariant integers".
/// Preparing has no branch, so it moves out of a loop, and costs nothing for a constant.
#[derive(Clone, Copy)]
struct Divisor {
    shift: u32,
    /// The divisor, shifted until its top bit is set.
    normal: u64,
    /// `(2^128 - 1) / normal - 2^64`
    reciprocal: u64,
}

impl Divisor {
    fn new(divisor: u64) -> Self {
        let shift = divisor.leading_zeros() & 63;
        let normal = divisor << shift;
        // Newton's method takes it from 11 bits to 21, 34 and 64, and the last step makes it exact.
        let (top, is_odd) = ((normal >> 24) + 1, normal & 1);
        let first = (0x7fd00 / ((normal >> 55) as u32 | 256)) as u64;
        let second = (first << 11) - ((first * first * top) >> 40) - 1;
        let third = (second << 13) + ((second * ((1 << 60) - second * top)) >> 47);
        let error = (third >> 1) * is_odd - third * ((normal >> 1) + is_odd);
        let near = (third << 31) + (mul_high(third, error) >> 1);
        let excess = add(mul((near, 0), (normal, 0)), (normal, normal)).1;
        Self { shift, normal, reciprocal: near - excess }
    }

    /// The quotient and the remainder of a number whose high word is less than the divisor.
    fn divide(self, a: Halves) -> (u64, u64) {
        let a = shl(a, self.shift);
        let (fraction, guess) = add(mul((self.reciprocal, 0), (a.1, 0)), a);
        let rest = a.0 - (guess + 1) * self.normal;
        let (quotient, rest) =
            select(rest > fraction, (guess, rest + self.normal), (guess + 1, rest));
        let (quotient, rest) =
            select(rest >= self.normal, (quotient + 1, rest - self.normal), (quotient, rest));
        (quotient, rest >> self.shift)
    }
}

/// The quotient and the remainder. The compiler has checked the divisor.
pub fn divide(a: Halves, b: Halves) -> (Halves, Halves) {
    if b.1 == 0 {
        let divisor = Divisor::new(b.0);
        // A product of two residues needs only the second step.
        let (high, rest) = if a.1 < b.0 { (0, a.1) } else { divisor.divide((a.1, 0)) };
        let (low, rest) = divisor.divide((a.0, rest));
        return ((low, high), (rest, 0));
    }
    // The divisor's top 64 bits give a quotient that is right, or one too many.
    let shift = b.1.leading_zeros() & 63;
    let guess = Divisor::new(shl(b, shift).1).divide(shr(a, 1)).0 >> (63 - shift);
    let quotient = guess.saturating_sub(1);
    let rest = sub(a, mul((quotient, 0), b));
    select(less(rest, b), ((quotient, 0), rest), ((quotient + 1, 0), sub(rest, b)))
}

pub fn signed_divide(a: Halves, b: Halves) -> (Halves, Halves) {
    let (quotient, rest) = divide(magnitude(a), magnitude(b));
    (negated_if(is_negative(a) != is_negative(b), quotient), negated_if(is_negative(a), rest))
}

pub fn count_ones(a: Halves) -> u32 {
    a.0.count_ones() + a.1.count_ones()
}

pub fn leading_zeros(a: Halves) -> u32 {
    select(a.1 == 0, 64 + a.0.leading_zeros(), a.1.leading_zeros())
}

pub fn reverse_bits(a: Halves) -> Halves {
    (a.1.reverse_bits(), a.0.reverse_bits())
}

pub fn add_saturating(a: Halves, b: Halves) -> Halves {
    let sum = add(a, b);
    select(less(sum, a), (u64::MAX, u64::MAX), sum)
}

/// A word that rounds to a float as the whole does, and the power of two to multiply that by.
fn significand(a: Halves) -> (u64, u32) {
    let shift = a.1.leading_zeros();
    let (dropped, top) = shl(a, shift);
    (top | (dropped != 0) as u64, 64 - shift)
}

pub fn to_f32(a: Halves) -> f32 {
    let (top, power) = significand(a);
    top as f32 * f32::from_bits((127 + power) << 23)
}

pub fn to_f64(a: Halves) -> f64 {
    let (top, power) = significand(a);
    top as f64 * f64::from_bits((1023 + power as u64) << 52)
}

pub fn signed_to_f32(a: Halves) -> f32 {
    let size = to_f32(magnitude(a));
    select(is_negative(a), -size, size)
}

pub fn signed_to_f64(a: Halves) -> f64 {
    let size = to_f64(magnitude(a));
    select(is_negative(a), -size, size)
}

pub fn from_f64(x: f64) -> Halves {
    let high = (x * (1.0 / TWO_TO_64)) as u64;
    (select(high == u64::MAX, u64::MAX, (x - high as f64 * TWO_TO_64) as u64), high)
}

pub fn signed_from_f64(x: f64) -> Halves {
    let size = from_f64(x.abs());
    let limit = select(x < 0.0, (0, 1 << 63), (u64::MAX, u64::MAX >> 1));
    select(is_negative(size), limit, negated_if(x < 0.0, size))
}

/// The high half of the product of 256 bits.
pub fn product_high(a: u128, b: u128) -> u128 {
    let ((a_low, a_high), (b_low, b_high)) = (halves(a), halves(b));
    let first = a_high as u128 * b_low as u128 + mul_high(a_low, b_low) as u128;
    let second = a_low as u128 * b_high as u128 + first as u64 as u128;
    a_high as u128 * b_high as u128 + (first >> 64) + (second >> 64)
}

pub fn isqrt(a: u128) -> u128 {
    // One step of Newton's method from the float's root gives the answer, or one too many.
    let near = ((a as f64).sqrt() as u64).max(1) as u128;
    let root = ((near + a / near) >> 1).min(u64::MAX as u128);
    root - (root * root > a) as u128
}
