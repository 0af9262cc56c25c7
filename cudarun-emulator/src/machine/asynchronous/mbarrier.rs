//! The instructions on mbarriers.

use std::rc::Rc;

use super::lifetime::{BYTES, Use};
use super::phase::Mbarrier;
use crate::lanes::{Lanes, WARP};
use crate::machine::Machine;
use crate::machine::diagnostic::Step;
use crate::program::asynchronous::{Arrival, MbarrierAction as Action, Queue};
use crate::program::op::{Access, MemoryOrder, Scope};
use crate::sanitizer::{AccessKind, Completion, Engine};

impl Machine<'_> {
    pub(super) fn mbarrier(&mut self, access: &Access, action: &Action, lanes: Lanes) -> Step {
        let verb = match action {
            Action::Init(_) => "initialises",
            Action::Invalidate => "invalidates",
            Action::Expect(_) | Action::Complete(_) => "counts bytes on",
            Action::Arrive(_) | Action::ArriveAfterCopies { .. } => "arrives at",
            Action::Test { .. } => "waits for",
        };
        for (_, lanes) in self.groups(access.base, lanes, "an address")? {
            let it = self.locate_mbarrier(access, lanes, verb)?;
            let lane = lanes.lowest().unwrap_or(0);
            if !matches!(action, Action::Expect(_) | Action::Complete(_) | Action::Arrive(_)) {
                self.require_own(it.address, lane)?;
            }
            self.at_block(self.memory.rank_of(it.address), (lane, it.address), |there| {
                if !matches!(action, Action::Init(_)) {
                    there.live(it)?;
                }
                there.act(it, action)
            })?;
            self.spin.has_progressed |= !matches!(action, Action::Test { .. });
        }
        Ok(())
    }

    /// Counts the bytes of a copy. `completions` are those of its write, and of its read if it has one.
    pub(super) fn deliver(
        &mut self,
        access: &Access,
        lane: usize,
        bytes: usize,
        completions: &[&Rc<Completion>],
    ) -> Step {
        let it = self.locate_mbarrier(access, Lanes::only(lane), "has a copy signal")?;
        self.spin.has_progressed = true;
        let operation = self.operation(completions[0].engine, lane);
        let phase = &mut self.live(it)?.current;
        phase.unwaited = Some(operation);
        completions.iter().for_each(|completion| phase.copies.add(Rc::downgrade(completion)));
        // Between blocks, the count is all that tells the receiver what the sender did before.
        if self.happens_before.as_ref().is_some_and(|order| order.cluster.is_some()) {
            self.watch_mbarrier(it, AccessKind::StrongWrite)?;
            self.release_on(
                it,
                MemoryOrder { scope: Scope::Cluster, acquires: false, releases: true },
            );
        }
        self.change(it, |mbarrier| mbarrier.expect(-(bytes as i64)))
    }

    fn act(&mut self, it: Use<'_>, action: &Action) -> Step {
        match *action {
            Action::Init(count) => {
                let count = self.operand(count, it.lanes.lowest().unwrap_or(0))?;
                self.initialise(it, count)?;
            }
            Action::Invalidate => {
                if self.live(it)?.unwaited().is_some() && self.launch.settings.checks_values {
                    let flaw = "and no thread has waited for a copy that signals it".into();
                    return Err(self.misuse(it, (flaw, Engine::BulkLoad.how_to_wait())));
                }
                self.watch_mbarrier(it, AccessKind::Write)?;
                self.asynchronous.mbarriers.remove(&it.offset);
                self.memory.shared.region.store(it.offset, BYTES, 0, u8::MAX);
            }
            Action::Expect(bytes) | Action::Complete(bytes) => {
                self.watch_mbarrier(it, AccessKind::StrongWrite)?;
                let sign = if matches!(action, Action::Expect(_)) { 1 } else { -1 };
                for lane in it.lanes {
                    let bytes = i64::from(self.operand(bytes, lane)?);
                    self.change(it, |mbarrier| mbarrier.expect(sign * bytes))?;
                }
            }
            Action::Arrive(ref arrival) => self.arrive(it, arrival)?,
            Action::ArriveAfterCopies { counts } => {
                for lane in it.lanes {
                    let mut copies = std::mem::take(&mut self.live(it)?.current.copies);
                    self.asynchronous
                        .groups(self.warp * WARP + lane, Queue::Copies)
                        .tie(&mut copies);
                    self.live(it)?.current.copies = copies;
                    if counts {
                        self.check_seen(it)?;
                        self.change(it, |mbarrier| mbarrier.arrive(1, false))?;
                    }
                }
            }
            Action::Test { to, phase, is_parity } => {
                let current = self.live(it)?.phase;
                let asked = self.whole(phase, it.lanes, "a wait")?;
                // A token has its phase in its upper half.
                let is_over = |lane: usize| match is_parity {
                    true => (asked[lane] as u32 ^ current) & 1 != 0,
                    false => (asked[lane] >> 32) as u32 != current,
                };
                let passed = it.lanes & Lanes::matching(is_over);
                self.registers.splat(to, it.lanes - passed, 0);
                self.registers.splat(to, passed, 1);
                if passed != it.lanes {
                    self.stall(it.lanes - passed, Some(it.address));
                }
                if !passed.is_empty() {
                    self.pass_mbarrier(Use { lanes: passed, ..it })?;
                }
            }
        }
        Ok(())
    }

    fn initialise(&mut self, it: Use<'_>, count: u32) -> Step {
        if let Some(old) =
            self.asynchronous.mbarriers.get(&it.offset).filter(|_| self.checks_values())
        {
            let note =
                format!("\n  it was initialised\n    at {}", self.launch.place(old.initialised_at));
            let advice =
                "Have one thread initialise it, once. To use it anew, first run `mbarrier.inval`";
            return Err(self
                .misuse(it, ("which is initialised already".into(), advice))
                .with_note(&note));
        }
        let new = Mbarrier::new(count, self.blamed(&self.frame, self.pc));
        let new = new.map_err(|misuse| self.misuse(it, misuse))?;
        let lane = it.lanes.lowest().unwrap_or(0);
        self.check_in_flight(it.lane_access(lane, AccessKind::Write), it.offset)?;
        self.watch_mbarrier(it, AccessKind::Write)?;
        self.asynchronous.mbarriers.insert(it.offset, new);
        Ok(())
    }

    fn release_on(&mut self, it: Use<'_>, semantics: MemoryOrder) {
        if let (Some(order), Some(mbarrier)) =
            (&mut self.happens_before, self.asynchronous.mbarriers.get_mut(&it.offset))
        {
            order.release(semantics, it.lanes, &mut mbarrier.current.clock);
        }
    }

    fn arrive(&mut self, it: Use<'_>, arrival: &Arrival) -> Step {
        self.watch_mbarrier(it, AccessKind::StrongWrite)?;
        it.access.order.into_iter().for_each(|semantics| self.release_on(it, semantics));
        for lane in it.lanes {
            let it = Use { lanes: Lanes::only(lane), ..it };
            let count = self.operand(arrival.count, lane)?;
            let bytes = self.operand(arrival.expected_bytes, lane)?;
            self.check_seen(it)?;
            let &mut Mbarrier { phase, pending, .. } = self.live(it)?;
            self.change(it, |mbarrier| {
                mbarrier.expect(bytes.into())?;
                mbarrier.arrive(count, arrival.drops)?;
                match arrival.may_complete || mbarrier.phase == phase {
                    true => Ok(()),
                    false => {
                        Err(("and completes its phase".into(), "Arrive without `.noComplete`"))
                    }
                }
            })?;
            self.registers.splat(
                arrival.token,
                it.lanes,
                u64::from(phase) << 32 | u64::from(pending),
            );
        }
        Ok(())
    }

    /// PTX allows an arrival only once some wait has seen the phase before it.
    fn check_seen(&mut self, it: Use<'_>) -> Step {
        let &mut Mbarrier { phase, is_unseen, .. } = self.live(it)?;
        if !is_unseen || !self.checks_values() {
            return Ok(());
        }
        let flaw = format!("in phase {phase}, and no thread has waited for the phase before");
        let advice = "Check that its count is that of all the arrivals of a phase, and have a thread wait \
                      for each phase before any arrives at the next";
        Err(self.misuse(it, (flaw, advice)))
    }

    /// Orders lanes after the phases that have completed.
    fn pass_mbarrier(&mut self, it: Use<'_>) -> Step {
        self.spin.presence.hear();
        let mbarrier = self.live(it)?;
        (mbarrier.completed.unwaited, mbarrier.is_unseen) = (None, false);
        if let (Some(order), Some(semantics), Some(mbarrier)) =
            (&mut self.happens_before, it.access.order, self.asynchronous.mbarriers.get(&it.offset))
        {
            mbarrier.completed.copies.note_wait(order, it.lanes);
            let clock = mbarrier.completed.clock.clone();
            // What the phase passes on cannot vouch for the initialisation, which the wait relied on.
            self.watch_mbarrier(it, AccessKind::StrongRead)?;
            self.happens_before
                .iter_mut()
                .for_each(|order| order.acquire(semantics, it.lanes, &clock));
        }
        Ok(())
    }
}
