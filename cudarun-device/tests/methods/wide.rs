//! The functions that stand for the operators and casts of `u128` and `i128`.

use cudarun_device::corelib::num::wide::{self, Halves};

use crate::common::{Random, seeds};
use crate::{pairs, wide_words};

fn split(value: u128) -> Halves {
    (value as u64, (value >> 64) as u64)
}

fn check_division(a: u128, b: u128) {
    let (x, y) = (a as i128, b as i128);
    if let Some(quotient) = a.checked_div(b) {
        assert_eq!(wide::divide(split(a), split(b)), (split(quotient), split(a % b)), "{a} / {b}");
    }
    if let Some(quotient) = x.checked_div(y) {
        let both = (split(quotient as u128), split((x % y) as u128));
        assert_eq!(wide::signed_divide(split(a), split(b)), both, "{x} / {y}");
    }
}

#[test]
fn operators() {
    for (a, b) in pairs(&wide_words()) {
        let (x, y, count) = (split(a), split(b), b as u32);
        let ours = [wide::add(x, y), wide::sub(x, y), wide::mul(x, y), wide::add_saturating(x, y)];
        let real = [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.saturating_add(b)];
        assert_eq!(ours, real.map(split), "{a} and {b}");
        let ours = [wide::shl(x, count), wide::shr(x, count), wide::signed_shr(x, count)];
        let signed = (a as i128).wrapping_shr(count) as u128;
        assert_eq!(ours, [a.wrapping_shl(count), a.wrapping_shr(count), signed].map(split));
        let ours = [wide::equals(x, y), wide::less(x, y), wide::signed_less(x, y)];
        assert_eq!(ours, [a == b, a < b, (a as i128) < b as i128], "{a} and {b}");
        check_division(a, b);
    }
}

/// A quotient's last corrections are needed only beside a multiple of the divisor, and seldom even there.
#[test]
fn division_beside_multiples() {
    for seed in seeds(0..40) {
        let mut random = Random(seed);
        for _ in 0..500 {
            let mut number = || {
                let bits = u128::from(random.bits()) << 64 | u128::from(random.bits());
                (bits as i128 >> (random.below(2) * random.below(128))) as u128 >> random.below(128)
            };
            let (a, b) = (number(), number().max(1));
            for a in [a, a / b * b, (a / b * b).wrapping_sub(1), (b << 64).wrapping_sub(1)] {
                check_division(a, b);
            }
        }
    }
}

#[test]
fn casts_with_floats() {
    let ties = (54..128).flat_map(|bit| [24, 53].map(|digits| 1 << bit | 1 << (bit - digits)));
    for a in ties.flat_map(|tie: u128| [tie - 1, tie, tie + 1]).chain(wide_words()) {
        let (x, signed) = (split(a), a as i128);
        assert_eq!((wide::to_f32(x), wide::to_f64(x)), (a as f32, a as f64), "{a}");
        let ours = (wide::signed_to_f32(x), wide::signed_to_f64(x));
        assert_eq!(ours, (signed as f32, signed as f64), "{signed}");
        for x in [a as f64, signed as f64, a as f64 * -0.75, a as f64 * 3.0, f64::NAN] {
            let ours = (wide::from_f64(x), wide::signed_from_f64(x));
            assert_eq!(ours, (split(x as u128), split(x as i128 as u128)), "{x}");
        }
    }
}
