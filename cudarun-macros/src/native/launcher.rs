//! Writes a Rust kernel's launcher, and the statics that hold its PTX.

use cudarun_ptx::precondition::Step;
use cudarun_ptxgen::rust::backend::Emitted;
use cudarun_ptxgen::rust::front::Passing;
use cudarun_ptxgen::syntax::bare;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Error, FnArg, Ident, ItemFn, Pat, ReturnType, Safety, Type};

use super::compile::Built;
use super::shaped::{self, ShapedType};
use super::{sites, tiled};
use crate::launcher::{choose_instance, local};
use crate::private;
use crate::slice::SliceType;

pub struct Param<'a> {
    name: Ident,
    ty: &'a Type,
    slice: Option<SliceType>,
    shaped: Option<ShapedType<'a>>,
}

/// `is_on` tells whether `cfg` keeps a parameter.
pub fn params<'a>(
    function: &'a ItemFn,
    is_on: &dyn Fn(&[Attribute]) -> bool,
    all: &[Built],
) -> Vec<Param<'a>> {
    let typed = function
        .sig
        .inputs
        .iter()
        .filter_map(|input| if let FnArg::Typed(it) = input { Some(it) } else { None });
    typed
        .filter(|it| is_on(&it.attrs))
        .enumerate()
        .map(|(index, it)| {
            let name = if let Pat::Ident(pat) = &*it.pat {
                pat.ident.clone()
            } else {
                local(&format!("argument_{index}"))
            };
            // The launcher borrows a buffer only for the call, whatever the body's lifetime.
            let slice = SliceType::parse(&it.ty).map(|slice| SliceType { lifetime: None, ..slice });
            // The user may have a struct of that name.
            let is_array = |built: &Built| matches!(built.passing[index], Passing::Slice { .. });
            let shaped = ShapedType::parse(&it.ty).filter(|_| all.first().is_none_or(is_array));
            Param { name, ty: &it.ty, slice, shaped }
        })
        .collect()
}

pub fn check_signature(function: &ItemFn) -> syn::Result<()> {
    let signature = &function.sig;
    if let Some(FnArg::Receiver(receiver)) = signature.inputs.first() {
        return Err(Error::new_spanned(
            receiver,
            "a kernel has no `self`\nhelp: make it a free function",
        ));
    }
    match &signature.output {
        ReturnType::Type(_, ty) if !matches!(bare(ty), Type::Tuple(unit) if unit.elems.is_empty()) => {
            Err(Error::new_spanned(
                ty,
                "a kernel returns nothing, as it runs on many threads\nhelp: write the results to a `&mut [T]`",
            ))
        }
        _ if signature.asyncness.is_some() => Err(Error::new_spanned(
            signature.asyncness,
            "a kernel is not `async`: its launcher returns at once\nhelp: await `stream.done()`",
        )),
        _ => Ok(()),
    }
}

/// One launcher passes every instance's arguments, and goes by how the types are spelt.
pub fn check_passing(params: &[Param<'_>], all: &[Built]) -> syn::Result<()> {
    for (index, param) in params.iter().enumerate() {
        let kinds = || all.iter().map(|built| built.passing[index]);
        let shaped = |passing| match passing {
            Passing::Slice { rank: Some(_), is_mutable, is_optional, .. } => {
                Some((is_mutable, is_optional))
            }
            _ => None,
        };
        let spelt = param.shaped.as_ref().map(|it| (it.is_mut, it.is_optional));
        let message = if kinds().any(|it| shaped(it) != spelt) {
            "the launcher must see that this has a shape\nhelp: write it as `Shaped<T, D>` or `ShapedMut<T, D>`, with no alias"
        } else if kinds()
            .any(|it| matches!(it, Passing::Slice { rank: None, .. }) != param.slice.is_some())
        {
            "the launcher must see that this is a slice\nhelp: write it as `&[T]` or `&mut [T]`, with no alias"
        } else if kinds().any(|it| it == Passing::Enum) && kinds().any(|it| it != Passing::Enum) {
            "this is an enum in only some instances\nhelp: pass its integer"
        } else {
            continue;
        };
        return Err(Error::new_spanned(param.ty, message));
    }
    Ok(())
}

/// With no instances it stands in for a kernel that has an error.
pub fn launcher(
    function: &ItemFn,
    attrs: &[&Attribute],
    params: &[Param<'_>],
    all: &[Built],
) -> TokenStream {
    let (vis, name, launch) = (&function.vis, &function.sig.ident, local("launch"));
    let safety = matches!(function.sig.safety, Safety::Unsafe(_)).then(|| quote!(unsafe));
    // Instances are told apart by `TypeId`.
    let mut generics = function.sig.generics.clone();
    generics.type_params_mut().for_each(|param| param.bounds.push(syn::parse_quote!('static)));
    let where_clause = &generics.where_clause;
    let declared = params.iter().map(|Param { name, ty, slice, shaped }| match (slice, shaped) {
        (Some(slice), _) => slice.in_launcher(name),
        (_, Some(shaped)) => shaped.in_launcher(name),
        _ => quote!(#name: #ty),
    });
    let body = if all.is_empty() {
        quote!(::core::panic!("this kernel did not compile"))
    } else {
        body(name, params, all)
    };
    quote! {
        #(#attrs)*
        #[allow(non_snake_case, unused_variables, clippy::too_many_arguments, clippy::multiple_bound_locations, clippy::used_underscore_binding, clippy::needless_pass_by_value)]
        #vis #safety fn #name #generics(#launch: ::cudarun::Launch<'_>, #(#declared),*) -> ::cudarun::Result<()>
        #where_clause
        {
            #body
        }
    }
}

fn body(name: &Ident, params: &[Param<'_>], all: &[Built]) -> TokenStream {
    let (private, launch, kernel, plan, values) =
        (private(), local("launch"), local("kernel"), local("plan"), local("values"));
    let (count, kernels) = (all.len(), all.iter().map(|built| description(name, params, built)));
    let choice = choose_instance(all.iter().map(|built| &built.instance), "kernel");
    let (bindings, addresses) = arguments(params, all);
    let claims = params.iter().filter(|param| param.slice.is_some() || param.shaped.is_some()).map(
        |Param { name, .. }| {
            let label = name.unraw().to_string();
            quote!(#private::SliceArg::claim(&#name, #label))
        },
    );
    // The `unsafe` is sound: each value is as the compiled kernel takes it, which rustc has confirmed, and
    // the kernel checks its indices, unless the launcher is an `unsafe fn` too.
    let (planning, queueing) = if all.iter().any(|built| !built.tiled.is_empty()) {
        // Which code it needs depends on the arguments.
        (quote!(), quote!(#private::launch_tiled(#kernel, &#launch, #values, &mut [#(#claims),*])))
    } else {
        let planning = quote! {
            let ::core::option::Option::Some(#plan) = #private::Plan::new(#kernel, &#launch)? else {
                return ::core::result::Result::Ok(());
            };
        };
        let claims = quote!(&mut [#(#claims,)* #plan.module_claim()]);
        (planning, quote!(#plan.launch_compiled(#kernel, #values, #claims)))
    };
    quote! {
        static __KERNELS: [::cudarun::Kernel; #count] = [#(#kernels),*];
        #private::inventory::submit!(#private::Registered(&__KERNELS));
        let #kernel = #choice;
        #planning
        #bindings
        let #values: &mut [_] = #addresses;
        unsafe { #queueing }
    }
}

/// Statements that give each value a name, and the list of their addresses, with a spare slot.
fn arguments(params: &[Param<'_>], all: &[Built]) -> (TokenStream, TokenStream) {
    let (private, mut bindings) = (private(), TokenStream::new());
    let mut lists = vec![Vec::new(); all.len()];
    for (index, Param { name, .. }) in params.iter().enumerate() {
        // Instances may differ in an array's rank, and one with a lower rank takes fewer of its values.
        let words = |built: &Built| match built.passing[index] {
            Passing::Slice { rank: Some(rank), .. } => 2 * rank - 1,
            _ => 0,
        };
        let most = all.iter().map(words).max().unwrap_or(0);
        let values = match all[0].passing[index] {
            Passing::Slice { is_optional, rank, .. } => {
                let count = quote!(#private::SliceArg::count(&#name));
                let presence = is_optional.then(|| quote!(#count.is_some()));
                let mut values: Vec<_> = presence.into_iter().collect();
                values.push(quote!(#private::SliceArg::address(&#name)));
                values.extend(rank.is_none().then(|| quote!(#count.unwrap_or(0))));
                values
                    .extend((0..most).map(|word| quote!(#private::ShapedArg::word(&#name, #word))));
                values
            }
            Passing::Enum => vec![quote!((#name as ::core::primitive::i64))],
            _ => vec![quote!(#name)],
        };
        let names: Vec<_> =
            (0..values.len()).map(|at| local(&format!("value_{index}_{at}"))).collect();
        bindings.extend(quote!(#(let #names = #values;)*));
        for (list, built) in lists.iter_mut().zip(all) {
            list.extend_from_slice(&names[..names.len() + words(built) - most]);
        }
    }
    let addresses =
        |list: &[Ident]| quote!(&mut [#(#private::value(&#list),)* ::core::ptr::null()]);
    let (kernel, first) = (local("kernel"), addresses(&lists[0]));
    let others =
        lists.iter().enumerate().filter(|(_, list)| **list != lists[0]).map(|(index, list)| {
            let own = addresses(list);
            quote!(if ::core::ptr::eq(#kernel, &__KERNELS[#index]) { #own } else)
        });
    (bindings, quote!(#(#others)* { #first }))
}

fn description(name: &Ident, params: &[Param<'_>], built: &Built) -> TokenStream {
    let Built { instance, symbol, bounds, images, passing, param_bytes, .. } = built;
    let (private, scope, label, file) =
        (private(), instance.scope(), instance.name(name), name.span().unwrap().file());
    let described: Vec<_> = params.iter().zip(passing).flat_map(|(param, passing)| {
        let layouts = match *passing {
            Passing::Bool => vec![quote!(#private::Probe::<::core::primitive::bool>::LAYOUT)],
            Passing::Enum => vec![word()],
            Passing::Value { size, align } => vec![confirmed(param.ty, size, align)],
            Passing::Slice { is_optional, rank, size, align, .. } => {
                let element = param.slice.as_ref().map(|it| &it.element).or(param.shaped.as_ref().map(|it| it.element));
                let (element, word) = (confirmed(element.unwrap_or(param.ty), size, align), word());
                let same_rank = param.shaped.as_ref().zip(rank).map(|(shaped, rank)| shaped.confirm_rank(rank));
                let presence = is_optional.then(|| quote!(<::core::primitive::u8 as ::cudarun::DeviceCopy>::LAYOUT));
                let address = quote!({ #element; #same_rank #word });
                presence.into_iter().chain([address]).chain(vec![word; 2 * rank.unwrap_or(1) - 1]).collect()
            }
        };
        let label = param.name.unraw().to_string();
        layouts.into_iter().map(move |layout| quote!(::cudarun::__private::Param::new(#label, #layout, false, 1, false)))
    }).collect();
    let exact = bounds.block.map_or(
        quote!(::core::option::Option::None),
        |[x, y, z]| quote!(::core::option::Option::Some([#x, #y, #z])),
    );
    let covering = shaped::covering(&images.covers);
    let every_image = || {
        let plain = images.general.iter().chain(images.speculative.iter().flat_map(|it| &it.0));
        plain.chain(built.tiled.iter().flat_map(|it| &it.images))
    };
    // A launch is planned before its form is chosen.
    let syncing = every_image().any(|image| image.syncs_grid).then(|| quote!(.syncing_grid()));
    let kernel = |images: &[Emitted], mark: String| {
        let reporting = images.first().is_some_and(|it| it.reports).then(|| {
            let prints = built.sites.iter().any(|(_, message)| !message.is_panic);
            quote!(.reporting(__SITES, #prints))
        });
        let images = images.iter().map(|image| {
            let [mark, ptx] = [&mark, &image.ptx].map(|text| Literal::byte_string(text.as_bytes()));
            let target = image.target.to_string();
            quote!(#private::Image {
                target: #target,
                format: #private::Format::Ptx,
                bytes: const { &#private::Marked::new(#mark, #ptx) }.body(),
            })
        });
        quote! {{
            static __SOURCE: #private::Source<'static> = #private::Source {
                path: #file,
                images: &[#(#images),*],
                max_param_bytes: #param_bytes,
                has_variables: false,
            };
            #private::Spec::new(#label, __PARAMS, #private::BlockRule::exactly(#exact), true)
                #reporting
                #covering
                #syncing
                .into_kernel(::core::module_path!(), #symbol, &__SOURCE)
        }}
    };
    let mark = format!("{label} in {file}");
    let first = match &images.speculative {
        _ if !built.tiled.is_empty() => {
            tiled::description(&built.tiled, &described, &mark, &kernel)
        }
        None => kernel(&images.general, mark),
        Some((speculative, steps)) => {
            let general = kernel(&images.general, format!("{mark}, for any launch"));
            let (speculative, steps) = (kernel(speculative, mark), steps.iter().map(step));
            quote! {
                static __GENERAL: ::cudarun::Kernel = #general;
                (#speculative).assuming(&[#(#private::Step::#steps),*], &__GENERAL)
            }
        }
    };
    let sites = every_image().any(|image| image.reports).then(|| {
        let table = sites::table(built);
        quote!(const __SITES: &[#private::Site] = #table;)
    });
    quote! {{
        #scope
        const __PARAMS: &[#private::Param] = &[#(#described),*];
        #sites
        #first
    }}
}

/// A step is only numbers, so it prints as Rust.
fn step(step: &Step) -> TokenStream {
    format!("{step:?}").parse().expect("the tokens of a variant")
}

fn word() -> TokenStream {
    quote!(<::core::primitive::u64 as ::cudarun::DeviceCopy>::LAYOUT)
}

/// The type's `Layout`, if it is `DeviceCopy` and is laid out as the kernel has it.
fn confirmed(ty: &Type, size: u64, align: u64) -> TokenStream {
    quote_spanned!(Span::call_site().located_at(ty.span())=> ::cudarun::__private::same_layout(<#ty as ::cudarun::DeviceCopy>::LAYOUT, #size, #align))
}
