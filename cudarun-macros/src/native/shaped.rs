//! A parameter that is spelt as a `Shaped` or a `ShapedMut`.

use cudarun_ptx::fitting::{Cover, Work};
use cudarun_ptxgen::syntax::bare;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, Ident, PathArguments, Type};

use crate::private;
use crate::slice::without_option;

pub struct ShapedType<'a> {
    pub element: &'a Type,
    pub rank: &'a GenericArgument,
    pub is_mut: bool,
    pub is_optional: bool,
}

impl<'a> ShapedType<'a> {
    pub fn parse(ty: &'a Type) -> Option<Self> {
        let (ty, is_optional) = without_option(ty);
        let Type::Path(path) = bare(ty) else { return None };
        let last = path.path.segments.last()?;
        let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
        let mut arguments =
            arguments.args.iter().filter(|it| !matches!(it, GenericArgument::Lifetime(_)));
        let GenericArgument::Type(element) = arguments.next()? else { return None };
        let (rank, is_mut) = (arguments.next()?, last.ident == "ShapedMut");
        (is_mut || last.ident == "Shaped").then_some(Self { element, rank, is_mut, is_optional })
    }

    /// The launcher's parameter for it.
    pub fn in_launcher(&self, name: &Ident) -> TokenStream {
        let Self { element, rank, is_mut, is_optional } = self;
        let view = if *is_mut { quote!(ShapedViewMut) } else { quote!(ShapedView) };
        let view = quote!(::cudarun::#view<'_, #element, #rank>);
        if *is_optional {
            quote!(#name: ::core::option::Option<#view>)
        } else {
            quote!(#name: #view)
        }
    }

    /// A statement that compiles only if the launcher's view has the rank that the kernel was compiled for.
    pub fn confirm_rank(&self, compiled: usize) -> TokenStream {
        let rank = self.rank;
        quote! {
            let _: ::core::option::Option<::cudarun::ShapedView<'static, (), #rank>> =
                ::core::option::Option::None::<::cudarun::ShapedView<'static, (), #compiled>>;
        }
    }
}

/// What tells a `Spec` of the arrays that `fitted` goes by.
pub fn covering(covers: &[Cover]) -> Option<TokenStream> {
    let private = private();
    let each = covers.iter().map(|Cover { first, rank, work }| {
        let work = match work {
            Work::Items { element_bytes, item_bytes } => {
                quote!(Items { element_bytes: #element_bytes, item_bytes: #item_bytes })
            }
            Work::Tiles { rows, columns } => quote!(Tiles { rows: #rows, columns: #columns }),
        };
        quote!(#private::Cover { first: #first, rank: #rank, work: #private::Work::#work })
    });
    (!covers.is_empty()).then(|| quote!(.covering(&[#(#each),*])))
}
