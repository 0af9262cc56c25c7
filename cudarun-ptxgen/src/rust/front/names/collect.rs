//! Enters a unit's items into scopes and tables.

use std::collections::HashMap;
use std::rc::Rc;

use super::{
    Adt, Container, Def, Entry, Foreign, Items, LIBRARY, Owner, Reach, Resolver, Routine, Scope,
    Target, Unit,
};
use crate::rust::front::ast::{self, Contents, Item, ItemKind, Name, Path, Root, Space};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::{AdtId, AliasId, ImplId, RoutineId, ScopeId, TraitId};

/// What the macro imports from `cudarun::device`, unless the unit has the name already.
pub const DEVICE_NAMES: [&str; 8] =
    ["atomic", "block", "dynamic_shared", "grid", "ptx", "shared", "thread", "warp"];

pub struct UnitSource {
    /// A lone kernel has none.
    pub name: Option<Name>,
    pub key: Name,
    pub crate_name: Name,
    pub contents: Contents,
    pub uses: Vec<(Name, ScopeId)>,
}

impl Items {
    /// The library comes first, and each other unit after those that it uses. Gives the unit's root.
    pub fn add_unit(&mut self, source: UnitSource) -> ScopeId {
        let UnitSource { name, key, crate_name, contents, uses } = source;
        let (root, first_impl) = (ScopeId(self.scopes.len() as u32), self.impls.len() as u32);
        let unit = |added_imports| {
            let (key, crate_name, uses) = (key.clone(), crate_name.clone(), uses.clone());
            Rc::new(Unit { root, key, crate_name, uses, added_imports })
        };
        self.units.push(unit(Vec::new()));
        self.add_scope(None, name, &contents);
        if root != LIBRARY {
            let added = self.add_imports(root, &uses);
            self.units.pop();
            self.units.push(unit(added));
        }
        for id in (first_impl..self.impls.len() as u32).map(ImplId) {
            let it = self.impl_(id);
            let path = it.ast.of.as_ref();
            if let Some(of) = path.and_then(|path| Resolver::new(self).trait_at(it.scope, path)) {
                self.index(root).impls.entry(of).or_default().push(id);
            }
        }
        root
    }

    fn index(&mut self, unit: ScopeId) -> &mut super::Index {
        Rc::make_mut(&mut self.indices[usize::from(unit != LIBRARY)])
    }

    /// Enters the imports that the macro will write, and gives their names.
    fn add_imports(&mut self, root: ScopeId, uses: &[(Name, ScopeId)]) -> Vec<Name> {
        let device = DEVICE_NAMES.map(|name| {
            let path = Path::new(Root::Crates, &["cudarun", "device", name], Pos::NONE);
            (name.into(), Target::Import(path))
        });
        // A lone kernel has no module to import these into, so it uses the names around it.
        let used = uses.iter().filter(|_| !self.scope(root).is_block());
        let used: Vec<_> =
            used.map(|(name, unit)| (name.clone(), Target::Item(Def::Module(*unit)))).collect();
        let mut added = Vec::new();
        for (name, target) in used.into_iter().chain(device) {
            let has = |space| Resolver::new(self).in_scope(root, &name, space).is_some();
            if !has(Space::Types) && !has(Space::Values) {
                self.enter(root, name.clone(), Entry { target, reach: Reach::Within(root) });
                added.push(name);
            }
        }
        added
    }

    fn add_scope(
        &mut self,
        parent: Option<ScopeId>,
        name: Option<Name>,
        contents: &Contents,
    ) -> ScopeId {
        let id = ScopeId(self.scopes.len() as u32);
        self.scopes.push(Rc::new(Scope {
            parent,
            unit: parent.map_or(id, |parent| self.scope(parent).unit),
            name,
            has_macros: contents.has_macros,
            may_hide_impls: contents.may_hide_impls,
            mark: contents.mark,
            entries: HashMap::new(),
            globs: Vec::new(),
        }));
        contents.items.iter().for_each(|item| self.add_item(id, item));
        id
    }

    fn open(&mut self, scope: ScopeId) -> &mut Scope {
        Rc::make_mut(&mut self.scopes[scope.0 as usize])
    }

    fn enter(&mut self, scope: ScopeId, name: Name, entry: Entry) {
        self.open(scope).entries.entry(name).or_default().push(entry);
    }

    fn add_item(&mut self, scope: ScopeId, item: &Item) {
        let reach = self.reach(scope, &item.visibility);
        let (name, def) = match &item.kind {
            ItemKind::Routine(it) => {
                (&it.name, Def::Routine(self.add_routine(scope, Owner::None, it)))
            }
            ItemKind::Adt(it) => {
                self.adts.push(Rc::new(Adt { scope, ast: it.clone() }));
                (&it.name, Def::Adt(AdtId(self.adts.len() as u32 - 1)))
            }
            ItemKind::Alias(it) => {
                self.aliases.push((scope, it.clone()));
                (&it.name, Def::Alias(AliasId(self.aliases.len() as u32 - 1)))
            }
            ItemKind::Trait(it) => {
                let id = TraitId(self.traits.len() as u32);
                let container = self.container(scope, Owner::Trait(id), it);
                self.traits.push(container);
                (&it.name, Def::Trait(id))
            }
            ItemKind::Impl(it) => {
                let id = ImplId(self.impls.len() as u32);
                let container = self.container(scope, Owner::Impl(id), it);
                return self.impls.push(container);
            }
            ItemKind::Module(name, contents) => {
                (name, Def::Module(self.add_scope(Some(scope), Some(name.clone()), contents)))
            }
            ItemKind::Block(contents) => {
                let id = self.add_scope(Some(scope), None, contents);
                self.blocks.insert(contents.mark, id);
                return;
            }
            ItemKind::Unsupported(name, space, why) => {
                let target = Target::Unsupported(*space, Foreign::because(why));
                return self.enter(scope, name.clone(), Entry { target, reach });
            }
            ItemKind::Use(Some(name), path) => return self.add_import(scope, name, path, reach),
            ItemKind::Use(None, path) => return self.open(scope).globs.push((path.clone(), reach)),
        };
        self.enter(scope, name.clone(), Entry { target: Target::Item(def), reach });
    }

    fn add_import(&mut self, scope: ScopeId, name: &Name, path: &Path, reach: Reach) {
        // No `as _` hides another, and globs pass them on, so each gets a name that no one can write.
        let name: Name =
            if &**name == "_" { format!("#{}", self.renamings.len()).into() } else { name.clone() };
        if path.segments.last().is_some_and(|last| last.name != name) {
            self.renamings.push(name.clone());
        }
        self.enter(scope, name, Entry { target: Target::Import(path.clone()), reach });
    }

    fn add_routine(&mut self, scope: ScopeId, owner: Owner, ast: &Rc<ast::Routine>) -> RoutineId {
        self.routines.push(Rc::new(Routine { scope, owner, ast: ast.clone() }));
        RoutineId(self.routines.len() as u32 - 1)
    }

    fn container(&mut self, scope: ScopeId, owner: Owner, ast: &Rc<ast::Members>) -> Rc<Container> {
        let (is_trait_impl, unit) = (ast.of.is_some(), self.scope(scope).unit);
        let routines = ast.routines.iter().map(|routine| {
            let id = self.add_routine(scope, owner, routine);
            if !is_trait_impl {
                self.index(unit).members.entry(routine.name.clone()).or_default().push(id);
            }
            id
        });
        Rc::new(Container { scope, ast: ast.clone(), routines: routines.collect() })
    }
}
