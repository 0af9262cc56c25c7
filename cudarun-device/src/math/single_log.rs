//! Logarithms and inverse hyperbolic functions of `f32`.

use core::f32::consts::{LN_2, LOG2_E, LOG10_2, LOG10_E};

use super::single_parts::{ROUNDER, power_of_two, product, quotient, scale, sum};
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

/// `ln((high + low) * 2^doublings)`, for a positive and finite pair.
fn ln_of_pair(high: f32, low: f32, doublings: f32) -> f32 {
    let (k, f) = split(high);
    let (f, f_low) = sum(f, scale(low, -k as i32));
    let tail = f.mul_add(f * fits32::ln(f), f_low.mul_add(-f, f_low));
    (k + doublings).mul_add(LN_2, f + tail)
}

pub fn ln_1p(x: f32) -> f32 {
    // As in `split`, but `f` is `x / 2^k + (1 / 2^k - 1)`, so that it has the bits that `1 + x` loses.
    let biased = intrinsics::log2_approx(1.0 + x) + ROUNDER;
    let scaled = |it: f32| f32::from_bits(it.to_bits().wrapping_sub(biased.to_bits() << 23));
    let f = scaled(x) + scaled(4.0).mul_add(0.25, -1.0);
    (biased - ROUNDER).mul_add(LN_2, f.mul_add(f * fits32::ln(f), f)).copysign(x)
}

/// `ln(a + sqrt(a^2 + one))`, where `one` is 1 or -1, and the root is positive and finite.
fn inverse_hyperbolic(a: f32, one: f32) -> f32 {
    let (square, square_low) = product(a, a);
    let (shifted, shifted_low) = sum(square.max(one), square.min(one));
    let (inside, inside_low) = sum(shifted, shifted_low + square_low);
    let inverse = intrinsics::rsqrt_approx(inside);
    let root = inside * inverse;
    let root_low = (root.mul_add(-root, inside) + inside_low) * (0.5 * inverse);
    let (total, total_low) = sum(a.max(root), a.min(root));
    let (high, low) = sum(total, total_low + root_low);
    // Far out the root is `a`, whose square may overflow.
    let (high, low, doublings) = if a < 4096.0 { (high, low, 0.0) } else { (a, 0.0, 1.0) };
    ln_of_pair(high, low, doublings)
}

pub fn asinh(x: f32) -> f32 {
    let a = x.abs();
    if a > power_of_two(-12) && a < f32::INFINITY {
        inverse_hyperbolic(a, 1.0).copysign(x)
    } else {
        x
    }
}

pub fn acosh(x: f32) -> f32 {
    if x > 1.0 && x < f32::INFINITY { inverse_hyperbolic(x, -1.0) } else { (x - 1.0).sqrt() }
}

pub fn atanh(x: f32) -> f32 {
    let a = x.abs();
    let size = if a < power_of_two(-12) {
        a
    } else if a < 1.0 {
        let (ratio, ratio_low) = quotient(sum(1.0, a), sum(1.0, -a));
        let (high, low) = sum(ratio, ratio_low);
        0.5 * ln_of_pair(high, low, 0.0)
    } else if a == 1.0 {
        f32::INFINITY
    } else {
        f32::NAN
    };
    size.copysign(x)
}
