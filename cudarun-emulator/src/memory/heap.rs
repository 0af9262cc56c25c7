//! A device's allocations.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::{Region, Sharing, address};
use crate::Address;
use crate::error::{Error, ErrorKind, Result};
use crate::handles::Handles;
use crate::image::Image;
use crate::limits::HEAP_BYTES;
use crate::lock;

/// How many freed allocations a diagnostic can still give the size of.
const REMEMBERED: usize = 1024;

pub(crate) struct Heap {
    capacity: u64,
    is_checked: bool,
    table: Mutex<Table>,
    /// The textures and surfaces of its arrays.
    pub images: Mutex<Handles<Image>>,
}

#[derive(Default)]
struct Table {
    by_slot: HashMap<u64, Arc<Allocation>>,
    /// The address and size of the latest ones to be freed.
    freed: VecDeque<(Address, usize)>,
    used: u64,
    used_by_kernels: u64,
}

pub(crate) enum AllocationKind {
    Buffer,
    /// It starts with no bytes, and [`Heap::move_end`] gives it more.
    Growable,
    Variable {
        name: String,
        is_constant: bool,
    },
    /// From a kernel's `malloc`.
    Malloc,
    /// The runtime's own, which is never freed.
    Uncounted,
}

pub(crate) struct Allocation {
    pub start: Address,
    pub region: Region,
    pub kind: AllocationKind,
    /// How much of the region may be used.
    len: AtomicUsize,
    /// False until its stream reaches the allocation, and after it is freed.
    is_live: AtomicBool,
    /// Held for each atomic access, since one may span several of the region's words.
    pub atomics: Mutex<()>,
    /// How a kernel first came to copy bytes with no value into it.
    pub undef_note: Mutex<Option<String>>,
}

impl Allocation {
    #[inline]
    pub fn is_live(&self) -> bool {
        self.is_live.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.load(Ordering::Relaxed)
    }

    pub fn begin(&self) {
        self.is_live.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!(self.kind, AllocationKind::Variable { is_constant: true, .. })
    }

    pub fn describe(&self) -> String {
        let (len, start) = (self.len(), self.start);
        match &self.kind {
            AllocationKind::Buffer | AllocationKind::Growable => {
                format!("the {len}-byte buffer at {start:#x}")
            }
            AllocationKind::Variable { name, .. } => format!("the {len}-byte variable `{name}`"),
            AllocationKind::Uncounted => format!("the {len} bytes of cudarun's own at {start:#x}"),
            AllocationKind::Malloc => format!("the {len} bytes from `malloc` at {start:#x}"),
        }
    }
}

impl Heap {
    pub fn new(capacity: usize, is_checked: bool) -> Self {
        Self {
            capacity: capacity as u64,
            is_checked,
            table: Mutex::default(),
            images: Mutex::default(),
        }
    }

    /// Free and total bytes.
    pub fn space(&self) -> (usize, usize) {
        ((self.capacity - lock(&self.table).used) as usize, self.capacity as usize)
    }

    /// Sets memory aside. It cannot be used until [`Allocation::begin`].
    pub fn reserve(&self, bytes: u64, kind: AllocationKind) -> Result<Arc<Allocation>> {
        // One count for all devices, so that no address means something on two of them.
        static SLOTS_TAKEN: AtomicU64 = AtomicU64::new(0);

        let mut table = lock(&self.table);
        let is_malloc = matches!(kind, AllocationKind::Malloc);
        let room = (self.capacity - table.used).min(address::MAX_ALLOCATION_BYTES);
        let room = if is_malloc { room.min(HEAP_BYTES - table.used_by_kernels) } else { room };
        let heap_share = if is_malloc { heap_share(bytes) } else { 0 };
        let len = if matches!(kind, AllocationKind::Growable) { 0 } else { bytes };
        let counted = if matches!(kind, AllocationKind::Uncounted) { 0 } else { len };
        if counted.max(heap_share) > room || table.by_slot.len() as u64 >= address::GLOBAL_SLOTS / 2
        {
            return Err(no_room(room));
        }
        let slot = loop {
            let slot =
                1 + SLOTS_TAKEN.fetch_add(1, Ordering::Relaxed) % (address::GLOBAL_SLOTS - 1);
            if !table.by_slot.contains_key(&slot) {
                break slot;
            }
        };
        let allocation = Arc::new(Allocation {
            start: address::global_start(slot),
            region: Region::new(bytes as usize, Sharing::Shared, self.is_checked),
            kind,
            len: AtomicUsize::new(len as usize),
            is_live: AtomicBool::new(false),
            atomics: Mutex::default(),
            undef_note: Mutex::default(),
        });
        table.used += counted;
        table.used_by_kernels += heap_share;
        table.by_slot.insert(slot, allocation.clone());
        Ok(allocation)
    }

    pub fn allocate(&self, bytes: u64, kind: AllocationKind) -> Result<Arc<Allocation>> {
        self.reserve(bytes, kind).inspect(|allocation| allocation.begin())
    }

    /// An allocation of no bytes, which can grow to `most` as far as the heap allows.
    pub fn allocate_growable(&self, most: u64) -> Result<Arc<Allocation>> {
        let most = most.min(self.capacity).min(address::MAX_ALLOCATION_BYTES);
        self.allocate(most, AllocationKind::Growable)
    }

    /// Makes `end` the end of the growable allocation that it is near.
    pub fn move_end(&self, end: Address) -> Result<()> {
        let mut table = lock(&self.table);
        let allocation = table.by_slot[&address::global_slot(end)].clone();
        let (old, new) = (allocation.len() as u64, end - allocation.start);
        let room = (self.capacity - table.used).min(allocation.region.len() as u64 - old);
        if new > old + room {
            return Err(no_room(room));
        }
        table.used = table.used - old + new;
        allocation.len.store(new as usize, Ordering::Relaxed);
        Ok(())
    }

    pub fn free(&self, start: Address) {
        let mut table = lock(&self.table);
        let Some(allocation) = table.by_slot.remove(&address::global_slot(start)) else { return };
        allocation.is_live.store(false, Ordering::Relaxed);
        let len = allocation.len();
        table.used -= len as u64;
        if let AllocationKind::Malloc = allocation.kind {
            table.used_by_kernels -= heap_share(len as u64);
        }
        if table.freed.len() == REMEMBERED {
            table.freed.pop_front();
        }
        table.freed.push_back((allocation.start, len));
    }

    /// The live allocation that `address` is in or near.
    pub fn near(&self, address: Address) -> Option<Arc<Allocation>> {
        let table = lock(&self.table);
        table.by_slot.get(&address::global_slot(address)).filter(|found| found.is_live()).cloned()
    }

    /// The size of the freed allocation that `address` was in or near.
    pub fn freed_near(&self, address: Address) -> Option<usize> {
        let slot = address::global_slot(address);
        let table = lock(&self.table);
        table.freed.iter().find(|freed| address::global_slot(freed.0) == slot).map(|freed| freed.1)
    }

    /// The allocation that holds all of a range, and the range's offset in it.
    pub fn range(&self, address: Address, len: usize) -> Result<(Arc<Allocation>, usize)> {
        let found = self.near(address).and_then(|allocation| {
            let offset = address.checked_sub(allocation.start)? as usize;
            (offset.checked_add(len)? <= allocation.len()).then_some((allocation, offset))
        });
        found.ok_or_else(|| {
            let message = format!(
                "a copy or fill reaches {len} bytes at {address:#x}, which are not inside a live \
                 allocation; order it after the allocation and before the free"
            );
            Error::new(ErrorKind::Sanitizer, message)
        })
    }
}

fn no_room(room: u64) -> Error {
    let message = format!(
        "the emulator has room for {room} more bytes in one piece; `EmulatorOptions::memory` sets \
         its capacity"
    );
    Error::new(ErrorKind::OutOfMemory, message)
}

/// A GPU's heap has an overhead for each piece too, which bounds how many there can be.
fn heap_share(bytes: u64) -> u64 {
    bytes.saturating_add(64)
}
