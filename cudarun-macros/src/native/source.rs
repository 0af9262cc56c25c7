//! A module's source, as it passes from its own macro call to those of the modules that use it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use cudarun_ptxgen::rust::front::{EXPORT, Module, UNIT_TYPE, is_kernel};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Item, LitStr, Path, Token, Visibility};

use super::stages::Gathered;
use super::{outside, tokens};
use crate::private;

/// As tokens it is `{ ["key", "name", "crate"] ["cfg", ..] ["name", "key", ..] items }`.
#[derive(Clone)]
pub struct Source {
    /// It tells whether two paths lead to one module.
    pub key: String,
    /// A lone kernel's is empty.
    pub name: String,
    pub crate_name: String,
    pub true_cfgs: Vec<String>,
    /// The name and key of each module that it uses.
    pub uses: Vec<(String, String)>,
    pub items: TokenStream,
}

pub fn strings(input: ParseStream<'_>) -> syn::Result<Vec<String>> {
    let list;
    syn::bracketed!(list in input);
    let strings = Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?;
    Ok(strings.iter().map(LitStr::value).collect())
}

impl Parse for Source {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let inside;
        syn::braced!(inside in input);
        let [key, name, crate_name] =
            strings(&inside)?.try_into().map_err(|_| inside.error("expected three names"))?;
        let (true_cfgs, pairs) = (strings(&inside)?, strings(&inside)?);
        let uses = pairs.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
        Ok(Self { key, name, crate_name, true_cfgs, uses, items: inside.parse()? })
    }
}

impl ToTokens for Source {
    fn to_tokens(&self, output: &mut TokenStream) {
        let Self { key, name, crate_name, true_cfgs, uses, items } = self;
        let pairs = uses.iter().flat_map(|(name, key)| [name, key]);
        output
            .extend(quote!({ [#key, #name, #crate_name] [#(#true_cfgs),*] [#(#pairs),*] #items }));
    }
}

/// The name that a module in `uses` is known by.
pub fn name_of(path: &Path) -> String {
    path.segments.last().map_or(String::new(), |last| last.ident.unraw().to_string())
}

/// The sources that a module or a lone kernel needs, each once, and then its own with no items.
pub fn with_own(gathered: &Gathered, paths: &[Path], name: Option<&Ident>) -> Vec<Source> {
    let uses = paths.iter().zip(&gathered.used);
    let uses =
        uses.filter_map(|(path, sources)| Some((name_of(path), sources.last()?.key.clone())));
    let mut all: Vec<Source> = Vec::new();
    for source in gathered.used.iter().flatten() {
        if all.iter().all(|known| known.key != source.key) {
            all.push(source.clone());
        }
    }
    let crate_name = crate_name();
    all.push(Source {
        key: name.map_or_else(String::new, |name| new_key(&crate_name, name)),
        name: name.map_or_else(String::new, |name| name.unraw().to_string()),
        crate_name,
        true_cfgs: gathered.true_cfgs.clone(),
        uses: uses.collect(),
        items: TokenStream::new(),
    });
    all
}

/// The last source stands for `own`.
pub fn modules(sources: &[Source], mut own: Vec<Item>) -> syn::Result<Vec<Module>> {
    let place = |key: &String| sources.iter().position(|it| it.key == *key);
    let each = sources.iter().enumerate().map(|(index, source)| {
        let file: syn::File = syn::parse2(source.items.clone())?;
        let uses = source.uses.iter().filter_map(|(name, key)| Some((name.clone(), place(key)?)));
        Ok(Module {
            name: Some(source.name.clone()).filter(|name| !name.is_empty()),
            key: source.key.clone(),
            crate_name: source.crate_name.clone(),
            items: if index + 1 == sources.len() { std::mem::take(&mut own) } else { file.items },
            true_cfgs: source.true_cfgs.clone(),
            uses: uses.collect(),
            has_macro_use: file.attrs.iter().any(is_macro_use),
            type_hints: outside::imported_hints(&file.attrs),
        })
    });
    each.collect()
}

fn is_macro_use(attr: &Attribute) -> bool {
    attr.path().is_ident("macro_use")
}

/// What tells the crate being compiled from others. A package's library and its program may have one name.
pub fn crate_name() -> String {
    let variables = ["CARGO_CRATE_NAME", "CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_BIN_NAME"];
    variables.map(|name| std::env::var(name).unwrap_or_default()).join(" ")
}

/// A key that no other module has, even one that the same `macro_rules!` made.
fn new_key(crate_name: &str, name: &Ident) -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let (mut hasher, place) = (DefaultHasher::new(), name.span().unwrap());
    (crate_name, place.file(), name.to_string(), COUNT.fetch_add(1, Ordering::Relaxed))
        .hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The items that let other modules use this one. Its own source is the last.
pub fn export(visibility: &Visibility, sources: &[Source]) -> TokenStream {
    let (private, key) = (private(), sources.last().map_or("", |own| &own.key));
    let name = format_ident!("__cudarun_{key}");
    let [export, unit_type] = [EXPORT, UNIT_TYPE].map(|it| Ident::new(it, Span::call_site()));
    let (attribute, reach) = match visibility {
        Visibility::Public(_) => (quote!(#[macro_export]), quote!(pub)),
        _ => (quote!(), quote!(pub(crate))),
    };
    quote! {
        #[doc(hidden)]
        #[allow(unused, unreachable_pub, non_local_definitions, clippy::redundant_pub_crate, clippy::crate_in_macro_def, clippy::macro_metavars_in_unsafe)]
        pub mod #export {
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
            pub struct #unit_type;
            #[doc(hidden)]
            #attribute
            macro_rules! #name {
                ($($rest:tt)*) => { #private::resume! { [#(#sources)*] $($rest)* } };
            }
            #reach use #name as source;
        }
    }
}

/// What other modules need of `items`. They must see every name and impl that this module's own call sees.
pub fn exportable(attrs: &[Attribute], items: &[Item]) -> TokenStream {
    let each = items.iter().map(|item| match (item, item.to_token_stream()) {
        (Item::Fn(it), tokens)
            if it.attrs.iter().any(|attr| is_kernel(attr.path()))
                && !tokens::has_word(&tokens, "impl") =>
        {
            let (attrs, vis, name) = (
                it.attrs.iter().filter(|it| matches!(it.style, syn::AttrStyle::Outer)),
                &it.vis,
                &it.sig.ident,
            );
            quote!(#(#attrs)* #vis fn #name() {})
        }
        (_, tokens) => tokens,
    });
    let macro_use = attrs.iter().any(is_macro_use).then(|| quote!(#![macro_use]));
    tokens::without_dollars(macro_use.into_iter().chain(each).collect())
}
