//! Structs, unions and enums.

use std::rc::Rc;

use syn::punctuated::Punctuated;
use syn::{Attribute, Fields, Meta, Token};

use super::attributes::{may_be_macro, rewritten_by};
use super::{Reader, derive, name};
use crate::rust::front::ast::{Adt, Field, Form, ItemKind, Name, Repr, Variant, Visibility};
use crate::rust::front::ty::Prim;

/// What an item's attributes say.
#[derive(Default)]
struct Attributes {
    repr: Repr,
    derives: Vec<Name>,
    /// Whether `Clone` is derived where `Copy` is known to be.
    clones_by_copy: bool,
    derives_device_copy: bool,
    has_other_derives: bool,
    helpers: Vec<Name>,
}

#[derive(Clone, Copy)]
enum Sort {
    Struct,
    Union,
    Enum { default: usize },
}

impl Reader {
    pub(super) fn structure(&mut self, it: &syn::ItemStruct) -> ItemKind {
        let variant = self.variant(&it.ident, &it.fields, None);
        self.adt((&it.attrs, &it.ident, &it.generics), vec![variant], Sort::Struct)
    }

    pub(super) fn union(&mut self, it: &syn::ItemUnion) -> ItemKind {
        let variant = self.variant(&it.ident, &Fields::Named(it.fields.clone()), None);
        self.adt((&it.attrs, &it.ident, &it.generics), vec![variant], Sort::Union)
    }

    pub(super) fn enumeration(&mut self, it: &syn::ItemEnum) -> ItemKind {
        let kept: Vec<_> =
            it.variants.iter().filter(|variant| self.is_on(&variant.attrs)).collect();
        let is_default = |it: &&syn::Variant| {
            self.active(&it.attrs).iter().any(|meta| meta.path().is_ident("default"))
        };
        let default = kept.iter().position(is_default).unwrap_or(0);
        let variants = kept.iter().map(|it| {
            let discriminant = it.discriminant.as_ref().map(|(_, value)| value);
            let mut variant = self.variant(&it.ident, &it.fields, discriminant);
            variant.fields.iter_mut().for_each(|field| field.visibility = Visibility::Public);
            variant
        });
        let variants = variants.collect();
        self.adt((&it.attrs, &it.ident, &it.generics), variants, Sort::Enum { default })
    }

    fn variant(
        &mut self,
        ident: &syn::Ident,
        fields: &Fields,
        discriminant: Option<&syn::Expr>,
    ) -> Variant {
        let form = match fields {
            Fields::Named(_) => Form::Named,
            Fields::Unnamed(_) => Form::Tuple,
            Fields::Unit => Form::Unit,
        };
        let kept: Vec<_> = fields.iter().filter(|field| self.is_on(&field.attrs)).collect();
        let fields = kept.iter().enumerate().map(|(index, field)| Field {
            name: field.ident.as_ref().map_or_else(|| index.to_string().into(), name),
            ty: self.ty(&field.ty),
            visibility: self.visibility(&field.vis),
        });
        let fields = fields.collect();
        let discriminant = discriminant.map(|value| self.anonymous(value));
        Variant { name: name(ident), fields, form, discriminant }
    }

    /// The derived impls go to the open scope.
    fn adt(
        &mut self,
        (attrs, ident, generics): (&[Attribute], &syn::Ident, &syn::Generics),
        variants: Vec<Variant>,
        sort: Sort,
    ) -> ItemKind {
        let attributes = self.attributes(attrs);
        self.open.has_macros |= attributes.as_ref().map_or(true, |it| it.has_other_derives);
        let Attributes { repr, derives, clones_by_copy, derives_device_copy, helpers, .. } =
            match attributes {
                Ok(attributes) => attributes,
                Err(why) => return ItemKind::Unsupported(name(ident), None, why.into()),
            };
        let adt = Adt {
            name: name(ident),
            pos: self.at(ident.span()),
            generics: self.generics(generics),
            variants,
            is_enum: matches!(sort, Sort::Enum { .. }),
            repr: Repr { is_union: matches!(sort, Sort::Union), ..repr },
            derives,
            derives_device_copy,
            helper_attributes: helpers,
        };
        if !self.is_library {
            self.written_generics.insert(adt.pos, generics.clone());
        }
        let default = if let Sort::Enum { default } = sort { default } else { 0 };
        let how = derive::Options { default, clones_by_copy };
        self.open
            .items
            .extend(adt.derives.iter().filter_map(|name| derive::derive(&adt, name, &how)));
        ItemKind::Adt(Rc::new(adt))
    }

    fn attributes(&self, attrs: &[Attribute]) -> Result<Attributes, String> {
        let mut read = Attributes::default();
        for meta in self.active(attrs) {
            if may_be_macro(&meta) {
                let helper = meta.path().get_ident().filter(|_| read.has_other_derives);
                read.helpers.push(name(helper.ok_or_else(|| rewritten_by(meta.path()))?));
            }
            let Meta::List(list) = meta else { continue };
            let words = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let (words, earlier) = (words.into_iter().flatten(), read.derives.len());
            if list.path.is_ident("repr") {
                words.for_each(|word| add_repr(&mut read.repr, &word));
            } else if list.path.is_ident("derive") {
                words.for_each(|word| self.add_derive(&mut read, word.path()));
                let has = |from: usize, name| read.derives[from..].iter().any(|it| &**it == name);
                read.clones_by_copy |= has(earlier, "Clone") && has(0, "Copy");
            }
        }
        Ok(read)
    }

    fn add_derive(&self, read: &mut Attributes, path: &syn::Path) {
        let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else {
            return;
        };
        let (first, last) = (name(&first.ident), name(&last.ident));
        let is_standard = match path.segments.len() {
            1 => self.is_library || !self.own_macros.contains(&last),
            _ => matches!(&*first, "core" | "std"),
        };
        if is_standard && derive::STANDARD.contains(&&*last) {
            read.derives.push(last);
        } else {
            read.derives_device_copy |= &*last == "DeviceCopy";
            read.has_other_derives |= &*last != "DeviceCopy";
        }
    }
}

fn add_repr(repr: &mut Repr, word: &Meta) {
    let Some(name) = word.path().get_ident().map(ToString::to_string) else { return };
    let bytes = word.require_list().and_then(|it| it.parse_args::<syn::LitInt>()?.base10_parse());
    let bytes = bytes.ok().filter(|it: &u64| it.is_power_of_two()).unwrap_or(1);
    match &*name {
        "C" | "transparent" => repr.is_fixed = true,
        "packed" => repr.packed = Some(bytes),
        "align" => repr.align = repr.align.max(bytes),
        _ => repr.tag = Prim::named(&name).or(repr.tag),
    }
}
