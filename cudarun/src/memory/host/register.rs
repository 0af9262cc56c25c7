//! Pinning a `Vec` where it lies, and giving it back.

use std::fmt;
use std::sync::Arc;

use super::HostBuffer;
use crate::backend::{Attribute, HostKind, Mapping};
use crate::data::{DeviceCopy, HostSource};
use crate::error::{Error, Result};
use crate::memory::Allocation;
use crate::memory::heap::Origin;
use crate::memory::slice::Region;
use crate::stream::Stream;

/// Why [`Stream::register`] failed, with the `Vec` that it was given. `?` turns it into an [`Error`].
pub struct RegisterError<T> {
    error: Error,
    values: Vec<T>,
}

impl Stream {
    /// Pins `values` where they lie. [`HostBuffer::into_vec`] gives them back.
    ///
    /// # Errors
    ///
    /// The error has `values` in it, so that they can still be copied the ordinary way.
    #[doc(alias = "cuMemHostRegister")]
    pub fn register<T: DeviceCopy>(
        &self,
        mut values: Vec<T>,
    ) -> Result<HostBuffer<T>, RegisterError<T>> {
        let (len, whole) = (values.len(), size_of_val(&*values));
        if whole == 0 {
            return self.pinned(len).map_err(|error| RegisterError { error, values });
        }
        let mapping = match self.pin_in_place(&mut values) {
            Ok(mapping) => mapping,
            Err(error) => return Err(RegisterError { error, values }),
        };
        let host = values.as_mut_ptr();
        let allocation = Some(self.wrap_mapping(mapping, whole, Some(values)));
        Ok(HostBuffer::new(Region { allocation, address: mapping.address, len, whole }, host))
    }

    fn pin_in_place<T: DeviceCopy>(&self, values: &mut Vec<T>) -> Result<Mapping> {
        self.require(Attribute::HOST_REGISTER_SUPPORTED, "cannot register memory; use `pinned`")?;
        let (start, elements) = (values.as_mut_ptr().expose_provenance(), HostSource::new(values));
        self.map(elements.size(), |backend| {
            let mapping = backend.register(start, elements.size())?;
            // The emulator's memory is only a copy of the host's.
            if mapping.host.is_none() {
                let copied = backend.write_mapped(elements, &mapping, 0);
                copied.inspect_err(|_| _ = backend.unmap(&mapping))?;
            }
            Ok(mapping)
        })
    }
}

impl<T: DeviceCopy> HostBuffer<T> {
    /// Waits for the work on it, and returns the elements. Memory from [`Stream::register`] is unpinned
    /// and returned as it is, unless a graph still has it. Any other is copied.
    pub fn into_vec(mut self) -> Result<Vec<T>> {
        let allocation = self.region.allocation.as_ref();
        if !allocation.is_some_and(|it| Arc::strong_count(it) == 1 && is_registered(it)) {
            return Ok(self.host()?.to_vec());
        }
        drop(self.host_mut()?);
        let unshared = self.region.allocation.take().and_then(Arc::into_inner);
        unshared.map(unregister).transpose()?.flatten().ok_or_else(|| {
            Error::invalid(
                "another thread is launching a kernel on a raw pointer into the buffer; let it finish \
                 before calling `into_vec`",
            )
        })
    }
}

fn is_registered(allocation: &Allocation) -> bool {
    matches!(allocation.origin, Origin::Host { mapping, .. } if mapping.kind == HostKind::Registered)
}

/// The `Vec` behind registered memory whose work is done.
fn unregister<T: DeviceCopy>(mut allocation: Allocation) -> Result<Option<Vec<T>>> {
    let Origin::Host { mapping, backing } = &mut allocation.origin else { return Ok(None) };
    allocation.ledger.device.call(|backend| backend.unmap(mapping))?;
    let values = backing.take().and_then(|backing| backing.downcast().ok());
    allocation.origin = Origin::Gone;
    Ok(values.map(|values| *values))
}

impl<T> RegisterError<T> {
    /// The cause.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The `Vec`, as it was.
    pub fn into_vec(self) -> Vec<T> {
        self.values
    }
}

impl<T> From<RegisterError<T>> for Error {
    fn from(refusal: RegisterError<T>) -> Self {
        refusal.error
    }
}

impl<T> fmt::Debug for RegisterError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> fmt::Display for RegisterError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> std::error::Error for RegisterError<T> {}
