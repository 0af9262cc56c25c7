//! The error function of `f32`.

use super::single_parts::{product, scale};
use super::{fits32, intrinsics, single_exp};

pub fn erf(x: f32) -> f32 {
    let a = x.abs();
    let size = if a >= 1.0 {
        1.0 - intrinsics::exp2_approx(fits32::log2_erfc(a.min(4.0) - 1.0))
    } else {
        a.mul_add(fits32::erf(a * a), a)
    };
    size.copysign(x)
}

/// For a positive `a`, it is `e^(-a^2) (1 + p) / (1 + 1.5a)` with a small and smooth `p`.
pub fn erfc(x: f32) -> f32 {
    let a = if x.abs() > 10.1 { 10.1 } else { x.abs() };
    let p = fits32::erfc(a.mul_add(intrinsics::reciprocal_approx(a + 2.0), -0.5));
    let bottom = a.mul_add(1.5, 1.0);
    let inverse = intrinsics::reciprocal_approx(bottom);
    let factor = p.mul_add(inverse, inverse);
    // The part of itself that the factor lacks joins the exponent.
    let missing = factor.mul_add(-a.mul_add(1.5, 1.0 - bottom), factor.mul_add(-bottom, 1.0) + p);
    let (exponent, low) = product(a, -a);
    let (k, r, tail) = single_exp::split(exponent, missing.mul_add(1.0 - p, low));
    let upper = scale(factor.mul_add(r + tail, factor), k);
    if x < 0.0 { 2.0 - upper } else { upper }
}
