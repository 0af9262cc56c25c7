//! `approx` keeps to the bounds that docs/math.md gives.

use cudarun::Result;
use cudarun::prelude::*;

use crate::{devices, ptx};

#[kernels]
mod rough {
    use cudarun::device::approx;

    pub fn function(which: usize, x: f32, y: f32) -> f32 {
        match which {
            0 => approx::exp(x),
            1 => approx::exp2(x),
            2 => approx::ln(x),
            3 => approx::log2(x),
            4 => approx::log10(x),
            5 => approx::sin(x),
            6 => approx::cos(x),
            7 => approx::sin_cos(x).0,
            8 => approx::sin_cos(x).1,
            9 => approx::tan(x),
            10 => approx::tanh(x),
            11 => approx::powf(x, y),
            12 => approx::div(x, y),
            13 => approx::recip(x),
            14 => approx::sqrt(x),
            15 => approx::rsqrt(x),
            _ => approx::erf(x),
        }
    }

    #[kernel]
    pub fn apply(which: usize, pairs: &[[f32; 2]], out: &mut [f32]) {
        if let Some(&[x, y]) = pairs.get(thread::index()) {
            out[thread::index()] = function(which, x, y);
        }
    }

    #[kernel]
    pub fn one_call(x: &mut [f32]) {
        x[0] = approx::exp(x[0]) * x[1] + x[2] / x[3];
    }
}

/// An error is at most `absolute + relative * |result|`, and this gives the two.
type Bound = fn(f64, f64) -> (f64, f64);
/// The function, the range of `x`, and the bound. A positive range is sampled evenly in the exponent.
type Case = (fn(f64, f64) -> f64, [f64; 2], Bound);

/// 2^-23
const STEP: f64 = f32::EPSILON as f64;
const TURN: [f64; 2] = [-std::f64::consts::TAU, std::f64::consts::TAU];
const WIDE: [f64; 2] = [1e-30, 1e30];
const LOGARITHM: Bound = |_, _| (4.0 * STEP, 4.0 * STEP);
const SINE: Bound = |_, _| (8.0 * STEP, 0.0);
const ERF: Bound = |_, _| (12.0 * STEP, 0.0);
const ROOT: Bound = |_, _| (0.0, 2.0 * STEP);

const CASES: [Case; 18] = [
    (|x, _| x.exp(), [-80.0, 80.0], |x, _| (0.0, (3.0 + x.abs()) * STEP)),
    (|x, _| x.exp2(), [-120.0, 120.0], |_, _| (0.0, 3.0 * STEP)),
    (|x, _| x.ln(), WIDE, LOGARITHM),
    (|x, _| x.log2(), [0.25, 4.0], LOGARITHM),
    (|x, _| x.log10(), WIDE, LOGARITHM),
    (|x, _| x.sin(), TURN, SINE),
    (|x, _| x.cos(), TURN, SINE),
    (|x, _| x.sin(), TURN, SINE),
    (|x, _| x.cos(), TURN, SINE),
    (|x, _| x.tan(), [-1.5, 1.5], |x, _| (16.0 * STEP / x.cos().powi(2), 0.0)),
    (|x, _| x.tanh(), [-12.0, 12.0], |_, _| (4.0 * STEP, 4096.0 * STEP)),
    (f64::powf, [1e-3, 1e3], |x, y| (0.0, (3.0 + 4.0 * y.abs() * (1.0 + x.log2().abs())) * STEP)),
    (|x, y| x / y, WIDE, ROOT),
    (|x, _| x.recip(), WIDE, ROOT),
    (|x, _| x.sqrt(), WIDE, ROOT),
    (|x, _| x.sqrt().recip(), WIDE, ROOT),
    (|x, _| Float::erf(x), [-6.0, 6.0], ERF),
    (|x, _| Float::erf(x), WIDE, ERF),
];

#[test]
fn each_function_is_within_its_bound_here_and_on_the_host() -> Result<()> {
    for gpu in devices() {
        let samples = if gpu.is_emulated() { 500 } else { 200_000 };
        for (which, (exact, [low, high], bound)) in CASES.into_iter().enumerate() {
            let pairs = Vec::from_iter((0..samples).map(|i| {
                let share = (f64::from(i) + 0.5) / f64::from(samples);
                let x = if low > 0.0 {
                    low * (high / low).powf(share)
                } else {
                    low + (high - low) * share
                };
                [x as f32, (i % 37) as f32 * 0.3 - 5.0]
            }));
            let mut out = gpu.zeros(pairs.len())?;
            rough::apply(gpu.over(pairs.len()), which, &gpu.upload(&pairs)?, &mut out)?;
            for ([x, y], found) in pairs.into_iter().zip(out.to_vec()?) {
                let (truth, (absolute, relative)) =
                    (exact(x.into(), y.into()), bound(x.into(), y.into()));
                for found in [found, rough::function(which, x, y)] {
                    let error = (f64::from(found) - truth).abs();
                    assert!(
                        error <= absolute + relative * truth.abs(),
                        "function {which} of {x} and {y}: {found} for {truth}"
                    );
                }
            }
        }
    }
    Ok(())
}

#[test]
fn the_rest_of_the_kernel_stays_exact() {
    let text = ptx("one_call");
    assert!(
        text.contains("ex2.approx") && text.contains("div.rn") && !text.contains("fma"),
        "{text}"
    );
    assert!(ptx("rough::apply").contains("tanh.approx"));
}
