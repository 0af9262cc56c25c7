//! From a path to an item.

use super::lookup::primitive;
use super::{Assumed, Def, Foreign, Items, LIBRARY, Reach, Resolver, Target};
use crate::rust::front::ast::{Name, Path, Root, Space};
use crate::rust::front::error::{Error, Result};
use crate::rust::front::ty::{ScopeId, TraitId};

/// An item, how far the last name on the way to it reaches, and how many segments that way took.
type Walked = (Def, Reach, usize);

impl Resolver<'_> {
    /// The item that a path starts with, and how many segments name it. The rest name its members.
    pub fn resolve(&mut self, scope: ScopeId, path: &Path, space: Space) -> Result<(Def, usize)> {
        match self.walk(scope, path, space) {
            Some((Def::Foreign(it), ..)) => Err(Error::new(path.pos, it.message())),
            // The modules `core::f32` and its kin give way to the types.
            Some((Def::Module(module), _, taken)) => {
                Ok((self.items.type_of_module(module).unwrap_or(Def::Module(module)), taken))
            }
            Some((def, _, taken)) => Ok((def, taken)),
            None => Err(Error::ill_typed(path.pos, "this names another kind of item")),
        }
    }

    /// What a whole path names. `None` if that is only in the other namespace.
    pub fn import(&mut self, scope: ScopeId, path: &Path, space: Space) -> Option<(Def, Reach)> {
        match self.walk(scope, path, space).filter(|_| space == Space::Types || !path.is_module)? {
            (def, reach, taken) if taken == path.segments.len() => Some((def, reach)),
            // Such as `use core::u32::MAX`.
            _ => Some((Foreign::at(path.names(), false), Reach::Everywhere)),
        }
    }

    pub fn trait_at(&mut self, scope: ScopeId, path: &Path) -> Option<TraitId> {
        if let (Def::Trait(id), _) = self.import(scope, path, Space::Types)? {
            Some(id)
        } else {
            None
        }
    }

    /// Follows every import that other units could use, which leaves their lookups.
    pub fn follow_exports(&mut self, id: ScopeId) {
        let scope = self.items.scope(id);
        let mut names: Vec<_> = scope.entries.iter().collect();
        names.sort_by_key(|(name, _)| *name);
        for entry in names.into_iter().flat_map(|(_, entries)| entries) {
            if let (Target::Import(path), false) =
                (&entry.target, matches!(entry.reach, Reach::Within(_)))
            {
                for space in [Space::Types, Space::Values] {
                    let start = self.lookups.len();
                    if self.import(id, path, space).is_none_or(|it| matches!(it.0, Def::Foreign(_)))
                    {
                        self.lookups.truncate(start);
                    }
                    self.lookups[start..].iter_mut().for_each(|it| it.pos = path.pos);
                }
            }
        }
    }

    /// Follows modules and enums as far as they go.
    fn walk(&mut self, scope: ScopeId, path: &Path, space: Space) -> Option<Walked> {
        let (items, names) = (self.items, path.names());
        let space_at = |index: usize| if index + 1 == names.len() { space } else { Space::Types };
        let (mut def, mut taken) = self.start(scope, path, space_at(0))?;
        let (viewer, mut reach) =
            (if matches!(path.root, Root::Library) { LIBRARY } else { scope }, Reach::Everywhere);
        while let Some(name) = names.get(taken) {
            (def, reach) = match &def {
                Def::Module(module) => match self.in_scope(*module, name, space_at(taken)) {
                    Some(found) if items.is_visible(found.1, viewer) => found,
                    _ if items.type_of_module(*module).is_some() => break,
                    _ if taken + 1 == names.len() && self.has_otherwise(*module, name, space) => {
                        return None;
                    }
                    _ => return Some((items.missing(*module, &names, taken), reach, names.len())),
                },
                // The type's name may also be that of a module that was imported out of our sight.
                Def::Builtin(_) if &**name == "consts" => {
                    let module = items.library_module(&["core", &names[taken - 1], "consts"])?;
                    self.assume_path(scope, path, taken + 1, module);
                    (Def::Module(module), reach)
                }
                Def::Adt(adt) if self.variant(*adt, name, Space::Types).is_some() => {
                    (self.variant(*adt, name, space_at(taken))?, reach)
                }
                Def::Foreign(it) => return Some((it.join(&names[taken..]), reach, names.len())),
                _ => break,
            };
            taken += 1;
        }
        let is_module = matches!(def, Def::Module(_)) && taken == names.len();
        (!is_module || space == Space::Types).then_some((def, reach, taken))
    }

    fn has_otherwise(&mut self, module: ScopeId, name: &Name, space: Space) -> bool {
        let other = if space == Space::Types { Space::Values } else { Space::Types };
        self.in_scope(module, name, other).is_some()
    }

    /// What a path starts with, and how many segments that takes.
    fn start(&mut self, scope: ScopeId, path: &Path, space: Space) -> Option<(Def, usize)> {
        let (items, first) = (self.items, &path.segments.first()?.name);
        let is_relative = |name: &str| matches!(name, "self" | "super");
        let found = match (&path.root, &**first) {
            (Root::Library, _) => return Some((items.known(first)?, 1)),
            (Root::Crates, _) => self.crate_named(first).map(|def| (def, 1)),
            (Root::Type(..), _) => None,
            (_, "crate") => items.is_library(scope).then_some((Def::Module(LIBRARY), 1)),
            (_, name) if is_relative(name) => {
                let lead = path.segments.iter().take_while(|it| is_relative(&it.name));
                let mut modules = items.ancestors(scope).filter(|&id| !items.scope(id).is_block());
                let module = modules.nth(lead.clone().filter(|it| &*it.name == "super").count());
                module.map(|module| (Def::Module(module), lead.count()))
            }
            _ => match self.lexical(scope, first, space) {
                // A module with a primitive type's name hides only its own items.
                Some(Def::Module(module))
                    if !items.is_library(module) && primitive(first).is_some() =>
                {
                    let why = format!(
                        "a kernel cannot tell the module `{first}` from the type\nhelp: rename the module"
                    );
                    Some((Foreign::because(&why), 1))
                }
                found => found.map(|def| (def, 1)),
            },
        };
        if found.as_ref().is_some_and(|(def, _)| !matches!(def, Def::Foreign(_))) {
            return found;
        }
        // Where a used module lies is unknown, so it is known by its name, and rustc confirms that.
        let used = path.segments.iter().enumerate().find_map(|(index, segment)| {
            let (_, unit) = items.unit(scope).uses.iter().find(|it| it.0 == segment.name)?;
            Some((*unit, index + 1))
        });
        if let Some((unit, taken)) = used {
            self.assume_path(scope, path, taken, unit);
            return Some((Def::Module(unit), taken));
        }
        if let Some(taken) = self.back_into_unit(scope, path) {
            let unit = items.scope(scope).unit;
            self.assume_path(scope, path, taken, unit);
            return Some((Def::Module(unit), taken));
        }
        found.or_else(|| Some((Foreign::at(vec![first.clone()], false), 1)))
    }

    /// How many segments lead back to the unit that `scope` is in, as in `crate::its_name::item`.
    fn back_into_unit(&mut self, scope: ScopeId, path: &Path) -> Option<usize> {
        let (unit, names) = (self.items.scope(scope).unit, path.names());
        let own = self.items.scope(unit).name.as_ref()?;
        matches!(&*names[0], "crate" | "super").then_some(())?;
        let taken = names.iter().position(|name| name == own)? + 1;
        // Another module may have that name, and other items.
        let start = self.lookups.len();
        let has = |name| {
            [Space::Types, Space::Values]
                .into_iter()
                .any(|it| self.in_scope(unit, name, it).is_some())
        };
        let is_own = names.get(taken).is_none_or(has);
        self.lookups.truncate(start);
        is_own.then_some(taken)
    }

    fn assume_path(&mut self, scope: ScopeId, path: &Path, taken: usize, module: ScopeId) {
        let prefix = Path { segments: path.segments[..taken].to_vec(), ..path.clone() };
        self.assume(scope, &path.segments[taken - 1].name, Assumed::Outside(prefix, module));
    }
}

impl Items {
    /// The primitive type that a module of the library is named after.
    fn type_of_module(&self, module: ScopeId) -> Option<Def> {
        self.scope(module).name.as_deref().filter(|_| self.is_library(module)).and_then(primitive)
    }

    /// What `names` stand for, if `module` lacks the one at `index`.
    fn missing(&self, module: ScopeId, names: &[Name], index: usize) -> Def {
        let name = self.scope(module).name.as_ref().filter(|_| self.is_library(module));
        match name.and_then(|name| self.public_path(&Def::Module(module), name)) {
            // `std` has more than `core`.
            Some(mut path) => {
                if &*path[0] == "core" {
                    path[0] = if &*names[0] == "core" { "core" } else { "std" }.into();
                }
                Foreign::at([&path, &names[index..]].concat(), true)
            }
            None => Foreign::at(names.to_vec(), false),
        }
    }
}
