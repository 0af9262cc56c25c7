use cudarun_device::corelib::{Methods, convert, ops};

use crate::{pairs, wide_words, words};

macro_rules! operators {
    ($a:ident $b:ident: $($op:ident $method:ident $assign:ident $assign_method:ident),*) => {$(
        same!($a $b: ops::$op::$method($a, $b), std::ops::$op::$method($a, $b));
        same!($a $b: ops::$op::$method(&$a, $b), std::ops::$op::$method(&$a, $b));
        same!($a $b: ops::$op::$method($a, &$b), std::ops::$op::$method($a, &$b));
        same!($a $b: ops::$op::$method(&$a, &$b), std::ops::$op::$method(&$a, &$b));
        let changed = |change: &dyn Fn(&mut _)| {
            let mut value = $a;
            change(&mut value);
            value
        };
        same!($a $b: changed(&|it| ops::$assign::$assign_method(it, $b)), std::ops::$op::$method($a, $b));
        same!($a $b: changed(&|it| ops::$assign::$assign_method(it, &$b)), std::ops::$op::$method($a, $b));
    )*};
}

/// One type is enough, since one impl serves them all.
#[test]
fn operators() {
    for (a, b) in pairs(&words()) {
        let (a, count, b) = (a as i16, b, b as i16);
        operators!(a b: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign, Div div DivAssign div_assign, Rem rem RemAssign rem_assign,
            BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign,
            BitXor bitxor BitXorAssign bitxor_assign);
        operators!(a count: Shl shl ShlAssign shl_assign, Shr shr ShrAssign shr_assign);
        same!(a: (ops::Neg::neg(a), ops::Neg::neg(&a), ops::Not::not(a), ops::Not::not(&a)), (-a, -a, !a, !a));
    }
}

macro_rules! common {
    ($ty:ident, $words:ident) => {
        same!(: (Methods::<$ty>::MIN, Methods::<$ty>::MAX, Methods::<$ty>::BITS), ($ty::MIN, $ty::MAX, $ty::BITS));
        let values: Vec<_> = $words().into_iter().map(|word| word as $ty).collect();
        for &a in &values {
            methods!($ty, a(): count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones
                reverse_bits swap_bytes to_le_bytes to_be_bytes wrapping_neg checked_neg checked_ilog2 ilog2 isqrt
                to_le to_be from_le from_be to_ne_bytes overflowing_neg strict_neg ilog10 checked_ilog10);
            let bytes = a.to_le_bytes();
            methods!($ty, bytes(): from_le_bytes from_be_bytes from_ne_bytes);
            for n in [0, 1, 2, 3, 7, 8, 9, 16, 31, 32, 33, 63, 64, 65, 127, 128, u32::MAX] {
                methods!($ty, a(n): rotate_left rotate_right wrapping_shl wrapping_shr checked_shl checked_shr
                    unbounded_shl unbounded_shr pow wrapping_pow checked_pow saturating_pow
                    overflowing_shl overflowing_shr overflowing_pow strict_shl strict_shr);
                // Panics are slow.
                if n < 4 {
                    methods!($ty, a(n): strict_pow);
                }
            }
            // The error's type shows whether the conversion can fail.
            conversions!(a $ty: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
        }
        for (a, b) in pairs(&values) {
            methods!($ty, a(b): wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem
                overflowing_add overflowing_sub overflowing_mul checked_add checked_sub checked_mul checked_div
                checked_rem saturating_add saturating_sub saturating_mul rem_euclid div_euclid abs_diff midpoint
                checked_div_euclid checked_rem_euclid checked_ilog);
        }
        for (a, b) in pairs(&[$ty::MIN, $ty::MAX, 0, 1, 2, 7, !0, !6]) {
            methods!($ty, a(b): ilog saturating_div wrapping_div_euclid wrapping_rem_euclid overflowing_div
                overflowing_rem overflowing_div_euclid overflowing_rem_euclid strict_add strict_sub strict_mul
                strict_div strict_rem strict_div_euclid strict_rem_euclid);
        }
    };
}

macro_rules! conversions {
    ($a:ident $from:ident: $($to:ident)*) => {$(
        same!($a: with_error(<$to as convert::TryFrom<$from>>::try_from($a)), with_error(<$to as TryFrom<$from>>::try_from($a)));
    )*};
}

fn with_error<T, E>(result: Result<T, E>) -> (Option<T>, Option<&'static str>) {
    (result.ok(), std::any::type_name::<E>().rsplit(':').next())
}

macro_rules! widths {
    ($($test:ident $signed:ident $unsigned:ident $words:ident,)*) => {$(
        #[test]
        fn $test() {
            common!($signed, $words);
            common!($unsigned, $words);
            for (a, b) in pairs(&$words()) {
                let (a, signed, natural, b) = (a as $unsigned, b as $signed, a as $unsigned, b as $unsigned);
                methods!($signed, signed(): abs wrapping_abs unsigned_abs checked_abs saturating_abs
                    saturating_neg signum is_positive is_negative cast_unsigned overflowing_abs checked_isqrt);
                methods!($signed, signed(natural): wrapping_add_unsigned overflowing_add_unsigned
                    saturating_add_unsigned checked_sub_unsigned overflowing_sub_unsigned saturating_sub_unsigned);
                methods!($unsigned, a(): is_power_of_two next_power_of_two checked_next_power_of_two cast_signed);
                for carry in [false, true] {
                    methods!($unsigned, a(b, carry): carrying_add borrowing_sub);
                }
                methods!($unsigned, a(b, !a): carrying_mul);
                methods!($unsigned, a(b, a, b): carrying_mul_add);
                methods!($unsigned, a(b): is_multiple_of next_multiple_of checked_next_multiple_of div_ceil checked_signed_diff);
                methods!($unsigned, a(signed): wrapping_add_signed checked_add_signed saturating_add_signed
                    overflowing_sub_signed saturating_sub_signed);
            }
            for (a, b) in pairs(&[$signed::MIN, $signed::MAX, 0, 1, -1]) {
                let natural = a as $unsigned;
                methods!($signed, b(): strict_abs);
                methods!($signed, b(natural): strict_add_unsigned strict_sub_unsigned);
                methods!($unsigned, natural(b): strict_add_signed strict_sub_signed);
            }
        }
    )*};
}

widths! {
    of_8_bits i8 u8 words,
    of_16_bits i16 u16 words,
    of_32_bits i32 u32 words,
    of_64_bits i64 u64 words,
    of_128_bits i128 u128 wide_words,
    of_a_pointers_size isize usize words,
}
