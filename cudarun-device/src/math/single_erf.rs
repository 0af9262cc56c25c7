//! The error function of `f32`.

use super::single_parts::{product, quotient, scale, sum};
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

/// `erfc a` for `a` of at least a half, as `e^(-a^2) (1 + p) / (1 + 2a)` with a small and smooth `p`.
fn upper_tail(a: f32) -> f32 {
    let a = a.min(10.1);
    let p = fits32::erfc((a - 2.0) * intrinsics::reciprocal_approx(a + 2.0));
    let (factor, factor_low) = quotient(sum(1.0, p), sum(a + a, 1.0));
    let (exponent, exponent_low) = product(a, -a);
    let (k, r, tail) = single_exp::split(exponent, exponent_low);
    let low = factor.mul_add(tail, factor_low.mul_add(r + tail, factor_low));
    scale(factor + factor.mul_add(r, low), k)
}

pub fn erfc(x: f32) -> f32 {
    if x.abs() >= 0.5 {
        let tail = upper_tail(x.abs());
        if x < 0.0 { 2.0 - tail } else { tail }
    } else {
        let (high, low) = sum(1.0, -x);
        high + x.mul_add(-fits32::erf(x * x), low)
    }
}
