//! Iterators over a string.

use super::pattern::{Pattern, first_match, last_match};
use super::utf8::{decode, decode_last};
use crate::corelib::Methods;
use crate::corelib::iter::{DoubleEndedIterator, ExactSizeIterator, Iterator, trust};
use crate::corelib::slice::Iter;

impl Methods<str> {
    pub fn bytes(this: &str) -> Bytes<'_> {
        Bytes(Iter::new(this.as_bytes()))
    }

    pub fn chars(this: &str) -> Chars<'_> {
        Chars { text: this, start: 0, end: this.len() }
    }

    pub fn char_indices(this: &str) -> CharIndices<'_> {
        CharIndices(Self::chars(this))
    }

    pub fn split<P: Pattern>(this: &str, pattern: P) -> Split<'_, P> {
        Split { rest: Some(this), skipped: 0, pattern }
    }

    pub fn lines(this: &str) -> Lines<'_> {
        Lines(this)
    }

    pub fn split_whitespace(this: &str) -> SplitWhitespace<'_> {
        SplitWhitespace(this)
    }

    pub fn split_ascii_whitespace(this: &str) -> SplitAsciiWhitespace<'_> {
        SplitAsciiWhitespace(this)
    }
}

#[derive(Clone)]
pub struct Bytes<'a>(Iter<'a, u8>);

impl Iterator for Bytes<'_> {
    type Item = u8;
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::PURE;

    fn next(&mut self) -> Option<u8> {
        self.0.next().copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    fn is_spent(&self) -> bool {
        self.0.is_spent()
    }

    fn advance(&mut self, count: usize) -> usize {
        self.0.advance(count)
    }
}

impl DoubleEndedIterator for Bytes<'_> {
    fn next_back(&mut self) -> Option<u8> {
        self.0.next_back().copied()
    }

    fn advance_back(&mut self, count: usize) -> usize {
        self.0.advance_back(count)
    }
}

impl ExactSizeIterator for Bytes<'_> {}

#[derive(Clone)]
pub struct Chars<'a> {
    text: &'a str,
    /// The ends of the bytes that are left.
    start: usize,
    end: usize,
}

impl<'a> Chars<'a> {
    pub fn as_str(&self) -> &'a str {
        &self.text[self.start..self.end]
    }
}

impl Iterator for Chars<'_> {
    type Item = char;
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<char> {
        let (first, len) = decode(self.text.as_bytes().get(..self.end)?, self.start)?;
        self.start += len;
        Some(first)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        ((self.end - self.start).div_ceil(4), Some(self.end - self.start))
    }
}

impl DoubleEndedIterator for Chars<'_> {
    fn next_back(&mut self) -> Option<char> {
        let (last, len) = decode_last(self.text.as_bytes().get(self.start..self.end)?)?;
        self.end -= len;
        Some(last)
    }
}

#[derive(Clone)]
pub struct CharIndices<'a>(Chars<'a>);

impl<'a> CharIndices<'a> {
    pub fn as_str(&self) -> &'a str {
        self.0.as_str()
    }

    pub fn offset(&self) -> usize {
        self.0.start
    }
}

impl Iterator for CharIndices<'_> {
    type Item = (usize, char);
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<(usize, char)> {
        Some((self.0.start, self.0.next()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for CharIndices<'_> {
    fn next_back(&mut self) -> Option<(usize, char)> {
        self.0.next_back().map(|last| (self.0.end, last))
    }
}

#[derive(Clone)]
pub struct Split<'a, P> {
    rest: Option<&'a str>,
    /// It is 1 after an empty match, which is not to be found again.
    skipped: usize,
    pattern: P,
}

impl<'a, P: Pattern> Iterator for Split<'a, P> {
    type Item = &'a str;
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest.take()?;
        let Some((start, end)) = first_match(rest, self.skipped, &mut self.pattern) else {
            return Some(rest);
        };
        (self.rest, self.skipped) = (Some(&rest[end..]), (start == end) as usize);
        Some(&rest[..start])
    }
}

impl<'a, P: Pattern> DoubleEndedIterator for Split<'a, P> {
    fn next_back(&mut self) -> Option<&'a str> {
        let rest = self.rest.take()?;
        let Some((start, end)) = last_match(rest, &mut self.pattern) else { return Some(rest) };
        self.rest = Some(&rest[..start]);
        Some(&rest[end..])
    }
}

#[derive(Clone)]
pub struct Lines<'a>(&'a str);

/// Only a line feed takes a carriage return with it.
fn without_ending(line: &str) -> &str {
    line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line))
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<&'a str> {
        let feed = self.0.as_bytes().iter().position(|&byte| byte == b'\n');
        let (line, rest) = self.0.split_at(feed.map_or(self.0.len(), |at| at + 1));
        self.0 = rest;
        if line.is_empty() { None } else { Some(without_ending(line)) }
    }
}

impl<'a> DoubleEndedIterator for Lines<'a> {
    fn next_back(&mut self) -> Option<&'a str> {
        let feed = self.0.as_bytes().split_last()?.1.iter().rposition(|&byte| byte == b'\n');
        let (rest, line) = self.0.split_at(feed.map_or(0, |at| at + 1));
        self.0 = rest;
        Some(without_ending(line))
    }
}

macro_rules! words {
    ($($name:ident $is_space:ident)*) => {$(
        #[derive(Clone)]
        pub struct $name<'a>(&'a str);

        impl<'a> Iterator for $name<'a> {
            type Item = &'a str;
            const IS_FUSED: bool = true;

            fn next(&mut self) -> Option<&'a str> {
                let text = self.0.trim_start_matches(|it: char| it.$is_space());
                self.0 = text.trim_start_matches(|it: char| !it.$is_space());
                if text.is_empty() { None } else { Some(&text[..text.len() - self.0.len()]) }
            }
        }

        impl<'a> DoubleEndedIterator for $name<'a> {
            fn next_back(&mut self) -> Option<&'a str> {
                let text = self.0.trim_end_matches(|it: char| it.$is_space());
                self.0 = text.trim_end_matches(|it: char| !it.$is_space());
                if text.is_empty() { None } else { Some(&text[self.0.len()..]) }
            }
        }
    )*};
}

words!(SplitWhitespace is_whitespace SplitAsciiWhitespace is_ascii_whitespace);
