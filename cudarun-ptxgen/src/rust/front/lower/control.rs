//! Blocks, branches and loops.

use super::drop::{Flags, Holds};
use super::place::Place;
use super::{Flow, Lowerer, Stop, Values};
use crate::rust::front::error::Error;
use crate::rust::front::tree::{Arm, Pattern, Step, TargetId, Term, TermKind};
use crate::rust::front::ty::Ty;
use crate::rust::ir::{End, Label, Unary, Value};

/// Whether all that it does is go elsewhere.
fn only_leaves(term: &Term) -> bool {
    match &term.kind {
        TermKind::Block(None, steps, Some(tail)) if steps.is_empty() => only_leaves(tail),
        TermKind::Report(report, _) => report.is_panic,
        kind => matches!(kind, TermKind::Break(..) | TermKind::Continue(_) | TermKind::Return(_)),
    }
}

fn binds(condition: &Term) -> bool {
    match &condition.kind {
        TermKind::And(left, right) => binds(left) || binds(right),
        kind => matches!(kind, TermKind::Let(..)),
    }
}

impl Lowerer<'_> {
    pub(super) fn statements(
        &mut self,
        ty: &Ty,
        target: Option<TargetId>,
        steps: &[Step],
        tail: Option<&Term>,
    ) -> Flow<Values> {
        if let Some(target) = target {
            return self.meet(ty, |this, exit| {
                this.frame().targets.push((target, exit.clone(), None));
                this.statements(ty, None, steps, tail)
            });
        }
        self.in_block(steps, |this, is_last| this.sequence(steps, tail, is_last))
    }

    fn sequence(&mut self, steps: &[Step], tail: Option<&Term>, is_last: bool) -> Flow<Values> {
        if let Some(outcome) = tail.and_then(|tail| self.nested_for(steps, tail)) {
            return outcome;
        }
        let mut errors = Error::default();
        for step in steps {
            match self.in_statement(step, |this, earlier| this.step(step, earlier)) {
                // The later statements may have errors of their own.
                Err(Stop::Failed(error)) if !self.is_too_big() => errors.extend(error),
                Err(Stop::Diverged) if !errors.problems().is_empty() => break,
                outcome => outcome?,
            }
        }
        match tail.map_or(Ok(Vec::new()), |tail| self.tail(tail, is_last)) {
            Err(Stop::Failed(error)) => errors.extend(error),
            outcome => return errors.unless_empty(outcome)?,
        }
        Err(errors.into())
    }

    /// The block had `earlier` variables to drop before it.
    fn step(&mut self, step: &Step, earlier: usize) -> Flow<()> {
        match step {
            Step::Term(term) if self.is_droppable(&term.ty)? => self.temporary(term).map(drop),
            Step::Term(term) => self.place(term, false).map(drop),
            Step::Let(pattern, None, _) => {
                self.own_variables(pattern).and_then(|()| self.declare(pattern))
            }
            Step::Let(pattern, Some(init), None)
                if !init.is_place() && (pattern.takes_all() || !self.is_droppable(&init.ty)?) =>
            {
                let values = self.value(init)?;
                self.at(init, |this| this.bind_value(pattern, values))
            }
            Step::Let(pattern, Some(init), otherwise) => self.at(init, |this| {
                let (place, flags) =
                    (this.place(init, pattern.borrows_mutably())?, this.flags(init)?);
                // The test comes first and alone, so that the bindings are not inside its block.
                if let Some(otherwise) = otherwise {
                    this.block(|this, matched| {
                        this.block(|this, failed| {
                            this.test(pattern, &place, Some(failed), false)
                                .and_then(|()| this.jump(matched, Vec::new()))
                        })?;
                        this.abandon_statement(earlier)?;
                        this.enclosed(otherwise).and_then(|_| this.finish(End::Unreachable))
                    })?;
                }
                this.destructure(pattern, &place, &flags, None)
            }),
        }
    }

    fn optional(&mut self, term: Option<&Term>) -> Flow<Values> {
        term.map_or(Ok(Vec::new()), |term| self.value(term))
    }

    /// Goes on, with any bindings, only if the condition holds.
    fn require(&mut self, condition: &Term, failed: Label) -> Flow<()> {
        self.at(condition, |this| match &condition.kind {
            TermKind::And(left, right) => {
                this.require(left, failed).and_then(|()| this.require(right, failed))
            }
            TermKind::Or(left, right) => this
                .block(|this, passed| {
                    this.block(|this, next| {
                        this.require(left, next).and_then(|()| this.jump(passed, Vec::new()))
                    })?;
                    this.require(right, failed).map(|()| Vec::new())
                })
                .map(drop),
            TermKind::Let(pattern, subject) => {
                let (place, flags) =
                    (this.place(subject, pattern.borrows_mutably())?, this.flags(subject)?);
                this.destructure(pattern, &place, &flags, Some(failed))
            }
            _ => this.enclosed(condition).and_then(|holds| this.jump_unless(holds[0], failed)),
        })
    }

    pub(super) fn truth(&mut self, condition: &Term) -> Flow<Values> {
        self.block(|this, done| {
            this.block(|this, failed| {
                this.require(condition, failed).and_then(|()| this.jump(done, vec![Value::TRUE]))
            })?;
            Ok(vec![Value::FALSE])
        })
    }

    pub(super) fn branch(
        &mut self,
        ty: &Ty,
        condition: &Term,
        then: &Term,
        other: Option<&Term>,
    ) -> Flow<Values> {
        let is_compound = matches!(condition.kind, TermKind::And(..) | TermKind::Or(..));
        let is_assertion =
            other.is_some_and(only_leaves) && matches!(then.kind, TermKind::Build(..));
        let is_steady = self.is_steady_condition(other);
        let way = |this: &mut Self, term: Option<&Term>| {
            term.map_or(Ok(Vec::new()), |term| this.enclosed(term))
        };
        self.meet(ty, |this, exit| {
            if binds(condition) || is_compound && !is_assertion {
                this.block(|this, failed| {
                    this.in_condition(is_steady, |this| {
                        this.require(condition, failed)?;
                        this.enclosed(then).and_then(|values| this.leave(exit, values))
                    })
                })?;
                return way(this, other);
            }
            // The side that only leaves is the one to nest, so that a loop's body follows its test.
            let holds = this.enclosed(condition)?[0];
            let (enters, inner, rest) = match other.filter(|other| only_leaves(other)) {
                Some(other) => (this.op1(Unary::Not, holds), other, Some(then)),
                None => (holds, then, other),
            };
            this.when(enters, |this| {
                this.enclosed(inner).and_then(|values| this.leave(exit, values))
            })?;
            way(this, rest)
        })
    }

    pub(super) fn arms(&mut self, ty: &Ty, subject: &Term, arms: &[Arm]) -> Flow<Values> {
        let place = self.place(subject, arms.iter().any(|arm| arm.pattern.borrows_mutably()))?;
        let flags = self.flags(subject)?;
        self.note_subject(subject, arms)?;
        let is_steady = !arms.iter().any(|arm| arm.pattern.is_unsteady());
        self.meet(ty, |this, exit| {
            for (index, arm) in arms.iter().enumerate() {
                // rustc has shown that the arms cover everything.
                if index + 1 == arms.len() && arm.guard.is_none() && is_steady {
                    return this.arm(arm, &place, &flags, None);
                }
                this.block(|this, failed| {
                    this.arm(arm, &place, &flags, Some(failed))
                        .and_then(|values| this.leave(exit, values))
                })?;
            }
            this.unmatched()
        })
    }

    fn arm(
        &mut self,
        arm: &Arm,
        place: &Place,
        flags: &Flags,
        failed: Option<Label>,
    ) -> Flow<Values> {
        self.scoped(Holds::Both, None, |this| {
            match arm.guard.as_ref().zip(failed) {
                None => this.destructure(&arm.pattern, place, flags, failed)?,
                Some((guard, failed)) => {
                    this.guarded_pattern(&arm.pattern, guard, (place, flags), failed)?
                }
            }
            this.enclosed(&arm.value)
        })
    }

    /// Each side of a `|` gets its own try at the guard.
    fn guarded_pattern(
        &mut self,
        pattern: &Pattern,
        guard: &Term,
        (place, flags): (&Place, &Flags),
        failed: Label,
    ) -> Flow<()> {
        let attempt = |this: &mut Self, case: &Pattern, failed: Option<Label>| {
            this.test(case, place, failed, true)?;
            failed.map_or(Ok(()), |failed| this.require(guard, failed))?;
            this.commit(case, place, flags)
        };
        self.own_variables(pattern)?;
        if let [only] = pattern.cases() {
            return attempt(self, only, Some(failed));
        }
        let owners = self.drops.owners;
        self.any_of(pattern.cases(), Some(failed), true, &mut |this, case, failed| {
            attempt(this, case, failed)
        })?;
        if binds(guard) && self.drops.owners > owners {
            return self.fail("a kernel cannot drop what this `if let` guard holds, after a `|`\nhelp: write an arm for each side");
        }
        Ok(())
    }

    pub(super) fn repetition(&mut self, ty: &Ty, target: TargetId, body: &Term) -> Flow<Values> {
        self.meet(ty, |this, exit| {
            this.repeat(Vec::new(), |this, _| {
                // A `continue` meets the body's end, so that the loop has one way round.
                this.block(|this, round| {
                    this.frame().targets.push((target, exit.clone(), Some(round)));
                    this.enclosed(body)
                })
            })
        })
    }

    /// A `break`, or with no target a `return`.
    pub(super) fn escape(
        &mut self,
        target: Option<TargetId>,
        value: Option<&Term>,
    ) -> Flow<Values> {
        let (values, frame) = (self.optional(value)?, self.frame());
        let exit = frame
            .targets
            .iter()
            .rfind(|it| Some(it.0) == target)
            .map_or(&frame.exit, |it| &it.1)
            .clone();
        self.leave(&exit, values)
    }

    pub(super) fn go_round(&mut self, target: TargetId) -> Flow<Values> {
        match self.frame().targets.iter().rfind(|it| it.0 == target).and_then(|it| it.2) {
            Some(round) => self.jump(round, Vec::new()),
            None => self.fail("only a loop can be continued"),
        }
    }
}
