//! The library's items that the compiler itself needs, and the paths by which users know them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::{Def, Items, LIBRARY, Reach, Resolver};
use crate::rust::front::ast::{Name, Space};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::ty::{Con, RoutineId, ScopeId, TraitId, Ty};

/// The library's module that has an entry for each crate that it stands for.
const CRATES: &str = "crates";

pub const PRELUDE: [&str; 3] = ["core", "prelude", "v1"];

/// Where [`Items::known`] looks, before the library's root.
const SEARCHED: [&[&str]; 6] =
    [&PRELUDE, &["core", "ops"], &["core", "cmp"], &["core", "marker"], &["core"], &["cudarun"]];

/// It holds only what is true of the library, so all clones share it.
#[derive(Clone, Default)]
pub struct Cache(Rc<RefCell<HashMap<String, Option<Def>>>>);

impl Cache {
    fn get(&self, key: &str, work: impl FnOnce() -> Option<Def>) -> Option<Def> {
        if let Some(known) = self.0.borrow().get(key) {
            return known.clone();
        }
        let found = work();
        // An import that is still being followed finds nothing, which need not be the last word.
        if found.is_some() {
            self.0.borrow_mut().insert(key.into(), found.clone());
        }
        found
    }
}

impl Items {
    fn inside(&self, module: ScopeId, name: &str, space: Space) -> Option<Def> {
        let found = Resolver::new(self).in_scope(module, &name.into(), space)?.0;
        (!matches!(found, Def::Foreign(_))).then_some(found)
    }

    /// The library's module that stands for a crate's module, such as `["core", "ops"]`.
    pub fn library_module(&self, path: &[&str]) -> Option<ScopeId> {
        let find = || {
            [CRATES].iter().chain(path).try_fold(Def::Module(LIBRARY), |def, name| match def {
                Def::Module(module) => self.inside(module, name, Space::Types),
                _ => None,
            })
        };
        match self.known.get(&format!("::{}", path.join("::")), find)? {
            Def::Module(module) => Some(module),
            _ => None,
        }
    }

    /// One of the library's items, by the name that `core` gives it.
    pub fn known(&self, name: &str) -> Option<Def> {
        self.known.get(name, || {
            let modules = SEARCHED.iter().filter_map(|path| self.library_module(path));
            modules.chain([LIBRARY]).find_map(|module| {
                [Space::Types, Space::Values]
                    .into_iter()
                    .find_map(|it| self.inside(module, name, it))
            })
        })
    }

    pub fn known_trait(&self, name: &str) -> Result<TraitId> {
        match self.known(name) {
            Some(Def::Trait(id)) => Ok(id),
            _ => Err(Error::new(Pos::NONE, format!("cudarun's library lacks the trait `{name}`"))),
        }
    }

    pub fn known_method(&self, of: &str, name: &str) -> Result<RoutineId> {
        let found = self.trait_(self.known_trait(of)?).member(name);
        found
            .ok_or_else(|| Error::new(Pos::NONE, format!("cudarun's library lacks `{of}::{name}`")))
    }

    /// A function in the library's module at this path.
    pub fn known_function(&self, module: &[&str], name: &str) -> Result<RoutineId> {
        let step = |def, (name, space)| match def {
            Def::Module(outer) => self.inside(outer, name, space),
            _ => None,
        };
        let path = module.iter().map(|&name| (name, Space::Types));
        match path.chain([(name, Space::Values)]).try_fold(Def::Module(LIBRARY), step) {
            Some(Def::Routine(id)) => Ok(id),
            _ => {
                Err(Error::new(Pos::NONE, format!("cudarun's library lacks the function `{name}`")))
            }
        }
    }

    /// Whether `scope` lies in a module at the library's root.
    pub fn is_in(&self, scope: ScopeId, module: &str) -> bool {
        self.is_library(scope)
            && self
                .ancestors(scope)
                .map(|id| self.scope(id))
                .any(|it| it.parent == Some(LIBRARY) && it.name.as_deref() == Some(module))
    }

    /// The name of a struct or an enum of the library.
    pub fn known_name(&self, ty: &Ty) -> Option<Name> {
        let Con::Adt(id) = ty.con else { return None };
        let adt = self.adt(id);
        self.is_library(adt.scope).then(|| adt.ast.name.clone())
    }

    /// The name of a trait of the library.
    pub fn known_trait_name(&self, of: TraitId) -> Option<&str> {
        let it = self.trait_(of);
        self.is_library(it.scope).then_some(&it.ast.name)
    }

    /// A path from a crate's name to the library's item `def`, whose name is `name`.
    pub(super) fn public_path(&self, def: &Def, name: &Name) -> Option<Vec<Name>> {
        let roots = [&["core"][..], &["cudarun"]].map(|path| {
            Some((self.library_module(path)?, path.iter().map(|&name| name.into()).collect()))
        });
        let mut found: Vec<(ScopeId, Vec<Name>)> = roots.into_iter().flatten().collect();
        let (mut resolver, mut next) = (Resolver::new(self), 0);
        while let Some((module, path)) = found.get(next).cloned() {
            next += 1;
            let mut public = |name: &Name, space| {
                let (def, reach) = resolver.in_scope(module, name, space)?;
                (reach == Reach::Everywhere).then_some(def)
            };
            let to = |name: &Name| [&path[..], std::slice::from_ref(name)].concat();
            if *def == Def::Module(module) {
                return Some(path);
            }
            if [Space::Types, Space::Values]
                .iter()
                .any(|&it| public(name, it).as_ref() == Some(def))
            {
                return Some(to(name));
            }
            // Only a module's name is in lower case, among types.
            let mut names: Vec<&Name> = self.scope(module).entries.keys().collect();
            names.retain(|name| name.starts_with(char::is_lowercase));
            names.sort();
            for name in names {
                if let Some(Def::Module(inner)) = public(name, Space::Types)
                    && found.iter().all(|(known, _)| *known != inner)
                {
                    found.push((inner, to(name)));
                }
            }
        }
        None
    }
}
