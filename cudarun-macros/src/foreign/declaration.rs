//! One `fn` of the block.

use cudarun_ptxgen::syntax::instances::{self, Instance};
use cudarun_ptxgen::syntax::string_value;
use syn::{
    Attribute, Error, Expr, FnArg, ForeignItemFn, Generics, Ident, LitStr, ReturnType, Safety,
    Visibility,
};

use super::param::{Param, Role};
use crate::in_place::InPlace;
use crate::requires::{self, Conditions};
use crate::{spell, suggest, tuning};

const ATTRIBUTES: [&str; 6] =
    ["link_name", "requires", "instances", "tune", "large_grid", "in_place"];

pub struct Declaration {
    /// Docs, `cfg`s and whatever else the launcher keeps.
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub is_safe: bool,
    pub name: Ident,
    pub generics: Generics,
    pub params: Vec<Param>,
    pub link_name: Option<LitStr>,
    pub requires: Vec<Expr>,
    /// A declaration with no generics has one, with no arguments.
    pub instances: Vec<Instance>,
    pub tuned: Vec<Ident>,
    pub has_large_grid: bool,
    pub in_place: Vec<InPlace>,
}

impl Declaration {
    /// Makes as much of `function` as it can. `shared` are the block's own attributes.
    pub fn parse(function: &ForeignItemFn, shared: &[Attribute], errors: &mut Vec<Error>) -> Self {
        let signature = &function.sig;
        let mut this = Self {
            attrs: inherited(shared).collect(),
            vis: function.vis.clone(),
            is_safe: matches!(signature.safety, Safety::Safe(_)),
            name: signature.ident.clone(),
            generics: signature.generics.clone(),
            params: Vec::new(),
            link_name: None,
            requires: Vec::new(),
            instances: Vec::new(),
            tuned: Vec::new(),
            has_large_grid: false,
            in_place: Vec::new(),
        };
        errors.extend(function.attrs.iter().filter_map(|attr| this.apply(attr).err()));
        if errors.is_empty() {
            errors
                .extend(instances::complete(&mut this.instances, &this.generics, &this.name).err());
        }
        if let Err(error) = tuning::check(&this.tuned, signature) {
            errors.push(error);
            this.tuned.clear();
        }

        for (index, input) in signature.inputs.iter().enumerate() {
            match input {
                FnArg::Typed(input) => this.params.push(Param::parse(index, input, errors)),
                FnArg::Receiver(receiver) => {
                    errors.push(Error::new_spanned(receiver, "a kernel has no `self`"))
                }
            }
        }
        errors.extend(this.params.iter().filter_map(|param| this.check_len(param).err()));
        // rustc would miss a repeated `#[len]`, and one value would be passed for both.
        for (index, Param { name, .. }) in this.params.iter().enumerate() {
            let is_repeated = |other: &Param| other.label() == this.params[index].label();
            if this.params[..index].iter().any(is_repeated) {
                let message = format!("two parameters are named `{name}`\nhelp: rename one");
                errors.push(Error::new(name.span(), message));
            }
        }

        if let ReturnType::Type(_, ty) = &signature.output
            && spell::ty(ty) != "()"
        {
            let message =
                "a kernel returns nothing\nhelp: have it write its result into a `&mut [T]`";
            errors.push(Error::new_spanned(&signature.output, message));
        }
        if let Some(variadic) = &signature.variadic {
            errors.push(Error::new_spanned(variadic, "a kernel takes a fixed list of parameters"));
        }
        if let Some(span) =
            signature.asyncness.map(|word| word.span).or(signature.constness.map(|word| word.span))
        {
            errors.push(Error::new(
                span,
                "a launcher is a plain function, which returns once the work is queued",
            ));
        }
        this
    }

    fn apply(&mut self, attr: &Attribute) -> syn::Result<()> {
        match spell::ty(attr.path()).as_str() {
            "link_name" => match (string_value(attr), &self.link_name) {
                (Some(name), None) => self.link_name = Some(name),
                _ => {
                    return Err(Error::new_spanned(
                        attr,
                        "write this once, as `#[link_name = \"name\"]`",
                    ));
                }
            },
            "requires" => self.requires.extend(requires::parse(attr)?),
            "instances" => self.instances.extend(instances::parse(attr, &self.generics)?),
            "tune" => self.tuned.extend(attr.parse_args_with(tuning::parse)?),
            "in_place" => self.in_place.push(attr.parse_args()?),
            "large_grid" => self.has_large_grid = require_bare(attr)?,
            "cfg_attr"
                if spell::free_names(attr)
                    .iter()
                    .any(|word| ATTRIBUTES.iter().any(|ours| word == ours)) =>
            {
                let message = "`#[kernels]` cannot see inside `cfg_attr`\nhelp: declare the kernel once \
                               for each `#[cfg]`";
                return Err(Error::new_spanned(attr, message));
            }
            _ => match misspelt_attribute(attr, &ATTRIBUTES) {
                Some(error) => return Err(error),
                None => self.attrs.push(attr.clone()),
            },
        }
        Ok(())
    }

    fn check_len(&self, param: &Param) -> syn::Result<()> {
        let Role::Len(names) = &param.role else { return Ok(()) };
        let slices = || self.params.iter().filter(|param| param.slice().is_some());
        let Some(stray) = names.iter().find(|name| !slices().any(|slice| slice.name == **name))
        else {
            return Ok(());
        };
        let known: Vec<String> = slices().map(Param::label).collect();
        let help = match known.is_empty() {
            true => "this kernel has no slices".into(),
            false => format!("its slices are {}", suggest::list(known.into_iter())),
        };
        Err(Error::new(
            stray.span(),
            format!("`{stray}` is not a slice of `{}`\nhelp: {help}", self.name),
        ))
    }

    pub fn conditions(&self) -> Conditions<'_> {
        let optional = self.params.iter().filter(|it| it.slice().is_some_and(|it| it.is_optional));
        Conditions {
            all: &self.requires,
            params: self.params.iter().map(|it| &it.name).collect(),
            optional: optional.map(|it| &it.name).collect(),
        }
    }
}

/// Those of the block's attributes that go on each item.
pub fn inherited(shared: &[Attribute]) -> impl Iterator<Item = Attribute> {
    let kept = shared.iter().filter(|attr| !attr.path().is_ident("doc")).cloned();
    kept.map(|attr| Attribute { style: syn::AttrStyle::Outer, ..attr })
}

/// Always `true`: the value of a flag that is there and has no arguments.
pub fn require_bare(attr: &Attribute) -> syn::Result<bool> {
    attr.meta.require_path_only().map(|_| true)
}

/// rustc would report a misspelt attribute too, but does not know ours to suggest.
pub fn misspelt_attribute(attr: &Attribute, known: &[&str]) -> Option<Error> {
    let name = attr.path().get_ident()?.to_string();
    let meant = suggest::nearest(&name, known, |known| known.to_string())?;
    Some(Error::new_spanned(
        attr.path(),
        format!("unknown attribute `{name}`\nhelp: did you mean `{meant}`?"),
    ))
}
