//! Drop flags, and what changes them.

use super::{Edition, Holds};
use crate::rust::front::lower::place::Place;
use crate::rust::front::lower::{Flow, Lowerer};
use crate::rust::front::tree::{
    Closure, LocalId, Pattern, PatternKind, Projection, Term, TermKind,
};
use crate::rust::front::ty::Ty;
use crate::rust::ir::{Cell, Kind, Object, ObjectId, Storage, Value};

/// Where the flags of a value start. They are a row of `bool`s.
#[derive(Clone, Copy)]
pub struct FirstFlag(ObjectId, u64);

/// The flags of a place.
#[derive(Clone, Default)]
pub enum Flags {
    /// Nothing can be moved out of it, so all of it is there.
    #[default]
    None,
    At(FirstFlag),
    /// It is a variable outside a closure, of which the closure owns these parts.
    Parts(Vec<(Vec<Projection>, FirstFlag)>),
}

impl FirstFlag {
    pub fn after(self, count: u64) -> Self {
        Self(self.0, self.1 + count)
    }

    fn address(self) -> Value {
        Value::Address(self.0, self.1 as _)
    }
}

impl Flags {
    pub fn captured(parts: Vec<(Vec<Projection>, FirstFlag)>) -> Self {
        match parts.iter().find(|(path, _)| path.is_empty()) {
            Some(&(_, whole)) => Self::At(whole),
            None if parts.is_empty() => Self::None,
            None => Self::Parts(parts),
        }
    }

    pub fn first(&self) -> Option<FirstFlag> {
        if let Self::At(first) = *self { Some(first) } else { None }
    }
}

impl Lowerer<'_> {
    fn count_flags(&mut self, ty: &Ty) -> Flow<u64> {
        Ok(self.glue(ty)?.map_or(0, |glue| glue.flags))
    }

    pub(super) fn new_flags(&mut self, ty: &Ty) -> Flow<FirstFlag> {
        let size = self.count_flags(ty)?;
        Ok(FirstFlag(
            self.function.new_object(Object { storage: Storage::Local, size, align: 1 }),
            0,
        ))
    }

    pub(super) fn set_flags(&mut self, first: FirstFlag, ty: &Ty, is_set: bool) -> Flow<()> {
        let value = if is_set { Value::TRUE } else { Value::FALSE };
        for index in 0..self.count_flags(ty)? {
            self.push(Kind::Store { cell: Cell::Bool, at: first.after(index).address(), value });
        }
        Ok(())
    }

    pub(super) fn if_set(
        &mut self,
        flag: FirstFlag,
        work: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let (cell, at) = (Cell::Bool, flag.address());
        let is_set = self.define(cell.ty(), |to| Kind::Load { to, cell, at });
        self.block(|this, skip| {
            this.jump_unless(is_set, skip).and_then(|()| work(this)).map(|()| Vec::new())
        })
        .map(drop)
    }

    /// The flags of a field, from those of the `whole`, whose type is `ty`.
    pub fn field_flags(
        &mut self,
        whole: &Flags,
        ty: &Ty,
        variant: usize,
        index: usize,
    ) -> Flow<Flags> {
        Ok(match whole {
            Flags::None => Flags::None,
            Flags::At(first) => {
                let glue = self.glue(ty)?.filter(|glue| glue.is_split);
                let mut parts = glue.iter().flat_map(|glue| &glue.fields);
                let part = parts.find(|it| (it.variant, it.index) == (variant, index));
                part.map_or(Flags::None, |it| Flags::At(first.after(it.flag)))
            }
            Flags::Parts(parts) => {
                let inner = parts.iter().filter(|(path, _)| path[0] == Projection::Field(index));
                Flags::captured(inner.map(|(path, first)| (path[1..].to_vec(), *first)).collect())
            }
        })
    }

    pub fn variable_flags(&mut self, local: LocalId) -> Flags {
        self.frame().flags.get(&local).cloned().unwrap_or_default()
    }

    /// The flags of a term whose place has just been lowered.
    pub fn flags(&mut self, term: &Term) -> Flow<Flags> {
        Ok(match &term.kind {
            _ if !self.is_droppable(&term.ty)? => Flags::None,
            TermKind::Local(local) => self.variable_flags(*local),
            TermKind::Field(base, index) => {
                let (whole, ty) = (self.flags(base)?, self.ty(&base.ty)?);
                self.field_flags(&whole, &ty, 0, *index)?
            }
            _ if term.is_place() => Flags::None,
            _ => self
                .drops
                .temporaries
                .get(&std::ptr::from_ref(term))
                .map_or(Flags::None, |&it| Flags::At(it)),
        })
    }

    /// Notes that a value has been read from a place with these flags, which is a move if it needs dropping.
    pub fn move_out(&mut self, flags: &Flags, ty: &Ty) -> Flow<()> {
        match flags.first() {
            Some(first) => self.set_flags(first, ty, false),
            None if !self.needs_drop(ty)? => Ok(()),
            None => self.fail(format!(
                "a kernel cannot move this `{}`, which needs dropping, out of its place\nhelp: move the whole value, or use `core::mem::replace`",
                self.types.show(ty)
            )),
        }
    }

    /// Drops what an assignment to `target` is about to overwrite.
    pub fn vacate(&mut self, target: &Term, place: &Place, ty: &Ty) -> Flow<()> {
        if !self.needs_drop(ty)? {
            return Ok(());
        }
        self.check_library(ty)?;
        let first = self.flags(target)?.first();
        self.drop_place(place, ty, first)?;
        first.map_or(Ok(()), |first| self.set_flags(first, ty, true))
    }

    /// The variables of a pattern that need dropping, in the order that they are written.
    fn owning_variables(&mut self, pattern: &Pattern) -> Flow<Vec<LocalId>> {
        let (mut all, mut owning) = (Vec::new(), Vec::new());
        if self.drops.is_active {
            pattern.each_local(&mut |local| all.push(local));
        }
        all.sort_unstable();
        all.dedup();
        for local in all {
            let ty = self.frame().body.locals[local].ty.clone();
            owning.extend(self.is_droppable(&ty)?.then_some(local));
        }
        Ok(owning)
    }

    pub fn moves_any(&mut self, pattern: &Pattern) -> Flow<bool> {
        Ok(!self.owning_variables(pattern)?.is_empty())
    }

    /// Gives memory to the variables that need dropping. They own nothing until [`Self::commit`].
    pub fn own_variables(&mut self, pattern: &Pattern) -> Flow<()> {
        for local in self.owning_variables(pattern)? {
            let ty = self.frame().body.locals[local].ty.clone();
            let ty = self.ty(&ty)?;
            let at = self.slot(&ty)?;
            let flags = self.own(Holds::Variables, &ty, at, false)?.flags;
            self.frame().locals[local] = Some(Place::Memory(at));
            self.frame().flags.insert(local, Flags::At(flags));
        }
        Ok(())
    }

    /// Has a variable own the value that it is bound to.
    pub fn give(&mut self, local: LocalId, ty: &Ty) -> Flow<()> {
        let Some(first) = self.variable_flags(local).first() else { return Ok(()) };
        self.ty(ty).and_then(|ty| self.set_flags(first, &ty, true))
    }

    /// The same for each variable of a pattern that [takes all](Pattern::takes_all).
    pub fn give_all(&mut self, pattern: &Pattern) -> Flow<()> {
        match pattern.kind {
            PatternKind::Bind(local, ..) => self.give(local, &pattern.ty),
            _ => pattern.parts().into_iter().try_for_each(|part| self.give_all(part)),
        }
    }

    /// Makes moves of a pattern's bindings, once it has matched and its guard has passed.
    pub fn commit(&mut self, pattern: &Pattern, place: &Place, flags: &Flags) -> Flow<()> {
        if !self.moves_any(pattern)? {
            return Ok(());
        }
        let ty = &self.ty(&pattern.ty)?;
        match &pattern.kind {
            PatternKind::Bind(local, ..) => {
                self.move_out(flags, ty).and_then(|()| self.give(*local, ty))
            }
            PatternKind::Fields(variant, fields) => fields.iter().try_for_each(|(index, inner)| {
                let (variant, layout) = (*variant as usize, self.layout(ty)?);
                let (part, flags) = (
                    self.field(place, &layout.variants[variant][*index]),
                    self.field_flags(flags, ty, variant, *index)?,
                );
                self.commit(inner, &part, &flags)
            }),
            PatternKind::Or(cases) => self.any_of(cases, None, false, &mut |this, case, failed| {
                this.test(case, place, failed, false).and_then(|()| this.commit(case, place, flags))
            }),
            // That changes the order in which rustc drops the array, even on the paths where nothing is moved.
            PatternKind::Slice(..) => self.fail(
                "a kernel cannot take apart this array, whose elements have a `Drop`\nhelp: use `into_iter`, or name every element of a new array, as in `let [a, b] = make();`",
            ),
            _ => self.move_out(&Flags::None, ty),
        }
    }

    /// What a closure captures decides when the variables around it are dropped.
    pub fn check_closure(&mut self, closure: &Closure) -> Flow<()> {
        if self.frame().flags.is_empty() {
            return Ok(());
        }
        if closure.has_debug_assertion {
            return self.fail(
                "a kernel skips `debug_assert!`, so it cannot tell which values with a `Drop` this closure takes\nhelp: use `assert!` in it",
            );
        }
        self.rely_on(Edition::E2021, closure.mark);
        Ok(())
    }
}
