//! The arguments of the standard macros, which are code that may call others.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Pat, Token};

use super::tokens::{self, Form};

pub enum Argument {
    Expr(Expr),
    /// The string of a macro that formats.
    Format(syn::LitStr),
    /// `name = value`, after that string.
    Named(Ident, Token![=], Expr),
    /// That of `matches!`. Its guard follows.
    Pattern(Pat),
    Punctuation(TokenStream),
}

impl ToTokens for Argument {
    fn to_tokens(&self, output: &mut TokenStream) {
        match self {
            Self::Expr(it) => it.to_tokens(output),
            Self::Format(it) => it.to_tokens(output),
            Self::Named(name, sign, value) => output.extend(quote!(#name #sign #value)),
            Self::Pattern(it) => it.to_tokens(output),
            Self::Punctuation(it) => it.to_tokens(output),
        }
    }
}

/// `None` unless `call` looks like that of a standard macro.
pub fn arguments(call: &syn::Macro) -> Option<Vec<Argument>> {
    let name = tokens::name(&call.path.segments.last()?.ident);
    let format_at = match name.trim_start_matches("debug_") {
        "panic" | "unreachable" | "todo" | "unimplemented" | "format" | "format_args" => 0,
        "print" | "println" | "eprint" | "eprintln" => 0,
        "assert" | "write" | "writeln" => 1,
        "assert_eq" | "assert_ne" => 2,
        "addr_of" | "addr_of_mut" | "dbg" | "matches" | "ptx" | "vec" => usize::MAX,
        _ => return None,
    };
    let read = |input: ParseStream<'_>| {
        let (mut all, mut place) = (Vec::new(), 0);
        while !input.is_empty() {
            if name == "ptx" && input.peek(Ident::peek_any) && input.peek2(syn::token::Paren) {
                let role: [TokenTree; 2] = [input.parse()?, input.parse()?];
                all.push(Argument::Punctuation(role.into_iter().collect()));
            }
            if name == "matches" && place == 1 {
                all.push(Argument::Pattern(Pat::parse_multi_with_leading_vert(input)?));
            } else if place == format_at && input.peek(syn::LitStr) {
                all.push(Argument::Format(input.parse()?));
            } else if place > format_at
                && input.peek(syn::Ident)
                && input.peek2(Token![=])
                && !input.peek2(Token![==])
            {
                all.push(Argument::Named(input.parse()?, input.parse()?, input.parse()?));
            } else if !input.is_empty() && !input.peek(Token![,]) {
                all.push(Argument::Expr(input.parse()?));
            }
            if input.peek(Token![,]) || input.peek(Token![;]) || input.peek(Token![if]) {
                all.push(Argument::Punctuation(input.parse::<TokenTree>()?.into()));
            } else if !input.is_empty() {
                return Err(input.error("expected a comma"));
            }
            place += 1;
        }
        Ok(all)
    };
    read.parse2(tokens::write(&tokens::read(call.tokens.clone()), Form::Tree)).ok()
}
