//! `#[kernels]` on an `unsafe extern` block.
//!
//! Each declaration is parsed, then bound to its kernels, then written out. Writing cannot fail. A
//! declaration with an error still gets a launcher, so that its callers add no errors of their own.

mod bind;
mod checks;
mod code;
mod declaration;
mod find;
mod in_place;
mod launcher;
mod lint;
mod param;
mod source;
mod statics;
mod variable;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Error, ForeignItem, ForeignItemFn, Ident, Item, ItemForeignMod};

use code::Code;
use declaration::Declaration;
use source::Source;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    // Launchers share one embedded copy, under a name that no other block in the module has.
    let mut hasher = DefaultHasher::new();
    item.to_string().hash(&mut hasher);
    let source_name = format_ident!("__CUDARUN_SOURCE_{:016X}", hasher.finish());

    let mut block = match syn::parse2(item.clone()) {
        Ok(Item::ForeignMod(block)) => block,
        Ok(_) => {
            let message = "`#[kernels]` goes on a block of declarations\n\
                           help: write `unsafe extern \"C\" { pub safe fn name(x: &mut [f32]); }` under it";
            let error = Error::new(Span::call_site(), message).into_compile_error();
            return quote!(#error #item);
        }
        Err(error) => return error.into_compile_error(),
    };

    let source = check_header(&block).and_then(|()| Source::read(arguments));
    let mut output = match &source {
        Ok(source) => statics::source(source, &source_name),
        Err(error) => error.to_compile_error(),
    };
    block.attrs.iter_mut().for_each(lint::relax_expectation);
    output.extend(lint::unsafe_marker(&block));
    let code = source.as_ref().ok().map(Code::new);
    for item in &block.items {
        output.extend(match item {
            ForeignItem::Fn(function) => {
                kernel(function, &block.attrs, source.as_ref().ok().zip(code.as_ref()), &source_name)
            }
            ForeignItem::Static(item) => variable::expand(item, &block.attrs, source.as_ref().ok(), &source_name),
            other => {
                let message =
                    "only kernels and variables can be declared here, as `safe fn name(..);` \
                     and `static NAME: T;`";
                Error::new_spanned(other, message).into_compile_error()
            }
        });
    }
    output
}

fn check_header(block: &ItemForeignMod) -> syn::Result<()> {
    if block.unsafety.is_some() {
        return Ok(());
    }
    let message = "a block of kernels is `unsafe extern \"C\"`, because only its author can vouch for \
                   what they do\nhelp: add `unsafe` before `extern`";
    Err(Error::new_spanned(&block.abi, message))
}

fn kernel(
    function: &ForeignItemFn,
    shared: &[Attribute],
    source: Option<(&Source, &Code<'_>)>,
    source_name: &Ident,
) -> TokenStream {
    let mut errors = Vec::new();
    let mut declaration = Declaration::parse(function, shared, &mut errors);
    let twins = declaration.in_place.iter().map(|form| {
        let mut twin = Declaration::parse(function, shared, &mut Vec::new());
        twin.make_in_place(form);
        twin
    });
    let twins: Vec<_> = twins.collect();
    declaration.attrs.extend((!twins.is_empty()).then(|| syn::parse_quote!(#[allow(dead_code)])));
    let all = || std::iter::once(&declaration).chain(&twins);
    if let Some((source, code)) = source.filter(|_| errors.is_empty()) {
        let bound = bind::bind(&declaration, source).and_then(|bindings| {
            (0..twins.len())
                .try_for_each(|index| declaration.check_in_place(index, &bindings, code))?;
            Ok(bindings)
        });
        match bound {
            Ok(bindings) => {
                return all()
                    .map(|it| launcher::working(it, &bindings, (code, source_name)))
                    .collect();
            }
            Err(error) => errors.push(error),
        }
    }
    let mut names = HashSet::new();
    let mut output: TokenStream =
        all().filter(|it| names.insert(it.name.to_string())).map(launcher::stub).collect();
    output.extend(when_configured(&declaration.attrs, errors));
    output
}

/// `errors` under the `cfg`s among `attrs`: what is configured out may well be missing from the file.
fn when_configured(attrs: &[Attribute], errors: impl IntoIterator<Item = Error>) -> TokenStream {
    let cfgs: Vec<_> = attrs.iter().filter(|attr| attr.path().is_ident("cfg")).collect();
    errors
        .into_iter()
        .flatten()
        .map(Error::into_compile_error)
        .map(|error| quote!(#(#cfgs)* #error))
        .collect()
}
