//! Items and types as tokens that name them in some scope.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::{Witness, identifier, quiet};
use crate::rust::front::ast::{Name, Path, Root, Space};
use crate::rust::front::error::Pos;
use crate::rust::front::names::{Def, Resolver, Route, Start};
use crate::rust::front::ty::{Con, Prim, ScopeId, Ty};

pub(super) fn primitive(prim: Prim, span: Span) -> TokenStream {
    let name = Ident::new(prim.name(), span);
    quote_spanned!(span=> ::core::primitive::#name)
}

/// A field's name or number.
pub(super) fn member(name: &str, span: Span) -> syn::Member {
    match name.parse() {
        Ok(index) => syn::Index { index, span }.into(),
        Err(_) => identifier(name, span).into(),
    }
}

/// A path as it was written, without its generic arguments.
pub(super) fn written(path: &Path, span: Span) -> TokenStream {
    let lead = matches!(path.root, Root::Crates).then(|| quote_spanned!(span=> ::));
    let names = path.segments.iter().map(|segment| identifier(&segment.name, span));
    quote_spanned!(span=> #lead #(#names)::*)
}

/// Spells for code in one scope, or in a module inside that.
pub(super) struct Speller<'a, 'w> {
    witness: &'a Witness<'w>,
    pub scope: ScopeId,
    pub span: Span,
    /// For a module inside, the items that must go with what it spells.
    pub imports: Option<TokenStream>,
    count: usize,
}

impl<'w> Witness<'w> {
    pub(super) fn speller(&self, scope: ScopeId, span: Span) -> Speller<'_, 'w> {
        Speller { witness: self, scope, span, imports: None, count: 0 }
    }

    /// For a module in that of `scope`, which has no trait in scope.
    pub(super) fn inner_speller(&self, scope: ScopeId, span: Span) -> Speller<'_, 'w> {
        Speller {
            imports: Some(TokenStream::new()),
            ..self.speller(self.items.module_of(scope), span)
        }
    }

    /// The windows that go in the scope with this mark.
    pub(super) fn windows(&self, mark: Pos) -> Option<TokenStream> {
        let items = self.items;
        let id = items.scopes_of(self.home).find(|&id| items.scope(id).mark == mark)?;
        let inner = items.scopes_of(self.home).filter(|&it| items.scope(it).parent == Some(id));
        let inner = inner.filter_map(|it| {
            let name = identifier(items.scope(it).name.as_ref()?, Span::call_site());
            Some((it, quote!(#name)))
        });
        let used = items.unit(id).uses.iter().zip(self.used).filter(|_| id == self.home);
        let mut all: Vec<_> =
            inner.chain(used.map(|((_, unit), path)| (*unit, quote!(#path)))).collect();
        // Two paths may lead to one unit.
        all.sort_by_key(|(module, _)| module.0);
        all.dedup_by_key(|(module, _)| *module);
        let windows = all.into_iter().map(|(module, path)| {
            let (name, quiet) = (format_ident!("{}", &*items.window(id, module)), quiet());
            quote!(#[doc(hidden)] #quiet pub mod #name { pub use super::#path::*; })
        });
        (!items.scope(id).is_block()).then(|| windows.collect())
    }
}

impl Speller<'_, '_> {
    /// Has an inner module import `path`, which holds in the module around it, and gives the import's path.
    fn imported(&mut self, path: TokenStream) -> Option<TokenStream> {
        self.count += 1;
        let (span, module) = (self.span, format_ident!("import_{}", self.count));
        let path = match path.clone().into_iter().next() {
            Some(TokenTree::Ident(first)) if first == "self" => {
                let rest = path.into_iter().skip(1);
                quote!(super::super #(#rest)*)
            }
            Some(TokenTree::Ident(first)) if first == "super" => quote!(super::super::#path),
            _ => path,
        };
        // With the glob, a first name may be the outer module's as well as a crate's.
        self.imports.as_mut()?.extend(
            quote!(mod #module { pub(in super::super) use super::super::*; pub(in super::super) use #path as It; }),
        );
        Some(quote_spanned!(span=> super::#module::It))
    }

    pub fn route(&mut self, Route { start, names }: Route) -> Option<TokenStream> {
        let (span, is_inner) = (self.span, self.imports.is_some());
        let names = names.iter().map(|name| identifier(name, span));
        let lead = match start {
            Start::Crates => quote!(),
            Start::Block => return (!is_inner).then(|| quote_spanned!(span=> #(#names)::*)),
            Start::Up(0) if !is_inner => quote_spanned!(span=> self),
            Start::Up(steps) => {
                let steps = vec![Ident::new("super", span); steps + 2 * usize::from(is_inner)];
                quote_spanned!(span=> #(#steps)::*)
            }
            Start::Used(index) => {
                let path =
                    self.witness.used.get(index).filter(|_| {
                        self.witness.items.module_of(self.scope) == self.witness.home
                    })?;
                if is_inner { self.imported(quote!(#path))? } else { quote!(#path) }
            }
        };
        Some(quote_spanned!(span=> #lead #(::#names)*))
    }

    pub fn def(&mut self, def: &Def) -> Option<TokenStream> {
        self.route(self.witness.items.route(self.scope, def)?)
    }

    /// What `module` has under a name.
    pub fn inside(&mut self, module: ScopeId, name: &Name) -> Option<TokenStream> {
        let mut route = self.witness.items.route_into(self.scope, module)?;
        route.names.push(name.clone());
        self.route(route)
    }

    /// What a path means in `scope`. It may be out of our sight, but then only the same module can name it.
    pub fn path(&mut self, scope: ScopeId, path: &Path) -> Option<TokenStream> {
        let items = self.witness.items;
        let mut resolver = Resolver::new(items);
        let found = [Space::Types, Space::Values].map(|space| resolver.import(scope, path, space));
        let mut spelt = found.iter().flatten().filter_map(|(def, _)| match def {
            // This keeps `std` from becoming `core`, which has less.
            Def::Module(module)
                if items.is_library(*module)
                    && matches!(&*path.segments[0].name, "std" | "core") =>
            {
                Some(written(&Path { root: Root::Crates, ..path.clone() }, self.span))
            }
            def => self.def(def),
        });
        spelt.next().or_else(|| {
            let (path, is_here) =
                (written(path, self.span), items.module_of(scope) == items.module_of(self.scope));
            match self.imports {
                Some(_) => is_here.then(|| self.imported(path))?,
                None => items.lexical(self.scope).any(|id| id == scope).then_some(path),
            }
        })
    }

    /// Its lifetimes are left out. `None` if code there cannot name it.
    pub fn ty(&mut self, ty: &Ty) -> Option<TokenStream> {
        let span = self.span;
        if let Con::Adt(id) = ty.con {
            let (path, params) =
                (self.def(&Def::Adt(id))?, &self.witness.items.adt(id).ast.generics.params);
            let args = ty.args().iter().zip(params).map(|(arg, param)| {
                match (arg.con, &param.const_type) {
                    (Con::Value(bits), Some(ty)) => self.constant(bits, id, ty),
                    _ => self.ty(arg),
                }
            });
            let args = args.collect::<Option<Vec<_>>>()?;
            return Some(quote_spanned!(span=> #path<#(#args),*>));
        }
        let args = ty.args().iter().map(|arg| self.ty(arg)).collect::<Option<Vec<_>>>()?;
        Some(match (ty.con, &args[..]) {
            (Con::Prim(_) | Con::Str, _) => self.def(&Def::Builtin(ty.con))?,
            (Con::Value(len), _) => quote_spanned!(span=> { #len as _ }),
            (Con::Tuple, _) => quote_spanned!(span=> (#(#args,)*)),
            (Con::Array, [element, len]) => quote_spanned!(span=> [#element; #len]),
            (Con::Slice, [element]) => quote_spanned!(span=> [#element]),
            (Con::Ref(false), [inner]) => quote_spanned!(span=> &#inner),
            (Con::Ref(true), [inner]) => quote_spanned!(span=> &mut #inner),
            (Con::Pointer(false), [inner]) => quote_spanned!(span=> *const #inner),
            (Con::Pointer(true), [inner]) => quote_spanned!(span=> *mut #inner),
            _ => return None,
        })
    }

    /// A const argument of the struct or enum `of`.
    pub fn constant(
        &self,
        bits: u64,
        of: crate::rust::front::ty::AdtId,
        ty: &crate::rust::front::ast::Type,
    ) -> Option<TokenStream> {
        let env = crate::rust::front::types::Env::new(self.witness.items.adt(of).scope, &[]);
        let value = value(bits, self.witness.types.ty(&env, ty).ok()?.prim()?, self.span);
        Some(quote!({ #value }))
    }
}

/// An integer, a `char` or a `bool` with these bits.
pub(super) fn value(bits: u64, prim: Prim, span: Span) -> TokenStream {
    let ty = primitive(prim, span);
    match prim {
        Prim::Bool => quote_spanned!(span=> (#bits != 0)),
        Prim::Char => quote_spanned!(span=> #ty::from_u32(#bits as _).unwrap()),
        _ => quote_spanned!(span=> (#bits as #ty)),
    }
}
