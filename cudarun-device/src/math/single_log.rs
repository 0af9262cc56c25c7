//! Logarithms and inverse hyperbolic functions of `f32`.

use core::f32::consts::{LN_2, LOG2_E, LOG10_2, LOG10_E};

use super::single_parts::{ROUNDER, power_of_two, product, quotient, sum};
use super::{fits32, intrinsics};

/// `(k, f)` such that `x` is `2^k * (1 + f)`, with `1 + f` within a factor of `sqrt 2` of 1.
///
/// The hardware's logarithm gives `k`, which is thus already the answer for zero, infinity, NaN and
/// negative numbers.
fn split(x: f32) -> (f32, f32) {
    let is_tiny = x < f32::MIN_POSITIVE;
    let normal = if is_tiny { x * power_of_two(24) } else { x };
    let biased = intrinsics::log2_approx(normal) + ROUNDER;
    let near_one = f32::from_bits(normal.to_bits().wrapping_sub(biased.to_bits() << 23));
    (biased - if is_tiny { ROUNDER + 24.0 } else { ROUNDER }, near_one - 1.0)
}

pub fn ln(x: f32) -> f32 {
    // The polynomial rises, so it gives infinity for infinity.
    let (k, f) = split(x);
    k.mul_add(LN_2, f.mul_add(f * fits32::ln(f), f))
}

pub fn log2(x: f32) -> f32 {
    let (k, f) = split(x);
    let rest = (f * fits32::ln(f)).mul_add(LOG2_E, fits32::LOG2_E_REST);
    k + f.mul_add(LOG2_E, f * rest)
}

/// `ln x` as a pair that is good to 32 bits, for a positive and finite `x`.
pub(super) fn ln_wide(x: f32) -> (f32, f32) {
    // With `u = 2f / (2 + f)`, `ln(1 + f)` is `u + u^3 / 12 + u^5 / 80 + ..`.
    let (k, f) = split(x);
    let (u, u_low) = quotient((f + f, 0.0), sum(2.0, f));
    let (square, square_low) = product(u, u);
    let (cube, cube_low) = product(square, u);
    let (third, third_low) = product(cube, 1.0 / 12.0);
    let low = square_low.mul_add(u, cube_low).mul_add(1.0 / 12.0, third_low);
    let low = low + (0.25 * square).mul_add(u_low, u_low);
    let low = cube.mul_add(square.mul_add(fits32::ln_wide(square), fits32::TWELFTH_REST), low);
    let (series, series_low) = sum(u, third);
    let (high, high_low) = sum(k * fits32::LN_2_SHORT, series);
    sum(high, k.mul_add(fits32::LN_2_SHORT_REST, low + series_low + high_low))
}

pub fn log10(x: f32) -> f32 {
    // Both parts of log10 2 are positive, so an infinite `k` stays so. With them, powers of ten come out whole.
    let high = f32::from_bits(LOG10_2.to_bits() - 1);
    let low = (core::f64::consts::LOG10_2 - high as f64) as f32;
    let (k, f) = split(x);
    let rest = (f * fits32::ln(f)).mul_add(LOG10_E, fits32::LOG10_E_REST);
    k.mul_add(high, f.mul_add(LOG10_E, f.mul_add(rest, k * low)))
}

/// `(k, f, 2^-k)` as [`split`] gives for `1 + x`, but `f` has the bits that this sum loses.
fn split_1p(x: f32) -> (f32, f32, f32) {
    let biased = intrinsics::log2_approx(1.0 + x) + ROUNDER;
    let scaled = |it: f32| f32::from_bits(it.to_bits().wrapping_sub(biased.to_bits() << 23));
    (biased - ROUNDER, scaled(x) + scaled(4.0).mul_add(0.25, -1.0), 0.25 * scaled(4.0))
}

pub fn ln_1p(x: f32) -> f32 {
    let (k, f, _) = split_1p(x);
    k.mul_add(LN_2, f.mul_add(f * fits32::ln(f), f)).copysign(x)
}

/// `ln((1 + high + low) * 2^doublings)`, for a finite pair that is not negative.
fn ln_1p_of_pair((high, low): (f32, f32), doublings: f32) -> f32 {
    let (k, f, shrink) = split_1p(high);
    let low = low * shrink;
    (k + doublings).mul_add(LN_2, f + f.mul_add(f.mul_add(fits32::ln(f), -low), low))
}

/// `ln(a + root)`, given that less 1 as a pair. Far out the root is `a`, whose square may overflow.
fn inverse_hyperbolic(a: f32, near: (f32, f32)) -> f32 {
    let (pair, doublings) = if a < 4096.0 { (near, 0.0) } else { ((a - 1.0, 0.0), 1.0) };
    ln_1p_of_pair(pair, doublings)
}

pub fn asinh(x: f32) -> f32 {
    let (a, inside) = (x.abs(), x.mul_add(x, 1.0));
    let inverse = intrinsics::rsqrt_approx(inside);
    let root = inside * inverse;
    let excess = a.mul_add(a, root.mul_add(-root, 1.0)).mul_add(0.5 * inverse, root - 1.0);
    let size = inverse_hyperbolic(a, sum(a, excess));
    if (a > power_of_two(-12)) & (a < f32::INFINITY) { size.copysign(x) } else { x }
}

pub fn acosh(x: f32) -> f32 {
    let inside = x.mul_add(x, -1.0);
    let inverse = intrinsics::rsqrt_approx(inside);
    let guess = inside * inverse;
    let (root, root_low) = sum(guess, guess.mul_add(-guess, inside) * (0.5 * inverse));
    let (high, low) = sum(root, x - 1.0);
    let size = inverse_hyperbolic(x, (high, low + root_low));
    let edge = if x < 1.0 { f32::NAN } else { x - 1.0 };
    if (x > 1.0) & (x < f32::INFINITY) { size } else { edge }
}

pub fn atanh(x: f32) -> f32 {
    let a = x.abs();
    let (ratio, low) = quotient((a + a, 0.0), sum(1.0, -a));
    let size = 0.5 * ln_1p_of_pair(sum(ratio, low), 0.0);
    // From 1 on, the inverse root is infinity and then NaN.
    (if a < 1.0 { size } else { intrinsics::rsqrt_approx(1.0 - a) }).copysign(x)
}
