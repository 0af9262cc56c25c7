//! Arithmetic on `f32` that keeps subnormals, from instructions that do not.

use super::format::{Double, Single};
use super::fused::fma_f32;
use crate::intrinsics::{cold, select};

/// The size of the least normal number.
const NORMAL: u32 = 1 << 23;
/// Adding this to the size of a normal number multiplies it by 2^149, so that it counts least subnormals.
const TO_UNITS: u32 = 149 << 23;

fn is_subnormal(x: f32) -> bool {
    Single::size(x).wrapping_sub(1) < NORMAL - 1
}

/// Unless both are tiny, a subnormal one counts for no more than a zero in a sum or a comparison.
fn are_tiny(a: f32, b: f32) -> bool {
    Single::size(a).max(Single::size(b)) < Single::power(-100).to_bits()
}

/// A tiny number, in least subnormals.
fn units(x: f32) -> f32 {
    let size = Single::size(x);
    let scaled = select(size < NORMAL, (size as f32).to_bits(), size + TO_UNITS);
    f32::from_bits(scaled | Single::sign(x))
}

/// Two numbers that compare as these should.
fn comparable(a: f32, b: f32) -> (f32, f32) {
    if are_tiny(a, b) {
        cold();
        return (units(a), units(b));
    }
    (a, b)
}

/// Whether `result` may be wrong, if it came from the product of `a` and `b`.
fn is_spoilt(a: f32, b: f32, result: f32) -> bool {
    let has_vanished = (Single::size(result) < NORMAL) & (a != 0.0) & (b != 0.0);
    is_subnormal(a) | is_subnormal(b) | has_vanished
}

pub fn unflushed_add(a: f32, b: f32) -> f32 {
    if are_tiny(a, b) {
        cold();
        let sum = units(a) + units(b);
        let (count, size) = (sum.abs() as u32, Single::size(sum).wrapping_sub(TO_UNITS));
        return f32::from_bits(select(count < NORMAL, count, size) | Single::sign(sum));
    }
    a + b
}

pub fn unflushed_sub(a: f32, b: f32) -> f32 {
    unflushed_add(a, -b)
}

pub fn unflushed_mul(a: f32, b: f32) -> f32 {
    let product = a * b;
    if is_spoilt(a, b, product) {
        cold();
        return fma_f32(a, b, -0.0);
    }
    product
}

pub fn unflushed_fma(a: f32, b: f32, c: f32) -> f32 {
    let sum = a.mul_add(b, c);
    if is_spoilt(a, b, sum) | is_subnormal(c) {
        cold();
        return fma_f32(a, b, c);
    }
    sum
}

pub fn unflushed_eq(a: f32, b: f32) -> bool {
    let (a, b) = comparable(a, b);
    a == b
}

pub fn unflushed_ne(a: f32, b: f32) -> bool {
    !unflushed_eq(a, b)
}

pub fn unflushed_lt(a: f32, b: f32) -> bool {
    let (a, b) = comparable(a, b);
    a < b
}

pub fn unflushed_le(a: f32, b: f32) -> bool {
    let (a, b) = comparable(a, b);
    a <= b
}

pub fn unflushed_min(a: f32, b: f32) -> f32 {
    f32::from_bits(select(unflushed_lt(b, a) | a.is_nan(), b.to_bits(), a.to_bits()))
}

pub fn unflushed_max(a: f32, b: f32) -> f32 {
    f32::from_bits(select(unflushed_lt(a, b) | a.is_nan(), b.to_bits(), a.to_bits()))
}

/// A number that is not subnormal, between the same whole ones.
fn normal(x: f32) -> f32 {
    f32::from_bits(x.to_bits() | select(is_subnormal(x), NORMAL, 0))
}

pub fn unflushed_floor(x: f32) -> f32 {
    normal(x).floor()
}

pub fn unflushed_ceil(x: f32) -> f32 {
    normal(x).ceil()
}

pub fn unflushed_to_f64(x: f32) -> f64 {
    select(is_subnormal(x), units(x) as f64 * Double::power(-149), x as f64)
}

pub fn unflushed_to_f32(x: f64) -> f32 {
    let count = (x.abs() * Double::power(149)).round_ties_even() as u32;
    let tiny = count | (Double::sign(x) >> 32) as u32;
    f32::from_bits(select(x.abs() < Double::power(-126), tiny, (x as f32).to_bits()))
}
