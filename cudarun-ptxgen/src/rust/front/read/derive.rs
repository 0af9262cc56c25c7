//! The standard derives, as the impls that rustc would write.

use std::rc::Rc;

use super::ty::LIBRARY;
use crate::rust::front::ast::{
    Adt, Header, Item, ItemKind, Members, Name, Path, Root, Routine, Type, TypeKind, Visibility,
};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::Prim;

pub const STANDARD: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

pub struct Options {
    /// The variant that `Default` gives.
    pub default: usize,
    /// Whether `Copy` is derived with `Clone` or before it. Then rustc calls no field's `clone`.
    pub clones_by_copy: bool,
}

/// `None` for a trait that means nothing to a kernel.
pub fn derive(
    adt: &Adt,
    name: &str,
    &Options { default, clones_by_copy }: &Options,
) -> Option<Item> {
    let has_types = adt.generics.params.iter().any(|param| param.const_type.is_none());
    let method = match name {
        "Copy" | "Eq" => String::new(),
        "Clone" if clones_by_copy && !has_types || adt.repr.is_union => {
            "fn clone(&self) -> Self { *self }".into()
        }
        "Clone" => format!(
            "fn clone(&self) -> Self {{ match self {{ {} }} }}",
            (0..adt.variants.len())
                .map(|index| {
                    let copy =
                        spelt(adt, index, |field| format!("{LIBRARY}::Clone::clone(_a{field})"));
                    format!("{} => {copy},", bound(adt, index, 'a'))
                })
                .collect::<String>()
        ),
        "Default" if default < adt.variants.len() => {
            format!(
                "fn default() -> Self {{ {} }}",
                spelt(adt, default, |_| format!("{LIBRARY}::Default::default()"))
            )
        }
        "PartialEq" => comparison(adt, "eq", "bool", "true", |a, b| format!("{a} == {b}")),
        "PartialOrd" => {
            let (output, equal) = (
                format!("{LIBRARY}::Option<{LIBRARY}::Ordering>"),
                format!("{LIBRARY}::Some({LIBRARY}::Ordering::Equal)"),
            );
            comparison(adt, "partial_cmp", &output, &equal, |a, b| {
                format!("{LIBRARY}::PartialOrd::partial_cmp(&{a}, &{b})")
            })
        }
        "Ord" => {
            let (output, equal) =
                (format!("{LIBRARY}::Ordering"), format!("{LIBRARY}::Ordering::Equal"));
            comparison(adt, "cmp", &output, &equal, |a, b| {
                format!("{LIBRARY}::Ord::cmp(&{a}, &{b})")
            })
        }
        "Hash" => hash(adt),
        _ => return None,
    };
    let method_name = method.split(['(', '<', ' ']).nth(1).map(str::to_owned);
    let routines = method_name.map(|it| Routine::unread(&it, Visibility::Public, method));

    let path = if name == "Hash" { &["hash", name][..] } else { &[name] };
    let (mut generics, of) = (adt.generics.clone(), Path::new(Root::Library, path, Pos::NONE));
    let (mut own, mut bounded) = (Path::new(Root::Here, &[&adt.name], Pos::NONE), Vec::new());
    for param in &adt.generics.params {
        let ty = Type::named(&param.name, Pos::NONE);
        bounded.extend(param.const_type.is_none().then(|| ty.clone()));
        own.segments[0].args.push(ty);
    }
    for field in adt.variants.iter().flat_map(|variant| &variant.fields) {
        associated_types(adt, &field.ty, &mut bounded);
    }
    generics.bounds.extend(bounded.into_iter().map(|ty| (ty, of.clone())));
    let target = Some((Type { kind: TypeKind::Path(own), pos: Pos::NONE }, Some(of)));
    let header = Header { generics, target, ..Header::default() };
    let members = Members::new("".into(), routines.into_iter().collect(), header);
    Some(Item { kind: ItemKind::Impl(Rc::new(members)), visibility: Visibility::PRIVATE })
}

/// The parts of `ty` such as `I::Item`, which a derive bounds as it does the parameters.
fn associated_types(adt: &Adt, ty: &Type, found: &mut Vec<Type>) {
    let is_param = |name: &Name| adt.generics.params.iter().any(|param| param.name == *name);
    let parts = match &ty.kind {
        TypeKind::Built(_, parts) => parts.iter().collect(),
        TypeKind::Path(path) => match &path.segments[..] {
            [first, _, ..] if matches!(path.root, Root::Here) && is_param(&first.name) => {
                return found.push(ty.clone());
            }
            segments => segments.iter().flat_map(|it| &it.args).collect(),
        },
        _ => Vec::new(),
    };
    parts.into_iter().for_each(|part| associated_types(adt, part, found));
}

/// A variant with braces, which suit every form.
fn spelt(adt: &Adt, index: usize, value: impl Fn(usize) -> String) -> String {
    let variant = &adt.variants[index];
    let raw = |name: &str| {
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            name.into()
        } else {
            format!("r#{name}")
        }
    };
    let fields = variant
        .fields
        .iter()
        .enumerate()
        .map(|(at, field)| format!("{}: {},", raw(&field.name), value(at)));
    let path = if adt.is_enum { format!("Self::r#{}", variant.name) } else { "Self".into() };
    format!("{path} {{ {} }}", fields.collect::<String>())
}

fn bound(adt: &Adt, index: usize, side: char) -> String {
    spelt(adt, index, |field| format!("_{side}{field}"))
}

/// Fields are compared in order until a pair is not `equal`, and different variants by their tags.
fn comparison(
    adt: &Adt,
    method: &str,
    output: &str,
    equal: &str,
    compare: impl Fn(&str, &str) -> String,
) -> String {
    let arms = adt.variants.iter().enumerate().filter(|(_, it)| !it.fields.is_empty()).map(
        |(index, variant)| {
            let pair = |field| compare(&format!("*_a{field}"), &format!("*_b{field}"));
            let last = variant.fields.len() - 1;
            let earlier: String = (0..last)
                .map(|field| {
                    format!("match {} {{ {equal} => {{}} _order => return _order }}", pair(field))
                })
                .collect();
            format!(
                "({}, {}) => {{ {earlier} {} }}",
                bound(adt, index, 'a'),
                bound(adt, index, 'b'),
                pair(last)
            )
        },
    );
    let tag = |side: &str| format!("{LIBRARY}::intrinsics::tag({side})");
    let rest = if adt.is_enum { compare(&tag("self"), &tag("_other")) } else { equal.into() };
    let arms: String = arms.collect();
    format!(
        "fn {method}(&self, _other: &Self) -> {output} {{ match (self, _other) {{ {arms} _ => {rest} }} }}"
    )
}

/// An enum of several variants hashes its tag first, as the type that its `repr` names.
fn hash(adt: &Adt) -> String {
    let step = |value: String| format!("{LIBRARY}::hash::Hash::hash({value}, _state);");
    let mut body = String::new();
    if adt.variants.len() > 1 {
        let ty = adt.repr.tag.unwrap_or(Prim::Isize).name();
        body = step(format!(
            "&({LIBRARY}::intrinsics::declared_tag(self) as {LIBRARY}::primitive::{ty})"
        ));
    }
    let arms = adt.variants.iter().enumerate().map(|(index, variant)| {
        let steps = (0..variant.fields.len()).map(|field| step(format!("_a{field}")));
        format!("{} => {{ {} }}", bound(adt, index, 'a'), steps.collect::<String>())
    });
    format!(
        "fn hash<__H: {LIBRARY}::hash::Hasher>(&self, _state: &mut __H) {{ {body} match self {{ {} }} }}",
        arms.collect::<String>()
    )
}
