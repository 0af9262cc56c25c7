//! Every operator, cast and method of every number.

macro_rules! integers {
    ($($module:ident: $ty:ident |$a:ident, $b:ident, $log:ident| $extra:block)*) => {$(
        cases! {
            $module {
                fn pair(n: u32) -> ($ty, $ty) { (wide_noise(n, 0) as $ty, wide_noise(n, 1) as $ty) }
            }

            fn operators(n, log) {
                let ((a, b), k) = (pair(n), noise(n, 2) as u32);
                log.see([a + b, a - b, a * b, a & b, a | b, a ^ b, !a, a << k, a >> k, a << b, a >> (k as i8), &a + b, a * &b, &a - &b]);
                log.see([a == b, a != b, a < b, a <= b, a > b, a >= b, &a < &b]);
                if b != 0 && (a != $ty::MIN || b != !0) {
                    log.see([a / b, a % b, a.div_euclid(b), a.rem_euclid(b)]);
                }
                let mut c = a;
                c += b; c *= &b; c -= 3; c ^= a; c <<= 2; c |= 1; c >>= k; c &= !4; c /= 3; c %= 100;
                log.see((c, (a.cmp(&b), a.partial_cmp(&b))));
                log.see(((a as u8, a as i8), (a as u16, a as i16)));
                log.see(((a as u32, a as i32), (a as u64, a as isize)));
                log.see((a as f32, a as f64));
                let x = f32::from_bits(noise(n, 3) as u32);
                log.see([x as $ty, (x as f64 * 1e-30) as $ty, (a as f64 * 1.5) as $ty, f64::NAN as $ty, (a < b) as $ty, $ty::MIN, $ty::MAX]);
            }

            fn methods(n, log) {
                let ((a, b), k) = (pair(n), noise(n, 2) as u32 % 80);
                log.see([a.count_ones(), a.count_zeros(), a.leading_zeros(), a.trailing_zeros(), a.leading_ones(), a.trailing_ones(), $ty::BITS]);
                log.see([a.reverse_bits(), a.swap_bytes(), a.rotate_left(k), a.rotate_right(k), a.min(b), a.max(b), a.clamp(3, 90), a.midpoint(b)]);
                log.see([a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(), a.wrapping_shl(k), a.wrapping_shr(k)]);
                log.see([a.unbounded_shl(k), a.unbounded_shr(k), a.wrapping_pow(k), a.pow(k % 4), a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b)]);
                log.see([a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b), a.checked_rem(b), a.checked_neg(), a.checked_shl(k), a.checked_shr(k)]);
                log.see([a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b)]);
                log.see((a.abs_diff(b), (a.to_le_bytes(), a.to_be_bytes())));
                log.see([$ty::from_le_bytes(b.to_be_bytes()), $ty::from_be_bytes(b.to_be_bytes()), $ty::default(), $ty::from(a < b)]);
                if b != 0 {
                    log.see([a.wrapping_div(b), a.wrapping_rem(b)]);
                }
                if a > 0 {
                    log.see((a.ilog2(), a.isqrt()));
                }
                let ($a, $b, $log) = (a, b, log);
                $extra
            }
        }
    )*};
}

macro_rules! by_sign {
    ($($unsigned_module:ident: $unsigned:ident, $signed_module:ident: $signed:ident;)*) => {
        integers! {$(
            $unsigned_module: $unsigned |u, v, seen| {
                seen.see((u.is_power_of_two(), u.is_multiple_of(v)));
                seen.see([(u / 2).next_power_of_two(), u.div_ceil(v | 1), (u / 2).next_multiple_of(v / 2 | 1), u.wrapping_add_signed(v.cast_signed())]);
                seen.see(u.checked_add_signed(v.cast_signed()));
                seen.see([u.carrying_add(v, u < 99), u.borrowing_sub(v, v < 99)]);
                seen.see([u.carrying_mul(v, !u), u.carrying_mul_add(v, u, v)]);
            }
            $signed_module: $signed |u, v, seen| {
                seen.see([-u, u.abs(), u.wrapping_abs(), u.saturating_abs(), u.saturating_neg(), u.signum(), u.wrapping_add_unsigned(v.cast_unsigned())]);
                seen.see(((u.is_positive(), u.is_negative()), (u.unsigned_abs(), u.checked_abs())));
            }
        )*}
    };
}

by_sign! {
    of_u8: u8, of_i8: i8;
    of_u16: u16, of_i16: i16;
    of_u32: u32, of_i32: i32;
    of_u64: u64, of_i64: i64;
    of_u128: u128, of_i128: i128;
    of_usize: usize, of_isize: isize;
}

macro_rules! floats {
    ($($module:ident: $ty:ident)*) => {$(
        cases! {
            $module {
                fn pick(n: u32, salt: u64) -> $ty {
                    let edges = [0.0, -0.0, 0.5, -2.5, $ty::NAN, $ty::INFINITY, $ty::MIN, $ty::MIN_POSITIVE / 4.0];
                    match noise(n, salt) {
                        bits if bits % 3 == 0 => edges[bits as usize / 3 % 8],
                        bits if bits % 3 == 1 => (bits as i16) as $ty / 16.0,
                        bits => $ty::from_bits(bits as _),
                    }
                }
            }

            fn exact_methods(n, log) {
                use core::$ty::consts::*;
                let (a, b, c) = (pick(n, 3), pick(n, 4), pick(n, 5));
                log.see([a + b, a - b, a * b, a / b, a % b, -a, a * b + c, a.mul_add(b, c), a.rem_euclid(b), a.div_euclid(b)]);
                log.see([a.abs(), a.sqrt(), a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(), a.fract(), a.recip(), a.signum()]);
                log.see([a.min(b) + 0.0, a.max(b) + 0.0, a.clamp(-1.0, 7.0), a.to_degrees(), a.to_radians(), a.powi(2)]);
                log.see([a == b, a != b, a < b, a <= b, a > b, a >= b, a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_subnormal()]);
                log.see((a.partial_cmp(&b), (a as f32, a as f64)));
                if !a.is_nan() && !b.is_nan() {
                    log.see(((a.copysign(b), a.total_cmp(&b)), (a.is_sign_positive(), b.is_sign_negative())));
                }
                log.see([PI, TAU, FRAC_PI_2, FRAC_PI_3, FRAC_PI_4, FRAC_PI_6, FRAC_PI_8, FRAC_1_PI, FRAC_2_PI, FRAC_2_SQRT_PI]);
                log.see([SQRT_2, FRAC_1_SQRT_2, E, LOG2_E, LOG2_10, LOG10_E, LOG10_2, LN_2, LN_10]);
                log.see([$ty::EPSILON, $ty::MAX, $ty::NEG_INFINITY, $ty::from(n as u8), $ty::from(0.1), 16777217.000000001]);
                log.see(($ty::MANTISSA_DIGITS, ($ty::MAX_EXP, $ty::MIN_EXP)));
            }
        }
    )*};
}

floats!(of_f32: f32 of_f64: f64);

macro_rules! halves {
    ($($module:ident: $ty:ident)*) => {$(
        cases! {
            $module {
                use cudarun::prelude::*;
                use half::$ty;

                impl Seen for $ty {
                    fn show(self, log: &mut Log<'_>) { log.see(if self.is_nan() { 1 } else { self.to_bits() }) }
                }

                fn generic<T: Float + Seen>(a: T, b: T, log: &mut Log<'_>) {
                    log.see([a.abs(), a.sqrt(), a.floor(), a.mul_add(b, T::ONE), a.max(b) + T::ZERO, -a % b, T::from_f32(0.3), T::EPSILON, T::MAX]);
                    log.see(((a.to_f32(), b.to_f64()), (a.is_nan(), a < b)));
                }
            }

            fn everything(n, log) {
                let (a, b) = ($ty::from_bits(noise(n, 0) as u16), $ty::from_f32(noise(n, 1) as i16 as f32 / 77.0));
                let mut c = a;
                c += b; c *= &b; c -= a; c /= b;
                log.see([a + b, a - b, &a * b, a / &b, a % b, -a, c, a.signum(), a.copysign(b), a.min(b), a.max(b), a.clamp($ty::NEG_ONE, $ty::PI)]);
                log.see([a == b, a < b, a <= b, a > b, a >= b, a.is_finite(), a.is_infinite(), a.is_normal(), a.is_sign_negative()]);
                log.see([$ty::from_f32(f32::from_bits(noise(n, 2) as u32)), $ty::from_f64(noise(n, 2) as i32 as f64 / 1024.0), $ty::from(n as u8), [a, b].iter().sum()]);
                log.see([$ty::MIN, $ty::MAX, $ty::MIN_POSITIVE, $ty::INFINITY, $ty::NEG_INFINITY, $ty::NAN, $ty::E, $ty::LN_2, $ty::SQRT_2, $ty::default()]);
                log.see((f32::from(a), a.to_f64()));
                generic(a, b, log);
                generic(a.to_f32(), b.to_f32(), log);
            }
        }
    )*};
}

halves!(of_f16: f16 of_bf16: bf16);

cases! {
    inference {}

    fn literals_take_the_types_that_rustc_gives(n, log) {
        let (late, default, float) = (200, 200, 0.1);
        let mut sum = 0;
        log.see((late / 2 + late / 3, (default + default, float)));
        sum += n as u16;
        log.see((sum, late == n as u8));
        log.see([3_000_000_000 as u64, (255 + 1) as u8 as u64, !0 as u8 as u64, -1 as i8 as u64, { 4_000_000_000 } as u64]);
        log.see([0.1 as f32 as f64, (0.1 + 0.2) as f32 as f64, 7 as f64, 1e-3, 2f32.into()]);
        log.see((1 << (n % 31), 1 << n as u8 % 8 == n as i64));
        let (mut empty, index) = (None, 1);
        if n > 3 {
            empty = Some([1, 2u8][index]);
        }
        log.see((empty, index));
        log.see((u64::from(n), (-128i8, i64::MIN)));
        log.see((b'a', 1.max(2)));
    }
}

cases! {
    extended {
        /// Methods that only the integers of the other sign have.
        trait Missing {
            fn abs(self) -> u8;
            fn is_power_of_two(self) -> u8;
            fn __overflows(self, other: Self) -> u8;
        }

        impl<T: Copy> Missing for T {
            fn abs(self) -> u8 { 1 }
            fn is_power_of_two(self) -> u8 { 2 }
            fn __overflows(self, _: T) -> u8 { 3 }
        }
    }

    fn a_trait_supplies_what_the_real_type_lacks(n, log) {
        log.see((n.abs(), (n as i32).abs()));
        log.see((n.is_power_of_two(), (n as i32).is_power_of_two()));
        log.see(n.__overflows(n));
    }

    fn powers_at_the_limits(n, log) {
        let (bits, exponent) = (noise(n, 1), n % 9);
        log.see(((bits as u8 % 8).checked_pow(exponent), (bits as i8 % 5).checked_pow(exponent)));
        log.see(((bits as i32 >> 20).saturating_pow(exponent), (bits >> 50).saturating_pow(exponent)));
        log.see([(-2i8).checked_pow(exponent), (-1i8).checked_pow(u32::MAX - n)]);
        log.see(((bits as i16).checked_ilog2(), (bits as u8).saturating_add_signed(noise(n, 2) as i8)));
    }
}

cases! {
    bytes {
        use cudarun::device::{dp4a, dp4a_signed};
    }

    fn dot_products(n, log) {
        let [a, b, c] = [0, 1, 2].map(|salt| noise(n, salt) as u32);
        log.see([dp4a(a, b, c), dp4a(a, u32::MAX, 0)]);
        log.see(dp4a_signed(a as i32, b as i32, c as i32));
    }
}

#[test]
fn dp4a_has_a_sign_only_if_asked() {
    assert_eq!(cudarun::device::dp4a(0xff02_0304, 0x0105_0607, 1000), 1000 + 255 + 10 + 18 + 28);
    assert_eq!(
        cudarun::device::dp4a_signed(-0x00fd_fcfc, 0x0105_0607, 1000),
        1000 - 1 + 10 + 18 + 28
    );
}

cases! {
    shifts {}

    fn a_signed_shift_beside_its_complement_is_no_rotation(n, log) {
        let x = (!i64::from(n)).wrapping_mul(0x1234_5678_9abc);
        let sums = [38, 6, 32, 1].map(|k| (x >> k).wrapping_add(x << (64 - k)));
        for sum in sums {
            log.see([sum as u32, (sum >> 33) as u32]);
        }
    }
}

// Only the last passes see that each load is from where the store went.
cases! {
    narrow_stores {}

    fn a_narrow_sum_wraps_before_it_is_loaded_again(n, log) {
        let (a, b) = (noise(n, 0) as u32, noise(n, 1) as u8);
        let (mut bytes, mut signed, mut halves) = ([0u8; 256], [0i8; 64], [0u16; 64]);
        bytes[(a as u8 + b - b) as usize] = b + 200;
        log.see(bytes[a as u8 as usize] as u32);
        let (narrow, wide) = (((a as u16 * 3) & 63) as usize, ((a * 3) & 63) as usize);
        signed[narrow] = b as i8 * 77;
        log.see(signed[wide] as i32);
        halves[narrow] = if a < 1 << 31 { a as u16 * 999 } else { !(b as u16) << 3 };
        log.see(halves[wide] as u32);
    }
}
