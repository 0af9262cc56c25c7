//! Minimax polynomials and split constants for `f32`.
//!
//! `scripts/fit-math` writes this file.

/// What ln 2 loses by being rounded.
pub(super) const LN_2_REST: f32 = -1.9046542e-9;

/// What log2 e loses by being rounded.
pub(super) const LOG2_E_REST: f32 = 1.925963e-8;

/// What log10 e loses by being rounded.
pub(super) const LOG10_E_REST: f32 = -1.010305e-8;

/// What pi / 2 loses by being rounded.
pub(super) const FRAC_PI_2_REST: f32 = -4.371139e-8;

/// What 1 / 12 loses by being rounded.
pub(super) const TWELFTH_REST: f32 = -2.483527e-9;

/// ln 2 as a sum, whose first part times an exponent is exact.
pub(super) const LN_2_SHORT: f32 = 0.69314575;
pub(super) const LN_2_SHORT_REST: f32 = 1.4286068e-6;

/// pi / 2 as a sum. No part is negative, so subtracting none of it keeps the sign of zero.
pub(super) const QUARTER_TURN_0: f32 = 1.5707963;
pub(super) const QUARTER_TURN_1: f32 = 7.5497894e-8;
pub(super) const QUARTER_TURN_2: f32 = 5.3903025e-15;

/// `(e^x - 1 - x) / x^2`, for `x` from -0.347 to 0.347.
/// Its error moves the result by at most 2^-26.0 of itself.
pub(super) fn exp(x: f32) -> f32 {
    let p = x.mul_add(0.001388055, 0.008366091);
    let p = p.mul_add(x, 0.041667316);
    let p = p.mul_add(x, 0.16666548);
    p.mul_add(x, 0.49999997)
}

/// `(ln(1 + x) - x) / x^2`, for `x` from -0.293 to 0.414.
/// Its error moves the result by at most 2^-24.9 of itself.
pub(super) fn ln(x: f32) -> f32 {
    let p = x.mul_add(0.08736755, -0.14309621);
    let p = p.mul_add(x, 0.14918254);
    let p = p.mul_add(x, -0.16570264);
    let p = p.mul_add(x, 0.19962025);
    let p = p.mul_add(x, -0.25001764);
    let p = p.mul_add(x, 0.3333395);
    p.mul_add(x, -0.4999999)
}

/// `(2 atanh(u / 2) - u - u^3 / 12) / u^5` at `x = u^2`, for `x` from 0 to 0.118.
/// Its error moves the result by at most 2^-36.8 of itself.
pub(super) fn ln_wide(x: f32) -> f32 {
    let p = x.mul_add(0.00045741396, 0.0022302414);
    p.mul_add(x, 0.012500048)
}

/// `(sin(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 0.627.
/// Its error moves the result by at most 2^-27.8 of itself.
pub(super) fn sin(x: f32) -> f32 {
    let p = x.mul_add(-0.00019507845, 0.008332106);
    p.mul_add(x, -0.16666654)
}

/// `(cos(r) - 1) / r^2` at `x = r^2`, for `x` from 0 to 0.627.
/// Its error moves the result by at most 2^-32.8 of itself.
pub(super) fn cos(x: f32) -> f32 {
    let p = x.mul_add(2.443053e-5, -0.00138873);
    let p = p.mul_add(x, 0.041666646);
    p.mul_add(x, -0.5)
}

/// `(asin(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 0.25.
/// Its error moves the result by at most 2^-27.6 of itself.
pub(super) fn asin(x: f32) -> f32 {
    let p = x.mul_add(0.0421583, 0.02418478);
    let p = p.mul_add(x, 0.04546915);
    let p = p.mul_add(x, 0.074953094);
    p.mul_add(x, 0.16666752)
}

/// `(atan(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 1.
/// Its error moves the result by at most 2^-28.0 of itself.
pub(super) fn atan(x: f32) -> f32 {
    let p = x.mul_add(-0.0017822948, 0.010866861);
    let p = p.mul_add(x, -0.03109447);
    let p = p.mul_add(x, 0.057879634);
    let p = p.mul_add(x, -0.08399242);
    let p = p.mul_add(x, 0.109508686);
    let p = p.mul_add(x, -0.14264014);
    let p = p.mul_add(x, 0.1999853);
    p.mul_add(x, -0.333333)
}

/// `(sinh(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 1.
/// Its error moves the result by at most 2^-31.6 of itself.
pub(super) fn sinh(x: f32) -> f32 {
    let p = x.mul_add(2.7822118e-6, 0.00019842896);
    let p = p.mul_add(x, 0.0083333105);
    p.mul_add(x, 0.16666667)
}

/// `(tanh(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 0.64.
/// Its error moves the result by at most 2^-28.0 of itself.
pub(super) fn tanh(x: f32) -> f32 {
    let p = x.mul_add(0.0015870861, -0.007414235);
    let p = p.mul_add(x, 0.021306554);
    let p = p.mul_add(x, -0.0538536);
    let p = p.mul_add(x, 0.13332242);
    p.mul_add(x, -0.333333)
}

/// `erf(r) / r - 1` at `x = r^2`, for `x` from 0 to 1.
/// Its error moves the result by at most 2^-29.2 of itself.
pub(super) fn erf(x: f32) -> f32 {
    let p = x.mul_add(7.806923e-5, -0.00079978566);
    let p = p.mul_add(x, 0.005187162);
    let p = p.mul_add(x, -0.026853347);
    let p = p.mul_add(x, 0.11283579);
    let p = p.mul_add(x, -0.37612626);
    p.mul_add(x, 0.12837917)
}

/// `log2(erfc(1 + x))`, for `x` from 0 to 3.
/// Its error moves the result by at most 2^-27.2 of itself.
pub(super) fn log2_erfc(x: f32) -> f32 {
    let p = x.mul_add(0.00026771775, -0.0026345614);
    let p = p.mul_add(x, 0.014269493);
    let p = p.mul_add(x, -0.05987281);
    let p = p.mul_add(x, -1.2163626);
    let p = p.mul_add(x, -3.8072243);
    p.mul_add(x, -2.6684167)
}

/// `log2(erfc(x)) / x`, for `x` from 0 to 4.
/// Its error moves the result by at most 2^-20.4 of itself.
pub(super) fn rough_erf(x: f32) -> f32 {
    let p = x.mul_add(-0.0029960936, 0.029797247);
    let p = p.mul_add(x, -0.14893718);
    let p = p.mul_add(x, -0.9183762);
    p.mul_add(x, -1.6279082)
}

/// `(1 + 1.5a) e^(a^2) erfc(a) - 1` at `x = a / (a + 2) - 0.5`, for `x` from -0.5 to 0.335.
/// Its error moves the result by at most 2^-26.7 of itself.
pub(super) fn erfc(x: f32) -> f32 {
    let p = x.mul_add(0.031515002, -0.11931193);
    let p = p.mul_add(x, -0.23951136);
    let p = p.mul_add(x, 0.090593055);
    let p = p.mul_add(x, 0.40126127);
    let p = p.mul_add(x, -0.13704859);
    let p = p.mul_add(x, -0.6355374);
    let p = p.mul_add(x, 0.8263598);
    let p = p.mul_add(x, -0.25643578);
    let p = p.mul_add(x, -0.35273874);
    p.mul_add(x, 0.021582713)
}
