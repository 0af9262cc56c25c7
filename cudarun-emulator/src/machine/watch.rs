//! What the checks do at an access to an object.

use std::sync::MutexGuard;

use super::Launch;
use super::diagnostic::Step;
use super::locate::Object;
use super::request::Request;
use crate::lanes::{Lanes, low_bits};
use crate::lock;
use crate::program::op::{Access, Pc};
use crate::row::Row;
use crate::sanitizer::{AccessKind, Cause, HappensBefore, Origin, ShadowWord, Undef, WarpAccess};

/// One element of the vectors of some lanes that a request has served.
#[derive(Clone, Copy)]
pub(super) struct Element<'e> {
    pub request: &'e Request,
    pub index: usize,
    pub lanes: Lanes,
    pub access_kind: AccessKind,
    /// The low and high words that a store is about to write.
    pub stored: Option<[&'e Row; 2]>,
}

impl Request {
    /// Of all the lanes that were served last.
    #[inline(always)]
    pub(super) fn whole_element<'e>(
        &'e self,
        index: usize,
        stored: Option<[&'e Row; 2]>,
    ) -> Element<'e> {
        let (lanes, access_kind) = (self.offsets.lanes, self.access_kind);
        Element { request: self, index, lanes, access_kind, stored }
    }
}

impl<'o> Object<'o> {
    /// Keeps an atomic or volatile access whole while other cores make theirs.
    #[inline(always)]
    pub(super) fn lock_for(&self, access: &Access) -> Option<MutexGuard<'o, ()>> {
        self.allocation.filter(|_| access.order.is_some()).map(|global| lock(&global.atomics))
    }

    /// Checks an element for races, and reports that of the lowest lane.
    pub(super) fn watch_lanes(
        &mut self,
        launch: &Launch,
        happens_before: &mut HappensBefore<'_>,
        &Element { request, index, mut lanes, access_kind, stored }: &Element<'_>,
    ) -> Step {
        let Some(history) = &mut self.history else { return Ok(()) };
        let (shadow, size) =
            (happens_before.shadow(request.site).by(0, access_kind), request.size.min(4));
        let mut race = None;
        for half in 0..request.size.div_ceil(4) {
            let (region, all, skip) =
                (self.region, &request.offsets, index * request.size + half * 4);
            // A lane finds what the latest lane before it at that place has stored.
            let is_silent = |lane| {
                let Some(words) = stored.map(|rows| &rows[half].0) else { return false };
                let part = |lane: usize| u64::from(words[lane]) & low_bits(size as u32 * 8);
                let is_there =
                    |&other: &usize| all.lanes.has(other) && all.at(other) == all.at(lane);
                match (0..lane).rfind(is_there) {
                    Some(other) => part(other) == part(lane),
                    None => region.load_marked(all.at(lane) + skip, size) == (part(lane), 0),
                }
            };
            let mut access =
                WarpAccess { shadow, offsets: all, skip, lanes, size, is_silent: &is_silent };
            while let Err((lane, other)) = history.record_warp(&access, happens_before) {
                if access_kind.is_strong()
                    || !happens_before.has_seen_flag(lane, other, request.address(lane))
                {
                    (race, lanes) = (Some((lane, other)), lanes & Lanes::first(lane));
                    break;
                }
                lanes -= Lanes::only(lane);
                access.lanes -= Lanes::first(lane + 1);
            }
        }
        let Some((lane, other)) = race else { return Ok(()) };
        let mut lane_access = request.element(lane, index);
        lane_access.access_kind = access_kind;
        Err(launch.race(lane_access, other, happens_before))
    }

    /// Reports a read through the read-only cache of what the launch has written.
    pub(super) fn check_fresh(
        &self,
        launch: &Launch,
        happens_before: &HappensBefore<'_>,
        request: &Request,
        index: usize,
    ) -> Step {
        let Some(history) = &self.history else { return Ok(()) };
        let (offsets, skip) = (&request.offsets, index * request.size);
        for lane in offsets.lanes {
            if let Some(write) = history.write_to(offsets.at(lane) + skip, request.size) {
                let lane_access = request.element(lane, index);
                return Err(launch.stale_read(lane_access, write, happens_before.layout));
            }
        }
        Ok(())
    }

    /// Checks one lane's element for races. `stored` is what a store is about to write.
    #[inline(always)]
    pub(super) fn watch(
        &mut self,
        happens_before: &mut HappensBefore<'_>,
        shadow: ShadowWord,
        (offset, bytes): (u64, usize),
        stored: Option<u64>,
    ) -> Result<(), ShadowWord> {
        let Some(history) = &mut self.history else { return Ok(()) };
        let (mut at, end, size) = (offset as usize, offset as usize + bytes, bytes.min(4));
        let shadow = shadow.of((low_bits(size as u32) << (at % 4)) as u8);
        while at < end {
            let part = stored
                .map(|value| value >> ((at - offset as usize) * 8) & low_bits(size as u32 * 8));
            let is_silent =
                || part.is_some_and(|part| self.region.load_marked(at, size) == (part, 0));
            history.record(at / 4, shadow, &is_silent, happens_before)?;
            at += 4;
        }
        Ok(())
    }

    /// The undefined bits of what a lane finds at `address`, where some byte holds no value.
    #[cold]
    pub(super) fn undef(&self, address: u64, lane: usize, size: usize, pc: Pc) -> Undef {
        self.undef_of(address, lane, self.region.unwritten(self.offset(address, lane), size), pc)
    }

    /// The same, if the lane found no value in `bytes`.
    pub(super) fn undef_of(&self, address: u64, lane: usize, bytes: u8, pc: Pc) -> Undef {
        let word = (self.offset(address, lane) + bytes.trailing_zeros() as usize) / 4;
        let stored = self.origins.as_ref().and_then(|origins| origins.get(&word).copied());
        Undef::of_bytes(
            bytes,
            stored.unwrap_or(Origin { pc, cause: Cause::Load(address), is_computed: false }),
        )
    }

    #[cold]
    pub(super) fn store_undef(&mut self, offset: usize, size: usize, value: u64, undef: Undef) {
        self.region.store(offset, size, value, undef.bytes());
        if let Some(origins) = &mut self.origins {
            (offset / 4..(offset + size).div_ceil(4))
                .for_each(|word| _ = origins.insert(word, undef.origin));
        }
    }
}
