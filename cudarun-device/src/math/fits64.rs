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

/// What log10 2 loses by being rounded.
pub(super) const LOG10_2_REST: f64 = -2.8037281277851704e-18;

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

/// `-ln(erfc(x)) / x - 1`, for `x` from 0 to 6.
/// Its error moves the result by at most 2^-55.3 of itself.
pub(super) fn ln_erfc(x: f64) -> f64 {
    let p = x.mul_add(-3.597444977667567e-15, 1.6174326139715758e-13);
    let p = p.mul_add(x, -3.3700536698519097e-12);
    let p = p.mul_add(x, 4.309513868705513e-11);
    let p = p.mul_add(x, -3.7678685818563823e-10);
    let p = p.mul_add(x, 2.3653353346661938e-9);
    let p = p.mul_add(x, -1.0797860597133383e-8);
    let p = p.mul_add(x, 3.46811885657198e-8);
    let p = p.mul_add(x, -6.603077355896231e-8);
    let p = p.mul_add(x, -1.0981600839956407e-8);
    let p = p.mul_add(x, 5.692181068115613e-7);
    let p = p.mul_add(x, -2.0349938848613942e-6);
    let p = p.mul_add(x, 3.130253889351631e-6);
    let p = p.mul_add(x, 3.1723152543024053e-6);
    let p = p.mul_add(x, -2.9577689989771744e-5);
    let p = p.mul_add(x, 6.442166904196045e-5);
    let p = p.mul_add(x, 2.5903961425424447e-5);
    let p = p.mul_add(x, -0.0005901322507091084);
    let p = p.mul_add(x, 0.0016962076270329346);
    let p = p.mul_add(x, -0.00020919484694821466);
    let p = p.mul_add(x, -0.019128446993815953);
    let p = p.mul_add(x, 0.10277260330135773);
    let p = p.mul_add(x, 0.6366197723675898);
    p.mul_add(x, 0.12837916709551256)
}

/// `(1 + 1.5a) e^(a^2) erfc(a) - 1` at `x = a / (a + 4) - 0.5`, for `x` from -0.5 to 0.372.
/// Its error moves the result by at most 2^-57.2 of itself.
pub(super) fn erfc(x: f64) -> f64 {
    let p = x.mul_add(0.008230963909374842, 0.006365497758563536);
    let p = p.mul_add(x, -0.021903300557699873);
    let p = p.mul_add(x, -0.015216468952465588);
    let p = p.mul_add(x, 0.041616972562815255);
    let p = p.mul_add(x, 0.016594314189758763);
    let p = p.mul_add(x, -0.07807498621690552);
    let p = p.mul_add(x, 0.009718484268687842);
    let p = p.mul_add(x, 0.1369862900067218);
    let p = p.mul_add(x, -0.12582478712313003);
    let p = p.mul_add(x, -0.15380764177769096);
    let p = p.mul_add(x, 0.4396113677172622);
    let p = p.mul_add(x, -0.2656188318271658);
    let p = p.mul_add(x, -0.5875408218866842);
    let p = p.mul_add(x, 1.8299882370842948);
    let p = p.mul_add(x, -2.850108069640571);
    let p = p.mul_add(x, 3.157075218653517);
    let p = p.mul_add(x, -2.683072654632265);
    let p = p.mul_add(x, 1.7447255148415353);
    let p = p.mul_add(x, -0.7766160828406541);
    let p = p.mul_add(x, 0.08006669213354531);
    let p = p.mul_add(x, 0.2648586352261268);
    let p = p.mul_add(x, -0.3389656996409296);
    p.mul_add(x, -0.04100379662457027)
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
