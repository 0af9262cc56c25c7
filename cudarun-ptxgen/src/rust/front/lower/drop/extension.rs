//! Temporary lifetime extension, as the Rust Reference describes it under "Destructors".

use super::Holds;
use crate::rust::front::error::Pos;
use crate::rust::front::lower::{Flow, Lowerer};
use crate::rust::front::tree::{Pattern, PatternKind, Term, TermKind};
use crate::rust::front::ty::Con;

/// Whether it has a `ref` that is behind no reference.
fn is_extending(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Bind(_, Some(_), _) => true,
        PatternKind::Deref(_) => false,
        _ => pattern.parts().into_iter().any(is_extending),
    }
}

/// A term without the borrows that a coercion has put around it, which have its own position.
fn as_written(term: &Term) -> &Term {
    match &term.kind {
        TermKind::Borrow(_, inner) | TermKind::Deref(inner)
            if inner.pos == term.pos && term.pos != Pos::NONE =>
        {
            as_written(inner)
        }
        _ => term,
    }
}

/// The temporary that a place lies in, or is reached from.
fn root(place: &Term) -> Option<&Term> {
    match &place.kind {
        TermKind::Local(_) => None,
        TermKind::Field(base, _)
        | TermKind::Index(base, ..)
        | TermKind::Deref(base)
        | TermKind::Borrow(_, base) => root(base),
        _ => Some(place),
    }
}

/// Finds the temporaries that an extending expression borrows, in the order that they are made.
fn borrowed<'t>(term: &'t Term, found: &mut Vec<&'t Term>) {
    match &as_written(term).kind {
        TermKind::Borrow(_, place) => {
            borrowed(place, found);
            add(place, found);
        }
        TermKind::Build(_, fields, _) => {
            fields.iter().for_each(|(_, field)| borrowed(field, found))
        }
        TermKind::Call(callee, args, _) if matches!(callee.con, Con::Constructor(..)) => {
            args.iter().for_each(|arg| borrowed(arg, found))
        }
        TermKind::Cast(inner) | TermKind::Unsize(inner) | TermKind::Block(_, _, Some(inner)) => {
            borrowed(inner, found)
        }
        TermKind::If(_, then, other) => {
            [then].into_iter().chain(other).for_each(|it| borrowed(it, found))
        }
        TermKind::Match(_, arms) => arms.iter().for_each(|arm| borrowed(&arm.value, found)),
        _ => {}
    }
}

fn add<'t>(place: &'t Term, found: &mut Vec<&'t Term>) {
    let new = root(place).filter(|&new| !found.iter().any(|&it| std::ptr::eq(it, new)));
    found.extend(new);
}

impl Lowerer<'_> {
    /// Makes room among the block's variables for the temporaries that a `let` extends. Some may never be filled.
    pub(super) fn extend_temporaries(&mut self, pattern: &Pattern, init: &Term) -> Flow<()> {
        let mut found = Vec::new();
        borrowed(init, &mut found);
        if is_extending(pattern) {
            add(init, &mut found);
        }
        for term in found {
            if self.is_droppable(&term.ty)? && !self.is_static(term) {
                let ty = self.ty(&term.ty)?;
                let at = self.slot(&ty)?;
                let owner = self.own(Holds::Variables, &ty, at, false)?;
                self.drops.extended.push((term, owner));
            }
        }
        Ok(())
    }
}
