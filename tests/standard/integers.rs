//! The integers' own members, for each type.

/// `a` and `b` are any numbers. `s` and `t` are small and positive, for the methods that would panic.
macro_rules! integers {
    ($($table:ident $owner:literal $ty:ident, $other:ident |$a:ident, $b:ident, $s:ident, $t:ident, $c:ident, $d:ident|
       { $($calls:tt)* })*) => {
        tables! {$(
            mod $table for $owner {}
            |n| ($a, $b, k, $s, $t, $c, $d) = (
                wide_noise(n, 0) as $ty, wide_noise(n, 1) as $ty, noise(n, 2) as u32 % 140,
                (n % 5 + 7) as $ty, (n % 6 + 2) as $ty, wide_noise(n, 3) as $other, (n % 7) as $other,
            ), state ();
            {
                Is: $a => count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones swap_bytes
                    reverse_bits to_be to_le to_be_bytes to_le_bytes to_ne_bytes checked_ilog2 checked_ilog10
                    checked_neg wrapping_neg overflowing_neg, ();
                Is: $a => checked_add checked_sub checked_mul checked_div checked_rem checked_div_euclid
                    checked_rem_euclid checked_ilog saturating_add saturating_sub saturating_mul wrapping_add
                    wrapping_sub wrapping_mul overflowing_add overflowing_sub overflowing_mul abs_diff midpoint, ($b);
                Is: $a => saturating_div wrapping_div wrapping_rem wrapping_div_euclid wrapping_rem_euclid
                    overflowing_div overflowing_rem overflowing_div_euclid overflowing_rem_euclid, ($b | 1);
                Is: $a => div_euclid rem_euclid strict_div strict_rem strict_div_euclid strict_rem_euclid, ($t);
                Is: $a => rotate_left rotate_right checked_shl checked_shr unbounded_shl unbounded_shr wrapping_shl
                    wrapping_shr overflowing_shl overflowing_shr, (k);
                Is: $a => checked_pow saturating_pow wrapping_pow overflowing_pow pow, (k % 6);
                Is: $s => strict_add strict_sub strict_mul unchecked_add unchecked_sub unchecked_mul, ($t);
                Is: $s => strict_shl strict_shr unchecked_shl unchecked_shr strict_pow, (k % 3);
                Is: ($a & $ty::MAX | 1) => ilog2 ilog10 isqrt, ();
                Is: ($a & $ty::MAX | 1) => ilog, ($t);
                $($calls)*
            }
            {
                MIN MAX BITS min_value max_value: ([$ty::MIN, $ty::MAX, $ty::min_value(), $ty::max_value()], $ty::BITS);
                from_be from_le: [$ty::from_be($a), $ty::from_le($a)];
                from_be_bytes from_le_bytes: [$ty::from_be_bytes($a.to_le_bytes()), $ty::from_le_bytes($a.to_be_bytes())];
                from_ne_bytes: $ty::from_ne_bytes($a.to_be_bytes());
            }
        )*}
    };
}

/// `c` is any number of the other sign, and `d` a small one.
macro_rules! by_sign {
    ($($unsigned_table:ident $unsigned_page:literal $unsigned:ident, $signed_table:ident $signed_page:literal $signed:ident;)*) => {
        integers! {$(
            $unsigned_table $unsigned_page $unsigned, $signed |a, b, s, t, c, d| {
                Is: a => cast_signed is_power_of_two checked_next_power_of_two next_power_of_two, ();
                Is: a => checked_next_multiple_of is_multiple_of checked_signed_diff, (b);
                Is: a => div_ceil next_multiple_of, (t);
                Is: a => checked_add_signed saturating_add_signed wrapping_add_signed overflowing_add_signed
                    checked_sub_signed saturating_sub_signed wrapping_sub_signed overflowing_sub_signed, (c);
                Is: s => strict_add_signed strict_sub_signed, (d - 3);
                Is: (s / 16) => strict_neg, ();
                Is: a => carrying_add borrowing_sub, (b, t > 4);
                Is: a => carrying_mul, (b, !a);
                Is: a => carrying_mul_add, (b, a, b);
            }
            $signed_table $signed_page $signed, $unsigned |a, b, s, t, c, d| {
                Is: a => cast_unsigned abs checked_abs saturating_abs wrapping_abs overflowing_abs unsigned_abs
                    saturating_neg checked_isqrt signum is_positive is_negative, ();
                Is: a => checked_add_unsigned saturating_add_unsigned wrapping_add_unsigned overflowing_add_unsigned
                    checked_sub_unsigned saturating_sub_unsigned wrapping_sub_unsigned overflowing_sub_unsigned, (c);
                Is: s => strict_add_unsigned strict_sub_unsigned, (d);
                Is: (t - 4) => strict_abs strict_neg unchecked_neg, ();
            }
        )*}
    };
}

by_sign! {
    of_u8 "u8" u8, of_i8 "i8" i8;
    of_u16 "u16" u16, of_i16 "i16" i16;
    of_u32 "u32" u32, of_i32 "i32" i32;
    of_u64 "u64" u64, of_i64 "i64" i64;
    of_u128 "u128" u128, of_i128 "i128" i128;
    of_usize "usize" usize, of_isize "isize" isize;
}
