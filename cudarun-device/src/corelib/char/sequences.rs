//! The iterators that give characters.

use super::{FIRST_SURROGATE, REPLACEMENT_CHARACTER, from_u32};
use crate::corelib::Methods;
use crate::corelib::iter::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
use crate::intrinsics;

/// An iterator over the code points from `start` to `end`, of at most `$room`.
macro_rules! short {
    ($($name:ident $room:literal)*) => {$(
        #[derive(Clone)]
        pub struct $name {
            codes: [u32; $room],
            start: usize,
            end: usize,
        }

        impl $name {
            fn at(&self, index: usize) -> char {
                from_u32(self.codes[index]).unwrap_or(REPLACEMENT_CHARACTER)
            }
        }

        impl Iterator for $name {
            type Item = char;
            const IS_FUSED: bool = true;

            fn next(&mut self) -> Option<char> {
                if self.start == self.end {
                    return None;
                }
                self.start += 1;
                Some(self.at(self.start - 1))
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.end - self.start, Some(self.end - self.start))
            }
        }

        impl ExactSizeIterator for $name {}
    )*};
}

short!(ToLowercase 3 ToUppercase 3 EscapeUnicode 10 EscapeDefault 10 EscapeDebug 10);

macro_rules! cases {
    ($($name:ident $method:ident $ascii:ident $table:ident)*) => {$(
        impl Methods<char> {
            pub fn $method(this: char) -> $name {
                let codes = if this.is_ascii() { [this.$ascii() as u32, 0, 0] } else { intrinsics::$table(this) };
                $name { codes, start: 0, end: 1 + (codes[1] != 0) as usize + (codes[2] != 0) as usize }
            }
        }

        impl DoubleEndedIterator for $name {
            fn next_back(&mut self) -> Option<char> {
                if self.start == self.end {
                    return None;
                }
                self.end -= 1;
                Some(self.at(self.end))
            }
        }
    )*};
}

cases!(ToLowercase to_lowercase to_ascii_lowercase char_to_lowercase);
cases!(ToUppercase to_uppercase to_ascii_uppercase char_to_uppercase);

const BACKSLASH: u32 = 0x5c;

/// Ten code points, and the index of the first that counts.
type Escape = ([u32; 10], usize);

fn by_number(character: char) -> Escape {
    let code = character as u32;
    let start = (code | 1).leading_zeros() as usize / 4 - 2;
    let each = |index: usize| match (index.wrapping_sub(start), index) {
        (0, _) => BACKSLASH,
        (1, _) => 0x75,
        (2, _) => 0x7b,
        (_, 9) => 0x7d,
        _ => b"0123456789abcdef"[(code as u64 >> (4 * (8 - index))) as usize & 0xf] as u32,
    };
    (core::array::from_fn(each), start)
}

fn escape(character: char, is_plain: bool) -> Escape {
    let (last, start) = match character as u32 {
        0x09 => (0x74, 8),
        0x0a => (0x6e, 8),
        0x0d => (0x72, 8),
        code @ (0x22 | 0x27 | BACKSLASH) => (code, 8),
        code if is_plain => (code, 9),
        _ => return by_number(character),
    };
    ([0, 0, 0, 0, 0, 0, 0, 0, BACKSLASH, last], start)
}

impl Methods<char> {
    pub fn escape_unicode(this: char) -> EscapeUnicode {
        let (codes, start) = by_number(this);
        EscapeUnicode { codes, start, end: 10 }
    }

    pub fn escape_default(this: char) -> EscapeDefault {
        let (codes, start) = escape(this, matches!(this as u32, 0x20..=0x7e));
        EscapeDefault { codes, start, end: 10 }
    }

    pub fn escape_debug(this: char) -> EscapeDebug {
        let (codes, start) = match this as u32 {
            0 => (escape('0', true).0, 8),
            _ => escape(this, intrinsics::char_is_printable(this)),
        };
        EscapeDebug { codes, start, end: 10 }
    }

    pub fn decode_utf16<I: IntoIterator<Item = u16>>(units: I) -> DecodeUtf16<I::IntoIter> {
        decode_utf16(units)
    }
}

pub fn decode_utf16<I: IntoIterator<Item = u16>>(units: I) -> DecodeUtf16<I::IntoIter> {
    DecodeUtf16 { units: IntoIterator::into_iter(units), waiting: None }
}

#[derive(Clone)]
pub struct DecodeUtf16<I> {
    units: I,
    /// A unit that turned out not to be the second of a pair.
    waiting: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeUtf16Error {
    code: u16,
}

impl DecodeUtf16Error {
    pub fn unpaired_surrogate(&self) -> u16 {
        self.code
    }
}

impl<I: Iterator<Item = u16>> Iterator for DecodeUtf16<I> {
    type Item = Result<char, DecodeUtf16Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let first = self.waiting.take().or_else(|| self.units.next())?;
        let mut code = first as u32;
        if code >> 10 == FIRST_SURROGATE >> 10 {
            match self.units.next() {
                Some(second @ 0xdc00..=0xdfff) => {
                    code = 0x10000 + ((code & 0x3ff) << 10 | second as u32 & 0x3ff)
                }
                other => self.waiting = other,
            }
        }
        Some(from_u32(code).ok_or(DecodeUtf16Error { code: first }))
    }
}
