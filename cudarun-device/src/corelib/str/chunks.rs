//! Bytes as runs of text, each with the bad bytes that end it.

use super::from_utf8;
use crate::corelib::Methods;
use crate::corelib::iter::Iterator;

#[derive(Clone, PartialEq, Eq)]
pub struct Utf8Chunk<'a> {
    valid: &'a str,
    invalid: &'a [u8],
}

impl<'a> Utf8Chunk<'a> {
    pub fn valid(&self) -> &'a str {
        self.valid
    }

    pub fn invalid(&self) -> &'a [u8] {
        self.invalid
    }
}

#[derive(Clone)]
pub struct Utf8Chunks<'a> {
    rest: &'a [u8],
}

impl Methods<[u8]> {
    pub fn utf8_chunks(this: &[u8]) -> Utf8Chunks<'_> {
        Utf8Chunks { rest: this }
    }
}

impl<'a> Iterator for Utf8Chunks<'a> {
    type Item = Utf8Chunk<'a>;
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<Utf8Chunk<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let error = from_utf8(self.rest).err();
        let (valid, after) =
            self.rest.split_at(error.map_or(self.rest.len(), |it| it.valid_up_to()));
        let (invalid, rest) =
            after.split_at(error.and_then(|it| it.error_len()).unwrap_or(after.len()));
        self.rest = rest;
        // SAFETY: `from_utf8` has just accepted these bytes.
        #[allow(unsafe_code)]
        Some(Utf8Chunk { valid: unsafe { super::from_utf8_unchecked(valid) }, invalid })
    }
}
