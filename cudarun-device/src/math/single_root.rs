//! Roots and remainders of `f32`.

use super::intrinsics;
use super::single_parts::{power_of_two, product};

pub fn rsqrt(x: f32) -> f32 {
    // The hardware takes a subnormal for zero.
    let is_tiny = x < f32::MIN_POSITIVE;
    let root = intrinsics::rsqrt_approx(if is_tiny { x * power_of_two(24) } else { x });
    if is_tiny { root * power_of_two(12) } else { root }
}

/// The cube root of a positive normal number, to 16 bits or more.
pub(super) fn cbrt_guess(a: f32) -> f32 {
    intrinsics::exp2_approx(intrinsics::log2_approx(a) * (1.0 / 3.0))
}

pub fn cbrt(x: f32) -> f32 {
    let is_tiny = x.abs() < power_of_two(-60);
    let a = if is_tiny { x.abs() * power_of_two(60) } else { x.abs() };
    let guess = cbrt_guess(a);
    let (square, square_low) = product(guess, guess);
    let excess = square_low.mul_add(guess, square.mul_add(guess, -a));
    let root = excess.mul_add(intrinsics::reciprocal_approx(-3.0 * square), guess);
    let size = if is_tiny { root * power_of_two(-20) } else { root };
    if a > 0.0 && a < f32::INFINITY { size.copysign(x) } else { x }
}

pub fn hypot(x: f32, y: f32) -> f32 {
    let greater = x.abs().max(y.abs());
    // This keeps the squares in range.
    let shift = if greater > power_of_two(50) { -70 } else { 0 };
    let shift = if greater < power_of_two(-50) { 90 } else { shift };
    let (a, b) = (x * power_of_two(shift), y * power_of_two(shift));
    let length = a.mul_add(a, b * b).sqrt() * power_of_two(-shift);
    if greater == f32::INFINITY { greater } else { length }
}

/// `x % y`
pub fn rem(x: f32, y: f32) -> f32 {
    let (a, divisor) = (x.abs(), y.abs());
    // It errs upwards by less than 1, so its whole part is right or one too many. Either way the rest is exact.
    let quotient = a * (1.0 / divisor * (1.0 + power_of_two(-21)));
    if !((quotient < power_of_two(20)) & (divisor < f32::INFINITY)) {
        intrinsics::cold();
        return long_rem(x, y);
    }
    let left = quotient.trunc().mul_add(-divisor, a);
    (if left < 0.0 { left + divisor } else { left }).copysign(x)
}

fn long_rem(x: f32, y: f32) -> f32 {
    let (mut rest, divisor) = (x.abs(), y.abs());
    if rest < divisor {
        return x;
    }
    if !(rest < f32::INFINITY && divisor > 0.0) {
        return f32::NAN;
    }
    // Long division, with digits that are small enough for each step to be exact.
    let mut unit = divisor;
    while unit * power_of_two(23) <= rest {
        unit *= power_of_two(23);
    }
    loop {
        // The quotient is one too many if it was rounded up to a whole number.
        let left = (rest / unit).trunc().mul_add(-unit, rest);
        rest = if left < 0.0 { left + unit } else { left };
        if unit == divisor {
            return rest.copysign(x);
        }
        unit *= power_of_two(-23);
    }
}
