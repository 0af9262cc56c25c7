//! Writes the statics that describe a file and its kernels to the runtime.

use cudarun_ptx::abi;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Ident;

use super::bind::Binding;
use super::checks;
use super::code::Code;
use super::declaration::Declaration;
use super::param::Param;
use super::source::{BuildOutput, Source};
use crate::private;

pub fn source(source: &Source, name: &Ident) -> TokenStream {
    let private = private();
    let Source { written, path, interface, files, built } = source;
    let (max_param_bytes, has_variables) =
        (interface.max_param_bytes(), !interface.variables.is_empty());
    let file_names: Vec<_> = (0..files.len()).map(|index| format_ident!("FILE_{index}")).collect();
    let contents = files.iter().map(|file| {
        let (label, absolute) =
            (Literal::byte_string(file.label.as_bytes()), file.absolute.to_string_lossy());
        let mut bytes = quote!(::core::include_bytes!(#absolute));
        if let Some(text) = &file.cleaned {
            let text = Literal::byte_string(text.as_bytes());
            bytes = quote!({ let _ = #bytes; #text });
        }
        quote!(const { &#private::Marked::new(#label, #bytes) }.body())
    });
    let images = files
        .iter()
        .zip(&file_names)
        .flat_map(|(file, bytes)| file.parts.iter().map(move |part| (file, bytes, part)));
    let images = images.map(|(file, bytes, part)| {
        let target = part.target.to_string();
        let format = match (part.is_native, file.is_text) {
            (true, _) => quote!(Native),
            (false, true) => quote!(Ptx),
            (false, false) => quote!(PackedPtx),
        };
        quote!(#private::Image { target: #target, format: #private::Format::#format, bytes: #bytes })
    });
    // `include_bytes!` and `env!` are what make Cargo rebuild when a file or a variable changes.
    let built = built.as_ref().map(|BuildOutput { variable, manifest }| {
        let manifest = manifest.to_string_lossy();
        quote!(
            const _: (&str, &[u8]) = (::core::env!(#variable), ::core::include_bytes!(#manifest));
        )
    });
    quote! {
        const _: &str = #written;
        #built
        #[allow(dead_code)]
        static #name: #private::Source<'static> = {
            #(const #file_names: &[u8] = #contents;)*
            #private::Source {
                path: #path,
                images: &[#(#images),*],
                max_param_bytes: #max_param_bytes,
                has_variables: #has_variables,
            }
        };
    }
}

/// Defines and registers `__KERNELS`, which has one element for each binding.
pub fn kernels(
    declaration: &Declaration,
    bindings: &[Binding<'_>],
    code: &Code<'_>,
    source_name: &Ident,
) -> TokenStream {
    let (private, count) = (private(), bindings.len());
    let kernels = bindings.iter().map(|binding| kernel(declaration, binding, code, source_name));
    quote! {
        static __KERNELS: [::cudarun::Kernel; #count] = [#(#kernels),*];
        #private::inventory::submit!(#private::Registered(&__KERNELS));
    }
}

fn kernel(
    declaration: &Declaration,
    binding: &Binding<'_>,
    code: &Code<'_>,
    source_name: &Ident,
) -> TokenStream {
    let private = private();
    let Binding { instance, kernel, .. } = binding;
    let (scope, name, symbol) =
        (instance.scope(), instance.name(&declaration.name), &kernel.symbol);
    let params =
        declaration.params.iter().zip(&binding.params).map(|(ours, theirs)| param(ours, theirs));
    let triple =
        |extents: Option<[u32; 3]>| optional(extents.map(|[x, y, z]| quote!([#x, #y, #z])));
    let (exact, cluster) = (triple(kernel.exact_block), triple(kernel.cluster));
    let max_threads = optional(kernel.max_block_threads);
    let required = declaration.conditions().fixed_block();
    let allows_large_grid = !declaration.is_safe || declaration.has_large_grid;
    // `safe` promises that it stays inside its buffers, and its file's variables.
    let confined = (declaration.is_safe && code.is_stateless(symbol)).then(|| quote!(.confined()));
    quote! {{
        #scope
        #private::Spec::new(
            #name,
            const { &[#(#params),*] },
            #private::BlockRule {
                exact: #exact,
                max_threads: #max_threads,
                required: [#(#required),*],
                cluster: #cluster,
            },
            #allows_large_grid,
        )
        #confined
        .into_kernel(::core::module_path!(), #symbol, &#source_name)
    }}
}

fn param(ours: &Param, theirs: &abi::Param) -> TokenStream {
    let (private, name, layout) = (private(), ours.label(), checks::layout(ours));
    let (is_slice, address_align, is_read_only) =
        (ours.slice().is_some(), theirs.address_align, ours.is_read_only);
    quote!(#private::Param::new(#name, #layout, #is_slice, #address_align, #is_read_only))
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
