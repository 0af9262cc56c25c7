//! The third stage: from [`Items`] to the types that they declare.

mod show;
mod signature;
mod written;

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

pub use signature::{Env, OutsideBound, Signature, UNCHECKED};
pub use written::{Anonymous, HUGE_TYPE};

use super::ast::{Path, Space};
use super::error::{Pos, Result};
use super::memo::Memo;
use super::names::{Def, Items, Lookup, Resolver};
use super::ty::{AdtId, AliasId, ImplId, RoutineId, ScopeId, TraitId, Ty};

#[derive(Default)]
pub struct Types {
    pub items: Rc<Items>,
    aliases: Memo<AliasId, Ty>,
    adt_envs: Memo<AdtId, Rc<Env>>,
    fields: Memo<AdtId, Rc<[Vec<Ty>]>>,
    trait_envs: Memo<TraitId, Rc<Env>>,
    impl_envs: Memo<ImplId, Rc<Env>>,
    impl_types: Memo<(ImplId, u32), Ty>,
    signatures: Memo<RoutineId, Rc<Signature>>,
    anonymous: Memo<usize, Rc<Anonymous>>,
    /// The lookups of the work in progress, and of the work that succeeded.
    pending: RefCell<Vec<Lookup>>,
    relied_on: RefCell<Vec<Lookup>>,
}

impl Types {
    /// The types of `items`, which have the same library.
    pub fn fork(&self, items: Rc<Items>) -> Self {
        Self {
            items,
            aliases: self.aliases.fork(),
            adt_envs: self.adt_envs.fork(),
            fields: self.fields.fork(),
            trait_envs: self.trait_envs.fork(),
            impl_envs: self.impl_envs.fork(),
            impl_types: self.impl_types.fork(),
            signatures: self.signatures.fork(),
            anonymous: self.anonymous.fork(),
            ..Self::default()
        }
    }

    /// Works out something about an item of `scope`, once.
    fn remember<K: Clone + Eq + Hash, V: Clone>(
        &self,
        (memo, key): (&Memo<K, V>, K),
        (scope, pos): (ScopeId, Pos),
        work: impl FnOnce() -> Result<V>,
    ) -> Result<V> {
        memo.get(key, (self.items.is_library(scope), pos), || self.settled(work))
    }

    /// If `work` on an item fails, no kernel can use the item. So rustc need not agree on its names, and it
    /// may be any code of the host's.
    pub fn settled<V>(&self, work: impl FnOnce() -> Result<V>) -> Result<V> {
        let start = self.pending.borrow().len();
        let result = work();
        let lookups = self.pending.borrow_mut().split_off(start);
        self.relied_on.borrow_mut().extend(lookups.into_iter().filter(|_| result.is_ok()));
        result
    }

    /// Asks about a name at `pos`, and keeps what the answer takes for granted.
    pub fn ask<T>(&self, pos: Pos, question: impl FnOnce(&mut Resolver<'_>) -> T) -> T {
        let mut resolver = Resolver::new(&self.items);
        let answer = question(&mut resolver);
        let lookups = resolver.lookups.into_iter().map(|it| Lookup { pos: it.pos.or(pos), ..it });
        self.pending.borrow_mut().extend(lookups);
        answer
    }

    pub fn resolve(&self, scope: ScopeId, path: &Path, space: Space) -> Result<(Def, usize)> {
        self.ask(path.pos, |names| names.resolve(scope, path, space))
    }

    /// What the answers so far take for granted.
    pub fn lookups(&self) -> Vec<Lookup> {
        [&self.relied_on.borrow()[..], &self.pending.borrow()].concat()
    }
}
