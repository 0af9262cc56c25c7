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
use super::{sites, tiled};
use crate::launcher::{choose_instance, local};
use crate::private;
use crate::slice::SliceType;

pub struct Param<'a> {
    name: Ident,
    ty: &'a Type,
    slice: Option<SliceType>,
}

/// `is_on` tells whether `cfg` keeps a parameter.
pub fn params<'a>(function: &'a ItemFn, is_on: &dyn Fn(&[Attribute]) -> bool) -> Vec<Param<'a>> {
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
            Param { name, ty: &it.ty, slice }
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
        let message = if kinds()
            .any(|it| matches!(it, Passing::Slice { .. }) != param.slice.is_some())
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
    let declared = params.iter().map(|Param { name, ty, slice }| {
        slice.as_ref().map_or_else(|| quote!(#name: #ty), |slice| slice.in_launcher(name))
    });
    let body = if all.is_empty() {
        quote!(::core::panic!("this kernel did not compile"))
    } else {
        body(name, params, all)
    };
    quote! {
        #(#attrs)*
        #[allow(non_snake_case, unused_variables, clippy::too_many_arguments, clippy::multiple_bound_locations, clippy::used_underscore_binding)]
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
    let arguments =
        params.iter().zip(&all[0].passing).flat_map(
            |(Param { name, .. }, passing)| match passing {
                Passing::Slice { is_optional, .. } => {
                    let count = quote!(#private::SliceArg::count(&#name));
                    let (presence, address) = (
                        is_optional.then(|| quote!(#count.is_some())),
                        quote!(#private::SliceArg::address(&#name)),
                    );
                    presence.into_iter().chain([address, quote!(#count.unwrap_or(0))]).collect()
                }
                Passing::Enum => vec![quote!((#name as ::core::primitive::i64))],
                _ => vec![quote!(#name)],
            },
        );
    let (names, arguments): (Vec<_>, Vec<_>) =
        arguments.enumerate().map(|(index, it)| (local(&format!("value_{index}")), it)).unzip();
    let claims =
        params.iter().filter(|param| param.slice.is_some()).map(|Param { name, .. }| {
            let label = name.unraw().to_string();
            quote!(#private::SliceArg::claim(&#name, #label))
        });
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
        #(let #names = #arguments;)*
        let #values = &mut [#(#private::value(&#names),)* ::core::ptr::null()];
        unsafe { #queueing }
    }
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
            Passing::Slice { is_optional, size, align, .. } => {
                let (element, word) = (confirmed(param.slice.as_ref().map_or(param.ty, |it| &it.element), size, align), word());
                let presence = is_optional.then(|| quote!(<::core::primitive::u8 as ::cudarun::DeviceCopy>::LAYOUT));
                presence.into_iter().chain([quote!({ #element; #word }), word]).collect()
            }
        };
        let label = param.name.unraw().to_string();
        layouts.into_iter().map(move |layout| quote!(::cudarun::__private::Param::new(#label, #layout, false, 1, false)))
    }).collect();
    let exact = bounds.block.map_or(
        quote!(::core::option::Option::None),
        |[x, y, z]| quote!(::core::option::Option::Some([#x, #y, #z])),
    );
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
    let all = images.general.iter().chain(images.speculative.iter().flat_map(|it| &it.0));
    let sites = all
        .chain(built.tiled.iter().flat_map(|it| &it.images))
        .any(|image| image.reports)
        .then(|| {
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
