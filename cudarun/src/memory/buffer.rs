use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use super::heap::Origin;
use super::slice::{Region, slice_like};
use super::{Allocation, Context, Heap, Slice};
use crate::backend::Address;
use crate::error::Result;
use crate::ordering::capturing::forbid_in_capture;
use crate::ordering::{AccessHistory, Queue};

/// An array in device memory, from [`Stream::upload`](crate::Stream::upload) or
/// [`Stream::zeros`](crate::Stream::zeros). Its methods are those of [`Slice`].
///
/// It may be used on any stream of its device, and dropped at any time: dropping does not wait, and
/// the memory is not reused until the work queued on it is done.
pub struct Buffer<T> {
    region: Region,
    element: PhantomData<T>,
}

slice_like!(mut Buffer<T>);

impl<T> Buffer<T> {
    #[inline]
    pub(super) fn new(region: Region) -> Self {
        Self { region, element: PhantomData }
    }

    /// `len` elements, in the bytes that `allocate` is asked for unless there are none.
    #[inline]
    pub(crate) fn allocate(
        len: usize,
        allocate: impl FnOnce(usize) -> Result<Arc<Allocation>>,
    ) -> Result<Self> {
        Region::allocate::<T>(len, allocate).map(Self::new)
    }

    /// Over memory that other code owns. Its first use follows what is on `queue` now, and `owner` is dropped
    /// some time after its last.
    pub(crate) fn over_foreign(
        context: &Arc<Context>,
        queue: &Arc<Queue>,
        (address, len): (Address, usize),
        owner: Box<dyn Send>,
    ) -> Result<Self> {
        // A program that only adopts never allocates, and earlier owners would pile up.
        context.heap.reclaim_behind(queue)?;
        let (origin, whole) = (Origin::Foreign(Mutex::new(owner)), len * size_of::<T>());
        let history = AccessHistory::written_on(queue);
        let allocation = Some(Allocation::new(context, origin, (address, whole), history));
        Ok(Self::new(Region { allocation, address, len, whole }))
    }

    /// Waits for the work on a buffer from [`Buffer::over_foreign`], and drops its owner on this thread.
    pub(crate) fn drop_owner_now(mut self, action: &str) -> Result<()> {
        forbid_in_capture(action)?;
        let Some(memory) = self.region.allocation.take() else { return Ok(()) };
        memory.wait_until_unused(action)?;
        if let Some(mut memory) = Arc::into_inner(memory) {
            memory.origin = Origin::Gone;
        }
        Ok(())
    }
}

impl<T> Drop for Buffer<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(allocation) = self.region.allocation.take() {
            Heap::recycle(allocation);
        }
    }
}
