//! The inner loop, for the instructions that most code is made of.

use super::Machine;
use super::diagnostic::Step;
use crate::lanes::Lanes;
use crate::program::op::{Instruction, Op, Pc};

impl Machine<'_> {
    /// Runs the instruction that `lanes` have passed the guard of, and goes on through `code` while the next is
    /// one of the commonest and has no guard. Returns where it stopped.
    #[inline(always)]
    pub(super) fn run_straight(&mut self, code: &[Instruction], lanes: Lanes) -> Step<Pc> {
        let (start, steps) = (self.pc as usize, self.clock.steps);
        let (mut instruction, mut rest) = (&code[start], code[start + 1..].iter());
        let stop = loop {
            let pc = |rest: &[Instruction]| code.len() - rest.len() - 1;
            match &instruction.op {
                Op::Compute(compute) => self.registers.compute(compute, lanes),
                Op::Nothing => {}
                Op::Special(to, special) if self.read_coordinate(to, special, lanes) => {}
                Op::Special(to, special) => {
                    self.clock.steps = steps + (pc(rest.as_slice()) - start) as u64;
                    self.read_special(*to, *special, lanes);
                }
                Op::Load(access, to) if self.load_parameter(access, to, lanes) => {}
                Op::Load(access, to) if self.load_directly(access, to, lanes).is_some() => {}
                Op::Store(access, from) if self.store_directly(access, from, lanes).is_some() => {}
                Op::Load(access, to) => {
                    self.pc = pc(rest.as_slice()) as Pc;
                    self.load(access, to, lanes)?;
                }
                Op::Store(access, from) => {
                    self.pc = pc(rest.as_slice()) as Pc;
                    self.store(access, from, lanes)?;
                }
                _ => break pc(rest.as_slice()),
            }
            match rest.next() {
                Some(next @ Instruction { guard: None, .. }) => instruction = next,
                Some(_) => break pc(rest.as_slice()),
                None => break code.len(),
            }
        };
        self.clock.steps = steps + (stop - start - 1) as u64;
        Ok(stop as Pc)
    }
}
