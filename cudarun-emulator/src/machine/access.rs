//! Loads and stores.

use std::sync::atomic::Ordering::Relaxed;

use super::Machine;
use super::diagnostic::{Fault, Step};
use super::registers::{HIGH, LOW, Registers};
use super::request::Request;
use crate::lanes::{Lanes, low_bits, sign_extend};
use crate::lock;
use crate::memory::address::{PARAM_START, Space};
use crate::memory::{Offsets, Region};
use crate::program::op::{Access, Register, Source};
use crate::row::join;
use crate::sanitizer::{AccessKind, FlagAccess, Undef};

/// What a load makes of the `size` bytes that it finds.
#[inline(always)]
fn extend(value: u64, size: usize, is_signed: bool) -> u64 {
    if is_signed { sign_extend(value, size as u32 * 8) as u64 } else { value }
}

impl Registers {
    /// Loads the element that is `skip` bytes into each lane's vector, and returns the lanes that found bytes
    /// with no value.
    #[inline(always)]
    pub(super) fn load(
        &mut self,
        to: &Register,
        (size, is_signed): (usize, bool),
        region: &Region,
        offsets: &Offsets,
        skip: usize,
    ) -> Lanes {
        let lanes = offsets.lanes;
        if offsets.are_uniform() {
            let (value, unwritten) = region.load_marked(offsets.first + skip, size);
            self.splat(*to, lanes, extend(value, size, is_signed));
            return if unwritten == 0 { Lanes::NONE } else { lanes };
        }
        let spoiled = region.gather(offsets, skip, size, self.result());
        let extends = is_signed && size as u32 * 8 < to.bits;
        if extends {
            let ([low, high], spare) = (self.result(), 32 - size as u32 * 8);
            each_lane!(|lane| {
                let value = (low.0[lane] << spare) as i32 >> spare;
                (low.0[lane], high.0[lane]) = (value as u32, (value >> 31) as u32);
            });
        }
        self.commit(*to, lanes, size == 8 || extends);
        spoiled
    }
}

impl Machine<'_> {
    /// Reads a kernel's parameter of one or two words by name, once for all the lanes.
    #[inline(always)]
    fn parameter(&self, access: &Access) -> Option<u64> {
        let (Space::Param, Some(base)) = (access.space, access.base.known()) else { return None };
        let address = base.wrapping_add_signed(access.offset);
        let offset = address.wrapping_sub(PARAM_START.into()) as usize;
        match (access.size, self.params.get(offset / 4..)?) {
            (4, [word, ..]) if offset.is_multiple_of(4) => Some(word.load(Relaxed).into()),
            (8, [low, high, ..]) if offset.is_multiple_of(8) => {
                Some(join(low.load(Relaxed), high.load(Relaxed)))
            }
            _ => None,
        }
    }

    /// Tells whether the load was that of one parameter by its name.
    #[inline(always)]
    pub(super) fn load_parameter(
        &mut self,
        access: &Access,
        to: &[Register],
        lanes: Lanes,
    ) -> bool {
        let (&[to], Some(value)) = (to, self.parameter(access)) else { return false };
        self.registers.splat(to, lanes, extend(value, access.size.into(), access.is_signed));
        true
    }

    #[inline(never)]
    pub(super) fn load(&mut self, access: &Access, to: &[Register], lanes: Lanes) -> Step {
        let (size, launch) = (usize::from(access.size), self.launch);
        let mut request = self.request(access, to.len(), AccessKind::Read, lanes);
        self.aim(&mut request, access)?;
        while !request.waiting.is_empty() {
            let mut object = self.memory.near(request.next_address(), request.stack_bytes);
            request.serve(&mut object, launch)?;
            let (offsets, _whole) = (&request.offsets, object.lock_for(access));
            for (index, to) in to.iter().enumerate() {
                // The lanes that reach another object need the register too.
                let to = if offsets.lanes == lanes { to } else { &Register::new(to.row, to.bits) };
                for lane in self.registers.load(
                    to,
                    (size, access.is_signed),
                    object.region,
                    offsets,
                    index * size,
                ) {
                    let address = request.element(lane, index).address;
                    let undef = object.undef(address, lane, size, request.pc(launch));
                    let undef = Undef { bits: extend(undef.bits, size, access.is_signed), ..undef };
                    self.registers.mark_undef(*to, Lanes::only(lane), undef);
                }
                if let Some(happens_before) = &mut self.happens_before {
                    object.watch_lanes(
                        launch,
                        happens_before,
                        &request.whole_element(index, None),
                    )?;
                    if access.is_noncoherent
                        && object.history.as_ref().is_some_and(|it| it.is_written)
                    {
                        object.check_fresh(launch, happens_before, &request, index)?;
                    }
                }
            }
        }
        if let Some(order) = access.order {
            let first = lanes.lowest().unwrap_or(0);
            self.poll(request.address(first), self.registers.value(Source::Register(to[0]), first));
            if let Some(happens_before) = &mut self.happens_before {
                let (address, bytes) = (&|lane| request.address(lane), request.bytes);
                happens_before.observe(FlagAccess { order, address, bytes, lanes });
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn store(&mut self, access: &Access, from: &[Source], lanes: Lanes) -> Step {
        let (size, launch) = (usize::from(access.size), self.launch);
        let mut request = self.request(access, from.len(), AccessKind::Write, lanes);
        self.aim(&mut request, access)?;
        let has_undef = self.registers.has_undef()
            && from.iter().any(|&from| self.registers.first_undef(from, lanes).is_some());
        if has_undef && self.checks_values() {
            self.check_stored_undef(&request, from, size)?;
        }
        while !request.waiting.is_empty() {
            let mut object = self.memory.near(request.next_address(), request.stack_bytes);
            request.serve(&mut object, launch)?;
            let (offsets, _whole) = (&request.offsets, object.lock_for(access));
            for (index, &from) in from.iter().enumerate() {
                let rows = self.registers.rows([(from, LOW), (from, HIGH)]);
                if let Some(happens_before) = &mut self.happens_before {
                    object.watch_lanes(
                        launch,
                        happens_before,
                        &request.whole_element(index, Some(rows)),
                    )?;
                }
                object.region.scatter(offsets, index * size, size, rows);
                for lane in if has_undef { offsets.lanes } else { Lanes::NONE } {
                    if let Some(undef) = self.registers.undef(from, lane) {
                        let value = self.registers.value(from, lane);
                        object.store_undef(offsets.at(lane) + index * size, size, value, undef);
                    }
                }
            }
        }
        if let Some(order) = access.order {
            self.spin.has_progressed = true;
            if let Some(happens_before) = &mut self.happens_before {
                let (address, bytes) = (&|lane| request.address(lane), request.bytes);
                happens_before.publish(FlagAccess { order, address, bytes, lanes }, false);
            }
        }
        Ok(())
    }

    /// A result computed from nothing may not reach global memory. A copy of nothing may be padding,
    /// so it is only noted, in case the host reads it as a value.
    #[cold]
    fn check_stored_undef(
        &self,
        request: &Request,
        from: &[Source],
        size: usize,
    ) -> Result<(), Fault> {
        let mut is_noted = false;
        for lane in request.waiting {
            let address = request.address(lane);
            let undefs = from.iter().filter_map(|&from| self.registers.undef(from, lane));
            for undef in undefs.filter(|undef| undef.bits & low_bits(size as u32 * 8) != 0) {
                if Space::of(address) != Space::Global {
                    break;
                }
                if undef.origin.is_computed {
                    let action = format!("stores a result of it at {address:#x}");
                    return Err(self.uninitialised(lane, undef.origin, &action));
                }
                if !std::mem::replace(&mut is_noted, true)
                    && let Some(allocation) = self.launch.heap.near(address)
                {
                    lock(&allocation.undef_note)
                        .get_or_insert_with(|| self.copy_note(lane, undef.origin, address));
                }
            }
        }
        Ok(())
    }
}
