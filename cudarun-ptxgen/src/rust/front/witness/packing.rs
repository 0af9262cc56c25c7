//! The host's side of grouped parameters: the code that takes a group apart, and the twin of one that holds buffers.
//!
//! Only a type's own module can read all of its fields. So each type gets a hidden method there, which takes a
//! closure for each generic argument that it holds. rustc checks every step of that code against the real types.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::spell::{Speller, member};
use super::{Witness, Witnesses, identifier, quiet};
use crate::rust::front::ast::{Adt, Form as VariantForm, GenericParam, Space, Visibility};
use crate::rust::front::lower::{Data, Packed, Slot};
use crate::rust::front::names::{Def, Reach, Resolver};
use crate::rust::front::parameter::{Defined, Extent, Form, Forms, Part, is_number, twin_name};
use crate::rust::front::ty::{AdtId, Con, RoutineId, ScopeId, Ty};

/// What a launcher does with a parameter that it takes apart.
pub struct Grouped {
    /// The launcher's type for it, if that is not the kernel's.
    pub ty: Option<TokenStream>,
    /// What the launcher must make of it first.
    pub staging: Staging,
    /// Statements that hand `__part`, a reference to it, to the packer `__to`.
    pub packing: TokenStream,
}

/// A parameter that is no part of a group may come in more than one form.
#[derive(Clone, Copy, PartialEq)]
pub enum Staging {
    None,
    /// It is an `Input`.
    Input,
    /// It is a slice of anything that can be borrowed as a buffer. It tells whether mutably.
    Buffers(bool),
}

/// Spells types and packing code in one scope.
struct Host<'a, 'w> {
    witness: &'a Witness<'w>,
    speller: Speller<'a, 'w>,
    /// The generic parameters in scope.
    params: &'a [GenericParam],
    /// Whether each of those that is held comes with a closure.
    has_closures: bool,
    /// It stands for every lifetime.
    lifetime: TokenStream,
}

impl Host<'_, '_> {
    /// The type as a kernel has it.
    fn ty(&mut self, ty: &Ty) -> Option<TokenStream> {
        let lifetime = self.lifetime.clone();
        if let Con::Adt(id) = ty.con {
            return self.adt(ty, id, None);
        }
        let args = ty.args().iter().map(|arg| self.ty(arg)).collect::<Option<Vec<_>>>()?;
        Some(match (ty.con, &args[..]) {
            (Con::Param(index), _) => {
                identifier(&self.params.get(index as usize)?.name, Span::call_site())
                    .into_token_stream()
            }
            (Con::Unevaluated(key), _) => {
                self.ty(&Con::Value(self.witness.bodies.value(key).ok()?).into())?
            }
            (Con::Value(len), _) => proc_macro2::Literal::u64_unsuffixed(len).into_token_stream(),
            (Con::Tuple, _) => quote!((#(#args,)*)),
            (Con::Array, [element, len]) => quote!([#element; #len]),
            (Con::Slice, [element]) => quote!([#element]),
            (Con::Ref(false), [inner]) => quote!(&#lifetime #inner),
            (Con::Ref(true), [inner]) => quote!(&#lifetime mut #inner),
            _ => self.speller.ty(ty)?,
        })
    }

    /// With a `part`, it is the type as the host has it.
    fn adt(&mut self, ty: &Ty, id: AdtId, part: Option<&Part>) -> Option<TokenStream> {
        let (witness, adt) = (self.witness, &self.witness.items.adt(id).ast);
        let mut route = witness.items.route(self.speller.scope, &Def::Adt(id))?;
        let mut lifetimes = match witness.items.known_name(ty).as_deref() {
            Some(name) => usize::from(matches!(name, "Shaped" | "ShapedMut")),
            None => witness.generics(id)?.lifetimes().count(),
        };
        if let Some(Form::Defined(Defined { has_twin: true, .. })) = part.map(|it| &it.form) {
            (*route.names.last_mut()?, lifetimes) = (twin_name(&adt.name), 1);
        }
        let args =
            ty.args().iter().zip(&adt.generics.params).enumerate().map(|(index, (arg, param))| {
                let held = part.and_then(|part| match &part.form {
                    Form::Defined(it) => it.args[index].as_ref(),
                    _ => part.variants().iter().flatten().find(|field| field.ty == *arg),
                });
                match (held, arg.con, &param.const_type) {
                    (Some(held), ..) => self.host_ty(held),
                    (_, Con::Value(bits), Some(ty)) => self.speller.constant(bits, id, ty),
                    (_, Con::Unevaluated(key), Some(ty)) => {
                        self.speller.constant(witness.bodies.value(key).ok()?, id, ty)
                    }
                    _ => self.ty(arg),
                }
            });
        let args = args.collect::<Option<Vec<_>>>()?;
        let (path, lifetimes) = (self.speller.route(route)?, vec![&self.lifetime; lifetimes]);
        Some(quote!(#path<#(#lifetimes,)* #(#args),*>))
    }

    /// The type as the host has it.
    fn host_ty(&mut self, part: &Part) -> Option<TokenStream> {
        let (ty, lifetime) = (&part.ty, self.lifetime.clone());
        if !part.has_buffers() {
            return self.ty(ty);
        }
        let borrow =
            |is_mutable: bool| if is_mutable { quote!(&#lifetime mut) } else { quote!(&#lifetime) };
        Some(match (&part.form, ty.con) {
            (Form::Buffer { element, extent: Extent::Shaped, is_mutable }, _) => {
                let (element, rank) = (self.ty(element)?, self.ty(&ty.args()[1])?);
                let view = if *is_mutable { quote!(ShapedViewMut) } else { quote!(ShapedView) };
                quote!(::cudarun::#view<#lifetime, #element, #rank>)
            }
            (Form::Buffer { element, is_mutable, .. }, _) => {
                let (element, borrow) = (self.ty(element)?, borrow(*is_mutable));
                quote!(#borrow ::cudarun::Slice<#element>)
            }
            (Form::Table(entry), con) => {
                let (entry, borrow) = (self.host_ty(entry)?, borrow(con == Con::Ref(true)));
                quote!(#borrow [#entry])
            }
            (Form::Ref(inner), con) => {
                let (inner, borrow) = (self.host_ty(inner)?, borrow(con == Con::Ref(true)));
                quote!(#borrow #inner)
            }
            (Form::Array(element), _) => {
                let (element, len) = (self.host_ty(element)?, self.ty(&ty.args()[1])?);
                quote!([#element; #len])
            }
            (_, Con::Adt(id)) => self.adt(ty, id, Some(part))?,
            _ => {
                let fields = part.variants().iter().flatten().map(|field| self.host_ty(field));
                let fields = fields.collect::<Option<Vec<_>>>()?;
                quote!((#(#fields,)*))
            }
        })
    }

    /// Statements that hand `__part` to `__to`.
    fn pack(&mut self, part: &Part) -> Option<TokenStream> {
        Some(match (&part.form, part.ty.con) {
            (Form::Param(index), _) if self.has_closures => {
                let closure = format_ident!("__pack_{index}");
                quote!(#closure(__part, __to);)
            }
            (Form::Plain | Form::Param(_), _) => quote!(__to.value(__part);),
            (Form::Buffer { extent: Extent::Shaped, .. }, _) => quote!(__to.shaped(__part);),
            (Form::Buffer { .. }, _) => quote!(__to.slice(&**__part);),
            (Form::Table(entry), _) => {
                let entry = self.pack(entry)?;
                quote!(__to.table(&**__part, |__part, __to| { #entry });)
            }
            (Form::Ref(inner), _) => {
                let inner = self.pack(inner)?;
                quote!(let __part = &**__part; #inner)
            }
            (Form::Array(element), _) => {
                let element = self.pack(element)?;
                quote!(for __part in __part { #element })
            }
            (Form::Defined(it), _) => {
                let held = it.args.iter().flatten().map(|arg| self.pack(arg));
                let held = held.collect::<Option<Vec<_>>>()?;
                quote!(__part.__cudarun_pack(__to, #(&|__part, __to| { #held }),*);)
            }
            (Form::Open(variants), Con::Adt(id)) => {
                let path = self.speller.def(&Def::Adt(id))?;
                self.pack_fields(id, &path, variants)?
            }
            (Form::Open(variants), _) => {
                let fields = variants.iter().flatten().map(|field| self.pack(field));
                let (fields, indices) =
                    (fields.collect::<Option<Vec<_>>>()?, (0..).map(syn::Index::from));
                let each = fields.iter().zip(indices);
                each.map(|(field, index)| quote!({ let __part = &__part.#index; #field })).collect()
            }
        })
    }

    /// `path` names the struct or the enum. The patterns have no `..`, so rustc confirms that no field is left out.
    fn pack_fields(
        &mut self,
        id: AdtId,
        path: &TokenStream,
        variants: &[Vec<Part>],
    ) -> Option<TokenStream> {
        let (adt, span) = (&self.witness.items.adt(id).ast, Span::call_site());
        let arms = variants.iter().zip(&adt.variants).enumerate().map(|(index, (parts, variant))| {
            let members = variant.fields.iter().map(|field| member(&field.name, span));
            let names: Vec<_> = (0..parts.len()).map(|at| format_ident!("__field_{at}")).collect();
            let parts = parts.iter().map(|part| self.pack(part)).collect::<Option<Vec<_>>>()?;
            let (name, fields) = (identifier(&variant.name, span), quote!({ #(#members: #names),* }));
            let body = quote!(#({ let __part = #names; #parts })*);
            Some(match adt.is_enum {
                true => quote!(#path::#name #fields => { let __end = __to.variant(#index); #body __to.resume(__end); }),
                false => quote!(#path #fields => { #body }),
            })
        });
        let arms = arms.collect::<Option<Vec<_>>>()?;
        Some(quote!(match __part { #(#arms)* }))
    }

    fn layout(&mut self, Data { ty, size, align }: &Data) -> Result<TokenStream, Ty> {
        let (span, spelt) = (self.speller.span, self.ty(ty).ok_or_else(|| ty.clone())?);
        Ok(
            quote_spanned!(span=> ::cudarun::__private::same_layout(<#spelt as ::cudarun::DeviceCopy>::LAYOUT, #size, #align)),
        )
    }

    /// An error is the type that cannot be named.
    fn slot(&mut self, slot: &Slot) -> Result<TokenStream, Ty> {
        let kind = quote!(::cudarun::__private::Slot);
        Ok(match slot {
            Slot::Value { at, data } => {
                let layout = match data.ty.prim().filter(|&prim| !is_number(prim)) {
                    Some(prim) => {
                        let name = Ident::new(prim.name(), Span::call_site());
                        quote!(::cudarun::__private::Probe::<::core::primitive::#name>::LAYOUT)
                    }
                    None => self.layout(data)?,
                };
                let at = *at as usize;
                quote!(#kind::Value { at: #at, layout: #layout })
            }
            Slot::Buffer { name, at, words, element, len, is_written } => {
                let (at, element) = (*at as usize, self.layout(element)?);
                let len = len.map_or(quote!(None), |len| quote!(Some(#len)));
                quote!(#kind::Buffer {
                    name: #name, at: #at, words: #words, element: #element,
                    len: ::core::option::Option::#len, is_written: #is_written,
                })
            }
            Slot::Table { at, size, count } => {
                let (at, size) = (*at as usize, *size as usize);
                quote!(#kind::Table { at: #at, size: #size, count: #count })
            }
            Slot::Tag { at, size, tags, starts } => {
                let (at, size) = (*at as usize, *size as usize);
                quote!(#kind::Tag { at: #at, size: #size, tags: &[#(#tags),*], starts: &[#(#starts),*] })
            }
        })
    }
}

/// Puts `only` for each of the `declared` lifetimes.
fn with_one_lifetime(tokens: TokenStream, declared: &[Ident], only: &Ident) -> TokenStream {
    let mut follows_quote = false;
    let each = tokens.into_iter().map(|token| {
        let is_quote = matches!(&token, TokenTree::Punct(it) if it.as_char() == '\'');
        match (token, std::mem::replace(&mut follows_quote, is_quote)) {
            (TokenTree::Ident(name), true) if declared.contains(&name) => only.clone().into(),
            (TokenTree::Group(it), _) => {
                Group::new(it.delimiter(), with_one_lifetime(it.stream(), declared, only)).into()
            }
            (other, _) => other,
        }
    });
    each.collect()
}

/// The host makes only the twin's variants, and rustc would call the original's dead code.
fn variants_in_use(adt: &Adt, (name, generics): (&Ident, &syn::Generics)) -> TokenStream {
    let each = adt.variants.iter().map(|variant| {
        let members = variant.fields.iter().map(|field| member(&field.name, name.span()));
        let variant = identifier(&variant.name, name.span());
        quote!(let _ = Self::#variant { #(#members: ::cudarun::__private::any_value()),* };)
    });
    let ((params, args, clause), quiet) = (generics.split_for_impl(), quiet());
    quote!(#quiet impl #params #name #args #clause { #quiet fn __cudarun_variants() { #(#each)* } })
}

fn visibility(it: &Visibility) -> TokenStream {
    match it {
        Visibility::Public => quote!(pub),
        Visibility::Restricted(path) if path.is_empty() => quote!(),
        Visibility::Restricted(path) => {
            let names = path.iter().map(|name| identifier(name, Span::call_site()));
            quote!(pub(in #(#names)::*))
        }
    }
}

impl<'w> Witness<'w> {
    fn host<'a>(
        &'a self,
        (scope, span): (ScopeId, Span),
        params: &'a [GenericParam],
        lifetime: TokenStream,
    ) -> Host<'a, 'w> {
        Host {
            witness: self,
            speller: self.speller(scope, span),
            params,
            has_closures: false,
            lifetime,
        }
    }

    /// `None` if the launcher passes it as it is, or the kernel cannot take it. An error is a message.
    pub fn grouped(&self, kernel: RoutineId, index: usize) -> Option<Result<Grouped, String>> {
        let (it, signature) = (self.items.routine(kernel), self.types.signature(kernel).ok()?);
        let part = Forms::new(self.bodies).parameter(signature.params.get(index)?).ok()??;
        let place = (self.home, Span::call_site());
        let mut host = self.host(place, &it.ast.generics.params, quote!('_));
        let mut spell = || {
            let (ty, staging) = match &part.form {
                Form::Buffer { element, extent: Extent::Pointee, is_mutable: false } => {
                    let (pointee, element) = (host.ty(&part.ty.args()[0])?, host.ty(element)?);
                    let ty = quote!(&(impl ::cudarun::Input<#pointee, #element> + ?::core::marker::Sized));
                    (Some(ty), Staging::Input)
                }
                Form::Table(entry)
                    if matches!(entry.form, Form::Buffer { extent: Extent::Any, .. }) =>
                {
                    let element = host.ty(&entry.ty.args()[0].args()[0])?;
                    let is_mutable = [&part, &**entry].iter().all(|it| it.ty.con == Con::Ref(true));
                    let ty = match is_mutable {
                        true => {
                            quote!(&mut [impl ::core::convert::AsMut<::cudarun::Slice<#element>>])
                        }
                        false => quote!(&[impl ::core::convert::AsRef<::cudarun::Slice<#element>>]),
                    };
                    (Some(ty), Staging::Buffers(is_mutable))
                }
                _ if part.has_buffers() => (Some(host.host_ty(&part)?), Staging::None),
                _ => (None, Staging::None),
            };
            Some(Grouped { ty, staging, packing: host.pack(&part)? })
        };
        Some(spell().ok_or_else(|| self.unnamed(&part.ty)))
    }

    fn unnamed(&self, ty: &Ty) -> String {
        format!(
            "the launcher cannot name all of `{}`\nhelp: make its types `pub`, and write out any associated type",
            self.types.show(ty)
        )
    }

    /// The runtime's `Slot`s for a parameter whose type is at `span`. An error is a message.
    pub fn slots(&self, packed: &Packed, span: Span) -> Result<Vec<TokenStream>, String> {
        let mut host =
            self.host((self.home, Span::call_site().located_at(span)), &[], quote!('static));
        packed.slots.iter().map(|slot| host.slot(slot).map_err(|ty| self.unnamed(&ty))).collect()
    }

    /// Adds the method and the twin of each of the unit's types that a kernel could take.
    pub fn for_groups(&self, all: &mut Witnesses) {
        for def in self.items.defs_of(self.home) {
            if let Def::Adt(id) = def
                && let Some(items) =
                    Forms::new(self.bodies).definition(id).and_then(|it| self.group(&it))
            {
                let mark = self.items.scope(self.items.adt(id).scope).mark;
                all.items.entry(mark).or_default().extend(items);
            }
        }
    }

    fn group(&self, it: &Defined) -> Option<TokenStream> {
        let (adt, mut generics) = (self.items.adt(it.id), self.generics(it.id)?);
        let span = Span::call_site().located_at(self.span(adt.ast.pos));
        let declared: Vec<_> = generics.lifetimes().map(|it| it.lifetime.ident.clone()).collect();
        let only = declared.first().cloned().unwrap_or_else(|| format_ident!("buffers"));
        let lifetime = syn::Lifetime { apostrophe: only.span(), ident: only.clone() };
        let mut host = self.host((adt.scope, span), &adt.ast.generics.params, quote!(#lifetime));
        host.has_closures = true;

        let (mut name, mut twin, mut in_use) = (identifier(&adt.ast.name, span), None, None);
        if it.has_twin {
            in_use = adt.ast.is_enum.then(|| variants_in_use(&adt.ast, (&name, &generics)));
            let others =
                generics.params.iter().filter(|it| !matches!(it, syn::GenericParam::Lifetime(_)));
            let clause = &generics.where_clause;
            let header = quote!(struct Twin<#lifetime, #(#others),*> #clause;);
            generics = syn::parse2::<syn::ItemStruct>(with_one_lifetime(header, &declared, &only))
                .ok()?
                .generics;
            name = identifier(&twin_name(&adt.ast.name), span);
            twin = Some(self.twin(it, (&name, &generics), &mut host)?);
        }
        let packer = quote!(&mut ::cudarun::__private::Packer<'__parts>);
        let closures = it.args.iter().enumerate().filter_map(|(index, held)| {
            let (closure, ty) = (format_ident!("__pack_{index}"), host.ty(&held.as_ref()?.ty)?);
            Some(quote!(#closure: &impl ::core::ops::Fn(&'__parts #ty, #packer)))
        });
        let closures: Vec<_> = closures.collect();
        let body = host.pack_fields(it.id, &quote!(Self), &it.variants)?;
        let ((params, args, clause), quiet) = (generics.split_for_impl(), quiet());
        Some(quote! {
            #twin
            #in_use
            #quiet
            impl #params #name #args #clause {
                #[doc(hidden)]
                #[inline]
                pub fn __cudarun_pack<'__parts>(&'__parts self, __to: #packer, #(#closures),*) {
                    let __part = self;
                    #body
                }
            }
        })
    }

    fn twin(
        &self,
        it: &Defined,
        (name, generics): (&Ident, &syn::Generics),
        host: &mut Host<'_, '_>,
    ) -> Option<TokenStream> {
        let (adt, span, mut types) = (self.items.adt(it.id), name.span(), Vec::new());
        let variants = adt.ast.variants.iter().zip(&it.variants).map(|(variant, parts)| {
            let fields = variant.fields.iter().zip(parts).map(|(field, part)| {
                let ty = host.host_ty(part)?;
                let visibility = (!adt.ast.is_enum).then(|| visibility(&field.visibility));
                let name =
                    (variant.form == VariantForm::Named).then(|| identifier(&field.name, span));
                let name = name.into_iter();
                types.push(ty.clone());
                Some(quote!(#visibility #(#name:)* #ty))
            });
            let fields = fields.collect::<Option<Vec<_>>>()?;
            Some(match variant.form {
                VariantForm::Named => quote!({ #(#fields),* }),
                VariantForm::Tuple => quote!((#(#fields),*)),
                VariantForm::Unit => quote!(),
            })
        });
        let variants = variants.collect::<Option<Vec<_>>>()?;
        let (params, args, clause) = generics.split_for_impl();
        let definition = if adt.ast.is_enum {
            let names = adt.ast.variants.iter().map(|it| identifier(&it.name, span));
            quote!(enum #name #generics #clause { #(#names #variants),* })
        } else if adt.ast.variants[0].form == VariantForm::Named {
            quote!(struct #name #generics #clause #(#variants)*)
        } else {
            quote!(struct #name #generics #(#variants)* #clause;)
        };
        let visibility =
            match Resolver::new(self.items).in_scope(adt.scope, &adt.ast.name, Space::Types)?.1 {
                Reach::Everywhere => quote!(pub),
                Reach::Beyond(_) => quote!(pub(crate)),
                Reach::Within(module) => {
                    let steps = self.items.ancestors(adt.scope).position(|id| id == module)?;
                    visibility(&Visibility::Restricted(vec!["super".into(); steps]))
                }
            };
        let quiet = quiet();
        let quiet = quote!(#quiet #[allow(missing_docs, missing_debug_implementations, missing_copy_implementations, private_bounds, private_interfaces)]);
        let copy = adt.ast.derives.iter().any(|it| &**it == "Copy").then(|| {
            let own = clause.iter().flat_map(|it| &it.predicates);
            let rest = quote!(for #name #args where #(#own,)* #(for<'__any> #types: ::core::marker::Copy,)*);
            quote! {
                #quiet impl #params ::core::marker::Copy #rest {}
                #quiet impl #params ::core::clone::Clone #rest { fn clone(&self) -> Self { *self } }
            }
        });
        let about = format!(
            "What a launcher takes for a `{}`: the same fields, with buffers for its slices.",
            adt.ast.name
        );
        Some(quote!(#[doc = #about] #quiet #visibility #definition #copy))
    }
}
