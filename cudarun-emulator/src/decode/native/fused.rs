//! `fma`, rounded to nearest. The host may lack the instruction, so `mul_add` is a call for each lane, and
//! these loops use it only for the lanes in doubt.

use crate::decode::loops::looped;
use crate::float::host::{self, EXCESS, SIGN, canonical};
use crate::float::{Mode, Operation};
use crate::lanes::Lanes;
use crate::program::formula::{Formula, Operands, Outcome};
use crate::row::{Row, join, split};

/// For so few lanes, the calls are quicker than the loop on `f64`s.
const FEW_LANES: u32 = 12;

pub(super) fn single() -> Formula {
    let exact = |[a, b, c, _]: [u64; 4]| {
        let single = |bits| f32::from_bits(bits as u32);
        canonical(single(a).mul_add(single(b), single(c))).into()
    };
    looped((3, false), exact, |out, _, from, lanes| {
        let [a, b, c, _] = from.low;
        // The product is exact. To round the sum twice does harm only if the first rounding makes a tie.
        let mut doubtful = lanes_where!(|lane| {
            let sum = host::single(a.0[lane]) * host::single(b.0[lane]) + host::single(c.0[lane]);
            out.0[lane] = (sum as f32).to_bits();
            // A NaN fails this test too, as does whatever may have been rounded up from a subnormal.
            let is_ordinary = ((sum as f32).abs() > f32::MIN_POSITIVE) | (sum as f32 == 0.0);
            (sum.to_bits() as u32 & EXCESS == EXCESS / 2 + 1) | !is_ordinary
        });
        if !(doubtful & lanes).is_empty() {
            doubtful -= exact_sums(a, b, c);
        }
        Outcome::Rows { doubtful }
    })
}

/// The lanes in which an `f64` holds `a * b + c` exactly. Ties are common in such data.
#[inline(never)]
fn exact_sums(a: &Row, b: &Row, c: &Row) -> Lanes {
    lanes_where!(|lane| {
        let (product, c) =
            (host::single(a.0[lane]) * host::single(b.0[lane]), host::single(c.0[lane]));
        let sum = product + c;
        (sum - product == c) & (sum - c == product)
    })
}

pub(super) fn double() -> Formula {
    let exact = |[a, b, c, _]: [u64; 4]| {
        let value = f64::from_bits(a).mul_add(f64::from_bits(b), f64::from_bits(c));
        if value.is_nan() {
            Mode::nan_of_f64(Operation::MultiplyAdd, [a, b, c])
        } else {
            value.to_bits()
        }
    };
    looped((3, true), exact, move |low, high, from, lanes| {
        // In a debug build, the loop is slower than the calls.
        let is_worthwhile = !cfg!(debug_assertions) && lanes.0.count_ones() > FEW_LANES;
        for lane in if is_worthwhile { compensated(low, high, from) & lanes } else { lanes } {
            [low.0[lane], high.0[lane]] = split(exact(from.at(lane)));
        }
        Outcome::DONE
    })
}

/// Finds the errors of the product and of the sum exactly, by Dekker's and Knuth's methods, and adds them
/// on. Returns the lanes in doubt.
fn compensated(low: &mut Row, high: &mut Row, from: &Operands<'_>) -> Lanes {
    // The high words of the results so large that no error has underflowed, and of the finite ones.
    const SAFE: std::ops::Range<u32> = 0x1000_0000..0x7FF0_0000;
    let [a, b, c] = from.pairs();
    let read =
        |(low, high): (&Row, &Row), lane: usize| f64::from_bits(join(low.0[lane], high.0[lane]));
    let halves = |value: f64| {
        let upper = f64::from_bits(value.to_bits().wrapping_add(1 << 26) >> 27 << 27);
        (upper, value - upper)
    };
    lanes_where!(|lane| {
        let (a, b, c) = (read(a, lane), read(b, lane), read(c, lane));
        let ((p, q), (r, s), product) = (halves(a), halves(b), a * b);
        let product_error = p * r - product + p * s + q * r + q * s;
        let sum = product + c;
        let part = sum - product;
        let error = (product - (sum - part)) + (c - part) + product_error;
        [low.0[lane], high.0[lane]] = split((sum + error).to_bits());
        // Rounding the error matters only if that makes a tie, for which it must have very few digits.
        let [error_low, error_high] = split(error.to_bits());
        let is_short = (error_low == 0) & (error_high << 1 != 0);
        is_short | ((high.0[lane] & !SIGN).wrapping_sub(SAFE.start) >= SAFE.end - SAFE.start)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A debug build never runs this loop, so no test of a kernel reaches it there.
    #[test]
    fn the_compensated_sum_is_fused_wherever_it_has_no_doubt() {
        let mut state = 1u64;
        let mut below = |limit: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 32) % limit
        };
        let (mut certain, mut doubted_rightly) = (0, 0);
        for round in 0..40_000 {
            // Fractions with long runs of equal bits make ties, and sums that are nearly ties.
            let spread = [2, 60, 1023][round % 3];
            let mut rows = [[Row::ZERO; 2]; 3];
            for [low, high] in &mut rows {
                each_lane!(|lane| {
                    let fraction =
                        (0..below(4)).fold(0, |bits, _| bits ^ u64::MAX >> (12 + below(52)));
                    let exponent = 1023 - spread + below(2 * spread + 2);
                    [low.0[lane], high.0[lane]] = split(below(2) << 63 | exponent << 52 | fraction);
                });
            }
            let half = |half: usize| [&rows[0][half], &rows[1][half], &rows[2][half], &Row::ZERO];
            let (from, [mut low, mut high]) =
                (Operands { low: half(0), high: half(1) }, [Row::ZERO; 2]);
            let doubtful = compensated(&mut low, &mut high, &from);
            for lane in Lanes::ALL {
                let [a, b, c, _] = from.at(lane).map(f64::from_bits);
                let is_right = join(low.0[lane], high.0[lane]) == a.mul_add(b, c).to_bits();
                assert!(is_right || doubtful.has(lane), "{a:e} * {b:e} + {c:e}");
                certain += usize::from(!doubtful.has(lane));
                doubted_rightly += usize::from(!is_right && spread < 1023);
            }
        }
        assert!(certain > 300_000 && doubted_rightly > 0, "{certain} and {doubted_rightly}");
    }
}
