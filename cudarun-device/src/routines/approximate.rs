//! Approximations that are as close as NVIDIA's, which `math` is built on. Vulkan promises much less.
//!
//! The series are Taylor's. They use no `mul_add`, which is slow where it is not an instruction.

use core::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E};
use core::f64::consts::PI;

use super::format::Single;
use crate::intrinsics::{rsqrt_approx, select};

/// Adding this rounds a small number to a whole one, which is then in the sum's low bits.
const ROUNDER: f32 = 12582912.0;
/// The start of π. Its product with a small whole number is exact.
const SHORT_PI: f32 = 3.140625;

pub fn close_exp2(x: f32) -> f32 {
    let limited = select(x > 128.0, 128.0, x);
    let biased = limited + ROUNDER;
    let k = biased.to_bits().wrapping_sub(ROUNDER.to_bits());
    let r = (limited - (biased - ROUNDER)) * LN_2;
    let tail = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0 + r * (1.0 / 5040.0)));
    let near_one = 1.0 + (r + r * r * (0.5 + r * (1.0 / 6.0 + r * tail)));
    let result = f32::from_bits(near_one.to_bits().wrapping_add(k << 23));
    select(x.is_nan(), x, select(x < -126.0, 0.0, result))
}

pub fn close_log2(x: f32) -> f32 {
    let bits = x.to_bits();
    let k = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let near_one = f32::from_bits(bits.wrapping_sub((k as u32) << 23));
    let u = (near_one - 1.0) / (near_one + 1.0);
    let (first, s) = (u * (2.0 * LOG2_E), u * u);
    let rest = s * (1.0 / 3.0 + s * (1.0 / 5.0 + s * (1.0 / 7.0 + s * (1.0 / 9.0))));
    let edge = select(x.abs() < f32::MIN_POSITIVE, f32::NEG_INFINITY, select(x < 0.0, f32::NAN, x));
    select(Single::is_within(bits, -126, 128), k as f32 + (first + first * rest), edge)
}

/// The sine of an angle that is so many half turns further on.
fn sine(x: f32, ahead: f32) -> f32 {
    let biased = (x * FRAC_1_PI + ahead) + ROUNDER;
    let halves = (biased - ROUNDER) - ahead;
    let r = (x - halves * SHORT_PI) - halves * (PI - SHORT_PI as f64) as f32;
    let s = r * r;
    let tail = 1.0 / 5040.0 - s * (1.0 / 362880.0 - s * (1.0 / 39916800.0));
    let size = r - r * s * (1.0 / 6.0 - s * (1.0 / 120.0 - s * tail));
    f32::from_bits(size.to_bits() ^ biased.to_bits() << 31)
}

pub fn close_sin(x: f32) -> f32 {
    sine(x, 0.0)
}

pub fn close_cos(x: f32) -> f32 {
    sine(x, 0.5)
}

/// It also serves a device whose division is exact, and so slower than this.
pub fn close_reciprocal(x: f32) -> f32 {
    let root = rsqrt_approx(x.abs());
    let guess = (root * root).copysign(x);
    let error = guess.mul_add(-x, 1.0);
    select(error.abs() < 0.5, guess.mul_add(error, guess), guess)
}

pub fn close_rsqrt(x: f32) -> f32 {
    let guess = rsqrt_approx(x);
    let error = (x * guess).mul_add(-guess, 1.0);
    select(error.abs() < 0.5, guess + guess * (0.5 * error), guess)
}
