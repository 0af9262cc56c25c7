//! Where a panic goes when the memory that it reached is another library's, whose reads cannot return it.

use std::sync::Arc;

use crate::error::Result;
use crate::ordering::{Access, AccessHistory, Claim, Command, Queue, Resource, UsageTracker};

/// It is like a buffer that is computed from all that memory, so it inherits a panic from any stream.
pub(super) struct Witness {
    queue: Arc<Queue>,
    tracker: UsageTracker,
}

impl Resource for Witness {
    fn tracker(&self) -> &UsageTracker {
        &self.tracker
    }
}

impl Witness {
    pub fn new(queue: &Arc<Queue>) -> Arc<Self> {
        let tracker = UsageTracker::new(&queue.device, AccessHistory::written_on(queue));
        Arc::new(Self { queue: queue.clone(), tracker })
    }

    /// Notes that the other library is about to see these slices.
    pub fn watch<'a>(self: &'a Arc<Self>, slices: impl Iterator<Item = Claim<'a>>) -> Result<()> {
        let mut claims: smallvec::SmallVec<[_; 8]> = slices.collect();
        claims.iter_mut().for_each(|claim| claim.access = Access::Read);
        claims.push(Claim::new("the witness", Some(self), Access::Write));
        self.queue.submit(Command::Foreign("borrow"), &mut claims, |_, _| Ok(()))
    }

    /// Returns, once, a panic that has happened on the queue or reached a watched slice. It does not wait.
    pub fn hear(&self) -> Result<()> {
        self.queue.device.ready()?;
        // Both come from one panic as a rule, so both are taken.
        let reached = self.tracker.resolve();
        let heard = reached.and(self.queue.report(self.queue.epoch()));
        heard.inspect_err(|_| _ = self.tracker.accept())
    }
}
