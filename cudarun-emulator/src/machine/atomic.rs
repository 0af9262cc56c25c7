//! Atomics and fences, and noticing that a thread is spinning on them.

use std::sync::atomic::{self, Ordering};

use super::Machine;
use super::diagnostic::Step;
use super::locate::Object;
use super::registers::{HIGH, LOW, Registers};
use super::watch::Element;
use crate::lanes::{Lanes, low_bits};
use crate::memory::Offsets;
use crate::memory::address::Space;
use crate::program::op::{Atomic, AtomicElement, AtomicKind, MemoryOrder, Scope};
use crate::row::{Row, join, split};
use crate::sanitizer::{AccessKind, FlagAccess};

/// What some lanes found, in one element of their vectors.
#[derive(Default)]
struct Found {
    /// The low and high words.
    old: [Row; 2],
    /// The lanes that changed the value.
    changing: Lanes,
    /// Those that found bytes with no value, and which bytes.
    spoiled: Vec<(usize, u8)>,
    /// Those whose 128-bit compare-and-swap fails.
    failing: Lanes,
}

impl Found {
    /// Makes the updates, from the lowest lane on. `operands` has the halves of the two.
    fn update(
        &mut self,
        atomic: &Atomic,
        object: &Object<'_>,
        (offsets, skip): (&Offsets, usize),
        operands: [&Row; 4],
    ) {
        let (size, is_global) = (atomic.access.size.into(), (object.space == Space::Global).into());
        let (mask, mut scratch) = (low_bits(size as u32 * 8), None);
        let (row, [a, a_high, b, b_high]) = (offsets.words(&mut scratch), operands);
        if atomic.kind == AtomicKind::Sum
            && size == 4
            && object.region.add_words(offsets, a, &mut self.old[LOW])
        {
            self.changing = a.differing(0, u32::MAX) & offsets.lanes;
            return;
        }
        for lane in offsets.lanes {
            let (a, b) = (join(a.0[lane], a_high.0[lane]), join(b.0[lane], b_high.0[lane]));
            let fails = self.failing.has(lane);
            let update =
                |old| if fails { old } else { (atomic.update)([old, a, b, is_global]) & mask };
            let offset = offsets.origin() + skip + row.0[lane] as usize;
            let (old, unwritten, new) = object.region.update(offset, size, update);
            [self.old[LOW].0[lane], self.old[HIGH].0[lane]] = split(old);
            self.changing.0 |= u32::from(new != old) << lane;
            if unwritten != 0 {
                self.spoiled.push((lane, unwritten));
            }
        }
    }

    fn value(&self, lane: usize) -> u64 {
        join(self.old[LOW].0[lane], self.old[HIGH].0[lane])
    }
}

impl Registers {
    /// The lanes that will not find what they expect in both halves of a 128-bit value, as they go in turn.
    #[cold]
    fn failing_swaps(
        &self,
        halves: [&AtomicElement; 2],
        object: &Object<'_>,
        offsets: &Offsets,
    ) -> Lanes {
        let operand =
            |index: usize, lane| halves.map(|half| self.value(half.operands[index], lane));
        offsets.lanes.into_iter().fold(Lanes::NONE, |failing, lane| {
            let earlier = (offsets.lanes - failing) & Lanes::first(lane);
            let found =
                match earlier.into_iter().filter(|&it| offsets.at(it) == offsets.at(lane)).last() {
                    Some(writer) => operand(1, writer),
                    None => [0, 8].map(|skip| object.region.load(offsets.at(lane) + skip, 8)),
                };
            if found == operand(0, lane) { failing } else { failing | Lanes::only(lane) }
        })
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn atomic(&mut self, atomic: &Atomic, lanes: Lanes) -> Step {
        let Atomic { access, kind, elements, .. } = atomic;
        let (size, launch) = (usize::from(access.size), self.launch);
        let mut request = self.request(access, elements.len(), AccessKind::Write, lanes);
        self.aim(&mut request, access)?;
        for operand in elements.iter().flat_map(|element| element.operands) {
            self.require_value(operand, lanes, "an atomic operation")?;
        }
        let scope = access.order.map_or(Scope::Device, |order| launch.narrowed(order.scope));
        let is_swap = *kind == AtomicKind::CompareAndSwap;
        // A compare-and-swap that fails only reads.
        let mut writers = lanes;

        let (mut has_changed, mut last_seen, mut spoiled) = (false, (0, 0), None);
        while !request.waiting.is_empty() {
            let mut object = self.memory.near(request.next_address(), request.stack_bytes);
            request.serve(&mut object, launch)?;
            let lanes = request.offsets.lanes;
            if let (Space::Local, Some(lane)) = (object.space, lanes.lowest()) {
                return Err(launch.local_atomic(request.element(lane, 0)));
            }
            let _whole = object.lock_for(access);
            let failing = match &elements[..] {
                [low, high] if is_swap => {
                    self.registers.failing_swaps([low, high], &object, &request.offsets)
                }
                _ => Lanes::NONE,
            };
            for (index, element) in elements.iter().enumerate() {
                let ([a, b], mut found) = (element.operands, Found { failing, ..Found::default() });
                let operands = self.registers.rows([(a, LOW), (a, HIGH), (b, LOW), (b, HIGH)]);
                found.update(atomic, &object, (&request.offsets, index * size), operands);
                if let Some(happens_before) = &mut self.happens_before {
                    let mut writing = found.changing;
                    found.spoiled.iter().for_each(|&(lane, _)| writing |= Lanes::only(lane));
                    for lanes in lanes.runs(writing) {
                        let access_kind = match (lanes & writing).is_empty() {
                            true => AccessKind::StrongRead,
                            false if is_swap => AccessKind::Swap,
                            false => AccessKind::StrongWrite,
                        }
                        .within(scope);
                        let element =
                            Element { lanes, access_kind, ..request.whole_element(index, None) };
                        object.watch_lanes(launch, happens_before, &element)?;
                    }
                    for lane in if is_swap { lanes } else { Lanes::NONE } {
                        let unequal = found.value(lane) ^ self.registers.value(a, lane);
                        if unequal & low_bits(size as u32 * 8) != 0 {
                            writers -= Lanes::only(lane);
                        }
                    }
                }
                if let Some(to) = element.to {
                    let [low, high] = self.registers.result();
                    [*low, *high] = found.old;
                    self.registers.commit(to, lanes, true);
                }
                for &(lane, unwritten) in &found.spoiled {
                    // An atomic on one byte is a loop that swaps its whole word, neighbours and all.
                    if is_swap && unwritten.count_ones() < size as u32 {
                        continue;
                    }
                    let address = request.element(lane, index).address;
                    let undef = object.undef_of(address, lane, unwritten, request.pc(launch));
                    if *kind != AtomicKind::Exchange {
                        spoiled = spoiled.or(Some((lane, undef.origin)));
                    }
                    if let Some(to) = element.to {
                        self.registers.mark_undef(to, Lanes::only(lane), undef);
                    }
                }
                let last = lanes.highest().unwrap_or(0);
                last_seen = (request.element(last, index).address, found.value(last));
                has_changed |= !found.changing.is_empty();
            }
        }
        if let Some((lane, origin)) = spoiled.filter(|_| self.checks_values()) {
            return Err(self.uninitialised(lane, origin, "updates it atomically"));
        }
        if let (Some(order), Some(happens_before)) = (access.order, &mut self.happens_before) {
            let (address, bytes) = (&|lane| request.address(lane), request.bytes);
            let access = FlagAccess { order, address, bytes, lanes };
            happens_before.publish(FlagAccess { lanes: writers, ..access }, true);
            // `red` reads too, but the memory model lets it acquire nothing.
            if elements[0].to.is_some() {
                happens_before.observe(access);
            }
        }
        if has_changed {
            self.spin.has_progressed = true;
            if elements[0].to.is_some() {
                self.spin.presence.hear();
            }
        } else if elements[0].to.is_some() {
            self.poll(last_seen.0, last_seen.1);
        }
        Ok(())
    }

    pub(super) fn fence(&mut self, order: MemoryOrder, lanes: Lanes) {
        // Other cores may be running the launch's other blocks.
        atomic::fence(Ordering::SeqCst);
        if let Some(happens_before) = &mut self.happens_before {
            happens_before.fence(order, lanes);
        }
    }

    /// Notes a look at memory that changed nothing. To see the same again is to spin.
    pub(super) fn poll(&mut self, address: u64, value: u64) {
        self.spin.presence.hear();
        let (polls, poll) = (&mut *self.polls, (self.pc, address, value));
        if polls.contains(&poll) {
            self.spin.is_spinning = true;
        } else {
            polls.rotate_right(1);
            polls[0] = poll;
        }
    }
}
