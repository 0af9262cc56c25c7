//! Between bytes and strings.

#![allow(unsafe_code)]

use crate::corelib::Methods;
use crate::intrinsics;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Utf8Error {
    valid_up_to: usize,
    error_len: Option<u8>,
}

impl Utf8Error {
    pub fn valid_up_to(&self) -> usize {
        self.valid_up_to
    }

    pub fn error_len(&self) -> Option<usize> {
        self.error_len.map(usize::from)
    }
}

/// By the table of well-formed sequences in chapter 3 of the Unicode Standard.
fn validate(bytes: &[u8]) -> Result<(), Utf8Error> {
    let mut at = 0;
    while let Some(&lead) = bytes.get(at) {
        let fault = |error_len| Err(Utf8Error { valid_up_to: at, error_len });
        let (len, second) = match lead {
            0x00..=0x7f => (1, 0x80..0xc0),
            0xc2..=0xdf => (2, 0x80..0xc0),
            0xe0 => (3, 0xa0..0xc0),
            0xed => (3, 0x80..0xa0),
            0xe1..=0xef => (3, 0x80..0xc0),
            0xf0 => (4, 0x90..0xc0),
            0xf1..=0xf3 => (4, 0x80..0xc0),
            0xf4 => (4, 0x80..0x90),
            _ => return fault(Some(1)),
        };
        for index in 1..len {
            let Some(byte) = bytes.get(at + index) else { return fault(None) };
            if byte >> 6 != 0b10 || index == 1 && !second.contains(byte) {
                return fault(Some(index as u8));
            }
        }
        at += len;
    }
    Ok(())
}

macro_rules! from_bytes {
    ($checked:ident $unchecked:ident $text_of:ident $($mut:tt)?) => {
        pub fn $checked(bytes: & $($mut)? [u8]) -> Result<& $($mut)? str, Utf8Error> {
            validate(bytes)?;
            // SAFETY: they have just been checked.
            Ok(unsafe { intrinsics::$text_of(bytes) })
        }

        pub unsafe fn $unchecked(bytes: & $($mut)? [u8]) -> & $($mut)? str {
            // SAFETY: the caller's promise.
            unsafe { intrinsics::$text_of(bytes) }
        }
    };
}

from_bytes!(from_utf8 from_utf8_unchecked text_of);
from_bytes!(from_utf8_mut from_utf8_unchecked_mut text_of_mut mut);

impl Methods<str> {
    from_bytes!(from_utf8 from_utf8_unchecked text_of);
    from_bytes!(from_utf8_mut from_utf8_unchecked_mut text_of_mut mut);

    pub unsafe fn as_bytes_mut(this: &mut str) -> &mut [u8] {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::text_bytes_mut(this) }
    }

    pub fn make_ascii_uppercase(this: &mut str) {
        // SAFETY: only ASCII bytes change, and into others.
        unsafe { intrinsics::text_bytes_mut(this) }.make_ascii_uppercase();
    }

    pub fn make_ascii_lowercase(this: &mut str) {
        // SAFETY: only ASCII bytes change, and into others.
        unsafe { intrinsics::text_bytes_mut(this) }.make_ascii_lowercase();
    }
}

/// The character that starts at `at`, and its length. A race on the bytes can give another, but always a character.
pub(super) fn decode(bytes: &[u8], at: usize) -> Option<(char, usize)> {
    let lead = *bytes.get(at)?;
    if lead < 0x80 {
        return Some((lead as char, 1));
    }
    let len = 2 + (lead >= 0xe0) as usize + (lead >= 0xf0) as usize;
    let mut code = lead as u32 & 0x7f >> len;
    for index in 1..len {
        code = code << 6 | *bytes.get(at + index)? as u32 & 0x3f;
    }
    Some((char::from_u32(code)?, len))
}

/// The same for the last one.
pub(super) fn decode_last(bytes: &[u8]) -> Option<(char, usize)> {
    decode(bytes, bytes.iter().rposition(|byte| byte >> 6 != 0b10)?)
}
