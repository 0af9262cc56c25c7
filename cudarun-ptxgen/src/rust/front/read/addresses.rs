//! `&raw`, `addr_of!` and `offset_of!`, as calls of the library.

use quote::ToTokens;
use syn::Token;
use syn::parse::ParseStream;

use super::Reader;
use super::sugar::At;
use crate::rust::front::ast::{Expr, ExprKind, Name, Path, Root};
use crate::rust::front::error::Pos;

/// The module of `core` that has this macro, if it is one of these.
pub fn module_of_macro(name: &str) -> Option<&'static str> {
    match name {
        "addr_of" | "addr_of_mut" => Some("ptr"),
        "offset_of" => Some("mem"),
        _ => None,
    }
}

/// A borrow that becomes a pointer at once is never a reference, so its place need not be aligned.
fn raw_borrow(at: At, is_mutable: bool, place: Expr) -> ExprKind {
    let borrow = at.expr(ExprKind::Borrow(is_mutable, Box::new(place)));
    at.call(&["intrinsics", if is_mutable { "raw_mut" } else { "raw_const" }], vec![borrow]).kind
}

impl Reader {
    pub(super) fn raw_address(&mut self, it: &mut syn::ExprRawAddr) -> (ExprKind, Pos) {
        let place = self.expr(&mut it.expr);
        let at = At(self.starting(it.and_token.span, place.pos));
        (raw_borrow(at, matches!(it.mutability, syn::PointerMutability::Mut(_)), place), at.0)
    }

    pub(super) fn addr_of(
        &mut self,
        call: &mut syn::Macro,
        is_mutable: bool,
        at: At,
    ) -> syn::Result<ExprKind> {
        let mut place: syn::Expr = call.parse_body()?;
        let read = self.expr(&mut place);
        call.tokens = place.to_token_stream();
        Ok(raw_borrow(at, is_mutable, read))
    }

    /// `past_anchor(&anchor::<Type>().a.b)`
    pub(super) fn offset_of(&mut self, call: &syn::Macro, at: At) -> syn::Result<ExprKind> {
        let (ty, fields) = call.parse_body_with(|input: ParseStream<'_>| {
            let (ty, _): (syn::Type, Token![,]) = (input.parse()?, input.parse()?);
            Ok((ty, input.parse::<proc_macro2::TokenStream>()?.to_string()))
        })?;
        let mut anchor = Path::new(Root::Library, &["intrinsics", "anchor"], at.0);
        anchor.segments[1].args.push(self.ty(&ty));
        let whole = at.expr(ExprKind::Call(at.boxed(ExprKind::Path(anchor)), Vec::new()));
        // To the lexer, the fields `0.1` are one number.
        let names = fields.trim_end_matches([',', ' ']).split('.');
        let names = names.map(|name| Name::from(name.trim().trim_start_matches("r#")));
        let place = names.fold(whole, |base, name| at.expr(ExprKind::Field(Box::new(base), name)));
        let borrow = at.expr(ExprKind::Borrow(false, Box::new(place)));
        Ok(at.call(&["intrinsics", "past_anchor"], vec![borrow]).kind)
    }
}
