//! The loop that runs a warp's instructions.

use super::Machine;
use super::diagnostic::{Fault, Step};
use super::divergence::{Frame, Path, State};
use crate::lanes::{Lanes, Values};
use crate::memory::address::STACK_START;
use crate::program::op::{Area, Guard, Instruction, Op, Pc, Source};

/// The instructions that a path runs before the others get a turn.
const TURN_STEPS: u64 = 1 << 16;

impl Machine<'_> {
    /// Runs the warp until each of its lanes has exited, waits or has given way.
    pub(super) fn take_turn(&mut self) -> Step {
        self.paths.resume(0, |path| path.state == State::Yielded);
        let mut turn_end = self.clock.steps + TURN_STEPS;
        while let Some(Path { pc, lanes, frame, .. }) = self.paths.take_next() {
            self.registers.select(&frame, self.paths.alive);
            (self.pc, self.frame) = (pc, frame);
            if self.clock.steps >= self.clock.deadline {
                return Err(self.endless(lanes));
            }
            if self.clock.steps >= turn_end {
                turn_end = self.clock.steps + TURN_STEPS;
                self.spin.has_progressed = true;
                self.park(pc, lanes, State::Yielded);
                continue;
            }
            self.follow(lanes, turn_end.min(self.clock.deadline))?;
        }
        Ok(())
    }

    /// The instruction that a later diagnostic should name for the one being run.
    pub(super) fn blamed(&self, frame: &Frame, pc: Pc) -> Pc {
        frame.entered_at.map_or(pc, |site| self.launch.code().sites[site as usize])
    }

    #[inline(always)]
    pub(super) fn park(&mut self, pc: Pc, lanes: Lanes, state: State) {
        if !lanes.is_empty() {
            self.paths.add(Path { pc, lanes, frame: self.frame.clone(), state });
        }
    }

    /// Runs one path until it splits, waits, meets another or loops past the step `last`.
    fn follow(&mut self, lanes: Lanes, last: u64) -> Step {
        let instructions = &self.launch.code().instructions[..];
        let meeting = self.paths.next_meeting(self.frame.depth);
        let mut is_observed = self.is_observed();
        loop {
            let (pc, instruction) = (self.pc, &instructions[self.pc as usize]);
            self.clock.steps += 1;
            let active = match instruction.guard {
                _ if is_observed => self.observe(instruction, lanes)?,
                Some(guard) => self.passing(guard, lanes)?,
                None => lanes,
            };
            let mut next = pc + 1;
            match &instruction.op {
                _ if active.is_empty() => {}
                Op::Nothing | Op::Compute(_) | Op::Special(..) | Op::Load(..) | Op::Store(..) => {
                    let is_alone = is_observed || active != lanes;
                    let end = if is_alone { next } else { meeting.max(next) } as usize;
                    next =
                        self.run_straight(&instructions[..end.min(instructions.len())], active)?;
                }
                Op::FrameAddress(to, place) => {
                    let area = if place.area == Area::Params {
                        self.frame.start
                    } else {
                        self.frame.locals
                    };
                    self.registers.splat(*to, active, (STACK_START + area + place.offset).into());
                }
                Op::Atomic(atomic) if self.add_directly(atomic, active).is_some() => {}
                Op::Atomic(atomic) => self.atomic(atomic, active)?,
                Op::Image(access) => self.image(access, active)?,
                Op::Fence(order) => self.fence(*order, active),
                Op::Matrix(matrix) if active == Lanes::ALL => self.matrix(matrix)?,
                Op::Collective(collective)
                    if self.clock.steps < last && self.exchange_at_once(collective, active) => {}
                Op::Async(op) if self.run_async(op, active)? => is_observed = self.is_observed(),
                Op::Panicked => self.note_panic(),
                Op::ActiveMask(to) => self.registers.splat(*to, active, active.0.into()),
                Op::Sleep(time) => self.sleep(*time, active),
                &Op::Branch(target) if active == lanes && self.may_go_on(target, last) => {
                    next = target
                }
                op => {
                    self.park(next, lanes - active, State::Ready);
                    return self.leave(op, active);
                }
            }
            if next >= meeting {
                self.park(next, lanes, State::Ready);
                return Ok(());
            }
            self.pc = next;
        }
    }

    /// Whether the profile, or the check of `wgmma`'s registers, has to see each instruction.
    #[inline(always)]
    fn is_observed(&self) -> bool {
        !self.clock.visits.is_empty() || self.registers.running.is_some()
    }

    /// Shows them one, and gives the lanes that pass its guard.
    #[inline(never)]
    fn observe(&mut self, instruction: &Instruction, lanes: Lanes) -> Step<Lanes> {
        if let Some(visits) = self.clock.visits.get_mut(self.pc as usize) {
            *visits += u64::from(lanes.0.count_ones());
        }
        let active = instruction.guard.map_or(Ok(lanes), |guard| self.passing(guard, lanes))?;
        if self.registers.running.is_some() {
            self.check_running(&instruction.op, active)?;
        }
        Ok(active)
    }

    #[inline(always)]
    fn may_go_on(&self, target: Pc, last: u64) -> bool {
        target > self.pc
            || self.clock.steps < last && !self.spin.is_spinning && !self.spin.is_stalled
    }

    /// Runs an instruction after which the next path has to be chosen again.
    #[inline(never)]
    fn leave(&mut self, op: &Op, lanes: Lanes) -> Step {
        match op {
            Op::Branch(target) => self.jump(*target, lanes),
            Op::BranchIndexed(index, targets) => {
                for (index, lanes) in self.groups(*index, lanes, "a branch")? {
                    let &target = targets.get(index as u32 as usize).ok_or_else(|| {
                        let action = format!("takes target {} of {}", index as u32, targets.len());
                        Fault::new("branch out of its table", lanes, action, "Check the index")
                    })?;
                    self.jump(target, lanes);
                }
            }
            Op::Call(call) => self.call(call, lanes)?,
            Op::Async(_) => self.park(self.pc, lanes, State::Yielded),
            Op::Return => self.ret(lanes)?,
            Op::Exit => self.exit(lanes)?,
            Op::Barrier(barrier) => self.reach_barrier(barrier, lanes)?,
            Op::ClusterArrive(order) => self.arrive_at_cluster(*order, lanes)?,
            Op::ClusterWait(order) => self.wait_for_cluster(*order, lanes)?,
            Op::Collective(collective) => self.reach_collective(collective, lanes)?,
            Op::Matrix(_) => self.reach_matrix(lanes)?,
            _ => return Err(Fault::panic("trap", lanes, "runs `trap`".into())),
        }
        Ok(())
    }

    fn jump(&mut self, target: Pc, lanes: Lanes) {
        let has_spun = target <= self.pc && std::mem::take(&mut self.spin.is_spinning);
        let gives_way = has_spun | (target <= self.pc && std::mem::take(&mut self.spin.is_stalled));
        self.spin.has_spun |= has_spun;
        self.park(target, lanes, if gives_way { State::Yielded } else { State::Ready });
    }

    pub(super) fn exit(&mut self, lanes: Lanes) -> Step {
        self.paths.alive -= lanes;
        self.spin.has_progressed = true;
        if self.paths.all.is_empty() {
            return Ok(());
        }
        self.refuse_to_leave(lanes, "exits, while its warp waits at one", &|_| true)?;
        self.finish_collectives()
    }

    #[inline(always)]
    fn passing(&self, Guard { predicate, is_negated }: Guard, lanes: Lanes) -> Step<Lanes> {
        self.require_value(Source::Register(predicate), lanes, "a branch")?;
        let set = self.registers.truths(&Source::Register(predicate));
        Ok(if is_negated { lanes - set } else { lanes & set })
    }

    pub(super) fn read(&self, source: Source) -> Values {
        self.registers.read(source)
    }

    /// Checks an operand that decides `what`, and so must have a value.
    #[inline(always)]
    pub(super) fn require_value(&self, source: Source, lanes: Lanes, what: &str) -> Step {
        match self.registers.undef_lanes(source) & lanes {
            Lanes::NONE => Ok(()),
            spoiled => self.refuse_undef(source, spoiled, what),
        }
    }

    #[cold]
    fn refuse_undef(&self, source: Source, lanes: Lanes, what: &str) -> Step {
        match self.registers.first_undef(source, lanes) {
            Some((lane, undef)) if self.checks_values() => {
                Err(self.uninitialised(lane, undef.origin, &format!("lets it decide {what}")))
            }
            _ => Ok(()),
        }
    }

    /// Reads an operand that decides `what`.
    pub(super) fn whole(&self, source: Source, lanes: Lanes, what: &str) -> Step<Values> {
        self.require_value(source, lanes, what).map(|()| self.read(source))
    }

    /// The same, for only the lowest of `lanes`.
    #[inline]
    pub(super) fn first_value(&self, source: Source, lanes: Lanes, what: &str) -> Step<u64> {
        self.require_value(source, lanes, what)?;
        Ok(self.registers.value(source, lanes.lowest().unwrap_or(0)))
    }

    /// Sorts `lanes` by their value of an operand.
    pub(super) fn groups(
        &self,
        source: Source,
        mut lanes: Lanes,
        what: &str,
    ) -> Step<Vec<(u64, Lanes)>> {
        self.require_value(source, lanes, what)?;
        let mask = source.mask();
        if let Some(value) = self.registers.uniform(&source) {
            return Ok(vec![(value & mask, lanes)]);
        }
        let (row, mut groups) = (self.read(source), Vec::new());
        while let Some(first) = lanes.lowest() {
            let group = lanes & Lanes::matching(|lane| (row[lane] ^ row[first]) & mask == 0);
            groups.push((row[first] & mask, group));
            lanes -= group;
        }
        Ok(groups)
    }
}
