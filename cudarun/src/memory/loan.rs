//! Memory that other code keeps, and lets us use for a while.

use std::fmt;
use std::sync::Arc;

use super::heap::Origin;
use super::slice::Region;
use super::{Allocation, Context, Slice};
use crate::backend::Address;
use crate::data::DeviceCopy;
use crate::error::Result;
use crate::ordering::{Access, AccessHistory, Claim, Queue};

const ENDED: &str = "was borrowed from another library, which has it back; launch a graph that \
                     captured it only inside that borrow, or have the graph use buffers of its own";

/// Its elements' type is left out, so that loans of several types fit one list.
pub struct Loan(Region);

impl fmt::Debug for Loan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Loan of {} bytes at {:#x}", self.0.whole, self.0.address)
    }
}

impl Loan {
    /// Its first use follows what is on `queue` now.
    pub(crate) fn new(
        context: &Arc<Context>,
        queue: &Arc<Queue>,
        (address, whole): (Address, usize),
        len: usize,
    ) -> Self {
        let history = AccessHistory::written_on(queue);
        let allocation = Allocation::new(context, Origin::Borrowed, (address, whole), history);
        Self(Region { allocation: Some(allocation), address, len, whole })
    }

    pub(crate) fn claim(&self) -> Claim<'_> {
        Claim::new("a borrowed slice", self.0.allocation.as_ref(), Access::Read)
    }

    /// Holds `queue`'s later work until all uses so far are done. A graph that has it can make no more.
    pub(crate) fn end(&self, queue: &Arc<Queue>) -> Result<()> {
        let Some(allocation) = &self.0.allocation else { return Ok(()) };
        let history = allocation.tracker.close(ENDED);
        // The owner may free the memory next, so this must not fail while the device works.
        history.order(queue, Access::Write).or_else(|_| history.wait(Access::Write))
    }

    fn check<T>(&self) {
        let Region { address, len, whole, .. } = self.0;
        let fits = len * size_of::<T>() == whole && address.is_multiple_of(align_of::<T>() as u64);
        assert!(fits, "the loan was made for another type");
    }

    /// Its elements, which are of the type that it was made for.
    pub fn as_slice<T: DeviceCopy>(&self) -> &Slice<T> {
        self.check::<T>();
        self.0.as_slice()
    }

    /// The same, for writing.
    pub fn as_slice_mut<T: DeviceCopy>(&mut self) -> &mut Slice<T> {
        self.check::<T>();
        self.0.as_slice_mut()
    }
}
