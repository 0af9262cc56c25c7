//! Exponentials and hyperbolic functions of `f32`.

use core::f32::consts::{LN_2, LOG2_E};

use super::single_parts::{ROUNDER, limit, power_of_two};
use super::{fits32, intrinsics};

/// `(k, 2^k)`, where `k` is the normal exponent next below `x * factor`.
///
/// The hardware is most accurate for powers from 0 to 1, so this rounds down, with a margin for its own
/// error. It clamps to the range from 0 to 1 because that takes no instruction.
fn whole_power(x: f32, factor: f32) -> (f32, f32) {
    let place = x.mul_add(factor / 253.0, (126.0 - 0.5002) / 253.0).max(0.0).min(1.0);
    let biased = place.mul_add(253.0, ROUNDER + 1.0);
    (biased - (ROUNDER + 127.0), f32::from_bits(biased.to_bits() << 23))
}

pub fn exp(x: f32) -> f32 {
    let (k, power) = whole_power(x, LOG2_E);
    let fraction = x.mul_add(fits32::LOG2_E_REST, x.mul_add(LOG2_E, -k));
    intrinsics::exp2_approx(fraction) * power
}

pub fn exp2(x: f32) -> f32 {
    let (k, power) = whole_power(x, 1.0);
    intrinsics::exp2_approx(x - k) * power
}

/// `(k, r, tail)` such that `e^(x + low)` is `2^k * (1 + r + tail)`, for `|x|` up to 170.
pub(super) fn split(x: f32, low: f32) -> (i32, f32, f32) {
    let biased = x.mul_add(LOG2_E, ROUNDER);
    let k = biased - ROUNDER;
    let (r, r_low) = (k.mul_add(-LN_2, x), k.mul_add(-fits32::LN_2_REST, low));
    let whole = r + r_low;
    let tail = (whole * whole).mul_add(fits32::exp(whole), r_low);
    (biased.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32, r, tail)
}

pub fn exp_m1(x: f32) -> f32 {
    let (k, r, tail) = split(limit(x, -20.0, 89.0), 0.0);
    // Half of the result is computed, since `2^k` alone may overflow.
    let half = power_of_two(k.wrapping_sub(1));
    let result = 2.0 * half.mul_add(tail, half.mul_add(r, half - 0.5));
    if x.abs() < power_of_two(-25) { x } else { result }
}

/// `e^a / 4`, which is finite wherever `cosh a` is.
fn quarter_exp(a: f32) -> f32 {
    let a = if a > 89.5 { 89.5 } else { a };
    let biased = a.mul_add(LOG2_E, ROUNDER + 125.0);
    let (k, power) = (biased - (ROUNDER + 125.0), f32::from_bits(biased.to_bits() << 23));
    let r = k.mul_add(-fits32::LN_2_REST, k.mul_add(-LN_2, a));
    power.mul_add((r * r).mul_add(fits32::exp(r), r), power)
}

pub fn sinh(x: f32) -> f32 {
    let (square, quarter) = (x * x, quarter_exp(x.abs()));
    let near = x.mul_add(square * fits32::sinh(square), x);
    let far = quarter.mul_add(2.0, -0.125 * intrinsics::reciprocal_approx(quarter));
    (if x.abs() < 1.0 { near } else { far }).copysign(x)
}

pub fn cosh(x: f32) -> f32 {
    let quarter = quarter_exp(x.abs());
    quarter.mul_add(2.0, 0.125 * intrinsics::reciprocal_approx(quarter))
}

pub fn tanh(x: f32) -> f32 {
    let (a, square) = (x.abs(), x * x);
    let near = a.mul_add(square * fits32::tanh(square), a);
    let growth = intrinsics::exp2_approx(a * (2.0 * LOG2_E));
    let far = intrinsics::reciprocal_approx(growth + 1.0).mul_add(-2.0, 1.0);
    let size = if a < 0.8 { near } else { far };
    // `copysign` would spend an instruction on clearing a sign that is not there.
    f32::from_bits(size.to_bits() | (x.to_bits() & (1 << 31)))
}
