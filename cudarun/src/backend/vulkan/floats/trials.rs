//! The instructions that a device is tried on, and what each must give.

use cudarun_ptx::spirv::quirk::*;
use spirv::{GlslStd450Op as Glsl, Op};

use self::Code::{Core, Extended, IsLess, SizeOfProduct, ThroughHalf};
use self::Operand::{Any, Between, Constant, Moderate, Normal, Positive};

#[derive(Clone, Copy)]
pub(super) struct Trial {
    /// What the device has if it fails. With none, nothing can make up for that.
    pub quirks: u32,
    pub width: u32,
    pub code: Code,
    pub operands: &'static [Operand],
    exact: fn([f64; 3]) -> f64,
    /// How far an approximation may be off, in units of `f32::EPSILON`: beside the result, and in itself.
    tolerance: Option<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub(super) enum Code {
    Core(Op),
    Extended(Glsl),
    /// 1 or 0.
    IsLess,
    /// Its whole part, with the sign cleared as a bit of an integer.
    SizeOfProduct,
    /// To an `f16` and back. The second operand is a zero that keeps the compiler from dropping both.
    ThroughHalf,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// One that the compiler sees.
    Constant(f64),
    Any,
    /// Any but a subnormal.
    Normal,
    /// One of a size from 2^-24 to 2^24.
    Moderate,
    Positive,
    Between(f64, f64),
}

impl Operand {
    /// The bits of a value, from random ones. Many are close to a power of two, where rounding is hardest.
    pub fn sample(self, width: u32, random: u64) -> u64 {
        let (fraction_bits, bias) = if width == 32 { (23, 127) } else { (52, 1023) };
        let (choice, most) =
            (random.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32, (1 << fraction_bits) - 1);
        let fraction = [0, random % 8, most - random % 8].get(choice as usize % 8).copied();
        let field = match (self, choice / 8 % 8) {
            (Constant(value), _) => return bits(width, value),
            (Between(from, to), _) => {
                return bits(width, from + (to - from) * (random as f64 / u64::MAX as f64));
            }
            (Any | Normal, 0 | 1) => 0,
            (Any | Normal, 2) => 2 * bias + 1 - choice / 64 % 2,
            (Any | Normal, 3) => choice / 64 % (2 * bias),
            _ => bias - 24 + choice / 64 % 48,
        };
        let is_zero = matches!(self, Normal) && field == 0;
        let fraction = if is_zero { 0 } else { fraction.unwrap_or(random & most) };
        let sign = if matches!(self, Positive) { 0 } else { random >> 63 };
        sign << (width - 1) | field << fraction_bits | fraction
    }
}

pub(super) fn bits(width: u32, value: f64) -> u64 {
    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

impl Trial {
    /// Whether the device has given the right result. All are bits.
    pub fn accepts(&self, operands: [u64; 3], result: u64) -> bool {
        let value = |bits: u64| match self.width {
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        let (exact, given): (_, f64) = ((self.exact)(operands.map(value)), value(result));
        let is_close = self.tolerance.is_some_and(|[relative, absolute]| {
            let allowed = (relative * exact.abs() + absolute) * f64::from(f32::EPSILON);
            exact.is_finite() && (given - exact).abs() <= allowed + f64::from(f32::MIN_POSITIVE)
        });
        is_close || result == bits(self.width, exact) || exact.is_nan() && given.is_nan()
    }

    fn within(self, relative: f64, absolute: f64) -> Self {
        Self { tolerance: Some([relative, absolute]), ..self }
    }
}

fn fused([a, b, c]: [f64; 3]) -> f64 {
    (a as f32).mul_add(b as f32, c as f32).into()
}

fn nearest_half([x, ..]: [f64; 3]) -> f64 {
    let step = f64::from_bits(x.to_bits() & f64::INFINITY.to_bits()).max(2f64.powi(-14)) / 1024.0;
    if x.abs() >= 65520.0 { x * f64::INFINITY } else { (x / step).round_ties_even() * step }
}

/// An `f32` result is worked out in `f64`, which has digits enough for rounding twice to do no harm. The tolerances are
/// those that `docs/math.md` rests on.
pub(super) fn all(has_f64: bool) -> Vec<Trial> {
    type Exact = fn([f64; 3]) -> f64;
    let of = |width| {
        move |quirks, code, operands: &'static [Operand], exact: Exact| Trial {
            quirks,
            width,
            code,
            operands,
            exact,
            tolerance: None,
        }
    };
    let (single, double) = (of(32), of(64));
    let [add, mul, div] = [Op::FAdd, Op::FMul, Op::FDiv].map(Core);
    let [fma, sqrt, exp2] = [Glsl::Fma, Glsl::Sqrt, Glsl::Exp2].map(Extended);
    let (sum, product, quotient, root): (Exact, Exact, Exact, Exact) =
        (|[a, b, _]| a + b, |[a, b, _]| a * b, |[a, b, _]| a / b, |[a, ..]| a.sqrt());
    let size: Exact = |[a, b, _]| (a * b).abs().trunc();
    let mut trials = vec![
        single(0, add, &[Moderate, Moderate], sum),
        single(0, mul, &[Moderate, Moderate], product),
        single(FOLDS_ZEROS, add, &[Normal, Constant(0.0)], sum),
        single(FOLDS_ZEROS, mul, &[Normal, Constant(0.0)], product),
        single(FOLDS_SIGNS, SizeOfProduct, &[Moderate, Constant(-0.0)], size),
        single(FOLDS_SIGNS, SizeOfProduct, &[Moderate, Constant(f64::INFINITY)], size),
        single(FLUSHES_F32, add, &[Any, Any], sum),
        single(FLUSHES_F32, mul, &[Any, Any], product),
        single(FLUSHES_F32, IsLess, &[Any, Any], |[a, b, _]| u8::from(a < b).into()),
        single(FLUSHES_F32, Extended(Glsl::Floor), &[Any], |[a, ..]| a.floor()),
        single(UNFUSED_F32, fma, &[Moderate, Moderate, Moderate], fused),
        single(FLUSHING_FMA, fma, &[Any, Any, Any], fused),
        single(LOOSE_DIV_F32, div, &[Any, Any], quotient),
        single(LOOSE_DIV_F32, div, &[Any, Constant(3.0)], quotient),
        single(LOOSE_SQRT_F32, sqrt, &[Any], root),
        single(LOOSE_HALVES, ThroughHalf, &[Moderate, Constant(0.0)], nearest_half),
        single(LOOSE_POWERS, exp2, &[Between(0.0, 1.0)], |[a, ..]| a.exp2()).within(0.0, 1.7),
        single(LOOSE_POWERS, exp2, &[Normal], |[a, ..]| a.exp2()).within(3.0, 0.0),
        single(LOOSE_POWERS, Extended(Glsl::Log2), &[Normal], |[a, ..]| a.log2()).within(4.0, 4.0),
        single(LOOSE_SINES, Extended(Glsl::Sin), &[Between(-6.3, 6.3)], |[a, ..]| a.sin())
            .within(0.0, 8.0),
        single(LOOSE_SINES, Extended(Glsl::Cos), &[Between(-6.3, 6.3)], |[a, ..]| a.cos())
            .within(0.0, 8.0),
        single(LOOSE_INVERSES, div, &[Constant(1.0), Normal], quotient).within(1.0, 0.0),
        single(LOOSE_INVERSES, sqrt, &[Normal], root).within(2.0, 0.0),
        single(LOOSE_INVERSES, Extended(Glsl::InverseSqrt), &[Positive], |[a, ..]| {
            a.sqrt().recip()
        })
        .within(1.1, 0.0),
    ];
    if has_f64 {
        trials.extend([
            double(0, add, &[Moderate, Moderate], sum),
            double(0, mul, &[Moderate, Moderate], product),
            double(FLUSHES_F64, add, &[Any, Any], sum),
            double(FLUSHES_F64, mul, &[Any, Any], product),
            double(UNFUSED_F64, fma, &[Any, Any, Any], |[a, b, c]| a.mul_add(b, c)),
            double(LOOSE_DIV_F64, div, &[Any, Any], quotient),
            double(LOOSE_DIV_F64, div, &[Any, Constant(3.0)], quotient),
            double(LOOSE_SQRT_F64, sqrt, &[Any], root),
        ]);
    }
    trials
}
