//! Kernels that reach another device's memory.

use std::sync::Arc;

use super::Gpu;
use crate::error::{Error, ErrorKind, Result};
use crate::lock;

impl Gpu {
    /// Lets this device's kernels take `other`'s buffers, and makes copies between the two direct. It
    /// holds for the rest of the process, in that one direction.
    ///
    /// [`Stream::copy`](crate::Stream::copy) works between devices without it.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] if the two have no direct link.
    #[doc(alias = "cuCtxEnablePeerAccess")]
    pub fn enable_peer_access(&self, other: &Self) -> Result<()> {
        let (ours, theirs) = (&self.context().device, &other.context().device);
        if Arc::ptr_eq(ours, theirs) {
            return ours.ready();
        }
        let cure = if ours.is_vulkan() || theirs.is_vulkan() {
            "a Vulkan device has no peers, so bring buffers over with `to_vec` and `upload`"
        } else if !ours.is_in_same_machine(theirs) {
            "emulated devices are peers only if they come from one `EmulatorOptions::open_several`"
        } else if ours.call(|backend| backend.cuda("peer access")?.enable_peer(theirs.place.1))? {
            other.context().open_reservations_to(ours.place.1)?;
            lock(&ours.peers).insert(theirs.place.1);
            return Ok(());
        } else {
            "they have no direct link, so bring buffers over with `copy` or `duplicate`"
        };
        let message = format!("{ours} cannot reach the memory of {theirs}: {cure}");
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}
