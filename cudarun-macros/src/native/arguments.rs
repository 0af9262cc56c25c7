//! The part of a launcher that turns its arguments into the values that the driver takes.

use cudarun_ptxgen::rust::front::{Passing, Staging};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

use super::compile::Built;
use super::launcher::Param;
use crate::launcher::local;
use crate::private;

/// Where one of the kernel's values is.
#[derive(Clone, PartialEq)]
enum Place {
    /// A variable that describes a buffer.
    Borrowed(Ident),
    /// A variable that an argument is moved to.
    Moved(Ident),
    /// So many bytes into the packer.
    Packed(usize),
}

#[derive(Default)]
pub struct Arguments {
    /// Statements that leave the arguments to be used again.
    pub borrowing: TokenStream,
    /// Those that may consume them.
    pub moving: TokenStream,
    /// The values of each instance.
    lists: Vec<Vec<Place>>,
}

impl Arguments {
    pub fn new(params: &[Param<'_>], all: &[Built]) -> Self {
        let lists = vec![Vec::new(); all.len()];
        let mut this = Self { borrowing: packing(params, all), lists, ..Self::default() };
        for (index, Param { name, .. }) in params.iter().enumerate() {
            match all[0].passing[index] {
                Passing::Slice { is_optional, rank, .. } => {
                    this.add_buffer((index, name), is_optional, rank.is_some(), all);
                }
                Passing::Packed(_) => {
                    for (list, built) in this.lists.iter_mut().zip(all) {
                        let pieces = built.passing[index].pieces().iter();
                        list.extend(pieces.map(|piece| Place::Packed(piece.start as usize)));
                    }
                }
                ref passing => {
                    let value = local(&format!("value_{index}"));
                    let cast =
                        matches!(passing, Passing::Enum).then(|| quote!(as ::core::primitive::i64));
                    this.moving.extend(quote!(let #value = #name #cast;));
                    this.lists.iter_mut().for_each(|list| list.push(Place::Moved(value.clone())));
                }
            }
        }
        this
    }

    fn add_buffer(
        &mut self,
        (index, name): (usize, &Ident),
        is_optional: bool,
        is_shaped: bool,
        all: &[Built],
    ) {
        // Instances may differ in an array's rank, and one with a lower rank takes fewer of its values.
        let words = |built: &Built| match built.passing[index] {
            Passing::Slice { rank: Some(rank), .. } => 2 * rank - 1,
            _ => 0,
        };
        let (private, most) = (private(), all.iter().map(words).max().unwrap_or(0));
        let count = quote!(#private::SliceArg::count(&#name));
        let mut values: Vec<_> =
            is_optional.then(|| quote!(#count.is_some())).into_iter().collect();
        values.push(quote!(#private::SliceArg::address(&#name)));
        values.extend((!is_shaped).then(|| quote!(#count.unwrap_or(0))));
        values.extend((0..most).map(|word| quote!(#private::ShapedArg::word(&#name, #word))));
        let names: Vec<_> =
            (0..values.len()).map(|at| local(&format!("value_{index}_{at}"))).collect();
        self.borrowing.extend(quote!(#(let #names = #values;)*));
        for (list, built) in self.lists.iter_mut().zip(all) {
            let own = &names[..names.len() + words(built) - most];
            list.extend(own.iter().cloned().map(Place::Borrowed));
        }
    }

    /// The list of the values' addresses, with a spare slot. Until the arguments `are_moved`, it has only the buffers'.
    pub fn addresses(&self, are_moved: bool) -> TokenStream {
        let (private, kernel, packer) = (private(), local("kernel"), local("packer"));
        let address = |place: &Place| match place {
            Place::Moved(_) if !are_moved => quote!(::core::ptr::null()),
            Place::Borrowed(name) | Place::Moved(name) => quote!(#private::value(&#name)),
            Place::Packed(at) => quote!(#packer.piece(#at)),
        };
        let addresses = |list: &[Place]| {
            let each = list.iter().map(address);
            quote!(&mut [#(#each,)* ::core::ptr::null()])
        };
        let others = self.lists.iter().enumerate().filter(|(_, list)| **list != self.lists[0]);
        let others = others.map(|(index, list)| {
            let own = addresses(list);
            quote!(if ::core::ptr::eq(#kernel, &__KERNELS[#index]) { #own } else)
        });
        let first = addresses(&self.lists[0]);
        quote!(#(#others)* { #first })
    }
}

/// Statements that hand the grouped arguments to a packer, if there are any.
fn packing(params: &[Param<'_>], all: &[Built]) -> TokenStream {
    let (private, launch, kernel, packer) =
        (private(), local("launch"), local("kernel"), local("packer"));
    let (mut staging, mut parts) = (TokenStream::new(), TokenStream::new());
    for (name, grouped) in params.iter().filter_map(|it| Some((&it.name, it.grouped.as_ref()?))) {
        staging.extend(match grouped.staging {
            Staging::None => quote!(),
            Staging::Input => quote!(let #name = ::cudarun::Input::stage(#name, &#launch)?;),
            Staging::Buffers(false) => quote!(let #name = #private::borrow_all(#name);),
            Staging::Buffers(true) => quote!(let #name = #private::borrow_all_mut(#name);),
        });
        let packing = &grouped.packing;
        parts.extend(quote!({ let (__part, __to) = (&#name, &mut #packer); #packing }));
    }
    if parts.is_empty() {
        return parts;
    }
    let tables = (0..all.len()).map(|instance| {
        let slots = params.iter().filter_map(|it| it.slots.get(instance)).flatten();
        quote!(&[#(#slots),*])
    });
    let pieces = all.iter().flat_map(|built| &built.passing).flat_map(Passing::pieces);
    let (count, bytes) = (all.len(), pieces.map(|piece| piece.end as usize).max().unwrap_or(0));
    // The `unsafe` is sound: the slots, the packing and the launcher's types are all made from the same parts.
    quote! {
        static __SLOTS: [&[#private::Slot]; #count] = [#(#tables),*];
        #staging
        let mut #packer = unsafe { #private::Packer::new(#kernel, &__KERNELS, &__SLOTS, #bytes) };
        #parts
        #packer.finish(&#launch)?;
    }
}
