//! Blocks, branches and loops.

use super::expr::Typed;
use super::{Checker, Target};
use crate::rust::front::ast::{self, Block, Expr, Label, Pat, Statement};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::tree::{Arm, Step, Term, TermKind};
use crate::rust::front::ty::{Con, Ty};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block, hint: Option<&Ty>, pos: Pos) -> Typed {
        let (scope, visible, was_dead) =
            (self.env.scope, self.visible.len(), std::mem::take(&mut self.diverges));
        if let Some(mark) = block.scope {
            let message =
                "a kernel cannot have items in this block\nhelp: move them into the module";
            self.env.scope = self.items.block(mark).ok_or_else(|| Error::new(pos, message))?;
        }
        let mut ty = self.meeting(hint);
        let target = block.label.is_some().then(|| self.enter(&block.label, false, &ty));
        let steps = block.statements.iter().map(|statement| self.statement(statement)).collect();
        // The tail gets the hint itself. A closure learns its signature from the bounds on a variable.
        let tail = block.tail.as_ref().map(|tail| self.expr(tail, hint.or(Some(&ty))));
        let tail = tail.map(|tail| match target {
            Some(_) => self.coerce(tail, &ty),
            None => self.meet(tail, &mut ty, []),
        });
        let tail = tail.transpose()?;
        if tail.is_none() && !self.diverges {
            self.table.expect_equal(&Ty::UNIT, &ty, pos)?;
        }
        if target.is_some() && self.targets.pop().is_some_and(|target| target.is_left) {
            self.diverges = false;
        }
        let ty = if self.diverges { Ty::NEVER } else { ty };
        self.diverges |= was_dead;
        self.env.scope = scope;
        self.visible.truncate(visible);
        Ok((TermKind::Block(target, steps, tail.map(Box::new)), ty))
    }

    fn statement(&mut self, statement: &Statement) -> Step {
        let (pat, ty, init, otherwise) = match statement {
            Statement::Expr(expr) => return Step::Term(self.expr(expr, None)),
            Statement::Let { pat, ty, init, otherwise } => (pat, self.written(ty), init, otherwise),
        };
        let init = init.as_ref().map(|init| {
            let term = self.expr(init, Some(&ty));
            // A `ref` binds the place itself, so there is no value to coerce.
            let outcome = match pat.has_ref() {
                true => self.table.expect_equal(&term.ty, &ty, init.pos).map(|()| term),
                false => self.coerce(term, &ty),
            };
            outcome.unwrap_or_else(|error| self.failed(error, init.pos))
        });
        let diverges = self.diverges;
        let otherwise = otherwise.as_ref().map(|it| Box::new(self.expr(it, None)));
        self.diverges = diverges;
        let pattern = self.pattern(pat, init.as_ref().map_or(&ty, |init| &init.ty));
        if init.is_none() {
            pattern.each_local(&mut |local| self.locals[local].needs_memory = true);
        }
        Step::Let(pattern, init, otherwise)
    }

    pub(super) fn condition(&mut self, pat: &Pat, subject: &Expr) -> Typed {
        let subject = self.expr(subject, None);
        Ok((TermKind::Let(Box::new(self.pattern(pat, &subject.ty)), Box::new(subject)), Ty::BOOL))
    }

    /// The hint for each branch. As in rustc, no branch gets one from those before it.
    fn firm(&self, meeting: &Ty) -> Option<Ty> {
        (!self.table.is_unknown(meeting)).then(|| meeting.clone())
    }

    /// Checks one of several ways on, and tells whether it diverges.
    fn way<'t>(
        &mut self,
        expr: &Expr,
        hint: Option<&Ty>,
        ty: &mut Ty,
        earlier: impl IntoIterator<Item = &'t mut Term>,
    ) -> Result<(Term, bool)> {
        let was_dead = std::mem::take(&mut self.diverges);
        let term = self.expr(expr, hint);
        let term = self.meet(term, ty, earlier)?;
        Ok((term, std::mem::replace(&mut self.diverges, was_dead)))
    }

    pub(super) fn branch(
        &mut self,
        condition: &Expr,
        then: &Expr,
        other: Option<&Expr>,
        hint: Option<&Ty>,
    ) -> Typed {
        let visible = self.visible.len();
        let condition = self.coerced(condition, &Ty::BOOL)?;
        let mut ty = if other.is_some() { self.meeting(hint) } else { Ty::UNIT };
        let hint = self.firm(&ty);
        let (mut then, then_diverges) = self.way(then, hint.as_ref(), &mut ty, [])?;
        self.visible.truncate(visible);
        let other =
            other.map(|other| self.way(other, hint.as_ref(), &mut ty, [&mut then])).transpose()?;
        let diverges = then_diverges && other.as_ref().is_some_and(|(_, diverges)| *diverges);
        let kind = TermKind::If(
            Box::new(condition),
            Box::new(then),
            other.map(|(other, _)| Box::new(other)),
        );
        Ok((kind, if diverges { Ty::NEVER } else { ty }))
    }

    /// `subject?`, which is a match with the arms for an `Option` or those for a `Result`.
    pub(super) fn question(
        &mut self,
        subject: &Expr,
        [on_option, on_result, on_flow]: &[Vec<ast::Arm>; 3],
        hint: Option<&Ty>,
    ) -> Typed {
        let subject = self.expr(subject, None);
        let name = self.items.known_name(&self.structure(&subject.ty)?);
        let arms = match name.as_deref() {
            Some("Result") => on_result,
            Some("ControlFlow") => on_flow,
            _ => on_option,
        };
        self.arms(subject, arms, hint)
    }

    pub(super) fn arms(&mut self, subject: Term, arms: &[ast::Arm], hint: Option<&Ty>) -> Typed {
        let (mut ty, visible) = (self.meeting(hint), self.visible.len());
        let hint = self.firm(&ty);
        self.note_comparisons(arms);
        // As in rustc, all the patterns say their part about the subject before any body is checked.
        let patterns = arms
            .iter()
            .map(|arm| (self.pattern(&arm.pat, &subject.ty), self.visible.split_off(visible)))
            .collect::<Vec<_>>();
        let (mut checked, mut all_diverge, was_dead) = (Vec::new(), true, self.diverges);
        for (arm, (pattern, bound)) in arms.iter().zip(patterns) {
            self.visible.extend(bound);
            let guard =
                arm.guard.as_ref().map(|guard| self.coerced(guard, &Ty::BOOL)).transpose()?;
            if guard.is_some() && pattern.has_inner_choice_of_bindings() {
                let message = "a kernel cannot put a guard on a pattern whose inner `|` binds variables\nhelp: move the `|` to the top of the pattern";
                return Err(Error::new(arm.pat.pos, message));
            }
            self.diverges = was_dead;
            let (value, diverges) = self.way(
                &arm.body,
                hint.as_ref(),
                &mut ty,
                checked.iter_mut().map(|arm: &mut Arm| &mut arm.value),
            )?;
            all_diverge &= diverges;
            self.visible.truncate(visible);
            checked.push(Arm { pattern, guard, value });
        }
        Ok((TermKind::Match(Box::new(subject), checked), if all_diverge { Ty::NEVER } else { ty }))
    }

    fn enter(&mut self, label: &Label, is_loop: bool, ty: &Ty) -> usize {
        self.target_count += 1;
        self.targets.push(Target {
            id: self.target_count,
            label: label.clone(),
            is_loop,
            ty: ty.clone(),
            is_left: false,
        });
        self.target_count
    }

    pub(super) fn repetition(&mut self, label: &Label, body: &Expr, hint: Option<&Ty>) -> Typed {
        let ty = self.meeting(hint);
        let id = self.enter(label, true, &ty);
        let (body, _) = self.way(body, Some(&Ty::UNIT), &mut Con::Tuple.into(), [])?;
        let is_left = self.targets.pop().is_some_and(|target| target.is_left);
        Ok((TermKind::Loop(id, body.into()), if is_left { ty } else { Ty::NEVER }))
    }

    /// Its place in `targets`.
    pub(super) fn target(&mut self, label: &Label) -> Result<usize> {
        let at = self.targets.iter().rposition(|target| match (label, &target.label) {
            (None, _) => target.is_loop,
            (Some((wanted, _)), own) => own.as_ref().is_some_and(|(name, _)| name == wanted),
        });
        let at = at.ok_or_else(|| Error::ill_typed(Pos::NONE, "there is no loop to leave"))?;
        if let (Some((name, used)), Some((_, defined))) = (label, &self.targets[at].label) {
            self.evidence.labels.push((name.clone(), *defined, *used));
        }
        Ok(at)
    }

    fn carried(&mut self, value: Option<&Expr>, ty: &Ty) -> Result<Option<Box<Term>>> {
        match value {
            Some(value) => self.coerced(value, ty).map(|value| Some(Box::new(value))),
            None => self.table.expect_equal(&Con::Tuple.into(), ty, Pos::NONE).map(|()| None),
        }
    }

    pub(super) fn leave(&mut self, label: &Label, value: Option<&Expr>) -> Typed {
        let at = self.target(label)?;
        self.targets[at].is_left = true;
        Ok((
            TermKind::Break(
                self.targets[at].id,
                self.carried(value, &self.targets[at].ty.clone())?,
            ),
            Ty::NEVER,
        ))
    }

    pub(super) fn give_back(&mut self, value: Option<&Expr>) -> Typed {
        Ok((TermKind::Return(self.carried(value, &self.output.clone())?), Ty::NEVER))
    }
}
