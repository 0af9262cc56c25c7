//! Sums of bytes, of their products and of their distances.

use cudarun::EmulatorOptions;
use cudarun_tests::ptx::Ptx;

idioms! { "dot_products":
    zipped [("dp4a.u32.u32", 1), ("mul.lo", 0)] |a: u32, b: u32| a.to_le_bytes().iter().zip(&b.to_le_bytes()).map(|(&x, &y)| x as u32 * y as u32).sum::<u32>();
    signed_in_a_loop [("dp4a.s32.s32", 2), ("prmt", 0)] |a: u64, b: u64, c: i32| { let mut sum = c; for k in (0..8).rev() { sum += (a >> 8 * k) as i8 as i32 * (b >> 8 * k) as i8 as i32; } sum };
    mixed_in_halves [("dp4a.s32.u32", 1)] |a: u32, b: i32| (0..4).map(|k| (a.to_le_bytes()[k] as i16 * (b << 24 - 8 * k >> 24) as i16) as i32).sum::<i32>();
    in_64_bits [("dp4a.s32.s32", 2)] |a: u64, b: u64, c: i64| (0..8).fold(c, |sum, k| sum + (a >> 8 * k) as i8 as i64 * (b >> 8 * k) as i8 as i64);
    subtracted [("dp4a", 1)] |a: u32, b: u32, c: u64| (0..4).fold(c, |sum, k| sum - (a.to_le_bytes()[k] as u32 * b.to_le_bytes()[k] as u32) as u64);
    in_opposite_orders [("dp4a", 1), ("prmt", 1)] |a: u32, b: u32| (0..4).map(|k| a.to_le_bytes()[k] as u32 * b.to_be_bytes()[k] as u32).sum::<u32>();
    a_window_over_two_words [("dp4a", 1), ("prmt", 1)] |a: u64, b: u32| (0..4).map(|k| a.to_le_bytes()[k + 1] as u32 * b.to_le_bytes()[k] as u32).sum::<u32>();
    three_of_four [("dp4a", 1)] |a: u32, b: u32| (0..3).map(|k| a.to_le_bytes()[k] as u32 * b.to_le_bytes()[k] as u32).sum::<u32>();
    squares [("dp4a", 1)] |a: u32| a.to_le_bytes().map(|x| (x as i8 as i32).pow(2)).iter().sum::<i32>();
    nibbles_less_eight [("dp4a.s32.s32", 2)] |a: u32, b: u64| (0..8).map(|k| ((a >> 4 * k & 15) as i32 - 8) * (b >> 8 * k) as i8 as i32).sum::<i32>();
    signed_nibbles [("dp4a.s32.u32", 2)] |a: i32, b: u64| (0..8).map(|k| (a << 28 - 4 * k >> 28) * (b >> 8 * k & 255) as i32).sum::<i32>();
    nibbles_of_bytes [("dp4a", 2), ("prmt", 0)] |a: u32, b: u32, c: u32| (0..4).map(|k| { let [q, x, y] = [a, b, c].map(|it| it.to_le_bytes()[k]); (q & 15) as u32 * x as u32 + (q >> 4) as u32 * y as u32 }).sum::<u32>();
    pairs_of_bits [("dp4a", 4)] |a: u32| (0..16).map(|k| (a >> 2 * k & 3) * (k + 1)).sum::<u32>();
    bytes_less_128 [("dp4a.s32.s32", 1)] |a: u32, b: u32| (0..4).map(|k| (a.to_le_bytes()[k] as i32 - 128) * (b.to_le_bytes()[k] as i32 - 128)).sum::<i32>();
    a_sum_of_bytes [("dp4a", 2)] |a: u64| a.to_le_bytes().iter().map(|&x| x as usize).sum::<usize>();
    weights [("dp4a.u32.u32", 1)] |a: u32| { let [r, g, b, _] = a.to_le_bytes().map(u16::from); (77 * r + 150 * g + 29 * b) >> 8 };
    signed_weights [("dp4a.s32.u32", 1)] |a: u32| { let [x, y, z, w] = a.to_le_bytes().map(i32::from); x - 2 * y + (z << 2) - w * 128 };
    weights_of_16_bits [("dp4a", 2)] |a: u32| { let [r, g, b, _] = a.to_le_bytes().map(u32::from); (19595 * r + 38470 * g + 7471 * b + 32768) >> 16 };
    signed_weights_of_16_bits [("dp4a", 2)] |a: u32| { let [r, g, b, _] = a.to_le_bytes().map(i32::from); 200 * r - 21709 * g - b };
    halves_and_bytes [("dp2a.lo.s32.s32", 2)] |a: u64, b: u32| (0..4).map(|k| (b >> 8 * k) as i8 as i32 * (a >> 16 * k) as i16 as i32).sum::<i32>();
    halves_of_unlike_signs [("dp2a.lo.s32.u32", 1), ("dp2a.lo.u32.s32", 1)] |a: u32, b: u32| (0..2).map(|k| (a >> 16 * k) as i16 as i32 * (b >> 8 * k & 255) as i32 - (b >> 16 * k & 0xffff) as i32 * (a >> 8 * k) as i8 as i32).sum::<i32>();
    a_sum_of_halves [("dp2a.lo.u32.u32", 2)] |a: u64| (0..4).map(|k| (a >> 16 * k) as u16 as u32 * (k + 1)).sum::<u32>();
    not_halves_and_halves [("dp2a", 0)] |a: u32, b: u32| (a & 0xffff) * (b & 0xffff) + (a >> 16) * (b >> 16);
    not_halves_with_large_weights [("dp2a", 0)] |a: u32, b: u32| (a & 0xffff) * 256 + (a >> 16) * 3 + (b >> 8 & 0xffff) + (b >> 16);
    distances [("vabsdiff4", 2)] |a: u64, b: u64| (0..8).map(|k| a.to_le_bytes()[k].abs_diff(b.to_le_bytes()[k]) as u32).sum::<u32>();
    signed_distances [("vabsdiff4", 1)] |a: u32, b: u32| (1..4).map(|k| (a.to_le_bytes()[k] as i8 as i16 - b.to_le_bytes()[k] as i8 as i16).abs() as i32).sum::<i32>();
    squared_distances [("vabsdiff4", 1), ("dp4a", 1)] |a: u32, b: u32| (0..4).map(|k| (a.to_le_bytes()[k] as i32 - b.to_le_bytes()[k] as i32).pow(2)).sum::<i32>();
    not_products_that_wrap [("dp4a", 0)] |a: u32, b: u32| (0..4).map(|k| (a.to_le_bytes()[k] * b.to_le_bytes()[k]) as u32).sum::<u32>();
    not_negative_products_taken_as_unsigned [("dp4a", 0)] |a: u32, b: u32| (0..4).map(|k| ((a >> 8 * k) as i8 as i32 * (b >> 8 * k) as i8 as i32) as u32 as u64).sum::<u64>();
    not_fields_of_nine_bits [("dp4a", 0)] |a: u32, b: u32| (0..3).map(|k| (a >> 8 * k & 511) * (b >> 8 * k & 255)).sum::<u32>();
    not_bytes_less_127 [("dp4a", 0)] |a: u32, b: u32| (0..4).map(|k| (a.to_le_bytes()[k] as i32 - 127) * b.to_le_bytes()[k] as i32).sum::<i32>();
    not_distances_of_unlike_signs [("vabsdiff4", 0)] |a: u32, b: u32| (0..4).map(|k| (a.to_le_bytes()[k] as i8 as i32 - b.to_le_bytes()[k] as i32).abs()).sum::<i32>();
    not_weights_that_fit_no_bytes [("dp4a", 0)] |a: u32| { let [r, g, b, _] = a.to_le_bytes().map(i32::from); 40000 * r - 3 * g + 5 * b };
}

#[test]
fn the_emulator_lets_a_byte_with_no_value_count_for_nothing() {
    let outcome = |instruction: &str| {
        let ptx = Ptx::new(format!(
            ".version 7.4\n.target sm_70\n.address_size 64\n.visible .entry test() {{
                .shared .align 4 .b8 pixel[4]; .reg .b32 %r; .reg .pred %p;
                st.shared.u16 [pixel], 1; ld.shared.u32 %r, [pixel];
                {instruction}; setp.eq.u32 %p, %r, 0; @%p trap; ret;
            }}"
        ));
        let gpu = EmulatorOptions::new().open().unwrap();
        // SAFETY: it takes nothing, and runs on the emulator.
        unsafe { ptx.launch("test", gpu.grid(1, 1), &[]) }.and_then(|()| gpu.sync())
    };
    for sound in ["dp4a.u32.u32 %r, %r, 0x101, 0", "dp2a.lo.u32.u32 %r, 1, %r, 0"] {
        outcome(sound).unwrap();
    }
    for unsound in ["dp4a.u32.u32 %r, %r, 0x10101, 0", "dp2a.hi.u32.u32 %r, 1, %r, 0"] {
        let error = outcome(unsound).unwrap_err().to_string();
        assert!(error.contains("uninitialised"), "{error}");
    }
}
