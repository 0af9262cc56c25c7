//! `#[derive(DeviceCopy)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Generics, Member, Meta, parse_quote};

use crate::launcher::local;
use crate::{private, spell};

pub fn expand(item: &DeriveInput) -> TokenStream {
    let name = &item.ident;
    // Beside an error there is still an impl, so that one mistake gives one message.
    let (body, beside) = match (fields(item), &item.data) {
        (Ok(fields), Data::Union(_)) => (union_layout(item), Some(proof_of_union(item, &fields))),
        (Ok(fields), _) => (layouts(item, &fields), None),
        (Err(error), _) => (TokenStream::new(), Some(error.into_compile_error())),
    };
    let generics = with_bounds(item);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    // A list of unrelated structs would not help with a type that lacks the trait.
    let unlisted = item.generics.params.is_empty().then(|| quote!(#[diagnostic::do_not_recommend]));
    quote! {
        #beside
        // Sound, since the layout names each field's own impl and leaves the padding out.
        #[automatically_derived]
        #unlisted
        unsafe impl #impl_generics ::cudarun::DeviceCopy for #name #type_generics #where_clause {
            #body
        }
    }
}

fn fields(item: &DeriveInput) -> syn::Result<Fields> {
    let refuse = |message: &str| Err(Error::new(item.ident.span(), message));
    match &item.data {
        Data::Enum(_) => refuse(
            "an enum cannot be `DeviceCopy`, because a kernel may write a value that is none of \
             its variants\n\
             help: a fieldless enum is passed by value with no derive; in a buffer or a struct, \
             store its integer",
        ),
        Data::Union(data) if item.generics.params.is_empty() && has_fixed_layout(item) => {
            Ok(Fields::Named(data.fields.clone()))
        }
        Data::Union(_) => refuse(
            "a `DeviceCopy` union needs `#[repr(C)]` and no generic parameters\n\
             help: add `#[repr(C)]` above the union, and write its fields' types out",
        ),
        Data::Struct(_) if item.generics.lifetimes().next().is_some() => refuse(
            "a `DeviceCopy` struct cannot borrow, because a kernel cannot reach host memory\n\
             help: hold a `DevicePtr` in place of a reference",
        ),
        Data::Struct(data) if data.fields.is_empty() || has_fixed_layout(item) => {
            Ok(data.fields.clone())
        }
        Data::Struct(_) => refuse(
            "a `DeviceCopy` struct needs `#[repr(C)]`, or Rust may reorder its fields\n\
             help: add `#[repr(C)]` above the struct",
        ),
    }
}

fn has_fixed_layout(item: &DeriveInput) -> bool {
    item.attrs.iter().any(|attr| match &attr.meta {
        Meta::List(list) if list.path.is_ident("repr") => {
            spell::free_names(&list.tokens).iter().any(|word| word == "C" || word == "transparent")
        }
        _ => false,
    })
}

/// Bounds go on the fields' types, so that a parameter that is only a marker needs none.
fn with_bounds(item: &DeriveInput) -> Generics {
    let mut generics = item.generics.clone();
    if generics.params.is_empty() {
        return generics;
    }
    let predicates = &mut generics.make_where_clause().predicates;
    let marker = quote!(::core::marker);
    predicates.push(parse_quote!(Self: #marker::Copy + #marker::Send + #marker::Sync + 'static));
    let Ok(fields) = fields(item) else { return generics };
    for ty in fields.iter().map(|field| &field.ty) {
        let names = spell::free_names(ty);
        let is_generic = item.generics.type_params().any(|param| names.contains(&param.ident));
        // A bound on a pointer to this very struct would never be proved.
        let is_recursive = names.iter().any(|name| *name == item.ident || name == "Self");
        if is_generic && !is_recursive {
            predicates.push(parse_quote!(#ty: ::cudarun::DeviceCopy));
        }
    }
    generics
}

fn layouts(item: &DeriveInput, fields: &Fields) -> TokenStream {
    let (private, name) = (private(), item.ident.unraw().to_string());
    let proof = proof_of_fields(fields);
    let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
        let name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let ty = &field.ty;
        let layout = quote_spanned!(ty.span()=> <#ty as ::cudarun::DeviceCopy>::LAYOUT);
        let offset = quote!(::core::mem::offset_of!(Self, #member));
        quote!(#private::Field { name: #name, offset: #offset, layout: #layout })
    });
    quote! {
        const LAYOUT: &'static #private::Layout =
            &#private::Layout::of::<Self>(#name, #private::Form::Struct(&[#(#fields),*]));
        const OUTLINE: &'static #private::Layout = {
            #proof
            &#private::Layout::of::<Self>(#name, #private::Form::Opaque)
        };
    }
}

fn union_layout(item: &DeriveInput) -> TokenStream {
    let (private, name) = (private(), item.ident.unraw().to_string());
    quote!(const LAYOUT: &'static #private::Layout = &#private::Layout::of::<Self>(#name, #private::Form::Opaque);)
}

/// Compiles only if a write to any of these fields sets all of the union's bytes.
fn proof_of_union(item: &DeriveInput, fields: &Fields) -> TokenStream {
    let (union, private) = (&item.ident, private());
    let each = fields.iter().map(|syn::Field { ident, ty, .. }| {
        quote_spanned! {ty.span()=>
            let _: fn(#ty) -> #union = |#ident| #union { #ident };
            let layout: &#private::Layout = <#ty as ::cudarun::DeviceCopy>::LAYOUT;
            ::core::assert!(
                layout.size == ::core::mem::size_of::<#union>() && !layout.has_padding && !layout.has_pointer,
                "each field of a `DeviceCopy` union must set all of its bytes, and hold no pointer\nhelp: make this field as large as the union, with no padding"
            );
        }
    });
    quote!(const _: () = { #(#each)* };)
}

/// Compiles only if the struct has just these fields. An attribute below the derive may change them.
fn proof_of_fields(fields: &Fields) -> TokenStream {
    let (types, members) = (fields.iter().map(|field| &field.ty), fields.members());
    let values: Vec<_> = (0..fields.len()).map(|index| local(&format!("field_{index}"))).collect();
    quote!(let _: fn(#(#types),*) -> Self = |#(#values),*| Self { #(#members: #values),* };)
}
