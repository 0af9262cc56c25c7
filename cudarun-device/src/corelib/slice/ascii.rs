//! Slices of bytes as ASCII text.

use super::Iter;
use crate::corelib::Methods;
use crate::corelib::ascii::{EscapeDefault, escape_default};
use crate::corelib::iter::{DoubleEndedIterator, Iterator};

impl Methods<[u8]> {
    pub fn is_ascii(this: &[u8]) -> bool {
        this.iter().all(|byte| byte.is_ascii())
    }

    pub fn eq_ignore_ascii_case(this: &[u8], other: &[u8]) -> bool {
        this.len() == other.len() && this.iter().zip(other).all(|(a, b)| a.eq_ignore_ascii_case(b))
    }

    pub fn make_ascii_uppercase(this: &mut [u8]) {
        this.iter_mut().for_each(u8::make_ascii_uppercase);
    }

    pub fn make_ascii_lowercase(this: &mut [u8]) {
        this.iter_mut().for_each(u8::make_ascii_lowercase);
    }

    pub fn trim_ascii_start(this: &[u8]) -> &[u8] {
        &this[this.iter().take_while(|byte| byte.is_ascii_whitespace()).count()..]
    }

    pub fn trim_ascii_end(this: &[u8]) -> &[u8] {
        &this
            [..this.iter().rposition(|byte| !byte.is_ascii_whitespace()).map_or(0, |last| last + 1)]
    }

    pub fn trim_ascii(this: &[u8]) -> &[u8] {
        this.trim_ascii_start().trim_ascii_end()
    }

    pub fn escape_ascii(this: &[u8]) -> EscapeAscii<'_> {
        EscapeAscii {
            bytes: Iter::new(this),
            front: EscapeDefault::SPENT,
            back: EscapeDefault::SPENT,
        }
    }
}

#[derive(Clone)]
pub struct EscapeAscii<'a> {
    bytes: Iter<'a, u8>,
    front: EscapeDefault,
    back: EscapeDefault,
}

macro_rules! end {
    ($next:ident $near:ident $far:ident) => {
        fn $next(&mut self) -> Option<u8> {
            self.$near.$next().or_else(|| {
                let Some(byte) = self.bytes.$next() else { return self.$far.$next() };
                self.$near = escape_default(*byte);
                self.$near.$next()
            })
        }
    };
}

impl Iterator for EscapeAscii<'_> {
    type Item = u8;
    const IS_FUSED: bool = true;

    end!(next front back);
}

impl DoubleEndedIterator for EscapeAscii<'_> {
    end!(next_back back front);
}
