//! Pinning a `Vec` where it lies, and giving it back.

use std::sync::Arc;

use super::HostBuffer;
use crate::backend::{Attribute, HostKind, Mapping};
use crate::data::padding::zero_padding;
use crate::data::{DeviceCopy, HostSource};
use crate::error::{Error, Result};
use crate::memory::heap::Origin;
use crate::memory::slice::Region;
use crate::memory::{Allocation, Context};

impl Context {
    /// `values` has some bytes.
    pub fn register<T: DeviceCopy>(self: &Arc<Self>, values: &mut Vec<T>) -> Result<HostBuffer<T>> {
        let (len, whole) = (values.len(), size_of_val(&**values));
        let (mapping, host) = (self.pin_in_place(values)?, values.as_mut_ptr());
        let allocation = Some(self.wrap_mapping(mapping, whole, Some(std::mem::take(values))));
        Ok(HostBuffer::new(Region { allocation, address: mapping.address, len, whole }, host))
    }

    fn pin_in_place<T: DeviceCopy>(&self, values: &mut Vec<T>) -> Result<Mapping> {
        self.require(Attribute::HOST_REGISTER_SUPPORTED, "cannot register memory; use `pinned`")?;
        self.check_alignment::<T>()?;
        // SAFETY: those are the `Vec`'s elements.
        unsafe { zero_padding(T::LAYOUT, values.as_mut_ptr().cast(), size_of_val(&**values)) };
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
    /// Waits for the work on it, and returns the elements. Memory from [`Stream::register`](crate::Stream::register) is unpinned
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
    allocation.tracker.device.call(|backend| backend.unmap(mapping))?;
    let values = backing.take().and_then(|backing| backing.downcast().ok());
    allocation.origin = Origin::Gone;
    Ok(values.map(|values| *values))
}
