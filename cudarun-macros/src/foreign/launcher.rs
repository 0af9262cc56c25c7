//! Writes the launcher function.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::bind::Binding;
use super::code::Code;
use super::declaration::Declaration;
use super::param::{Param, Role};
use super::{checks, statics};
use crate::launcher::{choose_instance, local};
use crate::{private, tuning};

fn function(declaration: &Declaration, lints: TokenStream, body: TokenStream) -> TokenStream {
    let Declaration { attrs, vis, name, generics, .. } = declaration;
    let safety = (!declaration.is_safe).then(|| quote!(unsafe));
    let params = declaration.params.iter().filter_map(Param::in_launcher);
    let (launch, where_clause) = (local("launch"), &generics.where_clause);
    // As in any extern block, the names and the length of the list are the kernel's.
    let launcher = quote! {
        #(#attrs)*
        #[allow(non_snake_case, clippy::too_many_arguments, #lints)]
        #vis #safety fn #name #generics(#launch: ::cudarun::Launch<'_>, #(#params),*) -> ::cudarun::Result<()>
        #where_clause
        {
            #body
        }
    };
    tuning::with_candidates(launcher, &declaration.tuned, &declaration.instances)
}

/// Stands in for a launcher that has an error, which keeps it from ever running.
pub fn stub(declaration: &Declaration) -> TokenStream {
    function(declaration, quote!(unused), quote!(::core::unreachable!()))
}

pub fn working(
    declaration: &Declaration,
    bindings: &[Binding<'_>],
    (code, source_name): (&Code<'_>, &Ident),
) -> TokenStream {
    let private = private();
    let (launch, kernel, plan) = (local("launch"), local("kernel"), local("plan"));
    let checks = checks::all(declaration, bindings);
    let statics = statics::kernels(declaration, bindings, code, source_name);
    let choice = choose_instance(bindings.iter().map(|binding| binding.instance), "instances");
    let lengths = declaration.params.iter().filter_map(|param| length(param, &kernel));
    let borrowed = declaration.borrowed_inputs();
    let conditions = declaration.conditions().checks();

    let value = |(index, param @ Param { name, .. }): (usize, &Param)| match param.slice() {
        Some(_) => quote!(#private::SliceArg::address(&#name)),
        None if param.is_map() => quote!(#private::MapArg::encoded(&#name)),
        None if matches!(param.role, Role::Image) => quote!(#private::ImageArg::handle(&#name)),
        None => checks::passed(declaration, index),
    };
    let values = declaration.params.iter().enumerate().map(value);
    let names: Vec<_> = (0..values.len()).map(|index| local(&format!("value_{index}"))).collect();
    let claims = declaration.params.iter().filter_map(|param| {
        let (name, label) = (&param.name, param.label());
        match param.role {
            Role::Slice(_) => Some(quote!(#private::SliceArg::claim(&#name, #label))),
            Role::Map => Some(quote!(#private::MapArg::claim(&#name, #label))),
            Role::Image => Some(quote!(#private::ImageArg::claim(&#name, #label))),
            Role::Value | Role::Len(_) => None,
        }
    });
    // The `unsafe` is sound: the checks tie each value to its parameter, and the rest is the promise
    // of `safe`, or of the launcher's caller. It holds none of the user's expressions.
    let body = quote! {
        #checks
        #statics
        let #kernel = #choice;
        #borrowed
        #(#lengths)*
        let ::core::option::Option::Some(#plan) = #private::Plan::new(#kernel, &#launch)? else {
            return ::core::result::Result::Ok(());
        };
        #conditions
        #(let #names = #values;)*
        unsafe {
            #plan.launch(&[#(#private::value(&#names)),*], &mut [#(#claims,)* #plan.module_claim()])
        }
    };
    function(declaration, TokenStream::new(), body)
}

fn length(param: &Param, kernel: &Ident) -> Option<TokenStream> {
    let Role::Len(slices) = &param.role else { return None };
    let (private, Param { name, ty, .. }, label) = (private(), param, param.label());
    let names = slices.iter().map(Ident::to_string);
    let count = slices.len();
    let function = quote_spanned!(ty.span()=> ::cudarun::__private::common_len::<#ty, #count>);
    let lengths = quote!([#(#private::SliceArg::count(&#slices)),*]);
    Some(quote!(let #name = #function(#kernel, #label, &[#(#names),*], #lengths)?;))
}
