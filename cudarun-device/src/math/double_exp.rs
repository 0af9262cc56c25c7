//! Exponentials and hyperbolic functions of `f64`.

use core::f64::consts::{LN_2, LOG2_E};

use super::double_parts::{ROUNDER, limit, power_of_two, product, reciprocal, scale, sum};
use super::{fits64, intrinsics};

/// `e^(r + low) - 1 - r`, for `|r|` up to `ln 2 / 2`.
fn tail(r: f64, low: f64) -> f64 {
    let whole = r + low;
    (whole * whole).mul_add(fits64::exp(whole), low)
}

/// `(k, r, tail)` such that `e^(x + low)` is `2^k * (1 + r + tail)`, for `|x|` up to 1400.
pub(super) fn split(x: f64, low: f64) -> (i32, f64, f64) {
    let biased = x.mul_add(LOG2_E, ROUNDER);
    let k = biased - ROUNDER;
    let r = k.mul_add(-LN_2, x);
    (biased.to_bits() as i32, r, tail(r, k.mul_add(-fits64::LN_2_REST, low)))
}

pub fn exp(x: f64) -> f64 {
    let (k, r, tail) = split(x, 0.0);
    let near_one = 1.0 + (r + tail);
    if x.abs() >= 708.0 {
        intrinsics::cold();
        let beyond = if x < 0.0 { 0.0 } else { f64::INFINITY };
        return if x.abs() < 750.0 { scale(near_one, k) } else { beyond };
    }
    near_one * power_of_two(k)
}

pub fn exp2(x: f64) -> f64 {
    let x = limit(x, -1080.0, 1024.0);
    let biased = x + ROUNDER;
    let fraction = x - (biased - ROUNDER);
    let (r, low) = product(fraction, LN_2);
    let tail = tail(r, fraction.mul_add(fits64::LN_2_REST, low));
    scale(1.0 + (r + tail), biased.to_bits() as i32)
}

pub fn exp_m1(x: f64) -> f64 {
    let (k, r, tail) = split(limit(x, -40.0, 710.0), 0.0);
    // Half of the result is computed, since `2^k` alone may overflow.
    let half = power_of_two(k.wrapping_sub(1));
    let result = 2.0 * half.mul_add(tail, half.mul_add(r, half - 0.5));
    if x.abs() < power_of_two(-54) { x } else { result }
}

/// `e^a / 4`, which is finite wherever `cosh a` is.
fn quarter_exp(a: f64) -> f64 {
    let (k, r, tail) = split(if a > 710.5 { 710.5 } else { a }, 0.0);
    let power = power_of_two(k.wrapping_sub(2));
    power.mul_add(r + tail, power)
}

pub fn sinh(x: f64) -> f64 {
    let (a, square) = (x.abs(), x * x);
    let size = if a < 1.0 {
        a.mul_add(square * fits64::sinh(square), a)
    } else {
        let quarter = quarter_exp(a);
        quarter.mul_add(2.0, -0.125 * reciprocal(quarter))
    };
    size.copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    let quarter = quarter_exp(x.abs());
    quarter.mul_add(2.0, 0.125 * reciprocal(quarter))
}

/// It is `e / (e + 2)`, where `e` is `e^(2a) - 1`.
pub fn tanh(x: f64) -> f64 {
    let (k, r, tail) = split(if x.abs() > 20.0 { 40.0 } else { 2.0 * x.abs() }, 0.0);
    let power = power_of_two(k);
    let (e, e_low) = sum(power.mul_add(r, power - 1.0), power * tail);
    let inverse = reciprocal(e + 2.0);
    let guess = e * inverse;
    let rest = 1.0 - guess;
    rest.mul_add(e_low, rest.mul_add(e, -2.0 * guess)).mul_add(inverse, guess).copysign(x)
}
