//! Matching patterns and binding their variables.

use super::drop::{Flags, Holds};
use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::ast::Operator;
use crate::rust::front::tree::{LocalId, Pattern, PatternKind, Term};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Binary, Label, Value};

type Case<'a, 'b> = &'a mut dyn FnMut(&mut Lowerer<'b>, &Pattern, Option<Label>) -> Flow<()>;

impl<'a> Lowerer<'a> {
    /// Gives its variables memory, which later bindings and assignments fill.
    pub(super) fn declare(&mut self, pattern: &Pattern) -> Flow<()> {
        let (body, mut locals) = (self.frame().body.clone(), Vec::new());
        pattern.each_local(&mut |local| locals.push(local));
        for local in locals {
            if self.frame().locals[local].is_none() {
                let at = self.ty(&body.locals[local].ty).and_then(|ty| self.slot(&ty))?;
                self.frame().locals[local] = Some(Place::Memory(at));
            }
        }
        Ok(())
    }

    fn bind(&mut self, local: LocalId, values: Values) -> Flow<()> {
        let body = self.frame().body.clone();
        let ty = self.ty(&body.locals[local].ty)?;
        let needs_memory = self.needs_drop(&ty)?
            || body.locals[local].needs_memory
                && !(self.frame().is_library && self.is_stateless(&ty)?);
        let is_pinned = self.settings.pins_variables
            && !self.frame().is_library
            && !self.layout(&ty)?.has_array;
        let place = match self.frame().locals[local] {
            Some(Place::Memory(at)) if needs_memory => return self.store(at, &ty, &values),
            _ => self.hold(&ty, values, needs_memory || is_pinned)?,
        };
        // An array gets its address now, or it would be copied wherever it is indexed.
        let place = if self.layout(&ty)?.has_array {
            Place::Memory(self.address(place, &ty)?[0])
        } else {
            place
        };
        self.frame().locals[local] = Some(place);
        Ok(())
    }

    /// For a pattern that always matches.
    pub(super) fn bind_value(&mut self, pattern: &Pattern, values: Values) -> Flow<()> {
        if let PatternKind::Bind(local, None, None) = pattern.kind {
            self.own_variables(pattern)?;
            return self.bind(local, values).and_then(|()| self.give(local, &pattern.ty));
        }
        let ty = self.ty(&pattern.ty)?;
        if pattern.takes_all() {
            let place = self.hold(&ty, values, false)?;
            self.own_variables(pattern)?;
            return self.test(pattern, &place, None, true).and_then(|()| self.give_all(pattern));
        }
        let (place, flags) =
            self.hold_owned(Holds::Variables, &ty, values, pattern.borrows_mutably())?;
        self.destructure(pattern, &place, &flags, None)
    }

    /// Tests a place, binds the pattern's variables and moves into them.
    pub(super) fn destructure(
        &mut self,
        pattern: &Pattern,
        place: &Place,
        flags: &Flags,
        failed: Option<Label>,
    ) -> Flow<()> {
        self.own_variables(pattern)?;
        self.test(pattern, place, failed, true)?;
        self.commit(pattern, place, flags)
    }

    /// Jumps to `failed` unless the place matches. With no label it is known to.
    pub(super) fn test(
        &mut self,
        pattern: &Pattern,
        place: &Place,
        failed: Option<Label>,
        binds: bool,
    ) -> Flow<()> {
        let ty = &self.ty(&pattern.ty)?;
        match &pattern.kind {
            PatternKind::Wild => Ok(()),
            PatternKind::Bind(local, borrow, inner) => {
                inner.iter().try_for_each(|inner| self.test(inner, place, failed, binds))?;
                if !binds {
                    return Ok(());
                }
                let values = if borrow.is_some() {
                    self.address(place.clone(), ty)?
                } else {
                    self.read(place.clone(), ty)?
                };
                self.bind(*local, values)
            }
            PatternKind::Deref(inner) => {
                let place = self.deref(place.clone(), ty)?;
                self.test(inner, &place, failed, binds)
            }
            PatternKind::Fields(variant, fields) => {
                let layout = self.layout(ty)?;
                if let (Some(failed), Some(tags)) =
                    (failed, layout.tags.as_ref().filter(|tags| tags.len() > 1))
                {
                    let tag = self.tag(place, ty)?;
                    let is_it = self.op2(
                        Binary::Eq,
                        tag,
                        Value::new(self.function.type_of(tag), tags[*variant as usize]),
                    );
                    self.jump_unless(is_it, failed)?;
                }
                fields.iter().try_for_each(|(index, inner)| {
                    let place = self.field(place, &layout.variants[*variant as usize][*index]);
                    self.test(inner, &place, failed, binds)
                })
            }
            PatternKind::Compare(tests) => failed.map_or(Ok(()), |failed| {
                tests.iter().try_for_each(|(op, term)| {
                    self.compares(place, ty, *op, term)
                        .and_then(|holds| self.jump_unless(holds, failed))
                })
            }),
            PatternKind::Slice(before, rest, after) => {
                self.test_slice((before, rest.as_deref(), after), place, ty, failed, binds)
            }
            PatternKind::Or(cases) => {
                self.any_of(cases, failed, binds, &mut |this, case, failed| {
                    this.test(case, place, failed, binds)
                })
            }
        }
    }

    /// Goes on with the first case that passes.
    pub(super) fn any_of(
        &mut self,
        cases: &[Pattern],
        failed: Option<Label>,
        binds: bool,
        test: Case<'_, 'a>,
    ) -> Flow<()> {
        let Some((last, others)) = cases.split_last() else { return Ok(()) };
        if binds {
            self.declare(last)?;
        }
        let must_test_all = failed.is_none() && cases.iter().any(Pattern::is_unsteady);
        self.block(|this, passed| {
            for case in if must_test_all { cases } else { others } {
                this.block(|this, next| {
                    test(this, case, Some(next)).and_then(|()| this.jump(passed, Vec::new()))
                })?;
            }
            if must_test_all {
                return this.unmatched();
            }
            test(this, last, failed).map(|()| Vec::new())
        })
        .map(drop)
    }

    /// Patterns that cover everything can all fail if a race changes the value between their tests. Taking the
    /// last one on trust could then read a variant or an element that is not there.
    pub(super) fn unmatched(&mut self) -> Flow<Values> {
        self.check(Value::FALSE, "a value changed while it was being matched", &[])
            .map(|()| Vec::new())
    }

    fn compares(&mut self, place: &Place, ty: &Ty, op: Operator, term: &Term) -> Flow<Value> {
        if let Some(prim) = ty.prim() {
            let (found, wanted) = (self.read(place.clone(), ty)?, self.value(term)?);
            return Ok(self.operate(op, (prim, &found), (prim, &wanted))?[0]);
        }
        let wanted = self.place(term, false)?;
        let args = vec![self.address(place.clone(), ty)?, self.address(wanted, ty)?];
        Ok(self.call_operator(op, false, vec![ty.clone(), ty.clone()], args)?[0])
    }

    fn test_slice(
        &mut self,
        (before, rest, after): (&[Pattern], Option<&Pattern>, &[Pattern]),
        place: &Place,
        ty: &Ty,
        failed: Option<Label>,
        binds: bool,
    ) -> Flow<()> {
        let (len, named) = (self.len(place, ty)?, Value::i64((before.len() + after.len()) as u64));
        if let Some(failed) = failed {
            let fits =
                self.op2(if rest.is_some() { Binary::UnsignedLe } else { Binary::Eq }, named, len);
            self.jump_unless(fits, failed)?;
        }
        let starts = (0..).map(Value::i64).zip(before).collect::<Vec<_>>();
        let ends = after
            .iter()
            .rev()
            .zip(1..)
            .map(|(inner, back)| (self.op2(Binary::Sub, len, Value::i64(back)), inner))
            .collect::<Vec<_>>();
        for (index, inner) in starts.into_iter().chain(ends) {
            let item = self.item(place.clone(), ty, index)?;
            self.test(inner, &item, failed, binds)?;
        }
        let Some(rest) = rest.filter(|rest| !matches!(rest.kind, PatternKind::Wild)) else {
            return Ok(());
        };
        let (start, size) = (self.address(place.clone(), ty)?[0], self.layout(&ty.args()[0])?.size);
        let start = self.offset(start, size * before.len() as u64);
        let middle = if ty.con == Con::Slice {
            Place::Slice(start, self.op2(Binary::Sub, len, named))
        } else {
            Place::Memory(start)
        };
        self.test(rest, &middle, failed, binds)
    }
}
