//! Inverse trigonometric functions of `f64`.

use core::f64::consts::FRAC_PI_2;

use super::double_parts::{reciprocal, sum};
use super::fits64;

/// So many quarter turns, less `head + tail`.
fn short_of(quarters: f64, head: f64, tail: f64) -> f64 {
    let (high, low) = sum(quarters * FRAC_PI_2, -head);
    high + quarters.mul_add(fits64::FRAC_PI_2_REST, low - tail)
}

/// As a sum, `asin a` for `a` up to a half. Beyond that it is `acos a`, from the sine of half that angle.
fn nearer_arc(a: f64) -> (f64, f64) {
    let (square, head) = if a > 0.5 {
        let square = a.mul_add(-0.5, 0.5);
        (square, 2.0 * square.sqrt())
    } else {
        (a * a, a)
    };
    (head, head * square * fits64::asin(square))
}

pub fn asin(x: f64) -> f64 {
    let (head, tail) = nearer_arc(x.abs());
    let size = if x.abs() > 0.5 { short_of(1.0, head, tail) } else { head + tail };
    size.copysign(x)
}

pub fn acos(x: f64) -> f64 {
    let (head, tail) = nearer_arc(x.abs());
    if x > 0.5 {
        head + tail
    } else if x < -0.5 {
        short_of(2.0, head, tail)
    } else {
        short_of(1.0, head.copysign(x), tail.copysign(x))
    }
}

/// `atan t - t`, for `|t|` up to 1.
fn atan_tail(t: f64) -> f64 {
    let square = t * t;
    t * square * fits64::atan(square)
}

pub fn atan(x: f64) -> f64 {
    let a = x.abs();
    let inverse = reciprocal(if a > 1e30 { 1e30 } else { a });
    let t = if a > 1.0 { inverse } else { a };
    let (cube, p) = (t * t * t, fits64::atan(t * t));
    let far = FRAC_PI_2 - (t + cube.mul_add(p, -fits64::FRAC_PI_2_REST));
    (if a > 1.0 { far } else { cube.mul_add(p, t) }).copysign(x)
}

pub fn atan2(y: f64, x: f64) -> f64 {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise > run;
    let (lesser, greater) = if is_steep { (run, rise) } else { (rise, run) };
    // Two zeros or two infinities have no quotient.
    let level = if greater == 0.0 { 0.0 } else { 1.0 };
    let slope = if lesser == greater { level } else { lesser / greater };
    // The angle is measured from the nearest axis.
    let is_left = 1f64.copysign(x) < 0.0;
    let across = if is_left { 2.0 } else { 0.0 };
    let t = if is_steep == is_left { -slope } else { slope };
    short_of(if is_steep { 1.0 } else { across }, t, atan_tail(t)).copysign(y)
}
