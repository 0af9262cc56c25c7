//! `core::num`'s types, bytes as ASCII, `bool` and `core::cmp`.

tables! {
    mod nonzero for "num::NonZero" {
        use core::num::{NonZero, NonZeroI16, NonZeroU32, NonZeroU128};

        fn of_u32(it: NonZeroU32) -> u32 { it.get() }
        fn of_i16(it: NonZeroI16) -> i16 { it.into() }
        fn any_u32(it: Option<NonZeroU32>) -> Option<u32> { it.map(NonZero::get) }
        fn any_i16(it: Option<NonZeroI16>) -> Option<i16> { it.map(i16::from) }
        fn flagged((it, flag): (NonZeroI16, bool)) -> (i16, bool) { (it.get(), flag) }
    }
    |n| (a, b, s) = (
        NonZero::new(noise(n, 0) as u32).unwrap_or(NonZeroU32::MIN),
        NonZeroU32::try_from(noise(n, 1) as u32).unwrap_or(NonZeroU32::MAX),
        NonZeroI16::new(noise(n, 2) as i16).unwrap_or(NonZeroI16::MIN),
    ), state ();
    {
        Is: a => get leading_zeros trailing_zeros ilog2 ilog10 is_power_of_two, ();
        Is: s => is_positive is_negative, ();
        of_u32: a => count_ones isqrt, ();
        of_u32: a => midpoint saturating_mul div_ceil, (b);
        of_u32: a => saturating_add saturating_pow, (n % 4);
        any_u32: a => checked_add checked_pow, (n % 4);
        any_u32: a => checked_mul, (b);
        any_u32: a => checked_next_power_of_two, ();
        of_i16: s => abs saturating_abs wrapping_abs saturating_neg wrapping_neg, ();
        any_i16: s => checked_abs checked_neg, ();
        flagged: s => overflowing_abs overflowing_neg, ();
    }
    {
        : NonZeroU128::from(a).get();
        new: any_u32(NonZero::new(n % 3));
        new_unchecked: wide_noise(n, 0) % NonZeroU128::new_unchecked(wide_noise(n, 1) | 2);
        MIN MAX BITS: (NonZeroI16::MIN.get(), NonZeroU128::MAX.get(), NonZeroU32::BITS);
        unsigned_abs cast_unsigned cast_signed: (s.unsigned_abs().get(), s.cast_unsigned().get(), a.cast_signed().get());
        get: ([(a | b).get(), (a | n).get(), (n | b).get(), 1000 / a, 1000 % a, a.max(b).get()], (-s).get(), a < b);
    }

    mod wrapping for "num::Wrapping" {
        use core::num::Wrapping;

        const GOLDEN: Wrapping<u64> = Wrapping(0x9e37_79b9_7f4a_7c15);
    }
    |n| (mut a, b, c) = (Wrapping(noise(n, 0) as i8), Wrapping(noise(n, 1) as i8 | 1), Wrapping(noise(n, 2))), state a;
    {
        Is: a => reverse_bits, ();
    }
    {
        : [a + b, a - &b, &a * b, &a / &b, a % b, a & b, a | b, a ^ Wrapping(5), !a, -a, -&b, a << 11, a >> n as usize];
        : { a += b; a *= 3; a -= &b; a ^= &7; a /= b; a <<= 1; a |= Wrapping(1); a >>= &2; a %= 50; a &= -3 };
        : (((c ^ c >> 30) * GOLDEN + Wrapping(1)).0.count_ones(), -c, (c.cmp(&GOLDEN), c == Wrapping::default()));
        : ([a, b].iter().sum::<Wrapping<i8>>(), [c, c].into_iter().product::<Wrapping<_>>());
    }

    mod saturating for "num::Saturating" {
        use core::num::Saturating;
    }
    |n| (mut a, b, c) = (Saturating(noise(n, 0) as i16), Saturating(noise(n, 1) as i16 | 1), Saturating(noise(n, 2) as u32)), state a;
    {
        Is: a => count_ones count_zeros leading_zeros trailing_zeros swap_bytes reverse_bits to_be to_le abs signum
            is_positive is_negative, ();
        Is: a => rotate_left rotate_right pow, (n % 5);
        Is: c => is_power_of_two, ();
    }
    {
        MIN MAX BITS: (Saturating::<i16>::MIN, Saturating::<u64>::MAX, Saturating::<u8>::BITS);
        from_be from_le: [Saturating::<u32>::from_be(c), Saturating::<u32>::from_le(c)];
        : ([a + b, a - &b, &a * b, a / b, a % Saturating(9), a & b, a | b, a ^ b, !a, -a], c - Saturating(40));
        : { a += b; a *= 3; a -= &b; a /= 2; [c, c].iter().sum::<Saturating<u32>>() };
    }

    mod ascii for "u8" {}
    |n| mut bytes = [n as u8, n as u8 + 64, n as u8 + 128], state bytes;
    {
        Is: bytes[0] => is_ascii_digit is_ascii_hexdigit is_ascii_alphanumeric is_ascii_punctuation is_ascii_graphic
            is_ascii_whitespace is_ascii_control, ();
        Is: bytes[1] => is_ascii_alphabetic is_ascii_uppercase is_ascii_lowercase is_ascii_alphanumeric is_ascii_hexdigit
            is_ascii_punctuation is_ascii_graphic is_ascii_control to_ascii_uppercase to_ascii_lowercase
            make_ascii_uppercase make_ascii_lowercase, ();
        Is: bytes[n as usize % 3] => is_ascii, ();
        Is: bytes[1] => eq_ignore_ascii_case, (&b'k');
        BothEnds: bytes[0] => escape_ascii, ();
        BothEnds: bytes[1 + n as usize % 2] => escape_ascii, ();
    }
    {}

    mod booleans for "bool" {}
    |n| flag = n % 3 == 0, state ();
    {
        Is: flag => then_some, (n);
        Is: flag => then, (|| n + 1);
    }
    {
        try_from: bool::try_from(n as i8 - 3).ok();
    }

    mod orderings for "cmp" "cmp::Ordering" "cmp::Ord" "cmp::PartialOrd" "cmp::PartialEq" {
        use core::cmp;
    }
    |n| (a, b, order) = ((n % 3, 1u8), (n / 3 % 3, 2u8), (n % 5).cmp(&2)), state ();
    {
        Is: order => is_eq is_ne is_lt is_gt is_le is_ge reverse, ();
        Is: order => then, (a.cmp(&b));
        Is: order => then_with, (|| b.cmp(&a));
        Is: a => cmp partial_cmp eq ne lt le gt ge, (&b);
        Is: a => min max, (b);
        Is: a => clamp, ((1, 0), (1, 9));
    }
    {
        min max: (cmp::min(a, b), cmp::max(a, b));
        min_by max_by: (cmp::min_by(a, b, |x, y| x.0.cmp(&y.0)), cmp::max_by(a, b, |x, y| x.0.cmp(&y.0)));
        min_by_key max_by_key: (cmp::min_by_key(a, b, |x| x.0), cmp::max_by_key(a, b, |x| cmp::Reverse(x.0)));
    }
}
