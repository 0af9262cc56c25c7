//! Loads the device library, from the text of the crate `cudarun-device`.
//!
//! Parsing is slow in a macro, which is built unoptimised, and a kernel needs little of the library. So
//! `outline` finds the items with a scanner of its own, and `syn` sees a function or an impl only when it is first needed.

mod outline;
mod scanner;
mod text;

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use outline::{Kind, Outline};
use scanner::Scanner;

use super::ast::{Contents, Item, ItemKind, Members, Path, Root, Routine, Visibility};
use super::error::Pos;
use super::infer::Bodies;
use super::lower::Constants;
use super::names::{Items, UnitSource};
use super::read::Reader;
use super::types::Types;

/// The library alone. Each thread loads it once for some features, and keeps what it learns of it for later macro calls.
pub fn bodies(features: &[&'static str]) -> Result<Rc<Bodies>, String> {
    thread_local!(static LOADED: RefCell<HashMap<Vec<&'static str>, Rc<Bodies>>> = RefCell::default());
    LOADED.with_borrow_mut(|loaded| match loaded.entry(features.to_vec()) {
        Entry::Occupied(bodies) => Ok(bodies.get().clone()),
        Entry::Vacant(none) => {
            let items =
                load(features).map_err(|why| format!("cudarun cannot read its library: {why}"))?;
            let types = Types::default().fork(items.into());
            Ok(none.insert(Rc::new(Bodies::new(types, Rc::new(Constants::default())))).clone())
        }
    })
}

fn load(features: &[&str]) -> Result<Items, String> {
    let features = [features, if cfg!(feature = "spirv") { &["spirv"] } else { &[] }].concat();
    let contents = contents(outline::outline(cudarun_device::source::FILES, &features)?)?;
    let (name, key, crate_name) = (Some("".into()), "".into(), "".into());
    let mut items = Items::default();
    items.add_unit(UnitSource { name, key, crate_name, contents, uses: Vec::new() });
    Ok(items)
}

/// `unmarked` is that of an item with no `pub`.
fn visibility(written: Option<String>, unmarked: &Visibility) -> Visibility {
    match written.as_deref() {
        None => unmarked.clone(),
        Some("") => Visibility::Public,
        Some(word) => Visibility::Restricted(vec![word.into()]),
    }
}

fn contents(outlines: Vec<Outline>) -> Result<Contents, String> {
    // All that `syn` must see now is one text, since each call of it is slow too.
    let (mut text, mut members, mut own) = (String::new(), Vec::new(), Vec::new());
    for outline in outlines {
        let visibility = visibility(outline.visibility, &Visibility::PRIVATE);
        match outline.kind {
            Kind::Module(name, inner) => {
                own.push(Item {
                    kind: ItemKind::Module(name.into(), contents(inner)?),
                    visibility,
                });
            }
            Kind::Routine(name, source) => {
                let kind = ItemKind::Routine(Routine::unread(&name, Visibility::Public, source));
                own.push(Item { kind, visibility });
            }
            Kind::Container(mut header, inner) if header.starts_with("impl") => {
                let of = implemented_trait(&header);
                header.push('{');
                let routines = routines(inner, true, &mut header);
                let members = Members::unread(of, routines, header + "}");
                own.push(Item { kind: ItemKind::Impl(Rc::new(members)), visibility });
            }
            Kind::Container(header, inner) => {
                text.extend([&header, "{"]);
                members.push(routines(inner, false, &mut text));
                text.push('}');
            }
            Kind::Other(source) => text += &source,
        }
    }
    let mut file: syn::File =
        syn::parse_str(&text).map_err(|error| format!("{error} in {text}"))?;
    let mut contents = Reader::for_library().library_module(&mut file.items, members);
    contents.items.append(&mut own);
    Ok(contents)
}

/// The path before the `for` in an impl's header, without its arguments.
fn implemented_trait(header: &str) -> Option<Path> {
    let (mut scanner, mut names, mut depth) = (Scanner::new(header), Vec::new(), 0);
    loop {
        match scanner.token() {
            "" | "where" => return None,
            "<" => depth += 1,
            "<<" => depth += 2,
            ">" => depth -= 1,
            ">>" => depth -= 2,
            _ if depth > 0 => {}
            "for" => return Some(Path::new(Root::Here, &names, Pos::NONE)),
            "impl" | "::" => {}
            name => names.push(name),
        }
    }
}

/// The functions and constants of a trait or an impl. Its types go to `text`.
fn routines(members: Vec<Outline>, is_impl: bool, text: &mut String) -> Vec<Rc<Routine>> {
    let unmarked = if is_impl { Visibility::PRIVATE } else { Visibility::Public };
    let mut routines = Vec::new();
    for member in members {
        match member.kind {
            Kind::Routine(name, source) => {
                routines.push(Routine::unread(
                    &name,
                    visibility(member.visibility, &unmarked),
                    source,
                ));
            }
            Kind::Other(source) => *text += &source,
            Kind::Module(..) | Kind::Container(..) => {}
        }
    }
    routines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::front::ast::Body;
    use crate::rust::front::names::{Def, LIBRARY, Owner};

    const FEATURES: &[&str] = &["bytemuck", "half", "glam", "num-complex"];

    /// rustc has checked each body against the real `core`. This checks that ours has all that they use.
    #[test]
    fn every_body_has_a_type() {
        let bodies = bodies(FEATURES).unwrap();
        let (items, mut failures, mut count) = (&bodies.types.items, Vec::new(), 0);
        for def in items.defs_of(LIBRARY) {
            let Def::Routine(id) = def else { continue };
            let it = items.routine(id);
            let outcome = match it.ast.body {
                Body::Present(_) if !items.is_in(it.scope, "intrinsics") => {
                    bodies.body(id).map(drop)
                }
                _ => bodies.types.signature(id).map(drop),
            };
            if let Err(error) = outcome {
                let owner = match it.owner {
                    Owner::Impl(of) => {
                        bodies.types.impl_env(of).ok().and_then(|env| env.self_ty.clone())
                    }
                    _ => None,
                };
                let owner = owner.map(|ty| bodies.types.show(&ty)).unwrap_or_default();
                failures.push(format!("{owner}::{}: {}", it.ast.name, error.problems()[0].message));
            }
            count += 1;
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
        assert!(count > 2000);
    }

    /// An impl whose header fails would be passed over in silence.
    #[test]
    fn every_impl_has_a_header() {
        let bodies = bodies(FEATURES).unwrap();
        let items = &bodies.types.items;
        for id in items.impls_in(LIBRARY) {
            let env = bodies
                .types
                .impl_env(id)
                .unwrap_or_else(|error| panic!("{}", error.problems()[0].message));
            assert!(env.self_ty.is_some());
            assert!(
                env.implements.as_ref().is_none_or(|it| items.impls_of(it.of).any(|of| of == id))
            );
        }
    }

    #[test]
    fn each_feature_adds_its_own_crate() {
        for feature in FEATURES {
            let items = bodies(&[feature]).unwrap().types.items.clone();
            let has = |name: &&&str| items.library_module(&[&name.replace('-', "_")]).is_some();
            assert_eq!(FEATURES.iter().filter(has).collect::<Vec<_>>(), [feature]);
        }
    }
}
