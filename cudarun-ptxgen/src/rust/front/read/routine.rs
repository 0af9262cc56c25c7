//! Functions and constants.

use std::cell::OnceCell;
use std::rc::Rc;

use quote::ToTokens;
use syn::{Attribute, FnArg, ReceiverKind};

use super::{Reader, name};
use crate::rust::front::ast::{Body, Generics, Pat, PatKind, Routine, Type, TypeKind};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::Con;

impl Reader {
    pub(super) fn constant(
        &mut self,
        ident: &syn::Ident,
        ty: &syn::Type,
        value: Option<&syn::Expr>,
    ) -> Rc<Routine> {
        let body = value.map_or(Body::Absent, |value| Body::Present(Rc::new(self.unmarked(value))));
        Rc::new(Routine::constant(name(ident), self.at(ident.span()), self.ty(ty), body))
    }

    pub(super) fn function(
        &mut self,
        attrs: &[Attribute],
        signature: &syn::Signature,
        block: Option<&syn::Block>,
    ) -> Rc<Routine> {
        let (mut generics, mut params, mut has_self) =
            (self.generics(&signature.generics), Vec::new(), false);
        for input in &signature.inputs {
            match input {
                FnArg::Typed(it) if self.is_on(&it.attrs) => {
                    params.push((self.pat(&it.pat), self.ty_in(&it.ty, &mut Some(&mut generics))));
                }
                FnArg::Typed(_) => {}
                FnArg::Receiver(it) => {
                    let pos = self.at(it.self_token.span);
                    let ty = match &it.kind {
                        ReceiverKind::Reference(_, _, mutability) => Type::built(
                            Con::Ref(mutability.is_some()),
                            vec![Type::named("Self", pos)],
                            pos,
                        ),
                        ReceiverKind::Typed(_, ty) => self.ty(ty),
                        _ => Type::named("Self", pos),
                    };
                    let kind = PatKind::Name {
                        name: "self".into(),
                        is_mutable: it.mutability.is_some(),
                        by_ref: None,
                        inner: None,
                    };
                    params.push((Pat { kind, pos }, ty));
                    has_self = true;
                }
            }
        }
        let mut output = self.output(&signature.output, Con::Tuple);
        if let Some(word) = signature.asyncness {
            output = Type {
                kind: TypeKind::Unsupported(super::expr::NO_ASYNC),
                pos: self.at(word.span),
            };
        }
        let is_kernel = attrs
            .iter()
            .any(|attr| attr.path().segments.last().is_some_and(|it| it.ident == "kernel"));
        let (body, slot) = block.map_or((Body::Absent, None), |block| self.body(block));
        let (name, pos) = (name(&signature.ident), self.at(signature.ident.span()));
        let plain = Routine::constant(name, pos, output, body);
        Rc::new(Routine {
            generics,
            params,
            is_constant: false,
            has_self,
            is_kernel,
            slot,
            ..plain
        })
    }

    fn body(&mut self, block: &syn::Block) -> (Body, Option<usize>) {
        if !self.unread.is_empty()
            && let [
                syn::Stmt::Expr(
                    syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }),
                    None,
                ),
            ] = &block.stmts[..]
            && let Some(text) =
                number.base10_parse().ok().and_then(|number: usize| self.unread.get_mut(number))
        {
            return (Body::Unread(std::mem::take(text), OnceCell::new()), None);
        }
        // A function inside a body has no slot of its own.
        let (mut copy, has_slot) = (block.clone(), self.keeps_copies && self.depth == 0);
        let (first, was_marking) =
            (self.spans.len() as u32 + 1, std::mem::replace(&mut self.is_marking, has_slot));
        let body = Body::Present(Rc::new(self.block(&mut copy, None, false)));
        self.is_marking = was_marking;
        (
            body,
            has_slot.then(|| {
                self.copies.push((first..=self.spans.len() as u32, copy.to_token_stream()));
                self.copies.len() - 1
            }),
        )
    }
}

impl Routine {
    pub fn constant(name: Rc<str>, pos: Pos, output: Type, body: Body) -> Self {
        let (generics, params) = (Generics::default(), Vec::new());
        Self {
            name,
            pos,
            generics,
            params,
            output,
            body,
            is_constant: true,
            has_self: false,
            is_kernel: false,
            slot: None,
        }
    }
}
