//! How asynchronous instructions reach memory.

use std::rc::Rc;

use crate::lanes::Lanes;
use crate::lock;
use crate::machine::access_fault::LaneAccess;
use crate::machine::diagnostic::{Fault, Step};
use crate::machine::{Launch, Machine};
use crate::memory::address::{self, Space};
use crate::program::asynchronous::Update;
use crate::program::op::{Access, Source};
use crate::sanitizer::{AccessKind, Completion, Engine, Issue};

/// Four bytes on their way, and a bit for each that holds no value.
pub(super) type Word = (u32, u8);

/// Swizzles move pieces of this many bytes.
pub(super) const CHUNK: usize = 16;

/// Where a swizzle over rows of `span` bytes puts the chunk at `address`, if its pattern starts at row
/// `first` of 128 bytes. A span of one chunk is no swizzle.
pub(super) fn swizzle(address: u64, span: u64, first: u64) -> u64 {
    address ^ (((address >> 7).wrapping_sub(first) << 4) & (span - 1))
}

/// One lane's asynchronous operation.
pub(super) struct Transfer {
    pub lane: usize,
    site: u32,
    /// `None` if races are not looked for.
    issue: Option<Issue>,
}

impl Launch {
    /// The generic address of what a matrix descriptor places at `offset`, if a variable is there.
    pub(super) fn described(&self, offset: u32) -> Option<u64> {
        let fixed = self.kernel.shared.iter().map(|place| place.slot);
        [address::DYNAMIC_SHARED_SLOT].into_iter().chain(fixed).find_map(|slot| {
            let (first, len) = self.shared_extent(slot)?;
            let inside = offset.checked_sub(first).filter(|&inside| inside < len)?;
            Some(Space::Shared.window() + u64::from(self.kernel.shared_start(slot, first) + inside))
        })
    }

    /// Where the bytes at a generic address lie in a block's shared memory, if one variable holds them.
    #[inline]
    pub(super) fn shared_offset(&self, address: u64, bytes: u64) -> Option<usize> {
        let (rank_bits, slot) = self.kernel.split_shared(address);
        let (first, len) = self.shared_extent(slot)?;
        let inside =
            (address as u32 ^ rank_bits).checked_sub(self.kernel.shared_start(slot, first))?;
        (Space::of(address) == Space::Shared && u64::from(inside) + bytes <= len.into())
            .then(|| (first + inside) as usize)
    }
}

impl Machine<'_> {
    /// A lane's value of an operand of at most 32 bits.
    pub(super) fn operand(&self, source: Source, lane: usize) -> Step<u32> {
        Ok(self.first_value(source, Lanes::only(lane), "an asynchronous operation")? as u32)
    }

    /// A lane's generic address.
    pub(super) fn address(&self, access: &Access, lane: usize) -> Step<u64> {
        let base = self.first_value(access.base, Lanes::only(lane), "an address")?;
        let address = access.address_from(base);
        if access.space == Space::Shared {
            self.require_own(address, lane)?;
        }
        Ok(address)
    }

    /// Requires that of `what` to be a multiple of `align`.
    pub(super) fn aligned(&self, address: u64, align: u64, what: &str, lane: usize) -> Step<u64> {
        if address.is_multiple_of(align) {
            return Ok(address);
        }
        let action = format!("has {what} at {address:#x}, {}", self.launch.whereabouts(address));
        let advice = format!("Keep that address a multiple of {align}");
        Err(Fault::new("misaligned address", Lanes::only(lane), action, &advice))
    }

    pub(super) fn transfer(&self, lane: usize, site: u32, completion: Rc<Completion>) -> Transfer {
        let site = self.frame.entered_at.unwrap_or(site);
        let kind = match completion.engine {
            Engine::Copy | Engine::BulkLoad | Engine::RemoteStore | Engine::Reduction => {
                AccessKind::Write
            }
            Engine::BulkStore | Engine::BulkSend | Engine::Product => AccessKind::Read,
        };
        let start = self.happens_before.as_ref().map(|order| order.shadow(site).by(lane, kind));
        Transfer {
            lane,
            site,
            issue: start.map(|start| Issue::new(start, completion, self.launch.is_strict())),
        }
    }

    /// The offset in shared memory of an access that takes it for data.
    fn data_offset(&self, access: LaneAccess) -> Step<usize> {
        let offset = self.launch.shared_offset(access.address, access.bytes);
        let offset = offset.ok_or_else(|| self.launch.out_of_bounds(access, self.frame.end))?;
        self.check_is_data(access, offset).map(|()| offset)
    }

    pub(super) fn write_shared(&mut self, by: &mut Transfer, address: u64, words: &[Word]) -> Step {
        let (lane, bytes) = (by.lane, words.len() as u64 * 4);
        let access = LaneAccess { lane, access_kind: AccessKind::Write, address, bytes };
        let (first, region) = (self.data_offset(access)? / 4, &self.memory.shared.region);
        if let (Some(issue), Some(order)) = (&mut by.issue, &self.happens_before) {
            let is_silent = |at: usize| region.load(at * 4, 4) == words[at - first].0.into();
            let (range, history) = (first..first + words.len(), &mut *self.memory.shared_history);
            (self.asynchronous.in_flight.write(issue, range, &is_silent, history, order)).map_err(
                |hazard| self.launch.hazard(access, Some(issue.engine()), hazard, order),
            )?;
        }
        for (at, &(value, unwritten)) in (first..).zip(words) {
            region.store(at * 4, 4, value.into(), unwritten);
        }
        Ok(())
    }

    pub(super) fn read_shared(
        &mut self,
        by: &mut Transfer,
        address: u64,
        words: &mut [Word],
    ) -> Step {
        let (lane, bytes) = (by.lane, words.len() as u64 * 4);
        let access = LaneAccess { lane, access_kind: AccessKind::Read, address, bytes };
        let first = self.data_offset(access)? / 4;
        if let (Some(issue), Some(order)) = (&mut by.issue, &self.happens_before) {
            let range = first..first + words.len();
            (self.asynchronous.in_flight.read(issue, range, self.memory.shared_history, order))
                .map_err(|hazard| {
                    self.launch.hazard(access, Some(issue.engine()), hazard, order)
                })?;
        }
        for (at, word) in (first..).zip(words) {
            let (value, unwritten) = self.memory.shared.region.load_marked(at * 4, 4);
            *word = (value as u32, unwritten);
        }
        Ok(())
    }

    /// Moves the first `bytes` of `words` from or to global memory. To the race check, that is an ordinary
    /// access of the thread's.
    pub(super) fn move_global(
        &mut self,
        by: &Transfer,
        (address, bytes): (u64, usize),
        words: &mut [Word],
        way: Way<'_>,
    ) -> Step {
        let (access_kind, widest) = match way {
            Way::Read => (AccessKind::Read, 4),
            Way::Write => (AccessKind::Write, 4),
            Way::Update(update, _) => (AccessKind::StrongWrite, update.size),
        };
        let access = LaneAccess { lane: by.lane, access_kind, address, bytes: bytes as u64 };
        let (launch, stack_bytes) = (self.launch, self.frame.end);
        if Space::of(address) != Space::Global {
            return Err(launch.wrong_space(access));
        }
        let Some(mut object) = self.memory.holding(address, access.bytes, stack_bytes) else {
            return Err(launch.out_of_bounds(access, stack_bytes));
        };
        if !access_kind.is_read() && object.is_read_only() {
            return Err(launch.read_only(access));
        }
        let _whole =
            object.allocation.filter(|_| access_kind.is_strong()).map(|it| lock(&it.atomics));
        if !access_kind.is_read() {
            object.note_write(launch);
        }
        let (first, mut done) = (object.offset(address, 0), 0);
        while done < bytes {
            let size = if bytes - done >= widest { widest } else { 1 };
            let (offset, (value, unwritten)) = (first + done, get(words, done, size));
            if let Some(order) = &mut self.happens_before {
                let shadow = order.shadow(by.site).by(by.lane, access_kind);
                let stored = matches!(way, Way::Write).then_some(value);
                let at =
                    LaneAccess { address: address + done as u64, bytes: size as u64, ..access };
                (object.watch(order, shadow, (offset as u64, size), stored))
                    .map_err(|other| launch.race(at, other, order))?;
            }
            match way {
                Way::Read => set(words, done, size, object.region.load_marked(offset, size)),
                Way::Write => object.region.store(offset, size, value, unwritten),
                Way::Update(update, flushes) => {
                    let (old, spoiled) = object.region.load_marked(offset, size);
                    let unwritten = if spoiled | unwritten == 0 { 0 } else { u8::MAX };
                    // It adds as an atomic in global memory does, but keeps an `f32`'s subnormals.
                    let new = (update.formula)([old, value, 0, (flushes || size == 8).into()]);
                    object.region.store(offset, size, new, unwritten);
                }
            }
            done += size;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Way<'u> {
    Read,
    Write,
    /// With whether subnormals count as zeros.
    Update(&'u Update, bool),
}

/// The element of `size` bytes at byte `at`, and its unwritten bytes.
#[inline]
pub(super) fn get(words: &[Word], at: usize, size: usize) -> (u64, u8) {
    let ((value, marks), byte) = (words[at / 4], at % 4);
    match size {
        8 => (
            u64::from(value) | u64::from(words[at / 4 + 1].0) << 32,
            marks | words[at / 4 + 1].1 << 4,
        ),
        _ => (
            u64::from(value >> (byte * 8)) & ((1 << (size * 8)) - 1),
            marks >> byte & ((1 << size) - 1),
        ),
    }
}

/// Sets a word or a byte.
#[inline]
fn set(words: &mut [Word], at: usize, size: usize, (value, marks): (u64, u8)) {
    let (word, byte) = (&mut words[at / 4], at % 4);
    let kept = if size == 4 { 0 } else { word.0 & !(0xFF << (byte * 8)) };
    *word = (kept | (value as u32) << (byte * 8), word.1 | marks << byte);
}
