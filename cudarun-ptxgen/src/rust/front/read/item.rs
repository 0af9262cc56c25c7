//! Items.

use std::rc::Rc;

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Fields, ImplItem, Meta, Token, TraitItem, UseTree, Visibility};

use super::{Reader, name};
use crate::rust::front::ast::{
    Adt, Alias, Form, Item, ItemKind, Members, Path, Repr, Root, Segment, Type, TypeKind, Variant,
};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::Prim;

/// Visits the function bodies that `reader` gave slots to, in their order.
pub fn each_body(reader: &Reader, items: &mut [syn::Item], visit: &mut dyn FnMut(&mut syn::Block)) {
    for item in items.iter_mut().filter(|item| reader.is_on(attributes(item))) {
        match item {
            syn::Item::Fn(it) => visit(&mut it.block),
            syn::Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                each_body(reader, items, visit)
            }
            syn::Item::Impl(it) => {
                for member in &mut it.items {
                    if let ImplItem::Fn(it) = member
                        && reader.is_on(&it.attrs)
                    {
                        visit(&mut it.block);
                    }
                }
            }
            syn::Item::Trait(it) => {
                for member in &mut it.items {
                    if let TraitItem::Fn(syn::TraitItemFn { attrs, default: Some(block), .. }) =
                        member
                        && reader.is_on(attrs)
                    {
                        visit(block);
                    }
                }
            }
            _ => {}
        }
    }
}

fn attributes(item: &syn::Item) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match item { $(syn::Item::$kind(it) => &it.attrs,)* _ => &[] } };
    }
    of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

impl Reader {
    /// A whole module's.
    pub fn module(&mut self, items: &[syn::Item]) -> Vec<Item> {
        self.own_macros.clear();
        self.items(items.iter())
    }

    pub(super) fn items<'a>(&mut self, items: impl Iterator<Item = &'a syn::Item>) -> Vec<Item> {
        let (mut read, items): (_, Vec<_>) =
            (Vec::new(), items.filter(|item| self.is_on(attributes(item))).collect());
        // Imports come first, as they may bring in a macro that a body calls.
        for item in &items {
            if let syn::Item::Use(it) = item {
                let root = if it.leading_colon.is_some() { Root::Crates } else { Root::Here };
                self.import(
                    &it.tree,
                    Path::new(root, &[], Pos::NONE),
                    is_public(&it.vis),
                    &mut read,
                );
            }
        }
        items.into_iter().for_each(|item| self.item(item, &mut read));
        read
    }

    fn item(&mut self, item: &syn::Item, read: &mut Vec<Item>) {
        let refuse = |ident, why: &str| ItemKind::Unsupported(name(ident), why.into());
        let (vis, kind) = match item {
            syn::Item::Fn(it) => {
                (&it.vis, ItemKind::Routine(self.function(&it.attrs, &it.sig, Some(&it.block))))
            }
            syn::Item::Const(it) => {
                (&it.vis, ItemKind::Routine(self.constant(&it.ident, &it.ty, Some(&it.expr))))
            }
            syn::Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                (&it.vis, ItemKind::Routine(self.constant(&it.ident, &it.ty, Some(&it.expr))))
            }
            syn::Item::Static(it) => (
                &it.vis,
                refuse(
                    &it.ident,
                    "a kernel cannot reach a `static mut`, which is in the host's memory\nhelp: pass it a buffer",
                ),
            ),
            syn::Item::Union(it) => (
                &it.vis,
                refuse(
                    &it.ident,
                    "a kernel has no unions\nhelp: use an enum, or `to_bits` and `from_bits`",
                ),
            ),
            syn::Item::Struct(it) => {
                let variant = self.variant(&it.ident, &it.fields, None);
                (&it.vis, self.adt(&it.attrs, &it.ident, &it.generics, vec![variant], None, read))
            }
            syn::Item::Enum(it) => {
                let kept: Vec<_> =
                    it.variants.iter().filter(|variant| self.is_on(&variant.attrs)).collect();
                let is_default = |it: &&syn::Variant| {
                    self.active(&it.attrs).iter().any(|meta| meta.path().is_ident("default"))
                };
                let default = kept.iter().position(is_default).unwrap_or(0);
                let variants = kept
                    .iter()
                    .map(|it| {
                        self.variant(
                            &it.ident,
                            &it.fields,
                            it.discriminant.as_ref().map(|(_, value)| value),
                        )
                    })
                    .collect();
                (
                    &it.vis,
                    self.adt(&it.attrs, &it.ident, &it.generics, variants, Some(default), read),
                )
            }
            syn::Item::Type(it) => {
                let alias = Alias {
                    name: name(&it.ident),
                    generics: self.generics(&it.generics),
                    ty: self.ty(&it.ty),
                };
                (&it.vis, ItemKind::Alias(Rc::new(alias)))
            }
            syn::Item::Trait(it) => (&it.vis, ItemKind::Trait(Rc::new(self.trait_members(it)))),
            syn::Item::Impl(it) => {
                (&Visibility::Inherited, ItemKind::Impl(Rc::new(self.impl_members(it))))
            }
            syn::Item::Mod(it) => (
                &it.vis,
                match &it.content {
                    Some((_, items)) => ItemKind::Module(name(&it.ident), self.items(items.iter())),
                    None => refuse(
                        &it.ident,
                        "a kernel cannot see into another file's module\nhelp: put a `#[kernels] mod` in that file, and name it in `uses(..)`",
                    ),
                },
            ),
            syn::Item::Macro(syn::ItemMacro { ident: Some(ident), .. }) => {
                return self.own_macros.push(name(ident));
            }
            syn::Item::Use(_) => return,
            _ => (&Visibility::Inherited, ItemKind::Unknown),
        };
        read.push(Item { kind, is_public: is_public(vis) });
    }

    fn import(&mut self, tree: &UseTree, mut path: Path, is_public: bool, read: &mut Vec<Item>) {
        let (last, known_as) = match tree {
            UseTree::Path(it) => {
                path.segments.push(Segment::new(&name(&it.ident)));
                return self.import(&it.tree, path, is_public, read);
            }
            UseTree::Group(it) => {
                return it
                    .items
                    .iter()
                    .for_each(|tree| self.import(tree, path.clone(), is_public, read));
            }
            UseTree::Glob(it) => {
                path.pos = self.at(it.star_token.span);
                return read.push(Item { kind: ItemKind::Use(None, path), is_public });
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(name(&it.rename))),
        };
        if last != "self" || path.segments.is_empty() {
            path.segments.push(Segment::new(&name(last)));
        }
        path.pos = self.at(last.span());
        let known_as =
            known_as.unwrap_or_else(|| path.segments[path.segments.len() - 1].name.clone());
        if !["core", "std", "cudarun"].contains(&&*path.segments[0].name) {
            self.own_macros.push(known_as.clone());
        }
        read.push(Item { kind: ItemKind::Use(Some(known_as), path), is_public });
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
        let fields = kept
            .iter()
            .enumerate()
            .map(|(index, field)| {
                (
                    field.ident.as_ref().map_or_else(|| index.to_string().into(), name),
                    self.ty(&field.ty),
                )
            })
            .collect();
        Variant {
            name: name(ident),
            fields,
            form,
            discriminant: discriminant.map(|value| Rc::new(self.unmarked(value))),
        }
    }

    /// An enum has a `default` variant. The derived impls go to `read`.
    fn adt(
        &mut self,
        attrs: &[Attribute],
        ident: &syn::Ident,
        generics: &syn::Generics,
        variants: Vec<Variant>,
        default: Option<usize>,
        read: &mut Vec<Item>,
    ) -> ItemKind {
        let (mut repr, mut derives) = (Repr::default(), Vec::new());
        for meta in self.active(attrs) {
            let Meta::List(list) = meta else { continue };
            for word in list
                .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                .into_iter()
                .flatten()
            {
                let Some(last) = word.path().segments.last().map(|it| it.ident.to_string()) else {
                    continue;
                };
                match (&*last, &word) {
                    _ if list.path.is_ident("derive") => derives.push(last),
                    _ if !list.path.is_ident("repr") => {}
                    ("C" | "transparent", _) => repr.is_fixed = true,
                    ("packed", _) => repr.is_packed = true,
                    ("align", Meta::List(it)) => {
                        let bytes =
                            it.parse_args::<syn::LitInt>().and_then(|bytes| bytes.base10_parse());
                        repr.align = repr.align.max(bytes.unwrap_or(1));
                    }
                    _ => repr.tag = Prim::named(&last).or(repr.tag),
                }
            }
        }
        let lifetimes = generics.lifetimes().count();
        let (generics, pos) = (self.generics(generics), self.at(ident.span()));
        let adt = Adt {
            name: name(ident),
            pos,
            generics,
            variants,
            is_enum: default.is_some(),
            lifetimes,
            repr,
        };
        read.extend(
            derives
                .iter()
                .filter_map(|name| super::derive::derive(&adt, name, default.unwrap_or(0))),
        );
        ItemKind::Adt(Rc::new(adt))
    }

    fn trait_members(&mut self, it: &syn::ItemTrait) -> Members {
        let (mut generics, mut routines, mut types) =
            (self.generics(&it.generics), Vec::new(), Vec::new());
        self.bound(&mut generics, &Type::named("Self", Pos::NONE), &it.supertraits);
        for member in &it.items {
            match member {
                TraitItem::Fn(it) if self.is_on(&it.attrs) => {
                    routines.push(self.function(&it.attrs, &it.sig, it.default.as_ref()))
                }
                TraitItem::Const(it) if self.is_on(&it.attrs) => {
                    routines.push(self.constant(
                        &it.ident,
                        &it.ty,
                        it.default.as_ref().map(|(_, value)| value),
                    ));
                }
                TraitItem::Type(it) if self.is_on(&it.attrs) => {
                    let path = Path::new(Root::Here, &["Self", &name(&it.ident)], Pos::NONE);
                    self.bound(
                        &mut generics,
                        &Type { kind: TypeKind::Path(path), pos: Pos::NONE },
                        &it.bounds,
                    );
                    types.push((name(&it.ident), None));
                }
                _ => {}
            }
        }
        Members {
            name: name(&it.ident),
            generics,
            target: None,
            routines,
            private: Vec::new(),
            types,
        }
    }

    pub(super) fn impl_members(&mut self, it: &syn::ItemImpl) -> Members {
        let target =
            Some((self.ty(&it.self_ty), it.trait_.as_ref().map(|(path, _)| self.path(path))));
        let (mut routines, mut types, mut name_of_macro) = (Vec::new(), Vec::new(), "".into());
        for member in &it.items {
            match member {
                ImplItem::Fn(it) if self.is_on(&it.attrs) => {
                    routines.push(self.function(&it.attrs, &it.sig, Some(&it.block)))
                }
                ImplItem::Const(it) if self.is_on(&it.attrs) => {
                    routines.push(self.constant(&it.ident, &it.ty, Some(&it.expr)))
                }
                ImplItem::Type(it) if self.is_on(&it.attrs) => {
                    types.push((name(&it.ident), Some(self.ty(&it.ty))))
                }
                ImplItem::Macro(it) if self.is_on(&it.attrs) => {
                    name_of_macro = it.mac.path.to_token_stream().to_string().into()
                }
                _ => {}
            }
        }
        let private = it.items.iter().filter_map(|member| match member {
            ImplItem::Fn(syn::ImplItemFn {
                attrs, vis, sig: syn::Signature { ident, .. }, ..
            })
            | ImplItem::Const(syn::ImplItemConst { attrs, vis, ident, .. }) => {
                (self.is_on(attrs) && !is_public(vis)).then(|| name(ident))
            }
            _ => None,
        });
        Members {
            private: private.collect(),
            name: name_of_macro,
            generics: self.generics(&it.generics),
            target,
            routines,
            types,
        }
    }
}

fn is_public(visibility: &Visibility) -> bool {
    !matches!(visibility, Visibility::Inherited)
}
