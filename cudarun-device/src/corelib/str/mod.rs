//! Strings. Only `index` and `utf8` make one, each beside its check.

mod chunks;
mod index;
mod iter;
mod pattern;
mod traits;
mod utf8;

pub use chunks::{Utf8Chunk, Utf8Chunks};
pub use iter::{Bytes, CharIndices, Chars, Lines, Split, SplitAsciiWhitespace, SplitWhitespace};
pub use traits::{FromStr, ParseBoolError};
pub use utf8::{Utf8Error, from_utf8, from_utf8_mut, from_utf8_unchecked, from_utf8_unchecked_mut};

use super::Methods;
use crate::intrinsics;

#[allow(clippy::needless_as_bytes, clippy::len_zero)]
impl Methods<str> {
    pub fn as_bytes(this: &str) -> &[u8] {
        intrinsics::text_bytes(this)
    }

    pub fn as_ptr(this: &str) -> *const u8 {
        this.as_bytes().as_ptr()
    }

    pub fn len(this: &str) -> usize {
        this.as_bytes().len()
    }

    pub fn is_empty(this: &str) -> bool {
        this.len() == 0
    }

    pub fn is_ascii(this: &str) -> bool {
        this.as_bytes().is_ascii()
    }

    pub fn eq_ignore_ascii_case(this: &str, other: &str) -> bool {
        this.as_bytes().eq_ignore_ascii_case(other.as_bytes())
    }

    pub fn parse<F: FromStr>(this: &str) -> Result<F, F::Err> {
        F::from_str(this)
    }

    pub fn trim(this: &str) -> &str {
        this.trim_start().trim_end()
    }

    pub fn trim_start(this: &str) -> &str {
        this.trim_start_matches(char::is_whitespace)
    }

    pub fn trim_end(this: &str) -> &str {
        this.trim_end_matches(char::is_whitespace)
    }

    pub fn trim_ascii(this: &str) -> &str {
        this.trim_ascii_start().trim_ascii_end()
    }

    pub fn trim_ascii_start(this: &str) -> &str {
        &this[this.len() - this.as_bytes().trim_ascii_start().len()..]
    }

    pub fn trim_ascii_end(this: &str) -> &str {
        &this[..this.as_bytes().trim_ascii_end().len()]
    }
}
