//! Searching in a string.

use super::utf8::{decode, decode_last};
use crate::corelib::Methods;

/// What can be searched for. Each method gives the length of a match, at one end of the bytes of a string.
pub trait Pattern {
    #[doc(hidden)]
    fn at_start(pattern: &mut Self, bytes: &[u8]) -> Option<usize>;
    #[doc(hidden)]
    fn at_end(pattern: &mut Self, bytes: &[u8]) -> Option<usize>;
}

/// A pattern that matches one character.
pub trait Class {
    #[doc(hidden)]
    fn includes(class: &mut Self, found: char) -> bool;
}

impl Class for char {
    fn includes(class: &mut Self, found: char) -> bool {
        *class == found
    }
}

impl<F: FnMut(char) -> bool> Class for F {
    fn includes(class: &mut Self, found: char) -> bool {
        class(found)
    }
}

macro_rules! lists {
    ($($(<$len:ident>)? for $ty:ty;)*) => {$(
        impl $(<const $len: usize>)? Class for $ty {
            fn includes(class: &mut Self, found: char) -> bool {
                class.contains(&found)
            }
        }
    )*};
}

lists!(<N> for [char; N]; <N> for &[char; N]; for &[char];);

impl<C: Class> Pattern for C {
    fn at_start(pattern: &mut C, bytes: &[u8]) -> Option<usize> {
        let (first, len) = decode(bytes, 0)?;
        C::includes(pattern, first).then_some(len)
    }

    fn at_end(pattern: &mut C, bytes: &[u8]) -> Option<usize> {
        let (last, len) = decode_last(bytes)?;
        C::includes(pattern, last).then_some(len)
    }
}

macro_rules! strings {
    ($($ty:ty;)*) => {$(
        impl Pattern for $ty {
            fn at_start(pattern: &mut Self, bytes: &[u8]) -> Option<usize> {
                bytes.starts_with(pattern.as_bytes()).then_some(pattern.len())
            }

            fn at_end(pattern: &mut Self, bytes: &[u8]) -> Option<usize> {
                bytes.ends_with(pattern.as_bytes()).then_some(pattern.len())
            }
        }
    )*};
}

strings!(&str; &&str;);

/// The ends of the first match that starts at `from` or later.
pub(super) fn first_match<P: Pattern>(
    text: &str,
    from: usize,
    pattern: &mut P,
) -> Option<(usize, usize)> {
    let mut starts = (from..text.len() + 1).filter(|&start| text.is_char_boundary(start));
    starts.find_map(|start| Some((start, start + P::at_start(pattern, &text.as_bytes()[start..])?)))
}

pub(super) fn last_match<P: Pattern>(text: &str, pattern: &mut P) -> Option<(usize, usize)> {
    let mut ends = (0..text.len() + 1).rev().filter(|&end| text.is_char_boundary(end));
    ends.find_map(|end| Some((end - P::at_end(pattern, &text.as_bytes()[..end])?, end)))
}

fn trim_start<'a, P: Pattern>(mut text: &'a str, pattern: &mut P) -> &'a str {
    while let Some(len @ 1..) = P::at_start(pattern, text.as_bytes()) {
        text = &text[len..];
    }
    text
}

/// It leaves the first `kept` bytes alone.
fn trim_end<'a, P: Pattern>(mut text: &'a str, kept: usize, pattern: &mut P) -> &'a str {
    while let Some(len @ 1..) = P::at_end(pattern, &text.as_bytes()[kept..]) {
        text = &text[..text.len() - len];
    }
    text
}

impl Methods<str> {
    pub fn starts_with<P: Pattern>(this: &str, mut pattern: P) -> bool {
        P::at_start(&mut pattern, this.as_bytes()).is_some()
    }

    pub fn ends_with<P: Pattern>(this: &str, mut pattern: P) -> bool {
        P::at_end(&mut pattern, this.as_bytes()).is_some()
    }

    pub fn strip_prefix<P: Pattern>(this: &str, mut pattern: P) -> Option<&str> {
        Some(&this[P::at_start(&mut pattern, this.as_bytes())?..])
    }

    pub fn strip_suffix<P: Pattern>(this: &str, mut pattern: P) -> Option<&str> {
        Some(&this[..this.len() - P::at_end(&mut pattern, this.as_bytes())?])
    }

    pub fn contains<P: Pattern>(this: &str, mut pattern: P) -> bool {
        first_match(this, 0, &mut pattern).is_some()
    }

    pub fn find<P: Pattern>(this: &str, mut pattern: P) -> Option<usize> {
        Some(first_match(this, 0, &mut pattern)?.0)
    }

    pub fn rfind<P: Pattern>(this: &str, mut pattern: P) -> Option<usize> {
        Some(last_match(this, &mut pattern)?.0)
    }

    pub fn split_once<P: Pattern>(this: &str, mut pattern: P) -> Option<(&str, &str)> {
        let (start, end) = first_match(this, 0, &mut pattern)?;
        Some((&this[..start], &this[end..]))
    }

    pub fn rsplit_once<P: Pattern>(this: &str, mut pattern: P) -> Option<(&str, &str)> {
        let (start, end) = last_match(this, &mut pattern)?;
        Some((&this[..start], &this[end..]))
    }

    pub fn trim_start_matches<P: Pattern>(this: &str, mut pattern: P) -> &str {
        trim_start(this, &mut pattern)
    }

    pub fn trim_end_matches<P: Pattern>(this: &str, mut pattern: P) -> &str {
        trim_end(this, 0, &mut pattern)
    }

    pub fn trim_matches<P: Pattern>(this: &str, mut pattern: P) -> &str {
        let rest = trim_start(this, &mut pattern);
        // A closure has seen the first character already.
        trim_end(rest, decode(rest.as_bytes(), 0).map_or(0, |(_, len)| len), &mut pattern)
    }
}
