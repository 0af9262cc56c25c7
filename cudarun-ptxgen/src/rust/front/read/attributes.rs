//! Attributes: `cfg`, and those that may be macros.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use super::Reader;

/// The attributes that are no macros, and the tools that have their own.
const INERT: &[&str] = &[
    "allow",
    "automatically_derived",
    "cfg",
    "clippy",
    "cold",
    "collapse_debuginfo",
    "crate_name",
    "crate_type",
    "default",
    "deny",
    "deprecated",
    "derive",
    "diagnostic",
    "doc",
    "expect",
    "export_name",
    "feature",
    "forbid",
    "ignore",
    "inline",
    "link_section",
    "macro_export",
    "macro_use",
    "must_use",
    "no_implicit_prelude",
    "no_mangle",
    "no_std",
    "non_exhaustive",
    "path",
    "recursion_limit",
    "repr",
    "rust_analyzer",
    "rustfmt",
    "track_caller",
    "type_length_limit",
    "unsafe",
    "used",
    "warn",
];

/// A predicate's text, which is the same however it was spaced.
pub fn cfg_key(predicate: &TokenStream) -> String {
    let text = predicate.to_string();
    let parts = text.split('"').enumerate().map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => format!("\"{part}\""),
    });
    parts.collect()
}

/// What comes before the first comma, and after it.
pub fn split_predicate(tokens: &TokenStream) -> (TokenStream, TokenStream) {
    let mut tokens = tokens.clone().into_iter();
    let is_comma =
        |token: &_| matches!(token, proc_macro2::TokenTree::Punct(punct) if punct.as_char() == ',');
    (tokens.by_ref().take_while(|token| !is_comma(token)).collect(), tokens.collect())
}

pub fn is_kernel(path: &syn::Path) -> bool {
    path.segments.last().is_some_and(|last| last.ident == "kernel")
}

pub(super) fn may_be_macro(meta: &Meta) -> bool {
    let first = meta.path().segments.first();
    !first.is_some_and(|first| {
        INERT.contains(&&*first.ident.to_string()) || first.ident == "target_feature"
    })
}

pub(super) fn rewritten_by(path: &syn::Path) -> String {
    format!(
        "a kernel cannot tell what `#[{}]` makes of this\nhelp: remove that attribute, or put it on a wrapper that only the host calls",
        crate::syntax::spell::ty(&path.to_token_stream())
    )
}

impl Reader {
    pub(super) fn holds(&self, predicate: &TokenStream) -> bool {
        self.true_cfgs.contains(&cfg_key(predicate))
    }

    /// The attributes that are in force, with `cfg_attr` worked out.
    pub fn active(&self, attrs: &[Attribute]) -> Vec<Meta> {
        let mut waiting: Vec<Meta> = attrs
            .iter()
            .rev()
            .filter(|attr| !attr.path().is_ident("doc"))
            .map(|attr| attr.meta.clone())
            .collect();
        let mut active = Vec::new();
        while let Some(meta) = waiting.pop() {
            match &meta {
                Meta::List(list) if list.path.is_ident("cfg_attr") => {
                    let (predicate, rest) = split_predicate(&list.tokens);
                    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
                    if self.holds(&predicate) {
                        waiting.extend(
                            syn::parse::Parser::parse2(parser, rest).into_iter().flatten().rev(),
                        );
                    }
                }
                _ => active.push(meta),
            }
        }
        active
    }

    /// Whether what has these attributes is there in this build.
    pub fn is_on(&self, attrs: &[Attribute]) -> bool {
        attrs.is_empty()
            || self.active(attrs).iter().all(|meta| match meta {
                Meta::List(list) if list.path.is_ident("cfg") => {
                    self.holds(&split_predicate(&list.tokens).0)
                }
                Meta::Path(path) if path.is_ident("test") => self.holds(&quote!(test)),
                _ => true,
            })
    }

    /// Why a kernel cannot use what has these attributes, if one of them may be a macro.
    pub fn attribute_macro(&self, attrs: &[Attribute]) -> Option<String> {
        let found = self.active(attrs).into_iter().find(may_be_macro);
        found.map(|meta| rewritten_by(meta.path()))
    }
}
