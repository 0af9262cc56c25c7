//! Inverse trigonometric functions of `f32`.

use core::f32::consts::FRAC_PI_2;

use super::single_parts::sum;
use super::{fits32, intrinsics};

/// So many quarter turns, less `head + tail`.
fn short_of(quarters: f32, head: f32, tail: f32) -> f32 {
    let (high, low) = sum(quarters * FRAC_PI_2, -head);
    high + quarters.mul_add(fits32::FRAC_PI_2_REST, low - tail)
}

/// As a sum, `asin a` for `a` up to a half. Beyond that it is `acos a`, from the sine of half that angle.
fn nearer_arc(a: f32) -> (f32, f32) {
    let (square, head) = if a > 0.5 {
        let square = a.mul_add(-0.5, 0.5);
        (square, 2.0 * square.sqrt())
    } else {
        (a * a, a)
    };
    (head, head * square * fits32::asin(square))
}

pub fn asin(x: f32) -> f32 {
    let (head, tail) = nearer_arc(x.abs());
    let size = if x.abs() > 0.5 { short_of(1.0, head, tail) } else { head + tail };
    size.copysign(x)
}

pub fn acos(x: f32) -> f32 {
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
fn atan_tail(t: f32) -> f32 {
    let square = t * t;
    t * square * fits32::atan(square)
}

pub fn atan(x: f32) -> f32 {
    let a = x.abs();
    let t = if a > 1.0 { intrinsics::reciprocal_approx(a) } else { a };
    let tail = atan_tail(t);
    let size = if a > 1.0 { short_of(1.0, t, tail) } else { t + tail };
    size.copysign(x)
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
    short_of(if is_steep { 1.0 } else { across }, t, atan_tail(t)).copysign(y)
}
