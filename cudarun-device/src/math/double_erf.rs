//! The error function of `f64`.

use super::double_parts::{power_of_two, product, reciprocal, scale};
use super::{double_exp, fits64};

/// For a positive `a`, it is `1 - e^(-a (1 + p))`.
pub fn erf(x: f64) -> f64 {
    let a = if x.abs() > 6.0 { 6.0 } else { x.abs() };
    let p = fits64::ln_erfc(a);
    let exponent = a.mul_add(p, a);
    let (k, r, tail) = double_exp::split(-exponent, a.mul_add(-p, exponent - a));
    let power = power_of_two(k);
    power.mul_add(-tail, power.mul_add(-r, 1.0 - power)).copysign(x)
}

/// For a positive `a`, it is `e^(-a^2) (1 + p) / (1 + 1.5a)` with a small and smooth `p`.
pub fn erfc(x: f64) -> f64 {
    let a = if x.abs() > 27.3 { 27.3 } else { x.abs() };
    let p = fits64::erfc(a.mul_add(reciprocal(a + 4.0), -0.5));
    let bottom = a.mul_add(1.5, 1.0);
    let inverse = reciprocal(bottom);
    let factor = p.mul_add(inverse, inverse);
    // The part of itself that the factor lacks joins the exponent.
    let missing = factor.mul_add(-a.mul_add(1.5, 1.0 - bottom), factor.mul_add(-bottom, 1.0) + p);
    let (exponent, low) = product(a, -a);
    let (k, r, tail) = double_exp::split(exponent, missing.mul_add(1.0 - p, low));
    let upper = scale(factor.mul_add(r + tail, factor), k);
    if x < 0.0 { 2.0 - upper } else { upper }
}
