//! Types, paths and generics.

use std::rc::Rc;

use syn::{GenericArgument, PathArguments, PointerMutability, ReturnType, TypeParamBound};

use super::{MAX_DEPTH, Reader, name};
use crate::rust::front::ast::{GenericParam, Generics, Path, Root, Segment, Type, TypeKind};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::Con;

/// How the library's text and derived code name the library's root.
pub const LIBRARY: &str = "__library";

/// Whether `?Sized` is among them.
fn is_unsized<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> bool {
    bounds.into_iter().any(|bound| matches!(bound, TypeParamBound::Trait(it) if it.maybe.is_some()))
}

impl Reader {
    pub fn ty(&mut self, ty: &syn::Type) -> Type {
        self.ty_in(ty, &mut None)
    }

    /// An `impl Trait` becomes a parameter in `generics`, if there are any.
    pub(super) fn ty_in(&mut self, ty: &syn::Type, generics: &mut Option<&mut Generics>) -> Type {
        self.depth += 1;
        let read = match self.depth > MAX_DEPTH {
            true => self.refuse_type(ty, "this type is nested too deeply for a kernel"),
            false => self.nested_ty(ty, generics),
        };
        self.depth -= 1;
        read
    }

    fn refuse_type(&mut self, ty: &syn::Type, why: &'static str) -> Type {
        Type { kind: TypeKind::Unsupported(why), pos: self.all_of(ty) }
    }

    fn nested_ty(&mut self, ty: &syn::Type, generics: &mut Option<&mut Generics>) -> Type {
        let mut around = |this: &mut Self, con, inner: &syn::Type, first| {
            let inner = this.ty_in(inner, generics);
            let pos = this.starting(first, inner.pos);
            Type::built(con, vec![inner], pos)
        };
        match ty {
            syn::Type::Group(group) => self.ty_in(&group.elem, generics),
            syn::Type::Paren(paren) => self.ty_in(&paren.elem, generics),
            syn::Type::Reference(it) => around(self, Con::Ref(it.mutability.is_some()), &it.elem, it.and_token.span),
            syn::Type::Ptr(it) => {
                let is_mutable = matches!(it.mutability, PointerMutability::Mut(_));
                around(self, Con::Pointer(is_mutable), &it.elem, it.star_token.span)
            }
            syn::Type::Slice(it) => {
                let element = self.ty_in(&it.elem, generics);
                Type::built(Con::Slice, vec![element], self.at(it.bracket_token.span.join()))
            }
            syn::Type::Array(it) => {
                let args = vec![self.ty_in(&it.elem, generics), self.value(&it.len)];
                Type::built(Con::Array, args, self.at(it.bracket_token.span.join()))
            }
            syn::Type::Tuple(it) => {
                let parts = it.elems.iter().map(|part| self.ty_in(part, generics)).collect();
                Type::built(Con::Tuple, parts, self.at(it.paren_token.span.join()))
            }
            syn::Type::Never(it) => Type::built(Con::Never, Vec::new(), self.at(it.bang_token.span)),
            syn::Type::Infer(it) => Type::built(Con::Hole, Vec::new(), self.at(it.underscore_token.span)),
            syn::Type::Path(it) => {
                let path = self.qualified(it.qself.as_ref(), &it.path);
                Type { pos: path.pos, kind: TypeKind::Path(path) }
            }
            syn::Type::ImplTrait(it) => {
                let (bounds, pos) = (self.bounds(&it.bounds), self.at(it.impl_token.span));
                let Some(generics) = generics else { return Type { kind: TypeKind::Opaque(bounds), pos } };
                let name = format!("impl #{}", generics.params.len());
                let param = Type::named(&name, pos);
                generics.params.push(GenericParam { may_be_unsized: is_unsized(&it.bounds), ..GenericParam::of_type(&name) });
                generics.bounds.extend(bounds.into_iter().map(|bound| (param.clone(), bound)));
                param
            }
            syn::Type::TraitObject(_) => self.refuse_type(ty, "a kernel has no trait objects\nhelp: use a generic parameter, or an enum"),
            syn::Type::FnPtr(it) if it.unsafety.is_none() && it.abi.is_none() => {
                let inputs: Vec<_> = it.inputs.iter().filter(|input| self.is_on(&input.attrs)).collect();
                let params = inputs.into_iter().map(|input| self.ty(&input.ty)).collect();
                let args = vec![Type::built(Con::Tuple, params, Pos::NONE), self.output(&it.output, Con::Tuple)];
                Type::built(Con::FunctionPointer, args, self.at(it.fn_token.span))
            }
            syn::Type::FnPtr(_) => self.refuse_type(ty, "a kernel has no `unsafe` or `extern` function pointers\nhelp: use a plain `fn(..)`, with a closure that makes the call"),
            _ => self.refuse_type(ty, "a kernel cannot use this type, as it cannot expand its macro\nhelp: write the type out, or define the macro in the `#[kernels]` module"),
        }
    }

    /// A constant in a type.
    pub fn value(&mut self, expr: &syn::Expr) -> Type {
        if let syn::Expr::Infer(it) = expr {
            return Type::built(Con::Hole, Vec::new(), self.at(it.underscore_token.span));
        }
        let expr = self.anonymous(expr);
        Type { pos: expr.pos, kind: TypeKind::Value(expr) }
    }

    pub(super) fn output(&mut self, output: &ReturnType, default: Con) -> Type {
        match output {
            ReturnType::Default => Type::built(default, Vec::new(), Pos::NONE),
            ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    pub(super) fn path(&mut self, path: &syn::Path) -> Path {
        let mut segments: Vec<_> =
            path.segments.iter().map(|it| self.segment(&it.ident, &it.arguments)).collect();
        let root = match path.leading_colon {
            Some(_) => Root::Crates,
            None if self.is_library && &*segments[0].name == LIBRARY => {
                segments.remove(0);
                Root::Library
            }
            None => Root::Here,
        };
        let (first, last) = (&path.segments[0], &path.segments[path.segments.len() - 1]);
        Path {
            root,
            segments,
            pos: self.between(first.ident.span(), last.ident.span()),
            is_module: false,
        }
    }

    pub(super) fn qualified(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Path {
        let mut read = self.path(path);
        let Some(qself) = qself else { return read };
        let segments =
            read.segments.split_off(read.segments.len() - (path.segments.len() - qself.position));
        let (ty, pos) = (Rc::new(self.ty(&qself.ty)), self.starting(qself.lt_token.span, read.pos));
        Path {
            root: Root::Type(ty, (qself.position > 0).then(|| Rc::new(read))),
            segments,
            pos,
            is_module: false,
        }
    }

    pub(super) fn segment(&mut self, ident: &syn::Ident, arguments: &PathArguments) -> Segment {
        let mut segment = Segment { name: name(ident), args: Vec::new(), bindings: Vec::new() };
        match arguments {
            PathArguments::None => {}
            PathArguments::Parenthesized(call) => {
                let params = call.inputs.iter().map(|input| self.ty(&input.ty)).collect();
                segment.args.push(Type::built(Con::Tuple, params, Pos::NONE));
                segment.bindings.push(("Output".into(), self.output(&call.output, Con::Tuple)));
            }
            PathArguments::AngleBracketed(list) => {
                for argument in &list.args {
                    match argument {
                        GenericArgument::Lifetime(_) => {}
                        GenericArgument::Type(ty) => segment.args.push(self.ty(ty)),
                        GenericArgument::Const(value) => segment.args.push(self.value(value)),
                        GenericArgument::AssocType(it) => {
                            segment.bindings.push((name(&it.ident), self.ty(&it.ty)))
                        }
                        other => {
                            let why = "a kernel cannot have this bound here\nhelp: move it to a `where` clause";
                            segment.args.push(Type {
                                kind: TypeKind::Unsupported(why),
                                pos: self.all_of(other),
                            });
                        }
                    }
                }
            }
        }
        segment
    }

    pub(super) fn bounds<'a>(
        &mut self,
        bounds: impl IntoIterator<Item = &'a TypeParamBound>,
    ) -> Vec<Path> {
        let traits = bounds.into_iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) if bound.maybe.is_none() => Some(&bound.path),
            _ => None,
        });
        traits.map(|path| self.path(path)).collect()
    }

    pub(super) fn bound<'a>(
        &mut self,
        generics: &mut Generics,
        ty: &Type,
        bounds: impl IntoIterator<Item = &'a TypeParamBound>,
    ) {
        generics.bounds.extend(self.bounds(bounds).into_iter().map(|bound| (ty.clone(), bound)));
    }

    pub(super) fn generics(&mut self, generics: &syn::Generics) -> Generics {
        let mut read = Generics::default();
        for param in &generics.params {
            match param {
                syn::GenericParam::Type(it) if self.is_on(&it.attrs) => {
                    let (name, default) =
                        (name(&it.ident), it.default.as_ref().map(|(_, ty)| self.ty(ty)));
                    self.bound(&mut read, &Type::named(&name, Pos::NONE), &it.bounds);
                    let may_be_unsized = is_unsized(&it.bounds);
                    read.params.push(GenericParam {
                        name,
                        const_type: None,
                        default,
                        may_be_unsized,
                    });
                }
                syn::GenericParam::Const(it) if self.is_on(&it.attrs) => {
                    let default = it.default.as_ref().map(|(_, value)| self.value(value));
                    read.params.push(GenericParam {
                        name: name(&it.ident),
                        const_type: Some(self.ty(&it.ty)),
                        default,
                        may_be_unsized: false,
                    });
                }
                _ => {}
            }
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate {
                let ty = self.ty(&predicate.bounded_ty);
                self.bound(&mut read, &ty, &predicate.bounds);
                if let (TypeKind::Path(path), true) = (&ty.kind, is_unsized(&predicate.bounds)) {
                    let own = read.params.iter_mut().filter(|it| path.as_name() == Some(&it.name));
                    own.for_each(|it| it.may_be_unsized = true);
                }
            }
        }
        read
    }
}
