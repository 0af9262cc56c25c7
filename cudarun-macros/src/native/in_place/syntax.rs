//! What a token means among its neighbours.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Ident;

use crate::native::tokens::has_word;

pub fn unspaced(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().split_whitespace().collect()
}

pub fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == wanted)
}

pub fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(it) if it == wanted)
}

/// Whether the two characters of an operator start at `at`.
fn is_operator(tokens: &[TokenTree], at: usize, [first, second]: [char; 2]) -> bool {
    matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == first && it.spacing() == Spacing::Joint)
        && is_punct(tokens.get(at + 1), second)
}

/// Whether the name at `at` can be a variable's, and is no field's and no part of a path.
pub fn is_variable(tokens: &[TokenTree], at: usize, is_braced: bool) -> bool {
    let (last, follows) =
        (tokens[..at].last(), |operator| at > 1 && is_operator(tokens, at - 2, operator));
    let is_in_path = follows([':', ':']) || is_operator(tokens, at + 1, [':', ':']);
    let is_label =
        is_braced && (last.is_none() || is_punct(last, ',')) && is_punct(tokens.get(at + 1), ':');
    let is_member = is_punct(last, '.') && !follows(['.', '.']);
    !(is_in_path || is_label || is_member)
}

/// The tokens that may be a pattern, if the one at `at` starts or ends one.
pub fn pattern(tokens: &[TokenTree], at: usize) -> &[TokenTree] {
    let (before, after) = (&tokens[..at], &tokens[at + 1..]);
    let until = |is_end: &dyn Fn(usize) -> bool| {
        &after[..(0..after.len()).position(is_end).unwrap_or(after.len())]
    };
    // After an operand, a bar is an operator.
    let starts_closure = || match before.last() {
        Some(TokenTree::Punct(last)) => {
            !"?|".contains(last.as_char())
                || is_punct(before.last(), '|') && last.spacing() == Spacing::Alone
        }
        Some(TokenTree::Group(last)) => last.delimiter() == Delimiter::Brace,
        last => last
            .is_none_or(|it| is_word(it, "move") || is_word(it, "return") || is_word(it, "break")),
    };
    match &tokens[at] {
        it if is_word(it, "let") => {
            let is_range = |at: usize| is_punct(after[..at].last(), '.');
            until(&|at| {
                is_punct(after.get(at), '=') && !is_range(at) || is_punct(after.get(at), ';')
            })
        }
        it if is_word(it, "for") => until(&|at| is_word(&after[at], "in")),
        it if is_word(it, "matches") => after
            .get(1..2)
            .filter(|it| has_word(&it[0].to_token_stream(), "if"))
            .unwrap_or_default(),
        it if is_punct(Some(it), '|') && starts_closure() => {
            until(&|at| is_punct(after.get(at), '|'))
        }
        _ if is_operator(tokens, at, ['=', '>']) => {
            // The last arm ends with a comma or a block.
            let end_of_last = |at: usize| match tokens.get(at + 2) {
                _ if is_punct(tokens.get(at), ',') => Some(at + 1),
                Some(TokenTree::Group(_)) if is_operator(tokens, at, ['=', '>']) => Some(at + 3),
                _ => None,
            };
            let arm =
                before.get((0..at).rev().find_map(end_of_last).unwrap_or(0)..).unwrap_or_default();
            let is_whole = !(0..arm.len()).any(|at| is_operator(arm, at, ['=', '>']));
            &arm[..arm.iter().position(|it| is_whole && is_word(it, "if")).unwrap_or(arm.len())]
        }
        _ => &[],
    }
}

pub fn regrouped(group: &Group, inside: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), inside);
    new.set_span(group.span());
    new.into()
}

/// A condition with the variable `to` in place of `from`.
pub fn renamed(tokens: TokenStream, from: &Ident, to: &Ident) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let each = tokens.iter().enumerate().map(|(at, token)| match token {
        TokenTree::Group(group) => regrouped(group, renamed(group.stream(), from, to)),
        TokenTree::Ident(name) if name == from && is_variable(&tokens, at, false) => {
            to.clone().into()
        }
        _ => token.clone(),
    });
    each.collect()
}
