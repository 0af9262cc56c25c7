//! Whether a block may hold an impl that the reader does not see.
//!
//! Only code in a block can name its types. So if all its impls are seen, those types need no witness, and they
//! could have none. The check goes by tokens, since the reader skips whatever a kernel cannot use.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::{Attribute, Meta};

use super::{Reader, STANDARD_DERIVES};
use crate::rust::front::macros::KEY;

impl Reader {
    /// How many impls are written in `tokens`. `None` if a macro there could make more.
    pub(super) fn count_impls(&self, tokens: TokenStream) -> Option<usize> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut count = 0;
        for (at, token) in tokens.iter().enumerate() {
            count += match (&tokens[..at], token) {
                ([.., hash], TokenTree::Group(group)) if is_punct(hash, '#') => {
                    let attrs = Attribute::parse_outer.parse2(quote!(# #group)).ok()?;
                    self.active(&attrs).iter().all(makes_nothing).then_some(0)?
                }
                // Neither a definition nor its witness makes anything.
                ([.., TokenTree::Ident(word), _, _], TokenTree::Group(_))
                    if word == "macro_rules" =>
                {
                    0
                }
                (_, TokenTree::Group(group)) if is_key(group.stream()) => 0,
                (before, TokenTree::Group(group)) => {
                    if let [path @ .., TokenTree::Ident(name), bang] = before
                        && is_punct(bang, '!')
                        && syn::parse2::<syn::Ident>(quote!(#name)).is_ok()
                    {
                        let has_path = path.last().is_some_and(|it| is_punct(it, ':'));
                        (!has_path && self.is_standard(&syn::parse_quote!(#name!())))
                            .then_some(())?;
                    }
                    self.count_impls(group.stream())?
                }
                (before, TokenTree::Ident(word)) if word == "impl" => {
                    usize::from(before.last().is_none_or(may_precede_item))
                }
                _ => 0,
            };
        }
        Some(count)
    }
}

fn is_key(tokens: TokenStream) -> bool {
    matches!(tokens.into_iter().next(), Some(TokenTree::Ident(it)) if it.to_string().starts_with(KEY))
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == wanted)
}

/// Elsewhere, `impl` starts a type.
fn may_precede_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(it) => it.delimiter() != Delimiter::Parenthesis,
        TokenTree::Ident(it) => it == "unsafe",
        other => is_punct(other, ';'),
    }
}

fn makes_nothing(meta: &Meta) -> bool {
    match meta {
        Meta::List(list) if list.path.is_ident("derive") => {
            list.tokens.clone().into_iter().all(|token| match token {
                TokenTree::Ident(name) => {
                    name == "DeviceCopy" || STANDARD_DERIVES.iter().any(|it| name == it)
                }
                other => is_punct(&other, ','),
            })
        }
        _ => !super::attributes::may_be_macro(meta),
    }
}
