//! The routines that stand in for a device's instructions, as rustc builds them.

use cudarun::device::{F8E4M3, F8E5M2};
use cudarun_device::routines::*;
use half::{bf16, f16};

use crate::cases::{are_same, count, doubles, singles};

macro_rules! same {
    ($case:ident: $($ours:expr, $real:expr;)*) => {$(
        let (ours, real) = ($ours, $real);
        assert!(are_same(ours, real), "{} of {:?} is {ours:?}, not {real:?}", stringify!($ours), $case);
    )*};
}

macro_rules! unflushed {
    ($module:ident, $case:ident) => {
        let [a, b, _] = $case;
        same! { $case:
            $module::add(a, b), a + b;
            $module::sub(a, b), a - b;
            $module::mul(a, b), a * b;
            $module::eq(a, b), a == b;
            $module::ne(a, b), a != b;
            $module::lt(a, b), a < b;
            $module::le(a, b), a <= b;
            $module::min(a, b) + 0.0, (a * 1.0).min(b * 1.0) + 0.0;
            $module::max(a, b) + 0.0, (a * 1.0).max(b * 1.0) + 0.0;
            $module::floor(a), a.floor();
            $module::ceil(a), a.ceil();
        }
    };
}

#[test]
fn arithmetic_on_f32_is_exact() {
    for case @ [a, b, c] in singles(count(200_000)) {
        unflushed!(unflushed32, case);
        let wide = f64::from(a) * f64::from(b);
        same! { case:
            fma_f32(a, b, c), a.mul_add(b, c);
            div_f32(a, b), a / b;
            sqrt_f32(a), a.sqrt();
            unflushed_fma(a, b, c), a.mul_add(b, c);
            unflushed_to_f64(a), f64::from(a);
            unflushed_to_f32(wide), wide as f32;
        }
    }
}

#[test]
fn arithmetic_on_f64_is_exact() {
    for case @ [a, b, c] in doubles(count(200_000)) {
        unflushed!(unflushed64, case);
        same! { case:
            fma_f64(a, b, c), a.mul_add(b, c);
            div_f64(a, b), a / b;
            sqrt_f64(a), a.sqrt();
        }
    }
}

#[test]
fn narrow_floats_convert_exactly() {
    for bits in 0..=u16::MAX {
        let (word, byte) = (u32::from(bits) | 0xabcd_0000, bits as u8);
        same! { bits:
            from_f16(word), f16::from_bits(bits);
            from_bf16(word), bf16::from_bits(bits);
            from_f16(from_e4m3(word)), F8E4M3::from_bits(byte).to_f32();
            from_f16(from_e5m2(word)), F8E5M2::from_bits(byte).to_f32();
        }
        for low in [0, 1, 0xfff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001, 0xf000] {
            let x = f32::from_bits(u32::from(bits) << 16 | low);
            same! { x:
                from_f16(to_f16(x)), f16::from_f32(x);
                from_bf16(to_bf16(x)), bf16::from_f32(x);
                to_e4m3(x), F8E4M3::from_f32(x).to_bits();
                to_e5m2(x), F8E5M2::from_f32(x).to_bits();
            }
        }
    }
}

#[test]
fn approximations_are_close() {
    for [x, ..] in singles(count(100_000)).into_iter().filter(|case| !case[0].is_subnormal()) {
        let (wide, angle) = (f64::from(x), x % 6.3);
        // The errors allowed are beside the result and in itself, in units of `EPSILON`.
        for (name, ours, exact, relative, absolute) in [
            ("exp2", close_exp2(x), wide.exp2(), 1.0, 0.0),
            ("log2", close_log2(x), wide.log2(), 1.0, 1.0),
            ("sin", close_sin(angle), f64::from(angle).sin(), 0.0, 2.0),
            ("cos", close_cos(angle), f64::from(angle).cos(), 0.0, 2.0),
            ("reciprocal", close_reciprocal(x), wide.recip(), 0.51, 0.0),
            ("rsqrt", close_rsqrt(x), wide.sqrt().recip(), 1.0, 0.0),
        ] {
            let allowed = (relative * exact.abs() + absolute) * f64::from(f32::EPSILON);
            let is_close = exact.is_finite()
                && (f64::from(ours) - exact).abs() <= allowed + f64::from(f32::MIN_POSITIVE);
            assert!(is_close || are_same(ours, exact as f32), "{name} of {x:e} is {ours:e}");
        }
    }
}
