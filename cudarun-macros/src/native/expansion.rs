//! Puts the output together: the items as they were, rustc's confirmations, and a launcher for each kernel.

use std::rc::Rc;

use cudarun_ptxgen::rust::front::{Compiler, DEVICE_NAMES, Diagnostic, is_kernel, quiet};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{AttrStyle, Attribute, Error, Item, ItemFn, ItemMod, Meta, Path};

use super::compile::{self, Built};
use super::options::Options;
use super::outside::Declarations;
use super::source::{self, Source, name_of};
use super::stages::Gathered;
use super::tokens::has_word;
use super::{features, in_place, launcher};
use crate::{requires, tuning};

/// With the error of a `cycle`, some of the modules that it uses have not been gathered.
pub fn expand(gathered: Gathered, cycle: Option<Error>) -> TokenStream {
    let item = gathered.item.clone();
    let outcome = syn::parse2(item.clone()).and_then(|item| match item {
        Item::Fn(function) => lone(function, gathered),
        Item::Mod(module) if module.content.is_some() => whole(module, gathered, cycle),
        _ => Err(Error::new(Span::call_site(), "this goes on a function, or as `#[kernels]` on a module with a body\nhelp: write `#[kernel] fn name(x: &mut [f32]) { .. }`")),
    });
    outcome.unwrap_or_else(|error| [error.into_compile_error(), item].into_iter().collect())
}

/// The last source stands for `items`, which come back with the compiler's marks. `used` are the paths to
/// the modules that it uses.
fn compiler(
    sources: &[Source],
    items: Vec<Item>,
    used: Vec<Path>,
    features: &[&'static str],
    declarations: &Rc<Declarations>,
) -> syn::Result<(Compiler, Vec<Item>)> {
    let (mut modules, own) = (source::modules(sources, items)?, sources.len() - 1);
    modules[own].type_hints = Some(declarations.hints());
    let compiler = compile::guarded(|| Compiler::new(&mut modules, used, features));
    let compiler = compiler.and_then(|it| it).map_err(|why| Error::new(Span::call_site(), why))?;
    Ok((compiler, modules.swap_remove(own).items))
}

fn lone(mut function: ItemFn, gathered: Gathered) -> syn::Result<TokenStream> {
    let arguments = &gathered.arguments;
    let paths = Options::parse(arguments.clone()).map_or(Vec::new(), |options| options.uses);
    function.attrs.insert(0, syn::parse_quote!(#[kernel(#arguments)]));
    let (mut twins, errors) = in_place::twins(&mut function);
    for twin in &mut twins {
        let marker = twin.attrs.remove(0).meta;
        twin.attrs.insert(0, syn::parse_quote!(#[::cudarun::#marker]));
    }
    let sources = source::with_own(&gathered, &paths, None);
    let shares_unsafe = shares_unsafe(&sources, &[]);
    let features = features::needed(&gathered.item, &sources);
    let (mut compiler, items) = compiler(
        &sources,
        vec![Item::Fn(function)],
        paths,
        &features,
        &Declarations::new(&gathered.item),
    )?;
    let (own, witness) =
        (transform(&mut compiler, items, Form::Lone, shares_unsafe), features::witness(&features));
    Ok(quote!(#own #witness #errors #(#twins)*))
}

fn whole(
    mut module: ItemMod,
    gathered: Gathered,
    cycle: Option<Error>,
) -> syn::Result<TokenStream> {
    let (paths, mut error) = match Options::parse(gathered.arguments.clone()) {
        Ok(Options { first_of_kernel: Some(word), uses, .. }) => {
            let message = format!(
                "`{word}` is no option of a module, which takes only `uses(..)`\nhelp: put it on a `#[kernel]`"
            );
            (uses, Some(Error::new(word.span(), message)))
        }
        Ok(options) => (options.uses, cycle),
        Err(error) => (Vec::new(), Some(error)),
    };
    let Some((braces, mut items)) = module.content.take() else { return Ok(TokenStream::new()) };
    let functions =
        items.iter_mut().filter_map(|it| if let Item::Fn(it) = it { Some(it) } else { None });
    let (twins, refusals): (Vec<_>, TokenStream) = functions.map(in_place::twins).unzip();
    items.extend(twins.into_iter().flatten().map(Item::Fn));
    let mut sources = source::with_own(&gathered, &paths, Some(&module.ident));
    let shares_unsafe = shares_unsafe(&sources, &items);
    let exported = source::exportable(&module.attrs, &items);

    // A path in `uses` means what it does beside the module, so that is where it is imported.
    let aliases: Vec<_> = (paths.iter())
        .map(|path| format_ident!("__cudarun_{}_uses_{}", module.ident.unraw(), name_of(path)))
        .collect();
    let used = aliases.iter().map(|alias| syn::parse_quote!(super::#alias)).collect();
    let features = features::needed(&gathered.item, &sources);
    let declarations = Declarations::new(&gathered.item);
    let (mut compiler, mut items) = compiler(&sources, items, used, &features, &declarations)?;
    error = error.or(compiler
        .attribute_macro(&module.attrs)
        .map(|why| Error::new(module.ident.span(), why)));
    let is_missing =
        |path: &Path| paths[gathered.used.len()..].iter().any(|it| name_of(it) == name_of(path));
    let inside = paths.iter().zip(&aliases);
    let inside =
        inside.filter(|(path, _)| compiler.needs_import(&name_of(path)) || is_missing(path));
    let inside = inside.map(|(path, alias)| {
        let name = path.segments.last();
        quote!(#[allow(unused_imports)] use super::#alias as #name;)
    });
    let imports: TokenStream = inside.chain([device_imports(&compiler)]).collect();
    for item in &mut items {
        // Its only use may have been `#[kernel]`, which is gone.
        if let Item::Use(it) = item
            && matches!(&it.tree, syn::UseTree::Path(path) if path.ident == "cudarun")
        {
            it.attrs.push(syn::parse_quote!(#[allow(unused_imports)]));
        }
    }
    let form = if gathered.used.len() < paths.len() { Form::Incomplete } else { Form::Module };
    let own = transform(&mut compiler, items, form, shares_unsafe);
    if let Some(last) = sources.last_mut() {
        last.items = [declarations.exported(), exported].into_iter().collect();
    }
    let all = [own, imports, features::witness(&features), source::export(&module.vis, &sources)];
    module.content = Some((braces, all.map(Item::Verbatim).into()));
    let error = error.map(Error::into_compile_error);
    // `std` is getting an `erf` of its own.
    Ok(quote! {
        #error
        #refusals
        #(#[allow(unused_imports)] use #paths as #aliases;)*
        #[allow(unstable_name_collisions)]
        #module
    })
}

/// Whether there is `unsafe` code that any kernel among `items` could reach.
fn shares_unsafe(sources: &[Source], items: &[Item]) -> bool {
    let shared = [source::exportable(&[], items)];
    sources.iter().map(|it| &it.items).chain(&shared).any(|tokens| has_word(tokens, "unsafe"))
}

fn device_imports(compiler: &Compiler) -> TokenStream {
    let names = DEVICE_NAMES.iter().filter(|name| compiler.needs_import(name));
    let names = names.map(|name| format_ident!("{name}"));
    quote!(#[allow(unused_imports)] use ::cudarun::device::{#(#names),*};)
}

/// What became of one kernel.
#[derive(Default)]
struct Outcome {
    /// With none, its code has an error.
    built: Vec<Built>,
    error: Option<Error>,
    tuned: Vec<syn::Ident>,
    requires: Vec<syn::Expr>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Lone,
    Module,
    /// A module without some that it uses. The errors of its kernels would only mislead.
    Incomplete,
}

/// Turns the kernels among `items` into launchers, and adds the witnesses.
fn transform(
    compiler: &mut Compiler,
    items: Vec<Item>,
    form: Form,
    shares_unsafe: bool,
) -> TokenStream {
    let (is_lone, mut raised) = (form == Form::Lone, Vec::new());
    let outcomes = items.iter().map(|item| match item {
        Item::Fn(it)
            if it.attrs.iter().any(|attr| is_kernel(attr.path())) && compiler.is_on(&it.attrs) =>
        {
            let mut outcome = match form {
                Form::Incomplete => Ok(Outcome::default()),
                _ => kernel(compiler, it, is_lone, &mut raised),
            };
            let is_confined = !shares_unsafe && !has_word(&it.to_token_stream(), "unsafe");
            let built = outcome.iter_mut().flat_map(|outcome| &mut outcome.built);
            built.for_each(|built| built.is_confined = is_confined);
            Some(
                outcome
                    .unwrap_or_else(|error| Outcome { error: Some(error), ..Outcome::default() }),
            )
        }
        _ => None,
    });
    let outcomes: Vec<_> = outcomes.collect();
    let written = compile::guarded(|| {
        compiler.add_groups();
        // Beside an error, confirmations could only add more.
        if outcomes.iter().flatten().all(|outcome| !outcome.built.is_empty()) {
            compiler.confirm();
        }
        let each = items.iter().zip(outcomes).map(|(item, outcome)| match (item, outcome) {
            (Item::Fn(function), Some(outcome)) => written(compiler, function, outcome, is_lone),
            _ => compiler.fill(item.to_token_stream()),
        });
        each.chain((!is_lone).then(|| compiler.root_witnesses())).collect()
    });
    written.unwrap_or_else(|why| Error::new(Span::call_site(), why).into_compile_error())
}

/// The errors in its code go into the functions that they are in. `raised` has each one's message and line.
fn kernel(
    compiler: &mut Compiler,
    function: &ItemFn,
    is_lone: bool,
    raised: &mut Vec<(String, usize)>,
) -> syn::Result<Outcome> {
    let mut attrs = function.attrs.iter().filter(|attr| is_kernel(attr.path()));
    let options = match attrs.next().map(|attr| &attr.meta) {
        Some(Meta::List(list)) => Options::parse(list.tokens.clone())?,
        _ => Options::default(),
    };
    if let Some(second) = attrs.next() {
        let message = "a function takes one `#[kernel]`\nhelp: put all the options in the first, as in `#[kernel(block = 256, fast_math)]`";
        return Err(Error::new_spanned(second, message));
    }
    if let Some(path) = options.uses.first().filter(|_| !is_lone) {
        return Err(Error::new_spanned(
            path,
            "`uses` belongs to the whole module\nhelp: write `#[kernels(uses(..))]` on it",
        ));
    }
    launcher::check_signature(function)?;
    tuning::check(&options.tuned, &function.sig)?;
    let (name, mut built, mut has_failed) = (&function.sig.ident, Vec::new(), false);
    for instance in options.instances(&function.sig)? {
        match compile::build(compiler, &function.sig, &options, instance) {
            Ok(one) => built.push(one),
            Err(diagnostics) => {
                has_failed = true;
                diagnostics.iter().try_for_each(|it| raise(compiler, name, it, raised))?;
            }
        }
    }
    if has_failed {
        return Ok(Outcome { tuned: options.tuned, ..Outcome::default() });
    }
    let params = launcher::params(function, compiler, &built)?;
    launcher::check_passing(&params, &built)?;
    let requires = function.attrs.iter().filter(|attr| is_requires(attr)).map(requires::parse);
    let requires = requires.collect::<syn::Result<Vec<_>>>()?.concat();
    launcher::check_conditions(&launcher::conditions(&requires, &params), &built)?;
    Ok(Outcome { built, error: None, tuned: options.tuned, requires })
}

fn is_requires(attr: &Attribute) -> bool {
    attr.path().is_ident("requires")
}

/// Several kernels may reach one mistake, and one mistake may show twice on a line.
fn raise(
    compiler: &mut Compiler,
    kernel: &syn::Ident,
    diagnostic: &Diagnostic,
    raised: &mut Vec<(String, usize)>,
) -> syn::Result<()> {
    let first = diagnostic.spans.map_or(kernel.span(), |(first, _)| first);
    let key = (diagnostic.message.clone(), first.unwrap().line());
    if raised.contains(&key) {
        return Ok(());
    }
    raised.push(key);
    compiler.raise(kernel, diagnostic)
}

fn written(compiler: &Compiler, function: &ItemFn, outcome: Outcome, is_lone: bool) -> TokenStream {
    let is = |attr: &Attribute, words: &[&str]| words.iter().any(|word| attr.path().is_ident(word));
    let attrs = function.attrs.iter().filter(|attr| !is_kernel(attr.path()) && !is_requires(attr));
    let mut body = function.clone();
    body.vis = syn::Visibility::Inherited;
    body.attrs = attrs
        .clone()
        .filter(|attr| is(attr, &["allow", "warn", "deny", "expect"]))
        .cloned()
        .collect();
    let body = compiler.fill(body.into_token_stream());
    let outer: Vec<_> = attrs
        .filter(|attr| matches!(attr.style, AttrStyle::Outer) && !is(attr, &["expect"]))
        .collect();
    let launcher = launcher::launcher(
        function,
        &outer,
        &launcher::params(function, compiler, &outcome.built).unwrap_or_default(),
        &outcome.requires,
        &outcome.built,
    );
    let instances: Vec<_> = outcome.built.iter().map(|it| it.instance.clone()).collect();
    let launcher = tuning::with_candidates(launcher, &outcome.tuned, &instances);
    let root = is_lone
        .then(|| [device_imports(compiler), compiler.root_witnesses()])
        .into_iter()
        .flatten();
    // The constants in the options are in use, and have the values that we gave them.
    let blocks = outcome.built.iter().filter_map(|built| {
        let (written, ours): (Vec<_>, Vec<_>) = built.bounds.constants.iter().cloned().unzip();
        let scope = (!ours.is_empty()).then(|| built.instance.scope())?;
        Some(quote!({ #scope #(::core::assert!((#written) as u64 == #ours, "a kernel works out another value for an option than rustc does");)* }))
    });
    let carrier = compiler.beside_launcher();
    let (error, quiet) = (outcome.error.map(Error::into_compile_error), quiet());
    quote! {
        #error
        #carrier
        #launcher
        const _: () = {
            #(#root)*
            #[allow(dead_code, unstable_name_collisions, clippy::too_many_arguments, clippy::missing_const_for_fn, clippy::trivially_copy_pass_by_ref)]
            #body
            #quiet const _: () = { #(#blocks)* };
        };
    }
}
