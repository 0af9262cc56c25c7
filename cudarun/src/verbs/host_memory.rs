//! The verbs that give memory which both the host and the device can reach.

use crate::backend::Attribute;
use crate::data::DeviceCopy;
use crate::error::Result;
use crate::memory::HostBuffer;
use crate::stream::Stream;

impl Stream {
    /// `len` zeroed elements in page-locked host memory.
    ///
    /// Pinning is slow, so keep the buffer and use it again.
    #[doc(alias = "cuMemHostAlloc")]
    pub fn pinned<T: DeviceCopy>(&self, len: usize) -> Result<HostBuffer<T>> {
        self.context().zeroed_on_host(len, |backend, bytes| backend.allocate_pinned(bytes))
    }

    /// `len` zeroed elements in managed memory, whose pages move to whichever side uses them.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) where the host may not touch such memory while any kernel runs, as on
    /// Windows.
    #[doc(alias = "cuMemAllocManaged")]
    pub fn managed<T: DeviceCopy>(&self, len: usize) -> Result<HostBuffer<T>> {
        let lack = "cannot share managed memory with a running host; use `pinned`";
        self.context().require(Attribute::CONCURRENT_MANAGED_ACCESS, lack)?;
        self.context().zeroed_on_host(len, |backend, bytes| {
            backend.cuda("managed memory")?.allocate_managed(bytes)
        })
    }

    /// Takes the elements of `values`, and pins them where they lie. [`HostBuffer::into_vec`] gives them
    /// back.
    ///
    /// `values` is left empty, or as it was if this fails, so that it can still be copied the ordinary way.
    #[doc(alias = "cuMemHostRegister")]
    pub fn register<T: DeviceCopy>(&self, values: &mut Vec<T>) -> Result<HostBuffer<T>> {
        if size_of_val(&**values) == 0 {
            return self.pinned(values.len()).inspect(|_| values.clear());
        }
        self.context().register(values)
    }
}
