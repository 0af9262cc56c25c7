//! One parameter of a declaration.

use cudarun_ptxgen::syntax::{bare, string_value};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Pat, PatType, Token, Type};

use super::declaration::{misspelt_attribute, require_bare};
use crate::slice::{SliceType, generic_of};
use crate::spell;

const ATTRIBUTES: [&str; 4] = ["len", "read_only", "reinterpret", "link_name"];

pub struct Param {
    pub name: Ident,
    pub ty: Type,
    pub role: Role,
    pub is_read_only: bool,
    pub is_reinterpreted: bool,
    /// The C++ name that the user says it has.
    pub link_name: Option<String>,
    /// In an in-place launcher, the output that stands for it.
    pub same_as: Option<Ident>,
}

pub enum Role {
    Value,
    /// The launcher leaves it out, and passes the common length of these slices.
    Len(Vec<Ident>),
    Slice(Box<SliceType>),
    /// `&TensorMap<T, D>` or `&mut TensorMapMut<T, D>`.
    Map,
    /// `&TextureView<T, D>` or `&mut SurfaceView<T, D>`.
    Image,
}

impl Param {
    pub fn parse(index: usize, input: &PatType, errors: &mut Vec<Error>) -> Self {
        let name = match &*input.pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            pattern => {
                let span = if let Pat::Wild(wild) = pattern {
                    wild.underscore_token.span
                } else {
                    Span::call_site()
                };
                if !matches!(pattern, Pat::Wild(_)) {
                    errors
                        .push(Error::new_spanned(pattern, "a kernel's parameter is a plain name"));
                }
                format_ident!("unnamed_{}", index + 1, span = span.resolved_at(Span::mixed_site()))
            }
        };
        let ty = (*input.ty).clone();
        let other = match referent(&ty).as_deref() {
            Some("TensorMap" | "TensorMapMut") => Role::Map,
            Some("TextureView" | "SurfaceView") => Role::Image,
            _ => Role::Value,
        };
        let role = SliceType::parse(&ty).map_or(other, |slice| Role::Slice(Box::new(slice)));
        if let (Role::Value, Some(advice)) = (&role, host_only(&ty)) {
            let message =
                format!("`{}` cannot be passed to a kernel\nhelp: {advice}", spell::ty(&ty));
            errors.push(Error::new_spanned(&ty, message));
        }
        let mut param = Self {
            name,
            ty,
            role,
            is_read_only: false,
            is_reinterpreted: false,
            link_name: None,
            same_as: None,
        };
        errors.extend(input.attrs.iter().filter_map(|attr| param.apply(attr).err()));
        param
    }

    fn apply(&mut self, attr: &Attribute) -> syn::Result<()> {
        let refuse = |message: &str| Err(Error::new_spanned(attr, message));
        match spell::ty(attr.path()).as_str() {
            "len" => {
                let slices = attr.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated);
                match (slices, &self.role) {
                    (Ok(slices), Role::Value) if !slices.is_empty() => {
                        self.role = Role::Len(slices.into_iter().collect())
                    }
                    _ => {
                        return refuse(
                            "`#[len]` goes once on an integer, and names slices: `#[len(x, y)] n: u32`",
                        );
                    }
                }
            }
            "read_only" if self.slice().is_some_and(|slice| slice.is_mut) => {
                return refuse(
                    "`#[read_only]` contradicts `&mut`\nhelp: declare it `&[T]`, or remove \
                     the attribute",
                );
            }
            "read_only" => self.is_read_only = require_bare(attr)?,
            "reinterpret" => self.is_reinterpreted = require_bare(attr)?,
            "link_name" if string_value(attr).is_some() => {
                self.link_name = string_value(attr).map(|name| name.value())
            }
            "link_name" => return refuse("write `#[link_name = \"name\"]`"),
            "doc" | "allow" => {}
            _ => {
                return Err(misspelt_attribute(attr, &ATTRIBUTES).unwrap_or_else(|| {
                    Error::new_spanned(
                        attr,
                        "a parameter takes only `#[len(..)]`, `#[read_only]`, `#[reinterpret]` \
                         and `#[link_name]`",
                    )
                }));
            }
        }
        Ok(())
    }

    pub fn slice(&self) -> Option<&SliceType> {
        if let Role::Slice(slice) = &self.role { Some(slice) } else { None }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.role, Role::Map)
    }

    pub fn label(&self) -> String {
        self.name.unraw().to_string()
    }

    /// `name: Type`, to point an error at.
    pub fn tokens(&self) -> TokenStream {
        let Self { name, ty, .. } = self;
        quote!(#name: #ty)
    }

    /// The parameter as the launcher has it, if it does.
    pub fn in_launcher(&self) -> Option<TokenStream> {
        match &self.role {
            Role::Value | Role::Map | Role::Image => Some(self.tokens()),
            Role::Len(_) => None,
            Role::Slice(_) if self.same_as.is_some() => None,
            Role::Slice(slice) => Some(slice.in_launcher(&self.name)),
        }
    }
}

/// The name of the type that a reference is to.
fn referent(ty: &Type) -> Option<String> {
    let Type::Reference(reference) = bare(ty) else { return None };
    let Type::Path(path) = bare(&reference.elem) else { return None };
    Some(path.path.segments.last()?.ident.to_string())
}

/// What to write in place of a type that is plainly the host's. The `const` check finds the others.
fn host_only(ty: &Type) -> Option<String> {
    let as_slice = |element: &Type| {
        let element = spell::ty(element);
        format!(
            "declare device memory as `&[{element}]`, or `&mut [{element}]` if the kernel writes it"
        )
    };
    Some(match (bare(ty), generic_of(ty)) {
        (_, Some((name, element))) if name == "Vec" || name == "Buffer" => as_slice(element),
        (_, Some((name, _))) if name == "TextureView" || name == "SurfaceView" => {
            "borrow it, as `&TextureView<T, D>` or `&mut SurfaceView<T, D>`".into()
        }
        (_, Some((name, _))) if name == "Option" => {
            "only a slice can be optional, as in `Option<&[f32]>`".into()
        }
        (Type::Ptr(pointer), _) => {
            format!(
                "{}; the raw form is `DevicePtr<{}>`",
                as_slice(&pointer.elem),
                spell::ty(&pointer.elem)
            )
        }
        (Type::Slice(slice), _) => as_slice(&slice.elem),
        (Type::Reference(reference), _) => match generic_of(&reference.elem) {
            Some((name, element)) if name == "Vec" || name == "Buffer" || name == "Slice" => {
                as_slice(element)
            }
            _ => format!("pass it by value, or {}", as_slice(&reference.elem)),
        },
        (Type::Tuple(_), _) => {
            "a tuple has no fixed layout, so use a `#[repr(C)]` struct or an array".into()
        }
        (Type::ImplTrait(_), _) => {
            "name a type parameter, and list its types in `#[instances(..)]`".into()
        }
        _ => return None,
    })
}
