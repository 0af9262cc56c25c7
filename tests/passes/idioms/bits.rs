//! Masks, rotations, moves of bytes, and the smaller idioms.

idioms! { "mask_removal":
    bytes_wrap_once [("and.b32", 1)] |a: u8, b: u8, c: u8| ((a + b) * c ^ a) - 3;
    signed_halves_wrap_once [("cvt.s32.s16", 1)] |a: i16, b: i16| -((a + b) * b << 3) - a;
    a_product_of_bytes_fits_a_half [("cvt.s32.s16", 0), ("cvt.s32.s8", 2)] |a: i8, b: i8| a as i16 * b as i16;
    not_a_mask_before_a_right_shift [("and.b32", 1)] |a: u32, b: u32| ((a + b) as u8 as u32 >> 3) * a;
    not_an_extension_before_a_right_shift [("cvt.s32.s8", 1)] |a: i32, b: i32| ((a * b) as i8 as i32 >> 7) & 3;
    not_a_mask_on_a_count [("and.b32", 2)] |a: u32, b: u32| (a << b) as u8;
}

idioms! { "byte_permutes":
    swap_a_word [("prmt", 1), ("or.b", 0)] |a: u32| a.swap_bytes();
    swap_two_words [("prmt", 2)] |a: u64| a.swap_bytes();
    swap_a_half [("prmt", 1)] |a: i16| a.swap_bytes();
    swap_by_masks [("prmt", 1)] |a: u32| a << 24 | (a & 0xff00) << 8 | a >> 8 & 0xff00 | a >> 24;
    swap_by_rotations [("prmt", 1), ("shf", 0)] |a: u32| (a & 0xff00ff00).rotate_left(8) ^ (a & 0xff00ff).rotate_right(8);
    apart_and_together [("prmt", 0), ("or.b32", 0)] |a: u32| u32::from_le_bytes(a.to_le_bytes());
    two_words_apart_and_together [("or.b", 0), ("and.b", 0), ("prmt", 0)] |a: i64| i64::from_be_bytes(a.to_be_bytes());
    channels_in_another_order [("prmt", 1)] |a: u32| { let [r, g, b, _] = a.to_le_bytes(); u32::from_le_bytes([b, g, r, 255]) };
    a_byte_from_each_word [("prmt", 3)] |a: u8, b: u8, c: u8, d: u8| u32::from_be_bytes([a, b, c, d]);
    bytes_joined_by_sums [("prmt", 2)] |a: u32, b: u32| (a >> 8 & 255) + (b >> 16 & 255) * 256 + (a & 255) * 65536;
    a_half_from_each_word [("prmt", 1)] |a: u32, b: u32| a >> 16 | b & 0xffff_0000;
    a_signed_byte [("prmt", 1)] |a: u32| (a >> 8) as i8 as u32;
    a_signed_half_of_two_words [("prmt", 1)] |a: u64| (a >> 40) as i16 as u32;
    a_sign_under_other_bytes [("prmt", 1)] |a: u32, b: u32| (a >> 16) as i8 as u16 as u32 | b << 16;
    each_byte_alike [("prmt", 0), ("xor.b32", 2), ("and.b32", 1)] |a: u32, b: u32, c: u32| { let [a, b, c] = [a, b, c].map(u32::to_le_bytes); u32::from_le_bytes(core::array::from_fn(|k| a[k] ^ b[k] & c[k] ^ [1, 2, 4, 8][k])) };
    each_byte_inverted [("prmt", 1), ("not.b32", 2)] |a: u32, b: u32| u32::from_le_bytes(a.to_le_bytes().map(|it| 255 - it)) * u32::from_be_bytes(b.to_le_bytes().map(|it| !it));
    each_bytes_distance [("vabsdiff4", 2), ("prmt", 0)] |a: u64, b: u64| u64::from_le_bytes(core::array::from_fn(|k| a.to_le_bytes()[k].abs_diff(b.to_le_bytes()[k])));
    not_the_distances_of_signed_bytes [("vabsdiff4", 0)] |a: u32, b: u32| u32::from_le_bytes(core::array::from_fn(|k| (a.to_le_bytes()[k] as i8).abs_diff(b.to_le_bytes()[k] as i8)));
    not_parts_that_overlap [("prmt", 0)] |a: u32, b: u32| (a & 0x1ff) | b << 8;
    not_a_sum_that_carries [("prmt", 0)] |a: u32, b: u32| (a & 0xffff) + (b << 8);
    not_a_field_between_bytes [("prmt", 0)] |a: u32, b: u32| (a >> 4 & 255) ^ (b >> 8 & 127);
}

idioms! { "funnel_shifts":
    rotate_by_constants [("shf.l", 2)] |a: u32| a.rotate_left(7) ^ a.rotate_right(13);
    rotate_by_variables [("shf.l", 1), ("shf.r", 1)] |a: u32, n: u32, m: u32| a.rotate_left(n) ^ a.rotate_right(m);
    rotate_by_hand [("shf.l", 1), ("shf.r", 1)] |a: u32, n: u32, m: usize| (a << n | a >> (32 - n)) ^ (a >> (m & 31) | a << (m.wrapping_neg() & 31));
    from_one_word_into_another [("shf.l", 2)] |a: u32, b: u32| ((a << 5) + (b >> 27)) * (a >> 3 ^ b << 29);
    rotate_two_words [("shf.l", 6)] |a: u64| a.rotate_left(1) ^ a.rotate_left(45) ^ a.rotate_right(31) ^ a.rotate_left(32);
    rotate_two_words_by_variables [("shf.l", 2), ("shf.r", 2)] |a: u64, n: u32, m: u32| a.rotate_left(n) ^ a.rotate_right(m);
    from_two_words_into_others [("shf.l", 4)] |a: u64, b: u64| (a << 5 | b >> 59) ^ (b << 50 | a >> 14);
    not_counts_that_fall_short [("shf", 0)] |a: u32, n: u32| (a << 5 | a >> 26) ^ (a << n | a >> (31 - n)) ^ (a << (n & 15) | a >> (32 - n));
    not_counts_that_may_be_zero [("shf", 0)] |a: u32, b: u32, n: u32| (a << n | b >> (32 - n)) * (a << n ^ a >> (32 - n));
    not_a_signed_shift_or_half_the_width [("shf", 0)] |a: i32, b: u64, n: u32| (a << 5 | a >> 27) as u64 ^ (b << n | b >> (32 - n));
}

idioms! { "shift_merging":
    a_field_in_the_high_word [("shr.u64", 0)] |a: u64, b: u64| { let top = a << 60; b ^ top >> 1 ^ top >> 7 ^ top >> 28 };
    a_scaled_field [("and.b32", 2), ("240", 1), ("504", 1)] |a: u32, b: u64| ((a >> 9 & 15) << 4) * (((b >> 37) as u32 & 63) << 3);
    not_a_field_that_reaches_the_low_word [("shr.u64", 1)] |a: u64| a << 60 >> 29;
    not_a_signed_field [("shr.s64", 1)] |a: i64| a << 60 >> 2;
    not_a_scale_beyond_the_shift [("shr.u32", 1)] |a: u32| (a >> 2 & 15) << 3;
}

idioms! { "integer_idioms":
    within_signed_bounds [("max.s32", 2)] |a: i32, b: i32, c: i32| (c != 5 && 0 <= a && a < b) as u32 * 2 + ((c < 0) | (c >= a)) as u32;
    not_bounds_of_two_numbers [("max.s32", 0)] |a: i32, b: i32, c: i32| (0 <= a) & (c < b) | (0 < c) & (c < a);
    distances [("sad.u32", 1), ("sad.s32", 1)] |a: u32, b: u32| a.abs_diff(b) ^ (a as i32).abs_diff(b as i32);
    distances_by_hand [("sad", 2)] |a: u32, b: u32, c: u16, d: u16| (if a > b { a - b } else { b - a }) ^ (if c <= d { d - c } else { c - d }) as u32;
    the_size_of_a_small_difference [("sad", 1)] |a: i16, b: u8| (a as i32 - b as i32).abs();
    not_the_size_of_a_difference_that_wraps [("sad", 0)] |a: i32, b: i32| (a - b).abs() ^ if a < b { a - b } else { b - a };
    not_a_distance_that_is_cut_short [("sad", 0)] |a: u32, b: u32| if a < b { (b - a) & 255 } else { (a - b) & 255 };
    floats_to_bytes [("cvt.rzi.u8", 1), ("cvt.rzi.s8", 1), ("min", 0)] |a: u32| [f32::from_bits(a) as u8, (a as i16 as f32 / 99.0) as i8 as u8].iter().fold(0, |x, y| x * 3 + *y as u32);
    floats_to_halves [("cvt.rzi.u16", 1), ("cvt.rzi.s16", 1)] |a: u32| f32::from_bits(a) as u16 as i32 ^ f32::from_bits(a) as i16 as i32;
    clamped_floats_to_bytes [("cvt.rzi.u8", 2), ("selp", 0), ("min", 0)] |a: u32, b: u32| f32::from_bits(a).clamp(0.0, 255.0) as u8 ^ f32::from_bits(b).max(0.0).min(255.0) as u8;
    clamps_that_count [("cvt.rzi.u8", 2), ("cvt.rzi.s8", 1)] |a: u32| { let x = f32::from_bits(a); (x.min(255.0).max(0.0) as u8 as u32) << 16 | (x.clamp(1.0, 254.0) as u8 as u32) << 8 | x.max(-128.0) as i8 as u8 as u32 };
    the_high_half_of_a_signed_product [("mul.hi.s64", 1), ("mul.lo", 0)] |a: i64, b: i64| a as i128 * b as i128 >> 64;
    not_the_high_half_of_a_mixed_product [("mul.hi.s64", 0)] |a: i64, b: u64| a as i128 * b as i128 >> 64;
}

idioms! { "constant_folding":
    sizes [("abs.s32", 2)] |a: i32, b: i32| a.abs() ^ if b > 0 { b } else { -b };
    not_the_opposite_of_a_size [("abs", 0)] |a: i64, b: i64| (if a < 0 { a } else { -a }) ^ if b < 0 { -a } else { b };
    euclid_by_a_power_of_two [("selp", 0), ("shr.s64", 1)] |a: i32, b: i64| a.rem_euclid(16) as i64 ^ b.div_euclid(1 << 40);
    not_euclid_by_others [("abs", 0)] |a: i32| a.rem_euclid(12) ^ a.rem_euclid(i32::MIN) ^ a.div_euclid(-8) ^ a.div_euclid(6);
}
