//! Telling the driver where managed memory will be wanted. None of it changes a value.

use crate::backend::{Advice, Attribute, MemoryKind};
use crate::data::DeviceCopy;
use crate::error::{Error, Result};
use crate::memory::Slice;
use crate::ordering::{Access, Command};
use crate::stream::Stream;

impl Stream {
    /// Queues moving the pages of [managed](Stream::managed) memory to this stream's device, so that a kernel takes no
    /// page faults on them. It is ordered as a write is.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for any other memory, and in a capture.
    #[doc(alias = "cuMemPrefetchAsync")]
    pub fn prefetch<T: DeviceCopy>(&self, managed: &Slice<T>) -> Result<()> {
        self.move_pages(managed, false)
    }

    /// Like [`Stream::prefetch`], to the host.
    pub fn prefetch_to_host<T: DeviceCopy>(&self, managed: &Slice<T>) -> Result<()> {
        self.move_pages(managed, true)
    }

    /// Says how [managed](Stream::managed) memory is going to be used. It holds at once, for the whole pages that the
    /// slice touches.
    ///
    /// # Errors
    ///
    /// Those of [`Stream::prefetch`].
    #[doc(alias = "cuMemAdvise")]
    pub fn advise<T: DeviceCopy>(&self, managed: &Slice<T>, advice: Advice) -> Result<()> {
        self.set_advice(managed, advice, true)
    }

    /// Takes back what [`Stream::advise`] said.
    pub fn withdraw_advice<T: DeviceCopy>(&self, managed: &Slice<T>, advice: Advice) -> Result<()> {
        self.set_advice(managed, advice, false)
    }

    fn move_pages<T: DeviceCopy>(&self, managed: &Slice<T>, is_to_host: bool) -> Result<()> {
        if !self.has_managed_pages("prefetch", managed)? {
            return Ok(());
        }
        let claims = &mut [managed.claim("managed", Access::Write)];
        self.submit(Command::Verb("prefetch"), claims, |backend, stream| {
            let range = (managed.address(), managed.size());
            backend.primary().map_or(Ok(()), |driver| driver.prefetch(stream, range, is_to_host))
        })
    }

    fn set_advice<T: DeviceCopy>(
        &self,
        managed: &Slice<T>,
        advice: Advice,
        is_given: bool,
    ) -> Result<()> {
        if !self.has_managed_pages("give advice about", managed)? {
            return Ok(());
        }
        Command::Verb("advise")
            .check_reach(self.queue(), &managed.claim("managed", Access::Read))?;
        let range = (managed.address(), managed.size());
        self.context().device.hint(|driver| driver.advise(range, advice, is_given))
    }

    /// False if it is empty, and an error if it is other memory.
    fn has_managed_pages<T: DeviceCopy>(&self, action: &str, slice: &Slice<T>) -> Result<bool> {
        self.forbid_in_capture(&format!("{action} managed memory"))?;
        let Some(memory) = slice.memory() else { return Ok(false) };
        if memory.kind()? != MemoryKind::Managed {
            return Err(Error::invalid(format!(
                "cannot {action} {slice:?}, whose pages never move; make it with `managed`"
            )));
        }
        let lack = "cannot move managed pages on request";
        self.context().require(Attribute::CONCURRENT_MANAGED_ACCESS, lack).map(|()| true)
    }
}
