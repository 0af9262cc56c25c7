//! Pairs each instance with its kernel, and makes the checks that need no knowledge of Rust's types.

use cudarun_ptx::abi::{self, Kernel, Kind, same_name};
use cudarun_ptxgen::syntax::instances::Instance;
use quote::ToTokens;
use syn::Error;

use super::declaration::Declaration;
use super::find::find;
use super::param::Param;
use super::source::Source;
use crate::spell;

/// No driver takes more.
const MAX_PARAM_BYTES: u64 = 32764;

pub struct Binding<'a> {
    pub instance: &'a Instance,
    pub kernel: &'a Kernel,
    /// As many as the declaration has.
    pub params: Vec<abi::Param>,
    /// The file and line of the kernel.
    place: String,
}

impl Binding<'_> {
    /// Where a parameter is, for messages.
    pub fn origin(&self, index: usize) -> String {
        let name = &self.params[index].name;
        let name = if name.is_empty() { String::new() } else { format!(" (`{name}`)") };
        format!("parameter {}{name} of `{}` in {}", index + 1, self.kernel.name(), self.place)
    }
}

pub fn bind<'a>(declaration: &'a Declaration, source: &'a Source) -> syn::Result<Vec<Binding<'a>>> {
    let mut bindings: Vec<Binding<'_>> = Vec::new();
    for instance in &declaration.instances {
        let kernel = find(declaration, instance, source)?;
        let in_file =
            || kernel.line.map_or(source.path.clone(), |line| format!("{}:{line}", source.path));
        let place = kernel.place().map_or_else(in_file, String::from);
        let binding = Binding { instance, kernel, params: kernel.params(), place };
        check_count(declaration, &binding)?;
        check_size(declaration, &binding)?;
        check_order(declaration, &binding)?;
        for (index, param) in declaration.params.iter().enumerate() {
            check_constness(param, &binding, index)?;
            check_map(param, &binding, index)?;
        }
        bindings.push(binding);
    }
    Ok(bindings)
}

fn check_count(declaration: &Declaration, binding: &Binding<'_>) -> syn::Result<()> {
    let (ours, theirs) = (&declaration.params, &binding.params);
    if ours.len() == theirs.len() {
        return Ok(());
    }
    let parted = ours.iter().zip(theirs).position(|(param, foreign)| {
        let is_later = theirs.iter().any(|other| same_name(&other.name, &param.label()));
        !could_match(param, &foreign.ty) || is_later && !same_name(&foreign.name, &param.label())
    });
    let index = parted.unwrap_or(ours.len().min(theirs.len()));
    let help = match ours.get(index) {
        Some(param) if ours.len() > theirs.len() => {
            format!("`{}` looks like one too many", param.label())
        }
        Some(param) => {
            format!("a `{}` seems to be missing before `{}`", theirs[index], param.label())
        }
        None => format!("a `{}` seems to be missing at the end", theirs[index]),
    };
    let declared: Vec<String> =
        ours.iter().map(|param| format!("{}: {}", param.label(), spell::ty(&param.ty))).collect();
    let name = &declaration.name;
    let message = format!(
        "`{name}` has {} parameter{} here, and {} in {}\n  Rust: \
         {name}({})\nkernel: {}\n  help: {help}",
        ours.len(),
        if ours.len() == 1 { "" } else { "s" },
        theirs.len(),
        binding.place,
        declared.join(", "),
        binding.kernel.prototype(),
    );
    let at = ours.get(index).or(ours.last()).map_or_else(|| name.to_token_stream(), Param::tokens);
    Err(Error::new_spanned(at, message))
}

/// A guess from the spelling alone, which only decides where an error points.
fn could_match(param: &Param, foreign: &abi::Type) -> bool {
    let is_float = foreign.kind == Kind::Float;
    if param.slice().is_some() {
        return foreign.size == Some(8)
            && matches!(foreign.kind, Kind::Pointer { .. } | Kind::Word | Kind::Bits);
    }
    let spelling = spell::ty(&param.ty).replace("size", "64");
    let Some((class @ ("i" | "u" | "f"), Ok(bits))) =
        spelling.split_at_checked(1).map(|(class, bits)| (class, bits.parse::<u64>()))
    else {
        return true;
    };
    let is_same_class = foreign.kind == Kind::Bits || is_float == (class == "f");
    foreign.size == Some(bits / 8) && is_same_class && !matches!(foreign.kind, Kind::Pointer { .. })
}

/// Names are free to differ. Only a parameter that has another's C++ name, while its own is in use
/// elsewhere, shows a mistake.
fn check_order(declaration: &Declaration, binding: &Binding<'_>) -> syn::Result<()> {
    let ours: Vec<String> = declaration
        .params
        .iter()
        .map(|it| it.link_name.clone().unwrap_or_else(|| it.label()))
        .collect();
    for (index, (param, theirs)) in declaration.params.iter().zip(&binding.params).enumerate() {
        if theirs.name.is_empty() || same_name(&ours[index], &theirs.name) || param.is_reinterpreted
        {
            continue;
        }
        let is_anothers = binding.params.iter().any(|other| same_name(&other.name, &ours[index]));
        let help = match &param.link_name {
            Some(_) => "correct its `#[link_name]`".into(),
            None if is_anothers && ours.iter().any(|name| same_name(name, &theirs.name)) => {
                format!(
                    "put them in the kernel's order; or, if this is meant, mark the parameter \
                     `#[link_name = \"{}\"]`",
                    theirs.name
                )
            }
            None => continue,
        };
        let message = format!(
            "`{}` stands where the kernel has `{}`\n  Rust: {}({})\nkernel: {}\n \
             where: {}\n  help: {help}",
            ours[index],
            theirs.name,
            declaration.name,
            ours.join(", "),
            binding.kernel.prototype(),
            binding.origin(index),
        );
        return Err(Error::new_spanned(param.tokens(), message));
    }
    Ok(())
}

fn check_size(declaration: &Declaration, binding: &Binding<'_>) -> syn::Result<()> {
    let bytes = binding.kernel.param_bytes;
    if bytes <= MAX_PARAM_BYTES {
        return Ok(());
    }
    let message = format!(
        "the parameters of `{}` take {bytes} bytes, and the limit is {MAX_PARAM_BYTES}\n\
         help: pass large values in a buffer",
        binding.kernel.name()
    );
    Err(Error::new(declaration.name.span(), message))
}

fn check_map(param: &Param, binding: &Binding<'_>, index: usize) -> syn::Result<()> {
    let foreign = &binding.params[index].ty;
    if !param.is_map() || foreign.is_tensor_map() {
        return Ok(());
    }
    let message = format!(
        "`{}` is declared as a tensor map, and the kernel takes none there\nkernel: `{}`\n \
         where: {}\n  help: a kernel takes a map by value, as `const __grid_constant__ CUtensorMap`",
        param.label(),
        foreign.spelling,
        binding.origin(index),
    );
    Err(Error::new_spanned(param.tokens(), message))
}

fn check_constness(param: &Param, binding: &Binding<'_>, index: usize) -> syn::Result<()> {
    let foreign = &binding.params[index].ty;
    let is_at_risk = foreign.is_writable_pointer() && !param.is_read_only;
    let Some(slice) = param.slice().filter(|slice| is_at_risk && !slice.is_mut) else {
        return Ok(());
    };
    let message = format!(
        "the kernel may write `{name}`, which is declared as shared\n  Rust: `{name}: {}`\n\
         kernel: `{}`, with no `const`\n \
         where: {}\n  help: declare it `&mut [{}]`; or, if the kernel only reads it, mark it `#[read_only]`",
        spell::ty(&param.ty),
        foreign.spelling,
        binding.origin(index),
        spell::ty(&slice.element),
        name = param.label(),
    );
    Err(Error::new_spanned(param.tokens(), message))
}
