//! Writes the table from which the host formats a kernel's panics and prints.

use cudarun_ptxgen::rust::front::{Message, Prim, Record, Shape, identifier};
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
        let mut reader = Reader { next: 0, is_packed: message.is_packed, texts: &built.texts };
        let values: Vec<_> = args.iter().map(|it| reader.value(&it.1)).collect();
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

/// Goes through the values of a record.
struct Reader<'a> {
    next: usize,
    is_packed: bool,
    texts: &'a [String],
}

impl Reader<'_> {
    /// A `u64` whose low bits are the next number's, which has 64 if it `is_long`.
    fn bits(&mut self, is_long: bool) -> TokenStream {
        let index = self.next;
        self.next += 1;
        if !self.is_packed {
            return quote!(__values[#index]);
        }
        let (word, shift) = (index / 2, index as u32 % 2 * 32);
        let high = is_long.then(|| self.bits(false)).into_iter();
        quote!((__values[#word] >> #shift & 0xffff_ffff #(| #high << 32)*))
    }

    fn number(&mut self, prim: Prim) -> TokenStream {
        let (bits, name) = (self.bits(prim.bits() >= 64), format_ident!("{}", prim.name()));
        let ty = quote!(::core::primitive::#name);
        match prim {
            Prim::Bool => quote!((#bits & 1 == 1)),
            Prim::Char => quote!(#ty::from_u32(#bits as _).unwrap_or('?')),
            Prim::F32 | Prim::F64 => quote!(#ty::from_bits(#bits as _)),
            Prim::I128 | Prim::U128 => {
                let high = self.bits(true);
                quote!(((#high as #ty) << 64 | #bits as #ty))
            }
            _ => quote!((#bits as #ty)),
        }
    }

    /// An expression for the next value, or for one that is formatted as that is.
    fn value(&mut self, shape: &Shape) -> TokenStream {
        let private = private();
        match shape {
            Shape::Prim(prim) => self.number(*prim),
            Shape::NarrowFloat(name) => {
                let module = if name.ends_with("f16") { quote!(half) } else { quote!(device) };
                let (name, bits) = (format_ident!("{}", &**name), self.bits(false));
                quote!(::cudarun::#module::#name::from_bits(#bits as _))
            }
            Shape::Text => {
                let (bits, texts) = (self.bits(true), self.texts);
                quote!(#private::text(&[#(#texts),*], #bits))
            }
            Shape::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.value(part));
                quote!((#(#parts,)*))
            }
            Shape::Array(element, len) => {
                let elements = (0..*len).map(|_| self.value(element));
                // Each closure has a type of its own.
                match **element {
                    Shape::Prim(_) => quote!([#(#elements),*]),
                    _ => quote!([#(&#elements as &dyn ::core::fmt::Debug),*]),
                }
            }
            Shape::Range(prim) => {
                let (start, end) = (self.number(*prim), self.number(*prim));
                quote!((#start..#end))
            }
            Shape::Struct(record) => {
                let written = self.record(record);
                quote!(#private::Shown(|__to: &mut ::core::fmt::Formatter<'_>| #written))
            }
            Shape::Mirrored(Record { name, fields }) => {
                let parts = fields.iter().map(|(_, shape)| self.value(shape));
                let names = fields.iter().flat_map(|it| &it.0).map(|it| format_ident!("{}", &**it));
                let (ty, make) =
                    (format_ident!("{}", &**name), format_ident!("{}", name.to_lowercase()));
                match &**name {
                    "Complex" => quote!((::cudarun::num_complex::Complex { #(#names: #parts),* })),
                    name if name.contains("Affine") => {
                        quote!((::cudarun::glam::#ty { #(#names: #parts),* }))
                    }
                    // With SIMD the others have no fields.
                    _ => quote!(::cudarun::glam::#make(#(#parts),*)),
                }
            }
            Shape::Enum(tag, variants) => {
                let end = self.next + shape.width(self.is_packed);
                let (tag, start) = (self.number(*tag), self.next);
                let arms = variants.iter().map(|(tag, record)| {
                    self.next = if self.is_packed { start } else { self.next };
                    let written = self.record(record);
                    quote!(#tag => #written,)
                });
                let arms: TokenStream = arms.collect();
                self.next = end;
                quote!(#private::Shown(|__to: &mut ::core::fmt::Formatter<'_>| {
                    match #tag as ::core::primitive::u64 { #arms _ => __to.write_str("?") }
                }))
            }
        }
    }

    /// Writes it to `__to` as `#[derive(Debug)]` does.
    fn record(&mut self, Record { name, fields }: &Record) -> TokenStream {
        let is_named = fields.iter().any(|(name, _)| name.is_some());
        let (start, name) =
            (if is_named { quote!(debug_struct) } else { quote!(debug_tuple) }, &**name);
        let fields = fields.iter().map(|(name, shape)| {
            let (name, value) = (name.as_deref().into_iter(), self.value(shape));
            quote!(.field(#(#name,)* &#value))
        });
        quote!(__to.#start(#name) #(#fields)* .finish())
    }
}
