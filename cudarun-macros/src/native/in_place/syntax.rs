//! What a token means among its neighbours.

use proc_macro2::{Group, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Ident;
use syn::ext::IdentExt;

pub fn unspaced(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().split_whitespace().collect()
}

pub fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == wanted)
}

/// `r#x` is `x`.
pub fn is_same(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw()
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
        TokenTree::Ident(name) if is_same(name, from) && is_variable(&tokens, at, false) => {
            to.clone().into()
        }
        _ => token.clone(),
    });
    each.collect()
}
