//! A device's primary context, and making it current for a call.

use super::Driver;
use super::api::{self, Functions};
use super::status::{Status, missing};
use super::structs::AccessDescription;
use crate::backend::Cuda;
use crate::error::Result;

/// The primary context, which every CUDA library in the process shares. It is never released.
pub(crate) struct PrimaryContext {
    pub(super) functions: &'static Functions,
    pub(super) ordinal: usize,
    pub(super) device: api::Device,
    pub(super) handle: api::Context,
}

/// Puts back the context that another library had made current.
pub(super) struct ContextGuard {
    functions: &'static Functions,
    displaced: Option<api::Context>,
    relaxed: Option<CaptureModeGuard>,
}

/// Puts back the thread's capture mode.
struct CaptureModeGuard {
    functions: &'static Functions,
    displaced: api::StreamCaptureMode,
}

impl PrimaryContext {
    /// `ordinal` is below the driver's device count.
    pub fn open(driver: &'static Driver, ordinal: usize) -> Result<Self> {
        Self::retain(&driver.functions, ordinal)
    }

    fn retain(functions: &'static Functions, ordinal: usize) -> Result<Self> {
        let (mut device, mut handle) = (0, api::Context::default());
        // SAFETY: each call writes one handle.
        unsafe {
            call!(functions, cuDeviceGet(&mut device, ordinal as i32))?;
            call!(functions, cuDevicePrimaryCtxRetain(&mut handle, device))?;
        }
        Ok(Self { functions, ordinal, device, handle })
    }

    /// Maps the memory of the device at `ordinal` into this context, if the two are linked.
    pub(super) fn reach(&self, ordinal: usize) -> Result<bool> {
        let (peer, mut can) = (Self::retain(self.functions, ordinal)?, 0);
        enter!(self, cuDeviceCanAccessPeer(&mut can, self.device, peer.device))?;
        if can == 0 {
            return Ok(false);
        }
        let status = enter!(self, try_call!(cuCtxEnablePeerAccess(peer.handle, 0)))?;
        self.answer("cuCtxEnablePeerAccess", status, Status::PEER_ACCESS_ALREADY_ENABLED)?;
        // That leaves out the driver's pools, each of which has its own list of devices. Memory comes
        // from the default one until some library chooses another.
        if peer.has_ordered_memory() {
            let [mut default, mut chosen] = [api::MemoryPool::default(); 2];
            let access = AccessDescription {
                location: [api::CU_MEM_LOCATION_TYPE_DEVICE, self.ordinal as i32],
                flags: api::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            };
            enter!(self, cuDeviceGetDefaultMemPool(&mut default, peer.device))?;
            enter!(self, cuDeviceGetMemPool(&mut chosen, peer.device))?;
            enter!(self, cuMemPoolSetAccess(default, &access, 1))?;
            if chosen != default {
                enter!(self, cuMemPoolSetAccess(chosen, &access, 1))?;
            }
        }
        Ok(true)
    }

    /// Makes this context the thread's current one until the guard drops.
    ///
    /// Any library may change it between two of our calls, so it is asked for each time. A thread
    /// that had none keeps ours, which makes its later calls cheap.
    #[inline(never)]
    pub(super) fn enter(&self) -> Result<ContextGuard> {
        let mut current = api::Context::default();
        // SAFETY: it writes one handle.
        unsafe { call!(self.functions, cuCtxGetCurrent(&mut current)) }?;
        let displaced = if current == self.handle { None } else { self.displace(current)? };
        Ok(ContextGuard { functions: self.functions, displaced, relaxed: None })
    }

    #[inline(never)]
    pub(super) fn enter_relaxed(&self) -> Result<ContextGuard> {
        let relaxed = self.relax();
        let mut entered = self.enter()?;
        entered.relaxed = relaxed;
        Ok(entered)
    }

    /// Ends a call, or stands for one that the driver lacks. One copy of this serves them all.
    #[inline(never)]
    pub(super) fn leave(
        &self,
        symbol: &'static str,
        made: Option<(Status, ContextGuard)>,
    ) -> Result<()> {
        let (status, _entered) = made.ok_or_else(|| missing(symbol))?;
        self.functions.check(symbol, status)
    }

    #[cold]
    fn displace(&self, current: api::Context) -> Result<Option<api::Context>> {
        // SAFETY: the context is retained for good.
        unsafe { call!(self.functions, cuCtxSetCurrent(self.handle)) }?;
        Ok((current != api::Context::default()).then_some(current))
    }

    /// Lets the thread allocate, free and wait until the guard drops.
    ///
    /// PyTorch and others capture in the global mode. Meanwhile such a call on any thread would fail,
    /// and spoil their graph too.
    #[inline(never)]
    fn relax(&self) -> Option<CaptureModeGuard> {
        let (functions, mut mode) = (self.functions, api::CU_STREAM_CAPTURE_MODE_RELAXED);
        // SAFETY: it swaps one integer.
        let status = unsafe { try_call!(functions, cuThreadExchangeStreamCaptureMode(&mut mode)) };
        (status.ok()? == Status::SUCCESS).then(|| CaptureModeGuard { functions, displaced: mode })
    }
}

impl Drop for CaptureModeGuard {
    #[inline(never)]
    fn drop(&mut self) {
        let mode = &mut self.displaced;
        // SAFETY: it swaps one integer.
        let _ = unsafe { try_call!(self.functions, cuThreadExchangeStreamCaptureMode(mode)) };
    }
}

impl Drop for ContextGuard {
    #[inline]
    fn drop(&mut self) {
        if let Some(context) = self.displaced {
            put_back(self.functions, context);
        }
    }
}

#[cold]
#[inline(never)]
fn put_back(functions: &Functions, context: api::Context) {
    // SAFETY: it was current on this thread a moment ago. If its owner has since destroyed it, the
    // call fails and there is nothing to put back.
    let _ = unsafe { try_call!(functions, cuCtxSetCurrent(context)) };
}
