//! Writes the `const` items in which rustc compares each parameter's type with the kernel's.

use cudarun_ptx::abi::{Kind, Type};
use cudarun_ptx::tiles::MAP_BYTES;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::bind::Binding;
use super::declaration::Declaration;
use super::param::{Param, Role};
use crate::{private, spell};

/// One item for each parameter, so that a mistake shared by every instance is one error.
///
/// They are items, as an inline `const` block is not evaluated by `cargo check`.
pub fn all(declaration: &Declaration, bindings: &[Binding<'_>]) -> TokenStream {
    let mut items = TokenStream::new();
    for (index, param) in declaration.params.iter().enumerate() {
        if param.is_map() {
            continue;
        }
        let mut verdicts = TokenStream::new();
        for (instance, binding) in bindings.iter().enumerate() {
            let rust_side = RustSide {
                owner: format!("`{}`", binding.instance.name(&declaration.name)),
                name: &param.name,
                ty: &param.ty,
                layout: layout(param),
                origin: binding.origin(index),
                is_parameter: true,
                forbids_pointers: declaration.is_safe && param.slice().is_none(),
                is_reinterpreted: param.is_reinterpreted,
            };
            let (check, foreign) = (check_name(index, instance), &binding.params[index].ty);
            items.extend(rust_side.define(&check, foreign, binding.instance.scope()));
            verdicts.extend(rust_side.verdict(&check));
            if param.slice().is_none() && !declaration.generics.params.is_empty() {
                let is_cast = is_cast(declaration, index);
                let message = "an enum cannot be a generic argument\nhelp: pass its integer";
                let fail = panic_at(&param.tokens(), quote!(#message));
                verdicts.extend(quote!(if #check.passes_as_enum() && !#is_cast { #fail }));
            }
        }
        items.extend(quote!(const _: () = { #verdicts };));
    }
    items
}

fn check_name(param: usize, instance: usize) -> Ident {
    format_ident!("__CHECK_{param}_{instance}")
}

/// Whether a parameter is an enum that the launcher can cast, which it cannot if the type is generic.
fn is_cast(declaration: &Declaration, index: usize) -> TokenStream {
    let names = spell::free_names(&declaration.params[index].ty);
    if declaration.instances[0].0.iter().any(|argument| names.contains(&argument.param)) {
        return quote!(false);
    }
    let check = check_name(index, 0);
    quote!(#check.passes_as_enum())
}

/// What the kernel is given for a by-value parameter. The cast compiles only if an enum has no fields.
pub fn passed(declaration: &Declaration, index: usize) -> TokenStream {
    let Param { name, ty, .. } = &declaration.params[index];
    let (private, is_cast) = (private(), is_cast(declaration, index));
    let here = Span::call_site().located_at(ty.span());
    let cast = quote_spanned!(here=> |fieldless_enum| fieldless_enum as ::core::primitive::i128);
    quote!(<#private::Choose<{ #is_cast }> as #private::Chosen<#ty>>::pass(#name, #cast))
}

/// The Rust side of a parameter or a variable.
pub struct RustSide<'a> {
    pub owner: String,
    pub name: &'a Ident,
    pub ty: &'a syn::Type,
    pub layout: TokenStream,
    pub origin: String,
    pub is_parameter: bool,
    pub forbids_pointers: bool,
    pub is_reinterpreted: bool,
}

impl RustSide<'_> {
    /// Defines the constant `check`, which sets this beside `foreign`. `scope` has the generic arguments.
    pub fn define(&self, check: &Ident, foreign: &Type, scope: TokenStream) -> TokenStream {
        let Self { owner, name, ty, layout, origin, forbids_pointers, is_reinterpreted, .. } = self;
        let (private, label, declared) = (private(), name.unraw().to_string(), spell::ty(ty));
        let foreign = descriptor(foreign, self.is_parameter);
        quote! {
            const #check: #private::Check<'static> = {
                #scope
                #private::Check {
                    owner: #owner,
                    name: #label,
                    declared: #declared,
                    rust: #layout,
                    foreign: &#foreign,
                    origin: #origin,
                    forbids_pointers: #forbids_pointers,
                    reinterpreted: ::core::option::Option::Some(#is_reinterpreted),
                }
            };
        }
    }

    /// A statement that panics if the two sides of `check` do not match.
    pub fn verdict(&self, check: &Ident) -> TokenStream {
        let Self { name, ty, .. } = self;
        let fail = panic_at(&quote!(#name: #ty), quote!("{}", __message.as_str()));
        quote!(if let ::core::option::Option::Some(__message) = #check.error() { #fail })
    }
}

/// An expression for a parameter's `Layout`.
pub fn layout(param: &Param) -> TokenStream {
    if param.is_map() {
        return quote!(<[::core::primitive::u8; #MAP_BYTES] as ::cudarun::DeviceCopy>::LAYOUT);
    }
    if matches!(param.role, Role::Image) {
        return quote!(<::core::primitive::u64 as ::cudarun::DeviceCopy>::LAYOUT);
    }
    let Some(slice) = param.slice() else { return by_value_layout(&param.ty) };
    let (private, element) = (private(), &slice.element);
    let layout = quote_spanned!(element.span()=> <#element as ::cudarun::DeviceCopy>::LAYOUT);
    quote!(const { &#private::Layout::of::<::core::primitive::u64>("slice", #private::Form::Pointer(#layout)) })
}

fn by_value_layout(ty: &syn::Type) -> TokenStream {
    let private = private();
    quote!({
        #[allow(unused_imports)]
        use #private::ByValue as _;
        #private::Probe::<#ty>::LAYOUT
    })
}

/// A call's span runs from its first token to its last, so these two underline all of `tokens`.
fn panic_at(tokens: &TokenStream, message: TokenStream) -> TokenStream {
    let mut spans = tokens.clone().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let mut call = quote_spanned!(first=> ::core::panic!);
    call.extend(quote_spanned!(spans.last().unwrap_or(first)=> (#message)));
    call
}

fn descriptor(ty: &Type, is_parameter: bool) -> TokenStream {
    let private = private();
    let number = |value: u64| Literal::u64_unsuffixed(value).into_token_stream();
    let optional = |value: Option<u64>| match value.map(number) {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    };
    let kind = match &ty.kind {
        Kind::Unknown => quote!(Unknown),
        Kind::Named => quote!(Named),
        Kind::Bits => quote!(Bits),
        Kind::Word => quote!(Word),
        Kind::Integer => quote!(Integer),
        Kind::Signed => quote!(Signed),
        Kind::Unsigned => quote!(Unsigned),
        Kind::Bool => quote!(Bool),
        Kind::Float => quote!(Float),
        Kind::BrainFloat => quote!(BrainFloat),
        Kind::Pointer { pointee, .. } => {
            let pointee = descriptor(pointee, false);
            quote!(Pointer(&#pointee))
        }
        Kind::Array(element, len) => {
            let (element, len) = (descriptor(element, false), number(*len));
            quote!(Array(&#element, #len))
        }
        Kind::Struct(fields) => {
            let fields = fields.iter().map(|field| {
                let (name, offset, ty) =
                    (&field.name, number(field.offset), descriptor(&field.ty, false));
                quote!(#private::ForeignField { name: #name, offset: #offset, ty: &#ty })
            });
            quote!(Struct(&[#(#fields),*]))
        }
    };
    let (spelling, in_rust) = (&ty.spelling, ty.advice(is_parameter));
    let (size, align) = (optional(ty.size), optional(ty.align));
    quote! {
        #private::Foreign {
            spelling: #spelling,
            in_rust: #in_rust,
            size: #size,
            align: #align,
            kind: #private::ForeignKind::#kind,
        }
    }
}
