//! `in_place(x = y)` on a kernel in Rust: a second kernel with no `x`, written from the first one's source.
//!
//! ```text
//! for (i, out) in grid::each(y) {         for (i, out) in grid::each(y) {
//!                                             let old = *out;
//!     *out = x[i] * x[i];                     *out = old * old;
//! }                                       }
//! ```
//!
//! That is right if each element has one owner, which alone reads it in `x` and touches it in `y`. Any other kernel is
//! refused. The result is ordinary Rust, which is checked and compiled like any kernel, so no `&[T]` ever changes.

mod owner;
mod scan;
mod syntax;

use cudarun_ptxgen::rust::front::is_kernel;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, FnArg, Ident, ItemFn, Meta, Pat, PatType, parse_quote};

use super::options::Options;
use super::shaped::ShapedType;
use crate::in_place::{Buffer, InPlace};
use crate::slice::SliceType;
use crate::spell;

/// The in-place kernels of `function`, and the errors of those that are refused. Each of those is an empty kernel, so
/// that its callers add no errors of their own.
pub fn twins(function: &mut ItemFn) -> (Vec<ItemFn>, TokenStream) {
    let (mut twins, mut errors) = (Vec::new(), TokenStream::new());
    let place = function.attrs.iter().position(|attr| is_kernel(attr.path()));
    let Some((place, Meta::List(list))) = place.map(|at| (at, function.attrs[at].meta.clone()))
    else {
        return (twins, errors);
    };
    let forms = Options::parse(list.tokens.clone()).map_or(Vec::new(), |options| options.in_place);
    let (path, options) = (&list.path, without_in_place(list.tokens));
    for (index, form) in forms.iter().enumerate() {
        let mut twin = function.clone();
        twin.attrs[place] = parse_quote!(#[#path(#options)]);
        twin.attrs.extend(form.attributes());
        // The user's own text is linted in the first kernel.
        twin.attrs
            .push(parse_quote!(#[allow(unused, clippy::all, clippy::pedantic, clippy::nursery)]));
        twin.sig.ident = form.launcher_name(&function.sig.ident);
        let is_kept = |input: &FnArg| form.pairs.iter().all(|pair| named(input, &pair.0).is_none());
        twin.sig.inputs = twin.sig.inputs.into_iter().filter(is_kept).collect();

        let checked = check(function, form, &forms[..index]);
        let is_sound = checked.is_ok();
        let rewrite = |(input, output): &(Ident, Ident)| owner::rewrite(&mut twin, input, output);
        if let Err(error) = checked.and_then(|()| form.pairs.iter().try_for_each(rewrite)) {
            let (cfgs, error) = (
                twin.attrs.iter().filter(|it| it.path().is_ident("cfg")),
                error.into_compile_error(),
            );
            errors.extend(quote!(#(#cfgs)* #error));
            twin.attrs.retain(|attr| !attr.path().is_ident("requires"));
            twin.block = parse_quote!({});
        }
        twins.extend(is_sound.then_some(twin));
    }
    function.attrs.extend((!forms.is_empty()).then(|| parse_quote!(#[allow(dead_code)])));
    (twins, errors)
}

fn named<'a>(input: &'a FnArg, name: &Ident) -> Option<&'a PatType> {
    let FnArg::Typed(typed) = input else { return None };
    matches!(&*typed.pat, Pat::Ident(it) if it.ident == *name).then_some(typed)
}

fn check(function: &ItemFn, form: &InPlace, earlier: &[InPlace]) -> syn::Result<()> {
    let buffer = |name: &Ident| {
        let ty = &function.sig.inputs.iter().find_map(|input| named(input, name))?.ty;
        if let Some(SliceType { element, is_mut, is_optional, .. }) = SliceType::parse(ty) {
            return Some(Buffer {
                is_mut,
                is_optional,
                contents: format!("[{}]", spell::ty(&element)),
            });
        }
        let ShapedType { element, rank, is_mut, is_optional } = ShapedType::parse(ty)?;
        let contents = format!("Shaped<{}, {}>", spell::ty(element), rank.to_token_stream());
        Some(Buffer { is_mut, is_optional, contents })
    };
    form.check(&function.sig.ident, earlier, buffer)?;
    match form.pairs.iter().find(|pair| buffer(&pair.0).is_some_and(|it| it.is_optional)) {
        Some((input, _)) => {
            let message = format!(
                "`{input}` is optional, and a kernel in Rust works in place only on buffers that it always has\nhelp: remove the `Option`"
            );
            Err(Error::new(input.span(), message))
        }
        None => Ok(()),
    }
}

fn without_in_place(options: TokenStream) -> TokenStream {
    let tokens: Vec<_> = options.into_iter().collect();
    let each = tokens.split_inclusive(|it| syntax::is_punct(Some(it), ','));
    let kept = each.filter(|option| {
        !matches!(option, [TokenTree::Ident(word), TokenTree::Group(list), ..]
            if word == "in_place" && list.delimiter() == Delimiter::Parenthesis)
    });
    kept.flatten().cloned().collect()
}
