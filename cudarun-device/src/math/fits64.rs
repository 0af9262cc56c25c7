//! Minimax polynomials and split constants for `f64`.
//!
//! `scripts/fit-math` writes this file.

/// What ln 2 loses by being rounded.
pub(super) const LN_2_REST: f64 = 2.3190468138462996e-17;

/// What log2 e loses by being rounded.
pub(super) const LOG2_E_REST: f64 = 2.0355273740931033e-17;

/// What log10 e loses by being rounded.
pub(super) const LOG10_E_REST: f64 = 1.098319650216765e-17;

/// What pi / 2 loses by being rounded.
pub(super) const FRAC_PI_2_REST: f64 = 6.123233995736766e-17;

/// What 1 / 12 loses by being rounded.
pub(super) const TWELFTH_REST: f64 = 4.625929269271485e-18;

/// ln 2 as a sum, whose first part times an exponent is exact.
pub(super) const LN_2_SHORT: f64 = 0.6931471805598903;
pub(super) const LN_2_SHORT_REST: f64 = 5.497923018708371e-14;

/// pi / 2 as a sum. No part is negative, so subtracting none of it keeps the sign of zero.
pub(super) const QUARTER_TURN_0: f64 = 1.5707963267948966;
pub(super) const QUARTER_TURN_1: f64 = 6.123233995736765e-17;
pub(super) const QUARTER_TURN_2: f64 = 1.0828566739219139e-32;

/// `(e^x - 1 - x) / x^2`, for `x` from -0.347 to 0.347.
/// Its error moves the result by at most 2^-61.4 of itself.
pub(super) fn exp(x: f64) -> f64 {
    let p = x.mul_add(2.0893659422071883e-9, 2.5108580834234867e-8);
    let p = p.mul_add(x, 2.7557328168778034e-7);
    let p = p.mul_add(x, 2.7557245419079873e-6);
    let p = p.mul_add(x, 2.480158728368702e-5);
    let p = p.mul_add(x, 0.0001984126988514417);
    let p = p.mul_add(x, 0.001388888888888987);
    let p = p.mul_add(x, 0.008333333333321832);
    let p = p.mul_add(x, 0.04166666666666669);
    let p = p.mul_add(x, 0.16666666666666677);
    p.mul_add(x, 0.5)
}

/// `(2 atanh(u / 2) - u) / u^3` at `x = u^2`, for `x` from 0 to 0.118.
/// Its error moves the result by at most 2^-59.5 of itself.
pub(super) fn ln(x: f64) -> f64 {
    let p = x.mul_add(4.51529510922351e-6, 1.869394400168882e-5);
    let p = p.mul_add(x, 8.878692862658469e-5);
    let p = p.mul_add(x, 0.0004340273164898758);
    let p = p.mul_add(x, 0.0022321428704704703);
    let p = p.mul_add(x, 0.012499999999817718);
    p.mul_add(x, 0.08333333333333418)
}

/// `(2 atanh(u / 2) - u - u^3 / 12) / u^5` at `x = u^2`, for `x` from 0 to 0.118.
/// Its error moves the result by at most 2^-66.3 of itself.
pub(super) fn ln_wide(x: f64) -> f64 {
    let p = x.mul_add(1.0068388470038847e-6, 4.045643437749572e-6);
    let p = p.mul_add(x, 1.878266546749305e-5);
    let p = p.mul_add(x, 8.877824375268337e-5);
    let p = p.mul_add(x, 0.00043402778360225895);
    let p = p.mul_add(x, 0.002232142857038814);
    p.mul_add(x, 0.012500000000000707)
}

/// `(sin(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 0.617.
/// Its error moves the result by at most 2^-57.9 of itself.
pub(super) fn sin(x: f64) -> f64 {
    let p = x.mul_add(1.5895433042784266e-10, -2.5050734387261695e-8);
    let p = p.mul_add(x, 2.7557313538510926e-6);
    let p = p.mul_add(x, -0.0001984126982935853);
    let p = p.mul_add(x, 0.00833333333332184);
    p.mul_add(x, -0.1666666666666663)
}

/// `(cos(r) - 1) / r^2` at `x = r^2`, for `x` from 0 to 0.617.
/// Its error moves the result by at most 2^-63.9 of itself.
pub(super) fn cos(x: f64) -> f64 {
    let p = x.mul_add(-1.1358732595380074e-11, 2.087570511236275e-9);
    let p = p.mul_add(x, -2.755731421528642e-7);
    let p = p.mul_add(x, 2.480158728899746e-5);
    let p = p.mul_add(x, -0.0013888888888873338);
    let p = p.mul_add(x, 0.041666666666666595);
    p.mul_add(x, -0.5)
}

/// `(asin(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 0.25.
/// Its error moves the result by at most 2^-55.9 of itself.
pub(super) fn asin(x: f64) -> f64 {
    let p = x.mul_add(0.03191454191403327, -0.016227493317657247);
    let p = p.mul_add(x, 0.01953028160307964);
    let p = p.mul_add(x, 0.006527256780449878);
    let p = p.mul_add(x, 0.012169373380906172);
    let p = p.mul_add(x, 0.013885211534745296);
    let p = p.mul_add(x, 0.017359707109473526);
    let p = p.mul_add(x, 0.02237175790050755);
    let p = p.mul_add(x, 0.030381959142946485);
    let p = p.mul_add(x, 0.04464285682819169);
    let p = p.mul_add(x, 0.07500000000337165);
    p.mul_add(x, 0.16666666666665408)
}

/// `(atan(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 1.
/// Its error moves the result by at most 2^-57.1 of itself.
pub(super) fn atan(x: f64) -> f64 {
    let p = x.mul_add(1.3231399304064061e-5, -0.00015222500474141313);
    let p = p.mul_add(x, 0.0008316230856002469);
    let p = p.mul_add(x, -0.0028857877631644287);
    let p = p.mul_add(x, 0.007198227911577611);
    let p = p.mul_add(x, -0.013903054261996738);
    let p = p.mul_add(x, 0.021987572964870458);
    let p = p.mul_add(x, -0.029906140098743508);
    let p = p.mul_add(x, 0.036643400549034026);
    let p = p.mul_add(x, -0.04219255020899818);
    let p = p.mul_add(x, 0.047223525852261056);
    let p = p.mul_add(x, -0.05253527982759385);
    let p = p.mul_add(x, 0.05880530068381697);
    let p = p.mul_add(x, -0.06666404465403515);
    let p = p.mul_add(x, 0.0769227989382736);
    let p = p.mul_add(x, -0.09090907008193956);
    let p = p.mul_add(x, 0.11111111007362294);
    let p = p.mul_add(x, -0.14285714282588668);
    let p = p.mul_add(x, 0.19999999999951756);
    p.mul_add(x, -0.3333333333333307)
}

/// `(sinh(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 1.
/// Its error moves the result by at most 2^-61.8 of itself.
pub(super) fn sinh(x: f64) -> f64 {
    let p = x.mul_add(7.776599732895512e-13, 1.6056659173014398e-10);
    let p = p.mul_add(x, 2.505213099871688e-8);
    let p = p.mul_add(x, 2.755731910675659e-6);
    let p = p.mul_add(x, 0.0001984126984159341);
    let p = p.mul_add(x, 0.008333333333332912);
    p.mul_add(x, 0.16666666666666669)
}

/// `(tanh(r) - r) / r^3` at `x = r^2`, for `x` from 0 to 0.64.
/// Its error moves the result by at most 2^-56.9 of itself.
pub(super) fn tanh(x: f64) -> f64 {
    let p = x.mul_add(-1.232343559925195e-6, 8.544284478062058e-6);
    let p = p.mul_add(x, -3.2048608400796135e-5);
    let p = p.mul_add(x, 9.193383984328342e-5);
    let p = p.mul_add(x, -0.00023668496408746576);
    let p = p.mul_add(x, 0.0005891691736687312);
    let p = p.mul_add(x, -0.0014556197285555674);
    let p = p.mul_add(x, 0.00359209041401712);
    let p = p.mul_add(x, -0.008863231048578873);
    let p = p.mul_add(x, 0.021869488191603424);
    let p = p.mul_add(x, -0.053968253952572806);
    let p = p.mul_add(x, 0.13333333333297281);
    p.mul_add(x, -0.33333333333333043)
}

/// `erf(r) / r - 1` at `x = r^2`, for `x` from 0 to 1.
/// Its error moves the result by at most 2^-56.3 of itself.
pub(super) fn erf(x: f64) -> f64 {
    let p = x.mul_add(5.9452583453747e-11, -1.1365663808176905e-9);
    let p = p.mul_add(x, 1.465787924740628e-8);
    let p = p.mul_add(x, -1.635002512827963e-7);
    let p = p.mul_add(x, 1.6460972807495446e-6);
    let p = p.mul_add(x, -1.4925593506248637e-5);
    let p = p.mul_add(x, 0.00012055331036870243);
    let p = p.mul_add(x, -0.0008548326978741287);
    let p = p.mul_add(x, 0.005223977624780847);
    let p = p.mul_add(x, -0.026866170645072893);
    let p = p.mul_add(x, 0.11283791670954857);
    let p = p.mul_add(x, -0.3761263890318375);
    p.mul_add(x, 0.1283791670955126)
}

/// `(1 + 2a) e^(a^2) erfc(a) - 1` at `x = (a - 4) / (a + 4)`, for `x` from -0.778 to 0.744.
/// Its error moves the result by at most 2^-56.8 of itself.
pub(super) fn erfc(x: f64) -> f64 {
    let p = x.mul_add(6.416819087650296e-9, -9.996245183086915e-9);
    let p = p.mul_add(x, -3.3457281592447785e-8);
    let p = p.mul_add(x, 1.0421224654049429e-7);
    let p = p.mul_add(x, 9.736118564275215e-8);
    let p = p.mul_add(x, -8.206471400757255e-7);
    let p = p.mul_add(x, 2.750637370699255e-7);
    let p = p.mul_add(x, 5.707255139908474e-6);
    let p = p.mul_add(x, -1.1212450090096279e-5);
    let p = p.mul_add(x, -2.4398369268348808e-5);
    let p = p.mul_add(x, 0.000150618537734802);
    let p = p.mul_add(x, -0.00019925688456377081);
    let p = p.mul_add(x, -0.0007577726294479782);
    let p = p.mul_add(x, 0.005031970005357262);
    let p = p.mul_add(x, -0.016197734144052133);
    let p = p.mul_add(x, 0.03716751553509263);
    let p = p.mul_add(x, -0.06633036580563242);
    let p = p.mul_add(x, 0.09373283499846409);
    let p = p.mul_add(x, -0.10103906603656233);
    let p = p.mul_add(x, 0.06809705425469019);
    let p = p.mul_add(x, 0.015379652102623688);
    let p = p.mul_add(x, -0.1396211168405625);
    p.mul_add(x, 0.2329951186255525)
}

/// The terms of [`sin`] and of [`cos`], highest first. The last only pads a row, for wide loads.
pub(super) const SIN_AND_COS: [[f64; 8]; 2] = [
    [
        0.0,
        1.5895433042784266e-10,
        -2.5050734387261695e-8,
        2.7557313538510926e-6,
        -0.0001984126982935853,
        0.00833333333332184,
        -0.1666666666666663,
        0.0,
    ],
    [
        -1.1358732595380074e-11,
        2.087570511236275e-9,
        -2.755731421528642e-7,
        2.480158728899746e-5,
        -0.0013888888888873338,
        0.041666666666666595,
        -0.5,
        0.0,
    ],
];
