//! `#[instances(T = [f32, u8 = "byte"], (R, C) = [(4, 8), (8, 2)])]`: the kernels behind a generic declaration.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, GenericParam, Generics, Ident, LitStr, Token, Type};

use super::{bare, spell};

/// Each is compiled into the program, so more than this is a mistake.
const MAX_INSTANCES: usize = 1024;

/// A value for each of the declaration's type and const parameters.
#[derive(Clone, Default)]
pub struct Instance(pub Vec<Argument>);

#[derive(Clone)]
pub struct Argument {
    pub param: Ident,
    pub value: TokenStream,
    /// A const parameter's type.
    pub const_type: Option<Type>,
    /// What the user says it is called in the kernel's name.
    alias: Option<String>,
    /// Its own name, without any path.
    short: String,
}

/// One attribute gives every combination of its lists.
pub fn parse(attr: &Attribute, generics: &Generics) -> syn::Result<Vec<Instance>> {
    attr.parse_args_with(|input: ParseStream<'_>| {
        let mut instances = vec![Instance::default()];
        while !input.is_empty() {
            let choices = parse_list(input, generics)?;
            for (index, Argument { param, .. }) in choices[0].iter().enumerate() {
                if instances[0].0.iter().chain(&choices[0][..index]).any(|it| it.param == *param) {
                    return Err(Error::new(
                        param.span(),
                        format!("`{param}` is listed twice; join its lists"),
                    ));
                }
            }
            if instances.len() * choices.len() > MAX_INSTANCES {
                let message = format!(
                    "these lists make more than {MAX_INSTANCES} instances; list only those in use"
                );
                return Err(Error::new_spanned(attr, message));
            }
            let extend =
                |instance: &Instance, choice: &[Argument]| Instance([&instance.0, choice].concat());
            instances = instances
                .iter()
                .flat_map(|known| choices.iter().map(|choice| extend(known, choice)))
                .collect();
            input.parse::<Option<Token![,]>>()?;
        }
        for instance in &mut instances {
            *instance = instance.in_declared_order(generics).map_err(|missing| {
                Error::new_spanned(
                    attr,
                    format!("this gives no values for `{missing}`\nhelp: add `{missing} = [..]`"),
                )
            })?;
        }
        Ok(instances)
    })
}

/// `(R, C)`, the parameters of a tied list.
pub fn parse_names(input: ParseStream<'_>) -> syn::Result<Vec<Ident>> {
    let inner;
    let parentheses = syn::parenthesized!(inner in input);
    let names = Punctuated::<Ident, Token![,]>::parse_terminated(&inner)?;
    if names.is_empty() {
        let message = "this ties no parameters\nhelp: write `(R, C) = [(64, 64), (128, 32)]`";
        return Err(Error::new(parentheses.span.join(), message));
    }
    Ok(names.into_iter().collect())
}

/// `T = [..]` or `(R, C) = [..]`. Each choice has a value for each of its parameters.
fn parse_list(input: ParseStream<'_>, generics: &Generics) -> syn::Result<Vec<Vec<Argument>>> {
    let is_tied = input.peek(syn::token::Paren);
    let params = if is_tied { parse_names(input)? } else { vec![input.parse()?] };
    if let Some(param) = params.iter().find(|&param| !names(generics).any(|name| name == param)) {
        let message = format!(
            "`{param}` is not a generic parameter of this kernel\nhelp: declare it, \
             as in `fn name<{param}: DeviceCopy>`"
        );
        return Err(Error::new(param.span(), message));
    }
    input.parse::<Token![=]>()?;
    let list;
    let brackets = syn::bracketed!(list in input);
    let mut choices = Vec::new();
    while !list.is_empty() {
        choices.push(match is_tied {
            true => parse_tuple(&list, &params, generics)?,
            false => vec![parse_argument(&list, &params[0], generics)?],
        });
        if !list.is_empty() {
            list.parse::<Token![,]>()?;
        }
    }
    if choices.is_empty() {
        let message = format!("list at least one value for `{}`", params[0]);
        return Err(Error::new(brackets.span.join(), message));
    }
    Ok(choices)
}

/// One entry of a tied list.
fn parse_tuple(
    input: ParseStream<'_>,
    params: &[Ident],
    generics: &Generics,
) -> syn::Result<Vec<Argument>> {
    let start = input.span();
    let misshapen = || {
        let names = params.iter().map(Ident::to_string).collect::<Vec<_>>().join(", ");
        let message = format!(
            "each entry of this list has one value for each of `({names})`\nhelp: write {} values in parentheses",
            params.len()
        );
        Error::new(start, message)
    };
    if !input.peek(syn::token::Paren) {
        return Err(misshapen());
    }
    let values;
    syn::parenthesized!(values in input);
    let mut arguments = Vec::new();
    for param in params {
        if values.is_empty() {
            return Err(misshapen());
        }
        arguments.push(parse_argument(&values, param, generics)?);
        if !values.is_empty() {
            values.parse::<Token![,]>()?;
        }
    }
    if values.is_empty() { Ok(arguments) } else { Err(misshapen()) }
}

/// `f32`, `4` or `u8 = "byte"`
fn parse_argument(
    input: ParseStream<'_>,
    param: &Ident,
    generics: &Generics,
) -> syn::Result<Argument> {
    let const_type = generics.const_params().find(|it| it.ident == *param).map(|it| it.ty.clone());
    let (value, short) =
        if const_type.is_some() { parse_const(input)? } else { parse_type(input)? };
    let alias = match input.parse::<Option<Token![=]>>()? {
        Some(_) => Some(input.parse::<LitStr>()?.value()),
        None => None,
    };
    Ok(Argument { param: param.clone(), value, const_type, alias, short })
}

fn parse_type(input: ParseStream<'_>) -> syn::Result<(TokenStream, String)> {
    let ty: Type = input.parse()?;
    let short = match bare(&ty) {
        Type::Path(path) => spell::ty(&path.path.segments.last()),
        other => spell::ty(other),
    };
    Ok((ty.into_token_stream(), short))
}

fn parse_const(input: ParseStream<'_>) -> syn::Result<(TokenStream, String)> {
    let mut value = TokenStream::new();
    while value.is_empty() || !input.is_empty() && !input.peek(Token![,]) && !input.peek(Token![=])
    {
        value.extend([input.parse::<TokenTree>()?]);
    }
    let digits =
        syn::parse2::<syn::LitInt>(value.clone()).map(|number| number.base10_digits().into());
    let short = digits.unwrap_or_else(|_| spell::ty(&value));
    Ok((value, short))
}

fn names(generics: &Generics) -> impl Iterator<Item = &Ident> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    })
}

/// Checks the instances as a whole, once all the attributes have been read.
pub fn complete(
    instances: &mut Vec<Instance>,
    generics: &Generics,
    name: &Ident,
) -> syn::Result<()> {
    if instances.is_empty() {
        if let Some(param) = names(generics).next() {
            let values = if generics.const_params().any(|found| found.ident == *param) {
                "4, 8"
            } else {
                "f32, f64"
            };
            let message = format!(
                "PTX has no generics, so list the kernels that `{name}` stands for\n\
                 help: add `#[link_name = \"{name}_{{{param}}}\"]` and `#[instances({param} = [{values}])]`"
            );
            return Err(Error::new_spanned(generics, message));
        }
        instances.push(Instance::default());
    }
    let mut seen = std::collections::HashSet::new();
    let spelt = |instance: &Instance| {
        instance.0.iter().map(|arg| spell::ty(&arg.value)).collect::<Vec<_>>()
    };
    match instances.iter().find(|instance| !seen.insert(spelt(instance))) {
        Some(twice) => Err(twice.error(name, format!("`{}` is listed twice", twice.name(name)))),
        None => Ok(()),
    }
}

impl Instance {
    fn in_declared_order<'a>(&self, generics: &'a Generics) -> Result<Self, &'a Ident> {
        let find = |name: &'a Ident| {
            self.0.iter().find(|argument| argument.param == *name).cloned().ok_or(name)
        };
        names(generics).map(find).collect::<Result<_, _>>().map(Self)
    }

    /// `fill<f32>`
    pub fn name(&self, launcher: &Ident) -> String {
        let arguments: Vec<&str> = self.0.iter().map(|argument| argument.short.as_str()).collect();
        match arguments.is_empty() {
            true => launcher.unraw().to_string(),
            false => format!("{}<{}>", launcher.unraw(), arguments.join(", ")),
        }
    }

    /// An error at this instance's first argument, or at `otherwise` if it has none.
    pub fn error(&self, otherwise: &dyn ToTokens, message: String) -> Error {
        Error::new_spanned(self.0.first().map_or(otherwise, |argument| &argument.value), message)
    }

    /// Items that give the generic parameters their values for the rest of a block.
    pub fn scope(&self) -> TokenStream {
        let items =
            self.0.iter().map(|Argument { param, value, const_type, .. }| match const_type {
                Some(ty) => quote!(const #param: #ty = #value;),
                None => quote!(type #param = #value;),
            });
        quote!(#(#[allow(dead_code)] #items)*)
    }

    /// The names that this instance's kernel may have, most likely first.
    pub fn kernel_names(
        &self,
        launcher: &Ident,
        link_name: Option<&LitStr>,
    ) -> Result<Vec<String>, String> {
        let patterns =
            link_name.map_or_else(|| self.default_patterns(launcher), |name| vec![name.value()]);
        patterns.iter().map(|pattern| self.fill(pattern)).collect()
    }

    /// Replaces each `{T}`. Among template arguments, a type has its C++ name.
    fn fill(&self, pattern: &str) -> Result<String, String> {
        let (mut name, mut rest) = (String::new(), pattern);
        while let Some((before, after)) = rest.split_once('{') {
            let (param, tail) = after.split_once('}').ok_or("a `{` in the name is never closed")?;
            // Other braces are C++'s, as in `k<Size{2, 3}>`.
            let is_word = param.trim().chars().all(|c| c.is_alphanumeric() || c == '_');
            if !is_word || !param.trim().starts_with(|c: char| c.is_alphabetic() || c == '_') {
                name.extend([before, "{"]);
                rest = after;
                continue;
            }
            let argument = self.0.iter().find(|argument| argument.param == param.trim());
            let argument = argument.ok_or_else(|| {
                format!("`{{{param}}}` names no generic parameter of this kernel")
            })?;
            name += before;
            let own =
                if name.contains(['<', '(']) { in_cpp(&argument.short) } else { &argument.short };
            name += argument.alias.as_deref().unwrap_or(own);
            rest = tail;
        }
        Ok(name + rest)
    }

    /// The patterns to try for a kernel with no `#[link_name]`.
    fn default_patterns(&self, launcher: &Ident) -> Vec<String> {
        let name = launcher.unraw().to_string();
        let holes: Vec<String> =
            self.0.iter().map(|argument| format!("{{{}}}", argument.param)).collect();
        match holes.is_empty() {
            true => vec![name],
            false => {
                vec![format!("{name}_{}", holes.join("_")), format!("{name}<{}>", holes.join(", "))]
            }
        }
    }
}

fn in_cpp(rust: &str) -> &str {
    match rust {
        "i8" => "signed char",
        "i16" => "short",
        "i32" => "int",
        "i64" => "long long",
        "isize" => "long",
        "u8" => "unsigned char",
        "u16" => "unsigned short",
        "u32" => "unsigned int",
        "u64" => "unsigned long long",
        "usize" => "unsigned long",
        "f16" => "__half",
        "bf16" => "__nv_bfloat16",
        "F8E4M3" => "__nv_fp8_e4m3",
        "F8E5M2" => "__nv_fp8_e5m2",
        "f32" => "float",
        "f64" => "double",
        other => other,
    }
}
