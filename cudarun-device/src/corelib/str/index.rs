//! The parts of a string.

#![allow(unsafe_code)]

use crate::corelib::Methods;
use crate::corelib::ops::Index;
use crate::corelib::slice::Span;
use crate::intrinsics;

fn part(text: &str, start: usize, end: usize) -> Option<&str> {
    if start > end || !text.is_char_boundary(start) || !text.is_char_boundary(end) {
        return None;
    }
    // SAFETY: both ends are in the string, between characters.
    Some(unsafe { intrinsics::text_part(text, start, end - start) })
}

/// The real messages go on to show the string.
fn checked_part(text: &str, start: usize, end: usize) -> &str {
    assert!(start <= text.len(), "start byte index {start} is out of bounds");
    assert!(end <= text.len(), "end byte index {end} is out of bounds");
    assert!(start <= end, "begin > end ({start} > {end})");
    assert!(text.is_char_boundary(start), "start byte index {start} is not a char boundary");
    assert!(text.is_char_boundary(end), "end byte index {end} is not a char boundary");
    // SAFETY: both ends are in the string, between characters.
    unsafe { intrinsics::text_part(text, start, end - start) }
}

fn ends(span: impl Span, text: &str) -> (usize, usize) {
    let (start, end, is_inclusive) = span.ends(text.len());
    (start, end.saturating_add(is_inclusive as usize))
}

impl Methods<str> {
    pub fn is_char_boundary(this: &str, index: usize) -> bool {
        match this.as_bytes().get(index) {
            Some(byte) => index == 0 || byte >> 6 != 0b10,
            None => index == this.len(),
        }
    }

    pub fn get<R: Span>(this: &str, span: R) -> Option<&str> {
        let (start, end) = ends(span, this);
        part(this, start, end)
    }

    pub unsafe fn get_unchecked<R: Span>(this: &str, span: R) -> &str {
        let (start, end) = ends(span, this);
        // SAFETY: the caller's promise.
        intrinsics::unchecked(unsafe { intrinsics::text_part(this, start, end - start) })
    }

    pub fn split_at(this: &str, middle: usize) -> (&str, &str) {
        (checked_part(this, 0, middle), checked_part(this, middle, this.len()))
    }

    pub fn split_at_checked(this: &str, middle: usize) -> Option<(&str, &str)> {
        Some((part(this, 0, middle)?, part(this, middle, this.len())?))
    }
}

impl<R: Span> Index<R> for str {
    type Output = str;

    fn index(&self, span: R) -> &str {
        let (start, end) = ends(span, self);
        checked_part(self, start, end)
    }
}
