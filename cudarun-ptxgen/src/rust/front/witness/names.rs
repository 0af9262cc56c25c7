//! Witnesses for names: of items, macros, derives, variables and labels.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::spell::{primitive, written};
use super::{Witness, identifier, private};
use crate::rust::front::ast::{Name, Path, Root, Space};
use crate::rust::front::error::Pos;
use crate::rust::front::evidence::Finding;
use crate::rust::front::names::{Assumed, Def, Lookup, Resolver, Routine};
use crate::rust::front::read::{STANDARD_DERIVES, module_of_macro};
use crate::rust::front::tree::{Body, Local};
use crate::rust::front::ty::{Con, ScopeId, Ty};
use crate::rust::front::types::Env;
use crate::rust::front::{EXPORT, UNIT_TYPE};

/// Compiles only if two paths lead to one item, since a glob may not hide another item from an import. The
/// first holds here, and the second, with its imports, two modules further in.
fn same_item(
    (name, space): (&str, Option<Space>),
    here: TokenStream,
    (inside, imports): (TokenStream, Option<TokenStream>),
    span: Span,
) -> TokenStream {
    let alias = format_ident!("{}_is_hidden_by_an_item_that_kernels_cannot_see", name, span = span);
    let only = import_only(&alias, space, span);
    quote_spanned! {span=>
        use #here as #alias;
        mod __outer { #imports pub(super) mod other { pub(in super::super) use #inside as #alias; } }
        { use __outer::other::*; #only }
    }
}

/// A block that imports `name` from the scopes around it, in one namespace or in all.
fn import_only(name: &Ident, space: Option<Space>, span: Span) -> TokenStream {
    let other = space.map(|space| match space {
        Space::Types => quote!(fn #name() {}),
        Space::Values => quote!(mod #name {}),
    });
    quote_spanned!(span=> { #other use #name as _; })
}

/// `uses` compiles only if nothing around it hides one of the macros at `paths`.
pub(super) fn same_macros(paths: TokenStream, uses: TokenStream) -> TokenStream {
    quote!(mod standard { pub(super) use #paths; } use standard::*; #uses)
}

/// For a macro of `ptr` or `mem`, whose path starts with `name`: its own, or its module's.
fn same_address_macro(name: &str, ident: &Ident) -> TokenStream {
    let own = module_of_macro(name).map(|module| format_ident!("{module}"));
    let call = match name {
        "ptr" => quote!(#ident::addr_of!(__place)),
        "mem" => quote!(#ident::offset_of!(((),), 0)),
        "offset_of" => quote!(#ident!(((),), 0)),
        _ => quote!(#ident!(__place)),
    };
    let own = own.iter();
    same_macros(quote!(::core #(::#own)* ::#ident), quote!(fn probe(mut __place: ()) { #call; }))
}

impl Witness<'_> {
    /// Works out every declaration, which leaves the lookups that other units rely on.
    pub(super) fn declare_all(&self) {
        let (items, types) = (self.items, self.types);
        for def in items.defs_of(self.home) {
            self.declare_defaults(&def);
            match def {
                Def::Adt(id) => {
                    let fields = types.fields(id).into_iter().flat_map(|it| it.concat());
                    fields.for_each(|field| self.evaluate_all(&field));
                    drop(crate::rust::front::lower::tags(self.bodies, id));
                }
                Def::Alias(id) => types.alias(id).iter().for_each(|ty| self.evaluate_all(ty)),
                Def::Trait(id) => drop(types.trait_env(id)),
                Def::Routine(id) => types.signature(id).iter().for_each(|it| {
                    it.params.iter().chain([&it.output]).for_each(|ty| self.evaluate_all(ty))
                }),
                _ => {}
            }
        }
        for id in items.impls_in(self.home) {
            let Ok(Some(of)) = types.impl_env(id).map(|env| env.implements.clone()) else {
                continue;
            };
            let own = (0..items.trait_(of.of).ast.types.len() as u32)
                .filter_map(|it| types.impl_type(id, of.of, it).ok());
            of.args.iter().cloned().chain(own).for_each(|ty| self.evaluate_all(&ty));
        }
        items
            .scopes_of(self.home)
            .for_each(|id| types.ask(Pos::NONE, |names| names.follow_exports(id)));
    }

    /// Only the code that leaves out an argument needs its default, and that may be another unit's.
    fn declare_defaults(&self, def: &Def) {
        let (scope, params) = match *def {
            Def::Adt(id) => {
                (self.items.adt(id).scope, self.items.adt(id).ast.generics.params.clone())
            }
            Def::Alias(id) => {
                (self.items.alias(id).0, self.items.alias(id).1.generics.params.clone())
            }
            Def::Trait(id) => (self.items.trait_(id).scope, self.types.trait_params(id)),
            _ => return,
        };
        let env = Env { self_ty: Some(Con::Param(0).into()), ..Env::new(scope, &params) };
        for param in &params {
            param.const_type.iter().for_each(|ty| drop(self.types.ty(&env, ty)));
            let default =
                param.default.as_ref().map(|it| self.types.argument(&env, it, scope, param));
            default.iter().flatten().for_each(|ty| self.evaluate_all(ty));
        }
    }

    fn evaluate_all(&self, ty: &Ty) {
        if let Con::Unevaluated(key) = ty.con {
            drop(self.bodies.value(key));
        }
        ty.args().iter().for_each(|arg| self.evaluate_all(arg));
    }

    pub(super) fn lookups(&self) -> Vec<(ScopeId, TokenStream)> {
        let mut all: Vec<Lookup> = Vec::new();
        for lookup in self.types.lookups() {
            let is_same = |it: &Lookup| match (&it.assumed, &lookup.assumed) {
                (Assumed::Glob(a), Assumed::Glob(b))
                | (Assumed::Standard(a), Assumed::Standard(b)) => {
                    it.scope == lookup.scope && it.name == lookup.name && a == b
                }
                _ => false,
            };
            if !all.iter().any(is_same) {
                all.push(lookup);
            }
        }
        all.iter().filter_map(|lookup| self.lookup(lookup)).collect()
    }

    /// `None` if it is for another unit to confirm.
    fn lookup(
        &self,
        Lookup { scope, name, assumed, pos }: &Lookup,
    ) -> Option<(ScopeId, TokenStream)> {
        let (span, is_home) = (self.span(*pos), self.is_home(*scope));
        let ident = || identifier(name, span);
        let witness = match assumed {
            // No one can write the name of an `as _`, so nothing can hide it.
            Assumed::Glob(_) | Assumed::BlockGlob(..) | Assumed::NotInBlockGlob(..)
                if name.starts_with('#') =>
            {
                return None;
            }
            Assumed::Glob(Def::Foreign(_)) => return None,
            Assumed::Glob(def) if is_home => {
                let (own, ident) = (self.speller(*scope, span).def(def)?, ident());
                match def {
                    // A window is not the module itself.
                    Def::Module(unit) if self.items.scope(*unit).parent.is_none() => {
                        self.same_unit(quote!(self::#ident), *scope, *unit, span)?
                    }
                    _ => same_item(
                        (name, self.space_of(def)),
                        own,
                        (quote_spanned!(span=> super::super::#ident), None),
                        span,
                    ),
                }
            }
            Assumed::Glob(def) => return self.glob_of_another_unit(*scope, name, def, span),
            _ if !is_home => return None,
            Assumed::Standard(def) => self.standard(*scope, name, def, span)?,
            Assumed::Outside(path, module) if self.items.is_library(*module) => {
                let own = self.speller(*scope, span).def(&Def::Module(*module))?;
                same_item((name, Some(Space::Types)), written(path, span), (own, None), span)
            }
            Assumed::Outside(path, unit) => {
                self.same_unit(written(path, span), *scope, *unit, span)?
            }
            Assumed::BlockGlob(path, others, space) => {
                let (path, ident) = (written(path, span), ident());
                let only = import_only(&ident, Some(*space), span);
                let others = others.iter().map(|other| {
                    let other = written(other, span);
                    quote_spanned!(span=> { use #other as __Other; { use __Glob::#ident; { use __Glob::#ident; { use __Other::*; #only } } } })
                });
                quote_spanned!(span=> use #path as __Glob; use __Glob::#ident as _; #(#others)*)
            }
            Assumed::NotInBlockGlob(path, space) => {
                let (path, ident) = (written(path, span), ident());
                // rustc refuses an import of a variable's name, unless two items hide that variable.
                let items = quote!(mod #ident {} fn #ident() {});
                let only = import_only(&ident, Some(*space), span);
                quote_spanned!(span=> use #path as __Glob; { #items { #items { use __Glob::*; #only } } })
            }
        };
        Some((*scope, witness))
    }

    /// `None` for an enum's variant, which is in both.
    fn space_of(&self, def: &Def) -> Option<Space> {
        match *def {
            Def::Variant(id, _) if self.items.adt(id).ast.is_enum => None,
            Def::Variant(..) | Def::Routine(_) => Some(Space::Values),
            _ => Some(Space::Types),
        }
    }

    /// That unit cannot know which of its globs' names others use.
    fn glob_of_another_unit(
        &self,
        module: ScopeId,
        name: &Name,
        def: &Def,
        span: Span,
    ) -> Option<(ScopeId, TokenStream)> {
        let mut found = [Space::Types, Space::Values]
            .into_iter()
            .filter_map(|it| Resolver::new(self.items).in_scope(module, name, it));
        found.find(|(it, reach)| it == def && self.items.is_visible(*reach, self.home))?;
        let theirs = self.speller(self.home, span).inside(module, name)?;
        let witness = match def {
            Def::Module(unit) if self.items.scope(*unit).parent.is_none() => {
                self.same_unit(theirs, self.home, *unit, span)?
            }
            // A lone kernel may use a module in a block, which no inner module could name.
            _ if self.items.scope(self.home).is_block() => {
                let mut route = self.items.route(self.home, def)?;
                let own = identifier(&route.names.pop()?, span);
                let home = self.speller(self.home, span).route(route)?;
                let only = import_only(&own, self.space_of(def), span);
                quote_spanned!(span=> use #home as __Home; use #theirs as __Found; { use __Found as #own; { use __Home::*; #only } })
            }
            _ => {
                let mut inner = self.inner_speller(self.home, span);
                let own = inner.def(def)?;
                same_item((name, self.space_of(def)), theirs, (own, inner.imports), span)
            }
        };
        Some((self.home, witness))
    }

    fn standard(&self, scope: ScopeId, name: &Name, def: &Def, span: Span) -> Option<TokenStream> {
        let (items, ident, private) = (self.items, identifier(name, span), private(span));
        let own = match def {
            Def::Module(unit) if !items.is_library(*unit) => {
                return self.same_unit(quote!(#ident), scope, *unit, span);
            }
            Def::Module(_) if matches!(&**name, "core" | "std" | "cudarun") => {
                quote_spanned!(span=> ::#ident)
            }
            _ => self.speller(scope, span).def(def)?,
        };
        // For a type, an alias of the same type will do, and rustc's message is ours.
        let params = match def {
            Def::Builtin(_) => &[][..],
            Def::Adt(id) => &items.adt(*id).ast.generics.params,
            _ => {
                return Some(same_item(
                    (name, self.space_of(def)),
                    quote!(#ident),
                    (own, None),
                    span,
                ));
            }
        };
        let args = params.iter().enumerate().map(|(index, param)| match param.const_type {
            Some(_) => quote_spanned!(span=> { #index as _ }),
            None => quote_spanned!(span=> [#private::Any; #index]),
        });
        let args = (!params.is_empty()).then(|| quote_spanned!(span=> <#(#args),*>));
        Some(quote_spanned!(span=> #private::same_type::<#ident #args, #own #args>();))
    }

    /// Each unit has a type that only it has.
    fn same_unit(
        &self,
        path: TokenStream,
        scope: ScopeId,
        unit: ScopeId,
        span: Span,
    ) -> Option<TokenStream> {
        let (own, private) = (self.unit_type(scope, unit, span)?, private(span));
        let (module, name) = (Ident::new(EXPORT, span), Ident::new(UNIT_TYPE, span));
        Some(quote_spanned!(span=> #private::same_type::<#path::#module::#name, #own>();))
    }

    /// That type, as code in `scope` names it.
    pub(super) fn unit_type(
        &self,
        scope: ScopeId,
        unit: ScopeId,
        span: Span,
    ) -> Option<TokenStream> {
        let (module, name) =
            (self.speller(scope, span).inside(unit, &EXPORT.into())?, Ident::new(UNIT_TYPE, span));
        Some(quote_spanned!(span=> #module::#name))
    }

    /// The standard derives that a type has must be the standard ones.
    pub(super) fn derives(&self, names: &[Name], span: Span) -> TokenStream {
        let is_used = |name: &str| names.iter().any(|it| &**it == name);
        let used: Vec<_> = STANDARD_DERIVES
            .iter()
            .filter(|it| is_used(it))
            .map(|it| Ident::new(it, span))
            .collect();
        // Some of them need others.
        let others =
            STANDARD_DERIVES.iter().filter(|it| !is_used(it)).map(|it| Ident::new(it, span));
        same_macros(
            quote_spanned!(span=> ::core::prelude::v1::{#(#used),*}),
            quote_spanned!(span=> #[derive(#(#used,)* #(::core::prelude::v1::#others,)*)] struct Probe;),
        )
    }

    /// That the macros which it calls are the standard ones.
    pub(super) fn macros(&self, routine: &Routine) -> Vec<(ScopeId, TokenStream)> {
        let (module, called) = (self.items.module_of(routine.scope), routine.ast.macros.iter());
        let each = called.filter_map(|(name, pos)| self.called_macro(module, name, *pos));
        each.map(|witness| (module, witness)).collect()
    }

    /// The witnesses of a body that go beside it.
    pub(super) fn body_names(&self, routine: &Routine, body: &Body) -> Vec<(ScopeId, TokenStream)> {
        let (module, mut all) = (self.items.module_of(routine.scope), self.macros(routine));
        let is_written =
            |it: &&Local| it.pos != Pos::NONE && !it.name.starts_with('#') && &*it.name != "self";
        let locals: Vec<&Local> = body.locals.iter().filter(is_written).collect();
        for scope in locals.iter().map(|it| it.scope.0).collect::<BTreeSet<_>>() {
            let mut seen = BTreeSet::new();
            let own = locals.iter().filter(|it| it.scope.0 == scope && seen.insert(&it.name));
            let (names, private) =
                (own.map(|it| identifier(&it.name, self.span(it.pos))), private(Span::call_site()));
            // A constant with such a name would make this a pattern that does not fit.
            all.push((ScopeId(scope), quote!(#(let #names = #private::Binding;)*)));
        }
        all.push((module, self.hygiene(&locals, body)));
        for (pos, finding) in &body.evidence.findings {
            if let Finding::OfPrimitive(prim, name, true) = finding {
                let span = self.span(*pos);
                let (written, own, name) =
                    (Ident::new(prim.name(), span), primitive(*prim, span), identifier(name, span));
                all.push((module, quote_spanned! {span=>
                    let (__written, __own) = (#written::#name, <#own>::#name);
                    ::core::assert!(__written == __own || __written != __written && __own != __own, "a module hides the type that a kernel takes this constant from");
                }));
            }
        }
        all
    }

    /// `name` starts the macro's path.
    fn called_macro(&self, module: ScopeId, name: &Name, pos: Pos) -> Option<TokenStream> {
        let (span, ident) = (self.span(pos), identifier(name, self.span(pos)));
        let args = match &**name {
            "core" | "std" | "cudarun" => {
                drop(self.types.resolve(
                    module,
                    &Path::new(Root::Here, &[name], pos),
                    Space::Types,
                ));
                return None;
            }
            "ptx" => {
                return Some(same_item(
                    (name, None),
                    quote!(#ident),
                    (quote!(::cudarun::device::ptx), None),
                    span,
                ));
            }
            "ptr" | "addr_of" | "addr_of_mut" | "mem" | "offset_of" => {
                return Some(same_address_macro(name, &ident));
            }
            "assert" | "debug_assert" => quote!(true),
            "cfg" => quote!(test),
            "matches" => quote!((), _),
            "print" => quote!(""),
            word if word.ends_with("_eq") || word.ends_with("_ne") => quote!(0, 0),
            _ => quote!(),
        };
        Some(same_macros(quote!(::std::#ident), quote!(fn probe() { #ident!(#args); })))
    }

    /// Two names that are spelt alike differ if they come from different macros, and only rustc can tell.
    fn hygiene(&self, locals: &[&Local], body: &Body) -> TokenStream {
        let private = private(Span::call_site());
        let used: Vec<_> = locals.iter().filter(|it| !it.uses.is_empty()).collect();
        let names: BTreeSet<_> = used.iter().map(|it| &it.name).collect();
        let names = names.into_iter().map(|name| identifier(name, Span::call_site()));
        let uses = used.iter().map(|it| {
            let at = |pos| identifier(&it.name, self.span(pos));
            let (name, uses) = (at(it.pos), it.uses.iter().map(|&pos| at(pos)));
            quote!({ let #name = #private::Binding; #(#private::same_variable(#uses);)* })
        });
        let labels = body.evidence.labels.iter().map(|(name, defined, used)| {
            let [defined, used] = [defined, used].map(|&pos| syn::Lifetime {
                apostrophe: self.span(pos),
                ident: Ident::new(name, self.span(pos)),
            });
            quote!(#defined: { break #used; })
        });
        // A use that cannot see the binding finds the function instead.
        let all = quote!(#(fn #names() {})* #(#uses)* #(#labels)*);
        if all.is_empty() { all } else { quote!(fn probe() { loop {} #all }) }
    }
}
