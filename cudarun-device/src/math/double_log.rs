//! Logarithms and inverse hyperbolic functions of `f64`.

use core::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2, LOG10_E};

use super::double_parts::{power_of_two, product, quotient, reciprocal, scale, sum};
use super::{double_root, fits64};

/// `(k, f)` such that a positive and finite `x` is `2^k * (1 + f)`, with `1 + f` within a factor of
/// `sqrt 2` of 1.
fn split(x: f64) -> (i32, f64) {
    let (normal, shift) = if x < f64::MIN_POSITIVE { (x * power_of_two(54), 54) } else { (x, 0) };
    let k = (normal.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> 20;
    let near_one = f64::from_bits(normal.to_bits().wrapping_sub((k as u64) << 52));
    (k - shift, near_one - 1.0)
}

/// `logarithm` if `x` is positive and finite, and else what any logarithm of `x` is.
fn or_special(x: f64, logarithm: f64) -> f64 {
    if x > 0.0 && x < f64::INFINITY {
        logarithm
    } else if x == 0.0 {
        f64::NEG_INFINITY
    } else if x < 0.0 {
        f64::NAN
    } else {
        x
    }
}

/// `u = 2f / (2 + f)` as a pair. Then `ln(1 + f)` is `u + u^3 / 12 + u^5 / 80 + ..`.
fn series_variable(f: f64) -> (f64, f64) {
    let inverse = reciprocal(2.0 + f);
    let u = (f + f) * inverse;
    (u, u.mul_add(-f, 2.0 * (f - u)) * inverse)
}

/// `ln(2^k * (1 + f)) + extra`
fn combine(k: i32, f: f64, extra: f64) -> f64 {
    let (u, u_low) = series_variable(f);
    let low = (k as f64).mul_add(fits64::LN_2_REST, u_low + extra);
    let square = u * u;
    (k as f64).mul_add(LN_2, u + (square * u).mul_add(fits64::ln(square), low))
}

pub fn ln(x: f64) -> f64 {
    let (k, f) = split(x);
    or_special(x, combine(k, f, 0.0))
}

/// `ln x` as a pair that is good to 62 bits, for a positive and finite `x`.
pub(super) fn ln_wide(x: f64) -> (f64, f64) {
    let (k, f) = split(x);
    let (u, u_low) = series_variable(f);
    let (square, square_low) = product(u, u);
    let (cube, cube_low) = product(square, u);
    let (third, third_low) = product(cube, 1.0 / 12.0);
    let low = square_low.mul_add(u, cube_low).mul_add(1.0 / 12.0, third_low);
    let low = low + (0.25 * square).mul_add(u_low, u_low);
    let low = cube.mul_add(square.mul_add(fits64::ln_wide(square), fits64::TWELFTH_REST), low);
    let (series, series_low) = sum(u, third);
    let (high, high_low) = sum(k as f64 * fits64::LN_2_SHORT, series);
    sum(high, (k as f64).mul_add(fits64::LN_2_SHORT_REST, low + series_low + high_low))
}

/// `(k, u, low)` such that a positive and finite `x` is `2^k * e^(u + low)`.
fn exponents(x: f64) -> (f64, f64, f64) {
    let (k, f) = split(x);
    let (u, u_low) = series_variable(f);
    (k as f64, u, (u * u * u).mul_add(fits64::ln(u * u), u_low))
}

pub fn log2(x: f64) -> f64 {
    let (k, u, low) = exponents(x);
    or_special(x, k + u.mul_add(LOG2_E, u.mul_add(fits64::LOG2_E_REST, low * LOG2_E)))
}

pub fn log10(x: f64) -> f64 {
    let (k, u, low) = exponents(x);
    let low = k.mul_add(fits64::LOG10_2_REST, u.mul_add(fits64::LOG10_E_REST, low * LOG10_E));
    or_special(x, k.mul_add(LOG10_2, u.mul_add(LOG10_E, low)))
}

/// `ln((high + low) * 2^doublings)`, for a positive and finite pair.
fn ln_of_pair(high: f64, low: f64, doublings: i32) -> f64 {
    let (k, f) = split(high);
    let (f, f_low) = sum(f, scale(low, -k));
    combine(k + doublings, f, f_low.mul_add(-f, f_low))
}

pub fn ln_1p(x: f64) -> f64 {
    let (high, low) = sum(x.max(1.0), x.min(1.0));
    if x.abs() < power_of_two(-54) { x } else { or_special(1.0 + x, ln_of_pair(high, low, 0)) }
}

/// `ln(a + sqrt(a^2 + one))`, where `one` is 1 or -1, and the root is positive and finite.
fn inverse_hyperbolic(a: f64, one: f64) -> f64 {
    let (square, square_low) = product(a, a);
    let (shifted, shifted_low) = sum(square.max(one), square.min(one));
    let (inside, inside_low) = sum(shifted, shifted_low + square_low);
    let inverse = double_root::rsqrt(inside);
    let root = inside * inverse;
    let root_low = (root.mul_add(-root, inside) + inside_low) * (0.5 * inverse);
    let (total, total_low) = sum(a.max(root), a.min(root));
    let (high, low) = sum(total, total_low + root_low);
    // Far out the root is `a`, whose square may overflow.
    let (high, low, doublings) = if a < power_of_two(27) { (high, low, 0) } else { (a, 0.0, 1) };
    ln_of_pair(high, low, doublings)
}

pub fn asinh(x: f64) -> f64 {
    let a = x.abs();
    if a > power_of_two(-27) && a < f64::INFINITY {
        inverse_hyperbolic(a, 1.0).copysign(x)
    } else {
        x
    }
}

pub fn acosh(x: f64) -> f64 {
    if x > 1.0 && x < f64::INFINITY { inverse_hyperbolic(x, -1.0) } else { (x - 1.0).sqrt() }
}

pub fn atanh(x: f64) -> f64 {
    let a = x.abs();
    let size = if a < power_of_two(-27) {
        a
    } else if a < 1.0 {
        let (ratio, ratio_low) = quotient(sum(1.0, a), sum(1.0, -a));
        let (high, low) = sum(ratio, ratio_low);
        0.5 * ln_of_pair(high, low, 0)
    } else if a == 1.0 {
        f64::INFINITY
    } else {
        f64::NAN
    };
    size.copysign(x)
}
