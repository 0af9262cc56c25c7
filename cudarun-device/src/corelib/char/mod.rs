#![allow(unsafe_code)]

mod sequences;
mod traits;
pub mod unicode;

pub use sequences::{
    DecodeUtf16, DecodeUtf16Error, EscapeDebug, EscapeDefault, EscapeUnicode, ToLowercase,
    ToUppercase, decode_utf16,
};
pub use traits::{CharTryFromError, ParseCharError, TryFromCharError};

use super::Methods;
use crate::intrinsics;

pub const MAX: char = '\u{10ffff}';
pub const REPLACEMENT_CHARACTER: char = '\u{fffd}';

/// The code points that UTF-16 keeps for its pairs, which are no characters.
const FIRST_SURROGATE: u32 = 0xd800;
const SURROGATES: u32 = 0x800;

pub fn from_u32(code: u32) -> Option<char> {
    if code > MAX as u32 || code.wrapping_sub(FIRST_SURROGATE) < SURROGATES {
        return None;
    }
    // SAFETY: all the other code points are characters.
    Some(unsafe { intrinsics::char_of(code) })
}

pub unsafe fn from_u32_unchecked(code: u32) -> char {
    // SAFETY: the caller's promise.
    unsafe { intrinsics::char_of(code) }
}

pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
    assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
    let first = if digit < 10 { b'0' } else { b'a' - 10 };
    if digit < radix { Some((first + digit as u8) as char) } else { None }
}

macro_rules! as_bytes_are {
    ($($name:ident)*) => {$(
        pub fn $name(this: &char) -> bool {
            this.is_ascii() & (*this as u8).$name()
        }
    )*};
}

macro_rules! by_table {
    ($($name:ident $ascii:ident $table:ident)*) => {$(
        pub fn $name(this: char) -> bool {
            if this.is_ascii() { this.$ascii() } else { intrinsics::$table(this) }
        }
    )*};
}

macro_rules! ascii_case {
    ($($to:ident $make:ident)*) => {$(
        pub fn $to(this: &char) -> char {
            if this.is_ascii() { (*this as u8).$to() as char } else { *this }
        }

        pub fn $make(this: &mut char) {
            *this = this.$to();
        }
    )*};
}

#[allow(clippy::manual_ignore_case_cmp, clippy::is_digit_ascii_radix, clippy::to_digit_is_some)]
impl Methods<char> {
    pub const MIN: char = '\0';
    pub const MAX: char = MAX;
    pub const REPLACEMENT_CHARACTER: char = REPLACEMENT_CHARACTER;
    #[cfg(not(before = "1.93"))]
    pub const MAX_LEN_UTF8: usize = 4;
    #[cfg(not(before = "1.93"))]
    pub const MAX_LEN_UTF16: usize = 2;

    as_bytes_are!(is_ascii_alphabetic is_ascii_uppercase is_ascii_lowercase is_ascii_alphanumeric is_ascii_digit);
    as_bytes_are!(is_ascii_hexdigit is_ascii_punctuation is_ascii_graphic is_ascii_whitespace is_ascii_control);
    by_table!(is_alphabetic is_ascii_alphabetic char_is_alphabetic is_numeric is_ascii_digit char_is_numeric);
    by_table!(is_lowercase is_ascii_lowercase char_is_lowercase is_uppercase is_ascii_uppercase char_is_uppercase);
    ascii_case!(to_ascii_uppercase make_ascii_uppercase to_ascii_lowercase make_ascii_lowercase);

    pub fn from_u32(code: u32) -> Option<char> {
        from_u32(code)
    }

    pub unsafe fn from_u32_unchecked(code: u32) -> char {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::char_of(code) }
    }

    pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
        from_digit(digit, radix)
    }

    pub fn to_digit(this: char, radix: u32) -> Option<u32> {
        assert!(
            matches!(radix, 2..=36),
            "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive"
        );
        let (decimal, letter) =
            ((this as u32).wrapping_sub(0x30), (this as u32 | 0x20).wrapping_sub(0x61));
        let digit = if decimal < 10 || radix <= 10 { decimal } else { letter.min(26) + 10 };
        if digit < radix { Some(digit) } else { None }
    }

    pub fn is_digit(this: char, radix: u32) -> bool {
        this.to_digit(radix).is_some()
    }

    pub fn is_ascii(this: &char) -> bool {
        (*this as u32) < 0x80
    }

    pub fn eq_ignore_ascii_case(this: &char, other: &char) -> bool {
        this.to_ascii_lowercase() == other.to_ascii_lowercase()
    }

    pub fn is_alphanumeric(this: char) -> bool {
        this.is_alphabetic() || this.is_numeric()
    }

    pub fn is_control(this: char) -> bool {
        matches!(this as u32, 0..=0x1f | 0x7f..=0x9f)
    }

    pub fn is_whitespace(this: char) -> bool {
        match this as u32 {
            9..=0xd | 0x20 => true,
            0..=0x7f => false,
            code => matches!(
                code,
                0x85 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000
            ),
        }
    }

    pub fn len_utf8(this: char) -> usize {
        let code = this as u32;
        1 + (code >= 0x80) as usize + (code >= 0x800) as usize + (code >= 0x10000) as usize
    }

    pub fn len_utf16(this: char) -> usize {
        1 + (this as u32 >= 0x10000) as usize
    }

    pub fn encode_utf8(this: char, bytes: &mut [u8]) -> &mut str {
        let (code, len, room) = (this as u32, this.len_utf8(), bytes.len());
        assert!(
            len <= room,
            "encode_utf8: need {len} bytes to encode U+{code:04X} but buffer has just {room}"
        );
        let lead = if len == 1 { 0 } else { 0xf00 >> len };
        bytes[0] = (lead | code >> (6 * (len - 1))) as u8;
        for (byte, after) in bytes[1..len].iter_mut().rev().zip(0..3) {
            *byte = 0x80 | (code >> (6 * after)) as u8 & 0x3f;
        }
        // SAFETY: these bytes are the character's.
        unsafe { intrinsics::text_of_mut(&mut bytes[..len]) }
    }

    pub fn encode_utf16(this: char, units: &mut [u16]) -> &mut [u16] {
        let (code, len, room) = (this as u32, this.len_utf16(), units.len());
        assert!(
            len <= room,
            "encode_utf16: need {len} bytes to encode U+{code:04X} but buffer has just {room}"
        );
        if len == 1 {
            units[0] = code as u16;
        } else {
            (units[0], units[1]) =
                (0xd800 | ((code - 0x10000) >> 10) as u16, 0xdc00 | code as u16 & 0x3ff);
        }
        &mut units[..len]
    }
}
