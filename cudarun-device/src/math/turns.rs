//! Reduces huge angles, by multiplying with only those bits of 2 / pi that matter (Payne and Hanek).
//! The bits before them add whole turns, and those after are too small to count.

use core::f64::consts::FRAC_PI_2;

use super::double_parts::{power_of_two, product, sum};
use super::{fits64, intrinsics, two_over_pi};

/// pi / 4, in units of 2^-64.
const EIGHTH_TURN: u64 = 0xc90f_daa2_2168_c235;
/// 2^-63
const UNIT: f32 = 1.0 / (1u64 << 63) as f32;

/// 64 bits of the table, from `shift` bits into a word.
fn window(word: u32, shift: u32) -> u64 {
    let (first, second) =
        (two_over_pi::WORDS[word as usize], two_over_pi::WORDS[word as usize + 1]);
    (first << shift) | (second >> 1 >> (63 - shift))
}

/// The nearest number of quarter turns, from an angle with two bits before its point.
fn nearest(quarters: u64) -> u32 {
    (quarters.wrapping_add(1 << 61) >> 62) as u32
}

/// `(n, r)` such that `x` is `n` quarter turns and `r` radians, for `|x|` of at least 2.
pub(super) fn of_single(x: f32) -> (u32, f32) {
    let significand = ((x.to_bits() & 0x7f_ffff) | 0x80_0000) as u64;
    let start = ((x.to_bits() >> 23) & 127) + 40;
    let (high, low) = (window(start >> 6, start & 63), window((start >> 6) + 1, start & 63));
    let size = significand.wrapping_mul(high).wrapping_add((significand * (low >> 32)) >> 32);
    let quarters = if x < 0.0 { size.wrapping_neg() } else { size };
    // The product is of integers, since not every GPU has `f64`.
    let fraction = (quarters << 2) as i64;
    let size = intrinsics::mul_high(fraction.unsigned_abs(), EIGHTH_TURN) as f32;
    let r = size * if fraction < 0 { -UNIT } else { UNIT };
    (nearest(quarters), if x.is_finite() { r } else { f32::NAN })
}

/// The same for an `f64`.
pub(super) fn of_double(x: f64) -> (u32, f64) {
    let significand = (x.to_bits() & ((1 << 52) - 1)) | (1 << 52);
    let start = ((x.to_bits() >> 52) as u32 & 1023) + 11;
    let (word, shift) = (start >> 6, start & 63);
    let middle = window(word + 1, shift);
    let partial = significand.wrapping_mul(middle);
    let low = partial.wrapping_add(intrinsics::mul_high(significand, window(word + 2, shift)));
    let carried = intrinsics::mul_high(significand, middle) + (low < partial) as u64;
    let high = significand.wrapping_mul(window(word, shift)).wrapping_add(carried);
    // Flipping the bits negates it, but for one unit that is too small to count.
    let (high, low) = if x < 0.0 { (!high, !low) } else { (high, low) };

    // Up to 61 bits of the fraction cancel, so all 126 are converted, in three exact pieces.
    let first = ((high << 2) as i64 >> 11) as f64 * power_of_two(-53);
    let second = (((high & 511) << 44) | (low >> 20)) as f64 * power_of_two(-106);
    let third = (low & 0xf_ffff) as f64 * power_of_two(-126);
    let (fraction, fraction_low) = sum(first, second);
    let (r, r_low) = product(fraction, FRAC_PI_2);
    let r_low = fraction.mul_add(fits64::FRAC_PI_2_REST, r_low);
    let r = r + (fraction_low + third).mul_add(FRAC_PI_2, r_low);
    (nearest(high), if x.is_finite() { r } else { f64::NAN })
}
