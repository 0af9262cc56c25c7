//! Sine, cosine and tangent of `f64`.

use core::f64::consts::FRAC_2_PI;

use super::double_parts::{ROUNDER, reciprocal};
use super::{fits64, turns};

/// `(n, r)` such that `x` plus `ahead` quarter turns is `n` of them and `r` radians. Only the low two
/// bits of `n` count.
fn reduce(x: f64, ahead: u32) -> (u32, f64) {
    let rounder = ROUNDER + ahead as f64;
    let biased = x.mul_add(FRAC_2_PI, rounder);
    let n = biased - rounder;
    let r = n.mul_add(-fits64::QUARTER_TURN_0, x);
    let r = n.mul_add(-fits64::QUARTER_TURN_1, r);
    let mut reduced = (biased.to_bits() as u32, n.mul_add(-fits64::QUARTER_TURN_2, r));
    if x.abs() > 2147483648.0 {
        let (n, r) = turns::of_double(x);
        reduced = (n + ahead, r);
    }
    reduced
}

/// The sine and cosine of up to an eighth of a turn.
fn near_zero(r: f64) -> (f64, f64) {
    let square = r * r;
    // Adding zero makes the cube of -0 positive, and so its sine -0.
    let cube = r.mul_add(square, 0.0);
    (cube.mul_add(fits64::sin(square), r), square.mul_add(fits64::cos(square), 1.0))
}

/// The sine of an angle that is `n` quarter turns further on.
fn turned(n: u32, sine: f64, cosine: f64) -> f64 {
    let value = if n & 1 == 0 { sine } else { cosine };
    if n & 2 == 0 { value } else { -value }
}

/// [`turned`] of [`near_zero`], with only the one polynomial that it needs.
fn sine_of((n, r): (u32, f64)) -> f64 {
    let (square, terms) = (r * r, &fits64::SIN_AND_COS[n as usize & 1]);
    let p = terms[0].mul_add(square, terms[1]).mul_add(square, terms[2]).mul_add(square, terms[3]);
    let p = p.mul_add(square, terms[4]).mul_add(square, terms[5]).mul_add(square, terms[6]);
    let (power, first) = if n & 1 == 0 { (r.mul_add(square, 0.0), r) } else { (square, 1.0) };
    let value = power.mul_add(p, first);
    turned(n, value, value)
}

pub fn sin(x: f64) -> f64 {
    sine_of(reduce(x, 0))
}

pub fn cos(x: f64) -> f64 {
    sine_of(reduce(x, 1))
}

pub fn sin_cos(x: f64) -> (f64, f64) {
    let (n, r) = reduce(x, 0);
    let (sine, cosine) = near_zero(r);
    (turned(n, sine, cosine), turned(n.wrapping_add(1), sine, cosine))
}

pub fn tan(x: f64) -> f64 {
    let (n, r) = reduce(x, 0);
    let (sine, cosine) = near_zero(r);
    let (top, bottom) = if n & 1 == 0 { (sine, cosine) } else { (-cosine, sine) };
    // Neither is near overflow or underflow, so one correction does what a division would.
    let inverse = reciprocal(bottom);
    let guess = top * inverse;
    guess.mul_add(bottom, -top).mul_add(-inverse, guess)
}
