//! The checks that every access goes through.

use super::access_fault::LaneAccess;
use super::diagnostic::Step;
use super::locate::{Memory, Object, STACK_PIECE, stack_offset};
use super::registers::{HIGH, LOW};
use super::{Launch, Machine};
use crate::lanes::Lanes;
use crate::memory::Offsets;
use crate::memory::address::Space;
use crate::program::op::Access;
use crate::row::{Affine, Row, Words, join, split};
use crate::sanitizer::AccessKind;

/// A word for each lane. It is that of the row, if there is one.
struct OwnWords {
    affine: Affine,
    row: Option<Row>,
}

impl OwnWords {
    #[inline(always)]
    fn new() -> Self {
        Self { affine: Affine::uniform(0), row: None }
    }

    #[inline(always)]
    fn get(&self) -> Words<'_> {
        match &self.row {
            Some(row) => Words::Dense(row),
            None => Words::Affine(self.affine),
        }
    }
}

/// The lanes of one access that have not been served yet.
pub(super) struct Request {
    /// The halves of their generic addresses. The high one is uniform unless it has a row.
    low: OwnWords,
    high: OwnWords,
    /// The [`Offsets`] of the lanes that were served last.
    offsets: OwnWords,
    origin: usize,
    served: Lanes,
    /// The one to name in later diagnostics.
    pub site: u32,
    pub waiting: Lanes,
    /// Of one element, and of the whole vector.
    pub size: usize,
    pub bytes: u64,
    pub access_kind: AccessKind,
    space: Space,
    stack_bytes: u32,
}

impl Request {
    #[inline(always)]
    pub fn address(&self, lane: usize) -> u64 {
        join(self.low.get().at(lane), self.high.get().at(lane))
    }

    /// Where the lanes that were served last have one element of their vectors.
    #[inline(always)]
    pub fn offsets(&self, index: usize) -> Offsets<'_> {
        let origin = self.origin + index * self.size;
        Offsets { origin, words: self.offsets.get(), lanes: self.served }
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

    /// Serves the waiting lanes that are in `object`, as lane `first` is.
    #[inline(always)]
    fn take_lanes(&mut self, object: &Object<'_>, first: usize, address: u64) {
        // Only a buffer spans several high words, and its low word starts at 0.
        let (start, high) = (object.start as u32, address >> 32 << 32);
        self.origin = (high - (object.start >> 32 << 32)) as usize;
        let room = (object.len - self.bytes - self.origin as u64).min(u32::MAX.into()) as u32;
        let is_local = object.space == Space::Local;

        let Affine { base, stride } = self.low.affine;
        let steps = self.waiting.highest().unwrap_or(0) - first;
        let last = (address as u32 - start) as i64 + stride as i32 as i64 * steps as i64;
        if self.low.row.is_some() || last as u64 > room.into() || is_local && stride != 0 {
            self.take_each_lane(object, room, address);
        } else {
            let offset = base.wrapping_sub(start).wrapping_add(object.first as u32);
            self.offsets.affine = match is_local {
                true => Affine {
                    base: stack_offset(offset as usize, 0) as u32,
                    stride: STACK_PIECE as u32,
                },
                false => Affine { base: offset, stride },
            };
            (self.offsets.row, self.served) = (None, self.waiting);
        }
        self.waiting -= self.served;
    }

    #[inline(never)]
    fn take_each_lane(&mut self, object: &Object<'_>, room: u32, address: u64) {
        let (start, first) = (object.start as u32, object.first as u32);
        let offsets = self.offsets.row.insert(Row::ZERO);
        self.low.get().copy_to(offsets);
        let strays = lanes_where!(|lane| {
            let inside = offsets.0[lane].wrapping_sub(start);
            offsets.0[lane] = inside.wrapping_add(first);
            inside > room
        });
        self.served = self.waiting - strays;
        if let Some(high) = &self.high.row {
            self.served -= high.differing((address >> 32) as u32, u32::MAX);
        }
        if object.space == Space::Local {
            each_lane!(|lane| offsets.0[lane] = stack_offset(offsets.0[lane] as usize, lane) as u32);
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

impl Memory<'_> {
    /// The next object that a request reaches. Its lanes there are those of [`Request::offsets`].
    #[inline(always)]
    pub(super) fn serve(&mut self, request: &mut Request) -> Step<Object<'_>> {
        let first = request.waiting.lowest().unwrap_or(0);
        let (launch, address) = (self.launch, request.address(first));
        if request.space == Space::Global && Space::of(address) != Space::Global {
            return Err(launch.wrong_space(request.lane_access(first)));
        }
        let object = self.near(address, request.stack_bytes);
        let Some(mut object) = object.filter(|object| object.holds(address, request.bytes)) else {
            return Err(launch.out_of_bounds(request.lane_access(first), request.stack_bytes));
        };
        if !request.access_kind.is_read() {
            if object.is_read_only() {
                return Err(launch.read_only(request.lane_access(first)));
            }
            object.history.iter_mut().for_each(|history| history.is_written = true);
        }
        request.take_lanes(&object, first, address);
        Ok(object)
    }
}

impl Machine<'_> {
    /// It has no addresses until it is [aimed](Self::aim), which is a step of its own since it is large to move.
    #[inline(always)]
    pub(super) fn request(
        &self,
        access: &Access,
        count: usize,
        access_kind: AccessKind,
        lanes: Lanes,
    ) -> Request {
        Request {
            low: OwnWords::new(),
            high: OwnWords::new(),
            offsets: OwnWords::new(),
            origin: 0,
            served: Lanes::NONE,
            site: self.frame.entered_at.unwrap_or(access.site),
            waiting: lanes,
            size: access.size.into(),
            bytes: u64::from(access.size) * count as u64,
            access_kind: access.order.map_or(access_kind, |order| access_kind.within(order.scope)),
            space: access.space,
            stack_bytes: self.frame.end,
        }
    }

    #[inline]
    pub(super) fn aim(&mut self, request: &mut Request, access: &Access) -> Step {
        self.require_value(access.base, request.waiting, "an address")?;
        let low_bits = request.bytes as u32 - 1;
        let may_be_misaligned = match self.affine_addresses(access) {
            Some((low, high)) => {
                (request.low.affine, request.high.affine.base) = (low, high);
                (low.base | low.stride) & low_bits != 0
            }
            None => self.aim_each_lane(request, access),
        };
        if may_be_misaligned {
            request.check_alignment(self.launch)?;
        }
        if self.asynchronous.is_used && access.space != Space::Global {
            self.check_beside_async(request)?;
        }
        Ok(())
    }

    /// Their low words and their one high word, if they are such.
    #[inline(always)]
    fn affine_addresses(&self, access: &Access) -> Option<(Affine, u32)> {
        let Words::Affine(base) = self.registers.words(access.base, LOW) else { return None };
        let low = Affine { base: base.base.wrapping_add(access.offset as u32), ..base };
        match access.space.window() {
            _ if access.base.mask() < u32::MAX.into() => None,
            0 => {
                base.last().and(low.last())?;
                let first = join(base.base, self.registers.words(access.base, HIGH).uniform()?);
                Some((low, split(first.wrapping_add_signed(access.offset))[HIGH]))
            }
            window => Some((low, split(window)[HIGH])),
        }
    }

    /// Tells whether any lane is misaligned.
    #[inline(never)]
    fn aim_each_lane(&mut self, request: &mut Request, access: &Access) -> bool {
        let [base, base_high] = self.registers.rows([(access.base, LOW), (access.base, HIGH)]);
        let (mask, [offset, offset_high]) =
            (access.base.mask() as u32, split(access.offset as u64));
        let low = request.low.row.insert(Row::ZERO);
        each_lane!(|lane| low.0[lane] = (base.0[lane] & mask).wrapping_add(offset));
        request.high.affine.base = split(access.space.window())[HIGH];
        if request.high.affine.base == 0 {
            let high = request.high.row.insert(*base_high);
            if access.offset != 0 {
                each_lane!(|lane| {
                    let carry = (low.0[lane] < offset) as u32;
                    high.0[lane] = high.0[lane].wrapping_add(offset_high).wrapping_add(carry);
                });
            }
        }
        !(low.differing(0, request.bytes as u32 - 1) & request.waiting).is_empty()
    }
}
