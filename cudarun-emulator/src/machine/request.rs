//! The checks that every access goes through.

use std::sync::MutexGuard;

use super::access_fault::LaneAccess;
use super::diagnostic::{Fault, Step};
use super::locate::{Memory, Object};
use super::{Launch, Machine};
use crate::lanes::{Lanes, Row, WARP, low_bits};
use crate::lock;
use crate::memory::address::Space;
use crate::program::op::{Access, MemoryOrder, Pc};
use crate::sanitizer::{AccessKind, Cause, FlagAccess, HappensBefore, Origin, ShadowWord, Undef};

/// A lane, and the earlier access that it races with.
type Race = (usize, ShadowWord);

/// The lanes of one access that have not been served yet.
pub(super) struct Request {
    /// Generic ones.
    pub addresses: Row,
    /// The one to name in later diagnostics.
    pub site: u32,
    pub waiting: Lanes,
    /// Of one element, and of the whole vector.
    size: usize,
    bytes: u64,
    access_kind: AccessKind,
    space: Space,
    stack_bytes: u32,
}

impl Request {
    /// A lane's access to one element of its vector.
    pub fn element(&self, lane: usize, index: usize) -> LaneAccess {
        let address = self.addresses[lane] + (index * self.size) as u64;
        LaneAccess { address, bytes: self.size as u64, ..self.lane_access(lane) }
    }

    #[cold]
    pub fn diagnose(
        &self,
        launch: &Launch,
        index: usize,
        (lane, other): Race,
        happens_before: &HappensBefore<'_>,
    ) -> Fault {
        launch.race(self.element(lane, index), other, happens_before)
    }

    pub fn on_flag(&self, order: MemoryOrder, lanes: Lanes) -> FlagAccess<'_> {
        FlagAccess { order, addresses: &self.addresses, bytes: self.bytes, lanes }
    }

    pub fn lane_access(&self, lane: usize) -> LaneAccess {
        LaneAccess {
            lane,
            access_kind: self.access_kind,
            address: self.addresses[lane],
            bytes: self.bytes,
        }
    }
}

impl Memory<'_> {
    /// The next object that a request reaches, and the lanes that reach it.
    #[inline]
    pub(super) fn serve(&mut self, request: &mut Request) -> Step<Option<(Object<'_>, Lanes)>> {
        let Some(first) = request.waiting.lowest() else { return Ok(None) };
        let (launch, address) = (self.launch, request.addresses[first]);
        if request.space == Space::Global && Space::of(address) != Space::Global {
            return Err(launch.wrong_space(request.lane_access(first)));
        }
        let object = self.near(address, request.stack_bytes);
        let Some(mut object) = object.filter(|object| object.holds(address, request.bytes)) else {
            return Err(launch.out_of_bounds(request.lane_access(first), request.stack_bytes));
        };
        if !request.access_kind.is_read() && object.is_read_only() {
            return Err(launch.read_only(request.lane_access(first)));
        }
        // An address is inside if neither its distance from the start nor to the end is negative.
        let (start, last) = (object.start, object.start + object.len - request.bytes);
        let strays = request.addresses.iter().fold(0, |signs, address| {
            signs | address.wrapping_sub(start) | last.wrapping_sub(*address)
        });
        let lanes = match strays >> 63 {
            0 => request.waiting,
            _ => {
                request.waiting
                    & Lanes::matching(|lane| object.holds(request.addresses[lane], request.bytes))
            }
        };
        request.waiting -= lanes;
        if let Some(history) = &mut object.history {
            history.is_written |= !request.access_kind.is_read();
        }
        Ok(Some((object, lanes)))
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn request(
        &self,
        access: &Access,
        count: usize,
        access_kind: AccessKind,
        lanes: Lanes,
    ) -> Step<Request> {
        let base = self.whole(access.base, lanes, "an address")?;
        let (window, base_mask) = (access.space.window(), access.base.mask());
        let mask = if window == 0 { u64::MAX } else { u32::MAX.into() };
        let mut request = Request {
            addresses: [0; WARP],
            site: self.frame.entered_at.unwrap_or(access.site),
            waiting: lanes,
            size: access.size.into(),
            bytes: u64::from(access.size) * count as u64,
            access_kind: access.order.map_or(access_kind, |order| access_kind.within(order.scope)),
            space: access.space,
            stack_bytes: self.frame.end,
        };
        let (mut low_bits, mut lane) = (0, 0);
        while lane < WARP {
            request.addresses[lane] =
                (base[lane] & base_mask).wrapping_add_signed(access.offset) & mask | window;
            low_bits |= request.addresses[lane];
            lane += 1;
        }
        let is_misaligned = |address: u64| address & (request.bytes - 1) != 0;
        if is_misaligned(low_bits)
            && let Some(lane) =
                lanes.into_iter().find(|&lane| is_misaligned(request.addresses[lane]))
        {
            return Err(self.launch.misaligned(request.lane_access(lane)));
        }
        if self.asynchronous.is_used && access.space != Space::Global {
            self.check_beside_async(&request)?;
        }
        Ok(request)
    }
}

impl<'o> Object<'o> {
    /// Keeps an atomic or volatile access whole while other cores make theirs.
    pub(super) fn lock_for(&self, access: &Access) -> Option<MutexGuard<'o, ()>> {
        self.allocation.filter(|_| access.order.is_some()).map(|global| lock(&global.atomics))
    }

    /// The happens-before order, if races on this object are looked for.
    pub(super) fn watcher<'w, 'm>(
        &self,
        happens_before: &'w mut Option<HappensBefore<'m>>,
    ) -> Option<&'w mut HappensBefore<'m>> {
        happens_before.as_mut().filter(|_| self.history.is_some())
    }

    /// Checks one element of each lane. A store is made here too, since each lane is checked against
    /// what the one before it left.
    #[inline(always)]
    pub(super) fn watch_lanes(
        &mut self,
        happens_before: &mut HappensBefore<'_>,
        request: &Request,
        lanes: Lanes,
        offsets: &Row,
        stored: Option<&Row>,
    ) -> Result<(), Race> {
        let shadow = happens_before.shadow(request.site);
        for lane in lanes {
            let (place, value) = ((offsets[lane], request.size), stored.map(|values| values[lane]));
            if let Err(other) =
                self.watch(happens_before, shadow.by(lane, request.access_kind), place, value)
                && (request.access_kind.is_strong()
                    || !happens_before.has_seen_flag(lane, other, request.addresses[lane]))
            {
                return Err((lane, other));
            }
            if let Some(value) = value {
                self.region.store(offsets[lane] as usize, request.size, value, 0);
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
        let offset = self.offset(address, lane);
        let bytes = self.region.unwritten(offset, size);
        let word = (offset + bytes.trailing_zeros() as usize) / 4;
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
