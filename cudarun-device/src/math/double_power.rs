//! Powers of `f64`.

use super::double_parts::{power_of_two, product, scale};
use super::{double_exp, double_log, intrinsics};

pub fn powf(x: f64, y: f64) -> f64 {
    let (logarithm, logarithm_low) = double_log::ln_wide(x.abs());
    let (high, low) = product(y, logarithm);
    let (k, r, tail) = double_exp::split(high, y.mul_add(logarithm_low, low));
    let near_one = 1.0 + (r + tail);
    if !((x > 0.0) & (x < f64::INFINITY) & (high.abs() < 708.0)) {
        intrinsics::cold();
        let beyond = if high < 0.0 { 0.0 } else { f64::INFINITY };
        return special(x, y, if high.abs() < 750.0 { scale(near_one, k) } else { beyond });
    }
    near_one * power_of_two(k)
}

/// `x^y` for any operands, given `|x|^y` if `|x|` is positive and finite.
fn special(x: f64, y: f64, power: f64) -> f64 {
    let a = x.abs();
    let is_whole = y.trunc() == y;
    let size = if y == 0.0 || x == 1.0 || a == 1.0 && is_whole {
        1.0
    } else if x.is_nan() || y.is_nan() {
        f64::NAN
    } else if a == 0.0 || a == f64::INFINITY {
        if (a == 0.0) == (y < 0.0) { f64::INFINITY } else { 0.0 }
    } else if x < 0.0 && !is_whole {
        f64::NAN
    } else {
        power
    };
    let is_odd = is_whole && 2.0 * (0.5 * y).trunc() != y;
    if is_odd { size.copysign(x) } else { size }
}
