//! The arithmetic of an H100's tensor cores: a dot product that is added to a sum.
//!
//! The products are exact. They and the sum are then aligned to the largest exponent among them, cut
//! off a fixed number of bits below it, added exactly, and rounded once.

use super::format::{Format, Rounding};
use super::tensor::{Element, Factor, NOT_FINITE, ZERO, power_of_two};
use crate::lanes::low_bits;

/// Nothing is aligned to a lower exponent.
const LOWEST_ALIGNMENT: i32 = -133;
const BUNDLED: usize = 8;

/// Some factors of one step, laid out for the host's vector instructions. Zeros fill it up.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) struct Bundle {
    values: [f64; BUNDLED],
    exponents: [i16; BUNDLED],
}

impl Bundle {
    /// How many it takes for a step of `terms` products.
    pub fn count(terms: usize) -> usize {
        terms.div_ceil(BUNDLED)
    }

    /// Those of each step in `factors`, which has `terms` for each.
    pub fn all(factors: &[Factor], terms: usize) -> Vec<Self> {
        let empty = Self { values: [0.0; BUNDLED], exponents: [ZERO as i16; BUNDLED] };
        let mut bundles = vec![empty; factors.len() / terms * Self::count(terms)];
        for (bundle, factors) in bundles.iter_mut().zip(factors.chunks(terms.min(BUNDLED))) {
            for (index, factor) in factors.iter().enumerate() {
                (bundle.values[index], bundle.exponents[index]) =
                    (factor.value, factor.exponent as i16);
            }
        }
        bundles
    }
}

/// Runs `$body` for each place in each pair of bundles. It counts by hand, which stays quick in a debug build.
macro_rules! each_term {
    ($a:ident, $b:ident, |$place:ident| $body:expr) => {
        let mut index = 0;
        while index < $a.len() && index < $b.len() {
            let ($a, $b, mut $place) = (&$a[index], &$b[index], 0);
            while $place < BUNDLED {
                $body;
                $place += 1;
            }
            index += 1;
        }
    };
}

/// What one step of a tensor core computes.
#[derive(Clone, Copy)]
pub(crate) struct Dot {
    /// The type of the factors on either side.
    pub factors: Element,
    /// `f32`, `f16` or `s32`.
    pub sum: Element,
    /// Whether an integer sum stops at its limits. Otherwise it wraps.
    pub saturates: bool,
}

impl Dot {
    /// The bits of `a · b + sum`, where `sum` is in the low bits of its word.
    pub fn add(self, a: &[Bundle], b: &[Bundle], sum: u64) -> u64 {
        let Element::Float(format) = self.sum else {
            let add = if self.saturates { i32::saturating_add } else { i32::wrapping_add };
            return u64::from(add(sum as i32, scaled_products(a, b, 1.0) as i32) as u32);
        };
        let sum = self.sum.factor(sum);
        let top = top_exponent(a, b).max(sum.exponent);
        if top >= NOT_FINITE + ZERO {
            let mut total = sum.value;
            each_term!(a, b, |place| total += a.values[place] * b.values[place]);
            return format.nearest(total);
        }

        let (aligned_bits, kept_bits) = if self.factors.bits() == 8 { (13, 13) } else { (25, 23) };
        let scale = power_of_two(aligned_bits - top);
        let total = scaled_products(a, b, scale) + (sum.value * scale) as i32 as f64;
        let total = total * power_of_two(top - aligned_bits);
        // An `f32` is cut off too. Unlike other sums that round towards zero, it overflows to infinity.
        let bits = if format == Format::F16 {
            format.nearest(total)
        } else if total.abs() >= f32::MIN_POSITIVE.into() {
            let cut = f64::from_bits(total.to_bits() & !low_bits(52 - kept_bits));
            return (cut as f32).to_bits().into();
        } else {
            let subnormal = format.encode(Format::F64.decode(total.to_bits()), Rounding::Zero);
            subnormal & !low_bits(23 - kept_bits)
        };
        // No result is -0.
        if format.magnitude(bits) == 0 { 0 } else { bits }
    }
}

#[inline(always)]
fn top_exponent(a: &[Bundle], b: &[Bundle]) -> i32 {
    let mut top = LOWEST_ALIGNMENT as i16;
    each_term!(a, b, |place| {
        let exponent = a.exponents[place] + b.exponents[place];
        top = if exponent > top { exponent } else { top };
    });
    top as i32
}

/// The sum of the whole parts of the products times `scale`.
#[inline(always)]
fn scaled_products(a: &[Bundle], b: &[Bundle], scale: f64) -> f64 {
    // A sum near this has no fraction, so it rounds whatever is added to it.
    const WHOLE: f64 = (3u64 << 51) as f64;
    // A product has at most 22 digits. Once it is this much nearer to zero, it rounds to its whole part.
    const NEARLY_HALF: f64 = 0.5 - 1.0 / (1 << 24) as f64;
    let mut sums = [WHOLE; BUNDLED];
    each_term!(a, b, |place| {
        let product = a.values[place] * b.values[place] * scale;
        sums[place] += product - NEARLY_HALF + if product < 0.0 { 2.0 * NEARLY_HALF } else { 0.0 };
    });
    let [p, q, r, s, t, u, v, w] = sums;
    // The differences are small enough to add exactly.
    let part = |[a, b, c, d]: [f64; 4]| (a - WHOLE) + (b - WHOLE) + ((c - WHOLE) + (d - WHOLE));
    part([p, r, t, v]) + part([q, s, u, w])
}
