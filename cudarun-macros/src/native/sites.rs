//! Writes the table from which the host formats a kernel's panics and prints.

use cudarun_ptxgen::rust::front::{Message, Prim, Shape, identifier};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::compile::Built;
use crate::private;

/// An expression for a `&'static [Site]`.
pub fn table(built: &Built) -> TokenStream {
    let (private, mut messages) = (private(), Vec::<&Message>::new());
    let sites: Vec<_> = built
        .sites
        .iter()
        .map(|(place, message)| {
            let index = messages.iter().position(|known| *known == message).unwrap_or_else(|| {
                messages.push(message);
                messages.len() - 1
            });
            let (file, line, column, message) =
                (&*place.file, place.line, place.column, format_ident!("message_{index}"));
            quote!(#private::Site { file: #file, line: #line, column: #column, message: #message })
        })
        .collect();
    let functions = messages.iter().enumerate().map(|(index, message)| {
        let (name, Message { format, args, .. }) = (format_ident!("message_{index}"), message);
        let mut next = 0;
        let values: Vec<_> = args.iter().map(|it| rebuilt(&it.1, &mut next, &built.texts)).collect();
        let counts = message.counts().into_iter().filter_map(|index| values.get(index));
        let names = args.iter().map(|(name, _)| {
            name.as_ref().map(|name| identifier(name, Span::call_site())).map(|name| quote!(#name =))
        });
        quote! {
            fn #name(__values: &#private::Values, __to: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #(#private::check_count(#counts, #format, __to)?;)*
                ::core::write!(__to, #format, #(#names #values),*)
            }
        }
    });
    quote!({ #(#functions)* &[#(#sites),*] })
}

/// An expression for a value whose scalars start at `next`.
fn rebuilt(shape: &Shape, next: &mut usize, texts: &[String]) -> TokenStream {
    let mut bits = || {
        let index = std::mem::replace(next, *next + 1);
        quote!(__values[#index])
    };
    let core = quote!(::core::primitive);
    match shape {
        Shape::Prim(prim) => match (prim, bits(), format_ident!("{}", prim.name())) {
            (Prim::Bool, bits, _) => quote!((#bits & 1 == 1)),
            (Prim::F32 | Prim::F64, bits, name) => quote!(#core::#name::from_bits(#bits as _)),
            (Prim::I128 | Prim::U128, low, name) => {
                let high = bits();
                quote!(((#high as #core::#name) << 64 | #low as #core::#name))
            }
            (_, bits, name) => quote!((#bits as #core::#name)),
        },
        Shape::NarrowFloat(name) => {
            let module = if name.ends_with("f16") { quote!(half) } else { quote!(device) };
            let (name, bits) = (format_ident!("{}", &**name), bits());
            quote!(::cudarun::#module::#name::from_bits(#bits as _))
        }
        Shape::Text => {
            let (private, bits) = (private(), bits());
            quote!(#private::text(&[#(#texts),*], #bits))
        }
        Shape::Option(inner) => {
            let (tag, inner) = (bits(), rebuilt(inner, next, texts));
            quote!(if #tag & 1 == 1 { ::core::option::Option::Some(#inner) } else { ::core::option::Option::None })
        }
        Shape::Tuple(parts) => {
            let parts = parts.iter().map(|part| rebuilt(part, next, texts));
            quote!((#(#parts,)*))
        }
        Shape::Array(element, len) => {
            let elements = (0..*len).map(|_| rebuilt(element, next, texts));
            quote!([#(#elements),*])
        }
    }
}
