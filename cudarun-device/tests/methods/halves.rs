use cudarun_device::halflib;

use crate::{pairs, words};

/// Evaluates an expression with `H` as our type and as the real one. `h` makes an `H` from bits, and `bits`
/// undoes that, but for the payload of a NaN.
macro_rules! both {
    ($ty:ident, $($input:ident)*: |$h:ident, $bits:ident, $alias:ident| $value:expr) => {
        same!($($input)*: both!(@ halflib::$ty, $h $bits $alias $value), both!(@ half::$ty, $h $bits $alias $value))
    };
    (@ $ty:ty, $h:ident $bits:ident $alias:ident $value:expr) => {{
        type $alias = $ty;
        let ($h, $bits) = ($alias::from_bits, |x: $alias| (!x.is_nan()).then_some(x.to_bits()));
        $value
    }};
}

macro_rules! halves {
    ($($ty:ident)*) => {$(
        #[test]
        fn $ty() {
            both!($ty,: |_h, _bits, H| [H::ZERO, H::NEG_ZERO, H::ONE, H::NEG_ONE, H::EPSILON, H::MIN_POSITIVE,
                H::MAX, H::MIN, H::INFINITY, H::NEG_INFINITY, H::NAN, H::PI, H::E, H::LN_2, H::SQRT_2].map(H::to_bits));
            both!($ty,: |_h, _bits, H| [H::MIN_POSITIVE_SUBNORMAL, H::MAX_SUBNORMAL, H::FRAC_1_PI, H::FRAC_1_SQRT_2,
                H::FRAC_2_PI, H::FRAC_2_SQRT_PI, H::FRAC_PI_2, H::FRAC_PI_3, H::FRAC_PI_4, H::FRAC_PI_6, H::FRAC_PI_8,
                H::LN_10, H::LOG10_E, H::LOG10_2, H::LOG2_E, H::LOG2_10].map(H::to_bits));
            both!($ty,: |_h, _bits, H| ([H::DIGITS, H::MANTISSA_DIGITS, H::RADIX],
                [H::MAX_10_EXP, H::MAX_EXP, H::MIN_10_EXP, H::MIN_EXP]));
            let edges = [0x3c00, 0x3f80, 0x7c00, 0x7f80, 0xfc00, 0x7bff].into_iter();
            let values: Vec<u16> = edges.chain(words().into_iter().map(|word| word as u16)).collect();
            for (a, b) in pairs(&values) {
                both!($ty, a b: |h, bits, H| {
                    let (x, y) = (h(a), h(b));
                    let wide = f64::from(x) * 1.000_3 + y.to_f64() * 1e-4;
                    (
                        [x + y, x - y, x * y, x / y, x % y, -x, x.min(y), x.max(y), x.copysign(y), x.signum()].map(bits),
                        [H::from(a as u8), H::from(a as i8), H::from_f32(wide as f32), [x, y, x].iter().sum()].map(bits),
                        [x == y, x < y, x <= y, x > y, x >= y, x.is_finite(), x.is_infinite(), x.is_normal()],
                        (x.partial_cmp(&y), x.is_sign_negative(), x.is_sign_positive(), f32::from(x)),
                        [H::from_le_bytes(x.to_ne_bytes()), H::from_be_bytes(x.to_le_bytes()), H::from_ne_bytes(x.to_be_bytes())].map(bits),
                        (x.total_cmp(&y), bits(-&x), bits([x, y].iter().product()), x.to_f64_const() as f32),
                    )
                });
                both!($ty, a b: |h, bits, H| bits(h(a).clamp(h(b), H::PI)));
            }
        }
    )*};
}

halves!(f16 bf16);

/// That of `f16` depends on the processor.
#[test]
fn a_bf16_from_an_f64() {
    for word in words() {
        let wide = f64::from_bits(crate::common::hash(word) >> 6 | 0x3c << 56);
        both!(bf16, wide: |_h, bits, H| bits(H::from_f64(wide)));
    }
}
