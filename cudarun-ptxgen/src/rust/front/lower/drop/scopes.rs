//! Drop scopes, as in edition 2024.

use super::Flags;
use super::moves::FirstFlag;
use crate::rust::front::ast::Name;
use crate::rust::front::error::Pos;
use crate::rust::front::lower::place::Place;
use crate::rust::front::lower::{Flow, Lowerer, Values};
use crate::rust::front::tree::{Arm, PatternKind, Step, Term, TermKind};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Label, Value};

/// An edition that some drop's place in the order depends on.
#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    /// A closure captures places, and not whole variables.
    E2021,
    /// The temporaries of a block's tail and of an `if let` end sooner.
    E2024,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Variables,
    Temporaries,
    Both,
    /// Only what it is given.
    Callee,
}

#[derive(Clone)]
pub struct Owner {
    pub ty: Ty,
    pub at: Value,
    pub flags: FirstFlag,
}

pub enum Scope {
    Owners {
        holds: Holds,
        owners: Vec<Owner>,
        /// How many of them are temporaries in which something may be left.
        temporaries: usize,
        /// A term after which the scope ends, as does that of its temporaries in any edition.
        ends_with: Option<*const Term>,
    },
    /// A value that waits for the other operands of its expression, which then takes it.
    Operand(Ty, Values),
}

impl Lowerer<'_> {
    /// Runs `work` in a new scope.
    pub fn scoped<T>(
        &mut self,
        holds: Holds,
        last: Option<&Term>,
        work: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        if !self.drops.is_active {
            return work(self);
        }
        let (depth, ends_with) = (self.drops.scopes.len(), last.map(std::ptr::from_ref));
        self.drops.scopes.push(Scope::Owners {
            holds,
            owners: Vec::new(),
            temporaries: 0,
            ends_with,
        });
        let outcome = work(self);
        self.drops.scopes.truncate(depth + 1);
        let outcome = outcome.and_then(|it| self.unwind(depth).map(|()| it));
        self.drops.scopes.truncate(depth);
        outcome
    }

    /// The value of a term whose temporaries end with it.
    pub fn enclosed(&mut self, term: &Term) -> Flow<Values> {
        self.scoped(Holds::Temporaries, Some(term), |this| this.value(term))
    }

    /// Notes that `term` is about to be lowered, and gives the number of scopes to go back to after it.
    pub fn start_term(&mut self, term: &Term) -> usize {
        let scopes = &self.drops.scopes;
        self.drops.is_last = matches!(scopes.last(), Some(Scope::Owners { ends_with: Some(it), .. }) if std::ptr::eq(*it, term));
        scopes.len()
    }

    /// The value of an operand, which is dropped if a later one leaves the expression.
    pub fn operand(&mut self, term: &Term) -> Flow<Values> {
        let values = self.value(term)?;
        if self.is_droppable(&term.ty)? {
            let operand = Scope::Operand(self.ty(&term.ty)?, values.clone());
            self.drops.scopes.push(operand);
        }
        Ok(values)
    }

    pub fn note_label(&mut self, label: Label) {
        if self.drops.is_active {
            self.drops.depths.insert(label, self.drops.scopes.len());
        }
    }

    /// Drops all that a jump to `label` leaves behind.
    pub fn unwind_to(&mut self, label: Label) -> Flow<()> {
        self.drops.depths.get(&label).copied().map_or(Ok(()), |depth| self.unwind(depth))
    }

    fn unwind(&mut self, depth: usize) -> Flow<()> {
        (depth..self.drops.scopes.len()).rev().try_for_each(|index| self.empty(index, 0))
    }

    /// Drops what a scope holds, from its owner `first` on.
    fn empty(&mut self, scope: usize, first: usize) -> Flow<()> {
        match &self.drops.scopes[scope] {
            Scope::Owners { owners, .. } => {
                let owners = owners[first..].to_vec();
                owners.iter().rev().try_for_each(|Owner { ty, at, flags }| {
                    self.drop_place(&Place::Memory(*at), ty, Some(*flags))?;
                    self.set_flags(*flags, ty, false)
                })
            }
            Scope::Operand(ty, values) => {
                let (ty, values) = (ty.clone(), values.clone());
                self.hold(&ty, values, true).and_then(|place| self.drop_place(&place, &ty, None))
            }
        }
    }

    /// The innermost scope that holds such owners.
    fn scope_for(&self, wanted: Holds) -> Option<usize> {
        let suits = |holds| holds == wanted || holds == Holds::Both && wanted != Holds::Callee;
        self.drops
            .scopes
            .iter()
            .rposition(|it| matches!(it, Scope::Owners { holds, .. } if suits(*holds)))
    }

    /// Adds an owner of what is at `at`, which `is_filled` already or else has no flag set.
    pub(super) fn own(&mut self, kind: Holds, ty: &Ty, at: Value, is_filled: bool) -> Flow<Owner> {
        self.check_library(ty)?;
        let owner = Owner { ty: ty.clone(), at, flags: self.new_flags(ty)? };
        self.set_flags(owner.flags, ty, is_filled)?;
        self.drops.owners += 1;
        match self.scope_for(kind).map(|index| &mut self.drops.scopes[index]) {
            Some(Scope::Owners { owners, temporaries, .. }) => {
                owners.push(owner.clone());
                *temporaries += usize::from(kind == Holds::Temporaries);
                Ok(owner)
            }
            _ => self.fail("cudarun cannot tell where this is dropped\nhelp: give it a variable"),
        }
    }

    /// A place that holds a value until the innermost scope of this `kind` ends.
    pub fn hold_owned(
        &mut self,
        kind: Holds,
        ty: &Ty,
        values: Values,
        is_mutable: bool,
    ) -> Flow<(Place, Flags)> {
        let needs_drop = self.needs_drop(ty)?;
        match self.hold(ty, values, is_mutable || needs_drop)? {
            Place::Memory(at) if needs_drop => {
                Ok((Place::Memory(at), Flags::At(self.own(kind, ty, at, true)?.flags)))
            }
            place => Ok((place, Flags::None)),
        }
    }

    /// A place for the value of a term, which needs dropping.
    pub fn temporary(&mut self, term: &Term) -> Flow<Place> {
        let (values, ty) = (self.value(term)?, self.ty(&term.ty)?);
        let (place, flags) =
            match self.drops.extended.iter().rposition(|it| std::ptr::eq(it.0, term)) {
                Some(index) => {
                    let Owner { at, flags, .. } = self.drops.extended[index].1;
                    self.store(at, &ty, &values)?;
                    self.set_flags(flags, &ty, true)?;
                    (Place::Memory(at), Flags::At(flags))
                }
                None => self.hold_owned(Holds::Temporaries, &ty, values, true)?,
            };
        self.drops.temporaries.extend(flags.first().map(|it| (std::ptr::from_ref(term), it)));
        Ok(place)
    }

    pub fn is_static(&self, term: &Term) -> bool {
        matches!(term.kind, TermKind::Constant(Ty { con: Con::Routine(id), .. }) if self.items.routine(id).ast.is_static)
    }

    /// The name of the variable of sugar that a statement defines.
    fn sugar(&mut self, step: &Step) -> Option<Name> {
        let Step::Let(pattern, ..) = step else { return None };
        let PatternKind::Bind(local, ..) = pattern.kind else { return None };
        Some(self.frame().body.locals[local].name.clone())
            .filter(|name| matches!(&**name, "#items" | "#left" | "#right"))
    }

    /// Runs a block's statements and its tail in its scope. `work` gets whether the block is the last thing in its own.
    pub fn in_block(
        &mut self,
        steps: &[Step],
        work: impl FnOnce(&mut Self, bool) -> Flow<Values>,
    ) -> Flow<Values> {
        let (is_last, first) = (self.drops.is_last, steps.first().filter(|_| self.drops.is_active));
        // To rustc, a `for` and an `assert_eq!` are each a `match`. The temporaries of a `for` end with it.
        let holds = match first.and_then(|step| self.sugar(step)).as_deref() {
            Some("#items") => Holds::Both,
            _ => Holds::Variables,
        };
        self.scoped(holds, None, |this| work(this, is_last))
    }

    /// Runs a statement in its scope. `work` gets how many variables the block had before it.
    pub fn in_statement(
        &mut self,
        step: &Step,
        work: impl FnOnce(&mut Self, usize) -> Flow<()>,
    ) -> Flow<()> {
        if !self.drops.is_active || self.sugar(step).is_some() {
            return work(self, 0);
        }
        let (earlier, waiting) = (self.top().0, self.drops.extended.len());
        let last = match step {
            Step::Term(term) => Some(term),
            Step::Let(pattern, init, otherwise) => {
                init.iter().try_for_each(|init| self.extend_temporaries(pattern, init))?;
                init.as_ref().filter(|_| otherwise.is_none())
            }
        };
        // The value of the last term may itself be a temporary.
        let last = match last {
            Some(term) if !self.is_droppable(&term.ty)? => last,
            _ => last.filter(|_| matches!(step, Step::Let(it, ..) if it.is_variable())),
        };
        let outcome = self.scoped(Holds::Temporaries, last, |this| work(this, earlier));
        self.drops.extended.truncate(waiting);
        outcome
    }

    /// How many owners the innermost scope has, and how many of those are temporaries.
    fn top(&self) -> (usize, usize) {
        match self.drops.scopes.last() {
            Some(Scope::Owners { owners, temporaries, .. }) => (owners.len(), *temporaries),
            _ => (0, 0),
        }
    }

    /// Drops the temporaries of a `let` before its `else`. The block had `earlier` variables before it.
    pub fn abandon_statement(&mut self, earlier: usize) -> Flow<()> {
        let [Some(own), Some(block)] =
            [Holds::Temporaries, Holds::Variables].map(|it| self.scope_for(it))
        else {
            return Ok(());
        };
        self.empty(own, 0).and_then(|()| self.empty(block, earlier))
    }

    /// The value of a block's tail. Before edition 2024 its temporaries outlive the block, and so its variables.
    pub fn tail(&mut self, term: &Term, is_last: bool) -> Flow<Values> {
        let is_same = is_last && self.top().0 == 0;
        self.scoped(Holds::Temporaries, is_same.then_some(term), |this| {
            let outcome = this.value(term);
            if !is_same && this.top().1 > 0 {
                this.rely_on(Edition::E2024, term.pos);
            }
            outcome
        })
    }

    /// Whether the temporaries of the condition of the `if` that is about to be lowered end alike in each edition.
    pub fn is_steady_condition(&self, other: Option<&Term>) -> bool {
        self.drops.is_last && other.is_none_or(|it| matches!(it.kind, TermKind::Break(_, None)))
    }

    /// Runs an `if let`'s condition and first branch in their scope.
    pub fn in_condition<T>(
        &mut self,
        is_steady: bool,
        work: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        self.scoped(Holds::Both, None, |this| {
            let outcome = work(this);
            if !is_steady && this.top().1 > 0 {
                this.rely_on(Edition::E2024, this.pos);
            }
            outcome
        })
    }

    /// A `?` leaves nothing in its subject, so it does not matter when that ends.
    pub fn note_subject(&mut self, subject: &Term, arms: &[Arm]) -> Flow<()> {
        if let Some(Arm { value: Term { kind: TermKind::Local(local), .. }, .. }) = arms.first()
            && !subject.is_place()
            && self.is_droppable(&subject.ty)?
            && &*self.frame().body.locals[*local].name == "#value"
            && let Some(index) = self.scope_for(Holds::Temporaries)
            && let Scope::Owners { temporaries, .. } = &mut self.drops.scopes[index]
        {
            *temporaries = temporaries.saturating_sub(1);
        }
        Ok(())
    }

    pub(super) fn rely_on(&mut self, edition: Edition, pos: Pos) {
        if !self.frame().is_library && !self.reliance.editions.contains(&(edition, pos)) {
            self.reliance.editions.push((edition, pos));
        }
    }
}
