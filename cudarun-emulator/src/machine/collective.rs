//! Shuffles, votes and the other exchanges within a warp.

use super::diagnostic::{Fault, Step};
use super::divergence::{Path, State};
use super::exchange::Outcome;
use super::registers::{HIGH, LOW};
use super::{Machine, rendezvous};
use crate::lanes::Lanes;
use crate::program::Code;
use crate::program::collective::{Collective, CollectiveKind as Kind};
use crate::program::op::{Op, Source};
use crate::row::Row;
use crate::sanitizer::{Cause, Origin, Undef};

/// What a path waits at, if it is a collective.
fn awaited<'c>(code: &'c Code, path: &Path) -> Option<(&'c Collective, Lanes)> {
    match (&code.instructions[path.pc as usize].op, path.state) {
        (Op::Collective(collective), State::AtCollective { members }) => {
            Some((collective, members))
        }
        _ => None,
    }
}

impl Machine<'_> {
    pub(super) fn reach_collective(&mut self, collective: &Collective, lanes: Lanes) -> Step {
        // What a shuffle moves may be padding. Everything else decides something.
        let deciding = usize::from(matches!(collective.kind, Kind::Shuffle(_)));
        for &operand in &collective.from[deciding..] {
            self.require_value(operand, lanes, "an exchange in its warp")?;
        }
        let groups = match collective.members {
            Some(members) => self.groups(members, lanes, "a member mask")?,
            None => vec![(lanes.0.into(), lanes)],
        };
        for (members, lanes) in groups {
            let members = Lanes(members as u32);
            if !(lanes - members).is_empty() {
                let action = format!("is not in its own member mask, {:#010x}", members.0);
                let advice = "Name every lane that runs the instruction in the mask";
                return Err(Fault::new("bad member mask", lanes - members, action, advice));
            }
            let state = State::AtCollective { members };
            let path = Path { pc: self.pc, lanes, frame: self.frame.clone(), state };
            if self.checks_values() {
                self.check_rendezvous(collective, &path)?;
            }
            self.paths.add(path);
        }
        self.finish_collectives()
    }

    /// Compares a path that has come to a collective with those that wait for it.
    fn check_rendezvous(&self, collective: &Collective, path: &Path) -> Step {
        for other in self.paths.all.iter().filter(|other| other.state == path.state) {
            if let Some((theirs, _)) = awaited(self.launch.code(), other)
                && let Some((title, advice)) = rendezvous::between_collectives([
                    (collective.rendezvous, path),
                    (theirs.rendezvous, other),
                ])
            {
                let mut note = String::new();
                self.launch.list_waiting(&mut note, self.block, self.warp, other);
                let action = "comes to a collective, while its warp waits in another".into();
                return Err(Fault::new(title, path.lanes, action, advice).with_note(&note));
            }
        }
        Ok(())
    }

    /// Completes each exchange whose members have all come or exited. They may have come to different
    /// instructions of the same kind.
    pub(super) fn finish_collectives(&mut self) -> Step {
        let code = self.launch.code();
        let key = |path: &Path| {
            awaited(code, path).map(|(collective, members)| (collective.kind, members))
        };
        loop {
            let complete = self.paths.all.iter().filter_map(key).find(|&wanted| {
                let alike = self.paths.all.iter().filter(|path| key(path) == Some(wanted));
                alike
                    .fold(wanted.1 & self.paths.alive, |absent, path| absent - path.lanes)
                    .is_empty()
            });
            let Some((kind, members)) = complete else { return Ok(()) };
            let present = members & self.paths.alive;
            if kind != Kind::Sync {
                self.exchange(kind, present);
            }
            if let Some(happens_before) = &mut self.happens_before {
                happens_before.meet(present, present == self.paths.alive);
            }
            self.paths.resume(1, |path| key(path) == Some((kind, members)));
        }
    }

    /// Makes the exchange if the whole warp is here for it, and has nothing to check or to wait for.
    #[inline(never)]
    pub(super) fn exchange_at_once(&mut self, collective: &Collective, lanes: Lanes) -> bool {
        let Collective { kind, from: [a, b, c], members, .. } = *collective;
        let (registers, members) =
            (&mut *self.registers, members.unwrap_or(Source::constant(u64::MAX)));
        let spoiled = registers.has_undef()
            && [a, b, c, members].iter().any(|&source| !registers.undef_lanes(source).is_empty());
        if lanes != Lanes::ALL
            || spoiled
            || registers.uniform(&members).is_none_or(|it| it as u32 != u32::MAX)
        {
            return false;
        }
        if kind != Kind::Sync && !registers.shuffle_evenly(collective) {
            let mut outcome = Outcome::default();
            outcome.find(kind, registers.rows([(a, LOW), (a, HIGH), (b, LOW), (c, LOW)]), lanes);
            outcome.write(registers, collective, lanes);
        }
        if let Some(happens_before) = &mut self.happens_before {
            happens_before.meet(lanes, true);
        }
        true
    }

    fn exchange(&mut self, kind: Kind, present: Lanes) {
        let code = self.launch.code();
        let taking_part = || {
            let paths = self.paths.all.iter().filter(|path| !(path.lanes & present).is_empty());
            paths.filter_map(|path| Some((path, awaited(code, path)?.0)))
        };
        let (mut operands, mut undefs) = ([Row::ZERO; 4], Vec::new());
        for (path, &Collective { from: [a, b, c], .. }) in taking_part() {
            self.registers.select(&path.frame, self.paths.alive);
            let rows = self.registers.rows([(a, LOW), (a, HIGH), (b, LOW), (c, LOW)]);
            operands.iter_mut().zip(rows).for_each(|(operand, row)| operand.blend(path.lanes, row));
            let spoiled = self.registers.undef_lanes(a) & path.lanes;
            undefs.extend(
                spoiled.into_iter().filter_map(|lane| Some((lane, self.registers.undef(a, lane)?))),
            );
        }

        let mut outcome = Outcome::default();
        outcome.find(kind, operands.each_ref(), present);
        for (path, collective) in taking_part() {
            self.registers.select(&path.frame, self.paths.alive);
            outcome.write(self.registers, collective, path.lanes);
            let (Some(to), Kind::Shuffle(_)) = (collective.to, kind) else {
                continue;
            };
            for lane in path.lanes {
                let source = outcome.sources.0[lane] as usize;
                if let Some(&(_, undef)) = undefs.iter().find(|undef| undef.0 == source) {
                    self.registers.mark_undef(to, Lanes::only(lane), undef);
                } else if !present.has(source) && self.launch.settings.checks_values {
                    let pc = self.blamed(&path.frame, path.pc);
                    let origin = Origin { pc, cause: Cause::Shuffle, is_computed: false };
                    let undef = Undef { bits: u64::MAX, origin };
                    self.registers.mark_undef(to, Lanes::only(lane), undef);
                }
            }
        }
    }
}
