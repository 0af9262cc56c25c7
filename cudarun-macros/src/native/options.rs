//! The arguments of `#[kernel(..)]`, and of `#[kernels(..)]` on a module.

use cudarun_ptx::Target;
use cudarun_ptxgen::rust::backend::PASSES;
use cudarun_ptxgen::syntax::instances::{self, Instance};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, GenericParam, Ident, LitStr, Path, Signature, Token};

use crate::in_place::InPlace;

#[derive(Default)]
pub struct Options {
    pub uses: Vec<Path>,
    /// The block's size along each axis that is given.
    pub block: Vec<Expr>,
    pub min_blocks: Option<Expr>,
    pub max_registers: Option<Expr>,
    pub is_fast: bool,
    pub arch: Option<Target>,
    /// The passes to leave out, for tests of the compiler.
    pub without: Option<Vec<String>>,
    /// The `T = [..]`s and the `(R, C) = [..]`s, and the parameters that they are for.
    lists: Vec<TokenStream>,
    listed: Vec<Ident>,
    pub tuned: Vec<Ident>,
    pub in_place: Vec<InPlace>,
    /// The first that is only for a kernel.
    pub first_of_kernel: Option<Ident>,
}

/// The architectures that NVIDIA's assemblers know, from the oldest that we support to those of CUDA 13.0.
const ARCHITECTURES: [&str; 28] = [
    "sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_88", "sm_89", "sm_90", "sm_90a",
    "sm_100", "sm_100a", "sm_100f", "sm_101", "sm_101a", "sm_101f", "sm_103", "sm_103a", "sm_103f",
    "sm_110", "sm_110a", "sm_110f", "sm_120", "sm_120a", "sm_120f", "sm_121", "sm_121a", "sm_121f",
];

/// Looks through parentheses, and the invisible ones that `macro_rules!` adds.
fn bare(expr: Expr) -> Expr {
    match expr {
        Expr::Group(it) => bare(*it.expr),
        Expr::Paren(it) if matches!(*it.expr, Expr::Tuple(_) | Expr::Group(_) | Expr::Paren(_)) => {
            bare(*it.expr)
        }
        expr => expr,
    }
}

impl Options {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let read = |input: ParseStream<'_>| {
            let (mut options, mut seen) = (Self::default(), Vec::new());
            while !input.is_empty() {
                let is_tied = input.peek(syn::token::Paren);
                let word: Ident =
                    if is_tied { options.read_tied(input)? } else { input.parse()? };
                if seen.contains(&word) && word != "in_place" {
                    return Err(Error::new(
                        word.span(),
                        format!("`{word}` is given twice\nhelp: join the two"),
                    ));
                }
                if !is_tied {
                    options.read(&word, input)?;
                }
                options.first_of_kernel =
                    options.first_of_kernel.or((word != "uses").then(|| word.clone()));
                seen.push(word);
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(options)
        };
        read.parse2(arguments)
    }

    /// `(R, C) = [..]`. It returns the first name.
    fn read_tied(&mut self, input: ParseStream<'_>) -> syn::Result<Ident> {
        let names = instances::parse_names(input)?;
        input.parse::<Token![=]>()?;
        let list: TokenTree = input.parse()?;
        self.lists.push(quote!((#(#names),*) = #list));
        self.listed.extend_from_slice(&names);
        Ok(names[0].clone())
    }

    fn read(&mut self, word: &Ident, input: ParseStream<'_>) -> syn::Result<()> {
        fn value<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
            input.parse::<Token![=]>().and_then(|_| input.parse())
        }
        match &*word.to_string() {
            "uses" => {
                let list;
                syn::parenthesized!(list in input);
                self.uses.extend(Punctuated::<Path, Token![,]>::parse_terminated_with(
                    &list,
                    Path::parse_mod_style,
                )?);
            }
            "tune" if !input.peek(Token![=]) => {
                let list;
                syn::parenthesized!(list in input);
                self.tuned = crate::tuning::parse(&list)?;
            }
            "in_place" if !input.peek(Token![=]) => {
                let list;
                syn::parenthesized!(list in input);
                self.in_place.push(list.parse()?);
            }
            "fast_math" => self.is_fast = true,
            "min_blocks" => self.min_blocks = Some(value(input)?),
            "max_registers" => self.max_registers = Some(value(input)?),
            "block" => {
                self.block = match bare(value(input)?) {
                    Expr::Tuple(sizes) if (1..=3).contains(&sizes.elems.len()) => {
                        sizes.elems.into_iter().collect()
                    }
                    wrong @ (Expr::Tuple(_) | Expr::Array(_)) => {
                        return Err(Error::new_spanned(
                            wrong,
                            "a block has one to three sizes\nhelp: write `block = 256` or `block = (32, 8)`",
                        ));
                    }
                    size => vec![size],
                }
            }
            "arch" => {
                let name: LitStr = value(input)?;
                let exists = |target: &Target| ARCHITECTURES.contains(&&*target.to_string());
                let refusal = || {
                    let message = format!(
                        "there is no such architecture from sm_70 on\nhelp: write one of {}",
                        ARCHITECTURES.join(", ")
                    );
                    Error::new(name.span(), message)
                };
                self.arch = Some(Target::parse(&name.value()).filter(exists).ok_or_else(refusal)?);
            }
            "__without" => {
                let list: LitStr = value(input)?;
                let names: Vec<String> = list
                    .value()
                    .split(',')
                    .map(|name| name.trim().into())
                    .filter(|name: &String| !name.is_empty())
                    .collect();
                if let Some(unknown) = names.iter().find(|name| !PASSES.contains(&name.as_str())) {
                    return Err(Error::new(
                        list.span(),
                        format!("there is no pass `{unknown}`; there are {PASSES:?}"),
                    ));
                }
                self.without = Some(names);
            }
            _ if input.peek(Token![=]) && input.peek2(syn::token::Bracket) => {
                let list: TokenTree = value(input)?;
                self.lists.push(quote!(#word = #list));
                self.listed.push(word.clone());
            }
            other => {
                let guess = crate::suggest::nearest(
                    other,
                    [
                        "block",
                        "min_blocks",
                        "max_registers",
                        "fast_math",
                        "arch",
                        "uses",
                        "tune",
                        "in_place",
                    ],
                    ToString::to_string,
                )
                .map(|near| format!("did you mean `{near}`? "));
                let help = "a kernel takes `block = 256`, `min_blocks = 2`, `max_registers = 64`, `T = [f32, f64]`, `tune(N)`, `in_place(x = y)`, `fast_math`, `arch = \"sm_80\"` and `uses(..)`";
                return Err(Error::new(
                    word.span(),
                    format!("`{other}` is no option\nhelp: {}{help}", guess.unwrap_or_default()),
                ));
            }
        }
        Ok(())
    }

    pub fn instances(&self, signature: &Signature) -> syn::Result<Vec<Instance>> {
        let (lists, generics) = (&self.lists, &signature.generics);
        let missing = generics.params.iter().find_map(|param| {
            match param {
                GenericParam::Type(it) => Some((&it.ident, "f32, f64")),
                GenericParam::Const(it) => Some((&it.ident, "4, 8")),
                GenericParam::Lifetime(_) => None,
            }
            .filter(|(name, _)| !self.listed.contains(name))
        });
        if let Some((name, values)) = missing {
            let message = format!(
                "PTX has no generics, so list what `{name}` may be\nhelp: write `#[kernel({name} = [{values}])]`"
            );
            return Err(Error::new(name.span(), message));
        }
        let mut all = instances::parse(&syn::parse_quote!(#[instances(#(#lists),*)]), generics)?;
        instances::complete(&mut all, generics, &signature.ident).map(|()| all)
    }
}
