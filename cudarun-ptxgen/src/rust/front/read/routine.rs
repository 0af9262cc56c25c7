//! Functions and constants.

use std::cell::LazyCell;
use std::rc::Rc;

use proc_macro2::Span;
use quote::ToTokens;
use syn::{FnArg, ReceiverKind, ReturnType, TraitItem, TypeParamBound};

use super::Reader;
use super::marks::Mark;
use crate::rust::front::ast::{
    Block, Body, Definition, Expr, ExprKind, Generics, Header, Members, Name, Pat, PatKind, Path,
    Routine, Type, TypeKind, Visibility,
};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::Con;

/// The traits of a result that is an `impl Trait`.
fn promises(output: &ReturnType) -> Option<Vec<syn::Path>> {
    let ReturnType::Type(_, ty) = output else { return None };
    let syn::Type::ImplTrait(it) = crate::syntax::bare(ty) else { return None };
    let paths = it.bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(it) if it.maybe.is_none() => Some(it.path.clone()),
        _ => None,
    });
    Some(paths.collect())
}

impl Routine {
    pub fn new(name: Name, visibility: Visibility, definition: Definition) -> Rc<Self> {
        Rc::new(Self { name, visibility, definition: LazyCell::new(Box::new(|| definition)) })
    }

    /// One of the library's, or of a derive's. `text` has no attributes and no visibility.
    pub fn unread(name: &str, visibility: Visibility, text: String) -> Rc<Self> {
        let read = move || Reader::for_library().definition(&text);
        Rc::new(Self { name: name.into(), visibility, definition: LazyCell::new(Box::new(read)) })
    }
}

impl Members {
    pub fn new(name: Name, routines: Vec<Rc<Routine>>, header: Header) -> Self {
        let of = header.target.as_ref().and_then(|(_, of)| of.clone());
        Self { name, of, routines, header: LazyCell::new(Box::new(|| header)) }
    }

    /// An impl of the library's. `text` has no members but its types.
    pub fn unread(of: Option<Path>, routines: Vec<Rc<Routine>>, text: String) -> Self {
        let read = move || {
            let Ok(mut it) = syn::parse_str::<syn::ItemImpl>(&text) else {
                return Header::default();
            };
            let generics = it.generics.clone();
            Header::clone(
                &Reader::for_library().within(&generics, |this| this.impl_members(&mut it)),
            )
        };
        Self { name: "".into(), of, routines, header: LazyCell::new(Box::new(read)) }
    }
}

impl Reader {
    fn definition(&mut self, text: &str) -> Definition {
        let mut read = match syn::parse_str(text) {
            Ok(TraitItem::Fn(mut it)) => self.function(&it.sig, it.default.as_mut()),
            Ok(TraitItem::Const(mut it)) => {
                self.constant(&it.ident, &it.ty, it.default.as_mut().map(|it| &mut it.1))
            }
            _ => {
                let kind =
                    ExprKind::Unsupported(format!("cudarun cannot read its library's `{text}`"));
                let (name, output) = (
                    quote::format_ident!("unread"),
                    Type::built(Con::Never, Vec::new(), Pos::NONE),
                );
                self.routine(&name, output, |_, pos| Body::Present(Rc::new(Expr { kind, pos })))
            }
        };
        // In `impl Methods<T>`, the library calls the receiver `this`.
        let first = read.params.first().map(|(pat, _)| &pat.kind);
        read.has_self |= matches!(first, Some(PatKind::Name { name, .. }) if &**name == "this");
        read
    }

    /// One with no parameters, whose body `read` gives and marks.
    fn routine(
        &mut self,
        ident: &syn::Ident,
        output: Type,
        read: impl FnOnce(&mut Self, Pos) -> Body,
    ) -> Definition {
        let (mark, outer) = (self.at(Span::call_site()), std::mem::take(&mut self.called_macros));
        let body = read(self, mark);
        Definition {
            pos: self.at(ident.span()),
            generics: Generics::default(),
            params: Vec::new(),
            output,
            body,
            is_constant: true,
            is_static: false,
            has_self: false,
            is_kernel: false,
            mark,
            macros: std::mem::replace(&mut self.called_macros, outer),
        }
    }

    pub(super) fn constant(
        &mut self,
        ident: &syn::Ident,
        ty: &syn::Type,
        value: Option<&mut syn::Expr>,
    ) -> Definition {
        let output = self.ty(ty);
        self.routine(ident, output, |this, mark| {
            let Some(value) = value else { return Body::Absent };
            let read = this.expr(value);
            this.mark_value(value, mark, Mark::Constant(ty.to_token_stream()));
            Body::Present(Rc::new(read))
        })
    }

    pub(super) fn function(
        &mut self,
        signature: &syn::Signature,
        block: Option<&mut syn::Block>,
    ) -> Definition {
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
        let plain = self.routine(&signature.ident, output, |this, mark| {
            let Some(block) = block else { return Body::Absent };
            let read = |this: &mut Self| this.scoped(block, Block::default(), false, true);
            let body = Body::Present(Rc::new(this.within(&signature.generics, read)));
            let inside = mark..=Pos(this.spans.len() as u32);
            this.mark_block(block, mark, Mark::Function(inside, promises(&signature.output)));
            body
        });
        Definition { generics, params, is_constant: false, has_self, ..plain }
    }
}
