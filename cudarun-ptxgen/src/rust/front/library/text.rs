//! The library's text, as what a `macro_rules!` reads and writes.
//!
//! Text has no hygiene and no `$crate`. Its fragments are `expr`, `ident`, `literal`, `tt` and `ty`. An `expr` runs
//! to the next `,` or `;`, and a `ty` to the next of those that is outside `<>`.

use super::scanner::{Scanner, inside, is_group};
use crate::rust::front::macros::{Edition, Fragment, Macro, Part, Source};

impl Source for str {
    fn split_token(&self) -> (&Self, &Self) {
        let mut scanner = Scanner::new(self);
        (scanner.token(), scanner.unread())
    }

    fn spelling(&self) -> &str {
        if is_group(self) { &self[..1] } else { self }
    }

    fn inside(&self) -> Option<&Self> {
        is_group(self).then(|| inside(self))
    }

    fn split_dollar(&self) -> Option<(&Self, &Self)> {
        self.find('$').map(|at| self.split_at(at))
    }

    fn split_fragment(&self, kind: Fragment) -> Option<(&Self, &Self)> {
        let (start, mut input) = (Scanner::new(self), Scanner::new(self));
        if matches!(kind, Fragment::Expr | Fragment::Type) {
            let mut depth = 0;
            loop {
                depth += match input.peek() {
                    "" => break,
                    "," | ";" if depth == 0 || kind == Fragment::Expr => break,
                    "<" => 1,
                    ">" => -1,
                    ">>" => -2,
                    _ => 0,
                };
                input.token();
            }
        } else {
            if kind == Fragment::Literal {
                input.eat(b'-');
            }
            match (kind, input.token().as_bytes()) {
                (Fragment::Tree, _)
                | (Fragment::Ident, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..])
                | (Fragment::Literal, [b'0'..=b'9' | b'"', ..] | b"true" | b"false") => {}
                _ => return None,
            }
        }
        let fragment = input.since(start);
        (!fragment.is_empty()).then(|| (fragment, input.unread()))
    }
}

/// `None` if no rule matches.
pub fn expand(rules: &Macro<str>, input: &str) -> Option<String> {
    let mut text = String::new();
    rules.rule_for(input, Edition::Since2024)?.transcribe(&mut |part| {
        match part {
            Part::Argument(Fragment::Expr, expr) => text.extend(["(", expr, ")"]),
            Part::Template(plain) | Part::Argument(_, plain) => text.push_str(plain),
            Part::Round => text.push(' '),
            Part::Crate => return None,
        }
        Some(())
    })?;
    text.push('\n');
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(rules: &str, input: &str) -> Option<String> {
        Some(expand(&Macro::new(rules)?, input)?.split_whitespace().collect())
    }

    #[test]
    fn repetitions_nest_and_see_outer_variables() {
        let rules =
            "($all:literal, $($row:ident: $($cell:ty),*;)*) => { $([$($row $cell $all)&&*])* };";
        let text = expanded(rules, "-1, a: u8, R<A, O<B>>; b: ;");
        assert_eq!(text.as_deref(), Some("[au8-1&&aR<A,O<B>>-1][]"));
    }

    #[test]
    fn an_expression_stays_whole() {
        let text = expanded("($a:expr, $sign:tt $($b:tt)?) => { $a $sign 2 $($b)? }", "1 < x, <<");
        assert_eq!(text.as_deref(), Some("(1<x)<<2"));
    }

    #[test]
    fn the_first_rule_that_matches_is_taken() {
        let rules = "([$a:tt]) => { 1 }; ($(x)+ x y) => { 2 }; ($($a:tt)*) => { 3 }";
        let found = ["[a]", "(a)", "x x y", "x y"].map(|input| expanded(rules, input).unwrap());
        assert_eq!(found, ["1", "3", "2", "3"]);
    }

    #[test]
    fn what_is_beyond_the_limits_is_refused() {
        assert_eq!(expanded("($a:pat) => { $a }", "a"), None);
        assert_eq!(expanded("() => { $crate::a }", ""), None);
        assert_eq!(expanded("($a:ident) => { $a }", "a b"), None);
    }
}
