//! Roots and remainders of `f64`.

use super::double_parts::{power_of_two, product};
use super::{intrinsics, single_root};

pub fn rsqrt(x: f64) -> f64 {
    // The hardware takes a subnormal for zero.
    let is_tiny = x < f64::MIN_POSITIVE;
    let normal = if is_tiny { x * power_of_two(54) } else { x };
    // The guess is so short that its square is exact.
    let guess = intrinsics::rsqrt_approx(normal);
    let error = (guess * guess).mul_add(-normal, 1.0);
    let refined = (guess * error).mul_add(error.mul_add(0.375, 0.5), guess);
    let root = if error.is_nan() { guess } else { refined };
    if is_tiny { root * power_of_two(27) } else { root }
}

pub fn cbrt(x: f64) -> f64 {
    let is_tiny = x.abs() < f64::MIN_POSITIVE;
    let normal = if is_tiny { x.abs() * power_of_two(54) } else { x.abs() };
    // A third of the exponent, rounded down, leaves a number from 1 to 8.
    let k = (((normal.to_bits() >> 52) as i32 * 21846) >> 16) - 341;
    let a = f64::from_bits(normal.to_bits().wrapping_sub(((3 * k) as u64) << 52));
    let guess = single_root::cbrt_guess(a as f32);
    let step = intrinsics::reciprocal_approx(-3.0 * guess * guess) as f64;
    let guess = guess as f64;
    let better = (guess * guess).mul_add(guess, -a).mul_add(step, guess);
    let (square, square_low) = product(better, better);
    let root = square_low.mul_add(better, square.mul_add(better, -a)).mul_add(step, better);
    let size = root * power_of_two(if is_tiny { k - 18 } else { k });
    if normal > 0.0 && normal < f64::INFINITY { size.copysign(x) } else { x }
}

pub fn hypot(x: f64, y: f64) -> f64 {
    let greater = x.abs().max(y.abs());
    // This keeps the squares in range.
    let shift = if greater > power_of_two(500) { -600 } else { 0 };
    let shift = if greater < power_of_two(-500) { 700 } else { shift };
    let (a, b) = (x * power_of_two(shift), y * power_of_two(shift));
    let length = a.mul_add(a, b * b).sqrt() * power_of_two(-shift);
    if greater == f64::INFINITY { greater } else { length }
}

/// `x % y`
pub fn rem(x: f64, y: f64) -> f64 {
    let (a, divisor) = (x.abs(), y.abs());
    // It errs upwards by less than 1, so its whole part is right or one too many. Either way the rest is exact.
    let quotient = a * (1.0 / divisor * (1.0 + power_of_two(-50)));
    if !((quotient < power_of_two(49)) & (divisor < f64::INFINITY)) {
        intrinsics::cold();
        return long_rem(x, y);
    }
    let left = quotient.trunc().mul_add(-divisor, a);
    (if left < 0.0 { left + divisor } else { left }).copysign(x)
}

fn long_rem(x: f64, y: f64) -> f64 {
    let (mut rest, divisor) = (x.abs(), y.abs());
    if rest < divisor {
        return x;
    }
    if !(rest < f64::INFINITY && divisor > 0.0) {
        return f64::NAN;
    }
    // Long division, with digits that are small enough for each step to be exact.
    let mut unit = divisor;
    while unit * power_of_two(52) <= rest {
        unit *= power_of_two(52);
    }
    loop {
        // The quotient is one too many if it was rounded up to a whole number.
        let left = (rest / unit).trunc().mul_add(-unit, rest);
        rest = if left < 0.0 { left + unit } else { left };
        if unit == divisor {
            return rest.copysign(x);
        }
        unit *= power_of_two(-52);
    }
}
