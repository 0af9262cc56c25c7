//! The checks that every access goes through.

use super::access_fault::LaneAccess;
use super::diagnostic::{Fault, Step};
use super::locate::{Object, STACK_PIECE, stack_offset};
use super::registers::{HIGH, LOW};
use super::{Launch, Machine};
use crate::lanes::{Lanes, WARP};
use crate::memory::Offsets;
use crate::memory::address::Space;
use crate::program::op::{Access, Pc};
use crate::row::{Affine, Row, join, split};
use crate::sanitizer::AccessKind;

/// The lanes of one access that have not been served yet.
pub(super) struct Request {
    /// Their generic addresses, unless there are rows of those.
    addresses: Affine,
    rows: Option<[Row; 2]>,
    /// Those of the lanes that were served last.
    pub offsets: Offsets,
    /// The one to name in later diagnostics.
    pub site: u32,
    pub waiting: Lanes,
    /// Of one element, and of the whole vector.
    pub size: usize,
    pub bytes: u64,
    pub access_kind: AccessKind,
    space: Space,
    pub stack_bytes: u32,
}

impl Request {
    #[inline(always)]
    pub fn address(&self, lane: usize) -> u64 {
        match &self.rows {
            Some([low, high]) => join(low.0[lane], high.0[lane]),
            None => self.addresses.at(lane),
        }
    }

    /// A lane's access to one element of its vector.
    pub fn element(&self, lane: usize, index: usize) -> LaneAccess {
        let address = self.address(lane) + (index * self.size) as u64;
        LaneAccess { address, bytes: self.size as u64, ..self.lane_access(lane) }
    }

    pub fn lane_access(&self, lane: usize) -> LaneAccess {
        let (access_kind, bytes) = (self.access_kind, self.bytes);
        LaneAccess { lane, access_kind, address: self.address(lane), bytes }
    }

    /// The instruction to name in later diagnostics.
    pub fn pc(&self, launch: &Launch) -> Pc {
        launch.code().sites[self.site as usize]
    }

    /// The address of the next lane to serve.
    #[inline(always)]
    pub fn next_address(&self) -> u64 {
        self.address(self.waiting.0.trailing_zeros() as usize % WARP)
    }

    /// Checks that the next lane may reach `object`, which is near its address. Then it serves all that do.
    #[inline(always)]
    pub fn serve(&mut self, object: &mut Object<'_>, launch: &Launch) -> Step {
        let (address, is_read) = (self.next_address(), self.access_kind.is_read());
        if !object.holds(address, self.bytes)
            || self.space == Space::Global && object.space != Space::Global
            || !is_read && object.is_read_only()
        {
            return Err(self.refusal(object.holds(address, self.bytes), launch));
        }
        if !is_read {
            object.note_write(launch);
        }

        let (Affine { stride, .. }, is_local) = (self.addresses, object.space == Space::Local);
        let last = self.addresses.at(self.waiting.highest().unwrap_or(0));
        self.offsets.first = object.offset(address, self.waiting.0.trailing_zeros() as usize);
        if self.rows.is_none()
            && self.addresses.is_gentle()
            && object.holds(last, self.bytes)
            && (address ^ last) >> 32 == 0
            && (!is_local || stride == 0)
        {
            self.offsets.stride = if is_local { STACK_PIECE as isize } else { stride as isize };
            (self.offsets.lanes, self.offsets.row) = (self.waiting, None);
        } else {
            self.serve_each_lane(object, address);
        }
        self.waiting -= self.offsets.lanes;
        Ok(())
    }

    #[inline(never)]
    fn serve_each_lane(&mut self, object: &Object<'_>, address: u64) {
        // Only a buffer spans several high words, and its low word starts at 0.
        let (start, first) = (object.start as u32, object.first as u32);
        let room = object.len - self.bytes - self.offsets.origin() as u64;
        let room = room.min(u32::MAX.into()) as u32;
        let [low, high] = self.rows.get_or_insert_with(|| {
            let mut rows = [Row::ZERO; 2];
            rows[LOW].fill(self.addresses);
            rows[HIGH].fill_high(self.addresses);
            rows
        });
        let offsets = self.offsets.row.insert(Row::ZERO);
        let strays = lanes_where!(|lane| {
            let inside = low.0[lane].wrapping_sub(start);
            offsets.0[lane] = inside.wrapping_add(first);
            (inside > room) | (high.0[lane] != (address >> 32) as u32)
        });
        self.offsets.lanes = self.waiting - strays;
        if object.space == Space::Local {
            each_lane!(|lane| offsets.0[lane] = stack_offset(offsets.0[lane] as usize, lane) as u32);
        }
    }

    #[cold]
    fn refusal(&self, is_inside: bool, launch: &Launch) -> Fault {
        let access = self.lane_access(self.waiting.lowest().unwrap_or(0));
        if self.space == Space::Global && Space::of(access.address) != Space::Global {
            launch.wrong_space(access)
        } else if is_inside {
            launch.read_only(access)
        } else {
            launch.out_of_bounds(access, self.stack_bytes)
        }
    }

    #[cold]
    fn check_alignment(&self, launch: &Launch) -> Step {
        match self.waiting.into_iter().find(|&lane| self.address(lane) & (self.bytes - 1) != 0) {
            Some(lane) => Err(launch.misaligned(self.lane_access(lane))),
            None => Ok(()),
        }
    }
}

impl Machine<'_> {
    /// It has no addresses until it is [aimed](Self::aim), which is a step of its own since it is large to move.
    #[inline(always)]
    pub(super) fn request(
        &self,
        access: &Access,
        count: usize,
        plain: AccessKind,
        lanes: Lanes,
    ) -> Request {
        Request {
            addresses: Affine::uniform(0),
            rows: None,
            offsets: Offsets::new(lanes),
            site: self.frame.entered_at.unwrap_or(access.site),
            waiting: lanes,
            size: access.size.into(),
            bytes: u64::from(access.size) * count as u64,
            access_kind: match access.order {
                None => plain,
                Some(order) if plain.is_read() => {
                    AccessKind::StrongRead.within(self.launch.narrowed(order.scope))
                }
                Some(order) => AccessKind::StrongWrite.within(self.launch.narrowed(order.scope)),
            },
            space: access.space,
            stack_bytes: self.frame.end,
        }
    }

    #[inline(always)]
    pub(super) fn aim(&mut self, request: &mut Request, access: &Access) -> Step {
        self.require_value(access.base, request.waiting, "an address")?;
        let low_bits = match self.registers.affine_addresses(access) {
            Some(addresses) => {
                request.addresses = addresses;
                addresses.base | addresses.stride
            }
            None => self.aim_each_lane(request, access).into(),
        };
        if low_bits & (request.bytes - 1) != 0 {
            request.check_alignment(self.launch)?;
        }
        if self.asynchronous.is_used && access.space != Space::Global {
            self.check_beside_async(request, access.space)?;
        }
        Ok(())
    }

    /// Gives the low bits that any lane's address has.
    #[inline(never)]
    fn aim_each_lane(&mut self, request: &mut Request, access: &Access) -> u32 {
        let [base, base_high] = self.registers.rows([(access.base, LOW), (access.base, HIGH)]);
        let (mask, [offset, offset_high]) =
            (access.base.mask() as u32, split(access.offset as u64));
        let ([low, high], mut low_bits) = (request.rows.insert([Row::ZERO; 2]), 0);
        each_lane!(|lane| {
            low.0[lane] = (base.0[lane] & mask).wrapping_add(offset);
            low_bits |= low.0[lane];
        });
        match access.space.window() {
            0 if access.offset == 0 => *high = *base_high,
            0 => each_lane!(|lane| {
                let carry = (low.0[lane] < offset) as u32;
                high.0[lane] = base_high.0[lane].wrapping_add(offset_high).wrapping_add(carry);
            }),
            window => high.0 = [split(window)[HIGH]; WARP],
        }
        low_bits
    }
}
