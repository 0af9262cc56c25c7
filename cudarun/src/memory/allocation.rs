use std::sync::atomic::{self, AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::heap::Origin;
use crate::backend::{Address, ArrayId, ArrayLayout, HostKind, MemoryKind};
use crate::error::{Error, Result};
use crate::memory::Context;
use crate::ordering::{AccessHistory, Resource, UsageTracker};

/// A block of memory, shared by a buffer and its views. It is the unit of ordering.
pub(crate) struct Allocation {
    pub context: Arc<Context>,
    pub address: Address,
    pub bytes: usize,
    pub tracker: UsageTracker,
    /// If it is an array, `address` only tells it apart from the rest, and must never be followed.
    pub array: Option<Arc<(ArrayId, ArrayLayout)>>,
    pub(super) origin: Origin,
    /// Whether it is in the context's [`PointerMap`](super::PointerMap) table.
    pub(super) is_exposed: AtomicBool,
}

impl Allocation {
    pub(super) fn new(
        context: &Arc<Context>,
        origin: Origin,
        (address, bytes): (Address, usize),
        history: AccessHistory,
    ) -> Arc<Self> {
        let mut tracker = UsageTracker::new(&context.device, history);
        tracker.is_guarded = matches!(origin, Origin::Host { .. });
        tracker.is_borrowed = matches!(origin, Origin::Borrowed);
        tracker.can_grow = matches!(origin, Origin::Reserved(_));
        let is_exposed = AtomicBool::new(false);
        Arc::new(Self {
            context: context.clone(),
            address,
            bytes,
            tracker,
            array: None,
            origin,
            is_exposed,
        })
    }

    /// `owner` is dropped some time after the array's last use.
    pub fn of_array(
        context: &Arc<Context>,
        array: Arc<(ArrayId, ArrayLayout)>,
        owner: impl Send + 'static,
    ) -> Arc<Self> {
        let ((id, layout), origin) = (&*array, Origin::Foreign(Mutex::new(Box::new(owner))));
        let mut memory =
            Self::new(context, origin, (id.0, layout.bytes()), AccessHistory::default());
        let this = Arc::get_mut(&mut memory).expect("it is new");
        (this.array, this.tracker.is_private) = (Some(array), true);
        memory
    }

    /// How many of its bytes have memory.
    pub fn usable_bytes(&self) -> usize {
        match &self.origin {
            Origin::Reserved(reservation) => reservation.mapped().min(self.bytes),
            _ => self.bytes,
        }
    }

    pub fn kind(&self) -> Result<MemoryKind> {
        Ok(match &self.origin {
            Origin::Host { mapping, .. } if mapping.kind == HostKind::Managed => {
                MemoryKind::Managed
            }
            Origin::Host { .. } | Origin::Staging(_) => MemoryKind::Pinned,
            Origin::Custom(_) | Origin::Foreign(_) | Origin::Borrowed
                if self.context.device.ordinal().is_some() =>
            {
                let device = &self.context.device;
                let block =
                    device.call_primary("other code's memory", |it| it.block_at(self.address))?;
                block.map_or(MemoryKind::Device, |block| block.kind)
            }
            _ => MemoryKind::Device,
        })
    }

    /// Waits for its work, and fails if anything but the caller could queue more.
    pub(super) fn wait_until_unused(self: &Arc<Self>, action: &str) -> Result<()> {
        if Arc::strong_count(self) > 1 {
            return Err(Error::invalid(format!(
                "cannot {action} while a graph that captured it may be replayed; drop the graph first"
            )));
        }
        // What another thread queued before it let go must be waited for too.
        atomic::fence(Ordering::Acquire);
        self.tracker.wait_for_all()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let origin = std::mem::replace(&mut self.origin, Origin::Gone);
        if self.context.device.ready().is_err() {
            // A device that has failed takes nothing back, and what it has pinned stays in place.
            return std::mem::forget(origin);
        }
        self.context.pointer_map.remove(self);
        self.context.heap.release(origin, (self.address, self.bytes), self.tracker.take_history());
    }
}

impl Resource for Allocation {
    #[inline]
    fn tracker(&self) -> &UsageTracker {
        &self.tracker
    }
}
