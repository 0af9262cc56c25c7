//! The second stage: from the syntax of some modules to their items, and to what each path means.
//!
//! The library and each `#[kernels]` module are a *unit*. [`Items`] does not change once all are in it.

mod collect;
mod foreign;
mod known;
mod lookup;
mod path;
mod route;
mod visibility;

use std::collections::HashMap;
use std::rc::Rc;

pub use collect::{DEVICE_NAMES, UnitSource};
pub use foreign::Foreign;
pub use lookup::{Assumed, Lookup, Resolver};
pub use route::{Route, Start};
pub use visibility::Reach;

use super::ast::{self, Name};
use super::error::Pos;
use super::ty::{AdtId, AliasId, Con, ImplId, RoutineId, ScopeId, TraitId};

/// The library's root, which is the first scope.
pub const LIBRARY: ScopeId = ScopeId(0);

/// A clone shares the items, so the library is read once for all macro calls.
#[derive(Clone, Default)]
pub struct Items {
    scopes: Vec<Rc<Scope>>,
    adts: Vec<Rc<Adt>>,
    aliases: Vec<(ScopeId, Rc<ast::Alias>)>,
    traits: Vec<Rc<Container>>,
    impls: Vec<Rc<Container>>,
    routines: Vec<Rc<Routine>>,
    units: Vec<Rc<Unit>>,
    /// The members of traits and of inherent impls by name, and each trait's impls. The library's come first.
    indices: [Rc<Index>; 2],
    /// The scopes of blocks, by their marks.
    blocks: HashMap<Pos, ScopeId>,
    /// The names that imports give to items, where those are not the items' own.
    renamings: Vec<Name>,
    known: known::Cache,
}

#[derive(Clone, Default)]
struct Index {
    members: HashMap<Name, Vec<RoutineId>>,
    impls: HashMap<TraitId, Vec<ImplId>>,
}

#[derive(Clone, PartialEq)]
pub enum Def {
    Module(ScopeId),
    /// A primitive type.
    Builtin(Con),
    Adt(AdtId),
    Variant(AdtId, u32),
    Alias(AliasId),
    Trait(TraitId),
    Routine(RoutineId),
    /// Something that kernels cannot use.
    Foreign(Rc<Foreign>),
}

pub struct Unit {
    pub root: ScopeId,
    /// No other unit has it.
    pub key: Name,
    crate_name: Name,
    /// The units in its `uses`, by the names that it knows them by.
    pub uses: Vec<(Name, ScopeId)>,
    /// The names that the macro imports into its root.
    pub added_imports: Vec<Name>,
}

/// A module, a block with items, or the surroundings of a lone kernel.
#[derive(Clone)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The root of the unit that it is in.
    pub unit: ScopeId,
    /// Only a module has one.
    pub name: Option<Name>,
    pub has_macros: bool,
    pub may_hide_impls: bool,
    pub mark: Pos,
    entries: HashMap<Name, Vec<Entry>>,
    globs: Vec<(ast::Path, Reach)>,
}

#[derive(Clone)]
struct Entry {
    target: Target,
    reach: Reach,
}

#[derive(Clone)]
enum Target {
    Item(Def),
    Unsupported(Option<ast::Space>, Def),
    Import(ast::Path),
}

pub struct Adt {
    pub scope: ScopeId,
    pub ast: Rc<ast::Adt>,
}

/// A trait or an impl.
pub struct Container {
    pub scope: ScopeId,
    pub ast: Rc<ast::Members>,
    pub routines: Vec<RoutineId>,
}

pub struct Routine {
    pub scope: ScopeId,
    pub owner: Owner,
    pub ast: Rc<ast::Routine>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    None,
    Trait(TraitId),
    Impl(ImplId),
}

impl Scope {
    pub fn is_block(&self) -> bool {
        self.name.is_none()
    }
}

impl Container {
    pub fn member(&self, name: &str) -> Option<RoutineId> {
        let at = self.ast.routines.iter().position(|routine| &*routine.name == name)?;
        Some(self.routines[at])
    }
}

impl Items {
    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }

    pub fn adt(&self, id: AdtId) -> &Adt {
        &self.adts[id.0 as usize]
    }

    pub fn alias(&self, id: AliasId) -> (ScopeId, &ast::Alias) {
        let (scope, alias) = &self.aliases[id.0 as usize];
        (*scope, alias)
    }

    pub fn trait_(&self, id: TraitId) -> &Container {
        &self.traits[id.0 as usize]
    }

    pub fn impl_(&self, id: ImplId) -> &Container {
        &self.impls[id.0 as usize]
    }

    pub fn routine(&self, id: RoutineId) -> &Routine {
        &self.routines[id.0 as usize]
    }

    /// The scope of the block with this mark.
    pub fn block(&self, mark: Pos) -> Option<ScopeId> {
        self.blocks.get(&mark).copied()
    }

    /// The unit that `scope` is in.
    pub fn unit(&self, scope: ScopeId) -> &Unit {
        let root = self.scope(scope).unit;
        &self.units[self.units.partition_point(|unit| unit.root.0 < root.0)]
    }

    pub fn is_library(&self, scope: ScopeId) -> bool {
        self.scope(scope).unit == LIBRARY
    }

    /// Whether the code in `viewer` is compiled with the unit of `scope` in sight.
    pub fn sees(&self, viewer: ScopeId, scope: ScopeId) -> bool {
        let wanted = self.scope(scope).unit;
        wanted == LIBRARY || self.chain_of_uses(self.scope(viewer).unit, wanted).is_some()
    }

    /// The members of traits and inherent impls that have this name.
    pub fn members_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = RoutineId> + 'a {
        self.indices.iter().filter_map(move |index| index.members.get(name)).flatten().copied()
    }

    pub fn impls_of(&self, of: TraitId) -> impl Iterator<Item = ImplId> + '_ {
        self.indices.iter().filter_map(move |index| index.impls.get(&of)).flatten().copied()
    }

    pub fn scopes_of(&self, unit: ScopeId) -> impl Iterator<Item = ScopeId> + '_ {
        (unit.0..self.scopes.len() as u32)
            .map(ScopeId)
            .filter(move |&id| self.scope(id).unit == unit)
    }

    /// Every item of a unit that has a name or a body, apart from its modules.
    pub fn defs_of(&self, unit: ScopeId) -> Vec<Def> {
        let ids = |len: usize| 0..len as u32;
        let all = (ids(self.adts.len()).map(|id| Def::Adt(AdtId(id))))
            .chain(ids(self.aliases.len()).map(|id| Def::Alias(AliasId(id))))
            .chain(ids(self.traits.len()).map(|id| Def::Trait(TraitId(id))))
            .chain(ids(self.routines.len()).map(|id| Def::Routine(RoutineId(id))));
        all.filter(|def| self.home(def).is_some_and(|(scope, _)| self.scope(scope).unit == unit))
            .collect()
    }

    pub fn impls_in(&self, unit: ScopeId) -> impl Iterator<Item = ImplId> + '_ {
        let all = (0..self.impls.len() as u32).map(ImplId);
        all.filter(move |&id| self.scope(self.impl_(id).scope).unit == unit)
    }

    /// The scope that defines an item, and its name there. A variant has those of its type.
    pub fn home(&self, def: &Def) -> Option<(ScopeId, &Name)> {
        Some(match *def {
            Def::Module(id) => (self.scope(id).parent?, self.scope(id).name.as_ref()?),
            Def::Adt(id) | Def::Variant(id, _) => (self.adt(id).scope, &self.adt(id).ast.name),
            Def::Alias(id) => (self.alias(id).0, &self.alias(id).1.name),
            Def::Trait(id) => (self.trait_(id).scope, &self.trait_(id).ast.name),
            Def::Routine(id) => (self.routine(id).scope, &self.routine(id).ast.name),
            Def::Builtin(_) | Def::Foreign(_) => return None,
        })
    }

    /// `scope` and all that it lies in, innermost first.
    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + '_ {
        std::iter::successors(Some(scope), |&id| self.scope(id).parent)
    }

    /// The scopes whose names code in `scope` can use with no path: its blocks, and then its module.
    pub fn lexical(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + '_ {
        let outer = |&id: &ScopeId| self.scope(id).parent.filter(|_| self.scope(id).is_block());
        std::iter::successors(Some(scope), outer)
    }

    /// The module that `scope` is or lies in. For a lone kernel's blocks it is the unit's root.
    pub fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.lexical(scope).last().unwrap_or(scope)
    }
}
