//! The conversions that Rust makes unasked.

use super::Checker;
use crate::rust::front::ast::Expr;
use crate::rust::front::error::{Pos, Result};
use crate::rust::front::tree::{Term, TermKind};
use crate::rust::front::ty::{Con, Ty};

impl Checker<'_> {
    pub(super) fn coerced(&mut self, expr: &Expr, to: &Ty) -> Result<Term> {
        let term = self.expr(expr, Some(to));
        self.coerce(term, to)
    }

    /// Works out what decides how one of them becomes the other: the type itself, and what it points to. In
    /// `x.get(a..).unwrap_or(&[])` that is an associated type, which would otherwise be taken for the array.
    fn settle_for(&mut self, types: [&Ty; 2]) -> Result<()> {
        let is_open = |ty: &Ty| {
            let mut ty = self.table.shallow(ty);
            while let Con::Ref(_) | Con::Pointer(_) = ty.con {
                ty = self.table.shallow(&ty.args()[0]);
            }
            self.table.is_unknown(&ty)
        };
        if types.into_iter().any(is_open) { self.table.settle() } else { Ok(()) }
    }

    pub(super) fn coerce(&mut self, term: Term, to: &Ty) -> Result<Term> {
        self.settle_for([&term.ty, to])?;
        let (from, to) = (self.table.shallow(&term.ty), self.table.shallow(to));
        match (from.con, to.con) {
            (Con::Never, _) => {
                return Ok(term.wrap(to, |term| TermKind::Block(None, Vec::new(), Some(term))));
            }
            (Con::Ref(false), Con::Ref(true)) => self.table.expect_equal(&from, &to, term.pos)?,
            (Con::Ref(_), Con::Ref(is_mutable)) => return self.reborrow(term, &to, is_mutable, 0),
            (Con::Ref(_) | Con::Pointer(_), Con::Pointer(is_mutable)) => {
                let [own, wanted] = [&from, &to].map(|it| self.table.shallow(&it.args()[0]));
                if (own.con, wanted.con) == (Con::Array, Con::Slice) {
                    self.table.expect_equal(&own.args()[0], &wanted.args()[0], term.pos)?;
                    return Ok(self.reborrowed(term, is_mutable).wrap(to, TermKind::Unsize));
                }
                self.table.expect_equal(&own, &wanted, term.pos)?;
                return Ok(Term { ty: to, ..self.reborrowed(term, is_mutable) });
            }
            (con, Con::FunctionPointer) if con.is_function() => {
                let own = self.pointer_to(&from, term.pos)?;
                self.table.expect_equal(&own, &to, term.pos)?;
                return Ok(term.wrap(to, TermKind::Cast));
            }
            _ => self.table.expect_equal(&from, &to, term.pos)?,
        }
        Ok(Term { ty: to, ..term })
    }

    /// The type of a pointer to a function or a closure.
    fn pointer_to(&mut self, function: &Ty, pos: Pos) -> Result<Ty> {
        let (params, output) =
            self.table.callable(function, pos)?.unwrap_or((Vec::new(), Ty::UNIT));
        Ok(Ty::new(Con::FunctionPointer, vec![Ty::new(Con::Tuple, params), output]))
    }

    /// Follows references and `Deref` until what they lead to fits. It has taken `steps` so far.
    fn reborrow(&mut self, term: Term, to: &Ty, is_mutable: bool, steps: usize) -> Result<Term> {
        let (wanted, from) = (self.table.shallow(&to.args()[0]), term.ty.clone());
        let inner = self.table.shallow(&self.table.shallow(&from).args()[0]);
        if (inner.con, wanted.con) == (Con::Array, Con::Slice) {
            self.table.expect_equal(&inner.args()[0], &wanted.args()[0], term.pos)?;
            return Ok(self.reborrowed(term, is_mutable).wrap(to.clone(), TermKind::Unsize));
        }
        if self.table.try_unify(&inner, &wanted) {
            return Ok(Term { ty: to.clone(), ..self.reborrowed(term, is_mutable) });
        }
        if matches!(inner.con, Con::Ref(_)) {
            return self.reborrow(term.wrap(inner, TermKind::Deref), to, is_mutable, steps + 1);
        }
        if let Some(target) = self.target_of(&inner, steps, term.pos)? {
            let place = term.wrap(inner, TermKind::Deref).wrap(target, TermKind::Deref);
            return self.reborrow(place.borrowed(is_mutable), to, is_mutable, steps + 1);
        }
        self.table.expect_equal(&inner.borrowed(is_mutable), to, term.pos).map(|()| term)
    }

    /// The type that several branches are brought to.
    pub(super) fn meeting(&mut self, hint: Option<&Ty>) -> Ty {
        match hint.map(|hint| self.table.shallow(hint)) {
            Some(hint) if !matches!(hint.con, Con::Slice | Con::Var(_)) => hint,
            _ => self.table.fresh(),
        }
    }

    /// Brings a branch to `ty`. If it is a shared reference, a slice or fewer references deep, `ty` and the
    /// `earlier` branches may have to become that. Two functions become pointers.
    pub(super) fn meet<'t>(
        &mut self,
        term: Term,
        ty: &mut Ty,
        earlier: impl IntoIterator<Item = &'t mut Term>,
    ) -> Result<Term> {
        self.settle_for([&term.ty, ty])?;
        let (mut own, known) = (self.table.shallow(&term.ty), self.table.shallow(ty));
        if own.con.is_function() && known.con.is_function() && !self.table.try_unify(&own, &known) {
            own = self.pointer_to(&known, term.pos)?;
        }
        let pointee = |ty: &Ty| self.table.shallow(&ty.args()[0]).con;
        let is_wider = match (own.con, known.con) {
            (Con::Ref(false), Con::Ref(true)) | (Con::Pointer(false), Con::Pointer(true)) => true,
            (Con::Pointer(_), Con::Ref(_)) => true,
            (Con::FunctionPointer, con) => con.is_function(),
            (Con::Ref(_), Con::Ref(_)) => match (pointee(&own), pointee(&known)) {
                (Con::Slice, Con::Array) => true,
                (Con::Ref(_), _) => false,
                (_, Con::Ref(_)) => !self.table.is_unknown(&own.args()[0]),
                _ => false,
            },
            _ => false,
        };
        if is_wider {
            for branch in earlier {
                let kind = std::mem::replace(&mut branch.kind, TermKind::Failed);
                *branch =
                    self.coerce(Term { kind, ty: branch.ty.clone(), pos: branch.pos }, &own)?;
            }
            *ty = own;
        }
        self.coerce(term, ty)
    }

    /// A `&mut` that stays in its place is borrowed anew, and not moved. That decides what a closure captures,
    /// and whether an index on the way to it is `IndexMut`'s.
    pub(super) fn reborrowed(&self, term: Term, is_mutable: bool) -> Term {
        match self.table.shallow(&term.ty) {
            ty if ty.con == Con::Ref(true) && term.is_place() => {
                term.wrap(ty.args()[0].clone(), TermKind::Deref).borrowed(is_mutable)
            }
            _ => term,
        }
    }
}
