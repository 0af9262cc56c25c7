//! What the passes turn into one of NVIDIA's instructions, which a shader must then spell out.

cases! {
    cases {
        fn sum_of(a: u32, b: u32, term: impl Fn(u8, u8) -> i32) -> i32 {
            let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
            (0..4).map(|k| term(a[k], b[k])).sum()
        }
    }

    fn sums_of_bytes(n, log) {
        for salt in 0..6 {
            let a = (noise(n, salt) as u32).wrapping_mul(0x9E37_79B9);
            let b = a ^ noise(n, salt + 5) as u32;
            log.see(sum_of(a, b, |x, y| x as i32 * y as i32));
            log.see(sum_of(b, !a, |x, y| x as i8 as i32 * y as i8 as i32));
            log.see(sum_of(!b, a, |x, y| x as i32 * y as i8 as i32));
            log.see(sum_of(a, b.swap_bytes(), |x, y| x as i8 as i32 * y as i32));
            log.see(sum_of(a, b, |x, y| x.abs_diff(y) as i32));
            log.see(sum_of(a, b, |x, y| (x as i8).abs_diff(y as i8) as i32));
            log.see(sum_of(a.rotate_left(8), b, |x, y| (x as i32 - y as i32).pow(2)));
            log.see([a.abs_diff(b), (a as i32).abs_diff(b as i32)]);
        }
    }

    fn shifts_across_words(n, log) {
        for salt in 0..6 {
            let (a, b) = (noise(n, salt), noise(n, salt + 5));
            log.see([a.rotate_left(1), a.rotate_left(32), a.rotate_right(19), a.rotate_right(b as u32)]);
            log.see([a << 44 | b >> 20, a << 3 ^ b >> 61]);
            let (a, b) = (a as u32, b as u32);
            log.see([a.rotate_left(b), a.rotate_right(b), a.rotate_left(7), a << 9 | b >> 23]);
        }
    }
}
