//! Gathers what one macro call cannot see, by having rustc call back.
//!
//! First, rustc evaluates each `cfg` predicate of the item, as a `cfg_attr` on it. Then each module in
//! `uses` has its exported macro call `resume!` with its tokens. Last, its own macros are expanded.

use cudarun_ptxgen::rust::front::{EXPORT, cfg_key};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, Ident, LitStr, Path};

use super::macros::{self, Expanded};
use super::options::Options;
use super::source::{Source, strings};
use super::{cycles, expansion, tokens};
use crate::private;

/// All that is known of the item being expanded.
pub struct Gathered {
    pub true_cfgs: Vec<String>,
    /// For each of its `uses` so far, that module's source, after those that it needs.
    pub used: Vec<Vec<Source>>,
    pub arguments: TokenStream,
    pub item: TokenStream,
}

fn group(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    match input.parse()? {
        TokenTree::Group(group) if group.delimiter() != Delimiter::None => Ok(group.stream()),
        other => Err(Error::new(other.span(), "expected brackets")),
    }
}

fn many<T>(
    tokens: TokenStream,
    one: impl Fn(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    (|input: ParseStream<'_>| {
        std::iter::from_fn(|| (!input.is_empty()).then(|| one(input))).collect()
    })
    .parse2(tokens)
}

/// Where `#[kernel]` and `#[kernels]` begin.
pub fn start(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = match tokens::prepared(item, 0) {
        Ok(item) => item,
        Err(error) => return error.into_compile_error(),
    };
    let mut predicates = Vec::new();
    tokens::predicates(item.clone(), false, &mut predicates);
    if predicates.is_empty() {
        return gather(Gathered { true_cfgs: Vec::new(), used: Vec::new(), arguments, item });
    }
    let (private, keys) = (private(), predicates.iter().map(cfg_key));
    quote!(#[#private::configured(#arguments)] #(#[cfg_attr(#predicates, __cudarun_cfg(#keys))])* #item)
}

pub fn configured(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let read = |input: ParseStream<'_>| {
        let (marks, others): (Vec<_>, Vec<_>) = Attribute::parse_outer(input)?
            .into_iter()
            .partition(|attr| attr.path().is_ident("__cudarun_cfg"));
        let true_cfgs = marks
            .iter()
            .map(|mark| mark.parse_args().map(|key: LitStr| key.value()))
            .collect::<syn::Result<_>>()?;
        let rest: TokenStream = input.parse()?;
        Ok(Gathered { true_cfgs, used: Vec::new(), arguments, item: quote!(#(#others)* #rest) })
    };
    read.parse2(item).map_or_else(Error::into_compile_error, gather)
}

/// `[sources] [[sources] ..] [cfgs] (arguments) item`, where the first are those just exported.
pub fn resume(tokens: TokenStream) -> TokenStream {
    let read = |input: ParseStream<'_>| {
        let (newest, earlier) = (group(input)?, many(group(input)?, group)?);
        let used = earlier
            .into_iter()
            .chain([newest])
            .map(|sources| many(sources, Source::parse))
            .collect::<syn::Result<_>>()?;
        Ok(Gathered {
            used,
            true_cfgs: strings(input)?,
            arguments: group(input)?,
            item: input.parse()?,
        })
    };
    read.parse2(tokens).map_or_else(Error::into_compile_error, gather)
}

fn gather(gathered: Gathered) -> TokenStream {
    let Gathered { true_cfgs, used, arguments, item } = &gathered;
    let paths: Vec<Path> =
        Options::parse(arguments.clone()).map_or(Vec::new(), |options| options.uses);
    let next = paths.get(used.len());
    let cycle = tokens::module_name(item).and_then(|name| cycles::wait(&name, next).err());
    // It goes on without that module, so that the others can too.
    let Some(next) = next.filter(|_| cycle.is_none()) else {
        return match macros::expanded(&gathered, &paths) {
            Some(Expanded::Whole(item)) => expansion::expand(Gathered { item, ..gathered }, cycle),
            Some(Expanded::Undecided(item)) => start(gathered.arguments, item),
            None => expansion::expand(gathered, cycle),
        };
    };
    let export = Ident::new(EXPORT, syn::spanned::Spanned::span(next));
    quote!(#next::#export::source! { [#([#(#used)*])*] [#(#true_cfgs),*] (#arguments) #item })
}
