//! Memory that the host and a device can both reach.

#![allow(unsafe_code)]

mod guard;
mod register;

use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex};

pub use guard::{HostMut, HostRef};

use super::heap::Origin;
use super::slice::{Region, slice_like};
use super::{Allocation, Context, Slice};
use crate::backend::{Attribute, Backend, Mapping};
use crate::data::DeviceCopy;
use crate::error::{Error, ErrorKind, Result};
use crate::ordering::AccessHistory;

/// An array that both the host and a device can reach, from [`Stream::pinned`](crate::Stream::pinned), [`Stream::register`](crate::Stream::register) or
/// [`Stream::managed`](crate::Stream::managed).
///
/// It dereferences to a [`Slice`], so kernels take it, and [`Stream::copy`](crate::Stream::copy) moves it at the bus's full speed
/// without waiting. The host reaches it through [`host`](Self::host) and [`host_mut`](Self::host_mut).
///
/// ```
/// let gpu = cudarun::Gpu::auto()?;
/// let mut pinned = gpu.pinned::<u32>(3)?;
/// pinned.host_mut()?.copy_from_slice(&[1, 2, 3]);
/// let on_device = gpu.duplicate(&pinned)?;
/// gpu.copy(&on_device.slice(1..), &mut pinned.slice_mut(..2))?;
/// assert_eq!(*pinned.host()?, [2, 3, 3]);
/// # cudarun::Result::<()>::Ok(())
/// ```
pub struct HostBuffer<T> {
    region: Region,
    /// Where the host finds the elements. The allocation keeps that memory alive.
    host: NonNull<T>,
    /// Held while a guard is taken. On the emulator `host` is a copy, which the first guard refreshes.
    opening: Mutex<()>,
}

// SAFETY: it owns its elements as a `Vec` does, and the guards keep to the borrowing rules.
unsafe impl<T: Send> Send for HostBuffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for HostBuffer<T> {}

slice_like!(mut HostBuffer<T>);

impl Context {
    pub fn require(&self, feature: Attribute, lack: &str) -> Result<()> {
        let device = &self.device;
        let lacking = || Error::new(ErrorKind::Unsupported, format!("{device} {lack}"));
        device.supports(feature)?.then_some(()).ok_or_else(lacking)
    }

    /// Vulkan maps pages one by one, so the host's address and the device's need agree only within a page.
    fn check_alignment<T>(&self) -> Result<()> {
        const PAGE_BYTES: usize = 4096;
        if align_of::<T>() > PAGE_BYTES && self.device.is_vulkan() {
            return Err(self.cannot_align(align_of::<T>()));
        }
        Ok(())
    }

    #[cold]
    fn cannot_align(&self, align: usize) -> Error {
        let message = format!(
            "{} cannot share host memory whose elements are aligned to {align} bytes; use a type with \
             a lower alignment, or an ordinary buffer",
            self.device
        );
        Error::new(ErrorKind::Unsupported, message)
    }

    fn map(&self, bytes: usize, map: impl Fn(&dyn Backend) -> Result<Mapping>) -> Result<Mapping> {
        let mapped = self.heap.with_room(|| self.device.call(&map));
        mapped.map_err(|error| error.context(format!("cannot map {bytes} bytes of host memory")))
    }

    fn wrap_mapping<T: DeviceCopy>(
        self: &Arc<Self>,
        mapping: Mapping,
        bytes: usize,
        backing: Option<Vec<T>>,
    ) -> Arc<Allocation> {
        let origin = Origin::Host { mapping, backing: backing.map(|it| Box::new(it) as _) };
        Allocation::new(self, origin, (mapping.address, bytes), AccessHistory::default())
    }

    pub fn zeroed_on_host<T: DeviceCopy>(
        self: &Arc<Self>,
        len: usize,
        allocate: impl Fn(&dyn Backend, usize) -> Result<Mapping>,
    ) -> Result<HostBuffer<T>> {
        self.device.ready().and_then(|()| self.check_alignment::<T>())?;
        let mut host = ptr::dangling_mut::<T>();
        let region = Region::allocate::<T>(len, |bytes| {
            let mapping = self.map(bytes, |backend| allocate(backend, bytes))?;
            let mut copy = mapping.host.is_none().then(|| Vec::with_capacity(len));
            host = match (&mut copy, mapping.host.unwrap_or_default()) {
                (Some(copy), _) => copy.as_mut_ptr(),
                (None, start) => {
                    let skipped = mapping.address.wrapping_neg() as usize % align_of::<T>();
                    ptr::with_exposed_provenance_mut(start + skipped)
                }
            };
            Ok(self.wrap_mapping(mapping, bytes, copy))
        })?;
        if self.device.is_vulkan() && !host.is_aligned() {
            return Err(self.cannot_align(align_of::<T>()));
        }
        // SAFETY: there is room for `len` elements there, which nothing else has seen yet.
        unsafe { host.write_bytes(0, len) };
        Ok(HostBuffer::new(region, host))
    }
}

impl<T: DeviceCopy> HostBuffer<T> {
    fn new(region: Region, host: *mut T) -> Self {
        let host = NonNull::new(host).expect("mapped memory is not at null");
        Self { region, host, opening: Mutex::default() }
    }
}
