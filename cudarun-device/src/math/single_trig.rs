//! Sine, cosine and tangent of `f32`.

use core::f32::consts::FRAC_2_PI;

use super::single_parts::ROUNDER;
use super::{fits32, intrinsics, turns};

/// `(n, r)` such that `x` plus `ahead` quarter turns is `n` of them and `r` radians. Only the low two
/// bits of `n` count.
fn reduce(x: f32, ahead: u32) -> (u32, f32) {
    let rounder = ROUNDER + ahead as f32;
    let biased = x.mul_add(FRAC_2_PI, rounder);
    let n = biased - rounder;
    let r = n.mul_add(-fits32::QUARTER_TURN_0, x);
    let r = n.mul_add(-fits32::QUARTER_TURN_1, r);
    let mut reduced = (biased.to_bits(), n.mul_add(-fits32::QUARTER_TURN_2, r));
    if x.abs() > 131072.0 {
        let (n, r) = turns::of_single(x);
        reduced = (n + ahead, r);
    }
    reduced
}

/// The sine and cosine of up to an eighth of a turn.
fn near_zero(r: f32) -> (f32, f32) {
    let square = r * r;
    // Adding zero makes the cube of -0 positive, and so its sine -0.
    let cube = r.mul_add(square, 0.0);
    (cube.mul_add(fits32::sin(square), r), square.mul_add(fits32::cos(square), 1.0))
}

/// The sine of an angle that is `n` quarter turns further on.
fn turned(n: u32, sine: f32, cosine: f32) -> f32 {
    let value = if n & 1 == 0 { sine } else { cosine };
    if n & 2 == 0 { value } else { -value }
}

pub fn sin(x: f32) -> f32 {
    let (n, r) = reduce(x, 0);
    let (sine, cosine) = near_zero(r);
    turned(n, sine, cosine)
}

pub fn cos(x: f32) -> f32 {
    let (n, r) = reduce(x, 1);
    let (sine, cosine) = near_zero(r);
    turned(n, sine, cosine)
}

pub fn sin_cos(x: f32) -> (f32, f32) {
    let (n, r) = reduce(x, 0);
    let (sine, cosine) = near_zero(r);
    (turned(n, sine, cosine), turned(n.wrapping_add(1), sine, cosine))
}

pub fn tan(x: f32) -> f32 {
    let (n, r) = reduce(x, 0);
    let (sine, cosine) = near_zero(r);
    let (top, bottom) = if n & 1 == 0 { (sine, cosine) } else { (-cosine, sine) };
    // Neither is near overflow or underflow, so one correction does what a division would.
    let inverse = intrinsics::reciprocal_approx(bottom);
    let guess = top * inverse;
    guess.mul_add(bottom, -top).mul_add(-inverse, guess)
}
