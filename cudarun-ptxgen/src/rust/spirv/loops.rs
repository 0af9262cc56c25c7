//! Loops, and what Mesa's software driver needs in and after each. Other drivers fold all of that away.
//!
//! It runs eight lanes under a mask, and has three faults.
//!
//! - It ends a thread's loops once they have made 65,535 rounds in all, and says nothing.
//! - Before version 23 it keeps what a loop computes only for the lanes that are still in it, unless that is merged
//!   with another value where the loop ends.
//! - Later versions load from an address that is the same in all lanes even after every lane has left the loop, or
//!   has failed its check.

use cudarun_ptx::spirv::quirk;
use spirv::{LoopControl, Op as Code};

use super::assembler::Id;
use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::Type;

/// The blocks that a loop's `continue` and its `break` go to.
#[derive(Clone, Copy)]
pub struct Ends {
    pub latch: Id,
    pub merge: Id,
}

impl<'a> Writer<'a> {
    /// False, though that driver's compiler cannot tell, even where it knows that an earlier one was.
    pub fn never(&self) -> Val<'a> {
        self.has_quirk(quirk::CUTS_LOOPS) & self.opaque_zero().equals(self.out.id())
    }

    /// A 0 that may differ between lanes, for all that compiler knows. It sees through a thread's rank in a block of one.
    pub fn varying_zero(&self) -> Val<'a> {
        self.has_quirk(quirk::CUTS_LOOPS).select(self.subgroup_lane() & self.opaque_zero(), 0)
    }

    /// Writes a loop's own blocks. `body` must end its last.
    pub fn bare_loop(&self, control: LoopControl, body: impl FnOnce(Ends)) {
        let (out, [header, first, latch, merge]) = (self.out, [(); 4].map(|()| self.out.id()));
        out.close(Code::Branch, &[header]);
        out.open(header);
        out.put(Code::LoopMerge, &[merge, latch, control.bits()]);
        out.close(Code::Branch, &[first]);
        out.open(first);
        body(Ends { latch, merge });
        out.open(latch);
        out.close(Code::Branch, &[header]);
        out.open(merge);
    }

    /// Writes the body of a loop that may repeat, after a way out that is never taken. That one sets all the outer
    /// variables that the body does, so each is merged where the loop ends.
    pub fn keeping_results(&self, Ends { merge, .. }: Ends, body: impl FnOnce()) {
        let (out, [decoy, rest]) = (self.out, [(); 2].map(|()| self.out.id()));
        let (never, earlier) = (self.never(), out.stored.borrow().len());
        out.put(Code::SelectionMerge, &[rest, 0]);
        out.close(Code::BranchConditional, &[never.id, decoy, rest]);
        out.open(rest);
        body();
        let mut outer = out.stored.borrow_mut().split_off(earlier);
        outer.retain(|&(variable, _)| variable < merge);
        outer.sort_unstable();
        outer.dedup();
        out.open(decoy);
        for &(variable, ty) in &outer {
            out.put(Code::Store, &[variable, out.constant(ty, 0).id]);
        }
        out.close(Code::Branch, &[merge]);
        out.stored.borrow_mut().extend(outer);
    }

    /// Runs `body` for as long as it gives true, and at least once. Its results must go to variables.
    pub fn repeat_while(&self, body: impl FnOnce() -> Val<'a>) {
        self.bare_loop(LoopControl::NONE, |ends| {
            self.keeping_results(ends, || {
                let again = body();
                self.out.close(Code::BranchConditional, &[again.id, ends.latch, ends.merge]);
            });
        });
    }

    /// Whether the driver has cut a loop short. It then ends every later one after a round, so a loop of three tells.
    /// `start` must be new at each call, since a loop that is cut may give what it gave the last time.
    pub fn was_cut(&self, start: Val<'a>) -> Val<'a> {
        let out = self.out;
        let test = |params: &[Id]| {
            let start = out.val(params[0], Type::I32);
            let run = || {
                let state = out.variable(Type::I32);
                let count = || state.get() - start;
                state.set(start);
                // The count goes 1, 4, 13, which has no closed form. After a cut it may be a round ahead.
                self.repeat_while(|| {
                    state.set(start + count() * 3 + 1);
                    count().below(self.opaque_zero() + 7)
                });
                vec![count().differs(13)]
            };
            let no = || vec![out.constant(Type::Bool, 0)];
            Some((out.choose(self.has_quirk(quirk::CUTS_LOOPS), run, no)[0].id, Type::Bool))
        };
        let function = out.once("was cut", 0, || out.function(&[Type::I32], test));
        out.op(Code::FunctionCall, Type::Bool, &[function, start.id])
    }
}
