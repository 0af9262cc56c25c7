//! What each closure captures, as in edition 2024: places, and not whole variables.
//!
//! A place is a variable with some fields and dereferences. A `move` closure owns each place up to its first
//! dereference. Any other owns the places that it consumes, and borrows the rest.

use super::Checker;
use super::builtin::ClosureFacts;
use super::solve::Answer;
use crate::rust::front::error::Result;
use crate::rust::front::tree::{
    Access, CallKind, Capture, Closure, LocalId, Pattern, PatternKind, Projection, Step, Term,
    TermKind,
};
use crate::rust::front::ty::{Con, Predicate, Ty};

#[derive(Clone)]
pub(super) struct Place {
    pub local: LocalId,
    pub path: Vec<Projection>,
    /// The variable's type, and the type after each projection.
    pub types: Vec<Ty>,
    /// Whether the code names a part that no capture can, such as an element.
    pub goes_further: bool,
}

/// Collects what one closure does with the places outside it.
struct Uses<'a, 'b> {
    checker: &'a mut Checker<'b>,
    /// The closures before it, which include those inside it.
    earlier: &'a [Closure],
    first_local: LocalId,
    found: Vec<(Place, Access)>,
    /// The types of the parts that its patterns move out of those places.
    moved_parts: Vec<Ty>,
}

impl Place {
    fn project(mut self, step: Projection, ty: Ty) -> Self {
        if !self.goes_further {
            self.path.push(step);
            self.types.push(ty);
        }
        self
    }

    fn further(self) -> Self {
        Self { goes_further: true, ..self }
    }

    fn truncate(&mut self, len: usize) {
        self.path.truncate(len);
        self.types.truncate(len + 1);
    }

    /// The positions of its dereferences, with what each goes through.
    fn derefs(&self) -> impl DoubleEndedIterator<Item = (usize, Con)> {
        let steps = self.path.iter().zip(&self.types).enumerate();
        steps.filter(|(_, (step, _))| **step == Projection::Deref).map(|(at, (_, ty))| (at, ty.con))
    }

    fn contains(&self, other: &Self) -> bool {
        self.local == other.local && other.path.starts_with(&self.path)
    }
}

impl Uses<'_, '_> {
    fn solved(&self, ty: &Ty) -> Ty {
        self.checker.table.deep(ty)
    }

    /// What using a value of this type does to its place.
    fn consuming(&mut self, ty: &Ty) -> Access {
        if self.checker.is_copy(ty) { Access::Read } else { Access::Move }
    }

    fn add(&mut self, place: Option<Place>, mut access: Access) {
        let Some(mut place) = place else { return };
        // What a shared reference or a pointer leads to is reached as well through a copy of it.
        let pointer = place.derefs().find(|(_, con)| matches!(con, Con::Pointer(_)));
        let last = pointer.or(place.derefs().rfind(|(_, con)| *con == Con::Ref(false)));
        if let Some((at, _)) = last {
            place.truncate(at);
            access = Access::Read;
        }
        // A union's fields are one place, and a packed field cannot be borrowed.
        let is_whole = |ty: &Ty| {
            let Con::Adt(id) = ty.con else { return false };
            let repr = &self.checker.items.adt(id).ast.repr;
            repr.is_union || repr.packed.is_some() && access != Access::Move
        };
        if let Some(at) = place.types.iter().position(is_whole) {
            place.truncate(at);
        }
        self.found.push((place, access));
    }

    fn variable(&self, local: LocalId) -> Option<Place> {
        (local < self.first_local).then(|| {
            let types = vec![self.solved(&self.checker.locals[local].ty)];
            Place { local, path: Vec::new(), types, goes_further: false }
        })
    }

    /// The outside place that a term names, for a use with this access. Any other term is just visited.
    fn place(&mut self, term: &Term, access: Access) -> Option<Place> {
        match &term.kind {
            TermKind::Local(local) => self.variable(*local),
            TermKind::Field(base, index) => Some(
                self.place(base, access)?.project(Projection::Field(*index), self.solved(&term.ty)),
            ),
            TermKind::Deref(base)
                if !matches!(self.solved(&base.ty).con, Con::Ref(_) | Con::Pointer(_)) =>
            {
                self.access(base, if access == Access::Write { access } else { Access::Borrow });
                None
            }
            TermKind::Deref(base) => {
                let is_unique = self.solved(&base.ty).con == Con::Ref(true);
                let place = self.place(base, if is_unique { access } else { Access::Read })?;
                if place.goes_further && !is_unique {
                    self.add(Some(place), Access::Read);
                    return None;
                }
                Some(place.project(Projection::Deref, self.solved(&term.ty)))
            }
            TermKind::Index(base, index, _) => {
                self.value(index);
                let is_element = matches!(self.solved(&base.ty).con, Con::Array | Con::Slice)
                    && self.solved(&index.ty) == Ty::USIZE;
                if is_element {
                    return self.place(base, access).map(Place::further);
                }
                self.access(base, if access == Access::Write { access } else { Access::Borrow });
                None
            }
            _ => {
                self.value(term);
                None
            }
        }
    }

    fn access(&mut self, term: &Term, access: Access) {
        let place = self.place(term, access);
        self.add(place, access);
    }

    fn matching<'p>(
        &mut self,
        subject: &Term,
        patterns: impl Iterator<Item = &'p Pattern> + Clone,
    ) {
        let is_written = patterns.clone().any(Pattern::borrows_mutably);
        if let Some(place) =
            self.place(subject, if is_written { Access::Write } else { Access::Read })
        {
            // An index is checked, even if the pattern is `_`.
            self.add(place.goes_further.then(|| place.clone()), Access::Read);
            patterns.for_each(|pattern| self.pattern(pattern, place.clone()));
        }
    }

    fn pattern(&mut self, pattern: &Pattern, place: Place) {
        match &pattern.kind {
            PatternKind::Wild => {}
            PatternKind::Bind(_, borrow, inner) => {
                let access = match borrow {
                    Some(true) => Access::Write,
                    Some(false) => Access::Borrow,
                    None => self.consuming(&pattern.ty),
                };
                if access == Access::Move {
                    self.moved_parts.push(self.solved(&pattern.ty));
                }
                self.add(Some(place.clone()), access);
                inner.iter().for_each(|inner| self.pattern(inner, place.clone()));
            }
            PatternKind::Deref(_)
                if place.goes_further && self.solved(&pattern.ty).con == Con::Ref(false) =>
            {
                self.add(Some(place), Access::Read)
            }
            PatternKind::Deref(inner) => {
                self.pattern(inner, place.project(Projection::Deref, self.solved(&inner.ty)))
            }
            PatternKind::Fields(_, fields) => {
                let has_tag = matches!(self.solved(&pattern.ty).con, Con::Adt(id) if self.checker.items.adt(id).ast.variants.len() != 1);
                let place = if has_tag { place.further() } else { place };
                self.add(has_tag.then(|| place.clone()), Access::Read);
                for (index, field) in fields {
                    self.pattern(
                        field,
                        place.clone().project(Projection::Field(*index), self.solved(&field.ty)),
                    );
                }
            }
            PatternKind::Compare(_) => self.add(Some(place), Access::Read),
            PatternKind::Slice(..) => {
                self.add(Some(place.clone()), Access::Read);
                pattern
                    .parts()
                    .into_iter()
                    .for_each(|part| self.pattern(part, place.clone().further()));
            }
            PatternKind::Or(cases) => {
                cases.iter().for_each(|case| self.pattern(case, place.clone()))
            }
        }
    }

    fn values<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) {
        terms.into_iter().for_each(|term| self.value(term));
    }

    fn value(&mut self, term: &Term) {
        use TermKind::*;
        match &term.kind {
            Local(_) | Field(..) | Index(..) | Deref(_) => {
                let access = self.consuming(&term.ty);
                self.access(term, access)
            }
            Literal(_) | Constant(_) | Outside(..) | Function | Continue(_) | Failed => {}
            Build(_, fields, base) => {
                self.values(fields.iter().map(|(_, field)| field));
                base.iter().for_each(|base| self.rest_of(base, fields));
            }
            Borrow(is_mutable, place) => {
                self.access(place, if *is_mutable { Access::Write } else { Access::Borrow })
            }
            Repeat(it) | Unsize(it) | Cast(it) | Unary(_, it) => self.value(it),
            Loop(_, it) => self.value(it),
            Binary(op, left, right) if op.is_comparison() => {
                [left, right].into_iter().for_each(|side| self.access(side, Access::Read))
            }
            Binary(_, left, right) | And(left, right) | Or(left, right) => {
                self.values([&**left, right])
            }
            Assign(_, place, value) => {
                self.access(place, Access::Write);
                self.value(value)
            }
            Call(_, args, _) => self.values(args),
            CallValue(callee, args, kind) => {
                let kind = kind.or(self.closure(&callee.ty).map(|it| it.kind));
                match kind.unwrap_or(CallKind::Fn) {
                    CallKind::Fn => self.access(callee, Access::Read),
                    CallKind::FnMut => self.access(callee, Access::Write),
                    CallKind::FnOnce => self.value(callee),
                }
                self.values(args)
            }
            Closure => self
                .closure(&term.ty)
                .into_iter()
                .flat_map(|it| it.captures.clone())
                .for_each(|it| self.capture(&it)),
            Block(_, steps, tail) => {
                steps.iter().for_each(|step| self.step(step));
                self.values(tail.as_deref())
            }
            If(condition, then, other) => {
                self.values([&**condition, then].into_iter().chain(other.as_deref()))
            }
            Let(pattern, subject) => self.matching(subject, [&**pattern].into_iter()),
            Match(subject, arms) => {
                self.matching(subject, arms.iter().map(|arm| &arm.pattern));
                self.values(arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.value])))
            }
            Break(_, value) | Return(value) => self.values(value.as_deref()),
            Report(_, args) => args.iter().for_each(|arg| self.access(arg, Access::Read)),
            Asm(asm, args) => args.iter().zip(&asm.operands).for_each(|(arg, (_, is_written))| {
                self.access(arg, if *is_written { Access::Write } else { Access::Read })
            }),
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Term(term) => self.value(term),
            Step::Let(pattern, init, otherwise) => {
                init.iter().for_each(|init| self.matching(init, [pattern].into_iter()));
                self.values(otherwise.as_deref());
            }
        }
    }

    /// `..base` takes the fields that are not `given`.
    fn rest_of(&mut self, base: &Term, given: &[(usize, Term)]) {
        let (place, whole) = (self.place(base, Access::Read), self.solved(&base.ty));
        let (Some(place), Con::Adt(id)) = (place, whole.con) else { return };
        for (index, field) in self.checker.items.adt(id).ast.variants[0].fields.iter().enumerate() {
            if given.iter().all(|(known, _)| *known != index)
                && let Ok((_, ty)) = self.checker.field_of(&whole, 0, &field.name, base.pos)
            {
                let access = self.consuming(&ty);
                self.add(
                    Some(place.clone().project(Projection::Field(index), self.solved(&ty))),
                    access,
                );
            }
        }
    }

    /// Making an inner closure uses what that captures.
    fn capture(&mut self, inner: &Capture) {
        let Some(mut place) = self.variable(inner.local) else { return };
        (place.path, place.types) = (inner.path.clone(), inner.types.clone());
        let access = if inner.is_owned { self.consuming(inner.ty()) } else { inner.access };
        self.add(Some(place), access);
    }
}

impl<'a> Uses<'a, '_> {
    fn closure(&self, ty: &Ty) -> Option<&'a Closure> {
        match self.solved(ty).con {
            Con::Closure(body, index) if Some(body) == self.checker.table.body => {
                self.earlier.get(index as usize)
            }
            _ => None,
        }
    }
}

/// The fewest places that cover all the uses.
fn captures(
    checker: &mut Checker<'_>,
    mut uses: Vec<(Place, Access)>,
    is_move: bool,
) -> Vec<Capture> {
    let order: Vec<LocalId> = uses.iter().map(|(place, _)| place.local).collect();
    let mut all: Vec<(Place, Capture)> = Vec::new();
    if is_move {
        for (place, access) in &mut uses {
            let first = place.derefs().next();
            if let Some((at, _)) = first {
                place.truncate(at);
                *access = Access::Read;
            }
            checker.keep_whole(place);
        }
    }
    uses.sort_by_key(|(place, _)| (place.local, place.path.len()));
    for (place, access) in uses {
        let is_written = access == Access::Write;
        match all.iter_mut().find(|(known, _)| known.contains(&place)) {
            Some((_, it)) => {
                it.access = it.access.max(access);
                it.is_written |= is_written;
                it.is_owned |= access == Access::Move;
            }
            None => {
                let Place { local, path, types, .. } = place.clone();
                let is_owned = is_move || access == Access::Move;
                let rank = order.iter().position(|&it| it == local).unwrap_or(0);
                all.push((
                    place,
                    Capture { local, path, types, access, is_written, is_owned, rank },
                ));
            }
        }
    }
    all.into_iter().map(|(_, capture)| capture).collect()
}

impl Checker<'_> {
    /// No field can be moved out of a type that has a `Drop`, so a `move` closure takes all of that.
    fn keep_whole(&mut self, place: &mut Place) {
        let (wholes, own) = (&place.types[..place.path.len()], &place.types[place.path.len()]);
        if let Some(at) =
            wholes.iter().position(|ty| matches!(ty.con, Con::Adt(id) if self.types.has_drop(id)))
            && !self.is_copy(own)
        {
            place.truncate(at);
        }
    }

    fn is_copy(&mut self, ty: &Ty) -> bool {
        let copy = self.items.known_trait("Copy").map(|it| Predicate::new(it, vec![ty.clone()]));
        copy.is_ok_and(|copy| !matches!(self.table.select(&copy), Answer::No))
    }

    /// A closure comes after those inside it, and after those that it can name.
    pub(super) fn analyse_closures(&mut self) -> Result<()> {
        let mut closures = std::mem::take(&mut self.closures);
        for index in 0..closures.len() {
            let (earlier, [closure, ..]) = closures.split_at_mut(index) else { continue };
            let mut uses = Uses {
                checker: self,
                earlier,
                first_local: closure.first_local,
                found: Vec::new(),
                moved_parts: Vec::new(),
            };
            uses.value(&closure.value);
            let Uses { found, moved_parts, .. } = uses;
            let needed = match found.iter().map(|(_, access)| *access).max() {
                Some(Access::Move) => CallKind::FnOnce,
                Some(Access::Write) => CallKind::FnMut,
                _ => CallKind::Fn,
            };
            closure.kind = self.table.closures[index].kind.unwrap_or(needed);
            closure.captures = captures(self, found.clone(), closure.is_move);
            self.note_moves(closure, &found, moved_parts)?;
            self.note_calls(closure, index);
            let fields = Some(closure.captures.iter().map(Capture::field_type).collect());
            self.table.closures[index] = ClosureFacts { kind: Some(closure.kind), fields };
        }
        self.closures = closures;
        Ok(())
    }
}
