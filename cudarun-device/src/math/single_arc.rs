//! Inverse trigonometric functions of `f32`.

use core::f32::consts::FRAC_PI_2;

use super::{fits32, intrinsics};

/// So many quarter turns, less `t + t * ratio`.
fn short_of(quarters: f32, t: f32, ratio: f32) -> f32 {
    quarters.mul_add(FRAC_PI_2, -(t + t.mul_add(ratio, quarters * -fits32::FRAC_PI_2_REST)))
}

/// `(t, ratio)` such that `t + t * ratio` is `asin a` for `a` up to a half. Beyond that it is `acos a`, from the
/// sine of half that angle.
fn nearer_arc(a: f32) -> (f32, f32) {
    // The addend is lost unless the root is zero, whose inverse it keeps finite.
    let inside = a.mul_add(-2.0, 2.0);
    let inverse = intrinsics::rsqrt_approx(inside + 1e-30);
    let guess = inside * inverse;
    let chord = guess.mul_add(-guess, inside).mul_add(0.5 * inverse, guess);
    let (t, square) = if a > 0.5 { (chord, 0.25 * inside) } else { (a, a * a) };
    (t, square * fits32::asin(square))
}

pub fn asin(x: f32) -> f32 {
    let (t, ratio) = nearer_arc(x.abs());
    let (near, far) = (t.mul_add(ratio, t), short_of(1.0, t, ratio));
    (if x.abs() > 0.5 { far } else { near }).copysign(x)
}

pub fn acos(x: f32) -> f32 {
    let (t, ratio) = nearer_arc(x.abs());
    let end = if x < 0.0 { 2.0 } else { 0.0 };
    let (quarters, t) = if x.abs() > 0.5 { (end, -t.copysign(x)) } else { (1.0, x) };
    short_of(quarters, t, ratio)
}

/// `atan(t) / t - 1`, for `|t|` up to 1.
fn atan_ratio(t: f32) -> f32 {
    t * t * fits32::atan(t * t)
}

pub fn atan(x: f32) -> f32 {
    let a = x.abs();
    let t = if a > 1.0 { intrinsics::reciprocal_approx(a) } else { a };
    let ratio = atan_ratio(t);
    let (near, far) = (t.mul_add(ratio, t), short_of(1.0, t, ratio));
    (if a > 1.0 { far } else { near }).copysign(x)
}

pub fn atan2(y: f32, x: f32) -> f32 {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise > run;
    let (lesser, greater) = if is_steep { (run, rise) } else { (rise, run) };
    // Two zeros or two infinities have no quotient.
    let level = if greater == 0.0 { 0.0 } else { 1.0 };
    let slope = if lesser == greater { level } else { lesser / greater };
    // The angle is measured from the nearest axis.
    let is_left = 1f32.copysign(x) < 0.0;
    let across = if is_left { 2.0 } else { 0.0 };
    let t = if is_steep == is_left { -slope } else { slope };
    short_of(if is_steep { 1.0 } else { across }, t, atan_ratio(t)).copysign(y)
}
