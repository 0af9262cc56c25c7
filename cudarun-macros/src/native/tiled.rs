//! Describes the forms of a kernel that uses tiles.

use cudarun_ptx::tiles::{MAP_BYTES, Memory, TensorMap};
use cudarun_ptxgen::rust::backend::{Emitted, Tiled};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::private;

/// `kernel` describes some images under a mark, with the `__PARAMS` that are in scope. `own` are the parameters
/// that come before a form's maps.
pub fn description(
    forms: &[Tiled],
    own: &[TokenStream],
    mark: &str,
    kernel: &dyn Fn(&[Emitted], String) -> TokenStream,
) -> TokenStream {
    let (private, count) = (private(), forms.len());
    let layout = quote!(<[::core::primitive::u8; #MAP_BYTES] as ::cudarun::DeviceCopy>::LAYOUT);
    let described = forms.iter().map(|Tiled { form, images, memory, maps, .. }| {
        let kernel = kernel(images, format!("{mark}, in the form {form:?}"));
        let (form, Memory { least, base, stage, most_stages, is_persistent }) = (format_ident!("{form:?}"), memory);
        let params =
            maps.iter().map(|_| quote!(#private::Param::new("a map", #layout, false, 1, false)));
        let maps = maps.iter().map(|TensorMap { param, rank, element_bytes, rows, row_bytes }| {
            quote!(#private::tiles::TensorMap {
                param: #param, rank: #rank, element_bytes: #element_bytes, rows: #rows, row_bytes: #row_bytes,
            })
        });
        quote! {{
            const __PARAMS: &[#private::Param] = &[#(#own,)* #(#params),*];
            #private::TileForm::new(
                #private::tiles::Form::#form,
                #private::tiles::Memory { least: #least, base: #base, stage: #stage, most_stages: #most_stages, is_persistent: #is_persistent },
                &[#(#maps),*],
                #kernel,
            )
        }}
    });
    let bare = kernel(&[], String::new());
    quote! {
        static __FORMS: [#private::TileForm; #count] = [#(#described),*];
        (#bare).with_tile_forms(&__FORMS)
    }
}
