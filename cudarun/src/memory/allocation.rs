use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::heap::Origin;
use crate::backend::Address;
use crate::memory::Context;
use crate::ordering::{AccessHistory, Resource, UsageTracker};

/// A block of memory, shared by a buffer and its views. It is the unit of ordering.
pub(crate) struct Allocation {
    pub context: Arc<Context>,
    pub address: Address,
    pub bytes: usize,
    pub tracker: UsageTracker,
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
        let is_exposed = AtomicBool::new(false);
        Arc::new(Self { context: context.clone(), address, bytes, tracker, origin, is_exposed })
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
