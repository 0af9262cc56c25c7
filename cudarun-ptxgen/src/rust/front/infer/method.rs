//! Which function a method's name means.

use super::Checker;
use super::expr::Typed;
use super::solve::Answer;
use super::table::{Range, Table};
use crate::rust::front::ast::{Expr, Name, Segment};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::names::{NO_REINTERPRETING, Owner, ROOT};
use crate::rust::front::tree::{MethodChoice, TermKind};
use crate::rust::front::ty::{Con, Predicate, RoutineId, Ty};

/// The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Inherent,
    /// The library's traits may have methods that the real ones lack, so the user's come before them.
    UsersBound,
    LibraryBound,
    UsersTrait,
    LibraryTrait,
}

/// What a member must suit: the type of its `self`, or the type before `::`.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Receiver(&'a Ty),
    Owner(&'a Ty),
}

impl Table<'_> {
    /// Gives a member's trait or impl arguments that suit `subject`.
    fn fit(&mut self, id: RoutineId, subject: Subject<'_>) -> Option<Vec<Ty>> {
        let signature = self.program.signature(id).ok()?;
        let (theirs, ours) = match subject {
            Subject::Receiver(ty) => (signature.params.first()?, ty),
            Subject::Owner(ty) => (signature.env.self_ty.as_ref()?, ty),
        };
        if !self.could_match(theirs, ours) {
            return None;
        }
        let args = self.fresh_list(signature.inherited);
        self.unify(&theirs.substitute(&args), ours).then_some(args)
    }

    /// `None` if the member does not apply.
    fn rank(&mut self, id: RoutineId, subject: Subject<'_>) -> Option<Rank> {
        let (Subject::Receiver(ty) | Subject::Owner(ty)) = subject;
        // Rust finds no inherent method on a number of unknown width.
        let is_open_number = matches!(self.shallow(ty).con, Con::Var(_));
        let (it, args) = (self.program.routine(id), self.fit(id, subject)?);
        match it.owner {
            Owner::Impl(owner) => {
                let env = self.program.impl_env(owner).ok()?;
                let holds = env
                    .predicates
                    .iter()
                    .all(|needed| self.require(&needed.substitute(&args), Pos::NONE).is_ok());
                (holds && !is_open_number).then_some(Rank::Inherent)
            }
            Owner::Trait(of) => {
                let is_bound = self.assumed.iter().any(|it| {
                    it.of == of
                        && it.args[0] == self.shallow(&args[0])
                        && matches!(it.args[0].con, Con::Param(_))
                });
                let rank = match (is_bound, self.program.unit(it.scope) == ROOT) {
                    (true, false) => Rank::UsersBound,
                    (true, true) => Rank::LibraryBound,
                    (false, false) => Rank::UsersTrait,
                    (false, true) => Rank::LibraryTrait,
                };
                (!matches!(self.select(&Predicate::new(of, args)), Answer::No)).then_some(rank)
            }
            Owner::None => None,
        }
    }
}

impl Checker<'_> {
    /// A kernel's traits may be imported out of our sight, so if need be the library's are all taken to be in scope.
    fn best(
        &mut self,
        name: &Name,
        subject: Subject<'_>,
        is_lenient: bool,
    ) -> Option<(Rank, RoutineId)> {
        let mut best = None;
        for id in self.program.members_named(name) {
            let it = self.program.routine(id);
            let is_users = self.program.unit(it.scope) != ROOT;
            if matches!(subject, Subject::Receiver(_)) && !it.ast.has_self
                || is_users && self.is_library
                || !is_users && !self.is_library && name.starts_with("__")
            {
                continue;
            }
            let Some(rank) = self.table.trial(|table| table.rank(id, subject)) else { continue };
            let is_visible = match it.owner {
                Owner::Trait(of) if rank >= Rank::UsersTrait && !self.is_library => {
                    is_lenient && !is_users || self.program.is_in_scope(self.env.scope, of)
                }
                // rustc passes over a private method for a trait's.
                Owner::Impl(owner)
                    if is_users && self.program.impls.get(owner.0).ast.private.contains(name) =>
                {
                    self.program.is_within(self.env.scope, self.program.module_of(it.scope))
                }
                _ => true,
            };
            if is_visible && best.is_none_or(|(known, _)| rank < known) {
                best = Some((rank, id));
            }
        }
        best
    }

    /// Whether `ty` may have an inherent member that we cannot see, which would come before the one found.
    fn may_be_shadowed(&self, rank: Rank, ty: &Ty) -> bool {
        let ty = self.table.shallow(ty);
        match (rank, ty.con) {
            (Rank::UsersTrait, _) => true,
            (_, Con::Ref(_)) => self.may_be_shadowed(rank, &ty.args()[0]),
            (Rank::LibraryTrait, Con::Adt(_)) => self.program.known_name(&ty).is_none(),
            _ => false,
        }
    }

    /// `owner::name`
    pub(super) fn associated(&mut self, owner: &Ty, segment: &Segment, pos: Pos) -> Result<Ty> {
        let subject = Subject::Owner(owner);
        let found = [false, true]
            .into_iter()
            .find_map(|is_lenient| self.best(&segment.name, subject, is_lenient));
        let (rank, id) = found.ok_or_else(|| self.no_member(owner, &segment.name, pos))?;
        if self.may_be_shadowed(rank, owner) {
            let (name, receiver) = (segment.name.clone(), None);
            self.evidence.methods.push(MethodChoice {
                name,
                pos,
                receiver,
                before: None,
                extends: Some((owner.clone(), None)),
            });
        }
        let inherited = self.table.fit(id, subject).unwrap_or_default();
        self.instance(id, inherited, segment, pos)
    }

    fn no_member(&self, ty: &Ty, name: &Name, pos: Pos) -> Error {
        // Its signature may be what a kernel cannot have.
        let mut users = self
            .program
            .members_named(name)
            .into_iter()
            .filter(|id| self.program.unit(self.program.routine(*id).scope) != ROOT);
        if let Some(error) = users.find_map(|id| self.program.signature(id).err()) {
            return error;
        }
        let help = match &**name {
            "collect" | "to_vec" | "to_owned" | "to_string" => {
                "a kernel cannot allocate, so use an array, `shared` memory or a buffer from the host"
            }
            "cast" | "align_to" | "align_to_mut" => NO_REINTERPRETING,
            _ => {
                "write it as a helper in a `#[kernels]` module; the manual lists the standard ones that a kernel has"
            }
        };
        Error::new(pos, format!("a kernel has no `{name}` for `{}`\nhelp: {help}", self.show(ty)))
    }

    /// The type of a function or a constant, whose own arguments `segment` may give.
    pub(super) fn instance(
        &mut self,
        id: RoutineId,
        inherited: Vec<Ty>,
        segment: &Segment,
        pos: Pos,
    ) -> Result<Ty> {
        let (it, signature) = (self.program.routine(id), self.program.signature(id)?);
        if it.ast.is_kernel {
            return Err(Error::new(
                pos,
                "a kernel cannot call a kernel\nhelp: move the common part into a helper with no `#[kernel]`",
            ));
        }
        let own = self.program.arguments(
            &self.env,
            segment,
            (it.scope, &it.ast.generics.params),
            Vec::new(),
            true,
        )?;
        let mut args = inherited;
        for arg in own {
            args.push(self.adopt(&arg, pos)?);
        }
        // A trait's own bounds follow from the first.
        let implied = if let Owner::Trait(of) = it.owner {
            1..self.program.trait_env(of)?.predicates.len()
        } else {
            0..0
        };
        for (_, predicate) in signature
            .env
            .predicates
            .iter()
            .enumerate()
            .filter(|(index, _)| !implied.contains(index))
        {
            self.table.require(&predicate.substitute(&args), pos)?;
        }
        Ok(Ty::new(Con::Routine(id), args))
    }

    pub(super) fn method_call(
        &mut self,
        method: &Segment,
        pos: Pos,
        args: &[Expr],
        hint: Option<&Ty>,
    ) -> Typed {
        let mut receiver = self.expr(&args[0], None)?;
        let mut steps = vec![self.structure(&receiver.ty)?];
        while let [.., last] = &steps[..]
            && matches!(last.con, Con::Ref(_) | Con::Array)
        {
            steps.push(if last.con == Con::Array {
                Ty::new(Con::Slice, last.args()[..1].to_vec())
            } else {
                self.structure(&last.args()[0].clone())?
            });
        }
        // Each type is tried as it is, then borrowed, then borrowed mutably.
        let tries: Vec<(usize, Option<bool>)> = (0..steps.len())
            .flat_map(|step| [None, Some(false), Some(true)].map(|borrow| (step, borrow)))
            .filter(|&(step, borrow)| {
                self.table.range(&steps[step]) != Some(Range::Any)
                    && (borrow.is_some() || steps[step].con != Con::Slice)
            })
            .collect();
        let adjusted = |(step, borrow): (usize, Option<bool>)| {
            borrow.map_or(steps[step].clone(), |is_mutable| steps[step].borrowed(is_mutable))
        };
        let found = [false, true].into_iter().find_map(|is_lenient| {
            (0..tries.len()).find_map(|at| {
                Some((
                    at,
                    self.best(&method.name, Subject::Receiver(&adjusted(tries[at])), is_lenient)?,
                ))
            })
        });
        let (at, (rank, id)) = found.ok_or_else(|| self.no_member(&steps[0], &method.name, pos))?;
        let ((step, borrow), describe) =
            (tries[at], |(step, borrow): (usize, Option<bool>)| (steps[step].clone(), borrow));
        let (before, extends) = (
            at.checked_sub(1).map(|at| describe(tries[at])),
            self.may_be_shadowed(rank, &steps[step]).then(|| describe(tries[at])),
        );
        if !self.is_library && (before.is_some() || extends.is_some()) {
            self.evidence.methods.push(MethodChoice {
                name: method.name.clone(),
                pos,
                receiver: Some(steps[0].clone()),
                before,
                extends,
            });
        }

        let is_unsized = step > 0 && steps[step - 1].con == Con::Array;
        for ty in &steps[1..=step - usize::from(is_unsized)] {
            receiver = receiver.wrap(ty.clone(), TermKind::Deref);
        }
        if let Some(is_mutable) = borrow {
            receiver = self.borrow(receiver, is_mutable);
        }
        if is_unsized {
            receiver = receiver.wrap(adjusted(tries[at]), TermKind::Unsize);
        }
        let inherited = self.table.fit(id, Subject::Receiver(&receiver.ty)).unwrap_or_default();
        let callee = self.instance(id, inherited, method, pos)?;
        let (params, output) =
            self.table.callable(&callee, pos)?.unwrap_or((vec![Ty::UNIT], Ty::UNIT));
        let mut terms = self.arguments(&args[1..], &params[1..], &output, hint)?;
        terms.insert(0, receiver);
        Ok((TermKind::Call(callee, terms, pos), self.table.shallow(&output)))
    }
}
