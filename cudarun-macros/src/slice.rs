//! A parameter that is spelt as a slice, in a foreign kernel or a Rust one.

use cudarun_ptxgen::syntax::bare;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, Ident, Lifetime, PathArguments, Type};

pub struct SliceType {
    pub element: Type,
    pub lifetime: Option<Lifetime>,
    pub is_mut: bool,
    pub is_optional: bool,
}

impl SliceType {
    pub fn parse(ty: &Type) -> Option<Self> {
        let (ty, is_optional) = without_option(ty);
        let Type::Reference(reference) = bare(ty) else { return None };
        let Type::Slice(slice) = bare(&reference.elem) else { return None };
        Some(Self {
            element: (*slice.elem).clone(),
            lifetime: reference.lifetime.clone(),
            is_mut: reference.mutability.is_some(),
            is_optional,
        })
    }

    /// The launcher's parameter for it.
    pub fn in_launcher(&self, name: &Ident) -> TokenStream {
        let Self { element, lifetime, is_mut, is_optional } = self;
        let mutability = is_mut.then(|| quote!(mut));
        let reference = quote!(&#lifetime #mutability ::cudarun::Slice<#element>);
        if *is_optional {
            quote!(#name: ::core::option::Option<#reference>)
        } else {
            quote!(#name: #reference)
        }
    }
}

/// The `T` of an `Option<T>` and `true`, or any other type and `false`.
pub fn without_option(ty: &Type) -> (&Type, bool) {
    match generic_of(ty) {
        Some((name, inner)) if name == "Option" => (inner, true),
        _ => (ty, false),
    }
}

/// The `Option` and the `T` of `Option<T>`.
pub fn generic_of(ty: &Type) -> Option<(&Ident, &Type)> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last()?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let GenericArgument::Type(inner) = arguments.args.first()? else { return None };
    Some((&last.ident, inner))
}
