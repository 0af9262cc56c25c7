//! What Vulkan leaves undefined, or has only for words.

cases! {
    cases {
        use cudarun::device::{dp4a, dp4a_signed};
    }

    fn divisions_of_every_sign(n, log) {
        for salt in 0..6 {
            let (a, b) = (noise(n, salt) as i64, noise(n, salt + 7) as i64);
            log.see((a.checked_div(b), a.checked_rem(b)));
            log.see(((a as i32).checked_div(b as i32), (a as i32).checked_rem_euclid(b as i32)));
            log.see(((a as u64).checked_div(b as u64), (a as u32).checked_rem(b as u32)));
            log.see([a / 7, a % -10, a / i64::MIN, a / 64, a % 8, a.wrapping_div(-1)]);
            log.see([a as i32 / -3, a as i32 % 1000, (a as u64 / 1_000_003) as i32]);
        }
    }

    fn long_divisions_of_every_length(n, log) {
        for salt in 0..24 {
            let (a, bits) = (wide_noise(n, salt) as u64, wide_noise(n, salt + 24) as u64);
            let b = ([bits | 1 << 63, 1 << 63, u64::MAX][salt as usize % 3] >> (n % 64)).max(1);
            // A guess at the quotient is most often short for a large multiple of the divisor.
            let multiple = u64::MAX / b * b;
            log.see([a / b, a % b, u64::MAX % b, multiple / b, multiple % b, (multiple - 1) / b]);
        }
    }

    fn each_long_remainder_finds_its_own_element(n, log) {
        let mut counts = [0u8; 20];
        let x = &mut counts[..3 + n as usize % 17];
        let mut at = wide_noise(n, 0) as usize;
        for _ in 0..8 {
            let seen = x[at % x.len()];
            x[(at + 9) % x.len()] += seen + 1;
            at += 1;
        }
        log.all(x.iter().copied());
    }

    fn casts_keep_their_own_widths_and_signs(n, log) {
        let large = noise(n, 0) as i32 as f32 * 4096.0;
        log.see([large as u64 as u32, large as i64 as u32, f64::from(large) as u64 as u32]);
        log.see([noise(n, 1) as i8 as u32 as f32, noise(n, 2) as i16 as u32 as f32]);
        let x = [f32::NAN, 0.5, 2.0][n as usize % 3];
        log.see(if x < 1.0 { x } else { 1.0 } as u32);
    }

    fn extended_words_compare_with_constants(n, log) {
        let wide = i64::from(noise(n, 0) as i32 >> (n % 32));
        log.see([wide < -2, -2 < wide, wide <= 3, 3 <= wide, wide < 0, wide < 1 << 40]);
    }

    fn bits_of_both_halves(n, log) {
        for salt in 0..6 {
            let (a, b) = (noise(n, salt), noise(n, salt + 3));
            log.see([a.count_ones(), a.leading_zeros(), a.trailing_zeros(), (a as u32).leading_zeros()]);
            log.see([a.reverse_bits(), a.rotate_left(b as u32), a.saturating_add(b), a.swap_bytes()]);
            log.see((a as u128 * b as u128, a as i64 as i128 * b as i64 as i128));
            log.see([(a as i64).wrapping_abs(), (a as i64).min(b as i64), a as i64 >> (b % 64)]);
            log.see([dp4a(a as u32, b as u32, n), dp4a_signed(a as i32, b as i32, -5) as u32]);
        }
    }
}
