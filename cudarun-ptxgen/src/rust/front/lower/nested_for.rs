//! A `for` over a `chain`, a `flatten` or a `flat_map`. Calls of `next` would make it one loop with a state machine. So
//! the iterator runs its own loops instead, and the body is lowered wherever those have an item.

use std::rc::Rc;

use super::{Exit, Flow, Lowerer, Values};
use crate::rust::front::error::Error;
use crate::rust::front::tree::{PatternKind, Step, TargetId, Term, TermKind};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Convergence, Node, Storage};

/// The most nodes in the plain loop, since each part of a `chain` gets a copy of the body.
const MAX_SIZE: usize = 4000;

/// A `for` whose iterator is being lowered.
#[derive(Clone)]
pub struct Waiting {
    /// How many frames there are in its body.
    frames: usize,
    target: TargetId,
    exit: Exit,
    /// The `match` on the next item.
    round: Rc<Term>,
}

impl Lowerer<'_> {
    /// `None` unless the block stands for such a `for`. One with `#[unroll]` has another step, and stays one loop.
    pub(super) fn nested_for(&mut self, steps: &[Step], tail: &Term) -> Option<Flow<Values>> {
        let ([Step::Let(items, Some(source), None)], TermKind::Loop(target, round)) =
            (steps, &tail.kind)
        else {
            return None;
        };
        let PatternKind::Bind(local, ..) = items.kind else { return None };
        (&*self.frame().body.locals[local].name == "#items").then_some(())?;
        let ty = self.ty(&items.ty).ok().filter(|ty| self.has_parts(ty))?;
        Some(self.value(source).and_then(|values| {
            let (start, objects) = (self.nodes.len(), self.function.objects.len());
            let (jumps, work, owners) = (self.jumps.clone(), self.work, self.drops.owners);
            // Only the plain loop shows what the body does.
            match self.bind_value(items, values.clone()).and_then(|()| self.value(tail)) {
                Ok(_) if self.drops.owners == owners && self.may_split(start, objects) => {}
                outcome => return outcome,
            }
            self.nodes.truncate(start);
            self.jumps[..jumps.len()].clone_from_slice(&jumps);
            self.work = work;
            self.meet(&Ty::UNIT, |this, exit| {
                let (frames, exit, round) = (this.frames.len(), exit.clone(), round.clone());
                this.waiting.push(Waiting { frames, target: *target, exit, round });
                let outcome = this.call_method("Iterator", "run_for", vec![ty], vec![values]);
                this.waiting.pop();
                outcome
            })
        }))
    }

    fn has_parts(&self, ty: &Ty) -> bool {
        matches!(self.items.known_name(ty).as_deref(), Some("Chain" | "Flatten" | "FlatMap"))
            || matches!(ty.con, Con::Adt(_)) && ty.args().iter().any(|arg| self.has_parts(arg))
    }

    /// Threads that meet must do so at one place in the code, and `shared` must give one array to all rounds.
    fn may_split(&self, start: usize, objects: usize) -> bool {
        let (mut size, mut meets) = (0, false);
        let mut see = |node: &Node| {
            size += 1;
            meets |= node.kind.effects().convergence != Convergence::None;
        };
        for node in &self.nodes[start..] {
            see(node);
            node.kind.body().inspect(|body| body.walk(&mut see));
        }
        size <= MAX_SIZE
            && !meets
            && self.function.objects[objects..].iter().all(|it| it.storage != Storage::Shared)
    }

    /// One round of the innermost such `for`.
    pub(super) fn for_body(&mut self, item: Values) -> Flow<Values> {
        let misplaced = || Err(Error::ill_typed(self.pos, "no `for` is waiting").into());
        let Some(Waiting { frames, target, exit, round }) = self.waiting.last().cloned() else {
            return misplaced();
        };
        let TermKind::Match(_, arms) = &round.kind else { return misplaced() };
        let PatternKind::Fields(_, some) = &arms[0].pattern.kind else { return misplaced() };
        let library = self.frames.split_off(frames);
        let outcome = self.block(|this, next| {
            this.frame().targets.push((target, exit, Some(next)));
            this.bind_value(&some[0].1, item).and_then(|()| this.value(&arms[0].value))
        });
        self.frames.extend(library);
        outcome
    }
}
