//! From an address to the memory behind it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Launch;
use super::cluster::Peer;
use crate::lanes::WARP;
use crate::limits::STACK_BYTES;
use crate::memory::address::{self, PARAM_START, RANK_SHIFT, STACK_START, Space};
use crate::memory::{Allocation, AllocationKind, Region, Sharing};
use crate::sanitizer::{Origin, ShadowMemory};

/// The lanes' stacks are interleaved in pieces of this size, which no access crosses.
pub(super) const STACK_PIECE: usize = 32;

/// How many allocations a core keeps hold of before it lets go of those that were freed.
const CACHED_BEFORE_PRUNING: usize = 1024;

/// The memory of one block or one warp.
pub(super) struct PrivateMemory {
    pub region: Region,
    /// Where the words that were stored with no value came from.
    pub origins: BTreeMap<usize, Origin>,
}

impl PrivateMemory {
    pub fn new(bytes: usize, launch: &Launch) -> Self {
        let region = Region::new(bytes, Sharing::PrivateMemory, launch.settings.checks_values);
        Self { region, origins: BTreeMap::new() }
    }

    pub fn stack(launch: &Launch) -> Self {
        Self::new(STACK_BYTES as usize * WARP, launch)
    }
}

/// Where byte `offset` of a lane's stack is in its warp's region.
#[inline(always)]
pub(super) fn stack_offset(offset: usize, lane: usize) -> usize {
    (offset / STACK_PIECE * WARP + lane) * STACK_PIECE + offset % STACK_PIECE
}

/// The allocations that one core has touched in this launch.
#[derive(Default)]
pub(super) struct AllocationCache {
    /// Each has a history if the launch looks for races, and is expected to write it or has done so.
    known: Vec<(Arc<Allocation>, Option<ShadowMemory>)>,
    /// Each one's index there.
    by_slot: BTreeMap<u64, usize>,
    /// For each remainder of a slot's number, the index that was looked up last.
    recent: [usize; 32],
    next_pruning: usize,
}

pub(super) struct Memory<'m> {
    pub launch: &'m Launch,
    pub allocations: &'m mut AllocationCache,
    pub shared: &'m mut PrivateMemory,
    pub shared_history: &'m mut ShadowMemory,
    pub stack: &'m mut PrivateMemory,
    /// The block's rank in its cluster, and the other blocks there.
    pub rank: u32,
    pub peers: Vec<Peer<'m>>,
}

/// A buffer, a variable, a stack or a launch's parameters.
pub(super) struct Object<'o> {
    pub space: Space,
    /// Its generic address.
    pub start: u64,
    pub len: u64,
    pub region: &'o Region,
    /// Where it starts in the region.
    pub first: usize,
    pub allocation: Option<&'o Allocation>,
    /// `None` where no other thread can write.
    pub history: Option<&'o mut ShadowMemory>,
    /// The place for the history of an allocation that has none.
    vacancy: Option<&'o mut Option<ShadowMemory>>,
    pub origins: Option<&'o mut BTreeMap<usize, Origin>>,
}

impl Object<'_> {
    #[inline(always)]
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        bytes <= self.len && address.wrapping_sub(self.start) <= self.len - bytes
    }

    /// Where a lane's address, which the object holds, is in the region.
    #[inline(always)]
    pub fn offset(&self, address: u64, lane: usize) -> usize {
        let offset = self.first + (address - self.start) as usize;
        if self.space == Space::Local { stack_offset(offset, lane) } else { offset }
    }

    /// Comes before each write. A buffer that the kernel was not expected to write is watched from here on.
    #[inline(always)]
    pub fn note_write(&mut self, launch: &Launch) {
        if let Some(vacancy) = self.vacancy.take().filter(|_| launch.settings.checks_races) {
            self.history = Some(vacancy.insert(ShadowMemory::new(self.len as usize)));
        }
        if let Some(history) = &mut self.history {
            history.is_written = true;
        }
    }

    #[inline(always)]
    pub fn is_read_only(&self) -> bool {
        self.space == Space::Param || self.allocation.is_some_and(Allocation::is_constant)
    }
}

impl Memory<'_> {
    /// The object that holds `bytes` at a generic address.
    pub fn holding(&mut self, address: u64, bytes: u64, stack_bytes: u32) -> Option<Object<'_>> {
        Some(self.near(address, stack_bytes)).filter(|object| object.holds(address, bytes))
    }

    /// The object that a generic address is in or near, for a thread whose stack has this height. If there is
    /// none, the result holds nothing.
    #[inline(always)]
    pub fn near(&mut self, address: u64, stack_bytes: u32) -> Object<'_> {
        let (space, launch) = (Space::of(address), self.launch);
        let (mut start, mut len, mut region, mut first) = (space.window(), 0, &launch.params, 0);
        let (mut allocation, mut history, mut vacancy, mut origins) = (None, None, None, None);
        match space {
            Space::Global | Space::Generic => {
                if let Some((found, shadows)) = self.allocations.near(address, launch) {
                    (start, len, region) = (found.start, found.len() as u64, &found.region);
                    allocation = Some(found);
                    match shadows {
                        Some(shadows) => history = Some(shadows),
                        None => vacancy = Some(shadows),
                    }
                }
            }
            Space::Shared | Space::Cluster => {
                let (rank_bits, slot) = launch.kernel.split_shared(address);
                let rank = rank_bits >> RANK_SHIFT;
                let block = if launch.kernel.rank_mask == 0 || rank == self.rank {
                    Some((&mut *self.shared, &mut *self.shared_history))
                } else {
                    self.peers.iter_mut().find_map(|peer| peer.memory_of(rank))
                };
                if let (Some((offset, bytes)), Some((shared, shadows))) =
                    (launch.shared_extent(slot), block)
                {
                    start += u64::from(rank_bits | launch.kernel.shared_start(slot, offset));
                    (len, region, first) = (bytes.into(), &shared.region, offset as usize);
                    (history, origins) = (Some(shadows), Some(&mut shared.origins));
                }
            }
            Space::Local => {
                (start, len) = (start + u64::from(STACK_START), stack_bytes.into());
                (region, origins) = (&self.stack.region, Some(&mut self.stack.origins));
            }
            Space::Param => (start, len) = (start + u64::from(PARAM_START), region.len() as u64),
        }
        Object { space, start, len, region, first, allocation, history, vacancy, origins }
    }
}

impl AllocationCache {
    #[inline(always)]
    fn near(
        &mut self,
        address: u64,
        launch: &Launch,
    ) -> Option<(&Allocation, &mut Option<ShadowMemory>)> {
        let slot = address::global_slot(address);
        let remainder = slot as usize % self.recent.len();
        let recent = self.known.get(self.recent[remainder]);
        if recent.is_none_or(|(allocation, _)| address::global_slot(allocation.start) != slot) {
            self.recent[remainder] = self.look_up(address, launch)?;
        }
        let (allocation, history) = &mut self.known[self.recent[remainder]];
        allocation.is_live().then_some((allocation, history))
    }

    #[inline(never)]
    fn look_up(&mut self, address: u64, launch: &Launch) -> Option<usize> {
        if self.known.len() >= self.next_pruning {
            self.known.retain(|(allocation, _)| allocation.is_live());
            let slots = self.known.iter().map(|(it, _)| address::global_slot(it.start));
            self.by_slot.clear();
            self.by_slot.extend(slots.zip(0..));
            self.next_pruning = self.known.len() * 2 + CACHED_BEFORE_PRUNING;
        }
        let slot = address::global_slot(address);
        if let Some(&index) = self.by_slot.get(&slot) {
            return Some(index);
        }
        let allocation = launch.heap.near(address)?;
        let is_watched = launch.settings.checks_races && launch.may_write(&allocation);
        let history = is_watched.then(|| ShadowMemory::new(allocation.len()));
        self.by_slot.insert(slot, self.known.len());
        self.known.push((allocation, history));
        Some(self.known.len() - 1)
    }
}

impl Launch {
    fn may_write(&self, allocation: &Allocation) -> bool {
        let (AllocationKind::Buffer, Some(written)) =
            (&allocation.kind, &self.kernel.entry().written)
        else {
            return !allocation.is_constant();
        };
        let is_there =
            |&&offset: &&u64| offset.is_multiple_of(8) && offset < self.params.len() as u64 / 8 * 8;
        let params =
            written.params.iter().filter(is_there).map(|&at| self.params.load(at as usize, 8));
        let mut pointers = params.chain(written.constants.iter().copied());
        Some(allocation.start) == self.grid_workspace
            || pointers.any(|it| address::global_slot(it) == address::global_slot(allocation.start))
    }

    /// The offset and size of the shared variable in a slot.
    #[inline(always)]
    pub(super) fn shared_extent(&self, slot: u32) -> Option<(u32, u32)> {
        if slot == address::DYNAMIC_SHARED_SLOT {
            return Some((self.kernel.dynamic_shared_offset(), self.shape.shared_bytes));
        }
        let place = self.kernel.shared.iter().find(|place| place.slot == slot)?;
        Some((place.offset, place.bytes))
    }

    /// The offset, size and name of the shared variable in a slot. The dynamic one has no name.
    pub(super) fn shared_variable(&self, slot: u32) -> Option<(u32, u32, Option<&str>)> {
        let (offset, bytes) = self.shared_extent(slot)?;
        let place = self.kernel.shared.iter().find(|place| place.slot == slot);
        Some((
            offset,
            bytes,
            place.map(|place| &self.kernel.module.shared[place.variable].name[..]),
        ))
    }
}
