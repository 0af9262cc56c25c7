//! Items.

use std::rc::Rc;

use proc_macro2::Span;
use quote::ToTokens;
use syn::{Attribute, ImplItem, TraitItem, UseTree};

use super::attributes::is_kernel;
use super::marks::mark;
use super::{Reader, name};
use crate::rust::front::ast::{
    Alias, Body, Contents, Definition, Expr, ExprKind, GenericParam, Header, Item, ItemKind,
    Members, Name, Path, Root, Routine, Segment, Space, Type, TypeKind, Visibility,
};
use crate::rust::front::error::Pos;

pub fn attributes(item: &syn::Item) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match item { $(syn::Item::$kind(it) => &it.attrs,)* _ => &[] } };
    }
    of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

/// Its name and visibility, and the namespace that it is in, if that is only one.
fn declared(item: &syn::Item) -> Option<(&syn::Ident, &syn::Visibility, Option<Space>)> {
    let (values, types) = (Some(Space::Values), Some(Space::Types));
    Some(match item {
        syn::Item::Fn(it) => (&it.sig.ident, &it.vis, values),
        syn::Item::Const(it) => (&it.ident, &it.vis, values),
        syn::Item::Static(it) => (&it.ident, &it.vis, values),
        syn::Item::Struct(it) => (&it.ident, &it.vis, None),
        syn::Item::Enum(it) => (&it.ident, &it.vis, types),
        syn::Item::Union(it) => (&it.ident, &it.vis, types),
        syn::Item::Type(it) => (&it.ident, &it.vis, types),
        syn::Item::Trait(it) => (&it.ident, &it.vis, types),
        syn::Item::Mod(it) => (&it.ident, &it.vis, types),
        syn::Item::ExternCrate(it) => {
            (it.rename.as_ref().map_or(&it.ident, |it| &it.1), &it.vis, types)
        }
        _ => return None,
    })
}

impl Reader {
    /// A whole unit's. The caller places the mark of its root.
    pub fn unit(&mut self, items: &mut [syn::Item]) -> Contents {
        self.own_macros.clear();
        self.scope(|this| this.items(items.iter_mut(), true)).0
    }

    /// A module of the library. Its traits and impls come without their functions and constants, which
    /// `routines` has for each in turn.
    pub fn library_module(
        &mut self,
        items: &mut [syn::Item],
        routines: Vec<Vec<Rc<Routine>>>,
    ) -> Contents {
        self.unread = routines.into_iter();
        self.unit(items)
    }

    /// Gives what `read` puts in a new scope.
    pub(super) fn scope<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (Contents, T) {
        let inner = Contents { mark: self.at(Span::call_site()), ..Contents::default() };
        let outer = std::mem::replace(&mut self.open, inner);
        let result = read(self);
        (std::mem::replace(&mut self.open, outer), result)
    }

    /// Reads the inside of an item that has these generics.
    pub(super) fn within<T>(
        &mut self,
        generics: &syn::Generics,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.const_params.len();
        self.const_params.extend(generics.const_params().map(|it| name(&it.ident)));
        let result = read(self);
        self.const_params.truncate(outer);
        result
    }

    /// Only at a unit's root does this macro call make kernels.
    pub(super) fn items<'a>(
        &mut self,
        items: impl Iterator<Item = &'a mut syn::Item>,
        is_root: bool,
    ) {
        let items: Vec<_> = items.filter(|item| self.is_on(attributes(item))).collect();
        // Imports come first, as they may bring in a macro that a body calls.
        for item in &items {
            if let syn::Item::Use(it) = item {
                let root = if it.leading_colon.is_some() { Root::Crates } else { Root::Here };
                self.import(&it.tree, Path::new(root, &[], Pos::NONE), &self.visibility(&it.vis));
            }
        }
        for item in items {
            let declared = declared(item)
                .map(|(ident, vis, space)| (name(ident), self.visibility(vis), space));
            let kind = match (self.item(item, is_root), &declared) {
                (Ok(kind), _) => kind,
                (Err(why), Some((name, _, space))) => {
                    Some(ItemKind::Unsupported(name.clone(), *space, why.into()))
                }
                (Err(_), None) => None,
            };
            let visibility = declared.map_or(Visibility::PRIVATE, |(_, visibility, _)| visibility);
            self.open.items.extend(kind.map(|kind| Item { kind, visibility }));
        }
    }

    /// An error tells why a kernel cannot use it.
    fn item(&mut self, item: &mut syn::Item, is_root: bool) -> Result<Option<ItemKind>, String> {
        let has_kernel = attributes(item).iter().any(|attr| is_kernel(attr.path()));
        // The attributes of a kernel go to its launcher, and those of a type may belong to a derive.
        if !(has_kernel && is_root
            || matches!(item, syn::Item::Struct(_) | syn::Item::Enum(_) | syn::Item::Union(_)))
            && let Some(why) = self.attribute_macro(attributes(item))
        {
            self.open.has_macros = true;
            return Err(why);
        }
        let is_static = matches!(item, syn::Item::Static(_));
        Ok(Some(match item {
            syn::Item::Fn(it) => {
                let function = self.function(&it.sig, Some(&mut it.block));
                let function = Definition { is_kernel: has_kernel, ..function };
                ItemKind::Routine(Routine::new(name(&it.sig.ident), Visibility::Public, function))
            }
            syn::Item::Const(syn::ItemConst { ident, ty, expr, .. })
            | syn::Item::Static(syn::ItemStatic { ident, ty, expr, mutability: syn::StaticMutability::None, .. }) => {
                let definition = Definition { is_static, ..self.constant(ident, ty, Some(expr)) };
                ItemKind::Routine(Routine::new(name(ident), Visibility::Public, definition))
            }
            syn::Item::Struct(it) => self.structure(it),
            syn::Item::Enum(it) => self.enumeration(it),
            syn::Item::Union(it) => self.union(it),
            syn::Item::Type(it) => {
                let (generics, ty) = (self.generics(&it.generics), self.ty(&it.ty));
                ItemKind::Alias(Rc::new(Alias { name: name(&it.ident), generics, ty }))
            }
            syn::Item::Trait(it) => ItemKind::Trait(Rc::new(self.within(&it.generics.clone(), |this| this.trait_members(it)))),
            // Nothing confirms the bodies in an anonymous constant, so its impls count as out of our sight.
            syn::Item::Impl(_) if self.is_anonymous => return Ok(None),
            syn::Item::Impl(it) => {
                let members = self.within(&it.generics.clone(), |this| this.impl_members(it));
                self.impls_read += 1;
                self.mark_impl(item, &members);
                ItemKind::Impl(Rc::new(members))
            }
            syn::Item::Mod(syn::ItemMod { attrs, vis, ident, content: Some((_, items)), .. }) => {
                // Its window lets other crates reach it, which must not make rustc ask for its docs.
                if self.is_marking && !matches!(vis, syn::Visibility::Public(_)) {
                    attrs.push(syn::parse_quote!(#[cfg_attr(not(doc), doc(hidden))]));
                }
                let (contents, ()) = self.scope(|this| this.items(items.iter_mut(), false));
                items.extend(self.is_marking.then(|| syn::Item::Verbatim(mark(contents.mark, []))));
                ItemKind::Module(name(ident), contents)
            }
            syn::Item::Macro(syn::ItemMacro { ident: Some(ident), .. }) => {
                self.own_macros.push(name(ident));
                self.defined_macros.push(name(ident));
                return Ok(None);
            }
            syn::Item::Use(_) => return Ok(None),
            syn::Item::Static(_) => return Err("a kernel cannot reach a `static mut`, which is in the host's memory\nhelp: pass it a buffer".into()),
            syn::Item::Mod(_) => return Err("a kernel cannot see into another file's module\nhelp: put a `#[kernels] mod` in that file, and name it in `uses(..)`".into()),
            syn::Item::ExternCrate(it) => {
                let path = Path::new(Root::Crates, &[&name(&it.ident)], self.at(it.ident.span()));
                ItemKind::Use(Some(name(it.rename.as_ref().map_or(&it.ident, |it| &it.1))), path)
            }
            _ => {
                self.open.has_macros = true;
                return Ok(None);
            }
        }))
    }

    pub(super) fn visibility(&self, written: &syn::Visibility) -> Visibility {
        match written {
            syn::Visibility::Public(_) => Visibility::Public,
            syn::Visibility::Restricted(it) => {
                Visibility::Restricted(it.path.segments.iter().map(|it| name(&it.ident)).collect())
            }
            syn::Visibility::Inherited => Visibility::PRIVATE,
        }
    }

    fn import(&mut self, tree: &UseTree, mut path: Path, visibility: &Visibility) {
        let (last, known_as) = match tree {
            UseTree::Path(it) => {
                path.segments.push(Segment::new(&name(&it.ident)));
                return self.import(&it.tree, path, visibility);
            }
            UseTree::Group(it) => {
                return it
                    .items
                    .iter()
                    .for_each(|tree| self.import(tree, path.clone(), visibility));
            }
            UseTree::Glob(it) => {
                path.pos = self.at(it.star_token.span);
                let (kind, visibility) = (ItemKind::Use(None, path), visibility.clone());
                return self.open.items.push(Item { kind, visibility });
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(name(&it.rename))),
        };
        if last != "self" || path.segments.is_empty() {
            path.segments.push(Segment::new(&name(last)));
        } else {
            path.is_module = true;
        }
        path.pos = self.at(last.span());
        let is_standard =
            ["core", "std", "cudarun"].contains(&&*path.segments[0].name) && known_as.is_none();
        let known_as =
            known_as.unwrap_or_else(|| path.segments[path.segments.len() - 1].name.clone());
        if !is_standard {
            self.own_macros.push(known_as.clone());
        }
        let (kind, visibility) = (ItemKind::Use(Some(known_as), path), visibility.clone());
        self.open.items.push(Item { kind, visibility });
    }

    /// A member that an attribute macro may rewrite keeps its name, so that it hides what it should.
    fn member(
        &mut self,
        (attrs, name, visibility): (&[Attribute], Name, Visibility),
        read: impl FnOnce(&mut Self, bool) -> Definition,
    ) -> Rc<Routine> {
        let why = self.attribute_macro(attrs);
        let mut definition = read(self, why.is_none());
        if let Some(why) = why {
            let body = Expr { kind: ExprKind::Unsupported(why), pos: definition.pos };
            definition.body = Body::Present(Rc::new(body));
        }
        Routine::new(name, visibility, definition)
    }

    /// Those of an associated type, if it has any.
    fn type_params(
        &mut self,
        ident: &syn::Ident,
        generics: &syn::Generics,
    ) -> Option<(Name, Vec<GenericParam>)> {
        let params = self.generics(generics).params;
        (!params.is_empty()).then(|| (name(ident), params))
    }

    fn trait_members(&mut self, it: &mut syn::ItemTrait) -> Members {
        let (mut generics, mut types, mut unknown_macro) =
            (self.generics(&it.generics), Vec::new(), None);
        let mut routines = self.unread.next().unwrap_or_default();
        self.bound(&mut generics, &Type::named("Self", Pos::NONE), &it.supertraits);
        let mut type_params = Vec::new();
        for member in &mut it.items {
            match member {
                TraitItem::Fn(it) if self.is_on(&it.attrs) => {
                    let head = (&it.attrs[..], name(&it.sig.ident), Visibility::Public);
                    routines.push(self.member(head, |this, is_read| {
                        this.function(&it.sig, it.default.as_mut().filter(|_| is_read))
                    }));
                }
                TraitItem::Const(it) if self.is_on(&it.attrs) => {
                    let head = (&it.attrs[..], name(&it.ident), Visibility::Public);
                    routines.push(self.member(head, |this, is_read| {
                        let value = it.default.as_mut().filter(|_| is_read).map(|it| &mut it.1);
                        this.constant(&it.ident, &it.ty, value)
                    }));
                }
                TraitItem::Type(it) if self.is_on(&it.attrs) => {
                    let path = Path::new(Root::Here, &["Self", &name(&it.ident)], Pos::NONE);
                    let own = Type { kind: TypeKind::Path(path), pos: Pos::NONE };
                    // The bounds of a generic one would have to be generic too, so only rustc knows them.
                    match self.type_params(&it.ident, &it.generics) {
                        Some(params) => type_params.push(params),
                        None => self.bound(&mut generics, &own, &it.bounds),
                    }
                    types.push((name(&it.ident), None));
                }
                TraitItem::Macro(it) if self.is_on(&it.attrs) => {
                    unknown_macro = Some(macro_name(&it.mac))
                }
                _ => {}
            }
        }
        Members::new(
            name(&it.ident),
            routines,
            Header { generics, target: None, types, type_params, unknown_macro },
        )
    }

    pub(super) fn impl_members(&mut self, it: &mut syn::ItemImpl) -> Members {
        let target = (self.ty(&it.self_ty), it.trait_.as_ref().map(|(path, _)| self.path(path)));
        let (mut routines, mut types, mut unknown_macro) =
            (self.unread.next().unwrap_or_default(), Vec::new(), None);
        let mut type_params = Vec::new();
        for member in &mut it.items {
            match member {
                ImplItem::Fn(it) if self.is_on(&it.attrs) => {
                    let head = (&it.attrs[..], name(&it.sig.ident), self.visibility(&it.vis));
                    routines.push(self.member(head, |this, is_read| {
                        this.function(&it.sig, is_read.then_some(&mut it.block))
                    }));
                }
                ImplItem::Const(it) if self.is_on(&it.attrs) => {
                    let head = (&it.attrs[..], name(&it.ident), self.visibility(&it.vis));
                    routines.push(self.member(head, |this, is_read| {
                        this.constant(&it.ident, &it.ty, is_read.then_some(&mut it.expr))
                    }));
                }
                ImplItem::Type(it) if self.is_on(&it.attrs) => {
                    let is_seen = self.attribute_macro(&it.attrs).is_none();
                    type_params.extend(self.type_params(&it.ident, &it.generics));
                    types.push((name(&it.ident), is_seen.then(|| self.ty(&it.ty))));
                }
                ImplItem::Macro(it) if self.is_on(&it.attrs) => {
                    unknown_macro = Some(macro_name(&it.mac));
                }
                _ => {}
            }
        }
        let generics = self.generics(&it.generics);
        Members::new(
            "".into(),
            routines,
            Header { generics, target: Some(target), types, type_params, unknown_macro },
        )
    }
}

fn macro_name(call: &syn::Macro) -> Name {
    crate::syntax::spell::ty(&call.path.to_token_stream()).into()
}
