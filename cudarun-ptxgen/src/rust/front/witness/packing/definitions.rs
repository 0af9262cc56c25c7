//! What goes beside a struct or an enum: the method that takes it apart, and its twin.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::host::Host;
use crate::rust::front::ast::{Adt, Form as VariantForm, Space, Visibility};
use crate::rust::front::names::{Def, Reach, Resolver};
use crate::rust::front::parameter::{Defined, Forms, twin_name};
use crate::rust::front::witness::spell::member;
use crate::rust::front::witness::{Witness, Witnesses, identifier, quiet};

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

impl Witness<'_> {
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
