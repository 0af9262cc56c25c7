//! What `approx` and `fast_math` kernels use for `f32`: the hardware's approximations, which take subnormals for zero.

use core::f32::consts::{LN_2, LOG2_E, LOG10_2};

use super::{fits32, intrinsics};

pub fn exp(x: f32) -> f32 {
    intrinsics::exp2_approx(x * LOG2_E)
}

pub fn exp2(x: f32) -> f32 {
    intrinsics::exp2_approx(x)
}

pub fn ln(x: f32) -> f32 {
    intrinsics::log2_approx(x) * LN_2
}

pub fn log2(x: f32) -> f32 {
    intrinsics::log2_approx(x)
}

pub fn log10(x: f32) -> f32 {
    intrinsics::log2_approx(x) * LOG10_2
}

pub fn sin(x: f32) -> f32 {
    intrinsics::sin_approx(x)
}

pub fn cos(x: f32) -> f32 {
    intrinsics::cos_approx(x)
}

pub fn sin_cos(x: f32) -> (f32, f32) {
    (sin(x), cos(x))
}

pub fn tan(x: f32) -> f32 {
    sin(x) * intrinsics::reciprocal_approx(cos(x))
}

pub fn tanh(x: f32) -> f32 {
    let growth = intrinsics::exp2_approx(x * (2.0 * LOG2_E));
    intrinsics::reciprocal_approx(growth + 1.0).mul_add(-2.0, 1.0)
}

/// One instruction where there is one, which has only 11 bits.
pub fn rough_tanh(x: f32) -> f32 {
    if intrinsics::has_sm(75) { intrinsics::tanh_approx(x) } else { tanh(x) }
}

/// Past its interval the polynomial only falls, so the result stays at 1 with no test.
pub fn erf(x: f32) -> f32 {
    let a = x.abs();
    (1.0 - intrinsics::exp2_approx(a * fits32::rough_erf(a))).copysign(x)
}

/// NaN for a negative `x`, and for `0^0`.
pub fn powf(x: f32, y: f32) -> f32 {
    intrinsics::exp2_approx(y * intrinsics::log2_approx(x))
}

pub fn div(x: f32, y: f32) -> f32 {
    x * recip(y)
}

pub fn recip(x: f32) -> f32 {
    intrinsics::reciprocal_approx(x)
}

pub fn sqrt(x: f32) -> f32 {
    intrinsics::sqrt_approx(x)
}

pub fn rsqrt(x: f32) -> f32 {
    intrinsics::rsqrt_approx(x)
}
