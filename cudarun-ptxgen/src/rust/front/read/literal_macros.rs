//! `concat!` and `stringify!`, with which macros make their messages.

use proc_macro2::Span;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Token, UnOp};

use super::{Reader, name};

impl Reader {
    /// The string that a literal or one of those calls stands for, and its place.
    pub(super) fn string(&mut self, expr: &Expr) -> syn::Result<(String, Span)> {
        match expr {
            Expr::Group(it) => self.string(&it.expr),
            Expr::Lit(syn::ExprLit { lit: Lit::Str(it), .. }) => Ok((it.value(), it.span())),
            Expr::Macro(it) if self.is_standard(&it.mac) => {
                Ok((self.made_string(&it.mac)?, it.mac.bang_token.span))
            }
            _ => Err(syn::Error::new_spanned(expr, "expected a string literal")),
        }
    }

    pub(super) fn made_string(&mut self, call: &syn::Macro) -> syn::Result<String> {
        let first = &call.path.segments[0].ident;
        let called = (name(first), self.at(first.span()));
        self.called_macros.push(called);
        match call.path.segments.last().map(|last| &last.ident) {
            // In a macro, rustc prints the tokens.
            Some(word) if word == "stringify" => Ok(call.tokens.to_string()),
            Some(word) if word == "concat" => {
                let parts =
                    call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
                parts.iter().map(|part| self.concatenated(part)).collect()
            }
            _ => Err(syn::Error::new_spanned(call, "expected a string literal")),
        }
    }

    fn concatenated(&mut self, part: &Expr) -> syn::Result<String> {
        Ok(match part {
            Expr::Group(it) => self.concatenated(&it.expr)?,
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                format!("-{}", self.concatenated(expr)?)
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(it), .. }) => it.value.to_string(),
            Expr::Lit(syn::ExprLit { lit: Lit::Char(it), .. }) => it.value().into(),
            Expr::Lit(syn::ExprLit { lit: Lit::Int(it), .. }) => it.base10_digits().into(),
            Expr::Lit(syn::ExprLit { lit: Lit::Float(it), .. }) => {
                it.to_string().trim_end_matches(it.suffix()).replace('_', "")
            }
            _ => self.string(part)?.0,
        })
    }
}
