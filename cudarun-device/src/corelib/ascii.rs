//! A byte as an ASCII character.

use super::Methods;
use super::iter::{DoubleEndedIterator, ExactSizeIterator, Iterator};

/// The bit in which the two cases of a letter differ.
const CASE: u8 = 0x20;
const BACKSLASH: u8 = 0x5c;

macro_rules! classes {
    ($($name:ident $members:tt)*) => {$(
        pub fn $name(this: &u8) -> bool {
            matches!(*this, $members)
        }
    )*};
}

// These are the methods that clippy would have it call.
#[allow(unused_parens, clippy::manual_is_ascii_check, clippy::manual_ignore_case_cmp)]
impl Methods<u8> {
    classes! {
        is_ascii (0..=0x7f)
        is_ascii_uppercase (b'A'..=b'Z')
        is_ascii_lowercase (b'a'..=b'z')
        is_ascii_alphabetic (b'A'..=b'Z' | b'a'..=b'z')
        is_ascii_digit (b'0'..=b'9')
        is_ascii_alphanumeric (b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z')
        is_ascii_hexdigit (b'0'..=b'9' | b'A'..=b'F' | b'a'..=b'f')
        is_ascii_punctuation (0x21..=0x2f | 0x3a..=0x40 | 0x5b..=0x60 | 0x7b..=0x7e)
        is_ascii_graphic (0x21..=0x7e)
        is_ascii_whitespace (0x09 | 0x0a | 0x0c | 0x0d | 0x20)
        is_ascii_control (0..=0x1f | 0x7f)
    }

    pub fn to_ascii_uppercase(this: &u8) -> u8 {
        *this ^ (this.is_ascii_lowercase() as u8 * CASE)
    }

    pub fn to_ascii_lowercase(this: &u8) -> u8 {
        *this ^ (this.is_ascii_uppercase() as u8 * CASE)
    }

    pub fn make_ascii_uppercase(this: &mut u8) {
        *this = this.to_ascii_uppercase();
    }

    pub fn make_ascii_lowercase(this: &mut u8) {
        *this = this.to_ascii_lowercase();
    }

    pub fn eq_ignore_ascii_case(this: &u8, other: &u8) -> bool {
        this.to_ascii_lowercase() == other.to_ascii_lowercase()
    }

    pub fn escape_ascii(this: u8) -> EscapeDefault {
        escape_default(this)
    }
}

#[derive(Clone)]
pub struct EscapeDefault {
    /// The characters that are left, from the lowest byte up. None of them is zero.
    left: u32,
}

pub fn escape_default(byte: u8) -> EscapeDefault {
    let digit = |value: u8| value + if value < 10 { b'0' } else { b'a' - 10 };
    let characters = match byte {
        0x09 => [BACKSLASH, b't', 0, 0],
        0x0a => [BACKSLASH, b'n', 0, 0],
        0x0d => [BACKSLASH, b'r', 0, 0],
        // The two quotes.
        0x22 | 0x27 | BACKSLASH => [BACKSLASH, byte, 0, 0],
        _ if byte == 0x20 || byte.is_ascii_graphic() => [byte, 0, 0, 0],
        _ => [BACKSLASH, b'x', digit(byte >> 4), digit(byte & 15)],
    };
    EscapeDefault { left: u32::from_le_bytes(characters) }
}

impl EscapeDefault {
    pub(crate) const SPENT: Self = Self { left: 0 };
}

impl Iterator for EscapeDefault {
    type Item = u8;
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<u8> {
        let first = self.left as u8;
        self.left >>= 8;
        (first != 0).then_some(first)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = 4 - self.left.leading_zeros() as usize / 8;
        (len, Some(len))
    }
}

impl DoubleEndedIterator for EscapeDefault {
    fn next_back(&mut self) -> Option<u8> {
        let place = self.left.checked_ilog2()? & !7;
        let last = self.left >> place;
        self.left ^= last << place;
        Some(last as u8)
    }
}

impl ExactSizeIterator for EscapeDefault {}
