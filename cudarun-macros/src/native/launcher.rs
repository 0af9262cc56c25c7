//! Writes a Rust kernel's launcher, and the statics that hold its PTX.

use cudarun_ptx::precondition::Step;
use cudarun_ptxgen::rust::backend::Emitted;
use cudarun_ptxgen::rust::front::{Compiler, Grouped, Passing};
use cudarun_ptxgen::syntax::bare;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, FnArg, Ident, ItemFn, Pat, ReturnType, Safety, Type};

use super::arguments::Arguments;
use super::compile::Built;
use super::shaped::{self, ShapedType};
use super::{outside, sites, tiled};
use crate::launcher::{choose_instance, local};
use crate::private;
use crate::requires::Conditions;
use crate::slice::SliceType;

pub struct Param<'a> {
    pub name: Ident,
    ty: &'a Type,
    slice: Option<SliceType>,
    shaped: Option<ShapedType<'a>>,
    pub grouped: Option<Grouped>,
    /// Where each instance has the parts of a grouped one.
    pub slots: Vec<Vec<TokenStream>>,
}

/// With no instances it cannot fail.
pub fn params<'a>(
    function: &'a ItemFn,
    compiler: &Compiler,
    all: &[Built],
) -> syn::Result<Vec<Param<'a>>> {
    let typed = function
        .sig
        .inputs
        .iter()
        .filter_map(|input| if let FnArg::Typed(it) = input { Some(it) } else { None });
    typed
        .filter(|it| compiler.is_on(&it.attrs))
        .enumerate()
        .map(|(index, it)| {
            let name = if let Pat::Ident(pat) = &*it.pat {
                pat.ident.clone()
            } else {
                local(&format!("argument_{index}"))
            };
            let at_type = |message: String| Error::new_spanned(&it.ty, message);
            let grouped = compiler.grouped(&function.sig.ident, index);
            let grouped =
                grouped.filter(|it| it.is_ok() || !all.is_empty()).transpose().map_err(at_type)?;
            let slots = all.iter().map(|built| compiler.slots(&built.passing[index], it.ty.span()));
            let slots = slots.collect::<Result<_, _>>().map_err(at_type)?;
            // The launcher borrows a buffer only for the call, whatever the body's lifetime.
            let slice = SliceType::parse(&it.ty).filter(|_| grouped.is_none());
            let slice = slice.map(|slice| SliceType { lifetime: None, ..slice });
            // The user may have a struct of that name.
            let is_array = |built: &Built| matches!(built.passing[index], Passing::Slice { .. });
            let shaped = ShapedType::parse(&it.ty).filter(|_| all.first().is_none_or(is_array));
            Ok(Param { name, ty: &it.ty, slice, shaped, grouped, slots })
        })
        .collect()
}

pub fn conditions<'a>(all: &'a [Expr], params: &'a [Param<'_>]) -> Conditions<'a> {
    let optional = params.iter().filter(|Param { slice, shaped, .. }| {
        slice.as_ref().is_some_and(|it| it.is_optional)
            || shaped.as_ref().is_some_and(|it| it.is_optional)
    });
    let optional = optional.map(|it| &it.name).collect();
    Conditions { all, params: params.iter().map(|it| &it.name).collect(), optional }
}

/// A kernel with tiles has its launch only once a form is chosen.
pub fn check_conditions(conditions: &Conditions<'_>, all: &[Built]) -> syn::Result<()> {
    match conditions.launch_name().filter(|_| all.iter().any(|built| !built.tiled.is_empty())) {
        Some(name) => Err(Error::new(
            name.span(),
            format!(
                "a kernel with tiles cannot require anything of `{name}`, which depends on its form\nhelp: assert it in the kernel"
            ),
        )),
        None => Ok(()),
    }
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
        let kinds = || all.iter().map(|built| &built.passing[index]);
        let shaped = |passing: &Passing| match *passing {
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
        } else if kinds().any(|it| matches!(it, Passing::Enum))
            && kinds().any(|it| !matches!(it, Passing::Enum))
        {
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
    requires: &[Expr],
    all: &[Built],
) -> TokenStream {
    let (vis, name, launch) = (&function.vis, &function.sig.ident, local("launch"));
    let safety = matches!(function.sig.safety, Safety::Unsafe(_)).then(|| quote!(unsafe));
    // Instances are told apart by `TypeId`.
    let mut generics = function.sig.generics.clone();
    generics.type_params_mut().for_each(|param| param.bounds.push(syn::parse_quote!('static)));
    let where_clause = &generics.where_clause;
    let declared = params.iter().map(|Param { name, ty, slice, shaped, grouped, .. }| {
        match (grouped, slice, shaped) {
            (Some(Grouped { ty: Some(ty), .. }), ..) => quote!(#name: #ty),
            (None, Some(slice), _) => slice.in_launcher(name),
            (None, _, Some(shaped)) => shaped.in_launcher(name),
            _ => quote!(#name: #ty),
        }
    });
    let body = if all.is_empty() {
        quote!(::core::panic!("this kernel did not compile"))
    } else {
        body(name, params, &conditions(requires, params), all)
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

fn body(
    name: &Ident,
    params: &[Param<'_>],
    conditions: &Conditions<'_>,
    all: &[Built],
) -> TokenStream {
    let (private, launch, kernel, plan, values) =
        (private(), local("launch"), local("kernel"), local("plan"), local("values"));
    let (count, kernels) =
        (all.len(), all.iter().map(|built| description(name, params, conditions, built)));
    let choice = choose_instance(all.iter().map(|built| &built.instance), "kernel");
    let claims = params.iter().filter(|param| param.slice.is_some() || param.shaped.is_some()).map(
        |Param { name, .. }| {
            let label = name.unraw().to_string();
            quote!(#private::SliceArg::claim(&#name, #label))
        },
    );
    let with_packed =
        |claims: TokenStream| match (params.iter().any(|it| it.grouped.is_some()), local("packer"))
        {
            (true, packer) => quote!(&mut #packer.claims(&#claims)),
            (false, _) => quote!(&mut #claims),
        };
    // The `unsafe` is sound: each value is as the compiled kernel takes it, which rustc has confirmed, and
    // the kernel checks its indices, unless the launcher is an `unsafe fn` too.
    let (planning, queueing) = if all.iter().any(|built| !built.tiled.is_empty()) {
        // Which code it needs depends on the arguments.
        let claims = with_packed(quote!([#(#claims),*]));
        (quote!(), quote!(#private::launch_tiled(#kernel, &#launch, #values, #claims)))
    } else {
        let planning = quote! {
            let ::core::option::Option::Some(#plan) = #private::Plan::new(#kernel, &#launch)? else {
                return ::core::result::Result::Ok(());
            };
        };
        let claims = with_packed(quote!([#(#claims,)* #plan.module_claim()]));
        (planning, quote!(#plan.launch_compiled(#kernel, #values, #claims)))
    };
    let arguments = Arguments::new(params, all);
    // A condition sees the grid and the block that a fitted launch will have.
    let fitting = conditions.launch_name().map(|_| {
        let buffers = arguments.addresses(false);
        quote! {
            let #values: &mut [_] = #buffers;
            let #plan = unsafe { #plan.fitted_to(#kernel, #values) }?;
        }
    });
    let (checks, addresses) = (conditions.checks(), arguments.addresses(true));
    let Arguments { borrowing, moving, .. } = &arguments;
    quote! {
        static __KERNELS: [::cudarun::Kernel; #count] = [#(#kernels),*];
        #private::inventory::submit!(#private::Registered::listed(::core::module_path!(), &__KERNELS));
        let #kernel = #choice;
        #planning
        #borrowing
        #fitting
        #checks
        #moving
        let #values: &mut [_] = #addresses;
        unsafe { #queueing }
    }
}

fn description(
    name: &Ident,
    params: &[Param<'_>],
    conditions: &Conditions<'_>,
    built: &Built,
) -> TokenStream {
    let Built { instance, symbol, bounds, images, passing, param_bytes, .. } = built;
    let (private, scope, label, file) =
        (private(), instance.scope(), instance.name(name), name.span().unwrap().file());
    let described: Vec<_> = params.iter().zip(passing).flat_map(|(param, passing)| {
        let layouts = match *passing {
            Passing::Bool => vec![quote!(#private::Probe::<::core::primitive::bool>::LAYOUT)],
            Passing::Enum => vec![word()],
            Passing::Packed(_) => passing.pieces().iter().map(|piece| bytes((piece.end - piece.start) as usize)).collect(),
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
    let mut block = quote!(#private::BlockRule::exactly(#exact));
    if conditions.launch_name().is_some() {
        let required = conditions.fixed_block();
        block = quote!(#private::BlockRule { required: [#(#required),*], ..#block });
    }
    let covering = shaped::covering(&images.covers);
    let every_image = || {
        let plain = images.general.iter().chain(images.speculative.iter().flat_map(|it| &it.0));
        plain.chain(built.tiled.iter().flat_map(|it| &it.images))
    };
    // A launch is planned before its form is chosen.
    let syncing = every_image().any(|image| image.syncs_grid).then(|| quote!(.syncing_grid()));
    let confined = built.is_confined.then(|| quote!(.confined()));
    let kernel = |images: &[Emitted], mark: String| {
        let reporting = images.first().filter(|it| has_sites(it)).map(|first| {
            let prints = built.sites.iter().any(|(_, message)| !message.is_panic);
            let sites = if first.reports { quote!(__SITES) } else { quote!(&[]) };
            quote!(.reporting(#sites, #prints))
        });
        let embedded = images.iter().filter(|image| !image.ptx.is_empty()).map(|image| {
            let [mark, ptx] = [&mark, &image.ptx].map(|text| Literal::byte_string(text.as_bytes()));
            let (target, filling) =
                (image.target.to_string(), outside::filling(&image.ptx, &built.handed));
            quote!(#private::Image {
                target: #target,
                format: #private::Format::Ptx,
                bytes: const { &#private::Marked::new(#mark, #ptx) #filling }.body(),
            })
        });
        let kernel = quote! {
            #private::Spec::new(#label, __PARAMS, #block, true)
                #reporting
                #covering
                #syncing
                #confined
                .into_kernel(::core::module_path!(), #symbol, &__SOURCE)
        };
        #[cfg(feature = "vulkan")]
        let kernel = super::shaders::attach(kernel, images, &mark, &built.handed);
        quote! {{
            static __SOURCE: #private::Source<'static> = #private::Source {
                path: #file,
                images: &[#(#embedded),*],
                max_param_bytes: #param_bytes,
                has_variables: false,
            };
            #kernel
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
    let sites = every_image().any(has_sites).then(|| {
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

/// Whether it can panic or print on some device.
fn has_sites(image: &Emitted) -> bool {
    #[cfg(feature = "vulkan")]
    if super::shaders::report(image) {
        return true;
    }
    image.reports
}

/// A step is only numbers, so it prints as Rust.
fn step(step: &Step) -> TokenStream {
    format!("{step:?}").parse().expect("the tokens of a variant")
}

fn bytes(count: usize) -> TokenStream {
    quote!(<[::core::primitive::u8; #count] as ::cudarun::DeviceCopy>::LAYOUT)
}

fn word() -> TokenStream {
    quote!(<::core::primitive::u64 as ::cudarun::DeviceCopy>::LAYOUT)
}

/// The type's `Layout`, if it is `DeviceCopy` and is laid out as the kernel has it.
fn confirmed(ty: &Type, size: u64, align: u64) -> TokenStream {
    quote_spanned!(Span::call_site().located_at(ty.span())=> ::cudarun::__private::same_layout(<#ty as ::cudarun::DeviceCopy>::LAYOUT, #size, #align))
}
