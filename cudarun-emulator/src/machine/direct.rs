//! The loads and stores that need nothing but their bounds checked: all lanes are in one object, and no race
//! check watches it. Whatever is not so, a fault included, is left to the [general way](super::request).

use super::Machine;
use super::locate::{Memory, Object};
use super::registers::{HIGH, LOW, Registers};
use crate::lanes::Lanes;
use crate::memory::address::Space;
use crate::memory::{Offsets, Region};
use crate::program::op::{Access, Register, Source};
use crate::row::{Affine, Row, join, split};

impl Memory<'_> {
    /// The object that holds `bytes` at `address`, if it allows the access and no race check watches it.
    #[inline(always)]
    pub(super) fn unwatched(
        &mut self,
        access: &Access,
        address: u64,
        bytes: u64,
        is_store: bool,
    ) -> Option<Object<'_>> {
        let is_watched = self.launch.settings.checks_races;
        // A thread's stack has no height here, so it holds nothing.
        let object = self.near(address, 0);
        if !object.holds(address, bytes)
            || is_watched && (is_store || object.history.is_some())
            || access.space == Space::Global && object.space != Space::Global
            || is_store && object.is_read_only()
        {
            return None;
        }
        Some(object)
    }

    /// Sets the offsets of `bytes` for each of their lanes, and gives their region.
    #[inline(always)]
    pub(super) fn reach(
        &mut self,
        registers: &mut Registers,
        access: &Access,
        (bytes, is_store): (u64, bool),
        offsets: &mut Offsets,
    ) -> Option<&Region> {
        let lanes = offsets.lanes;
        let first = lanes.lowest()?;
        let affine = registers.affine_addresses(access);
        let address = match affine {
            Some(addresses) => addresses.at(first),
            None => access.address_from(registers.value(access.base, first)),
        };
        let object = self.unwatched(access, address, bytes, is_store)?;
        offsets.first = object.first + (address - object.start) as usize;
        let fits = match affine {
            Some(addresses) => {
                let last = addresses.at(lanes.highest()?);
                offsets.stride = addresses.stride as isize;
                addresses.is_gentle()
                    && object.holds(last, bytes)
                    && (address ^ last) >> 32 | (address | addresses.stride) & (bytes - 1) == 0
            }
            None => {
                let place = (object.start, object.first as u32);
                registers.place_each(access, place, (object.len - bytes, bytes), offsets)
            }
        };
        fits.then_some(object.region)
    }
}

impl Registers {
    /// The generic addresses of an access, if they are affine.
    #[inline(always)]
    pub(super) fn affine_addresses(&self, access: &Access) -> Option<Affine> {
        let mut addresses = self.affine(&access.base)?;
        addresses.base = addresses.base.wrapping_add_signed(access.offset);
        let bits = if let Source::Register(register) = access.base { register.bits } else { 64 };
        match (access.space.window(), bits) {
            (0, 64) => Some(addresses),
            (window @ 1.., 32..) => {
                let inside = addresses.extended(false)?;
                Some(Affine { base: window | inside.base, ..inside })
            }
            _ => None,
        }
    }

    /// Sets the offsets in an object that starts at this address and offset. Tells whether all are aligned to
    /// `bytes`, and at most `room` into it.
    #[inline(never)]
    fn place_each(
        &mut self,
        access: &Access,
        (start, first): (u64, u32),
        (room, bytes): (u64, u64),
        offsets: &mut Offsets,
    ) -> bool {
        // The bases are in range if they are so far above this one, and have its high word.
        let least = start.wrapping_sub(access.offset as u64);
        let ([least_low, least_high], has_window) = (split(least), access.space.window() != 0);
        let [low, high] = self.rows([(access.base, LOW), (access.base, HIGH)]);
        let row = offsets.row.insert(Row::ZERO);
        let mut strays = lanes_where!(|lane| {
            let inside = low.0[lane].wrapping_sub(least_low);
            row.0[lane] = inside.wrapping_add(first);
            (inside > room as u32) | (inside.wrapping_add(start as u32) & (bytes as u32 - 1) != 0)
        });
        if !has_window {
            strays |=
                lanes_where!(|lane| high.0[lane]
                    != least_high.wrapping_add((low.0[lane] < least_low) as u32));
        }
        (strays & offsets.lanes).is_empty() && room >> 32 == 0 && access.base.mask() >= join(!0, 0)
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn is_plain(&self, access: &Access, lanes: Lanes) -> bool {
        access.order.is_none()
            && !(self.asynchronous.is_used && access.space != Space::Global && self.is_checked())
            && (self.registers.undef_lanes(access.base) & lanes).is_empty()
    }

    /// `None` if the general way has to start afresh.
    #[inline(always)]
    pub(super) fn load_directly(
        &mut self,
        access: &Access,
        to: &[Register],
        lanes: Lanes,
    ) -> Option<()> {
        match (access.size, to) {
            (4, [to]) if self.registers.affine(&access.base).is_some() => self
                .load_coalesced(access, std::array::from_ref(to), lanes)
                .or_else(|| self.load_word(access, to, lanes)),
            (4, [to]) => self.load_word(access, to, lanes),
            _ => self.load_vector(access, to, lanes),
        }
    }

    #[inline(always)]
    pub(super) fn store_directly(
        &mut self,
        access: &Access,
        from: &[Source],
        lanes: Lanes,
    ) -> Option<()> {
        match (access.size, from) {
            (4, [from]) => self.store_word(access, from, lanes),
            _ => self.store_vector(access, from, lanes),
        }
    }

    // The commonest shape has code of its own, in which the sizes are constants and the loop is gone.

    #[inline(never)]
    fn load_word(&mut self, access: &Access, to: &Register, lanes: Lanes) -> Option<()> {
        self.load_elements(access, 4, std::slice::from_ref(to), lanes)
    }

    #[inline(never)]
    fn load_vector(&mut self, access: &Access, to: &[Register], lanes: Lanes) -> Option<()> {
        let coalesced = match (access.size, to) {
            (1, [to]) => self.load_packed::<1>(access, to, lanes),
            (2, [to]) => self.load_packed::<2>(access, to, lanes),
            (4, &[a, b]) => self.load_coalesced(access, &[a, b], lanes),
            (4, &[a, b, c, d]) => self.load_coalesced(access, &[a, b, c, d], lanes),
            _ => None,
        };
        coalesced.or_else(|| self.load_elements(access, access.size.into(), to, lanes))
    }

    #[inline(never)]
    fn store_word(&mut self, access: &Access, from: &Source, lanes: Lanes) -> Option<()> {
        self.store_coalesced(access, std::array::from_ref(from), lanes)
            .or_else(|| self.store_elements(access, 4, std::slice::from_ref(from), lanes))
    }

    #[inline(never)]
    fn store_vector(&mut self, access: &Access, from: &[Source], lanes: Lanes) -> Option<()> {
        let coalesced = match (access.size, from) {
            (4, &[a, b]) => self.store_coalesced(access, &[a, b], lanes),
            (4, &[a, b, c, d]) => self.store_coalesced(access, &[a, b, c, d], lanes),
            _ => None,
        };
        coalesced.or_else(|| self.store_elements(access, access.size.into(), from, lanes))
    }

    #[inline(always)]
    fn load_elements(
        &mut self,
        access: &Access,
        size: usize,
        to: &[Register],
        lanes: Lanes,
    ) -> Option<()> {
        let (bytes, mut offsets) = ((size * to.len()) as u64, Offsets::new(lanes));
        self.is_plain(access, lanes).then_some(())?;
        let region = self.memory.reach(self.registers, access, (bytes, false), &mut offsets)?;
        for (index, to) in to.iter().enumerate() {
            // To start afresh takes the address.
            if region.is_checked()
                && matches!(access.base, Source::Register(base) if base.row == to.row)
            {
                return None;
            }
            let element = (size, access.is_signed);
            self.registers
                .load(to, element, region, &offsets, index * size)
                .is_empty()
                .then_some(())?;
        }
        Some(())
    }

    #[inline(always)]
    fn store_elements(
        &mut self,
        access: &Access,
        size: usize,
        from: &[Source],
        lanes: Lanes,
    ) -> Option<()> {
        let (bytes, mut offsets) = ((size * from.len()) as u64, Offsets::new(lanes));
        let is_whole = |&from: &Source| (self.registers.undef_lanes(from) & lanes).is_empty();
        (self.is_plain(access, lanes) && from.iter().all(is_whole)).then_some(())?;
        let region = self.memory.reach(self.registers, access, (bytes, true), &mut offsets)?;
        for (index, &from) in from.iter().enumerate() {
            let high = if size == 8 { from } else { Source::ZERO };
            let rows = self.registers.rows([(from, LOW), (high, HIGH)]);
            region.scatter(&offsets, index * size, size, rows);
        }
        Some(())
    }
}
