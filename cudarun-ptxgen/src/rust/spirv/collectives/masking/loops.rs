//! Loops on the spine. The group repeats one for as long as any of its threads does.

use super::{Masker, RUNNING};
use crate::rust::ir::{Binary, End, Kind, Label, Loop, Reg, Region, Type, Unroll, Value};
use crate::rust::spirv::collectives::code::{Variable, ZERO};
use crate::rust::spirv::collectives::meeting::is_meeting;

/// So many rounds of a spin loop are made before the other threads get a turn.
const PATIENCE: u32 = 4;
/// Where only a panic can empty a loop, so many rounds of such loops go by between two votes on that.
const TRUSTED_ROUNDS: u32 = 64;

impl Masker<'_, '_, '_> {
    /// Goes through the kernel until all have ended.
    pub(super) fn repeat(&mut self, body: &Region) {
        let [done, label] = [(); 2].map(|()| self.code.function.new_label());
        let outer = self.code.open();
        self.pass(body);
        let is_alive = self.is_alive();
        self.leave_unless_any(is_alive, done);
        let body = self.code.close(outer, End::Jump(label, Vec::new()));
        let end =
            End::Loop(Box::new(Loop { label, params: Vec::new(), body, unroll: Unroll::NEVER }));
        let body = Region { nodes: Vec::new(), end };
        self.code.push(Kind::Block { label: done, results: Vec::new(), body });
    }

    pub(super) fn enter_loop(&mut self, repeat: &Loop) -> End {
        let (label, latch) = (repeat.label, self.code.function.new_label());
        let mut params: Vec<_> =
            repeat.params.iter().map(|&(to, first)| (to, self.value(first))).collect();
        let regs: Vec<_> = params.iter().map(|param| param.0).collect();
        let (target, is_running) = (self.target(label, latch, &regs), self.is_at(RUNNING));
        let place = target.place;
        if place.is_some() {
            for (&slot, (_, first)) in target.slots.iter().zip(params.drain(..)) {
                self.code.set_if(is_running, slot, first);
            }
        }
        let tries = self.plan.following.is_spin(label).then(|| self.code.variable(Type::I32));
        tries.into_iter().for_each(|tries| self.code.set(tries, ZERO));

        let outer = self.code.open();
        place.into_iter().for_each(|place| self.wake(place));
        let body = self.inside(target, &repeat.body);
        let types: Vec<_> = params.iter().map(|param| self.code.type_of(param.1)).collect();
        let results: Vec<Reg> =
            types.into_iter().map(|ty| self.code.function.new_reg(ty)).collect();
        let next = results.iter().copied().map(Value::Reg).collect();
        self.code.push(Kind::Block { label: latch, results, body });
        self.test(repeat, place, tries);
        let body = self.code.close(outer, End::Jump(label, next));
        End::Loop(Box::new(Loop { label, params, body, unroll: Unroll::NEVER }))
    }

    /// Leaves the loop if no thread is to repeat it now.
    fn test(&mut self, repeat: &Loop, place: Option<u32>, tries: Option<Variable>) {
        let (exit, repeats) = (self.nearest_waiting(), self.is_at(place.unwrap_or(RUNNING)));
        if let Some(tries) = tries {
            let has_waited = self.count_round(tries, PATIENCE);
            self.code.jump_if(has_waited, exit);
        }
        if !repeat.body.has(is_meeting) {
            // Each thread may decide for itself.
            let is_done = self.code.not(repeats);
            self.code.jump_if(is_done, exit);
        } else if place.is_some() || self.plan.following.is_left(repeat.label) {
            self.leave_unless_any(repeats, exit);
        } else {
            let rounds = *self.trusted_rounds.get_or_insert_with(|| self.code.counter());
            let is_due = self.count_round(rounds, TRUSTED_ROUNDS);
            let vote = self.code.begin_when(is_due);
            // The count stays high if the loop is empty, so that those around it are left at once.
            self.leave_unless_any(repeats, exit);
            self.code.set(rounds, ZERO);
            self.code.end_when(vote);
        }
    }

    fn count_round(&mut self, rounds: Variable, most: u32) -> Value {
        let before = self.code.get(rounds);
        let now = self.code.with(Binary::Add, before, 1);
        self.code.set(rounds, now);
        self.code.binary(Binary::UnsignedLe, Value::i32(most), now)
    }

    fn leave_unless_any(&mut self, vote: Value, exit: Label) {
        let goes_on = self.settler.any(self.code, vote);
        let is_done = self.code.not(goes_on);
        self.code.jump_if(is_done, exit);
    }
}
