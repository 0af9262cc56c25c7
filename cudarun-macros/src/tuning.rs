//! `tune(R, C)`: the struct that lists a kernel's candidates, and launches one that is chosen at run time.

use cudarun_ptxgen::syntax::instances::{Argument, Instance};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Error, FnArg, GenericParam, Ident, ItemFn, Safety, Signature, Token};

use crate::{private, spell};

/// The names between the parentheses.
pub fn parse(input: ParseStream<'_>) -> syn::Result<Vec<Ident>> {
    let names = Punctuated::<Ident, Token![,]>::parse_terminated(input)?;
    if names.is_empty() {
        let message = "`tune` names the const parameters that only affect speed\nhelp: write `tune(ROWS, THREADS)`";
        return Err(input.error(message));
    }
    Ok(names.into_iter().collect())
}

/// One call must suit every candidate, so no type may depend on what is tuned.
pub fn check(tuned: &[Ident], signature: &Signature) -> syn::Result<()> {
    let generics = &signature.generics;
    let mut in_types = spell::free_names(&generics.where_clause);
    in_types.extend(generics.type_params().flat_map(|it| spell::free_names(&it.bounds)));
    for input in &signature.inputs {
        if let FnArg::Typed(it) = input {
            in_types.extend(spell::free_names(&it.ty));
        }
    }
    for (index, name) in tuned.iter().enumerate() {
        let message = if !generics.const_params().any(|it| it.ident == *name) {
            format!(
                "`{name}` is not a const parameter of this kernel, and only those are tuned\n\
                 help: leave it out of `tune`"
            )
        } else if tuned[..index].contains(name) {
            format!("`{name}` is named twice\nhelp: remove one")
        } else if in_types.contains(name) {
            format!(
                "`{name}` is in a type of the kernel's signature, so its candidates could not take the same \
                 arguments\nhelp: leave it out of `tune`, or take a plain slice"
            )
        } else {
            continue;
        };
        return Err(Error::new(name.span(), message));
    }
    Ok(())
}

/// The `launcher`, and after it a struct of the same name if anything is tuned. A struct with braces is only a
/// type, so one `use` brings both.
pub fn with_candidates(
    launcher: TokenStream,
    tuned: &[Ident],
    instances: &[Instance],
) -> TokenStream {
    if tuned.is_empty() {
        return launcher;
    }
    let mut head: Vec<_> = launcher.clone().into_iter().collect();
    head.pop();
    let ItemFn { attrs, vis, sig, .. } = syn::parse_quote!(#(#head)* {});
    let cfgs: Vec<_> = attrs.iter().filter(|attr| attr.path().is_ident("cfg")).collect();

    let mut candidates: Vec<Vec<&Argument>> = Vec::new();
    for instance in instances {
        let own: Vec<_> = instance.0.iter().filter(|it| tuned.contains(&it.param)).collect();
        let is_same = |(a, b): (&&Argument, &&Argument)| spell::ty(&a.value) == spell::ty(&b.value);
        if !candidates.iter().any(|known| known.iter().zip(&own).all(is_same)) {
            candidates.push(own);
        }
    }
    let literals = candidates.iter().map(|arguments| {
        let fields = arguments.iter().map(|Argument { param, value, .. }| quote!(#param: #value));
        quote!(Self { #(#fields),* })
    });
    let fields = sig.generics.const_params().filter(|it| tuned.contains(&it.ident)).map(|it| {
        let (name, ty) = (&it.ident, &it.ty);
        quote!(#[doc = "The kernel's const parameter of this name."] #vis #name: #ty)
    });
    let (name, launch) = (&sig.ident, launch(&sig, tuned, &candidates));
    let about = format!("A value for each tuned parameter of the kernel `{}`.", name.unraw());
    quote! {
        #launcher

        #(#cfgs)*
        #[doc = #about]
        #[allow(dead_code, non_camel_case_types, non_snake_case, clippy::exhaustive_structs)]
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash,
        )]
        #vis struct #name { #(#fields),* }

        #(#cfgs)*
        #[allow(dead_code, deprecated, non_snake_case, unused_braces, unused_variables, clippy::all, clippy::pedantic)]
        impl #name {
            /// Each choice that the kernel has an instance for, in the order of its lists.
            #vis const CANDIDATES: &'static [Self] = &[#(#literals),*];

            /// Launches the instance that has these values.
            #vis #launch
        }
    }
}

/// A method with the launcher's signature, less the tuned parameters.
fn launch(launcher: &Signature, tuned: &[Ident], candidates: &[Vec<&Argument>]) -> TokenStream {
    // With this span, no parameter of the same name hides the launcher.
    let mut name = launcher.ident.clone();
    name.set_span(Span::mixed_site());
    let names: Vec<_> = (launcher.inputs.iter())
        .filter_map(|input| if let FnArg::Typed(it) = input { Some(&it.pat) } else { None })
        .collect();
    let is_unsafe = matches!(launcher.safety, Safety::Unsafe(_));
    let calls = candidates.iter().enumerate().map(|(index, values)| {
        let generics = launcher.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(it) => Some(it.ident.to_token_stream()),
            GenericParam::Const(it) => match values.iter().find(|value| value.param == it.ident) {
                Some(Argument { value, .. }) => Some(quote!({ #value })),
                None => Some(it.ident.to_token_stream()),
            },
            GenericParam::Lifetime(_) => None,
        });
        let call = quote!(#name::<#(#generics),*>(#(#names),*));
        // The method is as unsafe as the launcher, whose promise its caller makes.
        let call = if is_unsafe { quote!(unsafe { #call }) } else { call };
        quote!(if self == Self::CANDIDATES[#index] { return #call; })
    });

    let mut method = launcher.clone();
    method.ident = Ident::new("launch", Span::call_site());
    method.inputs.insert(0, syn::parse_quote!(self));
    method.generics.params = (method.generics.params.into_iter())
        .filter(|param| !matches!(param, GenericParam::Const(it) if tuned.contains(&it.ident)))
        .collect();
    let private = private();
    quote!(#method {
        #(#calls)*
        ::core::result::Result::Err(#private::no_candidate(&self, &Self::CANDIDATES))
    })
}
