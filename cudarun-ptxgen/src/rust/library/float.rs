impl f32 {
    const EPSILON: f32 = f32::from_bits(0x3400_0000);
    const MAX: f32 = f32::from_bits(0x7f7f_ffff);
    const MIN_POSITIVE: f32 = f32::from_bits(0x0080_0000);
    const INFINITY: f32 = f32::from_bits(0x7f80_0000);
    const NAN: f32 = f32::from_bits(0x7fc0_0000);
    const MANTISSA_DIGITS: u32 = 24;
    const MAX_EXP: i32 = 128;
    const MIN_EXP: i32 = -125;

    fn to_degrees(self) -> f32 { self * 57.295779513082320876798 }
}

impl f64 {
    const EPSILON: f64 = f64::from_bits(0x3cb0 << 48);
    const MAX: f64 = f64::from_bits(0x7fef_ffff_ffff_ffff);
    const MIN_POSITIVE: f64 = f64::from_bits(1 << 52);
    const INFINITY: f64 = f64::from_bits(0x7ff0 << 48);
    const NAN: f64 = f64::from_bits(0x7ff8 << 48);
    const MANTISSA_DIGITS: u32 = 53;
    const MAX_EXP: i32 = 1024;
    const MIN_EXP: i32 = -1021;

    fn to_degrees(self) -> f64 { self * (180.0 / f64_consts::PI) }
}

// for FLOAT, WORD, SIGNED, BYTES in f32; u32; i32; 4 | f64; u64; i64; 8
impl FLOAT {
    const MIN: Self = -Self::MAX;
    const NEG_INFINITY: Self = -Self::INFINITY;

    fn to_bits(self) -> WORD { intrinsic::bitcast(self) }
    fn from_bits(bits: WORD) -> Self { intrinsic::bitcast(bits) }
    fn to_le_bytes(self) -> [u8; BYTES] { self.to_bits().to_le_bytes() }
    fn from_le_bytes(bytes: [u8; BYTES]) -> Self { Self::from_bits(WORD::from_le_bytes(bytes)) }
    fn is_sign_negative(self) -> bool { (self.to_bits() as SIGNED) < 0 }
    fn copysign(self, sign: Self) -> Self { Self::from_bits(self.to_bits() & (WORD::MAX >> 1) | sign.to_bits() & !(WORD::MAX >> 1)) }
    fn to_radians(self) -> Self { self * (FLOAT_consts::PI / 180.0) }

    fn total_cmp(&self, other: &Self) -> Ordering {
        let key = |x: Self| x.to_bits() as SIGNED ^ intrinsic::select(x.is_sign_negative(), SIGNED::MAX, 0);
        Ord::cmp(&key(*self), &key(*other))
    }
}

mod FLOAT_consts {
    pub const PI: FLOAT = 3.141592653589793238462643;
    pub const TAU: FLOAT = 2.0 * PI;
    pub const FRAC_PI_2: FLOAT = PI / 2.0;
    pub const FRAC_PI_3: FLOAT = 1.047197551196597746154214;
    pub const FRAC_PI_4: FLOAT = PI / 4.0;
    pub const FRAC_PI_6: FLOAT = FRAC_PI_3 / 2.0;
    pub const FRAC_PI_8: FLOAT = PI / 8.0;
    pub const FRAC_1_PI: FLOAT = 0.318309886183790671537768;
    pub const FRAC_2_PI: FLOAT = 2.0 * FRAC_1_PI;
    pub const FRAC_2_SQRT_PI: FLOAT = 1.128379167095512573896159;
    pub const SQRT_2: FLOAT = 1.414213562373095048801689;
    pub const FRAC_1_SQRT_2: FLOAT = SQRT_2 / 2.0;
    pub const E: FLOAT = 2.718281828459045235360287;
    pub const LOG2_E: FLOAT = 1.442695040888963407359925;
    pub const LOG2_10: FLOAT = 3.321928094887362347870319;
    pub const LOG10_E: FLOAT = 0.434294481903251827651129;
    pub const LOG10_2: FLOAT = 0.301029995663981195213739;
    pub const LN_2: FLOAT = 0.693147180559945309417232;
    pub const LN_10: FLOAT = 2.302585092994045684017991;
}
// end

impl<T: Real> T {
    // for NAME in abs | sqrt | floor | ceil | trunc | round_ties_even
    fn NAME(self) -> T { intrinsic::NAME(self) }
    // end
    fn min(self, other: T) -> T { intrinsic::min(self, other) }
    fn max(self, other: T) -> T { intrinsic::max(self, other) }
    fn mul_add(self, factor: T, addend: T) -> T { intrinsic::fma(self, factor, addend) }
    fn recip(self) -> T { 1.0 / self }
    fn fract(self) -> T { self - self.trunc() }
    fn log(self, base: T) -> T { self.ln() / base.ln() }
    fn is_nan(self) -> bool { self != self }
    fn is_infinite(self) -> bool { self.abs() == T::INFINITY }
    fn is_finite(self) -> bool { self.abs() < T::INFINITY }
    fn is_normal(self) -> bool { self.is_finite() & (self.abs() >= T::MIN_POSITIVE) }
    fn is_subnormal(self) -> bool { (self != 0.0) & (self.abs() < T::MIN_POSITIVE) }
    fn is_sign_positive(self) -> bool { !self.is_sign_negative() }
    fn signum(self) -> T { intrinsic::select(self.is_nan(), T::NAN, (1.0 as T).copysign(self)) }

    fn round(self) -> T {
        let whole = self.trunc();
        intrinsic::select((self - whole).abs() >= 0.5, whole + (1.0 as T).copysign(self), whole)
    }

    fn clamp(self, least: T, greatest: T) -> T {
        assert!(least <= greatest, "min > max, or either was NaN. min = {least:?}, max = {greatest:?}");
        let raised = intrinsic::select(self < least, least, self);
        intrinsic::select(raised > greatest, greatest, raised)
    }

    fn rem_euclid(self, other: T) -> T {
        let rest = self % other;
        intrinsic::select(rest < 0.0, rest + other.abs(), rest)
    }

    fn div_euclid(self, other: T) -> T {
        let quotient = (self / other).trunc();
        if self % other < 0.0 { quotient + intrinsic::select(other > 0.0, -1.0, 1.0) } else { quotient }
    }

    fn powi(self, exponent: i32) -> T {
        let (mut base, mut power, mut left) = (self, 1.0 as T, exponent.unsigned_abs());
        while left > 0 {
            power = intrinsic::select(left & 1 == 1, power * base, power);
            (base, left) = (base * base, left >> 1);
        }
        if exponent < 0 { 1.0 / power } else { power }
    }
}

// for NAME, FILE in
//     exp; exp | exp2; exp | tanh; exp | ln; log | log2; log | log10; log | sin; trig | cos; trig | tan; trig
impl f32 {
    fn NAME(self) -> f32 { if intrinsic::is_fast() { math::fast::NAME(self) } else { math::single_FILE::NAME(self) } }
}

impl f64 {
    fn NAME(self) -> f64 { math::double_FILE::NAME(self) }
}
// end

// for FLOAT, WIDTH in f32; single | f64; double
impl FLOAT {
    fn exp_m1(self) -> Self { math::WIDTH_exp::exp_m1(self) }
    fn sinh(self) -> Self { math::WIDTH_exp::sinh(self) }
    fn cosh(self) -> Self { math::WIDTH_exp::cosh(self) }
    fn ln_1p(self) -> Self { math::WIDTH_log::ln_1p(self) }
    fn asinh(self) -> Self { math::WIDTH_log::asinh(self) }
    fn acosh(self) -> Self { math::WIDTH_log::acosh(self) }
    fn atanh(self) -> Self { math::WIDTH_log::atanh(self) }
    fn asin(self) -> Self { math::WIDTH_arc::asin(self) }
    fn acos(self) -> Self { math::WIDTH_arc::acos(self) }
    fn atan(self) -> Self { math::WIDTH_arc::atan(self) }
    fn atan2(self, x: Self) -> Self { math::WIDTH_arc::atan2(self, x) }
    fn cbrt(self) -> Self { math::WIDTH_root::cbrt(self) }
    fn hypot(self, other: Self) -> Self { math::WIDTH_root::hypot(self, other) }
    fn __erf(self) -> Self { math::WIDTH_erf::erf(self) }
    fn __erfc(self) -> Self { math::WIDTH_erf::erfc(self) }
}
// end

impl f32 {
    fn powf(self, y: f32) -> f32 { if intrinsic::is_fast() { math::fast::powf(self, y) } else { math::single_power::powf(self, y) } }
    fn sin_cos(self) -> (f32, f32) { if intrinsic::is_fast() { math::fast::sin_cos(self) } else { math::single_trig::sin_cos(self) } }
    fn __rsqrt(self) -> f32 { if intrinsic::is_fast() { math::fast::rsqrt(self) } else { math::single_root::rsqrt(self) } }
}

impl f64 {
    fn powf(self, y: f64) -> f64 { math::double_power::powf(self, y) }
    fn sin_cos(self) -> (f64, f64) { math::double_trig::sin_cos(self) }
    fn __rsqrt(self) -> f64 { math::double_root::rsqrt(self) }
}
