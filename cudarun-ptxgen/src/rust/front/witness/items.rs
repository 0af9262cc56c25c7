//! Witnesses about types and impls: the members and the `Drop` that a type lacks, the bounds that an impl
//! needs, and the values of anonymous constants.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::names::same_macros;
use super::spell::{Speller, member, primitive, value};
use super::{Witness, identifier, private};
use crate::rust::front::ast::{Path, Root};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::{Absence, FieldUse, Lacking, Premise};
use crate::rust::front::names::Def;
use crate::rust::front::ty::{AdtId, Con, ScopeId, Ty};
use crate::rust::front::types::OutsideBound;

/// Replaces each name that starts a path.
fn respelt(
    tokens: TokenStream,
    replace: &mut dyn FnMut(&proc_macro2::Ident) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is = |at: Option<usize>, any: &str| matches!(at.and_then(|at| tokens.get(at)), Some(TokenTree::Punct(it)) if any.contains(it.as_char()));
    let each = tokens.iter().enumerate().map(|(at, token)| match token {
        TokenTree::Group(group) => Some(
            Group::new(group.delimiter(), respelt(group.stream(), replace)?).into_token_stream(),
        ),
        TokenTree::Ident(name) => {
            let follows = is(at.checked_sub(1), "'.")
                || is(at.checked_sub(1), ":") && is(at.checked_sub(2), ":");
            let is_keyword = syn::parse2::<syn::Ident>(token.clone().into()).is_err()
                && name != "Self"
                && name != "self"
                && name != "super";
            if follows || is_keyword || is(Some(at + 1), "=") {
                Some(token.clone().into())
            } else if name == "Self" && is(Some(at + 1), ":") && is(Some(at + 2), ":") {
                replace(name).map(|ty| quote!(<#ty>))
            } else {
                replace(name)
            }
        }
        other => Some(other.clone().into()),
    });
    each.collect()
}

impl Witness<'_> {
    /// A type's generics as they were written, less those that `cfg` removes.
    pub(super) fn generics(&self, id: AdtId) -> Option<syn::Generics> {
        let mut generics = self.reader.written_generics.get(&self.items.adt(id).ast.pos)?.clone();
        generics.params = generics
            .params
            .into_iter()
            .filter(|it| {
                self.reader.is_on(match it {
                    syn::GenericParam::Lifetime(it) => &it.attrs,
                    syn::GenericParam::Type(it) => &it.attrs,
                    syn::GenericParam::Const(it) => &it.attrs,
                })
            })
            .collect();
        Some(generics)
    }

    /// A function with a type's own generics, in which `body` gets that type. `path` names the type.
    fn for_every_instance(
        &self,
        id: AdtId,
        path: &TokenStream,
        speller: Option<&mut Speller<'_, '_>>,
        body: impl FnOnce(TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        let adt = self.items.adt(id);
        let generics = self.generics(id)?;
        let (params, args, clause) = generics.split_for_impl();
        let (own, mut speller) = (quote!(#path #args), speller);
        // The parameter brings the bounds that the type only implies, such as `T: 'a`.
        let header = respelt(quote!(#params(_: &Self) #clause), &mut |name| match (
            &*crate::rust::front::read::name(name),
            &mut speller,
        ) {
            ("Self", _) => Some(own.clone()),
            (word, Some(speller)) if adt.ast.generics.params.iter().all(|it| &*it.name != word) => {
                speller.path(adt.scope, &Path::new(Root::Here, &[word], Pos::NONE))
            }
            _ => Some(name.to_token_stream()),
        })?;
        let body = body(own);
        Some(quote!(fn probe #header { loop {} #body }))
    }

    /// The witnesses that go beside a struct or an enum, unless no kernel could hold it.
    pub(super) fn adt(&self, id: AdtId) -> Vec<TokenStream> {
        let adt = &self.items.adt(id).ast;
        if self.types.fields(id).is_err() {
            return Vec::new();
        }
        let span = self.span(adt.pos);
        let (name, private) = (identifier(&adt.name, span), private(span));
        // An impl of `Drop` has just the type's own generics, so it applies here if it is anywhere.
        let no_drop = self.for_every_instance(id, &quote!(#name), None, |own| {
            quote_spanned! {span=>
                use #private::{WithDrop as _, WithoutDrop as _};
                #private::no_drop((&#private::Decoy::<#own>::NEW).drop_verdict());
            }
        });
        let helpers = adt.helper_attributes.iter().map(|name| {
            let name = identifier(name, span);
            same_macros(quote!(::core::stringify as #name), quote!(use #name as _;))
        });
        let derives = (!adt.derives.is_empty()).then(|| self.derives(&adt.derives, span));
        no_drop
            .filter(|_| !self.types.has_drop(id))
            .into_iter()
            .chain(derives)
            .chain(helpers)
            .collect()
    }

    /// rustc passes over a private field, for one that a `Deref` leads to. A pattern follows no `Deref`.
    pub(super) fn field(&self, it: &FieldUse) -> Result<(ScopeId, TokenStream)> {
        let (span, name) =
            (self.span(it.pos), &self.items.adt(it.of).ast.variants[0].fields[it.index].name);
        let (mut speller, field) = (self.speller(it.scope, span), member(name, span));
        let witness = speller.def(&Def::Adt(it.of)).and_then(|path| {
            self.for_every_instance(
                it.of,
                &path,
                Some(&mut speller),
                |own| quote_spanned!(span=> |#path { #field: _, .. }: &#own| ();),
            )
        });
        witness.map(|witness| (it.scope, witness)).ok_or_else(|| Error::new(it.pos, format!(
            "a kernel cannot tell whether the field `{name}` is visible here\nhelp: make it `pub` or `pub(crate)`"
        )))
    }

    /// A path finds a type's own member before any trait's. So a decoy trait, where it is the only one in scope,
    /// gets the path only if the type has none. `None` if nothing out of our sight can give it one.
    pub(super) fn absence(&self, it: &Absence) -> Result<Option<(ScopeId, TokenStream)>> {
        let (items, span) = (self.items, Span::call_site().located_at(self.span(it.pos)));
        let scope = match &it.of {
            Lacking::Constructor(ty) | Lacking::Instance(ty) => match ty.con {
                Con::Adt(id) => items.adt(id).scope,
                _ => it.scope,
            },
            Lacking::Bound(scope, _) => *scope,
            Lacking::LibraryBound(_) => it.scope,
        };
        let is_of_type = matches!(&it.of, Lacking::Constructor(ty) | Lacking::Instance(ty) if matches!(ty.con, Con::Adt(_)));
        let block = items.ancestors(scope).map(|id| items.scope(id)).find(|it| it.is_block());
        if is_of_type && block.is_some_and(|it| it.parent.is_some() && !it.may_hide_impls) {
            return Ok(None);
        }
        let is_near = items.scope(scope).unit == items.scope(it.scope).unit;
        // A path passes over a private member, so the witness must see all that the user's code does.
        let sees_as_much = items.ancestors(scope).any(|id| id == items.module_of(it.scope));
        let places = match is_near {
            true if !is_of_type || sees_as_much => vec![scope, it.scope],
            _ => vec![it.scope],
        };
        let (name, private) = (identifier(&it.name, span), private(span));
        // An error points at the variable, which has the user's span.
        let check = |own, any| quote_spanned!(span=> let __found = #any::#name; #private::same_member::<#own>(__found););
        let alone = |outer, probe| {
            quote_spanned! {span=>
                mod __outer {
                    #outer
                    #[no_implicit_prelude]
                    mod alone {
                        trait AsKernelsMeanIt { const #name: #private::Decoy<Self> = #private::Decoy::NEW; }
                        impl<T: ?::core::marker::Sized> AsKernelsMeanIt for T {}
                        #probe
                    }
                }
            }
        };
        let mut witnesses = places.into_iter().filter_map(|scope| {
            // No module can name what is in a block, but a trait can carry a type there.
            if let Some(ty) = self.plain_type(&it.of, scope, span) {
                let own = quote!(<() as super::Carrier>::It);
                let check = check(own.clone(), quote!(<#own>));
                let module = alone(
                    quote!(
                        pub(super) trait Carrier {
                            type It;
                        }
                    ),
                    quote!(fn probe() { #check }),
                );
                return Some((
                    scope,
                    quote!(#module impl __outer::Carrier for () { type It = #ty; }),
                ));
            }
            let mut speller = self.inner_speller(scope, span);
            let probe = self.probe(&it.of, &mut speller, span, &check)?;
            Some((items.module_of(scope), alone(speller.imports?, probe)))
        });
        witnesses.next().map(Some).ok_or_else(|| Error::new(it.pos, format!(
            "a kernel cannot tell whether this type has a `{0}` of its own, out of its sight\nhelp: call it as `Trait::{0}(..)`", it.name
        )))
    }

    /// A struct or an enum with no generics, which may be in a block, as code in `scope` names it.
    fn plain_type(&self, of: &Lacking, scope: ScopeId, span: Span) -> Option<TokenStream> {
        let (Lacking::Constructor(ty) | Lacking::Instance(ty)) = of else { return None };
        let Con::Adt(id) = ty.con else { return None };
        let (items, adt) = (self.items, self.items.adt(id));
        let mut around = items.ancestors(adt.scope).chain([self.home]);
        let generics = self.reader.written_generics.get(&adt.ast.pos)?;
        (generics.params.is_empty() && around.any(|id| items.scope(id).is_block()))
            .then(|| self.speller(scope, span).def(&Def::Adt(id)))?
    }

    /// `check` gets a type, and a path's start whose generic arguments are left to inference. So the path finds
    /// a member of any instance, and the type then settles them.
    fn probe(
        &self,
        of: &Lacking,
        speller: &mut Speller<'_, '_>,
        span: Span,
        check: &dyn Fn(TokenStream, TokenStream) -> TokenStream,
    ) -> Option<TokenStream> {
        let private = private(span);
        let any = quote_spanned!(span=> #private::Any);
        let bounded = |bound| {
            let check = check(quote_spanned!(span=> T), quote_spanned!(span=> T));
            Some(quote!(fn probe<T: #bound>() { #check }))
        };
        let (own, start) = match of {
            Lacking::Bound(scope, path) if path.segments.iter().all(|it| it.args.is_empty()) => {
                return bounded(speller.path(*scope, path)?);
            }
            Lacking::Bound(..) => return None,
            Lacking::LibraryBound(of) => {
                let (path, args) = (
                    speller.def(&Def::Trait(*of))?,
                    self.items.trait_(*of).ast.generics.params.iter().map(|_| &any),
                );
                return bounded(quote!(#path<#(#args),*>));
            }
            Lacking::Constructor(ty) if !ty.args().is_empty() => {
                match ty.con {
                    Con::Adt(id) if self.items.is_library(self.items.adt(id).scope) => {
                        let args = ty.args().iter().zip(&self.items.adt(id).ast.generics.params);
                        let args = args.map(|(_, param)| {
                            if param.const_type.is_some() { quote!(1) } else { any.clone() }
                        });
                        let path = speller.def(&Def::Adt(id))?;
                        (quote!(#path<#(#args),*>), path)
                    }
                    Con::Adt(id) => {
                        let path = speller.def(&Def::Adt(id))?;
                        return self.for_every_instance(id, &path, Some(speller), |own| {
                            check(own, path.clone())
                        });
                    }
                    Con::Slice => (quote!([#any]), quote!(<[_]>)),
                    Con::Array => (quote!([#any; 1]), quote!(<[_; 1]>)),
                    Con::Pointer(true) => (quote!(*mut #any), quote!(<*mut _>)),
                    _ => (quote!(*const #any), quote!(<*const _>)),
                }
            }
            Lacking::Constructor(ty) | Lacking::Instance(ty) => {
                let own = speller.ty(ty)?;
                (own.clone(), quote!(<#own>))
            }
        };
        let check = check(own, start);
        Some(quote!(fn probe() { #check }))
    }

    /// If one of the impl's bounds did not hold, rustc would take another impl, out of our sight.
    pub(super) fn premise(&self, premise: &Premise) -> Result<Vec<(ScopeId, TokenStream)>> {
        let (env, span) = (self.types.impl_env(premise.of)?, self.span(premise.pos));
        let concrete = |ty| {
            Ok::<_, Error>(
                self.bodies
                    .concrete(&self.types.ty(&env, ty)?.substitute(&premise.args), premise.pos)?
                    .0,
            )
        };
        let mut all = Vec::new();
        for OutsideBound { subject, path } in &env.outside_bounds {
            let (subject, Some(last)) = (concrete(subject)?, path.segments.last()) else {
                continue;
            };
            // That other impl would have to name the type.
            if matches!(subject.con, Con::Closure(..) | Con::Routine(_) | Con::Constructor(..)) {
                continue;
            }
            let args = last.args.iter().map(concrete).collect::<Result<Vec<_>>>()?;
            let bindings =
                last.bindings.iter().map(|(name, ty)| Ok((identifier(name, span), concrete(ty)?)));
            let bindings = bindings.collect::<Result<Vec<_>>>()?;
            let own =
                if let Con::Adt(id) = subject.con { self.items.adt(id).scope } else { self.home };
            let places =
                [env.scope, own, self.home].into_iter().filter(|&scope| self.is_home(scope));
            let mut witnesses = places.filter_map(|scope| {
                let mut speller = self.speller(scope, span);
                let (path, subject) = (speller.path(env.scope, path)?, speller.ty(&subject)?);
                let mut args = args.iter().map(|arg| speller.ty(arg)).collect::<Option<Vec<_>>>()?;
                for (name, ty) in &bindings {
                    let ty = speller.ty(ty)?;
                    args.push(quote!(#name = #ty));
                }
                Some((scope, quote_spanned! {span=>
                    const fn a_kernel_takes_this_to_hold<__T: ?::core::marker::Sized + #path<#(#args),*>>() {}
                    a_kernel_takes_this_to_hold::<#subject>();
                }))
            });
            all.push(witnesses.next().ok_or_else(|| Error::new(premise.pos, format!(
                "a kernel cannot tell whether `{}` has `{}`, which an impl here depends on\nhelp: take that bound off the impl, or move the trait into a `#[kernels]` module",
                self.types.show(&subject), last.name
            )))?);
        }
        Ok(all)
    }

    /// An anonymous constant has no marks, so its whole value is compared.
    pub(super) fn values(&self) -> Vec<(ScopeId, TokenStream)> {
        let each = self.bodies.evaluated().into_iter().filter_map(|(it, bits)| {
            let (tokens, prim) = (self.reader.written_constants.get(&it.expr.pos)?, it.ty.prim()?);
            let span = self.span(it.expr.pos);
            let tokens = respelt(tokens.clone(), &mut |name| match name == "Self" {
                true => {
                    let own: &Ty = it.env.self_ty.as_ref()?;
                    self.speller(it.env.scope, span).ty(own)
                }
                false => Some(name.to_token_stream()),
            })?;
            let (ty, ours) = (primitive(prim, span), value(bits, prim, span));
            Some((it.env.scope, quote_spanned! {span=>
                const __VALUE: #ty = #tokens;
                ::core::assert!(__VALUE == #ours, "a kernel works out another value for this than rustc does");
            }))
        });
        each.collect()
    }
}
