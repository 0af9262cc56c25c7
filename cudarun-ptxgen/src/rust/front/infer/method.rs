//! Method calls, and paths to the members of types.

use super::Checker;
use super::expr::Typed;
use super::probe::{Rank, Subject};

use crate::rust::front::ast::{Body, Expr, Name, Segment};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::{Adjustment, Finding, MethodCall};
use crate::rust::front::names::Owner;
use crate::rust::front::tree::{Term, TermKind};
use crate::rust::front::ty::{Con, RoutineId, Ty};

/// They tell inference nothing, and it is for rustc to check that a call meets them.
const MARKERS: [&str; 7] = ["Copy", "DeviceCopy", "Eq", "Send", "Sized", "Sync", "Unpin"];

impl Checker<'_> {
    /// `owner::name`
    pub(super) fn associated(&mut self, owner: &Ty, segment: &Segment, pos: Pos) -> Result<Ty> {
        let (subject, name) = (Subject::Owner(owner), &segment.name);
        let found = [false, true]
            .into_iter()
            .find_map(|is_lenient| self.best((name, pos), subject, is_lenient));
        let (rank, id) = found.ok_or_else(|| self.no_member(owner, name, pos))?;
        if rank == Rank::Inherent && !self.items.is_library(self.items.routine(id).scope) {
            self.find(pos, Finding::Inherent(name.clone()));
        }
        if !matches!(self.table.shallow(owner).con, Con::Ref(_)) {
            self.note_extension(name, pos, rank, owner);
        }
        let inherited = self.table.fit(id, subject).unwrap_or_default();
        self.instance(id, inherited, segment, pos)
    }

    fn no_member(&self, ty: &Ty, name: &Name, pos: Pos) -> Error {
        // Its signature may be what a kernel cannot have.
        let is_users = |id: &RoutineId| !self.items.is_library(self.items.routine(*id).scope);
        let mut users = self.items.members_named(name).filter(is_users);
        if let Some(error) = users.find_map(|id| self.types.signature(id).err()) {
            return error;
        }
        let help = match &**name {
            "collect" | "to_vec" | "to_owned" | "to_string" => {
                "a kernel cannot allocate, so use an array, `shared` memory or a buffer from the host"
            }
            _ => {
                "write it as a helper in a `#[kernels]` module; the manual lists the standard ones that a kernel has"
            }
        };
        let message = format!("a kernel has no `{name}` for `{}`\nhelp: {help}", self.show(ty));
        self.error_about(ty, pos, message)
    }

    /// The type of a function or a constant, whose own arguments `segment` may give.
    pub(super) fn instance(
        &mut self,
        id: RoutineId,
        inherited: Vec<Ty>,
        segment: &Segment,
        pos: Pos,
    ) -> Result<Ty> {
        let it = self.items.routine(id);
        if it.ast.is_kernel {
            return Err(Error::new(
                pos,
                "a kernel cannot call a kernel\nhelp: move the common part into a helper with no `#[kernel]`",
            ));
        }
        if it.ast.pos != Pos::NONE && !matches!(it.ast.body, Body::Absent) {
            self.callees.push(id);
        }
        let (signature, declared) =
            (self.types.signature(id)?, (it.scope, &it.ast.generics.params[..]));
        let own = self.types.arguments(&self.env, segment, declared, Vec::new(), true)?;
        let mut args = inherited;
        let skipped = match it.owner {
            Owner::None => 0,
            Owner::Impl(of) => {
                self.table.require_impl(of, &args, pos)?;
                self.types.impl_env(of)?.predicates.len()
            }
            // A trait's own bounds follow from the first.
            Owner::Trait(of) => {
                self.table.require(&signature.env.predicates[0].substitute(&args), pos)?;
                self.types.trait_env(of)?.predicates.len()
            }
        };
        for arg in own {
            args.push(self.adopt(&arg, pos)?);
        }
        for predicate in &signature.env.predicates[skipped..] {
            if self.items.known_trait_name(predicate.of).is_none_or(|name| !MARKERS.contains(&name))
            {
                self.table.require(&predicate.substitute(&args), pos)?;
            }
        }
        Ok(Ty::new(Con::Routine(id), args))
    }

    /// Adds the next forms of a receiver that rustc tries, and tells whether there are any. They are each type behind
    /// it, then that borrowed, then borrowed mutably.
    fn extend(&mut self, forms: &mut Vec<(Adjustment, Ty)>, receiver: &Term) -> Result<bool> {
        let next = match forms.iter().rfind(|(how, _)| how.borrow.is_none()).cloned() {
            None => Some((
                Adjustment { derefs: 0, unsizes: false, borrow: None },
                self.structure(&receiver.ty)?,
            )),
            Some((how, ty)) if ty.con == Con::Array => Some((
                Adjustment { unsizes: true, ..how },
                Ty::new(Con::Slice, ty.args()[..1].to_vec()),
            )),
            Some((how, ty)) => {
                let target = self.target_of(&ty, how.derefs, receiver.pos)?;
                target.map(|ty| (Adjustment { derefs: how.derefs + 1, ..how }, ty))
            }
        };
        let Some((how, ty)) = next.filter(|(_, ty)| !self.table.is_unknown(ty)) else {
            return Ok(false);
        };
        let borrowed =
            [false, true].map(|it| (Adjustment { borrow: Some(it), ..how }, ty.borrowed(it)));
        forms.extend([(how, ty)].into_iter().chain(borrowed));
        Ok(true)
    }

    /// The first of the receiver's `forms` that has the method, and that method.
    fn search(
        &mut self,
        forms: &mut Vec<(Adjustment, Ty)>,
        receiver: &Term,
        method: (&Name, Pos),
    ) -> Result<Option<(usize, (Rank, RoutineId))>> {
        for is_lenient in [false, true] {
            let mut at = 0;
            while at < forms.len() || self.extend(forms, receiver)? {
                if let Some(found) = self.best(method, Subject::Receiver(&forms[at].1), is_lenient)
                {
                    return Ok(Some((at, found)));
                }
                at += 1;
            }
        }
        Ok(None)
    }

    /// Makes the last of its `forms` of a receiver.
    fn adjust(&mut self, mut receiver: Term, forms: &[(Adjustment, Ty)]) -> Term {
        let (how, ty) = &forms[forms.len() - 1];
        for (_, inner) in forms[1..].iter().filter(|(how, _)| how.borrow.is_none() && !how.unsizes)
        {
            receiver = receiver.wrap(inner.clone(), TermKind::Deref);
        }
        receiver = match how.borrow {
            Some(is_mutable) => receiver.borrowed(is_mutable),
            None => self.reborrowed(receiver, true),
        };
        if how.unsizes { receiver.wrap(ty.clone(), TermKind::Unsize) } else { receiver }
    }

    pub(super) fn method_call(
        &mut self,
        method: &Segment,
        pos: Pos,
        args: &[Expr],
        hint: Option<&Ty>,
    ) -> Typed {
        let (receiver, name) = (self.expr(&args[0], None), &method.name);
        // What is behind a reference decides which impls it has, and may be waiting to be worked out.
        let mut behind = self.structure(&receiver.ty)?;
        while let (Con::Ref(_), [inner]) = (behind.con, behind.args()) {
            behind = self.structure(inner)?;
        }
        let mut candidates = Vec::new();
        let found = self.search(&mut candidates, &receiver, (name, pos))?;
        let Some((at, (rank, id))) = found else {
            self.errors.extend(self.no_member(&receiver.ty, name, pos));
            self.each(&args[1..]);
            return Ok((TermKind::Failed, self.table.fresh()));
        };
        let (chosen, ty) = &candidates[at];
        if !self.is_library {
            let of = match self.items.routine(id).owner {
                Owner::Trait(of) if rank != Rank::Bound => Some(of),
                _ => None,
            };
            // Were rustc to take a method of an unsized `self`, it would refuse the call.
            let passed = candidates[..at].iter().filter(|(_, ty)| self.table.is_sized(ty));
            let passed = passed.map(|(how, _)| *how).collect();
            let call = MethodCall {
                name: name.clone(),
                scope: self.env.scope,
                passed,
                chosen: *chosen,
                of,
                needs_edition: ty.con == Con::Array && &**name == "into_iter",
            };
            self.find(pos, Finding::Method(call));
            self.note_extension(name, pos, rank, ty);
        }
        let receiver = self.adjust(receiver, &candidates[..=at]);
        let inherited = self.table.fit(id, Subject::Receiver(ty)).unwrap_or_default();
        let callee = self.instance(id, inherited, method, pos)?;
        let (params, output) =
            self.table.callable(&callee, pos)?.unwrap_or((vec![Ty::UNIT], Ty::UNIT));
        let mut terms = self.arguments(&args[1..], &params[1..], &output, hint)?;
        terms.insert(0, receiver);
        Ok((TermKind::Call(callee, terms, pos), self.table.shallow(&output)))
    }
}
