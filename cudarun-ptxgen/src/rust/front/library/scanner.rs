//! Splits the library's text into tokens, without looking inside brackets until asked.
//!
//! `syn` is too slow for this in a macro, which is built unoptimised. rustc has checked the text, which has
//! no `char`, no raw string and no block comment.

#[derive(Clone, Copy)]
pub struct Scanner<'t> {
    text: &'t str,
    at: usize,
}

/// The operators of two characters that a macro's `tt` or separator may be.
const PAIRS: [&[u8]; 11] =
    [b"::", b"->", b"=>", b"==", b"!=", b"<=", b">=", b"<<", b">>", b"&&", b"||"];

/// What is between a group's brackets.
pub fn inside(group: &str) -> &str {
    &group[1..group.len() - 1]
}

pub fn is_group(token: &str) -> bool {
    matches!(token.as_bytes(), [b'(' | b'[' | b'{', ..])
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    /// All that is left, from the next token on.
    pub fn rest(&mut self) -> &'t str {
        self.skip_space();
        self.unread()
    }

    fn skip_space(&mut self) {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() {
            match bytes[self.at] {
                b' ' | b'\n' | b'\r' => self.at += 1,
                b'/' if bytes.get(self.at + 1) == Some(&b'/') => self.at = self.line_end(self.at),
                _ => break,
            }
        }
    }

    /// All that is left, with the space before it.
    pub fn unread(self) -> &'t str {
        &self.text[self.at..]
    }

    /// What has been read since `self` was `earlier`.
    pub fn since(&self, mut earlier: Self) -> &'t str {
        earlier.skip_space();
        &self.text[earlier.at.min(self.at)..self.at]
    }

    /// The next word, literal, operator or whole bracketed group. At the end it is empty.
    pub fn token(&mut self) -> &'t str {
        let bytes = self.rest().as_bytes();
        let start = self.at;
        self.at = match bytes {
            [] => start,
            [b'(' | b'[' | b'{', ..] => {
                self.end_of(start, |byte| matches!(byte, b')' | b']' | b'}'))
            }
            [b'"', ..] => self.string_end(start),
            [first @ (b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'\''), ..] => {
                let mut len = 1;
                while len < bytes.len() {
                    match bytes[len] {
                        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => len += 1,
                        b'.' if first.is_ascii_digit() => len += 1,
                        _ => break,
                    }
                }
                start + len
            }
            [_, b':' | b'>' | b'=' | b'<' | b'&' | b'|', ..] if PAIRS.contains(&&bytes[..2]) => {
                start + 2
            }
            _ => start + 1,
        };
        &self.text[start..self.at]
    }

    pub fn peek(mut self) -> &'t str {
        self.token()
    }

    /// Takes the next character if it is this one, even if it opens a group.
    pub fn eat(&mut self, character: u8) -> bool {
        self.skip_space();
        let bytes = self.text.as_bytes();
        let is_next = self.at < bytes.len() && bytes[self.at] == character;
        self.at += is_next as usize;
        is_next
    }

    /// Goes past the next `;`.
    pub fn skip_statement(&mut self) {
        self.at = self.end_of(self.at, |byte| byte == b';');
    }

    /// Goes past the next `;` or group in braces.
    pub fn skip_item(&mut self) {
        self.at = self.end_of(self.at, |byte| matches!(byte, b';' | b'}'));
    }

    /// Goes past the next `{`, and gives what was before it.
    pub fn enter_braces(&mut self) -> &'t str {
        let rest = self.rest();
        let len = rest.find('{').unwrap_or(rest.len() - 1);
        self.at += len + 1;
        &rest[..len]
    }

    /// The position after the first `;` or closing bracket that is in no brackets and that `is_last` accepts.
    fn end_of(&self, mut at: usize, is_last: fn(u8) -> bool) -> usize {
        let (bytes, len, mut depth) = (self.text.as_bytes(), self.text.len(), 0);
        while at < len {
            let byte = bytes[at];
            at += 1;
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' | b';' => {
                    depth -= (byte != b';') as i32;
                    if depth == 0 && is_last(byte) {
                        break;
                    }
                }
                b'"' => at = self.string_end(at - 1),
                b'/' if bytes.get(at) == Some(&b'/') => at = self.line_end(at),
                _ => {}
            }
        }
        at
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |len| at + len)
    }

    fn string_end(&self, quote: usize) -> usize {
        let (bytes, mut at) = (self.text.as_bytes(), quote + 1);
        while bytes[at] != b'"' {
            at += if bytes[at] == b'\\' { 2 } else { 1 };
        }
        at + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bracket_in_a_comment_or_a_string_does_not_count() {
        let mut scanner = Scanner::new("f(a, // )\n \"\\\")\") >> 1.5 -> 'a");
        let tokens = [(); 7].map(|()| scanner.token());
        assert_eq!(tokens, ["f", "(a, // )\n \"\\\")\")", ">>", "1.5", "->", "'a", ""]);
    }

    #[test]
    fn an_item_ends_outside_brackets() {
        let mut scanner = Scanner::new("fn f() -> [u8; 2] { a; b } const C: S = S { a }; end");
        scanner.skip_item();
        assert_eq!(scanner.peek(), "const");
        scanner.skip_statement();
        assert_eq!(scanner.rest(), "end");
    }
}
