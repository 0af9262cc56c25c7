//! Characters, and numbers from text.

tables! {
    mod characters for "char" {
        impl Seen for char {
            fn show(self, log: &mut Log<'_>) {
                log.see(self as u32);
            }
        }

        const RARE: [char; 16] =
            ['\0', '\t', '\n', ' ', '\'', '\\', '\x7f', 'ß', 'É', 'İ', 'ǅ', '٣', '\u{301}', '\u{2003}', '語', '🦀'];
    }
    |n| mut c = if n % 2 == 0 { RARE[n as usize / 2 % 16] } else { (b'!' + (n * 3 / 2) as u8) as char }, state c;
    {
        Is: c => len_utf8 len_utf16 is_alphabetic is_lowercase is_uppercase is_whitespace is_alphanumeric is_control
            is_numeric is_ascii to_ascii_uppercase to_ascii_lowercase make_ascii_uppercase make_ascii_lowercase
            is_ascii_alphabetic is_ascii_uppercase is_ascii_lowercase is_ascii_alphanumeric is_ascii_digit
            is_ascii_hexdigit is_ascii_punctuation is_ascii_graphic is_ascii_whitespace is_ascii_control, ();
        Is: c => is_digit to_digit, (n % 35 + 2);
        Is: c => eq_ignore_ascii_case, (&'l');
        Forwards: c => to_lowercase to_uppercase escape_unicode escape_default escape_debug, ();
    }
    {
        MIN MAX REPLACEMENT_CHARACTER: [char::MIN, char::MAX, char::REPLACEMENT_CHARACTER];
        MAX_LEN_UTF8 MAX_LEN_UTF16: (char::MAX_LEN_UTF8, char::MAX_LEN_UTF16);
        from_u32 from_u32_unchecked from_digit: (char::from_u32(n * 0x6d00), char::from_u32_unchecked(n * 99), char::from_digit(n, 36));
        encode_utf8: c.encode_utf8(&mut [0; 4]).as_bytes();
        encode_utf16: c.encode_utf16(&mut [0; 2]);
        decode_utf16: { let mut all = char::decode_utf16([0xd83e, n as u16 * 0x400, 65]); [(); 3].map(|()| all.next().map(|it| it.map_err(|why| why.unpaired_surrogate()))) };
    }

    mod parsing for "u8" "u16" "u32" "u64" "u128" "usize" "i8" "i16" "i32" "i64" "i128" "isize" "num::ParseIntError" {
        use core::num::{NonZeroI8, ParseIntError};

        const TEXTS: [&str; 16] = [
            "", "+", "-", "0", "-0", "+17", "127", "128", "-128", "-129", "256", "99999z", "fF", "1 ", "-9223372036854775808",
            "340282366920938463463374607431768211456",
        ];

        fn why<T>(result: Result<T, ParseIntError>) -> Result<T, u8> {
            result.map_err(|error| *error.kind() as u8)
        }
    }
    |n| (text, radix) = (TEXTS[n as usize % 16], [10, 2, 16, 36][n as usize / 16]), state ();
    {}
    {
        from_str_radix: (why(u8::from_str_radix(text, radix)), why(u16::from_str_radix(text, radix)), why(u32::from_str_radix(text, radix)));
        from_str_radix: (why(u64::from_str_radix(text, radix)), why(u128::from_str_radix(text, radix)), why(usize::from_str_radix(text, radix)));
        from_str_radix: (why(i8::from_str_radix(text, radix)), why(i16::from_str_radix(text, radix)), why(i32::from_str_radix(text, radix)));
        from_str_radix: (why(i64::from_str_radix(text, radix)), why(i128::from_str_radix(text, radix)), why(isize::from_str_radix(text, radix)));
        kind: (text.parse::<i16>().map_err(|error| *error.kind() as u8), why(text.parse().map(NonZeroI8::get)));
    }
}
