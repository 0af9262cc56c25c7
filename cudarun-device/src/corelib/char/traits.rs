use super::{FIRST_SURROGATE, MAX, SURROGATES, from_u32};
use crate::corelib::cmp::{self, Ordering};
use crate::corelib::convert::{From, TryFrom};
use crate::corelib::hash::{Hash, Hasher};
use crate::corelib::iter::Step;
use crate::corelib::str::FromStr;
use crate::corelib::{clone, default};

impl clone::Clone for char {
    fn clone(&self) -> char {
        *self
    }
}

impl default::Default for char {
    fn default() -> char {
        '\0'
    }
}

macro_rules! by_operator {
    ($($name:ident $sign:tt)*) => {$(
        fn $name(&self, other: &char) -> bool {
            *self $sign *other
        }
    )*};
}

impl cmp::PartialEq for char {
    by_operator!(eq == ne !=);
}

impl cmp::Eq for char {}

impl cmp::PartialOrd for char {
    fn partial_cmp(&self, other: &char) -> Option<Ordering> {
        Some(cmp::Ord::cmp(self, other))
    }

    by_operator!(lt < le <= gt > ge >=);
}

impl cmp::Ord for char {
    fn cmp(&self, other: &char) -> Ordering {
        cmp::Ord::cmp(&(*self as u32), &(*other as u32))
    }

    fn clamp(self, least: char, greatest: char) -> char {
        assert!(least <= greatest, "min > max. min = {least:?}, max = {greatest:?}");
        cmp::Ord::min(cmp::Ord::max(self, least), greatest)
    }
}

impl Hash for char {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(*self as u32);
    }
}

macro_rules! lossless {
    ($($from:ident $to:ident;)*) => {$(
        impl From<$from> for $to {
            fn from(value: $from) -> $to {
                value as $to
            }
        }
    )*};
}

lossless!(u8 char; char u32; char u64; char u128;);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CharTryFromError(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryFromCharError(());

impl TryFrom<u32> for char {
    type Error = CharTryFromError;

    fn try_from(code: u32) -> Result<char, CharTryFromError> {
        from_u32(code).ok_or(CharTryFromError(()))
    }
}

macro_rules! fallible {
    ($($to:ident)*) => {$(
        impl TryFrom<char> for $to {
            type Error = TryFromCharError;

            fn try_from(value: char) -> Result<$to, TryFromCharError> {
                if value as $to as u32 == value as u32 { Ok(value as $to) } else { Err(TryFromCharError(())) }
            }
        }
    )*};
}

fallible!(u8 u16);
#[cfg(not(before = "1.94"))]
fallible!(usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseCharError {
    kind: Count,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Count {
    EmptyString,
    TooManyChars,
}

impl FromStr for char {
    type Err = ParseCharError;

    fn from_str(text: &str) -> Result<char, ParseCharError> {
        match text.chars().next() {
            Some(only) if only.len_utf8() == text.len() => Ok(only),
            Some(_) => Err(ParseCharError { kind: Count::TooManyChars }),
            None => Err(ParseCharError { kind: Count::EmptyString }),
        }
    }
}

/// How many characters come before it.
fn rank(character: char) -> usize {
    let code = character as u32;
    (if code < FIRST_SURROGATE { code } else { code - SURROGATES }) as usize
}

/// The last character stands for those past it.
fn ranked(wanted: usize) -> char {
    let code = wanted.min(MAX as usize) as u32;
    from_u32(if code < FIRST_SURROGATE { code } else { code + SURROGATES }).unwrap_or(MAX)
}

impl Step for char {
    const FIRST: char = '\0';
    const IS_WIDE: bool = false;
    const WRAPS: bool = false;

    fn is_far(_: char, _: char) -> bool {
        false
    }

    fn distance(start: char, end: char) -> usize {
        rank(end).wrapping_sub(rank(start))
    }

    fn forward(start: char, count: usize) -> char {
        ranked(rank(start).saturating_add(count))
    }

    fn backward(start: char, count: usize) -> char {
        ranked(rank(start).saturating_sub(count))
    }

    fn forward_within(start: char, count: usize, _: char) -> char {
        Self::forward(start, count)
    }

    fn overflows(start: char, count: usize) -> bool {
        Self::distance(start, MAX) < count
    }

    fn stays_small(_: char, _: usize) -> bool {
        false
    }
}
