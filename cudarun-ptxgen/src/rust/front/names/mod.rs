//! The items of a program, and what each name in it means.

mod collect;
mod resolve;
mod show;
mod signature;
mod types;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

pub use resolve::{Def, NO_REINTERPRETING, Space};
pub use signature::{Env, Signature};
pub use types::HUGE_TYPE;

use super::ast::{self, Name};
use super::error::{Error, Pos, Result};
use super::lower::Constant;
use super::tree::Body;
use super::ty::{AdtId, BodyId, ImplId, RoutineId, ScopeId, TraitId, Ty};

/// The library's root, which is the first scope.
pub const ROOT: ScopeId = ScopeId(0);

/// Tables only grow, even in mid-inference, when a block's items are met. A clone shares the items, and
/// what has been worked out about them, so the library is read once for all macro calls.
#[derive(Clone, Default)]
pub struct Program {
    pub scopes: Table<Scope>,
    pub adts: Table<Adt>,
    pub aliases: Table<(ScopeId, Rc<ast::Alias>, Memo<Ty>)>,
    pub traits: Table<Container>,
    pub impls: Table<Container>,
    pub routines: Table<Routine>,
    /// The members of traits and of inherent impls, by name.
    members: RefCell<HashMap<Name, Vec<RoutineId>>>,
    /// Each trait's impls. It lags behind `impls` until it is asked.
    impls_by_trait: RefCell<(usize, HashMap<TraitId, Vec<ImplId>>)>,
    /// The modules that each `#[kernels]` module uses, by its root and the names that it knows them by.
    pub uses: RefCell<Vec<(ScopeId, Name, ScopeId)>>,
    /// The lookups in progress, which stop imports from going in circles.
    seeking: RefCell<Vec<(ScopeId, Name)>>,
    /// The scopes of blocks that have items, by the address of those.
    blocks: RefCell<HashMap<usize, ScopeId>>,
    /// What was taken for granted about names from outside, for rustc to confirm.
    pub assumed: RefCell<Vec<Assumption>>,
    /// The structs and enums that kernels hold, which rustc is to confirm have no `Drop` out of our sight.
    pub held: RefCell<Vec<AdtId>>,
    pub bodies: Table<Memo<Rc<Body>>>,
    /// A library function has a body for each list of arguments, and a user's has one, under none.
    pub body_ids: RefCell<HashMap<Ty, BodyId>>,
    pub constants: RefCell<HashMap<Ty, Rc<Memo<Rc<Constant>>>>>,
    /// What a `&str` is an index into.
    pub texts: RefCell<Vec<Name>>,
    /// How many of these are being worked out inside one another.
    depth: Cell<usize>,
    /// How many terms are being lowered inside one another.
    pub nesting: Cell<usize>,
}

#[derive(Clone)]
pub struct Assumption {
    /// The root of the module that it was made in.
    pub unit: ScopeId,
    pub path: Vec<Name>,
    pub def: Def,
    pub pos: Pos,
}

pub struct Table<T>(RefCell<Vec<Rc<T>>>);

/// A result that is worked out once, and must not depend on itself.
pub struct Memo<T> {
    result: OnceCell<Result<T>>,
    is_busy: Cell<bool>,
}

pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The root of the `#[kernels]` module, or of the library, that it is in.
    pub unit: ScopeId,
    is_block: bool,
    entries: RefCell<HashMap<Name, Vec<Entry>>>,
    globs: RefCell<Vec<(ast::Path, bool)>>,
}

#[derive(Clone)]
struct Entry {
    target: Target,
    is_public: bool,
}

#[derive(Clone)]
enum Target {
    Item(Def),
    Import(ast::Path),
}

pub struct Adt {
    pub scope: ScopeId,
    pub ast: Rc<ast::Adt>,
    env: Memo<Rc<Env>>,
    fields: Memo<Rc<[Vec<Ty>]>>,
    pub tags: Memo<Rc<[u64]>>,
}

/// A trait or an impl.
pub struct Container {
    pub scope: ScopeId,
    pub ast: Rc<ast::Members>,
    pub routines: Vec<RoutineId>,
    env: Memo<Rc<Env>>,
}

pub struct Routine {
    pub scope: ScopeId,
    pub owner: Owner,
    pub ast: Rc<ast::Routine>,
    signature: Memo<Rc<Signature>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    None,
    Trait(TraitId),
    Impl(ImplId),
}

impl<T> Table<T> {
    pub fn push(&self, item: T) -> u32 {
        self.0.borrow_mut().push(Rc::new(item));
        self.count() - 1
    }

    pub fn get(&self, index: u32) -> Rc<T> {
        self.0.borrow()[index as usize].clone()
    }

    pub fn count(&self) -> u32 {
        self.0.borrow().len() as u32
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { result: OnceCell::new(), is_busy: Cell::new(false) }
    }
}

impl<T: Clone> Memo<T> {
    pub fn known(&self) -> Option<T> {
        self.result.get()?.clone().ok()
    }

    pub fn get(&self, program: &Program, pos: Pos, work: impl FnOnce() -> Result<T>) -> Result<T> {
        /// Each level may hold a whole expression's worth of stack.
        const MAX_DEPTH: usize = 96;
        if let Some(result) = self.result.get() {
            return result.clone();
        }
        if self.is_busy.get() || program.depth.get() > MAX_DEPTH {
            let message = "this depends on itself, or on too long a chain of other items\nhelp: define it more directly";
            return Err(Error::new(pos, message));
        }
        self.is_busy.set(true);
        program.depth.update(|depth| depth + 1);
        let result = work();
        program.depth.update(|depth| depth - 1);
        self.is_busy.set(false);
        self.result.get_or_init(|| result).clone()
    }
}

impl Program {
    pub fn adt(&self, id: AdtId) -> Rc<Adt> {
        self.adts.get(id.0)
    }

    pub fn routine(&self, id: RoutineId) -> Rc<Routine> {
        self.routines.get(id.0)
    }

    pub fn unit(&self, scope: ScopeId) -> ScopeId {
        self.scopes.get(scope.0).unit
    }

    /// The members of traits and inherent impls that have this name.
    pub fn members_named(&self, name: &str) -> Vec<RoutineId> {
        self.members.borrow().get(name).cloned().unwrap_or_default()
    }

    pub fn member(&self, container: &Container, name: &str) -> Option<RoutineId> {
        let at = container.ast.routines.iter().position(|routine| &*routine.name == name)?;
        Some(container.routines[at])
    }

    pub fn impls_of(&self, of: TraitId) -> Vec<ImplId> {
        while self.impls_by_trait.borrow().0 < self.impls.count() as usize {
            let id = ImplId(self.impls_by_trait.borrow().0 as u32);
            let it = self.impls.get(id.0);
            let path = it.ast.target.as_ref().and_then(|(_, path)| path.as_ref());
            // These are other names for `Iterator` here, and their impls would compete with its own.
            let is_extra = |path: &&ast::Path| {
                path.segments.last().is_some_and(|it| {
                    matches!(&*it.name, "DoubleEndedIterator" | "ExactSizeIterator")
                })
            };
            let found =
                path.filter(|path| !is_extra(path)).and_then(|path| self.trait_at(it.scope, path));
            let mut index = self.impls_by_trait.borrow_mut();
            index.0 += 1;
            if let Some(found) = found {
                index.1.entry(found).or_default().push(id);
            }
        }
        self.impls_by_trait.borrow().1.get(&of).cloned().unwrap_or_default()
    }

    /// One of the library's own items.
    pub fn known(&self, name: &str) -> Option<Def> {
        match &self.scopes.get(ROOT.0).entries.borrow().get(name)?.first()?.target {
            Target::Item(def) => Some(def.clone()),
            Target::Import(_) => None,
        }
    }

    pub fn known_trait(&self, name: &str) -> Result<TraitId> {
        match self.known(name) {
            Some(Def::Trait(id)) => Ok(id),
            _ => Err(Error::new(Pos::NONE, format!("cudarun's library lacks the trait `{name}`"))),
        }
    }

    pub fn known_method(&self, of: &str, name: &str) -> Result<RoutineId> {
        let found = self.member(&self.traits.get(self.known_trait(of)?.0), name);
        found
            .ok_or_else(|| Error::new(Pos::NONE, format!("cudarun's library lacks `{of}::{name}`")))
    }

    /// The name of a struct or an enum of the library.
    pub fn known_name(&self, ty: &Ty) -> Option<Name> {
        let super::ty::Con::Adt(id) = ty.con else { return None };
        let adt = self.adt(id);
        (self.unit(adt.scope) == ROOT).then(|| adt.ast.name.clone())
    }
}
